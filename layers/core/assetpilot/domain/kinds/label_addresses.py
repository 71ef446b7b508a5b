from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="label_addresses",
    table="label_addresses",
    noun="label address",
    plural="label addresses",
    identity=("address",),
    fields=(Field("address", required=True, description="Where this installation's older QR labels lead."),),
    is_named=False,
    has_extra=False,
    in_files=False,
    rules=(Invariant("label_addresses_key", "conflict", "This address is recorded already."),),
)
