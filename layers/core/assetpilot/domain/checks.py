"""A check as it is stored, and what running it can come to."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel

from assetpilot.domain.errors import invalid_fields, printable, validated
from assetpilot.domain.kind_parts import Check, Urgency
from assetpilot.domain.kinds import BY_NAME, BY_RANK, checks
from assetpilot.domain.kinds.declaration import Kind, State
from assetpilot.domain.where import Clause, Where, field_key

MAX_CHECKS = 100
DEFINING_COLUMNS = ("name", "of_kind", "conditions", "description", "sort", "shown_at_zero")

CheckState = Literal["failing", "passing", "unknown", "broken", "off"]

SHIPPED = {check.title: (kind, check) for kind in BY_RANK for check in kind.checks}
# A check of checks would have to run itself.
_CHECKABLE = [kind for kind in BY_NAME.values() if kind is not checks.KIND]


class _Conditions(BaseModel):
    where: Where


@dataclass(frozen=True)
class SavedCheck:
    id: int
    name: str
    of_kind: str
    conditions: list[dict[str, Any]]
    description: str | None
    sort: str | None
    enabled: bool
    shown_at_zero: bool
    urgency: Urgency = "soon"
    shipped_as: str | None = None

    @property
    def declared(self) -> Check | None:
        return SHIPPED[self.shipped_as][1] if self.shipped_as in SHIPPED else None

    def kind(self) -> Kind:
        return checkable_kind(self.of_kind)

    def where(self) -> tuple[Clause, ...]:
        return read_conditions(self.conditions)


def read_conditions(stored: object) -> tuple[Clause, ...]:
    return tuple(validated(_Conditions, {"where": stored}).where)


def checkable_kind(name: str) -> Kind:
    key = field_key(name).replace("license", "licence")
    for kind in _CHECKABLE:
        if key in map(field_key, (kind.name, kind.noun, kind.table)):
            return kind
    known = ", ".join(kind.name for kind in _CHECKABLE)
    raise invalid_fields([("of_kind", f'"{printable(name)}" is not one of {known}')])


def as_record(kind: Kind, check: Check) -> dict[str, Any]:
    return {
        "name": check.title,
        "of_kind": kind.name,
        "conditions": [each.as_given() for each in check.where],
        "description": check.description,
        "sort": check.sort,
        "shown_at_zero": not check.is_rare,
    }


def fingerprint(record: State) -> str:
    """Tells whether a check is still as it was shipped. Its urgency, or switching it off, makes no difference."""
    defining = json.dumps([record[column] for column in DEFINING_COLUMNS], sort_keys=True)
    return sha256(defining.encode()).hexdigest()[:16]
