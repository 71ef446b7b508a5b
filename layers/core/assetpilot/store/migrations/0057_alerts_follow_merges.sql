-- An alert follows its asset or service through a merge, and goes back when that is undone.

-- The node that it arrived with, once a merge has moved it.
ALTER TABLE alerts ADD COLUMN first_node integer;

CREATE FUNCTION hand_on_alerts_of_node() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    sign integer := CASE coalesce(NEW.entity, OLD.entity) WHEN 'assets' THEN 1 WHEN 'services' THEN -1 END;
    dropped integer := sign * coalesce(NEW.dropped_record, OLD.dropped_record);
BEGIN
    UPDATE alerts SET node = coalesce(sign * NEW.kept_record, dropped), first_node = dropped
    WHERE node = coalesce(sign * OLD.kept_record, dropped) AND coalesce(first_node, node) = dropped;
    RETURN NULL;
END $$;
CREATE TRIGGER hand_on_alerts_of_node AFTER INSERT OR UPDATE OF kept_record OR DELETE ON merges
    FOR EACH ROW EXECUTE FUNCTION hand_on_alerts_of_node();

UPDATE alerts SET node = sign * kept_record, first_node = node
FROM merges JOIN (VALUES ('assets', 1), ('services', -1)) signs (entity, sign) ON signs.entity = merges.entity
WHERE node = sign * dropped_record;
