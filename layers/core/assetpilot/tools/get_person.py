from pydantic import Field

from assetpilot.domain.errors import closed_to_employees, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import checkouts
from assetpilot.domain.records import PersonDetail
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.views import person_detail
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool


class PersonLookup(Paged):
    person: Text | None = Field(None, description="A name or part of one, an email or a username. Else the user.")


class PersonPage(Page, PersonDetail):
    checked_out: int = Field(description="How many of the assets are on loan. The rest are only in their custody.")
    overdue: int


@tool(title="Get a person", effect=Effect.READ, toolset="core", for_employees=True)
def get_person(request: PersonLookup, context: ToolContext) -> PersonPage:
    """List what a named employee has now: lent or installed equipment with due dates, licences and services.
    For earlier ones, use get_history.
    """
    tx, clock = context.tx, context.clock
    person_id = _person_meant(request, context)
    found = person_detail(tx, person_id, clock, context.list_limit, request.offset)
    rest = more(request.offset, **found.lists())
    loans = Lookup(tx, "checkouts", clock, [clause("person_id", "eq", person_id), checkouts.IS_OPEN])
    return PersonPage(**dict(found), **loans.counts(checked_out=[], overdue=[checkouts.IS_OVERDUE]), more=rest)


def _person_meant(request: PersonLookup, context: ToolContext) -> int:
    caller = context.caller
    if request.person is None:
        if caller.person_id is None:
            raise invalid_fields([("person", "Give it, since you are not tied to a person of the inventory")])
        return caller.person_id
    person_id: int = resolve(context.tx, PERSON, request.person)["id"]
    if caller.is_employee and person_id != caller.person_id:
        raise closed_to_employees()
    return person_id
