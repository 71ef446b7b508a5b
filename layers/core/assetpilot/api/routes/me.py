"""The routes that tell callers who they are, what this server offers, and how to sign in."""

from datetime import date

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from assetpilot.api.admission import serves_employees
from assetpilot.api.answers import Data
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.domain.caller import Role
from assetpilot.domain.records import PersonRef
from assetpilot.inventory.views import person_of
from assetpilot.store.audit.trail import holds_demo
from assetpilot.store.inventory.bulk import is_empty

router = APIRouter(tags=["access"])
open_router = APIRouter(tags=["access"])


class Me(BaseModel):
    name: str
    role: Role
    person: PersonRef | None = Field(description="Who they are in the inventory, if they are tied to a person.")
    visitor: bool = Field(description="A caller without a token, in a public demo.")
    has_model: bool = Field(description="The server has a model of its own, which visitors cannot use.")
    has_uploads: bool = Field(description="Large files go through POST /api/uploads.")
    inventory_is_empty: bool
    holds_demo: bool = Field(description="The inventory is the one that the replays were recorded on.")
    today: date
    time_zone: str
    currency: str | None = Field(description="Of an amount that names none, if the installation has one.")


@router.get("/me")
@serves_employees
def get_me(installation: TheInstallation, caller: TheCaller, request: Request) -> Data[Me]:
    """The caller's name and role, and what this server has: a model, uploads, an inventory and a time zone."""
    empty, demo = False, False
    with installation.db.snapshot() as tx:
        if not caller.is_employee:
            empty, demo = is_empty(tx), holds_demo(tx)
        person = person_of(tx, caller, installation.clock)
    me = Me(
        name=caller.name,
        role=caller.role,
        person=person,
        visitor=caller.visitor,
        has_model=installation.models.has_server_model(),
        has_uploads=request.app.state.uploads is not None,
        inventory_is_empty=empty,
        holds_demo=demo,
        time_zone=str(installation.clock.zone),
        currency=installation.clock.currency,
        today=installation.clock.today(),
    )
    return Data(data=me)


class SingleSignOn(BaseModel):
    issuer: str
    client_id: str
    scope: str


@open_router.get("/.well-known/assetpilot-sign-in")
async def get_single_sign_on(installation: TheInstallation) -> Data[SingleSignOn | None]:
    """Null where people sign in with a token alone."""
    settings = installation.settings
    if not (settings.oidc_issuer and settings.oidc_client_id):
        return Data(data=None)
    scope = " ".join(settings.oidc_scope_names)
    return Data(data=SingleSignOn(issuer=settings.oidc_issuer, client_id=settings.oidc_client_id, scope=scope))
