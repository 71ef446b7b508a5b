"""Who hears that somebody has joined or left."""

from typing import Literal

from assetpilot.domain.notices import Notice
from assetpilot.store.inventory import offboarding
from assetpilot.store.notifying.notices import tell_it, tell_person
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import ToolContext

Party = Literal["person", "manager", "it"]
MOST_LINES = 50


def tell_parties(context: ToolContext, person: Row, to_person: Notice | None, to_others: Notice) -> list[Party]:
    """Returns those whom a channel will reach."""
    tx, now = context.tx, context.clock.now()
    told: list[Party] = []
    if to_person and tell_person(tx, person["id"], to_person, now):
        told.append("person")
    manager_id = person["manager_id"]
    has_manager = (
        manager_id and manager_id != person["id"] and offboarding.is_there(tx, manager_id, context.clock.today())
    )
    if has_manager and tell_person(tx, manager_id, to_others, now):
        told.append("manager")
    if tell_it(tx, to_others, now):
        told.append("it")
    return told


def tell_of_failure(context: ToolContext, person: Row, summary: str, problems: list[str]) -> None:
    notice = Notice("person.plan_failed", summary, first_lines(problems), facts={"person_id": person["id"]})
    tell_it(context.tx, notice, context.clock.now())


def first_lines(lines: list[str]) -> list[str]:
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], f"And {len(lines) - MOST_LINES:,} more."]
