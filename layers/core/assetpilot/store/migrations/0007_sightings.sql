-- Which sources have listed an asset. It is bookkeeping, not inventory, so it is not audited.
CREATE TABLE sightings (
    asset_id integer NOT NULL REFERENCES assets ON DELETE CASCADE,
    source text NOT NULL,
    -- What the source calls the asset.
    source_id text,
    source_tag text,
    -- A register says what the company owns. Other sources say what they came across.
    is_register boolean NOT NULL DEFAULT true,
    added_asset boolean NOT NULL DEFAULT false,
    first_listed_at timestamptz NOT NULL DEFAULT now(),
    last_listed_at timestamptz NOT NULL DEFAULT now(),
    -- With check-ins this is the device's last one, or empty for never. Without, it is the day of the last import.
    has_check_ins boolean NOT NULL DEFAULT false,
    last_seen_on date,
    -- The asset's values that came from this source, which it may therefore change.
    supplied jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (asset_id, source)
);
CREATE INDEX sightings_source_id ON sightings (source, source_id) WHERE source_id IS NOT NULL;
