"""Whatever happens afterwards, a search as of a day gives what the same search gave at the end of that day."""

import os
from datetime import date, timedelta
from random import Random

import pytest

from assetpilot.domain.kinds import BY_NAME
from testkit.random_writes import ASSETS, ESTATE, PEOPLE, PLACES, random_write
from tests.past.days import Days, where
from tests.support.sql import value

SEEDS = range(int(os.environ.get("PAST_SEEDS", "1")))
FIRST_DAY, DAYS, WRITES_A_DAY = date(2026, 11, 2), 4, 28
WITHOUT_HISTORY = ("aliases", "last_seen_on")
WHOLE = ("assets", "people", "locations", "checkouts", "maintenance", "licences", "dependencies", "stock")
QUESTIONS = [
    *({"kind": kind, "fields": ["*"], "sort": ["id"]} for kind in WHOLE),
    {"kind": "assets", "fields": ["custodian.manager", "location.site", "parent.location", "checkouts.count"]},
    {"kind": "assets", "group_by": ["location.site", "category"], "sum": ["book_value"]},
    {"kind": "assets", "where": [where("location", "contains", "w"), where("overdue", "eq", False)]},
    {"kind": "people", "where": [{"has_no": "assets", "where": [where("status", "eq", "checked_out")]}]},
    {"kind": "licence_seats", "group_by": ["person", "licence.seats_free"]},
]


def answers(days, **more):
    found = []
    for question in QUESTIONS:
        data = days.find(**question, **more, limit=200)
        rows = [
            {name: each for name, each in row.items() if each is not None and name not in WITHOUT_HISTORY}
            for row in data.get("records") or data.get("groups") or []
        ]
        found.append((question, data["total"], data.get("sum"), rows))
    return found


def import_something(days, chance):
    lines = [
        f"{tag},{chance.choice(['Laptop', 'Server'])},{chance.choice(PLACES)},2026-09-03,{chance.randrange(900)},12,"
        f"{chance.choice(['', '8', '16'])}\n"
        for tag in chance.sample([*ASSETS, "W-9", "W-10"], 3)
    ]
    days.load("tag,category,location,purchased_on,purchase_cost,depreciation_months,RAM\n" + "".join(lines))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_day_is_answered_as_it_was_on_that_day(empty, seed):
    chance, days, snapshots, made, wrote = Random(seed), Days(empty).on(FIRST_DAY), {}, [], set()

    def some_id(kind):
        return chance.choice(value(empty, f"SELECT array_agg(id ORDER BY id) FROM {BY_NAME[kind].table}") or [1])

    def attempt(tool, given):
        answer = days.call(tool, **given)
        if answer["ok"] and answer["data"].get("change_id"):
            made.append(answer["data"]["change_id"])
            wrote.add(tool)

    for kind, records in ESTATE.items():
        days.do("create_records", kind=kind, records=records)
    for day in (FIRST_DAY + timedelta(2 * number) for number in range(DAYS)):
        days.on(day)
        import_something(days, chance)
        for _ in range(WRITES_A_DAY):
            attempt(*random_write(chance, some_id))
        keep, drop = chance.sample(PEOPLE, 2)
        attempt("merge_records", {"kind": "people", "keep": keep, "drop": drop})
        attempt("remove_records", {"kind": "assets", "records": [chance.choice(["W-9", "W-10", *ASSETS])]})
        snapshots[day] = answers(days)
        days.on(day + timedelta(1))
        attempt("undo_change", {"change": made[-1]})

    assert {"checkout_asset", "update_records", "merge_records", "remove_records", "undo_change"} <= wrote
    for day, snapshot in snapshots.items():
        for then, now in zip(snapshot, answers(days, as_of=str(day)), strict=True):
            assert now == then, day
