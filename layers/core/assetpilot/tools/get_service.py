from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.domain.records import ServiceDetail
from assetpilot.inventory.views import service_detail
from assetpilot.store.inventory.references import SERVICE, resolve
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool


class OneService(Paged):
    service: Text = Field(description="The service's name.")


class ServicePage(Page, ServiceDetail):
    pass


@tool(title="Get a service", effect=Effect.READ, toolset="core")
def get_service(request: OneService, context: ToolContext) -> ServicePage:
    """One service: its criticality and owner, what it directly needs, and what directly needs it."""
    service = resolve(context.tx, SERVICE, request.service)
    found = service_detail(context.tx, service["id"], context.clock, context.list_limit, request.offset)
    return ServicePage(**dict(found), more=more(request.offset, **found.lists()))
