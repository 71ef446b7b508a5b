from dataclasses import replace

from assetpilot.domain.held_kit import SEATS_HELD, seats_are_kept
from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Own,
    expiry_reminder,
)
from assetpilot.domain.kinds import licence_seats
from assetpilot.domain.kinds.declaration import CURRENCY, Field, Kind
from assetpilot.domain.rules import After, Invariant, Policy
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause, from_today
from assetpilot.domain.wording import count

_SEATS_USED = "((SELECT count(*) FROM licence_seats WHERE licence_id = {t}.id) + {t}.unlisted_seats)"
# A held seat is not in use yet, so it never makes a licence over-allocated.
_SEATS_FREE = f"""(SELECT least(unused, greatest(unused - {SEATS_HELD}, 0))
                   FROM (SELECT {{t}}.seats - {_SEATS_USED} AS unused) counted)"""
_TOO_FEW = f"""(SELECT format('%s has too few seats: %s needed, of %s.', {{t}}.name, used, {{t}}.seats)
                FROM (SELECT {_SEATS_USED} AS used) counted WHERE used > {{t}}.seats)"""


KIND = Kind(
    name="licences",
    table="licences",
    noun="licence",
    fields=(
        Field(
            "name",
            required=True,
            headers=("Licence", "License", "License Name", "Software Name", "Item Name", "Software"),
            keeps_former=True,
        ),
        Field("seats", "whole", required=True, headers=("Total Seats",)),
        Field("unlisted_seats", "whole", default=0, description="Seats in use whose holders are not recorded."),
        Field("expires_on", "day", headers=("Expiration Date", "Expiry Date", "Expiration", "Expires")),
        Field("cost", "money", headers=("Purchase Cost",)),
        CURRENCY,
        Field("supplier", headers=("Vendor",), is_suggested=True),
        Field("order_number"),
        Field("purchased_on", "day", headers=("Purchase Date",)),
        Field("notes", "prose"),
    ),
    listed=("name", "seats", "seats_free", "expires_on", "cost", "currency", "supplier"),
    computed={
        "seats_used": Computed("number", _SEATS_USED, "With unlisted_seats."),
        "seats_free": Computed(
            "number",
            _SEATS_FREE,
            "How many more can be given out. Below 0 if a source has reported too many.",
        ),
        "seats_held": Computed("number", SEATS_HELD, "Those that plans hold. They are not free."),
    },
    rank=5,
    checks=(
        Check(
            "Licences expired or ending within 60 days",
            [clause("expires_on", "le", from_today(60))],
            "expires_on",
            rank=6,
        ),
        Check(
            "Over-allocated licences",
            [clause("seats_free", "lt", 0)],
            "seats_free",
            rank=6,
            is_rare=True,
            description="More seats are in use than were bought.",
            covers=("enough_seats",),
        ),
    ),
    reminders=(
        replace(
            expiry_reminder("licence", "expires_on"),
            shape=as_named("id", "name", "seats", "expires_on"),
            sort=("expires_on", "name.exact"),
            line=lambda item: f"{item['name']}, with {count(item['seats'], 'seat')}, expires on {item['expires_on']}.",
            rank=5,
            has_check=True,
        ),
    ),
    secret_names=("key", "serial", "serial number"),
    before_removing=" Remove those first.",
    own=Own(
        f"{{t}}.id IN (SELECT licence_id FROM licence_seats seat WHERE {licence_seats.is_own('seat')})",
        ("name", "expires_on"),
    ),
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
        seats_are_kept(_SEATS_USED),
    ),
)
