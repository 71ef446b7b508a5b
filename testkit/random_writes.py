"""Calls of every writing tool on a very small estate, so that they keep meeting each other's records."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

Json = dict[str, Any]

ASSETS = [f"W-{n}" for n in range(1, 9)]
PEOPLE = ["Wanda", "Wes", "Wim", "Wu", "Wyn"]
PLACES = ["Wharf", "Wing", "Works"]
SERVICES = ["Weather", "Webshop"]
NAMES = {
    "assets": ASSETS,
    "people": PEOPLE,
    "locations": PLACES,
    "services": SERVICES,
    "licences": ["Writer"],
    "stock": ["Wire"],
}
DAYS = [f"2026-11-{day:02}" for day in (5, 6, 9, 20)]
ESTATE: dict[str, list[Json]] = {
    "locations": [{"name": name} for name in PLACES],
    "people": [{"name": name} for name in PEOPLE],
    "assets": [{"tag": tag, "name": f"Thing {tag}", "location": PLACES[n % 3]} for n, tag in enumerate(ASSETS)],
    "services": [{"name": name, "owner": PEOPLE[0]} for name in SERVICES],
    "licences": [{"name": "Writer", "seats": 2}],
    "stock": [{"name": "Wire", "quantity": 5}],
}
"""The arguments of `create_records`, by kind."""


def random_write(chance: Random, some_id: Callable[[str], int], days: Sequence[str] = DAYS) -> tuple[str, Json]:
    """A tool and its input. Many are refused, as people's are. `some_id` picks a record of a kind that has no names."""
    pick = chance.choice
    asset, other = chance.sample(ASSETS, 2)
    person, colleague = chance.sample(PEOPLE, 2)
    day, place, kind = pick(days), pick(PLACES), pick(list(NAMES))
    unnamed = pick(["dependencies", "licence_seats", "reservations", "handouts"])
    merged = pick(["assets", "people", "locations", "services"])
    new: list[tuple[str, Json]] = [
        (kind, pick(ESTATE[kind])),
        ("dependencies", {"source": pick([asset, *SERVICES]), "target": other, "group": pick([None, "pair"])}),
        ("reservations", {"asset": asset, "person": person, "starts_on": day, "ends_on": day}),
        ("licence_seats", {"licence": "Writer", **pick([{"person": person}, {"asset": asset}])}),
    ]
    edits: list[tuple[str, str, Json]] = [
        ("assets", asset, {"status": pick(["available", "in_use", "retired", "lost", "maintenance"])}),
        ("assets", asset, {"location": place, "extra.Colour": pick(["red", "blue", None])}),
        ("assets", asset, {"parent": pick([other, None])}),
        ("people", person, pick([{"manager": colleague}, {"retired_on": None}])),
        ("locations", place, {"parent": pick([*PLACES, None])}),
        ("stock", "Wire", {"quantity": {"add": pick([-2, 3])}}),
    ]
    (new_kind, record), (edited_kind, edited, values) = pick(new), pick(edits)
    keep, drop = chance.sample(NAMES[merged], 2)
    booking = {"kind": pick(["repair", "inspection"]), "due_on": day}
    loans: list[Json] = [
        {"action": "extend", "due_on": day},
        {"action": "transfer", "person": person},
        {"action": "lost"},
    ]
    counts: list[Json] = [
        {"action": "start"},
        {"action": "scan", "scanned": [asset]},
        {"action": "apply", "mark_lost": True},
    ]
    tasks: list[Json] = [
        {"action": "start"},
        {"action": "finish"},
        {"action": "cancel"},
        {"action": "move", "due_on": day},
    ]
    asked: list[Json] = [
        {"type": "equipment", "item": "Wire"},
        {"type": "licence", "item": "Writer"},
        {"type": pick(["repair", "lost", "return"]), "asset": "Thing"},
    ]
    answer = pick(["approve", "deny", "withdraw", "fulfil", "fulfil"])
    calls: list[tuple[int, str, Json]] = [
        (4, "checkout_asset", {"asset": asset, "person": person, "due_on": day}),
        (2, "checkin_asset", {"asset": asset}),
        (3, "update_checkout", {"asset": asset, **pick(loans)}),
        (
            2,
            "equip_person",
            {"person": person, "due_on": day, "assets": [asset], "licences": ["Writer"], "stock": ["Wire"]},
        ),
        (1, "offboard_person", {"person": person, "successor": colleague, "on": pick([None, day])}),
        (1, "equip_person", {"person": person, "on": day, "permanent": True, "assets": [asset], "stock": ["Wire"]}),
        (1, "update_checkout", {"asset": asset, "action": "swap", "replacement": other}),
        (2, "schedule_maintenance", {"assets": [asset, other], "repeat_months": pick([None, 1]), **booking}),
        (1, "schedule_plan", {"assets": [asset, other], **booking}),
        (4, "update_maintenance", {"task": some_id("maintenance"), **pick(tasks)}),
        (4, "take_stock", {"location": PLACES[0], **pick(counts)}),
        (3, "create_request", {"person": person, **pick(asked)}),
        (3, "answer_request", {"request": some_id("requests"), "action": answer}),
        (6, "create_records", {"kind": new_kind, "records": [record]}),
        (6, "update_records", {"kind": edited_kind, "records": [edited], "values": values}),
        (1, "remove_records", {"kind": kind, "records": [pick(NAMES[kind])]}),
        (1, "remove_records", {"kind": unnamed, "records": [str(some_id(unnamed))]}),
        (1, "merge_records", {"kind": merged, "keep": keep, "drop": drop}),
    ]
    ((_, tool, given),) = chance.choices(calls, [weight for weight, _, _ in calls])
    return tool, given
