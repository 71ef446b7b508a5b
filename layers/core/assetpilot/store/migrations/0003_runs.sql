-- What a model or a tool said is `json`, not `jsonb`: it must go back to the model exactly as it came.

CREATE TABLE runs (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    conversation_id uuid NOT NULL,
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    caller_role text NOT NULL,
    face text NOT NULL,
    prompt text NOT NULL,
    opening json NOT NULL,
    mode text NOT NULL CHECK (mode IN ('live', 'replay', 'mock')),
    credentials text NOT NULL CHECK (credentials IN ('server', 'caller', 'none')),
    model text NOT NULL,
    replay text,
    recorded text,
    execution text,
    status text NOT NULL DEFAULT 'queued' CHECK (status IN (
        'queued', 'running', 'awaiting_approval', 'succeeded', 'failed', 'refused', 'max_iterations', 'cancelled')),
    stop_reason text,
    error json,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    touched_at timestamptz,
    finished_at timestamptz,
    duration_ms bigint,
    last_event integer NOT NULL DEFAULT 0,
    CONSTRAINT finished_when_final CHECK ((finished_at IS NULL) = (status IN ('queued', 'running', 'awaiting_approval')))
);
CREATE UNIQUE INDEX runs_position ON runs (position);
CREATE INDEX runs_caller ON runs (caller_id, position);
CREATE INDEX runs_conversation ON runs (conversation_id, position);
CREATE INDEX runs_execution ON runs (execution) WHERE execution IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (created_at) WHERE finished_at IS NULL;
CREATE UNIQUE INDEX one_run_at_a_time ON runs (conversation_id) WHERE finished_at IS NULL AND mode <> 'replay';

CREATE FUNCTION milliseconds_since(moment timestamptz) RETURNS bigint LANGUAGE sql
RETURN coalesce(greatest(extract(epoch FROM clock_timestamp() - moment) * 1000, 0), 0);

CREATE TABLE run_steps (
    run_id uuid NOT NULL REFERENCES runs,
    number integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('model', 'tool')),
    name text NOT NULL,
    offset_ms bigint NOT NULL,
    -- Empty until the step has ended.
    duration_ms bigint,
    attempts integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    prefix_hash text,
    stop_reason text,
    content json,
    tool_use_id text,
    input json,
    output json,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE run_events (
    run_id uuid NOT NULL REFERENCES runs,
    id integer NOT NULL,
    name text NOT NULL,
    data json NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- Apart from the run's row, so that a heartbeat never waits for a slow tool.
CREATE TABLE run_leases (
    run_id uuid PRIMARY KEY REFERENCES runs,
    fence integer NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE model_spend (
    run_id uuid NOT NULL REFERENCES runs,
    step integer NOT NULL,
    attempt integer NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_input_tokens bigint NOT NULL,
    cache_creation_input_tokens bigint NOT NULL,
    microdollars bigint NOT NULL,
    PRIMARY KEY (run_id, step, attempt)
);

CREATE TABLE rate_windows (
    subject text PRIMARY KEY,
    hits timestamptz[] NOT NULL
);
