"""Assets, services and locations by part of a name, for a search box."""

import re

from assetpilot.store.query import CRITICALITY_RANK, containing
from assetpilot.store.secrecy import searchable_assets
from assetpilot.store.transaction import Row, Transaction

# Only so many matches are ranked, since one letter matches nearly every asset.
_CONSIDERED = 2000


def search_nodes(tx: Transaction, text: str | None, limit: int) -> list[Row]:
    """Exact matches, then services, then the assets that something needs. With no text, services alone."""
    searchable = searchable_assets(tx)
    return tx.rows(
        f"""WITH found AS (
                (SELECT id FROM assets a WHERE :text <> '' AND {searchable} ILIKE :pattern LIMIT {_CONSIDERED})
                UNION (SELECT id FROM assets
                       WHERE lower(name) = lower(:text) OR lower(tag) = lower(:text) LIMIT {limit:d})
            )
            SELECT * FROM (
                SELECT 'service' AS type, id, name, NULL AS tag, criticality, {CRITICALITY_RANK} AS rank
                FROM services s WHERE name ILIKE :pattern
                UNION ALL
                SELECT 'asset', id, name, tag, NULL,
                       CASE WHEN EXISTS (SELECT FROM dependencies WHERE target = a.id) THEN 5 ELSE 6 END
                FROM found JOIN assets a USING (id)
            ) nodes ORDER BY lower(:text) IN (lower(name), lower(coalesce(tag, name))) DESC, rank, name, id
            LIMIT {limit:d}""",
        text=text or "",
        pattern=containing(text or ""),
    )


def search_places(tx: Transaction, text: str, limit: int) -> list[Row]:
    """Those whose path has every word, and whose own name has one. An exact name comes first."""
    if not (words := re.findall(r"[^\s/>\u203a,]+", text)):
        return []
    return tx.rows(
        f"""SELECT id, name, trim_array(path, 1) AS within,
                   (SELECT count(*) FROM unnest(locations_within(found.id)) place JOIN assets ON location_id = place
                    WHERE status NOT IN ('retired', 'lost')) AS assets
            FROM (SELECT id, name, path, row_number() OVER (
                             ORDER BY lower(name) = lower(:text) DESC, name ILIKE :whole DESC, path) AS rank
                  FROM (SELECT id, name, location_path(id) AS path FROM locations
                        WHERE name ILIKE ANY (CAST(:patterns AS text[])) OFFSET 0) named
                  WHERE array_to_string(path, ' ') ILIKE ALL (CAST(:patterns AS text[]))
                  ORDER BY rank LIMIT {limit:d}) found
            ORDER BY rank""",
        text=text,
        whole=containing(text),
        patterns=[containing(word) for word in words],
    )
