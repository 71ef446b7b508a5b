from assetpilot.domain.holdings import awaits_answer, is_held, is_open_dispute
from assetpilot.domain.kind_parts import Check, Computed, Own, Reverse, Screen
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import Invariant
from assetpilot.domain.shapes import as_named
from assetpilot.domain.where import clause

AWAITED, IS_DISPUTED = clause("awaits_answer", "eq", True), clause("open_dispute", "eq", True)
_THEN = "As it was recorded at the time."


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    person, asset = say("person_id"), say("asset_id")
    if before and after["message"] == "failed" != before["message"]:
        return f"The question about {asset} could not be delivered to {person}."
    if before and before["answer"] == after["answer"]:
        return None
    if after["answer"] == "have":
        return f"{person} confirmed having {asset}."
    if after["answer"] == "dispute":
        return f"{person} disputed {asset}" + (f": {say('notes')}." if after["notes"] else ".")
    return None if before else f"{person} was asked to confirm {asset}."


KIND = Kind(
    name="confirmations",
    table="confirmations",
    noun="confirmation",
    identity=("asset_id", "person_id"),
    part_of="round_id",
    fields=(
        Field(
            "round_id",
            "link",
            to="confirmation_rounds",
            edited="never",
            description="Blank for an answer that nobody asked for.",
        ),
        Field(
            "person_id",
            "link",
            to="people",
            is_history=True,
            gives_nothing=True,
            edited="never",
            reverse=Reverse("to_confirm", where=lambda today: [AWAITED], shape=as_named("id", "tag", "asset_name")),
        ),
        Field(
            "asset_id",
            "link",
            to="assets",
            is_history=True,
            gives_nothing=True,
            edited="never",
            reverse=Reverse(
                "disputes", where=lambda today: [IS_DISPUTED], shape=as_named("id", "person_name", "notes")
            ),
        ),
        Field("person_name", edited="never", description=_THEN),
        Field("email", is_code=True, edited="never", description=_THEN),
        Field("tag", is_code=True, edited="never", description=_THEN),
        Field("asset_name", edited="never", description=_THEN),
        Field("serial", is_code=True, edited="never", description=_THEN),
        Field("asked_at", "moment", is_stamp=True, edited="never", screen_label="Asked"),
        Field(
            "message",
            "choice",
            choices=dict.fromkeys(("sent", "no_email", "no_channel", "failed"), ()),
            edited="never",
            description="Whether the question was handed to a channel, why not, or that its delivery failed.",
        ),
        Field(
            "answer",
            "choice",
            choices=dict.fromkeys(("no_answer", "have", "dispute"), ()),
            default="no_answer",
            edited="never",
        ),
        Field("answered_at", "moment", is_stamp=True, edited="never", screen_label="Answered"),
        Field("notes", "prose", edited="never", description="The holder's own words."),
        Field("resolution", "prose", description="What became of a dispute. It ends it, and the holder can read it."),
    ),
    listed=(
        *("round", "person_name", "email", "tag", "asset_name", "serial"),
        *("asked_at", "message", "answer", "answered_at", "notes"),
    ),
    computed={
        "awaits_answer": Computed("boolean", awaits_answer("{t}"), "Unanswered, in an open round, and still held."),
        "open_dispute": Computed("boolean", is_open_dispute("{t}"), "Disputed, with no resolution, and still held."),
        "still_held": Computed("boolean", is_held("{t}"), "The inventory has this person as its holder today."),
    },
    checks=(
        Check(
            "Disputed holdings",
            [IS_DISPUTED],
            rank=3,
            is_rare=True,
            description="The holder says that the record is wrong. Correct the asset, or write a resolution.",
        ),
    ),
    screen=Screen(
        titles=("{tag} with {person_name}",), related_columns=("asset", "person", "round", "answer", "answered_at")
    ),
    has_extra=False,
    operations="ask_holders and confirm_holding",
    in_files=False,
    own=Own(
        "{t}.person_id = {me}",
        (
            *("round_id", "person_id", "asset_id", "tag", "asset_name", "serial"),
            *("asked_at", "answer", "answered_at", "notes", "resolution"),
        ),
        computed=("awaits_answer", "open_dispute", "still_held"),
        is_written=True,
    ),
    rules=(Invariant("closed_round_is_final", "conflict", "The answers of a closed round cannot change."),),
    subject=lambda each, say: f"The confirmation of {say('asset_id')} by {say('person_id')}",
    sentence=_sentence,
)
