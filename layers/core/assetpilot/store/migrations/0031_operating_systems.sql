ALTER TABLE assets ADD os label, ADD os_version label, ADD encrypted boolean;

-- A life of 0 months writes an asset off on the day that it is bought.
ALTER TABLE assets DROP CONSTRAINT assets_depreciation_months_check,
    ADD CONSTRAINT assets_depreciation_months_check CHECK (depreciation_months BETWEEN 0 AND 600);
CREATE OR REPLACE FUNCTION book_value(cost numeric, bought date, months integer, today date) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN months = 0 THEN CASE WHEN today < bought THEN cost ELSE 0.00 END
    ELSE round(cost * (months - least(months, greatest(0, 12 * extract(year FROM age(today::timestamp, bought::timestamp))
        + extract(month FROM age(today::timestamp, bought::timestamp))))) / months, 2) END;
