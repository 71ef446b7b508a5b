from assetpilot.domain.kind_parts import Reverse, Screen
from assetpilot.domain.kinds.declaration import Field, Kind, Say, State
from assetpilot.domain.rules import Invariant


def _record(settlement: State, say: Say) -> str:
    return say("asset_id" if settlement["asset_id"] else "person_id")


def _sentence(before: State | None, after: State, subject: str, say: Say) -> str | None:
    if before:
        return None
    outcome = "was accepted" if after["winner"] == "source" else "was set aside"
    return f"What {say('source')} says of {_record(after, say)}'s {say('field')} {outcome}."


KIND = Kind(
    name="settlements",
    table="settlements",
    noun="settlement",
    identity=("asset_id", "person_id", "field"),
    fields=(
        Field("asset_id", "link", to="assets", is_history=True, edited="never", reverse=Reverse(None)),
        Field(
            "person_id", "link", to="people", is_history=True, gives_nothing=True, edited="never", reverse=Reverse(None)
        ),
        Field("field", edited="never"),
        Field("source", edited="never"),
        Field("winner", "choice", choices={"source": (), "inventory": ()}, edited="never"),
        Field("discrepancy", "whole", edited="never", public=False),
    ),
    screen=Screen(titles=("{asset}: {field}", "{person}: {field}")),
    is_named=False,
    has_extra=False,
    operations="settle_discrepancies",
    in_files=False,
    rules=(Invariant("settled_once", "conflict", "Somebody has just settled this discrepancy."),),
    subject=lambda settlement, say: f"The settlement of {_record(settlement, say)}'s {say('field')}",
    sentence=_sentence,
)
