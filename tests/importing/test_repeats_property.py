"""Three sources drift apart while people rename, merge and check in. No import that comes again changes anything."""

from functools import partial
from itertools import count
from random import Random

import pytest

from tests.importing.files import export_csv, load
from tests.support.sql import rows
from tests.tools.calls import Tools

DEVICES, STAFF = 6, 4
PLACES = ("Oslo", "Bergen", "Bodø")
STATE = ("assets", "people", "locations", "checkouts", "aliases", "discrepancies")


class Sources:
    """Each has its own idea of the same devices and people, which changes a little from one file to the next."""

    def __init__(self, chance):
        self.chance, self.day = chance, 0
        self.register = [[chance.randrange(STAFF), chance.choice(PLACES)] for _ in range(DEVICES)]
        self.intune = [[holder, "14.1"] for holder, _ in self.register]
        self.staff = [[f"Person {chr(65 + n)}", "Sales"] for n in range(STAFF)]

    def next_register(self):
        self.chance.choice(self.register)[0] = self.chance.choice([None, *range(STAFF)])
        self.chance.choice(self.register)[1] = self.chance.choice(PLACES)
        lines = [
            f"L{n},S{n},Laptop,{'In Stock,' if holder is None else f'In Use,p{holder}@example.test'},{place}"
            for n, (holder, place) in enumerate(self.register)
        ]
        return "\n".join(["tag,serial,category,status,custodian,location", *lines]), "finance"

    def next_intune(self):
        self.day += 1
        self.chance.choice(self.intune)[0] = self.chance.randrange(STAFF)
        self.chance.choice(self.intune)[1] = f"14.{self.day}"
        # It has the last device under another serial, which makes a twin.
        serials = [*(f"S{n}" for n in range(DEVICES - 1)), "SX"]
        lines = [
            f"d{n},PC-{n},{serials[n]},2026-10-{self.day:02},p{holder}@example.test,{version}"
            for n, (holder, version) in enumerate(self.intune)
        ]
        return "\n".join(
            ["Device ID,Device name,Serial number,Last check-in,Primary user UPN,OS version", *lines]
        ), None

    def next_staff(self):
        person = self.chance.choice(self.staff)
        person[0] = f"{person[0][:8]} {self.chance.choice(['Lee', 'Ray', 'Berg'])}"
        self.chance.choice(self.staff)[1] = self.chance.choice(["Sales", "IT", "Legal"])
        lines = [f"{name},E{n},p{n}@example.test,{department}" for n, (name, department) in enumerate(self.staff)]
        return "\n".join(["Name,Employee ID,Email,Department", *lines]), "hr"


class People:
    """What people do between imports. Each action says whether it was allowed."""

    def __init__(self, tools, chance):
        self.tools, self.chance, self.numbers = tools, chance, count()

    def actions(self):
        """Each at least once, in any order."""
        deck = [
            lambda: self.update("people", name="Renamed {}", email="new{}@example.test"),
            lambda: self.update("assets", tag="T{}", name="Desk {}"),
            lambda: self.update("assets", serial="R{}"),
            lambda: self.update("locations", name="Site {}"),
            lambda: self.update("people", department=""),
            *(partial(self.merge, kind) for kind in ("assets", "assets", "people", "locations")),
            *[self.check_in] * 3,
            self.lend,
            self.settle,
        ]
        return self.chance.sample(deck, len(deck))

    def update(self, kind, **texts):
        number = next(self.numbers)
        values = {field: text.format(number) or None for field, text in texts.items()}
        return self.call("update_records", kind=kind, records=self.some(kind), values=values)

    def merge(self, kind):
        keep, drop = self.some(kind, number=2)
        if kind == "assets":
            self.call("checkin_asset", asset=self.chance.choice([keep, drop]))
        return self.call("merge_records", kind=kind, keep=keep, drop=drop)

    def check_in(self):
        return self.call("checkin_asset", asset=self.some("assets", "status = 'checked_out'")[0])

    def lend(self):
        asset, person = *self.some("assets", "status = 'available'"), *self.some("people")
        return self.call("checkout_asset", asset=asset, person=person, permanent=True)

    def settle(self):
        where = [{"field": "source", "op": "eq", "value": self.chance.choice(["intune", "finance"])}]
        return self.call("settle_discrepancies", winner=self.chance.choice(["source", "inventory"]), where=where)

    def some(self, table, condition="true", number=1):
        ids = [
            f"id:{row['id']}" for row in rows(self.tools.db, f"SELECT id FROM {table} WHERE {condition} ORDER BY id")
        ]
        return self.chance.sample(ids, number) if len(ids) >= number else ["id:999"] * number

    def call(self, name, **arguments):
        return self.tools.call(name, arguments)["ok"]


def upside_down(file):
    header, *lines = file.splitlines()
    return "\n".join([header, *reversed(lines)])


def state(db, tables=STATE):
    return {table: sorted(map(repr, rows(db, f"SELECT * FROM {table}"))) for table in tables}


@pytest.mark.parametrize("seed", range(3))
def test_repeating_any_earlier_import_changes_nothing(empty, clock, seed):
    chance = Random(seed)
    sources, imported, latest, allowed = Sources(chance), [], {}, 0
    makers = [sources.next_register, sources.next_intune, sources.next_staff]

    def bring(make):
        file, source = latest[make] = make()
        load(empty, file, source=source)
        imported.append((file, source))

    def repeat(files, tables=STATE):
        before = state(empty, tables)
        for file, source in files:
            assert load(empty, file, source=source).change_id is None, file
            assert state(empty, tables) == before, file

    for make in chance.sample(makers, 3):
        bring(make)
    for step, action in enumerate(People(Tools(empty, clock), chance).actions()):
        allowed += action()
        if step % 2:
            bring(chance.choice(makers))
        if step % 5 == 4:
            repeat([chance.choice(imported)])
            export = export_csv(empty, chance.choice(["assets", "people"]))
            repeat([(export, None)], STATE[:-1])
            imported.append((export, None))

    repeat([(file.replace("\n", "\r\n"), source) for file, source in chance.sample(imported, len(imported))])
    # Sorted otherwise, these are not known as files, and each value has to be judged by itself.
    unknown = [*latest.values(), *(each for each in imported if each[0].startswith(("tag,name", "name,")))]
    repeat([(upside_down(file), source) for file, source in unknown], STATE[:-1])
    assert allowed >= 9
