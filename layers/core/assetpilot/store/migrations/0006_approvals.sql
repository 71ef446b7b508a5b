-- Writes that a model wants to make. Without a run, they came through MCP.
CREATE TABLE proposals (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    position bigint GENERATED ALWAYS AS IDENTITY,
    run_id uuid REFERENCES runs,
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    face text NOT NULL,
    why text NOT NULL,
    calls json NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    closed text CHECK (closed IN ('expired', 'superseded', 'cancelled')),
    task_token text
);
CREATE INDEX proposals_run ON proposals (run_id, position);
CREATE INDEX proposals_expiry ON proposals (expires_at);

-- Apart from the proposals, so that whatever can propose cannot approve.
CREATE TABLE decisions (
    proposal_id uuid PRIMARY KEY REFERENCES proposals,
    approved boolean NOT NULL,
    decider_id text NOT NULL,
    decided_by text NOT NULL,
    reason text,
    decided_at timestamptz NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON decisions EXECUTE FUNCTION refuse_rewriting();
