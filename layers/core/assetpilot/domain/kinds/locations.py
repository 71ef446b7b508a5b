from assetpilot.domain.kind_parts import (
    Computed,
    Nesting,
    Reverse,
    counted,
)
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.records import GONE
from assetpilot.domain.rules import Invariant

# All paths are worked out once for a query, and not once for each asset.
_PATH = "((SELECT jsonb_object_agg(id, location_path(id)) FROM locations) -> CAST({} AS text))"


KIND = Kind(
    name="locations",
    table="locations",
    noun="location",
    fields=(
        Field("name", required=True, headers=("Location Name", "Location"), keeps_former=True),
        Field("city", headers=("Town",), is_suggested=True),
        Field(
            "parent_id",
            "link",
            to="locations",
            verb="contains",
            headers=("Parent Location",),
            description="The site or room that it lies in.",
            screen_label="Within",
            reverse=Reverse(title="Locations within it"),
        ),
    ),
    computed={
        "site": Computed(
            "text", f"({_PATH.format('{t}.id')} ->> 0)", "The outermost location, or itself.", is_searched=False
        ),
        "assets": counted(
            f"unnest(locations_within({{t}}.id)) place JOIN assets ON location_id = place WHERE status NOT IN {GONE}",
            "How many are there or within it, bar retired and lost.",
        ),
        "assets_here": counted(
            "assets WHERE location_id = {t}.id", "In any status, and not within it.", is_internal=True
        ),
    },
    order=("name.lower",),
    nesting=Nesting("locations_within", _PATH),
    rank=4,
    before_removing=" Move them first.",
    rules=(
        Invariant("not_within_itself", "invalid_input"),
        Invariant("locations_name_key", "conflict", "Another location has this name."),
    ),
)
