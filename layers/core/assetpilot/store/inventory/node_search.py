"""Assets and services by part of a name, for a search box."""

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
