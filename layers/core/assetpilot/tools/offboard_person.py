from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from assetpilot.domain.custody import not_known
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.records import GONE, AssetRef, AssetStatus, Bounded, Criticality, PersonRef, days_late
from assetpilot.domain.wording import count
from assetpilot.inventory import rules
from assetpilot.store.inventory import offboarding, retirement
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.result_size import Page
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool


class Departure(ToolInput):
    person: Text = Field(description="Who is leaving: a name, email or username.")
    successor: Text | None = Field(
        None, description="Who takes over. Needed if there are services or installed assets."
    )


class Held(AssetRef):
    status: AssetStatus


class Returned(Held):
    days_late: int


class HandedService(BaseModel):
    id: int
    name: str
    criticality: Criticality


class Offboarded(Page):
    person: PersonRef
    retired_on: date | None
    successor: PersonRef | None
    checked_in: Bounded[Returned]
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


@tool(title="Offboard a person", effect=Effect.DESTRUCTIVE, always_ask=True, toolset="people")
def offboard_person(request: Departure, context: ToolContext) -> Offboarded:
    """Check in everything that a leaver has checked out, and hand their services and installed assets to a
    successor, all at once and as of now. Their licence seats and reservations are released. Lost, retired and
    undecided assets are reported and left as they are. The person's record stays, retired, and can be given nothing.
    """
    tx, today = context.tx, context.clock.today()
    person = PersonRef(**resolve(tx, PERSON, request.person))
    successor = PersonRef(**resolve(tx, PERSON, request.successor)) if request.successor else None
    if successor == person:
        raise invalid_fields([("successor", f"{person.name} is the one who is leaving")])
    offboarding.lock_people(tx, [each.id for each in (person, successor) if each])
    lent: list[Row] = []
    installed: list[Row] = []
    gone: list[Row] = []
    undecided: list[Row] = []
    for asset in offboarding.lock_holdings(tx, person.id):
        if asset["status"] in GONE:
            gone.append(asset)
        elif asset["lent"]:
            lent.append(asset)
        elif asset["held_as"] == "installed":
            installed.append(asset)
        else:
            undecided.append(asset)
    services = offboarding.lock_services(tx, person.id)
    if successor:
        offboarding.hand_over(tx, _ids(installed), _ids(services), successor.id)
    elif installed or services:
        duties = f"{count(len(services), 'service')} and {count(len(installed), 'installed asset')}"
        raise invalid_fields([("successor", f"Name someone to take over {duties} from {person.name}")])
    offboarding.take_back(tx, _ids(lent), context.clock.now())
    tasks = retirement.hand_over_tasks(tx, person.id, successor.id) if successor else 0
    reports = retirement.hand_over_reports(tx, person.id, successor.id) if successor else 0
    rules.enforce(tx, context.clock.local_now())
    retired_on = offboarding.retire(tx, person.id, today)
    # They may have been retired before, and been reported with more since.
    followed = rules.catch_up(tx, "people", [person.id], context.clock.local_now())
    if undecided:
        # They have left, whatever they may still hold. A check shows it until it is settled.
        rules.pass_over(tx)

    for asset in lent:
        asset["days_late"] = days_late(asset["due_on"], today)
        asset["status"] = "maintenance" if asset["status"] == "maintenance" else "available"
    lists = {
        "checked_in": lent,
        "assets_handed_over": installed,
        "services_handed_over": services,
        "not_recovered": gone,
        "undecided": undecided,
    }
    limit = context.list_limit
    result: dict[str, Any] = {name: {"total": len(rows), "items": rows[:limit]} for name, rows in lists.items()}
    result |= {
        "seats_released": followed["seat_ends_with_person"],
        "reservations_released": followed["reservation_ends_with_person"],
        "tasks_handed_over": tasks + followed["task_leaves_its_assignee"],
        "reports_handed_over": reports,
    }
    result["warnings"] = [
        _of_namesake(each, person) for each in offboarding.namesakes_with_holdings(tx, person.id)[:limit]
    ]
    if undecided:
        left = f"{person.name} still has {count(len(undecided), 'asset')}, to be checked in or given another holder. "
        result["warnings"].insert(0, left + not_known([asset["tag"] for asset in undecided]))
    if any(len(rows) > limit for rows in lists.values()):
        result["more"] = (
            f"All of it is done, but each list shows only {limit}. For this person, get_history lists every change, "
            "and get_person what was not recovered."
        )
    return Offboarded(person=person, retired_on=retired_on, successor=successor, **result)


def _of_namesake(namesake: Row, person: PersonRef) -> str:
    nouns = {"assets": "asset", "services": "service", "seats": "licence seat"}
    held = " and ".join(count(namesake[column], noun) for column, noun in nouns.items() if namesake[column])
    return (
        f"Another record, {namesake['name']} (id:{namesake['id']}), has {held}, and no key tells the two apart. "
        f"If it is the same person, offboard it too, and merge it into id:{person.id}."
    )


def _ids(rows: list[Row]) -> list[int]:
    return [row["id"] for row in rows]
