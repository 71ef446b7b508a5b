"""A dependency as a record of its own."""

from pydantic import BaseModel

from assetpilot.domain.records import DependencyKind, NodeRef


class Dependency(BaseModel):
    id: int
    source: NodeRef
    target: NodeRef
    kind: DependencyKind
    group: str | None
    min_up: int | None
