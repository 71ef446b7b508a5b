-- For the rest of this transaction, a statement stops once its client has hung up.
CREATE FUNCTION stop_with_client() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('client_connection_check_interval', '200', true);
EXCEPTION WHEN invalid_parameter_value THEN
    -- A server on Windows cannot tell, and runs the statement to its time limit.
    NULL;
END $$;

-- A table that has rows and no audit, other than those given. It runs with its owner's rights, so that a role can ask
-- without any right to the tables.
CREATE FUNCTION unaudited_table_in_use(leaving_out text[]) RETURNS text LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query text;
    in_use text;
BEGIN
    SELECT string_agg(format('SELECT %L WHERE EXISTS (SELECT FROM public.%I)', relname, relname), ' UNION ALL ')
    INTO query FROM pg_class c
    WHERE relnamespace = CAST('public' AS regnamespace) AND relkind IN ('r', 'p') AND relname <> ALL (leaving_out)
        AND has_table_privilege(c.oid, 'SELECT')
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'audit_insert');
    EXECUTE query || ' LIMIT 1' INTO in_use;
    RETURN in_use;
END $$;

-- When a command last finished pruning.
CREATE TABLE last_pruning (at timestamptz NOT NULL);
INSERT INTO last_pruning VALUES (now());

ALTER TABLE runs ADD events_pruned boolean NOT NULL DEFAULT false;
CREATE INDEX runs_with_events ON runs (finished_at) WHERE NOT events_pruned;
CREATE INDEX idempotency_keys_age ON idempotency_keys (created_at);
CREATE INDEX jobs_finished ON jobs (finished_at);
DROP INDEX queue_finished;
CREATE INDEX queue_finished ON queue (finished_at);
-- The investigations that a conversation tells of are among the results of these.
CREATE INDEX run_steps_investigating ON run_steps (run_id) WHERE name = 'investigate';
