ALTER TABLE checkouts ADD implied boolean NOT NULL DEFAULT false;

-- When an asset was last recorded as passing to its holder, or NULL if the audit trail does not say.
-- A merge and an undo give nothing to anybody, so the records that were merged away are asked too.
CREATE FUNCTION held_since(asset integer, holder integer) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    assets integer[] := asset || ARRAY(SELECT dropped_record FROM merges WHERE entity = 'assets' AND kept_record = asset);
    holders integer[] := holder || ARRAY(SELECT dropped_record FROM merges WHERE entity = 'people' AND kept_record = holder);
BEGIN
    RETURN greatest(
        (SELECT s.at FROM unnest(assets) known (id),
             LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = ('assets', known.id) OFFSET 0) l
         JOIN change_sets s ON s.id = l.change_set_id
         WHERE CAST(after ->> 'custodian_id' AS integer) = ANY (holders)
             AND (before -> 'custodian_id' IS DISTINCT FROM after -> 'custodian_id'
                  OR before ->> 'status' IN ('lost', 'retired'))
             AND s.operation NOT IN ('undo', 'merge_records')
             AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
         ORDER BY l.id DESC LIMIT 1),
        (SELECT max(in_at) FROM checkouts WHERE asset_id = asset));
END $$;

-- Whoever holds a personal device has it on a permanent loan. From here on, a rule of the kind sees to that.
SELECT declare_change_set(jsonb_build_object(
    'id', gen_random_uuid(), 'at', now(), 'actor', 'upgrade', 'face', 'sql', 'operation', 'migration'));
WITH held AS (
    SELECT id, custodian_id FROM assets a
    WHERE custodian_id IS NOT NULL AND status IN ('in_use', 'maintenance')
        AND (SELECT categories_held_as()) ->> category = 'personal'
        AND NOT EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL)
), lent AS (
    UPDATE assets SET status = 'checked_out' WHERE status = 'in_use' AND id IN (SELECT id FROM held)
)
INSERT INTO checkouts (asset_id, person_id, out_at, implied)
SELECT id, custodian_id, coalesce(held_since(id, custodian_id), now()), true FROM held ORDER BY id;

-- A later migration cannot alter a table that has checks pending.
SET CONSTRAINTS ALL IMMEDIATE;
SET CONSTRAINTS ALL DEFERRED;
