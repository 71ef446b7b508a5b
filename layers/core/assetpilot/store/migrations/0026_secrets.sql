-- A declared type says whether a field is a secret. One that was declared before it could say so has no declared_by.
ALTER TABLE field_types
    ADD declared_by label,
    DROP CONSTRAINT field_types_type_check,
    ADD CONSTRAINT field_types_type_check CHECK (type IN ('text', 'number', 'date', 'version', 'boolean', 'secret'));

-- One row. The pattern is a copy of the one in domain/secrets.py, which `migrate` keeps current.
CREATE TABLE secret_shapes (
    pattern text NOT NULL,
    -- A conversation or a result from before this may quote what is now hidden.
    hidden_since timestamptz NOT NULL
);
INSERT INTO secret_shapes VALUES ('', clock_timestamp());

-- The fields in which some stored value has a secret's shape. Only these have to be redacted when they are read.
CREATE TABLE secrets_spotted (
    entity text NOT NULL,
    field text NOT NULL,
    PRIMARY KEY (entity, field)
);

CREATE VIEW field_secrecy (kind, field, is_secret) AS
SELECT lower(of_kind), field, type = 'secret' FROM field_types WHERE type = 'secret' OR declared_by IS NOT NULL;

-- The texts of an audit row's state. A custom field is called extra.KEY.
CREATE FUNCTION texts_of(state jsonb) RETURNS TABLE (field text, value text) LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT key, value #>> '{}' FROM jsonb_each(state) WHERE jsonb_typeof(value) = 'string'
    UNION ALL
    SELECT 'extra.' || key, value
    FROM jsonb_each_text(CASE jsonb_typeof(state -> 'extra') WHEN 'object' THEN state -> 'extra' END);
END;

-- Every value was once in the audit trail's `after`. Null looks at all of the trail.
CREATE FUNCTION spot_secrets(change_set uuid) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    INSERT INTO secrets_spotted
    SELECT DISTINCT entity, field FROM (
        SELECT DISTINCT entity, field, value FROM audit_log, texts_of(after)
        WHERE (change_set IS NULL OR change_set_id = change_set)
            -- A secret is long, or else something introduces it.
            AND (length(value) >= 15 OR value ~ '[:= ]') OFFSET 0) texts
    WHERE value ~ (SELECT pattern FROM secret_shapes WHERE pattern <> '')
    ON CONFLICT DO NOTHING;
END $$;

-- Every other way in keeps secrets out. Plain SQL cannot be made to.
CREATE FUNCTION spot_secrets_of_sql() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    PERFORM spot_secrets(NEW.id);
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER spot_secrets AFTER INSERT ON change_sets DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.operation = 'sql') EXECUTE FUNCTION spot_secrets_of_sql();

-- While a field was declared to be no secret, it took values of any shape, and showed them.
CREATE FUNCTION note_secrecy_change() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
BEGIN
    IF OLD.declared_by IS NOT NULL THEN
        INSERT INTO secrets_spotted VALUES (lower(OLD.of_kind), 'extra.' || OLD.field) ON CONFLICT DO NOTHING;
    END IF;
    UPDATE secret_shapes SET hidden_since = clock_timestamp();
    RETURN NULL;
END $$;
CREATE TRIGGER secrecy_change AFTER INSERT OR UPDATE OR DELETE ON field_types
    FOR EACH ROW EXECUTE FUNCTION note_secrecy_change();

-- Those values of these custom fields whose start occurs in a text. It runs with its owner's rights, so that the role
-- which calls the model can hide them from an old conversation without seeing the inventory.
CREATE FUNCTION secrets_quoted(quoting text, fields jsonb) RETURNS SETOF text LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT value FROM (
        SELECT DISTINCT l.after -> 'extra' ->> f.key AS value
        FROM jsonb_to_recordset(fields) f (entity text, key text) JOIN audit_log l USING (entity)) stored
    WHERE CASE WHEN substring(value FROM '[[:alnum:]]+') IN (SELECT regexp_split_to_table(quoting, '[^[:alnum:]]+'))
        THEN strpos(quoting, split_part(left(value, 40), E'\n', 1)) > 0 END;
END;
REVOKE ALL ON FUNCTION secrets_quoted FROM PUBLIC;
