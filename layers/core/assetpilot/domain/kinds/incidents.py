from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="incidents",
    table="incidents",
    noun="incident",
    identity=("title",),
    fields=(
        Field("title", required=True),
        Field("status", "choice", choices={"open": (), "resolved": ("Closed",)}, default="open"),
        Field("nodes", "prose", description="The first assets and services to alert, separated by commas."),
        Field("opened_at", "moment", is_stamp=True, description="By default now."),
        Field("resolved_at", "moment", is_stamp=True),
        Field("cause", "prose", description="As a person confirmed it."),
        Field("notes", "prose"),
    ),
    in_files=False,
    rules=(
        Invariant("incident_ends_after_it_opens", "invalid_input", "An incident cannot be resolved before it opens."),
        Invariant(
            "resolved_incident_has_a_time", "invalid_input", "A resolved incident, and no other, has a resolved_at."
        ),
    ),
    subject=lambda incident, say: f'The incident "{incident["title"]}"',
)
