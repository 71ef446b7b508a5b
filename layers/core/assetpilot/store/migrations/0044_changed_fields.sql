-- Which fields each update in the audit trail changed, so that a search need not compare a million pairs of states.
-- The values stay in the trail alone. An addition or a removal has no rows here, so a first import writes none.
CREATE TABLE changed_fields (
    -- It shares the trail's sequence, since the kind `changes` lists the rows of both.
    id bigint PRIMARY KEY DEFAULT nextval('audit_log_id_seq'),
    entry bigint NOT NULL,
    change_set_id uuid NOT NULL,
    entity text NOT NULL,
    entity_id integer NOT NULL,
    field text NOT NULL
);

-- A column, or extra.KEY for a custom field.
CREATE FUNCTION fields_differing(before jsonb, after jsonb) RETURNS SETOF text LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT key FROM jsonb_object_keys(after) key
    WHERE before -> key <> after -> key AND (key <> 'extra' OR jsonb_typeof(after -> 'extra') <> 'object')
    UNION ALL
    SELECT 'extra.' || key FROM jsonb_object_keys(CASE
        WHEN before -> 'extra' <> after -> 'extra' AND jsonb_typeof(after -> 'extra') = 'object' THEN
            CASE jsonb_typeof(before -> 'extra') WHEN 'object' THEN before -> 'extra' ELSE '{}' END || (after -> 'extra')
        END) key
    WHERE before -> 'extra' ->> key IS DISTINCT FROM after -> 'extra' ->> key;
END;

INSERT INTO changed_fields (entry, change_set_id, entity, entity_id, field)
SELECT id, change_set_id, entity, entity_id, field FROM audit_log, fields_differing(before, after) field
WHERE before IS NOT NULL AND after IS NOT NULL ORDER BY id;

CREATE INDEX changed_fields_change_set ON changed_fields (change_set_id);
CREATE INDEX changed_fields_entity ON changed_fields (entity, entity_id);

CREATE OR REPLACE FUNCTION audit_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A subquery runs once, and only if there is a row to record.
    IF TG_OP = 'INSERT' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, after)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, n.id, to_jsonb(n) FROM new_rows n;
    ELSIF TG_OP = 'DELETE' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, before)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, o.id, to_jsonb(o) FROM old_rows o;
    ELSE
        WITH entries AS (
            INSERT INTO audit_log (change_set_id, entity, entity_id, before, after)
            SELECT (SELECT current_change_set()), TG_TABLE_NAME, id,
                   (array_agg(state) FILTER (WHERE NOT is_new))[1], (array_agg(state) FILTER (WHERE is_new))[1]
            FROM (SELECT id, false AS is_new, to_jsonb(o) AS state FROM old_rows o
                  UNION ALL SELECT id, true, to_jsonb(n) FROM new_rows n) versions
            GROUP BY id
            HAVING count(*) = 1 OR count(DISTINCT state) = 2
            RETURNING id, change_set_id, entity, entity_id, ARRAY(SELECT * FROM fields_differing(before, after)) AS fields)
        INSERT INTO changed_fields (entry, change_set_id, entity, entity_id, field)
        SELECT id, change_set_id, entity, entity_id, unnest(fields) FROM entries;
    END IF;
    RETURN NULL;
END $$;

-- Only an erasure rewrites the trail. A field that it has taken out, or made the same on both sides, is no change.
CREATE FUNCTION follow_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM changed_fields f USING new_rows l
    WHERE (f.entity, f.entity_id, f.entry) = (l.entity, l.entity_id, l.id)
        AND f.field NOT IN (SELECT * FROM fields_differing(l.before, l.after));
    INSERT INTO changed_fields (entry, change_set_id, entity, entity_id, field)
    SELECT id, change_set_id, entity, entity_id, differing FROM new_rows l, fields_differing(before, after) differing
    WHERE NOT EXISTS (
        SELECT FROM changed_fields f WHERE (f.entity, f.entity_id, f.entry, f.field) = (l.entity, l.entity_id, l.id, differing));
    RETURN NULL;
END $$;
CREATE TRIGGER follow_erasure AFTER UPDATE ON audit_log REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION follow_erasure();
