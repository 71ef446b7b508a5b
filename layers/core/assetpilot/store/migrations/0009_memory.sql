CREATE TABLE memories (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    caller_id text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('fact', 'episode')),
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The run that an episode tells of.
    run_id uuid UNIQUE REFERENCES runs,
    words tsvector NOT NULL GENERATED ALWAYS AS (to_tsvector('english', text)) STORED
);
CREATE INDEX memories_caller ON memories (caller_id, kind, id);

-- Calls that a guard refused. They share the audit trail's numbers, so that the two are listed in one order.
CREATE TABLE blocked_calls (
    id bigint PRIMARY KEY DEFAULT nextval('audit_log_id_seq'),
    at timestamptz NOT NULL,
    actor text NOT NULL,
    face text NOT NULL,
    run_id uuid,
    step integer,
    details jsonb NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON blocked_calls EXECUTE FUNCTION refuse_rewriting();
