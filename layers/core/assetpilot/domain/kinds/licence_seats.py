from assetpilot.domain.kind_parts import (
    Check,
    Own,
    Reverse,
    Screen,
)
from assetpilot.domain.kinds import assets, people
from assetpilot.domain.kinds.declaration import Field, Kind, Repeats, Say, State
from assetpilot.domain.records import GONE
from assetpilot.domain.rules import Invariant, ends_with, not_given_to
from assetpilot.domain.where import clause


def _subject(seat: State, say: Say) -> str:
    return f"The seat of {say('licence_id')} for {say('person_id' if seat['person_id'] else 'asset_id')}"


def is_own(seat: str) -> str:
    """It is for the employee, or for an asset that they hold."""
    held = "ARRAY(SELECT id FROM assets WHERE custodian_id = {me})"
    return f"({seat}.person_id = {{me}} OR {seat}.asset_id = ANY ({held}))"


_AS_LICENCES = Reverse("licences", shape="licence", sort=("licence.name.exact",))


KIND = Kind(
    name="licence_seats",
    table="licence_seats",
    noun="seat",
    identity=("licence_id", "person_id", "asset_id"),
    fields=(
        Field("licence_id", "link", to="licences", required=True, headers=("License", "Software")),
        Field("person_id", "link", to="people", headers=("User", "Assigned To", "Full Name"), reverse=_AS_LICENCES),
        Field("asset_id", "link", to="assets", is_history=True, headers=("Asset Tag",), reverse=_AS_LICENCES),
    ),
    checks=(
        Check(
            "Seats that leavers hold",
            [clause("person.retired_on", "not_empty")],
            rank=10,
            is_rare=True,
            covers=("seat_is_for_no_leaver",),
        ),
        Check(
            "Seats of retired or lost assets",
            [clause("asset", "not_empty"), clause("asset.status", "in", GONE)],
            is_rare=True,
            covers=("seat_is_for_a_live_asset",),
        ),
    ),
    screen=Screen("licence seats", ("{licence} for {person}", "{licence} for {asset}"), is_added_from_links=True),
    has_extra=False,
    file_needs=(("licence",), ("person", "asset")),
    is_mirrored=True,
    own=Own(is_own("{t}"), ("licence_id", "person_id", "asset_id")),
    rules=(
        Invariant(
            "seat_has_one_holder",
            "invalid_input",
            "A seat is for either a person or an asset.",
            lambda seat: bool(seat["person_id"]) == bool(seat["asset_id"]),
        ),
        Invariant("one_seat_each", "conflict", "They have a seat of this licence already."),
        ends_with("seat_ends_with_person", "person_id", people.LEFT, "released"),
        ends_with("seat_ends_with_asset", "asset_id", assets.RETIRED, "released"),
        not_given_to("seat_is_for_no_leaver", "person_id", people.RETIRED),
        not_given_to("seat_is_for_a_live_asset", "asset_id", assets.GONE),
    ),
    repeats=Repeats(("licence_id", "person_id", "asset_id")),
    subject=_subject,
)
