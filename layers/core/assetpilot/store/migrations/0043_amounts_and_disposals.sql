ALTER TABLE assets
    ADD CONSTRAINT disposed_asset_is_gone CHECK (disposed_on IS NULL OR status IN ('retired', 'lost')),
    ADD CONSTRAINT disposal_follows_purchase CHECK (disposed_on >= purchased_on);

-- As before, but an amount is its figures, a space and its currency. A bare number is in its record's currency.
CREATE OR REPLACE VIEW unsettled_disputes AS
SELECT d.id, d.source, d.at, d.name, a.id AS asset_id, p.id AS person_id, told.status AS said_status,
       told.holder AS said_holder, shown.field, ours.value, theirs.value AS said
FROM disputes d
LEFT JOIN assets a ON d.entity = 'assets' AND a.id = d.entity_id
LEFT JOIN people p ON d.entity = 'people' AND p.id = d.entity_id
CROSS JOIN LATERAL (
    SELECT CASE WHEN d.name = 'custody' THEN split_part(d.said, ' ', 1) END AS status,
           CASE WHEN d.name = 'custody'
               THEN heir_of('people', CAST(nullif(split_part(d.said, ' ', 2), '') AS integer)) END AS holder OFFSET 0) told
CROSS JOIN LATERAL (
    SELECT CASE WHEN d.name <> 'custody' THEN d.name
        WHEN told.status = a.status AND told.holder IS NULL THEN 'status'
        WHEN told.status = a.status THEN 'custodian_id'
        WHEN told.status IN ('maintenance', 'lost', 'retired') OR a.status IN ('maintenance', 'lost', 'retired')
            OR coalesce(told.holder, a.custodian_id) IS NULL THEN 'status'
        WHEN told.status = 'in_use' AND told.holder IS NULL THEN 'status'
        ELSE 'custodian_id' END AS field OFFSET 0) shown
CROSS JOIN LATERAL (SELECT CASE d.entity WHEN 'assets' THEN to_jsonb(a) ELSE to_jsonb(p) END AS state OFFSET 0) record
CROSS JOIN LATERAL (
    SELECT CASE WHEN starts_with(shown.field, 'extra.') THEN state -> 'extra' ->> substr(shown.field, 7)
        WHEN shown.field IN ('purchase_cost', 'sale_price')
            THEN trim_scale(CAST(state ->> shown.field AS numeric)) || coalesce(' ' || a.currency, '')
        WHEN jsonb_typeof(state -> shown.field) = 'number' THEN CAST(trim_scale(CAST(state -> shown.field AS numeric)) AS text)
        ELSE state ->> shown.field END AS value OFFSET 0) ours
CROSS JOIN LATERAL (
    SELECT CASE shown.field WHEN 'status' THEN told.status WHEN 'custodian_id' THEN CAST(told.holder AS text)
        WHEN 'location_id' THEN CAST(heir_of('locations', CAST(d.said AS integer)) AS text)
        WHEN 'parent_id' THEN CAST(heir_of('assets', CAST(d.said AS integer)) AS text)
        WHEN 'manager_id' THEN CAST(heir_of('people', CAST(d.said AS integer)) AS text)
        ELSE d.said || CASE WHEN shown.field IN ('purchase_cost', 'sale_price') AND d.said NOT LIKE '% %'
            THEN coalesce(' ' || a.currency, '') ELSE '' END END AS value OFFSET 0) theirs
WHERE d.winner IS NULL AND coalesce(a.id, p.id) IS NOT NULL AND folded(ours.value) IS DISTINCT FROM folded(theirs.value)
    -- A device manager that names a user does not say thereby that the asset is in service.
    AND NOT EXISTS (SELECT FROM sightings WHERE (asset_id, source) = (a.id, d.source) AND (missing_since IS NOT NULL
        OR (shown.field = 'status' AND told.holder IS NOT NULL AND NOT is_register)))
    AND NOT EXISTS (
        SELECT FROM field_secrecy s WHERE s.is_secret AND s.kind = d.entity
            AND regexp_replace(folded('extra.' || s.field), '[\s_]', '', 'g') = regexp_replace(folded(d.name), '[\s_]', '', 'g'));

-- A custom field that plainly is the currency moves into that field. Any other value stays where it is, as does a sign
-- such as $ that several currencies share. The audit trail keeps what was there.
SELECT declare_change_set(jsonb_build_object(
    'id', gen_random_uuid(), 'at', now(), 'actor', 'upgrade', 'face', 'sql', 'operation', 'migration'));

CREATE TEMPORARY TABLE currency_keys ON COMMIT DROP AS
SELECT DISTINCT entity, key FROM custom_field_tally, regexp_replace(folded(key), '[\s_]', '', 'g') spelling
WHERE entity IN ('assets', 'licences')
    AND spelling IN ('currency', 'currencycode', 'purchasecurrency', 'costcurrency', 'ccy', 'devise', 'wahrung', 'moneda')
    AND NOT EXISTS (
        SELECT FROM field_secrecy secret
        WHERE kind = entity AND is_secret AND regexp_replace(folded(secret.field), '[\s_]', '', 'g') = spelling);

CREATE TEMPORARY TABLE currency_signs ON COMMIT DROP AS
SELECT code AS sign, code FROM regexp_split_to_table('AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BYR BZD CAD CDF
    CHF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EEK EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD
    HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL
    LTL LVL LYD MAD MDL MGA MKD MMK MNT MOP MRO MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK
    PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SKK SLE SLL SOS SRD SSP STD STN SVC SYP SZL THB
    TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VEF VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMK ZMW
    ZWG ZWL', '\s+') code
UNION ALL VALUES ('€', 'EUR'), ('EURO', 'EUR'), ('EUROS', 'EUR'), ('£', 'GBP'), ('US$', 'USD');

-- Where a record has several such fields, they must agree.
CREATE TEMPORARY TABLE moving ON COMMIT DROP AS
SELECT entity, id, min(code) AS code, array_agg(key) AS keys
FROM currency_keys
JOIN (SELECT 'assets' AS entity, id, extra FROM assets WHERE currency IS NULL
      UNION ALL SELECT 'licences', id, extra FROM licences WHERE currency IS NULL) stored USING (entity)
LEFT JOIN currency_signs ON sign = upper(trim(extra ->> key))
WHERE extra ->> key <> '' GROUP BY entity, id HAVING count(DISTINCT code) = 1 AND count(code) = count(*);

UPDATE assets SET currency = code, extra = extra - keys FROM moving WHERE (entity, moving.id) = ('assets', assets.id);
UPDATE licences SET currency = code, extra = extra - keys FROM moving WHERE (entity, moving.id) = ('licences', licences.id);

DROP TABLE currency_keys, currency_signs, moving;
-- A later migration cannot alter a table whose checks are pending.
SET CONSTRAINTS ALL IMMEDIATE;
SET CONSTRAINTS ALL DEFERRED;
