from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import After, Invariant, Policy

SEATS_USED = "((SELECT count(*) FROM licence_seats WHERE licence_id = {t}.id) + {t}.unlisted_seats)"
_TOO_FEW = f"""(SELECT format('%s has too few seats: %s needed, of %s.', {{t}}.name, used, {{t}}.seats)
                FROM (SELECT {SEATS_USED} AS used) counted WHERE used > {{t}}.seats)"""


KIND = Kind(
    name="licences",
    table="licences",
    noun="licence",
    fields=(
        Field(
            "name",
            required=True,
            headers=("Licence", "License", "License Name", "Software Name", "Item Name", "Software"),
        ),
        Field("seats", "whole", required=True, headers=("Total Seats",)),
        Field("unlisted_seats", "whole", default=0, description="Seats in use whose holders are not recorded."),
        Field("expires_on", "day", headers=("Expiration Date", "Expiry Date", "Expiration", "Expires")),
        Field("cost", "money", headers=("Purchase Cost",)),
        Field("supplier", headers=("Vendor",)),
        Field("order_number"),
        Field("purchased_on", "day", headers=("Purchase Date",)),
        Field("notes", "prose"),
    ),
    listed=("name", "seats", "seats_free", "expires_on", "cost", "supplier"),
    before_removing="Remove those first.",
    rules=(
        Invariant("licences_name_key", "conflict", "Another licence has this name."),
        Policy(
            "enough_seats",
            (
                After("licence_id", "new IS NOT NULL", "licence_seats"),
                After("seats", "old IS NULL OR CAST(new AS integer) < CAST(old AS integer)"),
                After("unlisted_seats", "CAST(new AS integer) > CAST(old AS integer)"),
            ),
            _TOO_FEW,
        ),
    ),
)
