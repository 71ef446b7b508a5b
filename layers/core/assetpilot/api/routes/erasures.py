"""Routes with which an admin finds stored secrets, and erases a person or a field. No tool leads here."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import READ_SECONDS, Data, Listing, whole_list
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.api.long_requests import MAY_BE_A_JOB, TheHandover
from assetpilot.domain.caller import Caller
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.inventory.erasure.service import Erasure, ErasureRequest, erase, receipt_for
from assetpilot.operations.long_requests.erasing import LongErasure
from assetpilot.store import secrecy

router = APIRouter(tags=["oversight"])


class StoredSecret(BaseModel):
    kind: str
    field: str
    is_whole: bool = Field(description="The whole field is hidden. Otherwise only the secrets in its text are.")
    records: int = Field(description="How many records have it now. The audit trail may have more.")


def _admin_only(caller: Caller) -> None:
    caller.require_admin("erase, or list what is hidden")


@router.post("/erasures", response_model=Data[Erasure], responses=MAY_BE_A_JOB)
@admits(_admin_only)
def create_erasure(
    installation: TheInstallation, caller: TheCaller, handover: TheHandover, request: ErasureRequest
) -> Data[Erasure] | Response:
    """For admins. Erases a person or a field from every table. It cannot be undone."""
    key, remove_exports = handover.idempotency_key, installation.export_files.remove_all

    def erase_within(seconds: float | None) -> Data[Erasure]:
        now, receipt = installation.clock.local_now(), receipt_for(caller, request, key)
        files = installation.attached_files
        return Data(data=erase(installation.db, caller, request, now, remove_exports, seconds, receipt, files))

    return handover.answer(LongErasure(request=request, idempotency_key=key), erase_within)


@router.get("/erasures/secrets")
@admits(_admin_only)
def list_stored_secrets(installation: TheInstallation) -> Listing[StoredSecret]:
    """For admins. The fields in which secrets are stored and hidden, without their values."""
    with installation.db.snapshot() as tx, tx.time_limit(READ_SECONDS):
        found = secrecy.stored_secrets(tx)
    return whole_list([StoredSecret(kind=BY_TABLE[row.pop("table")].name, **row) for row in found])
