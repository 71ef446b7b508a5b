"""The record that a prompt is about, which the server looks up so that the asker need not spell it out."""

import json
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import no_such_record
from assetpilot.domain.fields import MAX_ID, WHOLE
from assetpilot.domain.kinds import BY_NAME, keys_of
from assetpilot.domain.questions import Question
from assetpilot.domain.runs import SUBJECT_HEADING, Block
from assetpilot.domain.titles import fields_in_titles
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Search
from assetpilot.store.access.confinement import confined
from assetpilot.store.inventory.references import ASSET, LOCATION, PERSON, SERVICE
from assetpilot.store.transaction import Transaction
from assetpilot.tools.inputs.kinds import KindName

# Tools take these by name, so a bare number could be a serial or an employee number.
_FOUND_BY_NAME = {kind.table for kind in (ASSET, LOCATION, PERSON, SERVICE)}


class Subject(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: KindName
    id: Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]


def described(tx: Transaction, subject: Subject, caller: Caller, clock: Clock) -> Block:
    """Only what names the record, as far as the caller may see it. As JSON, so that it cannot pass for our words."""
    kind = BY_NAME[subject.kind]
    with confined(tx, caller):
        search = Search(tx, kind, clock, Question(where=(clause("id", "eq", subject.id),)))
        naming = [
            name for name in dict.fromkeys([*fields_in_titles(kind), *keys_of(kind)]) if search.columns.find(name)
        ]
        rows = search.rows(["id", *naming], 1)
    if not rows:
        raise no_such_record(kind.noun, subject.id)
    reference = f"id:{subject.id}" if kind.table in _FOUND_BY_NAME else str(subject.id)
    names = {name: value for name, value in rows[0].items() if value is not None}
    record = {"kind": kind.name, "reference": reference, "record": names}
    return {"type": "text", "text": SUBJECT_HEADING + json.dumps(record, ensure_ascii=False)}
