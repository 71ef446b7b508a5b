"""Routes on the redundancy groups of one asset or service. Each member is also a record of the kind `dependencies`."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, RecordId, TheCaller, TheInstallation
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import Caller
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.records import Bounded, NodeType
from assetpilot.inventory.edit import WriteContext
from assetpilot.inventory.regrouping import GroupChange, regroup
from assetpilot.inventory.writing import Json, Write, write
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.inventory import graph, groups, subgraphs
from assetpilot.store.inventory.references import NODE_KINDS, require
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.answers.impact_report import GraphNode
from assetpilot.tools.answers.unknowns import Unknowns

MOST_GROUPS = MOST_MEMBERS = 100

router = APIRouter(tags=["impact"])


class GroupMember(GraphNode):
    dependency: int = Field(description="The id of the dependency that makes it one.")
    unavailable: str | None = Field(description="Why it does not count as up.")
    is_also_required: bool = Field(description="Another dependency needs it outright, so nothing stands in for it.")


class RedundancyGroup(BaseModel):
    name: str
    min_up: int
    up: int = Field(description="Members that are not unavailable.")
    members: Bounded[GroupMember]


class Regrouped(BaseModel):
    change_id: UUID | None = Field(None, description="What undo takes. Null if nothing changed.")
    warnings: list[str]


def _may_regroup(caller: Caller) -> None:
    caller.require_operator("change a redundancy group")


@router.get("/groups/{type}/{id}")
def list_groups(installation: TheInstallation, type: NodeType, id: RecordId) -> Data[Bounded[RedundancyGroup]]:
    """The first 100 redundancy groups of an asset or a service, each with its first 100 members."""
    with installation.db.slow_snapshot() as tx:
        require(tx, NODE_KINDS[type], id)
        found = groups.of_source(tx, node_of(type, id))
        return Data(data=Bounded[RedundancyGroup](total=len(found), items=_described(tx, found[:MOST_GROUPS])))


def _described(tx: Transaction, found: list[Row]) -> list[RedundancyGroup]:
    if not found:
        return []
    nodes = {member["node"] for group in found for member in group["members"]}
    standing = subgraphs.Standing(tx, nodes)
    out = subgraphs.upstream(tx, nodes, standing).out_of_service if standing.statuses else frozenset()
    listed = {member["node"] for group in found for member in group["members"][:MOST_MEMBERS]}
    records, away = graph.describe(tx, listed), sorted(listed & out)
    reasons = {node: each.reason for node, each in zip(away, Unknowns(tx, standing).unavailable(away), strict=True)}
    return [
        RedundancyGroup(
            name=group["name"],
            min_up=group["min_up"],
            up=sum(member["node"] not in out for member in group["members"]),
            members=Bounded[GroupMember](
                total=len(group["members"]),
                items=[
                    GroupMember(**member, **records[member["node"]], unavailable=reasons.get(member["node"]))
                    for member in group["members"][:MOST_MEMBERS]
                ],
            ),
        )
        for group in found
    ]


@router.patch("/groups/{type}/{id}")
@admits(_may_regroup)
@takes_body(RECORDS)
def edit_group(
    installation: TheInstallation,
    caller: TheCaller,
    type: NodeType,
    id: RecordId,
    body: GroupChange,
    idempotency_key: IdempotencyHeader = None,
) -> Data[Regrouped]:
    """Adds and removes members of one group, and sets its quorum and its name, as one change that can be undone."""

    def work(tx: Transaction, _: object) -> Json:
        require(tx, NODE_KINDS[type], id)
        context = WriteContext(tx, BY_NAME["dependencies"], caller, installation.clock)
        return {"warnings": regroup(context, node_of(type, id), body)}

    request = ["regroup", type, id, body.model_dump()]
    receipt = IdempotencyKey(caller.id, idempotency_key, request) if idempotency_key else None
    done = write(installation.db, Write(caller, "edit", installation.clock.local_now()), work, receipt)
    return Data(data=Regrouped(**done))
