"""Making every link to one record point to another."""

from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import in_sql
from assetpilot.store.inventory import any_links
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Transaction


def drop_edges_between(tx: Transaction, one: int, other: int) -> int:
    """Of two nodes that are to become one."""
    sql = "DELETE FROM dependencies WHERE (source, target) IN ((:one, :other), (:other, :one))"
    return tx.execute(sql, one=one, other=other)


def drop_repeats(tx: Transaction, kind: Kind, link: Field, keep: int, drop: int) -> int:
    """Of each two records that would say the same thing, one goes. Returns how many did."""
    if not (repeats := kind.repeats) or link.column not in repeats.columns:
        return 0
    same = " AND ".join(
        f"lower(CAST(ours.{column} AS text)) IS NOT DISTINCT FROM lower(CAST(theirs.{column} AS text))"
        for column in repeats.columns
        if column != link.column
    )
    ours_counts, theirs_counts = (in_sql(repeats.among, kind.table, each) for each in ("ours", "theirs"))
    ours_stays, theirs_stays = (in_sql(repeats.stays, kind.table, each) for each in ("ours", "theirs"))
    pairs = tx.rows(
        f"""SELECT ours.id AS ours, theirs.id AS theirs, {theirs_stays} AND NOT {ours_stays} AS theirs_stays
            FROM {kind.table} ours, {kind.table} theirs
            WHERE ours.{link.column} = :keep AND theirs.{link.column} = :drop
                AND {ours_counts} AND {theirs_counts} AND {same}""",
        keep=keep,
        drop=drop,
    )
    heirs = dict(
        (pair["ours"], pair["theirs"]) if pair["theirs_stays"] else (pair["theirs"], pair["ours"]) for pair in pairs
    )
    if not heirs:
        return 0
    if repeats.setting:
        return tx.execute(f"UPDATE {kind.table} SET {repeats.setting} WHERE id = ANY (:ids)", ids=integer_array(heirs))
    any_links.repoint(tx, kind.table, heirs)
    return tx.execute(f"DELETE FROM {kind.table} WHERE id = ANY (:ids)", ids=integer_array(heirs))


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
