-- For the rest of this transaction, a statement stops once its client has hung up.
CREATE FUNCTION stop_with_client() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('client_connection_check_interval', '200', true);
EXCEPTION WHEN invalid_parameter_value THEN
    -- A server on Windows cannot tell, and runs the statement to its time limit.
    NULL;
END $$;
