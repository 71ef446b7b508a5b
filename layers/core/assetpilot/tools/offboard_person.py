from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from assetpilot.domain.custody import not_known
from assetpilot.domain.errors import AssetPilotError, invalid_fields, no_such_record
from assetpilot.domain.fields import Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import AssetRef, AssetStatus, Bounded, Criticality, PersonRef, days_late, is_none
from assetpilot.domain.wording import count
from assetpilot.inventory import record_input, rules
from assetpilot.inventory.views import get_asset
from assetpilot.store.inventory import checkouts, editing, offboarding, plans
from assetpilot.store.inventory.references import PERSON, resolve, resolve_ids
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.result_size import Page
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import write_context
from assetpilot.tools.inputs.leaving import Holdings, is_due_to_leave, lock_holdings, offboard
from assetpilot.tools.inputs.loans import open_loan
from assetpilot.tools.inputs.telling import Party

MOST_RETURNED = 200


class Departure(ToolInput):
    person: Text = Field(description="A name, email or username.")
    successor: Text | None = Field(
        None, description="Who takes over. Needed if there are services or installed assets."
    )
    on: Day | None = Field(None, description="Their last day. By default today.")
    returned: list[Text] = Field([], max_length=MOST_RETURNED, description="Tags of what is back already.")


class Held(AssetRef):
    status: AssetStatus


class Returned(Held):
    days_late: int


class Owed(Held):
    due_on: date


class HandedService(BaseModel):
    id: int
    name: str
    criticality: Criticality


class Offboarded(Page):
    person: PersonRef
    retired_on: date | None
    successor: PersonRef | None
    planned_for: date | None = Field(None, description="They leave on this day, and not yet.", exclude_if=is_none)
    checked_in: Bounded[Returned]
    to_collect: Bounded[Owed] = Field(description="Still on loan to them.")
    assets_handed_over: Bounded[Held]
    services_handed_over: Bounded[HandedService]
    not_recovered: Bounded[Held] = Field(description="Lost and retired assets, which stay on the person's record.")
    undecided: Bounded[Held] = Field(description="Not known to be personal or installed, so they stay with the person.")
    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)
    seats_released: int = 0
    reservations_released: int = 0
    tasks_handed_over: int = Field(
        0, description="Open tasks that were assigned to them. Without a successor, to nobody."
    )
    reports_handed_over: int = Field(0, description="People whom they managed.")
    told: list[Party] = Field([], description="Whom a channel sends the list.")


@tool(title="Offboard a person", effect=Effect.DESTRUCTIVE, always_ask=True, toolset="people")
def offboard_person(request: Departure, context: ToolContext) -> Offboarded:
    """Retire a leaver, release their seats and reservations, and hand their services and installed assets to a
    successor. Loans stay open, due on the last day, unless `returned`. With a later `on`, it all happens on that day:
    changing the person's leaves_on moves it, and null calls it off.
    """
    tx, today = context.tx, context.clock.today()
    person = PersonRef(**resolve(tx, PERSON, request.person))
    successor = _successor(request, context, person)
    records = offboarding.lock_people(tx, [each.id for each in (person, successor) if each])
    if gone := [each for each in (person, successor) if each and each.id not in records]:
        raise no_such_record("person", gone[0].id)
    record = records[person.id]
    warnings: list[str] = []
    last_day = _last_day(request, record, today)
    checked_in = _take_back(request.returned, context, person, warnings)
    held = lock_holdings(tx, person.id, last_day)
    lists = {"checked_in": checked_in, "to_collect": held.lent, "not_recovered": held.gone, "undecided": held.undecided}
    result: dict[str, Any]
    if last_day > today:
        warnings += _plan(context, record, last_day, records[successor.id] if successor else None, held)
        lists |= {"assets_handed_over": [], "services_handed_over": []}
        result = {"retired_on": None, "planned_for": last_day}
    else:
        if held.duties and not successor:
            raise invalid_fields([("successor", f"Name someone to take over {held.duties} from {person.name}")])
        if record["leaves_on"] and record["leaves_on"] > today and not record["retired_on"]:
            warnings.append(f"Their last day was to be {record['leaves_on']}, and is now {last_day}.")
        left = offboard(context, record, last_day, successor.id if successor else None, held)
        lists |= {"assets_handed_over": held.installed, "services_handed_over": held.services}
        result = {
            "retired_on": last_day,
            "seats_released": left.followed["seat_ends_with_person"],
            "reservations_released": left.followed["reservation_ends_with_person"],
            "tasks_handed_over": left.tasks + left.followed["task_leaves_its_assignee"],
            "reports_handed_over": left.reports,
            "told": left.told,
        }

    limit = context.list_limit
    result |= {name: {"total": len(rows), "items": rows[:limit]} for name, rows in lists.items()}
    if held.undecided:
        still = (
            f"{person.name} still has {count(len(held.undecided), 'asset')}, to be checked in or given another holder. "
        )
        warnings.append(still + not_known([asset["tag"] for asset in held.undecided]))
    warnings += [_of_namesake(each, person) for each in offboarding.namesakes_with_holdings(tx, person.id)[:limit]]
    if any(len(rows) > limit for rows in lists.values()):
        result["more"] = (
            f"Each list shows only {limit}. For this person, get_history lists every change, "
            "and get_person what they still have."
        )
    return Offboarded(person=person, successor=successor, warnings=warnings, **result)


def _successor(request: Departure, context: ToolContext, person: PersonRef) -> PersonRef | None:
    """The one who is named, or else the one who was planned."""
    planned = plans.handover_of(context.tx, person.id)
    reference = request.successor or (planned and f"id:{planned['successor_id']}")
    successor = PersonRef(**resolve(context.tx, PERSON, reference)) if reference else None
    if successor == person:
        raise invalid_fields([("successor", f"{person.name} is the one who is leaving")])
    return successor


def _last_day(request: Departure, person: Row, today: date) -> date:
    """Somebody who has left already keeps their day, unless an earlier one is given."""
    retired_on: date | None = person["retired_on"]
    if not retired_on or retired_on > today:
        return request.on or (person["leaves_on"] if is_due_to_leave(person, today) else today)
    if request.on and request.on > today:
        message = f"{person['name']} left on {retired_on}. To bring them back, empty retired_on first."
        raise AssetPilotError("conflict", message)
    return min(request.on or retired_on, retired_on)


def _take_back(references: list[str], context: ToolContext, person: PersonRef, warnings: list[str]) -> list[Row]:
    tx, clock, taken = context.tx, context.clock, []
    for row in editing.lock_rows(tx, "assets", resolve_ids(tx, BY_NAME["assets"], references), linkable=True):
        if row["custodian_id"] is None:
            warnings.append(f"Nobody is recorded as holding {row['tag']}, so it was left as it is.")
        elif row["custodian_id"] != person.id:
            raise invalid_fields([("returned", f"{row['tag']} is with somebody other than {person.name}")])
        else:
            loan, doubts = open_loan(context, row["id"])
            warnings += doubts
            checkouts.check_in(tx, row["id"], clock.now())
            asset = get_asset(tx, row["id"], clock).model_dump()
            taken.append(asset | {"days_late": days_late(loan.due_on, clock.today())})
    return sorted(taken, key=lambda asset: asset["tag"])


def _plan(context: ToolContext, person: Row, day: date, successor: Row | None, held: Holdings) -> list[str]:
    """Stores the last day and the successor, and returns warnings."""
    tx = context.tx
    editing.update(tx, "people", person["id"], {"leaves_on": day, "retired_on": None})
    rules.enforce(tx, context.clock.local_now())  # A handover that is planned already moves to the new day.
    if successor is None:
        return [f"Nobody is named to take over {held.duties}. Name a successor before {day}."] if held.duties else []
    if successor["leaves_on"] and successor["leaves_on"] <= day:
        raise invalid_fields([("successor", f"{successor['name']}'s own last day is {successor['leaves_on']}")])
    writing, values = write_context("plans", context), {"successor_id": successor["id"], "planned_on": day}
    if planned := plans.handover_of(tx, person["id"]):
        record_input.update(writing, editing.lock_rows(tx, "plans", [planned["id"]]), values)
    else:
        record_input.create(writing, [{"person_id": person["id"], **values}])
    return []


def _of_namesake(namesake: Row, person: PersonRef) -> str:
    nouns = {"assets": "asset", "services": "service", "seats": "licence seat"}
    held = " and ".join(count(namesake[column], noun) for column, noun in nouns.items() if namesake[column])
    return (
        f"Another record, {namesake['name']} (id:{namesake['id']}), has {held}, and no key tells the two apart. "
        f"If it is the same person, offboard it too, and merge it into id:{person.id}."
    )
