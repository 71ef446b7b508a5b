-- An erasure is the one thing that rewrites the audit trail. These functions run with their owner's rights, so no role
-- needs the right to update it. They work only within a change set of the operation "erase", which the trail keeps.
CREATE FUNCTION require_erasure() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    declared uuid := current_change_set();
BEGIN
    IF NOT EXISTS (SELECT FROM change_sets WHERE id = declared AND operation = 'erase') THEN
        RAISE insufficient_privilege USING MESSAGE = 'This is only for an erasure';
    END IF;
END $$;

-- Every column that can hold text, in whichever table: one that a later migration or a plugin adds is among them.
CREATE VIEW text_columns (table_name, column_name, column_type, is_json) AS
SELECT CAST(c.oid AS regclass), CAST(attname AS text), format_type(atttypid, atttypmod),
       base.typname IN ('json', 'jsonb')
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type own ON own.oid = atttypid
JOIN pg_type base ON base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
LEFT JOIN pg_type element ON element.oid = base.typelem
WHERE relkind = 'r' AND relpersistence <> 't' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
    AND pg_has_role((SELECT relowner FROM pg_class WHERE oid = 'audit_log'::regclass), relowner, 'USAGE')
    AND relname NOT IN ('assetpilot_migrations', 'secret_shapes')
    AND (base.typcategory = 'S' OR base.typname IN ('json', 'jsonb') OR element.typcategory = 'S');

-- The rows of a table that belong to one of the runs, or may have one of the words. Null words are any words.
CREATE FUNCTION erasure_read(wanted regclass, words text[], runs uuid[])
RETURNS TABLE (place text, run uuid, texts json) LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    members text;
    whole text;
    run_column text := coalesce(
        (SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = wanted AND atttypid = 'uuid'::regtype
             AND attname = CASE wanted WHEN 'runs'::regclass THEN 'id' ELSE 'run_id' END),
        'CAST(NULL AS uuid)');
BEGIN
    PERFORM require_erasure();
    SELECT string_agg(format('CAST(t.%1$I AS text) AS %1$I', column_name), ', '),
           string_agg(format('t.%I', column_name), ', ')
    INTO members, whole FROM text_columns WHERE table_name = wanted;
    -- JSON may spell any letter as an escape, and a link may too.
    RETURN QUERY EXECUTE format(
        $sql$SELECT CAST(t.ctid AS text), %1$s, (SELECT row_to_json(own) FROM (SELECT %2$s) own) FROM %3$s t
             WHERE $1 IS NULL OR %1$s = ANY ($2) OR folded(concat_ws(' ', %4$s)) LIKE ANY ($1 || '{%%\\\\u%%, %%\\%%c%%}')$sql$,
        run_column, members, wanted, whole)
    USING CASE WHEN words IS NOT NULL THEN ARRAY(SELECT '%' || folded(word) || '%' FROM unnest(words) word) END, runs;
END $$;

-- Runs an update that neither the audit trail copies nor its guard refuses. Only the tables' owner can.
CREATE FUNCTION update_unaudited(updated regclass, statement text, argument jsonb) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    guards text[] := ARRAY(
        SELECT quote_ident(tgname) FROM pg_trigger
        WHERE tgrelid = updated AND tgfoid IN ('audit_changes'::regproc, 'refuse_rewriting'::regproc));
    guard text;
    changed bigint;
BEGIN
    PERFORM require_erasure();
    -- A table cannot be altered while its checks are pending.
    SET CONSTRAINTS ALL IMMEDIATE;
    FOREACH guard IN ARRAY guards LOOP
        EXECUTE format('ALTER TABLE %s DISABLE TRIGGER %s', updated, guard);
    END LOOP;
    EXECUTE statement USING argument;
    GET DIAGNOSTICS changed = ROW_COUNT;
    FOREACH guard IN ARRAY guards LOOP
        EXECUTE format('ALTER TABLE %s ENABLE TRIGGER %s', updated, guard);
    END LOOP;
    RETURN changed;
END $$;

-- `changes` has, under the place of each row, the new text of some of its columns. Returns how many rows were there.
CREATE FUNCTION erasure_write(updated regclass, changes jsonb) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    assignments text := (
        SELECT string_agg(format(
            '%1$I = CASE WHEN change.value ? %1$L THEN CAST(change.value ->> %1$L AS %2$s) ELSE t.%1$I END',
            column_name, column_type), ', ')
        FROM text_columns WHERE table_name = updated
            AND column_name IN (SELECT jsonb_object_keys(value) FROM jsonb_each(changes)));
BEGIN
    RETURN update_unaudited(updated, format(
        'UPDATE %s t SET %s FROM jsonb_each($1) change WHERE t.ctid = CAST(change.key AS tid)', updated, assignments),
        changes);
END $$;

-- Takes custom fields off a table's records, and off their states in the audit trail. Returns how many of each.
CREATE FUNCTION erase_custom_fields(updated regclass, keys jsonb, OUT records bigint, OUT entries bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    listed text := 'ARRAY(SELECT jsonb_array_elements_text($1))';
BEGIN
    records := update_unaudited(
        updated, format('UPDATE %1$s SET extra = extra - %2$s WHERE extra ?| %2$s', updated, listed), keys);
    entries := update_unaudited('audit_log', format(
        $sql$UPDATE audit_log SET before = before || jsonb_build_object('extra', (before -> 'extra') - %2$s),
                                  after = after || jsonb_build_object('extra', (after -> 'extra') - %2$s)
             WHERE entity = %1$L AND (before -> 'extra' ?| %2$s OR after -> 'extra' ?| %2$s)$sql$, updated, listed),
        keys);
    DELETE FROM custom_field_tally WHERE entity = CAST(updated AS text) AND keys ? key;
END $$;

-- PostgreSQL keeps samples of each column's values for its planner.
CREATE FUNCTION erasure_resample(updated regclass) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    PERFORM require_erasure();
    EXECUTE format('ANALYZE %s', updated);
END $$;

REVOKE ALL ON FUNCTION erasure_read, update_unaudited, erasure_write, erase_custom_fields, erasure_resample FROM PUBLIC;
