from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="category_types",
    table="category_types",
    noun="category type",
    identity=("category",),
    fields=(
        Field("category", required=True, description="Of assets. Case and a plural make no difference."),
        Field(
            "held_as",
            "choice",
            choices=dict.fromkeys(("personal", "installed", "unknown"), ()),
            required=True,
            description="Whoever holds a personal device has it on loan. Installed equipment only has an owner.",
        ),
    ),
    is_named=False,
    has_extra=False,
    in_files=False,
    admin_only=True,
    rules=(Invariant("category_types_key", "conflict", "This category has a type already. Change that one."),),
)
