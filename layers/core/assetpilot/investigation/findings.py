"""What our own phases put into the protocol's open objects."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.propagation import Node, node_of, type_of
from assetpilot.domain.records import NodeType

Count = Annotated[int, Field(ge=0, le=10**12)]
Author = Literal["model", "rules"]


def key_of(node: Node) -> str:
    return f"{type_of(node)}:{abs(node)}"


class Suspect(BaseModel):
    """A node, with what the graph says of it; or, from a direction that names none, a log group."""

    type: NodeType | Literal["log_group"]
    id: int = Field(0, ge=0, le=MAX_ID)
    name: str
    alerting: bool = False
    alerts: Count = Field(0, description="How many nodes are alerting.")
    explains: Count = Field(0, description="How many of them its failure takes down.")
    contradicts: Count = Field(0, description="How many healthy nodes it would have taken down too.")
    impact: Count = 0
    falls_with: list[str] = Field([], description="The other suspects whose failure takes this one down.")

    @property
    def node(self) -> Node | None:
        return None if self.type == "log_group" else node_of(self.type, self.id)

    @property
    def key(self) -> str:
        return f"{self.type}:{self.name if self.node is None else self.id}"[:256]


class Evidence(BaseModel):
    """Copied from what was retrieved, never from what a model wrote."""

    source: Literal["log", "audit"]
    id: str = Field(description="The log event's id, or the audit row's.")
    at: datetime
    where: str = Field(description="The log group, or the record that changed.")
    text: str
    count: int = Field(1, description="How many lines were like this one.")


class Burst(BaseModel):
    """One kind of error."""

    first_at: AwareDatetime
    count: Count


class Change(BaseModel):
    at: AwareDatetime
    kind: Literal["taken_out", "operational", "clerical"]
    in_window: bool


class Facts(Suspect):
    """All that a ranking without a model has to go on."""

    logs_read: bool = False
    errors: Count = 0
    new_errors: list[Burst] = Field([], description="Those that were not there as the window began.")
    changes: list[Change] = []


class Hypothesis(BaseModel):
    id: str
    statement: str
    by: Author
    evidence: list[Evidence]
    facts: Facts


class Plan(BaseModel):
    """A proposal. None of it has been done."""

    summary: str = Field(max_length=2000)
    steps: list[Annotated[str, Field(max_length=1000)]] = Field(min_length=1, max_length=12)
