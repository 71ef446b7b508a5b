-- The values that a record's keys have had. One that the record has again stays here, so that an undo only deletes.
CREATE TABLE aliases (
    entity text NOT NULL,
    -- The record that had the value, and the one that it names now. They differ after a merge.
    first_record integer NOT NULL,
    record_id integer NOT NULL,
    field text NOT NULL,
    value text NOT NULL,
    change_set_id uuid NOT NULL
);
CREATE INDEX aliases_record ON aliases (entity, record_id);
CREATE INDEX aliases_value ON aliases (entity, lower(value));
-- PostgreSQL keeps its samples of a table that has been emptied, so an erased name would stay among them.
ALTER TABLE aliases ALTER value SET STATISTICS 0;
ALTER INDEX aliases_value ALTER 2 SET STATISTICS 0;

-- An asset that came without a name went by its model, which names no one device.
CREATE FUNCTION is_lost_key(field text, value text, successor text, model text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN value IS NOT NULL AND lower(value) IS DISTINCT FROM lower(successor)
    AND (field <> 'name' OR value IS DISTINCT FROM model);

-- Its arguments are the table's keys. A record that is deleted loses them all, and a merge then hands them on.
CREATE FUNCTION note_aliases() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    declared jsonb := nullif(current_setting('assetpilot.change_set', true), '');
    later text := CASE TG_OP WHEN 'UPDATE' THEN 'new_rows' ELSE '(SELECT * FROM old_rows WHERE false)' END;
    keys text;
    differs text;
BEGIN
    IF declared ->> 'operation' IN ('undo', 'seed', 'erase') THEN
        RETURN NULL;
    END IF;
    SELECT string_agg(format('(%1$L, CAST(o.%1$I AS text), CAST(n.%1$I AS text))', key), ', '),
           string_agg(format('o.%1$I IS DISTINCT FROM n.%1$I', key), ' OR ')
    INTO keys, differs FROM unnest(TG_ARGV) key;
    EXECUTE format(
        $sql$INSERT INTO aliases SELECT %L, o.id, o.id, field, value, (SELECT current_change_set())
             FROM old_rows o LEFT JOIN %s n ON n.id = o.id, LATERAL (VALUES %s) keys (field, value, successor)
             WHERE (%s) AND is_lost_key(field, value, successor, to_jsonb(o) ->> 'model')$sql$,
        TG_TABLE_NAME, later, keys, differs);
    RETURN NULL;
END $$;

CREATE FUNCTION hand_on_aliases() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    UPDATE aliases SET record_id = coalesce(NEW.kept_record, OLD.dropped_record)
    WHERE entity = coalesce(NEW.entity, OLD.entity) AND record_id = coalesce(OLD.kept_record, NEW.dropped_record)
        AND first_record = coalesce(NEW.dropped_record, OLD.dropped_record);
    RETURN NULL;
END $$;
CREATE TRIGGER hand_on_aliases AFTER INSERT OR UPDATE OF kept_record OR DELETE ON merges
    FOR EACH ROW EXECUTE FUNCTION hand_on_aliases();

CREATE FUNCTION take_back_aliases() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    DELETE FROM aliases WHERE change_set_id IN (SELECT change_set_id FROM new_rows);
    RETURN NULL;
END $$;
CREATE TRIGGER take_back_aliases AFTER INSERT ON undone
    REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION take_back_aliases();

-- Makes a table keep the former values of these columns, starting with those in the audit trail.
CREATE PROCEDURE keep_aliases(kept_table text, VARIADIC keys text[]) LANGUAGE plpgsql AS $$
DECLARE
    arguments text := (SELECT string_agg(quote_literal(key), ', ') FROM unnest(keys) key);
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER keep_aliases_update AFTER UPDATE ON %I
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION note_aliases(%s)',
        kept_table, arguments);
    EXECUTE format('CREATE OR REPLACE TRIGGER keep_aliases_delete AFTER DELETE ON %I
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION note_aliases(%s)', kept_table, arguments);
    DELETE FROM aliases WHERE entity = kept_table AND field = ANY (keys);
    -- Seeding reuses ids, so what came before it is about other records.
    INSERT INTO aliases
    SELECT kept_table, entity_id, coalesce(m.kept_record, entity_id), key, before ->> key, s.id
    FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
    LEFT JOIN merges m ON (m.entity, m.dropped_record) = (kept_table, l.entity_id), unnest(keys) key
    WHERE l.entity = kept_table AND before IS NOT NULL AND s.operation <> 'undo'
        AND s.position > (SELECT coalesce(max(position), 0) FROM change_sets WHERE operation = 'seed')
        AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
        AND is_lost_key(key, before ->> key, after ->> key, before ->> 'model')
    ORDER BY l.id;
END $$;

CALL keep_aliases('assets', 'tag', 'serial', 'name');
CALL keep_aliases('people', 'email', 'username', 'name');
CALL keep_aliases('locations', 'name');
CALL keep_aliases('services', 'name');
CALL keep_aliases('licences', 'name');
