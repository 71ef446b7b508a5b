"""What graph walks and writers ask of assets."""

from assetpilot.store.query import LIVE, within
from assetpilot.store.transaction import Transaction


def in_location(tx: Transaction, location_id: int) -> list[int]:
    """Those that are there or within it, and are neither retired nor lost. What something needs comes first."""
    found = tx.value(
        f"""SELECT json_agg(id ORDER BY NOT EXISTS (SELECT FROM dependencies WHERE target = a.id), id) FROM assets a
            WHERE {within("location_id", ":location")} AND {LIVE}""",
        location=location_id,
    )
    return found or []


def lock_assets(tx: Transaction, asset_ids: list[int]) -> None:
    """Wait for other writers of these assets. Always in id order, so that two writers cannot deadlock."""
    tx.execute("SELECT FROM assets WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE", ids=asset_ids)


def unused_categories(tx: Transaction, categories: list[str]) -> list[str]:
    """Those that no asset has, in any spelling."""
    return tx.column(
        """SELECT given FROM unnest(CAST(:categories AS text[])) given WHERE category_key(given) NOT IN (
               SELECT category_key(stored) FROM jsonb_object_keys(categories_held_as()) stored)""",
        categories=categories,
    )
