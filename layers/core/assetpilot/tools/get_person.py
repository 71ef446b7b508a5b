from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.domain.records import PersonDetail
from assetpilot.store.checkouts import loans_of
from assetpilot.store.directory import person_detail
from assetpilot.store.references import PERSON, resolve
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.fitting import Page, Paged, more


class PersonLookup(Paged):
    person: Text = Field(description="A name or part of one, an email or a username.")


class PersonPage(Page, PersonDetail):
    checked_out: int = Field(description="How many of the assets are on loan. The rest are only in their custody.")
    overdue: int


@tool(title="Get a person", effect=Effect.READ)
def get_person(request: PersonLookup, context: ToolContext) -> PersonPage:
    """What one person holds and owns now: the assets in their custody, lent or installed, with due dates, and
    their services. For what they held earlier, use get_history.
    """
    tx, today = context.tx, context.clock.today()
    person_id = resolve(tx, PERSON, request.person)["id"]
    found = person_detail(tx, person_id, today, context.list_limit, request.offset)
    rest = more(request.offset, assets=found.assets, services=found.services)
    return PersonPage(**dict(found), **loans_of(tx, person_id, today), more=rest)
