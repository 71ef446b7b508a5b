"""The rules by which a personal device is on loan to its holder, and a component is where its parent is."""

from assetpilot.domain.errors import printable
from assetpilot.domain.rules import After, Consequence
from assetpilot.domain.sentences import advice
from assetpilot.domain.wording import listing

IS_ONLY_IMPLIED = "loan.implied AND num_nonnulls(loan.in_at, loan.due_on, loan.notes, loan.accepted_at) = 0"
"""Of a `loan` that says no more than its asset's holder does, so that nothing is lost with it."""

_IS_HELD = "after ->> 'custodian_id' IS NOT NULL"
_MAY_LACK_LOAN = f"{_IS_HELD} AND after ->> 'status' IN ('in_use', 'maintenance')"
_CORRECTED = (After("category", table="category_types"), After("held_as", table="category_types"))
_WOKEN, _ALL = "a.id = ANY (:ids)", "true"


def held_as(asset: str) -> str:
    """SQL for what its category makes of it: `personal`, `installed` or `unknown`."""
    return f"coalesce((SELECT categories_held_as()) ->> {asset}.category, 'unknown')"


def not_known(tags: list[str]) -> str:
    """Says that these assets' categories do not tell how they are held, and how to settle that."""
    what = "is a personal device" if len(tags) == 1 else "are personal devices"
    names = listing([printable(tag) for tag in tags], shown=5)
    return f"It is not known whether {names} {what} or installed equipment." + advice("settle_category")


def _lending(name: str, after: tuple[After, ...], among: str, *, is_judged: bool) -> Consequence:
    held = f"""SELECT id, custodian_id FROM assets a
               WHERE {among} AND custodian_id IS NOT NULL AND status IN ('in_use', 'maintenance')
                   AND {held_as("a")} = 'personal'
                   AND NOT EXISTS (SELECT FROM checkouts WHERE asset_id = a.id AND in_at IS NULL)"""
    lent = "UPDATE assets SET status = 'checked_out' WHERE status = 'in_use' AND id = ANY (ARRAY(SELECT id FROM held))"
    return Consequence(
        name,
        after,
        """INSERT INTO checkouts (asset_id, person_id, out_at, implied)
           SELECT id, custodian_id, least(held_since(id, custodian_id), {now}), true FROM held ORDER BY id""",
        "opened for whoever holds a personal device",
        steps={"held": held, "lent": lent},
        adds=True,
        is_judged=is_judged,
        in_undo="always",
    )


def _installing(name: str, after: tuple[After, ...], among: str) -> Consequence:
    """The loan was a misreading, so it is removed. To end it would record a return that never took place."""
    mistaken = f"""SELECT loan.id, asset_id FROM checkouts loan JOIN assets a ON a.id = asset_id
                   WHERE {among} AND {IS_ONLY_IMPLIED} AND {held_as("a")} = 'installed'"""
    installed = """UPDATE assets SET status = 'in_use'
                   WHERE status = 'checked_out' AND id = ANY (ARRAY(SELECT asset_id FROM mistaken))"""
    return Consequence(
        name,
        after,
        "DELETE FROM checkouts WHERE id = ANY (ARRAY(SELECT id FROM mistaken))",
        "removed from installed equipment",
        steps={"mistaken": mistaken, "installed": installed},
        is_judged=False,
        in_undo="always",
    )


# A new category gives nothing to anybody, so no policy stands in its way.
IMPLIED_LOANS = (
    _lending(
        "held_device_is_lent",
        (After("custodian_id", _MAY_LACK_LOAN, "assets"), After("status", _MAY_LACK_LOAN, "assets")),
        _WOKEN,
        is_judged=True,
    ),
    _lending("new_category_lends", (After("category", _MAY_LACK_LOAN, "assets"),), _WOKEN, is_judged=False),
    _lending("corrected_category_lends", _CORRECTED, _ALL, is_judged=False),
    _installing("new_category_installs", (After("category", f"before IS NOT NULL AND {_IS_HELD}", "assets"),), _WOKEN),
    _installing("corrected_category_installs", _CORRECTED, _ALL),
)


def _follows(place: str) -> str:
    """Whether `part` goes there. Where the write itself has given it a location, the writer knows better."""
    return f"""{place} IS NOT NULL AND part.location_id IS DISTINCT FROM {place}
        AND part.status NOT IN ('retired', 'lost')
        AND NOT EXISTS (
            SELECT FROM (SELECT * FROM audit_log WHERE (entity, entity_id) = ('assets', part.id) OFFSET 0) own
            WHERE change_set_id = (SELECT current_change_set()) AND rule IS NULL
                AND before ->> 'location_id' IS DISTINCT FROM after ->> 'location_id')"""


def _changed(column: str) -> str:
    return f"ARRAY(SELECT entity_id FROM written WHERE before ->> '{column}' IS DISTINCT FROM after ->> '{column}')"


_PARTS = "SELECT part.id, whole.location_id, 1 FROM assets part JOIN assets whole ON whole.id = part.parent_id"
_OF_MOVED = f"""{_PARTS} WHERE part.parent_id = ANY ({_changed("location_id")}) AND {_follows("whole.location_id")}"""
# These keep a location that lies within their parent's, since it says more.
_NEWLY_PUT_IN = f"""{_PARTS} WHERE part.id = ANY ({_changed("parent_id")}) AND {_follows("whole.location_id")}
    AND (part.location_id = ANY (locations_within(whole.location_id))) IS NOT TRUE"""
# Where several of an asset's ancestors would move it, the outermost decides.
_MOVES = f"""
    WITH RECURSIVE following (id, place, depth) AS (
        SELECT * FROM ({_OF_MOVED} UNION ALL {_NEWLY_PUT_IN}) first
        UNION ALL
        SELECT part.id, place, depth + 1 FROM following JOIN assets part ON part.parent_id = following.id
        WHERE {_follows("place")}
    ) CYCLE id SET loops USING visited
    SELECT DISTINCT ON (id) id, place FROM following ORDER BY id, depth DESC"""

COMPONENTS_FOLLOW = Consequence(
    "component_moves_with_parent",
    (After("location_id", "before IS NOT NULL AND new IS NOT NULL"), After("parent_id", "new IS NOT NULL")),
    "UPDATE assets a SET location_id = place FROM moves WHERE a.id = moves.id",
    "moved to the parent's location",
    steps={"moves": _MOVES},
    in_undo="for later writes",
)
