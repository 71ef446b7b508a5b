ALTER TABLE people ADD employee_number label;
CREATE UNIQUE INDEX people_employee_number_key ON people (lower(employee_number));
CALL keep_aliases('people', 'email', 'username', 'employee_number', 'name');

-- A custom field moves to the new one where it plainly is the number: the person has only one, nobody else has the
-- same, it is no word for having none, and no admin has declared it a secret. Any other stays as it is.
SELECT declare_change_set(jsonb_build_object(
    'id', gen_random_uuid(), 'at', now(), 'actor', 'upgrade', 'face', 'sql', 'operation', 'migration'));
WITH custom AS (
    SELECT id, key, btrim(value) AS value, regexp_replace(lower(key), '[^a-z]', '', 'g') AS header
    FROM people, jsonb_each_text(extra)
), numbers AS (
    SELECT id, key, value FROM custom
    WHERE header ~ '^(employee(number|id|no|num)|staff(id|number)|personnelnumber|emp(id|no)|personalnummer)$'
        AND value <> '' AND header NOT IN (SELECT regexp_replace(lower(field), '[^a-z]', '', 'g') FROM field_secrecy
                           WHERE kind = 'people' AND is_secret)
), plain AS (
    SELECT id, min(value) AS value, array_agg(key) AS keys FROM numbers
    WHERE id NOT IN (SELECT unnest(array_agg(id)) FROM numbers GROUP BY lower(value) HAVING count(DISTINCT id) > 1)
    GROUP BY id HAVING count(DISTINCT lower(value)) = 1
)
UPDATE people SET employee_number = plain.value, extra = extra - plain.keys FROM plain
WHERE people.id = plain.id AND plain.value ~ '[1-9]' AND plain.value !~* '[[:cntrl:]]|e\+[0-9]+$'
    AND length(plain.value) <= 100;
