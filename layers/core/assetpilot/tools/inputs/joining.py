"""Giving somebody the kit that was held for them."""

from collections.abc import Collection

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.kinds.assets import in_reminder
from assetpilot.domain.notices import Notice
from assetpilot.inventory import record_input, rules
from assetpilot.inventory.views import get_asset
from assetpilot.inventory.writing import in_our_words
from assetpilot.store.inventory import checkouts, editing, offboarding, plans
from assetpilot.store.transaction import ConstraintViolation, Row
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.inputs.kinds import write_context
from assetpilot.tools.inputs.loans import lend
from assetpilot.tools.inputs.telling import first_lines, tell_of_failure, tell_parties


def equip_as_planned(context: ToolContext, person_id: int, plan_ids: Collection[int]) -> None:
    """Those of the plans that are still due. One that fails stays, with its problem, and holds up no other."""
    tx, today = context.tx, context.clock.today()
    if not (person := offboarding.lock_people(tx, [person_id]).get(person_id)):
        return
    editing.lock_rows(tx, "plans", plan_ids)
    given, problems = [], []
    for plan in plans.waiting_for(tx, person_id):
        if plan["id"] not in plan_ids or plan["planned_on"] > today:
            continue
        if plan["was_carried_out"] or plan["successor_id"]:
            # Somebody has undone what the day brought, and it must not happen again.
            editing.delete_all(tx, "plans", [plan["id"]])
            continue
        try:
            with tx.savepoint():
                editing.delete_all(tx, "plans", [plan["id"]])
                line = _give(context, plan)
                rules.enforce(tx, context.clock.local_now())
            given.append(line)
        except AssetPilotError as error:
            if isinstance(error, Unavailable) or error.code == "timeout":
                raise
            problem = str((in_our_words(error) if isinstance(error, ConstraintViolation) else error).message)
            editing.update(tx, "plans", plan["id"], {"problem": problem})
            problems.append(f"{plan['item']} was not given. {problem}")
    if given:
        _announce(context, person, given, is_whole=not problems)
    if problems:
        tell_of_failure(context, person, f"{person['name']} did not get all that was planned.", problems)


def _give(context: ToolContext, plan: Row) -> str:
    """Returns its line in the notice. What they were given early is not given twice."""
    tx, person_id = context.tx, plan["person_id"]
    if plan["stock_id"]:
        record_input.create(
            write_context("handouts", context), [{"stock_id": plan["stock_id"], "person_id": person_id}]
        )
        return str(plan["item"])
    if licence_id := plan["licence_id"]:
        if not plans.has_seat(tx, person_id, licence_id):
            seat = {"licence_id": licence_id, "person_id": person_id}
            record_input.create(write_context("licence_seats", context), [seat])
        return f"A seat of {plan['item']}"
    loan = checkouts.open_checkout(tx, plan["asset_id"])
    if not loan or loan.person.id != person_id:
        if plan["due_on"] and plan["due_on"] < context.clock.today():
            raise AssetPilotError("conflict", f"The loan was to end on {plan['due_on']}, which has passed.")
        loan = lend(context, plan["asset_id"], person_id, plan["due_on"])
    asset = in_reminder({"asset": get_asset(tx, plan["asset_id"], context.clock).model_dump()})
    return f"{asset}, due on {loan.due_on}" if loan.due_on else asset


def _announce(context: ToolContext, person: Row, given: list[str], is_whole: bool) -> None:
    """The records say whose the kit is now. Whether it has been handed over is not known, so no notice says so."""
    lines = first_lines(given) + ([] if is_whole else ["Not all that was planned could be given."])
    starts = "starts today. This kit" if person["starts_on"] == context.clock.today() else "has new kit. It"
    facts = {"person_id": person["id"], "starts_on": person["starts_on"]}
    to_person = Notice("person.joined", "This kit is now in your name.", lines, facts=facts)
    to_others = Notice("person.joined", f"{person['name']} {starts} is now in their name.", lines, facts=facts)
    tell_parties(context, person, to_person, to_others)
