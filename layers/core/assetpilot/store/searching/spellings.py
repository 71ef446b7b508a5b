"""The values of a field that is spelt freely, such as a category."""

from assetpilot.store.transaction import Transaction


def spellings_in(tx: Transaction, table: str, column: str) -> dict[str, str]:
    """Each value, with its folded form. It hops through the column's index, where DISTINCT would read every record."""
    found = tx.value(f"""
        WITH RECURSIVE known (spelling) AS (
            SELECT (SELECT {column} FROM {table} WHERE {column} IS NOT NULL ORDER BY 1 LIMIT 1)
            UNION ALL
            SELECT (SELECT {column} FROM {table} WHERE {column} > spelling ORDER BY 1 LIMIT 1)
            FROM known WHERE spelling IS NOT NULL
        ) SELECT json_object_agg(spelling, folded(spelling)) FROM known WHERE spelling IS NOT NULL""")
    return dict(found or {})
