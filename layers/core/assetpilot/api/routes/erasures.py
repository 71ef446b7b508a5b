"""Routes with which an admin finds stored secrets, and erases a person or a field. No tool leads here."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import READ_SECONDS, Data, Listing, whole_list
from assetpilot.api.context import IdempotencyHeader, TheCaller, TheInstallation
from assetpilot.domain.caller import Caller
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.inventory.erasure.service import Erasure, ErasureRequest, erase
from assetpilot.store import secrecy

router = APIRouter(tags=["oversight"])


class StoredSecret(BaseModel):
    kind: str
    field: str
    is_whole: bool = Field(description="The whole field is hidden. Otherwise only the secrets in its text are.")
    records: int = Field(description="How many records have it now. The audit trail may have more.")


def _admin_only(caller: Caller) -> None:
    caller.require_admin("erase, or list what is hidden")


@router.post("/erasures")
@admits(_admin_only)
def create_erasure(
    installation: TheInstallation, caller: TheCaller, request: ErasureRequest, idempotency_key: IdempotencyHeader = None
) -> Data[Erasure]:
    """For admins. Erases a person or a field from every table. It cannot be undone."""
    return Data(data=erase(installation.db, caller, request, installation.clock.local_now(), idempotency_key))


@router.get("/erasures/secrets")
@admits(_admin_only)
def list_stored_secrets(installation: TheInstallation) -> Listing[StoredSecret]:
    """For admins. The fields in which secrets are stored and hidden, without their values."""
    with installation.db.snapshot() as tx, tx.time_limit(READ_SECONDS):
        found = secrecy.stored_secrets(tx)
    return whole_list([StoredSecret(kind=BY_TABLE[row.pop("table")].name, **row) for row in found])
