from assetpilot.domain.kind_parts import (
    Own,
    Reverse,
    Screen,
)
from assetpilot.domain.kinds import assets, people
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.records import Reservation
from assetpilot.domain.rules import After, Invariant, Policy, ends_with, not_given_to
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import clause

_NOT_OVER = "{t}.ends_on >= {today}"
_LENGTHENED = After("ends_on", "new > old")
_PAST = "CASE WHEN {t}.ends_on < {today} THEN format('ends_on: %s is past.', {t}.ends_on) END"
# A loan that is overdue still takes up today.
_TAKEN = """(SELECT a.tag || ' is ' || coalesce(
        (SELECT format('reserved for %s from %s to %s.', p.name, r.starts_on, r.ends_on)
         FROM reservations r JOIN people p ON p.id = r.person_id
         WHERE r.asset_id = a.id AND r.id <> {t}.id AND r.ends_on >= {t}.starts_on AND r.starts_on <= {t}.ends_on
         ORDER BY r.starts_on LIMIT 1),
        (SELECT 'checked out to ' || p.name || coalesce(', due back on ' || c.due_on, ', with no due date') || '.'
         FROM checkouts c JOIN people p ON p.id = c.person_id
         WHERE c.asset_id = a.id AND c.in_at IS NULL AND c.person_id <> {t}.person_id
             AND (c.due_on IS NULL OR {t}.starts_on <= greatest(c.due_on, {today}))))
    FROM assets a WHERE a.id = {t}.asset_id AND {t}.ends_on >= {today})"""


_TO_COME = Reverse(
    where=lambda today: [clause("ends_on", "ge", today)], shape=shape_of(Reservation), sort=("starts_on",)
)


KIND = Kind(
    name="reservations",
    table="reservations",
    noun="reservation",
    identity=("asset_id", "starts_on"),
    part_of="asset_id",
    fields=(
        Field(
            "asset_id",
            "link",
            to="assets",
            required=True,
            is_history=True,
            headers=("Asset Tag", "Tag"),
            reverse=_TO_COME,
        ),
        Field(
            "person_id",
            "link",
            to="people",
            required=True,
            is_history=True,
            headers=("Reserved For", "User"),
            reverse=_TO_COME,
        ),
        Field("starts_on", "day", required=True, headers=("Start Date", "Start", "From")),
        Field("ends_on", "day", required=True, headers=("End Date", "End", "Until"), description="Its last day."),
        Field("notes", "prose"),
    ),
    screen=Screen(titles=("{asset} for {person}",), is_added_from_links=True),
    has_extra=False,
    own=Own("{t}.person_id = {me}", ("asset_id", "person_id", "starts_on", "ends_on")),
    rules=(
        Invariant(
            "reservation_ends_after_it_starts",
            "invalid_input",
            "A reservation cannot end before it starts.",
            lambda reservation: reservation["ends_on"] < reservation["starts_on"],
            "ends_on",
        ),
        ends_with("reservation_ends_with_person", "person_id", people.LEFT, "released", among=_NOT_OVER),
        ends_with("reservation_ends_with_asset", "asset_id", assets.GONE, "released", among=_NOT_OVER),
        not_given_to("reservation_is_for_no_leaver", "person_id", people.RETIRED, among=_NOT_OVER, also=(_LENGTHENED,)),
        not_given_to("reservation_is_of_a_live_asset", "asset_id", assets.GONE, among=_NOT_OVER, also=(_LENGTHENED,)),
        Policy(
            "days_are_free",
            (
                After("asset_id", "new IS NOT NULL"),
                After("person_id", "new IS NOT NULL"),
                After("starts_on", "new < old"),
                _LENGTHENED,
            ),
            _TAKEN,
            about="asset_id",
        ),
        Policy("reservation_lies_ahead", (After("id", "old IS NULL"),), _PAST, code="invalid_input", is_lasting=False),
    ),
    subject=lambda each, say: f"The reservation of {say('asset_id')} for {say('person_id')} from {each['starts_on']}",
)
