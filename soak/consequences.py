"""A check for each consequence that a kind declares, written from the manual, and sharing no code with the rule.

A check gives the ids of the records that the change has left wrong. Where the manual allows it, a check looks at the
whole inventory rather than at what changed, since it then also sees two writers who missed each other.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from assetpilot.store.transaction import Row
from soak.trail import Step, Tables

Check = Callable[[Step], Iterable[int]]

GONE = ("retired", "lost")
OPEN_TASK = ("scheduled", "in_progress")
_USUALLY_HELD_AS = {"laptop": "personal", "phone": "personal", "server": "installed"}


def unmet_consequences(steps: Iterable[Step]) -> Iterator[str]:
    """Each is told of once, with the change after which it first showed."""
    wrong: set[tuple[str, int]] = set()
    for step in steps:
        earlier, wrong = wrong, {(rule, id) for rule, check in CHECKS.items() for id in check(step)}
        yield from (f"{rule} does not hold for record {id} after {step}" for rule, id in sorted(wrong - earlier))


def _not_in_undo(check: Check) -> Check:
    """For what can be changed back by hand afterwards, so that an undo may rightly restore a state without it."""

    @wraps(check)
    def checked(step: Step) -> Iterable[int]:
        return () if step.operation == "undo" else check(step)

    return checked


def _has_left(step: Step, person_id: int | None) -> bool:
    day = step.after["people"].get(person_id or 0, {}).get("retired_on")
    return day is not None and day <= step.today


def _status(step: Step, asset_id: int | None) -> str | None:
    return step.after["assets"].get(asset_id or 0, {}).get("status")


def _none_of(table: str, is_wrong: Callable[[Step, Row], object]) -> Check:
    return lambda step: (id for id, record in step.after[table].items() if is_wrong(step, record))


def _return_ends_leaving(step: Step) -> Iterator[int]:
    for old, new in step.changed("people", "retired_on"):
        if old and new and not new["retired_on"] and new["leaves_on"] and new["leaves_on"] <= step.today:
            yield new["id"]


@_not_in_undo
def _components_move(step: Step) -> Iterator[int]:
    assets = step.after["assets"]
    moved = {new["id"] for old, new in step.changed("assets", "location_id") if old and new}
    installed = {new["id"] for _, new in step.changed("assets", "parent_id") if new}
    placed_by_hand = {
        row["entity_id"]
        for row in step.rows
        if row["entity"] == "assets" and not row["rule"] and row["after"]
        if (row["before"] or {}).get("location_id") != row["after"]["location_id"]
    }
    for id, part in assets.items():
        place = assets.get(part["parent_id"], {}).get("location_id")
        if not place or part["status"] in GONE or id in placed_by_hand:
            continue
        has_stayed_behind = part["parent_id"] in moved and part["location_id"] != place
        if has_stayed_behind or (id in installed and place not in _places_around(step.after, part["location_id"])):
            yield id


def _places_around(tables: Tables, place: int | None) -> list[int]:
    places: list[int] = []
    while place and place not in places:
        places.append(place)
        place = tables["locations"][place]["parent_id"]
    return places


def _handouts_move_stock(step: Step) -> Iterator[int]:
    taken = Counter[int]()
    for old, new in step.changed("handouts"):
        for handout, sign in ((old, -1), (new, 1)):
            if handout.get("from_stock"):
                taken[handout["stock_id"]] += sign * handout["quantity"]
    for id, number in taken.items():
        old, new = step.before["stock"].get(id, {}), step.after["stock"].get(id, {})
        if old and new and not step.removed("stock") and old["quantity"] - new["quantity"] != number:
            yield id


def _held_as(tables: Tables, asset: Row) -> str | None:
    """It knows the categories that the soak uses, and has no opinion of others."""
    category = (asset["category"] or "").lower()
    said = {each["category"].lower(): each["held_as"] for each in tables["category_types"].values()}
    return said.get(category) or _USUALLY_HELD_AS.get(category)


def _open_loans(tables: Tables) -> dict[int, Row]:
    return {loan["asset_id"]: loan for loan in tables["checkouts"].values() if not loan["in_at"]}


def _held_devices_are_lent(step: Step) -> Iterator[int]:
    lent = _open_loans(step.after)
    for id, asset in step.after["assets"].items():
        is_held = asset["custodian_id"] and asset["status"] not in GONE
        if is_held and id not in lent and _held_as(step.after, asset) == "personal":
            yield id


def _installed_assets_are_not_lent(step: Step) -> Iterator[int]:
    """A loan that was only implied goes, unless somebody has added to it."""
    for id, loan in _open_loans(step.after).items():
        old, new = step.before["assets"].get(id), step.after["assets"].get(id)
        is_untouched = loan["implied"] and not (loan["due_on"] or loan["notes"] or loan["accepted_at"])
        if is_untouched and old and new and _held_as(step.before, old) != "installed" == _held_as(step.after, new):
            yield id


def _takes_down(task: Row) -> bool:
    return task.get("status") == "in_progress" and bool(task["takes_down"])


@_not_in_undo
def _work_takes_assets_out(step: Step) -> Iterator[int]:
    for old, new in step.changed("maintenance_tasks"):
        has_begun = _takes_down(new) and not (_takes_down(old) and old["asset_id"] == new["asset_id"])
        if has_begun and _status(step, new["asset_id"]) not in ("maintenance", *GONE):
            yield new["asset_id"]


@_not_in_undo
def _ended_work_restores_assets(step: Step) -> Iterator[int]:
    down = {task["asset_id"] for task in step.after["maintenance_tasks"].values() if _takes_down(task)}
    for old, new in step.changed("maintenance_tasks"):
        asset_id = (new or old)["asset_id"]
        if _takes_down(old) and asset_id not in down and _status(step, asset_id) == "maintenance":
            yield asset_id


def _plans_astray(step: Step) -> Iterator[tuple[int, str | None]]:
    """Each waiting plan that is not on its person's day, with that day."""
    for id, plan in step.after["plans"].items():
        old, new = (tables["people"].get(plan["person_id"]) for tables in (step.before, step.after))
        if plan["problem"] or not new:
            continue
        if plan["successor_id"]:
            if plan["planned_on"] != new["leaves_on"]:
                yield id, new["leaves_on"]
        elif old and step.operation != "undo" and old["starts_on"] == plan["planned_on"] != new["starts_on"]:
            yield id, new["starts_on"]


def _is_with_wrong_approver(step: Step, request: Row) -> bool:
    if request["status"] != "open" or request["type"] not in ("equipment", "licence"):
        return False
    manager = step.after["people"][request["person_id"]]["manager_id"]
    can_answer = manager != request["person_id"] and not _has_left(step, manager)
    return bool(request["approver_id"] != (manager if can_answer else None))


def _group_of(edge: Row) -> tuple[int, str] | None:
    return (edge["source"], edge["group_name"].lower()) if edge.get("group_name") else None


def _members(step: Step, edge: Row) -> list[Row]:
    group = _group_of(edge)
    return [each for each in step.after["dependencies"].values() if group and _group_of(each) == group]


def _members_take_the_quorum(step: Step) -> Iterator[int]:
    joiners = {new["id"]: new for _, new in step.changed("dependencies", "source", "group_name") if new}
    for id, joiner in joiners.items():
        quorums = [each["min_up"] for each in _members(step, joiner) if each["id"] not in joiners and each["min_up"]]
        if quorums and joiner["min_up"] != max(quorums):
            yield id


@_not_in_undo
def _quorums_outlast_members(step: Step) -> Iterator[int]:
    for old, _ in step.changed("dependencies", "group_name"):
        if (old.get("min_up") or 1) > 1 and not any(each["min_up"] for each in _members(step, old)):
            yield from (each["id"] for each in _members(step, old))


CHECKS: dict[str, Check] = {
    "coming_retirement_is_a_last_day": _none_of("people", lambda step, it: (it["retired_on"] or "") > step.today),
    "return_ends_leaving": _return_ends_leaving,
    "component_moves_with_parent": _components_move,
    "incident_leaves_its_assignee": _none_of(
        "incidents", lambda step, it: it["status"] == "open" and _has_left(step, it["assignee_id"])
    ),
    "handout_moves_stock": _handouts_move_stock,
    "loan_ends_with_asset": _none_of(
        "checkouts", lambda step, it: not it["in_at"] and _status(step, it["asset_id"]) == "retired"
    ),
    **dict.fromkeys(("held_device_is_lent", "new_category_lends", "corrected_category_lends"), _held_devices_are_lent),
    **dict.fromkeys(("new_category_installs", "corrected_category_installs"), _installed_assets_are_not_lent),
    "seat_ends_with_person": _none_of("licence_seats", lambda step, it: _has_left(step, it["person_id"])),
    "seat_ends_with_asset": _none_of("licence_seats", lambda step, it: _status(step, it["asset_id"]) == "retired"),
    "task_ends_with_asset": _none_of(
        "maintenance_tasks", lambda step, it: it["status"] in OPEN_TASK and _status(step, it["asset_id"]) == "retired"
    ),
    "task_leaves_its_assignee": _none_of(
        "maintenance_tasks", lambda step, it: it["status"] in OPEN_TASK and _has_left(step, it["assignee_id"])
    ),
    "work_takes_asset_out": _work_takes_assets_out,
    "ended_work_restores_asset": _ended_work_restores_assets,
    "plan_moves_with_its_day": lambda step: (id for id, day in _plans_astray(step) if day),
    "plan_ends_with_its_day": lambda step: (id for id, day in _plans_astray(step) if not day),
    "plan_ends_with_person": _none_of("plans", lambda step, it: not it["problem"] and _has_left(step, it["person_id"])),
    "request_ends_with_person": _none_of(
        "requests",
        lambda step, it: (
            it["status"] in ("open", "approved")
            and it["type"] not in ("lost", "return")
            and _has_left(step, it["person_id"])
        ),
    ),
    "request_follows_manager": _none_of("requests", _is_with_wrong_approver),
    "reservation_ends_with_person": _none_of(
        "reservations", lambda step, it: it["ends_on"] >= step.today and _has_left(step, it["person_id"])
    ),
    "reservation_ends_with_asset": _none_of(
        "reservations", lambda step, it: it["ends_on"] >= step.today and _status(step, it["asset_id"]) in GONE
    ),
    "member_takes_quorum": _members_take_the_quorum,
    "quorum_outlasts_member": _quorums_outlast_members,
}
"""By the name of the rule."""
