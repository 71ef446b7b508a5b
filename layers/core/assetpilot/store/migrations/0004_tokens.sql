CREATE TABLE tokens (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('viewer', 'operator', 'admin')),
    -- SHA-256. A secret is long and random, so a slow hash would add nothing.
    secret_hash text NOT NULL UNIQUE,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX one_token_per_name ON tokens (name) WHERE revoked_at IS NULL;

-- Lets a database role check a token without any right to the table, which is bound here and not at each call.
CREATE FUNCTION find_token(hash text) RETURNS TABLE (id uuid, name text, role text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT t.id, t.name, t.role FROM tokens t WHERE t.secret_hash = hash AND t.revoked_at IS NULL;
END;
