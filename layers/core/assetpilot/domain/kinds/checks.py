from typing import get_args

from assetpilot.domain.kind_parts import Urgency, supplied
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="checks",
    table="checks",
    noun="check",
    fields=(
        Field("name", required=True),
        Field("of_kind", required=True, description="Such as assets.", screen_label="Kind", is_suggested=True),
        Field(
            "conditions",
            "conditions",
            alias="where",
            required=True,
            description="As in find_records. A record that meets them all needs attention.",
            screen_label="Conditions",
        ),
        Field(
            "urgency",
            "choice",
            choices=dict.fromkeys(get_args(Urgency), ()),
            default="soon",
            description="Now if a match is late or somebody waits, soon if time is running out, and otherwise later.",
        ),
        Field("description", "prose"),
        Field("sort", description="The field that its matches are listed by. -field puts the largest first."),
        Field("enabled", "flag", default=True, description="False switches it off."),
        Field(
            "shown_at_zero",
            "flag",
            default=True,
            description="While nothing matches, the home page says what it could not judge. False keeps that quiet.",
            screen_label="Say what it cannot judge",
        ),
    ),
    listed=("name", "of_kind", "urgency", "state", "matches", "note"),
    computed={
        "matches": supplied("number", "matches", "How many records match now. Blank unless it is failing or passing."),
        "state": supplied("text", "state", "failing, passing, unknown (no record can be judged), broken or off."),
        "note": supplied("text", "note", "Why it is broken or unknown, or what its 0 leaves out."),
    },
    is_named=False,
    has_extra=False,
    in_files=False,
    is_setting=True,
    rules=(Invariant("checks_name_key", "conflict", "Another check has this name."),),
    subject=lambda check, say: f'The check "{check["name"]}"',
)
