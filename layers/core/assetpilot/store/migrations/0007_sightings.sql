-- Which sources have listed an asset. It is bookkeeping, not inventory, so it is not audited.
CREATE TABLE sightings (
    asset_id integer NOT NULL REFERENCES assets ON DELETE CASCADE,
    source text NOT NULL,
    PRIMARY KEY (asset_id, source)
);
