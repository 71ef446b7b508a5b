from assetpilot.domain.kinds import assets
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import After, Invariant, Policy, ends_with

# A borrower's own reservation is no obstacle, since that is how they pick the asset up.
_RESERVED = """(
    SELECT format('%s is reserved for %s from %s to %s, so a loan to anyone else must end before that.',
                  a.tag, p.name, r.starts_on, r.ends_on)
    FROM reservations r JOIN people p ON p.id = r.person_id JOIN assets a ON a.id = r.asset_id
    WHERE r.asset_id = {t}.asset_id AND {t}.in_at IS NULL AND r.person_id <> {t}.person_id AND r.ends_on >= {today}
        AND ({t}.due_on IS NULL OR r.starts_on <= {t}.due_on)
    ORDER BY r.starts_on LIMIT 1)"""


def _only_the_return_differs(before: State, after: State) -> bool:
    return all(before.get(column) == after[column] for column in after.keys() - {"in_at", "notes"})


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None and not after["in_at"]:
        due = f", due {after['due_on']}" if after["due_on"] else ""
        return f"{say('asset_id')} was checked out to {say('person_id')}{due}."
    if before and _only_the_return_differs(before, after) and bool(before["in_at"]) != bool(after["in_at"]):
        return f"{say('person_id')} returned {say('asset_id')}." if after["in_at"] else f"{subject} was reopened."
    return None


KIND = Kind(
    name="checkouts",
    table="checkouts",
    noun="checkout",
    identity=("asset_id", "out_at"),
    part_of="asset_id",
    fields=(
        Field("asset_id", "link", to="assets", is_history=True, edited="never"),
        Field("person_id", "link", to="people", is_history=True, edited="never"),
        Field("out_at", "moment", is_stamp=True, edited="never"),
        Field("due_on", "day", label="due date", edited="never"),
        Field("in_at", "moment", label="return time", is_stamp=True, edited="never"),
        Field("notes", "prose"),
    ),
    has_extra=False,
    operations="checkout_asset, update_checkout and checkin_asset",
    in_files=False,
    label=lambda checkout, say: f"The loan of {say('asset_id')}",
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
