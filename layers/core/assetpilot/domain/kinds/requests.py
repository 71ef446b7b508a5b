from assetpilot.domain.kind_parts import Check, Computed, Own, Reverse, Screen
from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import After, Consequence, Invariant, ends_with
from assetpilot.domain.where import clause, from_today

WISHES = ("equipment", "licence")
"""The types that need approval. The others report something about an asset that the person holds."""
TYPES = {"equipment": (), "licence": ("License",), "repair": (), "lost": (), "return": ()}
PENDING = ("open", "approved")
STATUSES = (*PENDING, "denied", "fulfilled", "withdrawn")
PATIENCE_DAYS = 7

_IS_UNANSWERED_WISH = f"{{t}}.status = 'open' AND {{t}}.type IN {WISHES}"
_WAITS_FOR = f"""CASE WHEN {{t}}.status = 'open' AND {{t}}.approver_id IS NOT NULL THEN 'manager'
                      WHEN {{t}}.status IN {PENDING} THEN 'IT' END"""
_OF_ME_OR_A_REPORT = "{t}.person_id = ANY (ARRAY(SELECT id FROM people WHERE id = {me} OR manager_id = {me}))"
_REPORTS = {"repair": "fault", "lost": "loss", "return": "return"}


def approver_of(person_id: str) -> str:
    """SQL for the manager who answers that person's wishes. It is NULL where IT does."""
    has_left = people.LEFT.holds_for("CAST(manager.retired_on AS text)")
    return f"""(SELECT manager.id FROM people asker JOIN people manager ON manager.id = asker.manager_id
                WHERE asker.id = {person_id} AND manager.id <> asker.id AND ({has_left}) IS NOT TRUE)"""


# Few requests are unanswered at a time, so all are looked at, whichever record woke the rule.
_FOLLOW_MANAGER = f"""UPDATE {{table}} {{t}} SET approver_id = {approver_of("{t}.person_id")}
    WHERE {_IS_UNANSWERED_WISH} AND {{t}}.approver_id IS DISTINCT FROM {approver_of("{t}.person_id")}"""
_WITHDRAWN = """status = 'withdrawn', closed_at = {now}, outcome = 'They have left.',
    approver_id = CASE WHEN {t}.status <> 'open' THEN {t}.approver_id END"""


def _subject(request: State, say: Say) -> str:
    if request["type"] in WISHES:
        return f"The request of {say('person_id')} for {request['item']}"
    return f"The {_REPORTS[request['type']]} of {say('asset_id')} that {say('person_id')} reported"


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before is None:
        return f"{subject} was filed."
    if before["status"] != after["status"]:
        return f"{subject} was {'reopened' if after['status'] == 'open' else after['status']}."
    return None


_FIELDS = (
    Field("person_id", "link", to="people", required=True, is_history=True, edited="never", reverse=Reverse(None)),
    Field("type", "choice", choices=TYPES, required=True, edited="never"),
    Field("item", edited="never", description="What is wanted, in the person's own words."),
    Field(
        "asset_id",
        "link",
        to="assets",
        is_history=True,
        edited="never",
        reverse=Reverse(None),
        description="The one of theirs that it is about.",
    ),
    Field("reason", "prose", edited="never"),
    Field("status", "choice", choices=dict.fromkeys(STATUSES, ()), default="open", edited="never"),
    Field(
        "approver_id",
        "link",
        to="people",
        is_history=True,
        gives_nothing=True,
        edited="never",
        reverse=Reverse(None, "Requests as approver"),
        description="The manager who is to answer, and then whoever did.",
    ),
    Field("requested_at", "moment", is_stamp=True, edited="never", screen_label="Requested"),
    Field("requested_by", edited="never", description="Who filed it."),
    Field("answered_at", "moment", is_stamp=True, edited="never", screen_label="Answered"),
    Field("answered_by", edited="never", description="Who approved or denied it."),
    Field("answer", "prose", edited="never", description="Their reason."),
    Field("closed_at", "moment", is_stamp=True, edited="never", screen_label="Closed"),
    Field("closed_by", edited="never"),
    Field("outcome", "prose", edited="never", description="What was done, or why it was withdrawn."),
    Field(
        "given_id",
        "link",
        to="assets",
        is_history=True,
        edited="never",
        reverse=Reverse(None, "Requests that it fulfilled"),
        description="The asset that was lent for it.",
    ),
)

KIND = Kind(
    name="requests",
    table="requests",
    noun="request",
    identity=("person_id", "type", "item", "asset_id"),
    fields=(*_FIELDS, Field("notes", "prose", description="IT's own. No employee sees them.")),
    listed=("person", "type", "item", "asset", "status", "approver", "reason", "requested_at"),
    computed={"waits_for": Computed("text", _WAITS_FOR, "manager or IT. Blank once it is closed.", (), False)},
    order=("-id",),
    checks=(
        Check("Requests that wait for IT", [clause("waits_for", "eq", "IT")], "requested_at", rank=1, is_rare=True),
        Check(
            "Requests that a manager has not answered",
            [clause("waits_for", "eq", "manager"), clause("requested_at", "lt", from_today(-PATIENCE_DAYS))],
            "requested_at",
            rank=7,
            is_rare=True,
            description=f"They are over {PATIENCE_DAYS} days old. IT may answer in the manager's place.",
        ),
    ),
    screen=Screen(titles=("{item} for {person}", "{type}: {asset}")),
    has_extra=False,
    in_files=False,
    operations="create_request and answer_request",
    own=Own(
        _OF_ME_OR_A_REPORT,
        tuple(each.column for each in _FIELDS),
        ("waits_for",),
        is_written=True,
        takes_files="{t}.person_id = {me}",
    ),
    rules=(
        Invariant("request_says_what", "invalid_input", "A wish names an item, and a report names an asset."),
        # A leaver's loans stay open, so IT still has to act on a loss or a return that they reported.
        ends_with(
            "request_ends_with_person",
            "person_id",
            people.LEFT,
            "withdrawn",
            among=f"{{t}}.status IN {PENDING} AND {{t}}.type NOT IN ('lost', 'return')",
            setting=_WITHDRAWN,
        ),
        Consequence(
            "request_follows_manager",
            (
                After("manager_id", table="people"),
                After("retired_on", table="people"),
                After("person_id", "old IS NOT NULL"),
                After("status", "new = 'open' AND old IS NOT NULL"),
            ),
            _FOLLOW_MANAGER,
            "given another approver",
            in_undo="always",
        ),
    ),
    subject=_subject,
    sentence=_sentence,
)
