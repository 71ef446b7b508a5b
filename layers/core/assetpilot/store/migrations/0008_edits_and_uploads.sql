-- Someone who has held assets stays in the history when deleted.
ALTER TABLE people ADD retired_on date;

-- Files that are too large for one request, and are loaded from S3.
CREATE TABLE import_jobs (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    face text NOT NULL,
    options json NOT NULL,
    status text NOT NULL DEFAULT 'awaiting_upload' CHECK (status IN ('awaiting_upload', 'running', 'succeeded', 'failed')),
    -- By when it must have left its status. Past that, whatever was to move it on is gone.
    deadline timestamptz NOT NULL,
    progress text,
    report json,
    error json
);
