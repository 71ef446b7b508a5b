-- Triggers write the audit trail, so no write can leave it out.

CREATE TABLE change_sets (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    at timestamptz NOT NULL,
    actor text NOT NULL,
    face text NOT NULL,
    operation text NOT NULL,
    run_id uuid,
    step integer,
    execution text,
    caller_id text,
    approved_by text,
    CONSTRAINT one_change_per_call UNIQUE (run_id, step)
);
CREATE INDEX change_sets_caller ON change_sets (caller_id, face, at);
CREATE INDEX change_sets_loads ON change_sets (position) WHERE operation IN ('seed', 'import', 'create', 'sql');

CREATE TABLE audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    change_set_id uuid NOT NULL,
    entity text NOT NULL,
    entity_id integer NOT NULL,
    before jsonb,
    after jsonb
);
CREATE INDEX audit_log_change_set ON audit_log (change_set_id);
CREATE INDEX audit_log_entity ON audit_log (entity, entity_id);

CREATE TABLE undone (
    change_set_id uuid PRIMARY KEY,
    undo_id uuid NOT NULL
);
CREATE INDEX undone_by ON undone (undo_id);

CREATE VIEW audit_trail AS
SELECT l.id, l.change_set_id, s.at, s.actor, s.face, s.operation, s.run_id, s.step, s.execution,
       l.entity, l.entity_id, l.before, l.after, s.approved_by,
       (SELECT undo_id FROM undone WHERE change_set_id = s.id) AS undone_by
FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id;

-- Names the author of this transaction's writes. The change set is stored with the first of them.
CREATE FUNCTION declare_change_set(change_set jsonb) RETURNS text LANGUAGE sql
RETURN set_config('assetpilot.change_set', change_set::text, true);

CREATE FUNCTION current_change_set() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    declared jsonb := nullif(current_setting('assetpilot.change_set', true), '');
BEGIN
    IF declared IS NULL THEN
        declared := jsonb_build_object(
            'id', gen_random_uuid(), 'at', now(), 'actor', session_user, 'face', 'sql', 'operation', 'sql');
    END IF;
    IF NOT declared ? 'stored' THEN
        INSERT INTO change_sets (id, at, actor, face, operation, run_id, step, execution, caller_id, approved_by)
        SELECT id, at, actor, face, operation, run_id, step, execution, caller_id, approved_by
        FROM jsonb_populate_record(NULL::change_sets, declared);
        PERFORM declare_change_set(declared || '{"stored": true}');
    END IF;
    RETURN declared ->> 'id';
END $$;

CREATE FUNCTION audit_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A subquery runs once, and only if there is a row to record.
    IF TG_OP = 'INSERT' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, after)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, n.id, to_jsonb(n) FROM new_rows n;
    ELSIF TG_OP = 'DELETE' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, before)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, o.id, to_jsonb(o) FROM old_rows o;
    ELSE
        INSERT INTO audit_log (change_set_id, entity, entity_id, before, after)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, id,
               (array_agg(state) FILTER (WHERE NOT is_new))[1], (array_agg(state) FILTER (WHERE is_new))[1]
        FROM (SELECT id, false AS is_new, to_jsonb(o) AS state FROM old_rows o
              UNION ALL SELECT id, true, to_jsonb(n) FROM new_rows n) versions
        GROUP BY id
        HAVING count(*) = 1 OR count(DISTINCT state) = 2;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION refuse_truncating() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING
        MESSAGE = format('Truncating %s would not be audited. Use DELETE.', TG_TABLE_NAME);
END $$;

DO $$
DECLARE
    audited text;
BEGIN
    FOREACH audited IN ARRAY
        ARRAY['locations', 'people', 'services', 'assets', 'checkouts', 'maintenance_tasks', 'dependencies']
    LOOP
        EXECUTE format('CREATE TRIGGER audit_insert AFTER INSERT ON %I
            REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION audit_changes()', audited);
        EXECUTE format('CREATE TRIGGER audit_update AFTER UPDATE ON %I
            REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION audit_changes()', audited);
        EXECUTE format('CREATE TRIGGER audit_delete AFTER DELETE ON %I
            REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION audit_changes()', audited);
        EXECUTE format('CREATE TRIGGER no_truncate BEFORE TRUNCATE ON %I
            EXECUTE FUNCTION refuse_truncating()', audited);
    END LOOP;
END $$;

CREATE FUNCTION refuse_rewriting() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = format('%s is append-only', TG_TABLE_NAME);
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    EXECUTE FUNCTION refuse_rewriting();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON change_sets
    EXECUTE FUNCTION refuse_rewriting();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON undone
    EXECUTE FUNCTION refuse_rewriting();

CREATE TABLE idempotency_keys (
    caller_id text NOT NULL,
    key text NOT NULL,
    request_hash text NOT NULL,
    result json,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller_id, key)
);
