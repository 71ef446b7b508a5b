from assetpilot.domain.held_kit import NOT_AVAILABLE
from assetpilot.domain.kind_parts import Check, Computed, Own, Reverse, Screen
from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Kind, Repeats, Say, State
from assetpilot.domain.rules import After, Consequence, Invariant, ends_with
from assetpilot.domain.where import clause

_WAITS = "{t}.problem IS NULL"
_OBSTACLE = """coalesce({t}.problem,
    (SELECT format('%s is not available: its status is %s.', tag, replace(status, '_', ' ')) FROM assets
     WHERE id = {t}.asset_id AND status <> 'available'
         AND (status = 'lost' OR custodian_id IS DISTINCT FROM {t}.person_id)),
    (SELECT name || ' will have left by then.' FROM people
     WHERE id = {t}.successor_id AND least(retired_on, leaves_on) <= {t}.planned_on),
    CASE WHEN {t}.due_on <= {t}.planned_on THEN 'The loan would be due before it begins.' END)"""

# A handover always follows the last day. Kit follows the first day, unless it was planned for another on purpose.
_FOLLOWING = """
    SELECT plan.id, CASE WHEN plan.successor_id IS NULL THEN p.starts_on ELSE p.leaves_on END AS day
    FROM plans plan JOIN people p ON p.id = plan.person_id
    WHERE plan.problem IS NULL AND EXISTS (
        SELECT FROM written WHERE entity_id = p.id AND CASE
            WHEN plan.successor_id IS NOT NULL THEN before -> 'leaves_on' <> after -> 'leaves_on'
            WHEN before ->> 'starts_on' IS NULL THEN p.starts_on > {today} AND after ->> 'starts_on' IS NOT NULL
            ELSE CAST(before ->> 'starts_on' AS date) = plan.planned_on END)"""
_NEW_DAY = tuple(After(column, "new IS NOT NULL", "people") for column in ("starts_on", "leaves_on"))
_NO_DAY = tuple(After(column, "new IS NULL", "people") for column in ("starts_on", "leaves_on"))


def _step(plan: State, say: Say) -> str:
    person = say("person_id")
    if plan["successor_id"]:
        return f"hand over from {person} to {say('successor_id')}"
    if plan["asset_id"]:
        return f"lend {say('asset_id')} to {person}"
    return f"give {person} " + (f"a seat of {say('licence_id')}" if plan["licence_id"] else say("stock_id"))


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None:
        return f"{subject} was made for {after['planned_on']}."
    return f"{subject} failed: {say('problem')}" if after["problem"] and not before["problem"] else None


KIND = Kind(
    name="plans",
    table="plans",
    noun="plan",
    identity=("person_id", "planned_on"),
    fields=(
        Field("person_id", "link", to="people", required=True, is_history=True, edited="when new"),
        Field("planned_on", "day", required=True, label="day", description="The day on which it is carried out."),
        Field(
            "asset_id",
            "link",
            to="assets",
            is_history=True,
            edited="when new",
            refusals=(NOT_AVAILABLE,),
            description="It is held, and lent.",
        ),
        Field("licence_id", "link", to="licences", edited="when new", description="A seat is held, and given."),
        Field("stock_id", "link", to="stock", edited="when new", description="One is held, and handed out."),
        Field(
            "successor_id",
            "link",
            to="people",
            is_history=True,
            description="Who takes over on the person's last day.",
            reverse=Reverse("takes_over", "Takes over from"),
        ),
        Field("due_on", "day", label="due date", description="Of the loan. Blank is for good."),
        Field("problem", "prose", edited="never", description="Why it failed on its day. It then holds nothing."),
    ),
    listed=("person", "planned_on", "asset", "licence", "stock", "successor", "obstacle"),
    computed={"obstacle": Computed("text", _OBSTACLE, "Why it has failed, or would fail as things stand.")},
    order=("planned_on", "id"),
    checks=(
        Check(
            "Plans that cannot be carried out",
            [clause("obstacle", "not_empty")],
            "planned_on",
            rank=3,
            is_rare=True,
            description="Remove each one once it is dealt with.",
        ),
    ),
    screen=Screen(
        titles=("{asset} for {person}", "{licence} for {person}", "{stock} for {person}", "{person} to {successor}")
    ),
    is_named=False,
    has_extra=False,
    in_files=False,
    # A handover would give away a last day that has not been announced.
    own=Own(
        f"{{t}}.person_id = {{me}} AND {{t}}.successor_id IS NULL AND {_WAITS}",
        ("person_id", "planned_on", "asset_id", "licence_id", "stock_id", "due_on"),
    ),
    rules=(
        Invariant(
            "plan_is_one_step",
            "invalid_input",
            "A plan has one of asset, licence, stock and successor, and a due date only with an asset.",
        ),
        Invariant("successor_is_another", "invalid_input", "Nobody can be their own successor."),
        Invariant("asset_is_held_once", "not_available", "The asset is held by another plan already."),
        Invariant("one_planned_seat", "conflict", "A seat of this licence is held for them already."),
        Invariant("one_successor", "conflict", "A successor is planned for them already."),
        Consequence(
            "plan_moves_with_its_day",
            _NEW_DAY,
            """UPDATE plans SET planned_on = day FROM following
               WHERE plans.id = following.id AND planned_on <> day""",
            "moved",
            steps={"following": _FOLLOWING},
            in_undo="for later writes",
        ),
        Consequence(
            "plan_ends_with_its_day",
            _NO_DAY,
            "DELETE FROM plans WHERE id = ANY (ARRAY(SELECT id FROM following WHERE day IS NULL))",
            "called off",
            steps={"following": _FOLLOWING},
        ),
        ends_with("plan_ends_with_person", "person_id", people.LEFT, "called off", among=_WAITS),
    ),
    repeats=Repeats(("person_id", "asset_id", "licence_id"), among=f"{_WAITS} AND {{t}}.stock_id IS NULL"),
    subject=lambda plan, say: f"The plan to {_step(plan, say)}",
    sentence=_sentence,
)
