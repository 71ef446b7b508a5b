from pydantic import Field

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
    person: Text = Field(description="A name or part of one, an email or a username.")


class PersonPage(Page, PersonDetail):
    checked_out: int = Field(description="How many of the assets are on loan. The rest are only in their custody.")
    overdue: int


@tool(title="Get a person", effect=Effect.READ, toolset="core")
def get_person(request: PersonLookup, context: ToolContext) -> PersonPage:
    """List what a named employee has now: lent or installed equipment with due dates, licences and services.
    For earlier ones, use get_history.
    """
    tx, clock = context.tx, context.clock
    person_id = resolve(tx, PERSON, request.person)["id"]
    found = person_detail(tx, person_id, clock, context.list_limit, request.offset)
    rest = more(request.offset, **found.lists())
    loans = Lookup(tx, "checkouts", clock, [clause("person_id", "eq", person_id), checkouts.IS_OPEN])
    return PersonPage(**dict(found), **loans.counts(checked_out=[], overdue=[checkouts.IS_OVERDUE]), more=rest)
