from assetpilot.domain.kind_parts import Computed, Own, counted
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

RESULTS = {
    "confirmed": "answer = 'have'",
    "disputed": "answer = 'dispute'",
    "silent": "answer = 'no_answer' AND message = 'sent'",
    "unreached": "answer = 'no_answer' AND message <> 'sent'",
}
"""Each of a round's confirmations is in exactly one of these."""


def _counted(result: str, description: str) -> Computed:
    return counted(f"confirmations WHERE round_id = {{t}}.id AND {RESULTS[result]}", description)


KIND = Kind(
    name="confirmation_rounds",
    table="confirmation_rounds",
    noun="confirmation round",
    fields=(
        Field("name", required=True, edited="never"),
        Field("status", "choice", choices={"open": (), "closed": ()}, default="open", edited="never"),
        Field("scope", "prose", edited="never", description="Who was asked, and what was left out."),
        Field("asked_at", "moment", is_stamp=True, edited="never", screen_label="Asked"),
        Field("reminded_at", "moment", is_stamp=True, edited="never", screen_label="Last reminded"),
        Field("closed_at", "moment", is_stamp=True, edited="never", screen_label="Closed"),
        Field("notes", "prose"),
    ),
    listed=("name", "status", "asked_at", *RESULTS),
    computed={
        "confirmed": _counted("confirmed", "Assets that their holders say they have."),
        "disputed": _counted("disputed", "Assets that their holders dispute."),
        "silent": _counted("silent", "Assets with no answer, though a message was sent."),
        "unreached": _counted("unreached", "Assets with no answer, whose holder no message could reach."),
    },
    is_named=False,
    has_extra=False,
    operations="ask_holders",
    in_files=False,
    own=Own("{t}.id IN (SELECT round_id FROM confirmations WHERE person_id = {me})", ("name", "status")),
    rules=(Invariant("confirmation_rounds_name_key", "conflict", "Another round has this name."),),
    subject=lambda each, say: f"The confirmation round {each['name']}",
)
