-- `migrate` builds each kind's index of words from its declaration. This is how those indexes read custom fields.
CREATE FUNCTION custom_values(extra jsonb) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CAST(jsonb_path_query_array(extra, '$.*') AS text);

CREATE INDEX aliases_words ON aliases USING gin (folded(value) gin_trgm_ops) WITH (fastupdate = off);
-- PostgreSQL keeps its samples of a table that has been emptied, so an erased name would stay among them.
ALTER INDEX aliases_words ALTER 1 SET STATISTICS 0;

-- The tally also counts a kind's records, under the shape `record`. So a field's blanks are known without a scan.
CREATE OR REPLACE FUNCTION tally_custom_fields() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        $sql$INSERT INTO custom_field_tally
            SELECT %L, key, shape_of(value), sum(records) FROM (
                SELECT key, value, sum(records) AS records FROM (
                    SELECT extra, sum(sign) AS records FROM (%s) signed WHERE extra <> '{}'
                    GROUP BY extra HAVING sum(sign) <> 0) changed, jsonb_each_text(extra)
                WHERE value <> '' GROUP BY key, value) counted
            GROUP BY 2, 3 HAVING sum(records) <> 0$sql$,
        TG_TABLE_NAME,
        concat_ws(' UNION ALL ',
            CASE WHEN TG_OP <> 'DELETE' THEN 'SELECT extra, 1 AS sign FROM new_rows' END,
            CASE WHEN TG_OP <> 'INSERT' THEN 'SELECT extra, -1 AS sign FROM old_rows' END));
    IF TG_OP = 'INSERT' THEN
        INSERT INTO custom_field_tally SELECT TG_TABLE_NAME, '', 'record', count(*) FROM new_rows HAVING count(*) > 0;
    ELSIF TG_OP = 'DELETE' THEN
        INSERT INTO custom_field_tally SELECT TG_TABLE_NAME, '', 'record', -count(*) FROM old_rows HAVING count(*) > 0;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION tally_records(kept regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('LOCK TABLE %s IN SHARE MODE', kept);
    EXECUTE format($sql$INSERT INTO custom_field_tally SELECT %L, '', 'record', count(*) FROM %s
        HAVING count(*) > 0$sql$, kept, kept);
END $$;

SELECT tally_records(tgrelid) FROM pg_trigger WHERE tgname = 'tally_insert' AND tgfoid = 'tally_custom_fields'::regproc;

CREATE OR REPLACE FUNCTION keep_custom_fields(kept regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER tally_insert AFTER INSERT ON %s
        REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format('CREATE TRIGGER tally_update AFTER UPDATE ON %s
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format('CREATE TRIGGER tally_delete AFTER DELETE ON %s
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format($sql$INSERT INTO custom_field_tally SELECT %L, key, shape_of(value), count(*)
        FROM %s, jsonb_each_text(extra) WHERE value <> '' GROUP BY 2, 3$sql$, kept, kept);
    PERFORM tally_records(kept);
END $$;
