"""Three sources drift apart while people rename, merge and check in. No import that comes again changes anything."""

from random import Random

import pytest

from tests.importing.files import export_csv, load
from tests.support.sql import rows
from tests.tools.calls import Tools

DEVICES, STAFF, STEPS = 5, 4, 22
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


def act(tools, chance, step):
    """One thing that a person does. It may be refused."""

    def some(table, condition="true", number=1):
        ids = [f"id:{row['id']}" for row in rows(tools.db, f"SELECT id FROM {table} WHERE {condition} ORDER BY id")]
        return chance.sample(ids, number) if len(ids) >= number else ["id:999"] * number

    def update(kind, **values):
        return "update_records", {"kind": kind, "records": some(kind), "values": values}

    def merge(kind):
        keep, drop = some(kind, number=2)
        return "merge_records", {"kind": kind, "keep": keep, "drop": drop}

    everything = [{"field": "id", "op": "gt", "value": 0}]
    name, arguments = chance.choice(
        [
            update("people", name=f"Renamed {step}", email=f"new{step}@example.test"),
            update("assets", tag=f"T{step}", name=f"Desk {step}"),
            update("assets", serial=f"R{step}"),
            update("locations", name=f"Site {step}"),
            update("people", department=None),
            merge("assets"),
            merge("people"),
            merge("locations"),
            *[("checkin_asset", {"asset": some("assets", "status = 'checked_out'")[0]})] * 3,
            ("checkout_asset", {"asset": some("assets")[0], "person": some("people")[0], "permanent": True}),
            ("settle_discrepancies", {"winner": chance.choice(["source", "inventory"]), "where": everything}),
        ]
    )
    return name if tools.call(name, arguments)["ok"] else None


def state(db, tables=STATE):
    return {table: sorted(map(repr, rows(db, f"SELECT * FROM {table}"))) for table in tables}


@pytest.mark.parametrize("seed", range(3))
def test_repeating_any_earlier_import_changes_nothing(empty, clock, seed):
    chance, tools = Random(seed), Tools(empty, clock)
    sources, imported, latest, done = Sources(chance), [], {}, set()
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
    for step in range(STEPS):
        if step % 3:
            done.add(act(tools, chance, step))
        else:
            bring(chance.choice(makers))
        if step % 7 == 6:
            repeat([chance.choice(imported)])
            export = export_csv(empty, chance.choice(["assets", "people"]))
            repeat([(export, None)], STATE[:-1])
            imported.append((export, None))

    repeat(chance.sample(imported, len(imported)))
    # Saved again, these are not known as files, and each value has to be judged by itself.
    unknown = [*latest.values(), *(each for each in imported if each[0].startswith(("tag,name", "name,")))]
    repeat([(file.replace("\n", "\r\n"), source) for file, source in unknown], STATE[:-1])
    assert {"update_records", "merge_records", "checkin_asset"} <= done
