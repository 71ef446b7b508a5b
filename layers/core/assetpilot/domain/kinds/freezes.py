from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="freezes",
    table="freezes",
    noun="freeze",
    fields=(
        Field("name", required=True, headers=("Freeze",)),
        Field("starts_on", "day", required=True, headers=("Start Date", "Start")),
        Field("ends_on", "day", required=True, headers=("End Date", "End"), description="The last day that it covers."),
        Field("notes", "prose"),
    ),
    rank=8,
    rules=(
        Invariant(
            "freeze_ends_after_it_starts",
            "invalid_input",
            "A freeze cannot end before it starts.",
            lambda freeze: freeze["ends_on"] < freeze["starts_on"],
            "ends_on",
        ),
    ),
)
