-- Custom fields that plainly are the operating system, its version or the encryption move into those fields, in the
-- spelling that an import now gives them. Any other value stays where it is. The audit trail keeps what was there.
SELECT declare_change_set(jsonb_build_object(
    'id', gen_random_uuid(), 'at', now(), 'actor', 'upgrade', 'face', 'sql', 'operation', 'migration'));

CREATE TEMPORARY TABLE moving_keys ON COMMIT DROP AS
SELECT DISTINCT key, field FROM custom_field_tally JOIN (VALUES
    ('os', 'os'), ('operatingsystem', 'os'), ('osname', 'os'),
    ('osversion', 'os_version'), ('operatingsystemversion', 'os_version'), ('encrypted', 'encrypted')
) meanings (spelling, field) ON spelling = regexp_replace(folded(key), '[\s_]', '', 'g')
WHERE entity = 'assets' AND NOT EXISTS (
    SELECT FROM field_secrecy secret
    WHERE kind = 'assets' AND is_secret AND regexp_replace(folded(secret.field), '[\s_]', '', 'g') = spelling);

-- The one value that a record's custom fields give a field, unless it might be a secret. A database that is upgraded
-- from before the secrets' pattern has none yet, so only short and ordinary words count in any case.
CREATE FUNCTION pg_temp.plain_value(extra jsonb, wanted text) RETURNS text LANGUAGE sql AS $$
    SELECT value FROM (
        SELECT min(extra ->> key) AS value FROM moving_keys WHERE field = wanted AND extra ->> key <> ''
        HAVING count(DISTINCT extra ->> key) = 1) given
    WHERE value ~ '^[[:alnum:]][[:alnum:] .,()/_+-]{0,99}$'
        AND value !~* '^(unknown|none|tbd|0(\.0)+)$|[[:alnum:]_-]{20}|pass|pw|\mpin\M|psk|kennwort|secret|api|bearer|sk-|xox|xapp'
        AND NOT EXISTS (SELECT FROM secret_shapes WHERE CASE WHEN pattern <> '' THEN value ~ pattern END)
$$;

-- The new fields' values, under their names, and Apple's build number where the version had one.
CREATE FUNCTION pg_temp.moved(extra jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    os text := pg_temp.plain_value(extra, 'os');
    version text := pg_temp.plain_value(extra, 'os_version');
    state text := regexp_replace(lower(pg_temp.plain_value(extra, 'encrypted')), '[\s_-]', '', 'g');
    usual text;
    parts text[];
BEGIN
    IF version IS NULL AND os ~ '^[0-9]+(\.[0-9]+)+$' THEN
        os := NULL;
    END IF;
    SELECT name, matched INTO usual, parts FROM (VALUES
        ('macOS', '(?:apple )?(?:mac ?os(?: ?x)?|os ?x|mac|macmdm)'),
        ('iOS', '(?:apple )?(?:ios ?/ ?ipados|ios|ipados|iphone os)'),
        ('Android', 'android(?: ?enterprise| ?for ?work| \([a-z -]+\))?'),
        ('ChromeOS', 'chrome ?os'),
        ('tvOS', 'tvos')) names (name, pattern),
        regexp_match(os, '^' || pattern
            || '( (?:high sierra|sierra|mojave|catalina|big sur|monterey|ventura|sonoma|sequoia|tahoe))?'
            || '(?: ([0-9]+(?:\.[0-9]+)*(?: \([0-9]{2}[A-Z][0-9]+[a-z]?\))?))?$', 'i') matched
    WHERE matched IS NOT NULL AND os !~ '^IOS';
    -- A name stays whole if only its release tells the version, or if its number contradicts the version.
    IF usual IS NOT NULL AND (parts[1] IS NULL OR coalesce(version, parts[2]) IS NOT NULL)
        AND (starts_with(version, parts[2]) AND substr(version, length(parts[2]) + 1) !~ '^[0-9]') IS NOT FALSE THEN
        os := usual;
        version := coalesce(version, parts[2]);
    END IF;
    parts := regexp_match(version, '^([0-9]+(?:\.[0-9]+)*) ?\(([0-9]{2}[A-Z][0-9]+[a-z]?)\)$');
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'os', os, 'os_version', coalesce(parts[1], version), 'OS Build', parts[2],
        'encrypted', CASE
            WHEN state IN ('true', 'yes', 'y', '1', 'on', 'enabled', 'encrypted', 'oui', 'ja', 'si', 'sí') THEN true
            WHEN state IN ('false', 'no', 'n', '0', 'off', 'disabled', 'notenabled', 'notencrypted', 'unencrypted',
                           'non', 'nein') THEN false END));
END $$;

-- Those of a record's custom fields that might move. Few records differ in them, so each set is judged only once.
CREATE FUNCTION pg_temp.candidates(extra jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_object_agg(key, extra -> key) FROM moving_keys WHERE extra ? key
$$;

CREATE TEMPORARY TABLE stored ON COMMIT DROP AS
SELECT id, pg_temp.candidates(extra) AS custom FROM assets
WHERE extra ?| ARRAY(SELECT key FROM moving_keys) AND num_nonnulls(os, os_version, encrypted) = 0;

-- What each source has said of those fields, oldest first. What it said at first is only in the audit trail.
CREATE TEMPORARY TABLE told ON COMMIT DROP AS
SELECT 0 AS place, source, entity_id, change_set_id, pg_temp.candidates(after -> 'extra') AS custom
FROM stored JOIN audit_log ON (entity, entity_id) = ('assets', stored.id) AND before IS NULL
JOIN import_sources USING (change_set_id)
UNION ALL
SELECT id, source, entity_id, change_set_id,
       (SELECT jsonb_object_agg(key, said -> ('extra.' || key)) FROM moving_keys WHERE said ? ('extra.' || key))
FROM statements WHERE entity = 'assets' AND said ?| ARRAY(SELECT 'extra.' || key FROM moving_keys);

CREATE TEMPORARY TABLE readings ON COMMIT DROP AS
SELECT custom, fields, ARRAY(
    SELECT key FROM moving_keys WHERE custom ? key AND fields ? field AND pg_temp.plain_value(custom, field) IS NOT NULL
) AS emptied
FROM (SELECT custom FROM stored UNION SELECT custom FROM told) sets, pg_temp.moved(custom) fields WHERE fields <> '{}';

UPDATE assets SET os = fields ->> 'os', os_version = fields ->> 'os_version', encrypted = (fields -> 'encrypted')::boolean,
    extra = (fields - '{os,os_version,encrypted}'::text[]) || (extra - emptied)
FROM stored JOIN readings USING (custom) WHERE assets.id = stored.id;

-- A source that supplied a value goes on updating it, and one that only repeats itself does not undo a person's edit.
UPDATE sightings SET supplied = supplied || (
    SELECT jsonb_object_agg(field, CASE field WHEN 'encrypted' THEN initcap(fields ->> field) ELSE fields ->> field END)
    FROM moving_keys WHERE key = ANY (emptied) AND supplied -> 'extra' ? key)
FROM stored JOIN readings USING (custom) WHERE asset_id = stored.id AND supplied -> 'extra' ?| emptied;

INSERT INTO statements (source, entity, entity_id, said, change_set_id)
SELECT source, 'assets', entity_id, jsonb_strip_nulls(jsonb_build_object(
    'os', fields -> 'os', 'os_version', fields -> 'os_version', 'encrypted', initcap(fields ->> 'encrypted'))), change_set_id
FROM told JOIN readings USING (custom) ORDER BY place;

DROP FUNCTION pg_temp.moved, pg_temp.plain_value, pg_temp.candidates;
DROP TABLE moving_keys, stored, told, readings;
-- A later migration cannot alter a table whose checks are pending.
SET CONSTRAINTS ALL IMMEDIATE;
SET CONSTRAINTS ALL DEFERRED;
