from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="locations",
    table="locations",
    noun="location",
    fields=(
        Field("name", required=True, headers=("Location Name", "Location")),
        Field("city", headers=("Town",)),
        Field(
            "parent_id",
            "link",
            to="locations",
            verb="contains",
            headers=("Parent Location",),
            description="The site or room that it lies in.",
        ),
    ),
    before_removing="Move them first.",
    rules=(
        Invariant("not_within_itself", "invalid_input"),
        Invariant("locations_name_key", "conflict", "Another location has this name."),
    ),
)
