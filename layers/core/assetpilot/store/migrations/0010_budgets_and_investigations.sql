-- The limits of one job: a run, an investigation or an invocation, whose id it shares. Empty means no limit.
CREATE TABLE budgets (
    id uuid PRIMARY KEY,
    money_microdollars bigint NOT NULL,
    model_calls integer,
    queries integer,
    deadline timestamptz,
    queries_made integer NOT NULL DEFAULT 0,
    -- The first refusal, which every later request gets too.
    refusal json
);

CREATE TABLE reservations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    budget_id uuid NOT NULL REFERENCES budgets,
    share text,
    made_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Empty unless the deployment's own credentials pay.
    billed_on date,
    -- The call's worst case until it is settled, and then its price.
    microdollars bigint NOT NULL,
    settled boolean NOT NULL DEFAULT false,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0
);
CREATE INDEX reservations_budget ON reservations (budget_id);
CREATE INDEX reservations_day ON reservations (billed_on) WHERE billed_on IS NOT NULL;

-- A whole investigation, or one phase that an outside harness invoked.
CREATE TABLE jobs (
    id uuid PRIMARY KEY REFERENCES budgets,
    -- For an invocation: the agent that serves it, and the hash of the harness's own id.
    agent text,
    key text,
    caller_id text NOT NULL,
    request json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    finished_at timestamptz,
    result json,
    UNIQUE (agent, key),
    CHECK ((finished_at IS NULL) = (result IS NULL))
);
CREATE INDEX jobs_caller ON jobs (caller_id, created_at);
CREATE INDEX jobs_unfinished ON jobs (id) WHERE finished_at IS NULL;

CREATE TABLE job_steps (
    job_id uuid NOT NULL REFERENCES jobs,
    name text NOT NULL,
    outcome json NOT NULL,
    PRIMARY KEY (job_id, name)
);
