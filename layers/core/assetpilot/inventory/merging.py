"""Making one record of two. The kept one's values win, and the other fills its blanks."""

from collections import Counter
from typing import Any, NamedTuple

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import MAX_NOTES
from assetpilot.domain.kinds import links_to
from assetpilot.domain.where import field_key
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Desk
from assetpilot.store.audit import history
from assetpilot.store.inventory import editing, loading, merging, sightings
from assetpilot.store.secrecy import shown
from assetpilot.store.transaction import Row

_SETTLED_APART = ("status", "custodian_id", "retired_on", "extra")


class Merge(NamedTuple):
    moved: Counter[str]
    """By kind, the records that now link to the kept one."""
    repeats: Counter[str]
    filled: list[str]
    discarded: dict[str, Any]


def merge(desk: Desk, keep_id: int, drop_id: int) -> Merge:
    tx, kind = desk.tx, desk.kind
    if keep_id == drop_id:
        raise AssetPilotError("invalid_input", f"keep and drop are the same {kind.noun}.")
    rows = {row["id"]: row for row in editing.lock_rows(tx, kind.table, [keep_id, drop_id])}
    if len(rows) < 2:
        raise AssetPilotError("not_found", "One of the two has just been removed.")
    keep, drop = rows[keep_id], rows[drop_id]
    if keep.get("retired_on") and not drop["retired_on"]:
        raise AssetPilotError(
            "conflict", f"{keep['name']} is retired, and the other is not. Keep the other, or retire both."
        )
    taken, _ = _values(desk, keep, drop)
    _, discarded = _values(desk, *shown(tx, kind.table, [keep, drop]))
    if kind.table == "assets":
        taken |= _custody(desk, keep, drop)
        sightings.set_aside(tx, [drop_id], heir=keep_id)

    names = history.names(tx, [(kind.table, keep_id), (kind.table, drop_id)], short=True)
    moved, repeats = Counter[str](), Counter[str]()
    if sign := {"assets": 1, "services": -1}.get(kind.table):
        repeats["dependencies"] += merging.drop_edges_between(tx, sign * keep_id, sign * drop_id)
    for other, link in links_to(kind.table):
        repeats[other.name] += merging.drop_repeats(tx, other, link, keep_id, drop_id)
        moved[other.name] += merging.repoint(tx, other, link, keep_id, drop_id)
    # The other goes first, since what is taken from it may have to be unique.
    saving.delete(desk, [drop_id])
    editing.update_all(tx, kind.table, {keep_id: taken})
    merging.note(tx, kind.table, keep_id, drop_id, names[kind.table, keep_id], names[kind.table, drop_id])
    return Merge(+moved, +repeats, [kind[column].name for column in taken], discarded)


def _values(desk: Desk, keep: Row, drop: Row) -> tuple[Row, Row]:
    """The columns that the kept record takes, and the values that are lost, by field."""
    kind, taken, lost = desk.kind, {}, {}
    for field in (each for each in kind.fields if each.stored and each.column not in _SETTLED_APART):
        ours, theirs = keep[field.column], drop[field.column]
        if theirs in (None, ours) or (field.to == kind.table and theirs in (keep["id"], drop["id"])):
            continue
        if ours is None or (field.to == kind.table and ours == drop["id"]):
            taken[field.column] = theirs
        elif field.type == "prose" and len(both := f"{ours}\n\n{theirs}") <= MAX_NOTES:
            taken[field.column] = both
        else:
            lost[field.name] = history.names(desk.tx, [(field.to, theirs)])[field.to, theirs] if field.to else theirs
    own = {field_key(key): value for key, value in keep.get("extra", {}).items()}
    if new := {key: value for key, value in drop.get("extra", {}).items() if field_key(key) not in own}:
        taken["extra"] = keep["extra"] | new
    lost |= {key: value for key, value in drop.get("extra", {}).items() if own.get(field_key(key), value) != value}
    return taken, lost


def _custody(desk: Desk, keep: Row, drop: Row) -> Row:
    """An asset that is merely available has less to say than one that is in use or in someone's hands."""
    loans = {loan["asset_id"] for loan in loading.open_checkouts(desk.tx, [keep["id"], drop["id"]])}
    holders = {each["custodian_id"] for each in (keep, drop) if each["status"] != "retired"} - {None}
    if len(loans) > 1 or len(holders) > 1:
        message = f"{keep['tag']} and {drop['tag']} are each in someone's hands. Check one in, or empty its custodian."
        raise AssetPilotError("conflict", message)
    if keep["status"] in ("retired", "lost") and drop["status"] not in ("retired", "lost"):
        message = (
            f"{keep['tag']} is {keep['status']}, and {drop['tag']} is not. Keep the other, or give both one status."
        )
        raise AssetPilotError("conflict", message)
    if drop["id"] in loans or (keep["status"] == "available" and drop["status"] in ("in_use", "maintenance")):
        return {"status": drop["status"], "custodian_id": drop["custodian_id"]}
    return {"custodian_id": drop["custodian_id"]} if holders - {keep["custodian_id"]} else {}
