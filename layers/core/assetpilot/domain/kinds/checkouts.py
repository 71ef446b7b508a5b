from collections.abc import Sequence

from assetpilot.domain.custody import IMPLIED_LOANS
from assetpilot.domain.held_kit import HELD_FOR_ANOTHER, NOT_AVAILABLE
from assetpilot.domain.holdings import applying_terms, is_held, is_open_dispute, version_of
from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Ended,
    Item,
    Own,
    Reminder,
    Reverse,
    Screen,
    days_overdue,
    heading,
)
from assetpilot.domain.kinds import assets
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.records import GONE, AssetRef, PersonRef
from assetpilot.domain.rules import After, Invariant, Policy, ends_with
from assetpilot.domain.shapes import Nested, as_named, shape_of
from assetpilot.domain.where import clause, ends_within, none_of
from assetpilot.domain.wording import count

REMINDER_DAYS = 2
BORROWER_COLUMNS = ("person", "person_email", "person_username", "person_employee_number", "person_last_name")
HOLDERS_WORD = ("accepted_at", "confirmed_at", "accepted_terms")
IS_OPEN, IS_OVERDUE = clause("in_at", "empty"), clause("overdue", "eq", True)
OF_LIVE_ASSET = none_of("asset.status", GONE)
BY_DUE_DATE = ("due_on", "asset.tag.exact")
_OVERDUE = assets.loan_is_overdue("{t}")
_REMINDED = {
    "asset": Nested("asset", shape_of(AssetRef)),
    "person": Nested("person", shape_of(PersonRef)),
    **as_named("due_on", "days_overdue"),
}
# A borrower's own reservation is no obstacle, since that is how they pick the asset up.
# The test in front lets a search of all loans pass over those whose asset nobody has reserved.
_RESERVED = """CASE WHEN EXISTS (SELECT FROM reservations WHERE asset_id = {t}.asset_id AND ends_on >= {today}) THEN (
    SELECT format('%s is reserved for %s from %s to %s, so a loan to anyone else must end before that.',
                  a.tag, p.name, r.starts_on, r.ends_on)
    FROM reservations r JOIN people p ON p.id = r.person_id JOIN assets a ON a.id = r.asset_id
    WHERE r.asset_id = {t}.asset_id AND {t}.in_at IS NULL AND r.person_id <> {t}.person_id AND r.ends_on >= {today}
        AND ({t}.due_on IS NULL OR r.starts_on <= {t}.due_on)
    ORDER BY r.starts_on LIMIT 1) END"""
_HAS_IT = """(SELECT 'They have it already.' FROM checkouts loan
    WHERE (loan.asset_id, loan.person_id) = ({t}.asset_id, {t}.person_id) AND loan.in_at IS NULL)"""
_ASSET_IS = """(SELECT status FROM assets
    WHERE id = {t}.asset_id AND {t}.in_at IS NULL AND status IN ('maintenance', 'lost'))"""
_BORROWER_LEFT = "(SELECT retired_on FROM people WHERE id = {t}.person_id AND {t}.in_at IS NULL)"
_UNACCEPTED = "{t}.in_at IS NULL AND {t}.accepted_at IS NULL"
_TERMS = f"""(SELECT {applying_terms("text", "lent.category")} FROM assets lent
              WHERE lent.id = {{t}}.asset_id AND {_UNACCEPTED})"""
_DISPUTED = f"""({{t}}.in_at IS NULL AND EXISTS (
    SELECT FROM confirmations said
    WHERE said.asset_id = {{t}}.asset_id AND said.person_id = {{t}}.person_id AND {is_open_dispute("said")}))"""
_AWAITED = f"({_UNACCEPTED} AND NOT {{t}}.implied AND {is_held('{t}')} AND NOT {_DISPUTED})"


def _only_the_return_differs(before: State, after: State) -> bool:
    return all(before.get(column) == after[column] for column in after.keys() - {"in_at", "notes"})


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None and not after["in_at"]:
        if after.get("implied"):
            return f"{say('asset_id')} counts as on loan to {say('person_id')}, who holds it."
        due = f", due {after['due_on']}" if after["due_on"] else ""
        return f"{say('asset_id')} was checked out to {say('person_id')}{due}."
    if before is None:
        return f"A past loan of {say('asset_id')} to {say('person_id')} was recorded."
    if _only_the_return_differs(before, after) and bool(before["in_at"]) != bool(after["in_at"]):
        return f"{say('person_id')} returned {say('asset_id')}." if after["in_at"] else f"{subject} was reopened."
    if after.get("accepted_at") and not before.get("accepted_at"):
        return f"{say('person_id')} accepted {say('asset_id')}" + (" on its terms." if after["accepted_terms"] else ".")
    return None


def when_due(item: Item) -> str:
    late = item["days_overdue"]
    return f"was due on {item['due_on']}, {count(late, 'day')} ago" if late else f"is due on {item['due_on']}"


def _in_reminder(item: Item) -> str:
    return f"{assets.in_reminder(item)}, lent to {item['person']['name']}, {when_due(item)}."


def _overdue_heading(total: int, items: Sequence[Item]) -> str:
    """A borrower's reminder also has their loans that are due soon."""
    soon = sum(not item["days_overdue"] for item in items)
    overdue = f"{count(total - soon, 'loan is', 'loans are')} overdue"
    return f"{overdue}, and {soon:,} more due soon" if soon else overdue


KIND = Kind(
    name="checkouts",
    table="checkouts",
    noun="checkout",
    identity=("asset_id", "out_at"),
    part_of="asset_id",
    fields=(
        Field(
            "asset_id",
            "link",
            to="assets",
            is_history=True,
            headers=("Asset Tag", "Tag"),
            edited="never",
            reverse=Reverse(None),
            refusals=(NOT_AVAILABLE, HELD_FOR_ANOTHER),
            likely=(clause("status", "eq", "available"),),
        ),
        Field(
            "person_id",
            "link",
            to="people",
            is_history=True,
            edited="never",
            reverse=Reverse(None),
            refusals=(_HAS_IT, HELD_FOR_ANOTHER),
        ),
        Field("out_at", "moment", is_stamp=True, edited="never", screen_label="Checked out"),
        Field("due_on", "day", label="due date", edited="never"),
        Field("in_at", "moment", label="return time", is_stamp=True, edited="never", screen_label="Returned"),
        Field("notes", "prose"),
        Field(
            "implied",
            "flag",
            default=False,
            edited="never",
            description="It follows from who was recorded as the holder, and they may have had it before out_at.",
        ),
        Field("accepted_at", "moment", label="acceptance", is_stamp=True, edited="never", screen_label="Accepted"),
        Field(
            "confirmed_at",
            "moment",
            label="last confirmation",
            is_stamp=True,
            edited="never",
            screen_label="Last confirmed",
            description="When the holder last said that they have it.",
        ),
        Field("accepted_terms", "prose", edited="never", description="Their text when the holder accepted them."),
    ),
    listed=("asset", "person", "out_at", "due_on", "in_at", "notes", "implied", "accepted_at", "confirmed_at"),
    computed={
        "overdue": Computed("boolean", _OVERDUE, "And still out."),
        "days_overdue": Computed("number", days_overdue(_OVERDUE), "0 if it is not.", is_internal=True),
        "asset_condition": Computed(
            "text", _ASSET_IS, "Blank unless it is still out, and in maintenance or lost.", quotes=(), is_searched=False
        ),
        "borrower_left_on": Computed("date", _BORROWER_LEFT, "Blank unless it is still out with a leaver."),
        "awaits_acceptance": Computed("boolean", _AWAITED, "Still out, and neither accepted, disputed nor implied."),
        "disputed": Computed("boolean", _DISPUTED, "Its holder has an open dispute of it."),
        "terms": Computed("text", _TERMS, "What accepting it now would agree to.", quotes=(), is_searched=False),
        "terms_version": Computed(
            "text", version_of(_TERMS), "What confirm_holding takes for them.", quotes=(), is_searched=False
        ),
    },
    ended=Ended("in_at", "{t}.in_at IS NOT NULL", "returned"),
    checks=(
        Check(
            "Overdue loans",
            [IS_OVERDUE],
            "due_on",
            rank=2,
            undecided=[IS_OPEN, clause("due_on", "empty")],
        ),
    ),
    reminders=(
        Reminder(
            "checkout.overdue",
            lambda today: [IS_OVERDUE, *OF_LIVE_ASSET],
            _REMINDED,
            BY_DUE_DATE,
            "due_on",
            _overdue_heading,
            _in_reminder,
            rank=1,
            has_check=True,
        ),
        Reminder(
            "checkout.due",
            lambda today: [IS_OPEN, *ends_within("due_on", today, REMINDER_DAYS), *OF_LIVE_ASSET],
            _REMINDED,
            BY_DUE_DATE,
            "due_on",
            heading("loan is", "loans are", "due soon"),
            _in_reminder,
            rank=2,
        ),
    ),
    screen=Screen(
        noun="loan",
        plural="loans",
        titles=("{asset} to {person}",),
        related_columns=("asset", "person", "out_at", "due_on", "in_at", "accepted_at"),
    ),
    has_extra=False,
    operations="checkout_asset, update_checkout and checkin_asset",
    file_columns={
        "person_email": (),
        "person_username": (),
        "person_employee_number": (),
        "person_first_name": (),
        "person_last_name": (),
        "loan_status": (),
        "action": (),
        "item_type": (),
    },
    file_needs=(("asset",), BORROWER_COLUMNS, ("out_at",)),
    label=lambda checkout, say: f"The loan of {say('asset_id')}",
    own=Own(
        "{t}.person_id = {me}",
        ("asset_id", "person_id", "out_at", "due_on", "in_at", "implied", *HOLDERS_WORD),
        computed=("overdue", "days_overdue", "awaits_acceptance", "disputed", "terms", "terms_version"),
        is_written=True,
    ),
    rules=(
        Invariant("one_open_checkout", "conflict", "The asset is checked out already."),
        Invariant("custody_agrees", "conflict"),
        ends_with(
            "loan_ends_with_asset",
            "asset_id",
            assets.RETIRED,
            "ended",
            among="{t}.in_at IS NULL",
            setting="in_at = greatest(out_at, {now})",
        ),
        *IMPLIED_LOANS,
        Policy(
            "loan_leaves_reserved_days",
            (
                After("asset_id", "new IS NOT NULL"),
                After("person_id", "new IS NOT NULL"),
                After("due_on", "new IS NULL OR new > old"),
                After("in_at", "new IS NULL"),
            ),
            _RESERVED,
            about="asset_id",
        ),
    ),
    subject=lambda checkout, say: f"The checkout of {say('asset_id')} to {say('person_id')}",
    sentence=_sentence,
)
