"""One person's and one asset's whole time at the company, which wakes the rules that random moves seldom do."""

from random import Random

from soak.crowd import Crowd
from testkit.random_writes import Json

INCIDENT = "Wobble"


def working_life(crowd: Crowd, chance: Random, key: str) -> None:
    """The records are new, so that the steps are allowed. They still wait for the others' locks, and meet outages."""
    person, asset, category, service = f"Newcomer {key}x", f"NEW-{key}X", f"Sort {key}x", f"Service {key}x"
    first_manager, second_manager, spares = f"First {key}x", f"Second {key}x", [f"{asset}-A", f"{asset}-B"]
    pair = [{"source": service, "target": target, "group": "pair"} for target in (asset, *spares)]

    def create(kind: str, *records: Json) -> tuple[str, Json]:
        return "create_records", {"kind": kind, "records": list(records)}

    def update(kind: str, record: str, **values: object) -> tuple[str, Json]:
        return "update_records", {"kind": kind, "records": [record], "values": values}

    calls = [
        create("people", {"name": first_manager}, {"name": second_manager}),
        create("assets", *({"tag": tag, "category": "Server"} for tag in spares)),
        create("people", {"name": person, "manager": first_manager}),
        create("assets", {"tag": asset, "category": category, "custodian": person, "status": "in_use"}),
        update("assets", asset, category="Laptop"),
        update("assets", asset, category="Server"),
        update("assets", asset, category=category),
        create("category_types", {"category": category, "held_as": "personal"}),
        update("category_types", category, held_as="installed"),
        create("services", {"name": service, "owner": person}),
        create("dependencies", pair[0] | {"min_up": 2}, pair[1]),
        create("dependencies", pair[2]),
        ("remove_records", {"kind": "dependencies", "where": [{"field": "target", "op": "eq", "value": asset}]}),
        ("create_request", {"person": person, "type": "equipment", "item": "Wire"}),
        update("people", person, manager=second_manager),
        update("people", person, retired_on=crowd.day(2)),
        ("offboard_person", {"person": person, "on": crowd.day(2), "successor": second_manager}),
        update("people", person, leaves_on=None),
        update("assets", asset, custodian=None, status="available"),
        create("reservations", {"asset": asset, "person": person, "starts_on": crowd.day(2), "ends_on": crowd.day(2)}),
        ("schedule_maintenance", {"assets": [asset], "kind": "repair", "due_on": crowd.day(3), "assignee": person}),
        update("incidents", INCIDENT, assignee=person),
        update("services", service, owner=second_manager),
        update("people", person, retired_on=crowd.day()),
        update("people", person, retired_on=None),
        create("licences", {"name": service, "seats": 1}),
        create("licence_seats", {"licence": service, "asset": asset}),
        ("checkout_asset", {"asset": asset, "person": person, "due_on": crowd.day(1)}),
        update("assets", asset, status="retired"),
    ]
    for number, (tool, given) in enumerate(calls):
        crowd.call(tool, given, f"{key} {number}")
