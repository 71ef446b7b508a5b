-- A token or a run may belong to a person. No constraint holds the id, so that it blocks no undo, merge or removal.
ALTER TABLE tokens ADD person_id integer,
    DROP CONSTRAINT tokens_role_check,
    ADD CONSTRAINT tokens_role_check CHECK (role IN ('employee', 'viewer', 'operator', 'admin', 'alerts')),
    ADD CONSTRAINT employee_is_a_person CHECK (role <> 'employee' OR person_id IS NOT NULL OR revoked_at IS NOT NULL);
ALTER TABLE runs ADD caller_person integer;

-- The id may come to mean somebody else, after a seed or the undo of a wrong merge, so the tie ends with its record.
CREATE FUNCTION untie_tokens() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    UPDATE tokens SET person_id = NULL,
        revoked_at = coalesce(revoked_at, CASE WHEN role = 'employee' THEN clock_timestamp() END)
    WHERE person_id IN (SELECT id FROM old_rows);
    RETURN NULL;
END $$;
CREATE TRIGGER untie_tokens AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION untie_tokens();

DROP FUNCTION find_token;
CREATE FUNCTION find_token(hash text) RETURNS TABLE (id uuid, name text, role text, person_id integer)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT t.id, t.name, t.role, t.person_id FROM public.tokens t
    WHERE t.secret_hash = hash AND t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > now());
END;

-- The employee to whose own records this transaction is confined.
CREATE FUNCTION asking_person() RETURNS integer LANGUAGE sql STABLE
RETURN CAST(nullif(current_setting('assetpilot.person', true), '') AS integer);

-- To one person, through the channels that reach each person, or else to IT's channels. Gives how many will carry it.
CREATE FUNCTION send_notice(event text, at timestamptz, data json, is_personal boolean) RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
BEGIN ATOMIC
    WITH sent AS (
        INSERT INTO queue (type, title, lane, payload)
        SELECT 'delivery', event || coalesce(' for ' || (data -> 'person' ->> 'name'), '') || ' to ' || c.name,
               'channel ' || c.id, json_build_object('channel_id', c.id, 'type', event, 'timestamp', at, 'data', data)
        FROM channels c
        WHERE event = ANY (c.events) AND c.off_since IS NULL AND (c.address = 'borrower') = is_personal
        ORDER BY c.id RETURNING 1)
    SELECT count(*) FROM sent;
END;
REVOKE ALL ON FUNCTION send_notice FROM PUBLIC;
