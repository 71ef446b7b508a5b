"""The rules of those kinds that need other records, and so cannot be declared."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.wording import count
from assetpilot.inventory import asset_rules, incident_rules
from assetpilot.inventory.edit import Desk, Edit
from assetpilot.store.inventory import editing, leftovers, loading
from assetpilot.store.inventory.references import assets_by_tag, resolve_node
from assetpilot.store.notifying import channels, schedules
from assetpilot.store.transaction import Row, Transaction

MAX_SCHEDULES = 50


@dataclass(frozen=True)
class Rules:
    lock: Callable[[Transaction], None] = lambda tx: None
    """Before the records' own locks."""
    prepare: Callable[[Desk, Sequence[Edit]], None] = lambda desk, edits: None
    """Refuses edits, or completes their columns."""
    finish: Callable[[Desk, Sequence[Edit]], Iterable[str]] = lambda desk, edits: ()
    """Does what follows from a write, and says so or warns of what looks wrong."""
    check_removal: Callable[[Desk, Sequence[Row]], None] = lambda desk, rows: None
    before_deleting: Callable[[Desk, Sequence[Row]], Iterable[str]] = lambda desk, rows: ()


def rules_of(kind: Kind) -> Rules:
    return _OWN_RULES.get(kind.name, Rules())


def _find_ends(desk: Desk, edits: Sequence[Edit]) -> None:
    references = [edit.given[end] for edit in edits if not edit.current for end in ("source", "target")]
    tagged = assets_by_tag(desk.tx, references)
    # Exact tags are looked up all at once. One that is also a service's name goes the long way, and is ambiguous.
    for service in loading.everything(desk.tx, "services") if tagged else ():
        tagged.pop(service["name"], None)
    find = cache(partial(resolve_node, desk.tx))
    for edit in edits:
        if not edit.given.get("group", True):
            edit.columns.setdefault("min_up", None)
        for end in () if edit.current else ("source", "target"):
            reference, node_type = edit.given[end], edit.given.get(f"{end}_type")
            is_tag = reference in tagged and node_type != "service"
            node = {"type": "asset", "id": tagged[reference]} if is_tag else find(reference, node_type)
            edit.columns[f"{end}_{node['type']}_id"] = node["id"]


def _share_minimum(desk: Desk, edits: Sequence[Edit]) -> Iterable[str]:
    if ids := [edit.id for edit in edits if "min_up" in edit.given]:
        editing.set_group_minimum(desk.tx, *ids)
    return ()


def _release_leavers(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    if leavers := [edit.id for edit in edits if edit.current and edit["retired_on"] and not edit.current["retired_on"]]:
        seats = leftovers.release_seats(desk.tx, "person_id", leavers)
        reservations = leftovers.release_reservations(desk.tx, "person_id", leavers, desk.clock.today())
        if seats or reservations:
            yield f"Released: {count(seats, 'licence seat')} and {count(reservations, 'reservation')}."


def _require_live_assets(desk: Desk, edits: Sequence[Edit]) -> None:
    wanted = [edit for edit in edits if edit["asset_id"] and edit.changes("asset_id")]
    assets = {
        row["id"]: row
        for row in editing.lock_rows(desk.tx, "assets", (edit["asset_id"] for edit in wanted), linkable=True)
    }
    for edit in wanted:
        if (asset := assets[edit["asset_id"]])["status"] in ("retired", "lost"):
            raise edit.refusal("not_available", f"{asset['tag']} is {asset['status']}.")


def _check_reservations(desk: Desk, edits: Sequence[Edit]) -> None:
    _require_live_assets(desk, edits)
    for edit in edits:
        if not edit.current and edit["ends_on"] < desk.clock.today():
            raise edit.refusal("invalid_input", f"ends_on: {edit['ends_on']} is past.")


def _warn_of_busy_assets(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    for asset in loading.by_id(desk.tx, "assets", (edit["asset_id"] for edit in edits)).values():
        if asset["status"] != "available":
            yield f"{asset['tag']} is {asset['status'].replace('_', ' ')} now, so it may not be free by then."


def _warn_of_expiry(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    for licence in loading.by_id(desk.tx, "licences", (edit["licence_id"] for edit in edits)).values():
        if licence["expires_on"] and licence["expires_on"] < desk.clock.today():
            yield f"{licence['name']} expired on {licence['expires_on']}."


def _take_from_stock(desk: Desk, edits: Sequence[Edit]) -> None:
    taken: Counter[int] = Counter()
    for edit in edits:
        if not edit.current:
            edit.columns = {"given_on": desk.clock.today(), "quantity": 1} | edit.columns
        else:
            taken[edit.current["stock_id"]] -= edit.current["quantity"]
        taken[edit["stock_id"]] += edit["quantity"]
    _lower_stock(desk.tx, taken)


def _return_to_stock(desk: Desk, rows: Sequence[Row]) -> Iterable[str]:
    taken: Counter[int] = Counter()
    for row in rows:
        taken[row["stock_id"]] -= row["quantity"]
    _lower_stock(desk.tx, taken)
    return [f"{count(-taken.total(), 'item')} went back into stock."] if rows else []


def _lower_stock(tx: Transaction, taken: Counter[int]) -> None:
    """The table's own check would refuse a shortage too, but could not say of what."""
    items = editing.lock_rows(tx, "stock", taken, linkable=True)
    for item in items:
        if taken[item["id"]] > item["quantity"]:
            message = f"{item['name']} has {item['quantity']:,} left, and that would take {taken[item['id']]:,}."
            raise AssetPilotError("not_available", message)
    editing.update_all(tx, "stock", {item["id"]: {"quantity": item["quantity"] - taken[item["id"]]} for item in items})


def _warn_of_low_stock(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    for item in loading.by_id(desk.tx, "stock", (edit["stock_id"] for edit in edits)).values():
        if item["reorder_at"] is not None and item["quantity"] <= item["reorder_at"]:
            yield f"{item['name']} has {item['quantity']:,} left, and is to be reordered at {item['reorder_at']:,}."


def _check_field_types(desk: Desk, edits: Sequence[Edit]) -> None:
    kinds = [name for name, kind in BY_NAME.items() if kind.has_extra]
    for edit in edits:
        if edit["of_kind"].lower() not in kinds:
            raise edit.refusal("invalid_input", f"of_kind: The kinds with custom fields are {', '.join(kinds)}.")
        edit.columns["declared_by"] = desk.caller.name


def _check_schedules(desk: Desk, edits: Sequence[Edit]) -> None:
    from assetpilot.domain.cron import fault_in  # Its library would slow every other tool's cold start.

    known = {name.lower(): name for name in channels.schedulable(desk.tx)}
    if schedules.count(desk.tx) + sum(not edit.current for edit in edits) > MAX_SCHEDULES:
        raise AssetPilotError("invalid_input", f"There can be at most {MAX_SCHEDULES} schedules.")
    for edit in edits:
        if fault := fault_in(edit["cron"], desk.clock.now()):
            raise edit.refusal("invalid_input", f"cron: {fault}")
        if edit["channel"].lower() not in known:
            choice = f"Choose one of {', '.join(known.values())}." if known else "There is none. An admin can add one."
            raise edit.refusal("invalid_input", f"channel: No channel of this name takes answers. {choice}")
        edit.columns["channel"] = known[edit["channel"].lower()]


def _tell_next_times(desk: Desk, edits: Sequence[Edit]) -> Iterator[str]:
    from assetpilot.domain.cron import next_time

    for edit in edits:
        moment = next_time(edit["cron"], desk.clock.now(), desk.clock.zone).astimezone(desk.clock.zone)
        yield f"It next runs on {moment:%A %Y-%m-%d at %H:%M %Z}."


_OWN_RULES = {
    "schedules": Rules(prepare=_check_schedules, finish=_tell_next_times),
    "assets": Rules(prepare=asset_rules.prepare, finish=asset_rules.finish, check_removal=asset_rules.check_removal),
    # A change to one edge may be a change to its whole group.
    "dependencies": Rules(lock=editing.lock_groups, prepare=_find_ends, finish=_share_minimum),
    "people": Rules(finish=_release_leavers),
    "licence_seats": Rules(prepare=_require_live_assets, finish=_warn_of_expiry),
    "reservations": Rules(prepare=_check_reservations, finish=_warn_of_busy_assets),
    "handouts": Rules(prepare=_take_from_stock, finish=_warn_of_low_stock, before_deleting=_return_to_stock),
    "incidents": Rules(prepare=incident_rules.prepare_incidents),
    "deploys": Rules(prepare=incident_rules.prepare_deploys),
    "field_types": Rules(prepare=_check_field_types),
}
