"""Making every link to one record point to another."""

from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.store.query import OPEN
from assetpilot.store.transaction import Transaction

# Where the kept record has the like already, the other's goes: what tells two apart, besides the link.
_ALIKE = {
    "dependencies": ("source_asset_id", "source_service_id", "target_asset_id", "target_service_id", "group_name"),
    "licence_seats": ("licence_id", "person_id", "asset_id"),
    "stocktake_items": ("stocktake_id",),
}


def drop_edges_between(tx: Transaction, one: int, other: int) -> int:
    """Of two nodes that are to become one."""
    sql = "DELETE FROM dependencies WHERE (source, target) IN ((:one, :other), (:other, :one))"
    return tx.execute(sql, one=one, other=other)


def drop_repeats(tx: Transaction, kind: Kind, link: Field, keep: int, drop: int) -> int:
    """The rows that would say the same thing twice."""
    if kind.table == "maintenance_tasks" and link.to == "assets":
        return tx.execute(
            f"""UPDATE maintenance_tasks SET status = 'cancelled' WHERE asset_id = :drop AND {OPEN} AND (kind, due_on)
                IN (SELECT kind, due_on FROM maintenance_tasks WHERE asset_id = :keep AND {OPEN})""",
            keep=keep,
            drop=drop,
        )
    if kind.table not in _ALIKE or link.column == "stocktake_id":
        return 0
    others = [column for column in _ALIKE[kind.table] if column != link.column]
    same = (f"lower(CAST(t.{each} AS text)) IS NOT DISTINCT FROM lower(CAST(kept.{each} AS text))" for each in others)
    return tx.execute(
        f"""DELETE FROM {kind.table} t USING {kind.table} kept
            WHERE t.{link.column} = :drop AND kept.{link.column} = :keep AND {" AND ".join(same)}""",
        keep=keep,
        drop=drop,
    )


def repoint(tx: Transaction, kind: Kind, link: Field, keep: int, drop: int) -> int:
    # A record cannot lie within itself.
    target = "nullif(CAST(:keep AS integer), id)" if link.to == kind.table else ":keep"
    return tx.execute(
        f"UPDATE {kind.table} SET {link.column} = {target} WHERE {link.column} = :drop", keep=keep, drop=drop
    )


def note(tx: Transaction, table: str, keep: int, drop: int, kept: str, dropped: str) -> None:
    names = {"table": table, "keep": keep, "drop": drop, "kept": kept}
    tx.execute(
        "UPDATE merges SET kept_record = :keep, kept = :kept WHERE entity = :table AND kept_record = :drop", **names
    )
    tx.execute(
        """INSERT INTO merges (entity, kept_record, dropped_record, kept, dropped)
           VALUES (:table, :keep, :drop, :kept, :dropped)""",
        **names,
        dropped=dropped,
    )
