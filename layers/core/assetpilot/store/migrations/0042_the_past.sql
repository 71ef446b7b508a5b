-- A search of the past reads each changed record from the `before` of its first later entry in the audit trail.
CREATE INDEX change_sets_at ON change_sets (at) INCLUDE ("position");

DROP INDEX audit_log_entity;
CREATE INDEX audit_log_entity ON audit_log (entity, entity_id, id);

-- The indexes below leave out additions, so a first import adds nothing to them.
CREATE INDEX audit_log_former ON audit_log (entity, id) INCLUDE (entity_id) WHERE before IS NOT NULL;
CREATE INDEX audit_log_removals ON audit_log (entity, id) WHERE after IS NULL;

-- Does for a column's former values what its own index does for the present ones. Without it, a count of each
-- record's links would read the whole trail once for each record. The expression is that of store/past/tables.py.
CREATE PROCEDURE index_former_values(audited text, field text, type text DEFAULT 'integer') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE INDEX %I ON audit_log (CAST(before ->> %L AS %s), id) WHERE before IS NOT NULL AND entity = %L',
                   format('former_%s_%s', audited, field), field, type, audited);
END $$;

DO $$
DECLARE
    link record;
BEGIN
    FOR link IN
        SELECT * FROM (VALUES
            ('assets', '{location_id, custodian_id, parent_id}'::text[]),
            ('checkouts', '{asset_id, person_id}'),
            ('dependencies', '{source, target, source_asset_id, source_service_id, target_asset_id, target_service_id}'),
            ('handouts', '{stock_id, person_id}'),
            ('licence_seats', '{licence_id, person_id, asset_id}'),
            ('locations', '{parent_id}'),
            ('maintenance_tasks', '{asset_id, assignee_id}'),
            ('people', '{manager_id}'),
            ('reservations', '{asset_id, person_id}'),
            ('services', '{owner_id}'),
            ('settlements', '{asset_id, person_id}'),
            ('stock', '{location_id}'),
            ('stocktake_items', '{stocktake_id, asset_id}'),
            ('stocktakes', '{location_id}')) links (audited, fields), unnest(fields) field
    LOOP
        CALL index_former_values(link.audited, link.field);
    END LOOP;
END $$;

CALL index_former_values('assets', 'tag', 'text');
CALL index_former_values('assets', 'category', 'text');
CALL index_former_values('assets', 'status', 'text');

-- A search of the past says how many disposals were entered only after their day.
CREATE INDEX assets_disposed ON assets (disposed_on) WHERE disposed_on IS NOT NULL;

-- As before, but PostgreSQL serves min() from an index only in a plain table, and not in one as it stood.
CREATE OR REPLACE FUNCTION categories_held_as() RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    WITH RECURSIVE known (spelling) AS (
        SELECT (SELECT CAST(category AS text) FROM assets WHERE category IS NOT NULL ORDER BY 1 LIMIT 1)
        UNION ALL
        SELECT (SELECT CAST(category AS text) FROM assets WHERE category > spelling ORDER BY 1 LIMIT 1)
        FROM known WHERE spelling IS NOT NULL)
    SELECT jsonb_object_agg(spelling, held_as(spelling)) FROM known WHERE spelling IS NOT NULL);
