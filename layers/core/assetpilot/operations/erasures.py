"""Operations with which an admin finds stored secrets, and erases a person or a field. No tool leads here."""

from pydantic import BaseModel, Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.inventory.erasure.service import Erasure, ErasureRequest, erase
from assetpilot.operations.answers import READ_SECONDS, Data, Listing, whole_list
from assetpilot.operations.installation import Installation
from assetpilot.operations.table import Operations
from assetpilot.store import secrecy

operations = Operations("oversight")


class StoredSecret(BaseModel):
    kind: str
    field: str
    is_whole: bool = Field(description="The whole field is hidden. Otherwise only the secrets in its text are.")
    records: int = Field(description="How many records have it now. The audit trail may have more.")


def _admin_only(caller: Caller) -> None:
    caller.require_admin("erase, or list what is hidden")


@operations.add("POST", "/erasures", admits=_admin_only)
def create_erasure(
    installation: Installation, caller: Caller, request: ErasureRequest, idempotency_key: str | None = None
) -> Data[Erasure]:
    """For admins. Erases a person or a field from every table. It cannot be undone."""
    return Data(data=erase(installation.db, caller, request, installation.clock.local_now(), idempotency_key))


@operations.add("GET", "/erasures/secrets", admits=_admin_only)
def list_stored_secrets(installation: Installation) -> Listing[StoredSecret]:
    """For admins. The fields in which secrets are stored and hidden, without their values."""
    with installation.db.snapshot() as tx, tx.time_limit(READ_SECONDS):
        found = secrecy.stored_secrets(tx)
    return whole_list([StoredSecret(kind=BY_TABLE[row.pop("table")].name, **row) for row in found])
