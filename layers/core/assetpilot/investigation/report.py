"""An investigation as people read it."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.errors import ErrorBody
from assetpilot.domain.propagation import MAX_DEPTH, node_of
from assetpilot.domain.records import NodeRef
from assetpilot.domain.spending import Cost
from assetpilot.investigation.findings import Author, Evidence, Hypothesis, Plan
from assetpilot.investigation.shapes import Lead, Scores, Window
from assetpilot.store import budgets, graph, jobs
from assetpilot.store.jobs import Job
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.impact_report import Contact, ImpactGraph, analyse_with_edges

MOST_CAUSES = 5
IMPACT_LISTED = 100
BY_RULES = "No model was used. The ranking comes from the dependency graph, recent changes and error counts."

Phase = Literal["FRAME", "QUALIFY", "GENERATE", "RANK", "EXECUTE"]


class Brief(BaseModel):
    """What was asked, resolved."""

    alerting: list[NodeRef]
    healthy: list[NodeRef]
    window: Window
    model: str | None
    leads: list[Lead]


class Cause(BaseModel):
    id: str
    node: NodeRef
    score: float = Field(description="From 0 to 1. It orders the causes, and is not a probability.")
    statement: str
    stated_by: Author
    reason: str
    evidence: list[Evidence]


class Report(BaseModel):
    method: Literal["model", "no_model"]
    notes: list[str] = Field(description="How the report was made, and what was not looked at.")
    causes: list[Cause] = Field(description="The likeliest first.")
    impact: ImpactGraph = Field(
        description="If the first cause is down, with any alerting node that it does not explain."
    )
    notify: list[Contact]
    plan: Plan
    handoffs: list[str] = Field(description="What the divers left for a person to check.")


class Investigation(BaseModel):
    id: UUID
    status: Literal["running", "succeeded", "failed"]
    phase: Phase | None = Field(description="While it runs.")
    alerting: list[NodeRef]
    healthy: list[NodeRef]
    window: Window
    model: str | None
    budget_microdollars: int
    cost: Cost
    created_at: datetime
    finished_at: datetime | None
    report: Report | None = None
    error: ErrorBody | None = None


def investigation_of(tx: Transaction, job: Job) -> Investigation:
    result = job.result or {}
    return Investigation(
        **job.request,
        **result,
        id=job.id,
        status="succeeded" if "report" in result else "failed" if result else "running",
        phase=None if result else _phase(jobs.steps(tx, job.id)),
        budget_microdollars=job.money_microdollars,
        cost=budgets.cost(tx, job.id),
        created_at=job.created_at,
        finished_at=job.finished_at,
    )


def hypotheses_in(done: dict[str, Row]) -> list[Hypothesis]:
    return [Hypothesis.model_validate(each) for result in _dives(done) for each in result["hypotheses"]]


def causes_in(done: dict[str, Row]) -> list[Cause]:
    scores = {each.id: each for each in Scores.model_validate(done["rank"]["output"]).scores}
    # Of two that fit as well, the one that takes less down asks less to be believed.
    ranked = sorted(hypotheses_in(done), key=lambda each: (-scores[each.id].score, each.facts.impact, each.id))
    return [
        Cause(
            **dict(scores[each.id]),
            node=NodeRef.model_validate(each.facts.model_dump()),
            statement=each.statement,
            stated_by=each.by,
            evidence=each.evidence,
        )
        for each in ranked[:MOST_CAUSES]
    ]


def write_report(tx: Transaction, brief: Brief, done: dict[str, Row]) -> Report:
    causes = causes_in(done)
    first = causes[0]
    unexplained = [
        each.facts.node
        for each in hypotheses_in(done)
        if each.facts.node and each.facts.alerting and first.id not in (each.id, *each.facts.falls_with)
    ]
    failed = [node_of(first.node.type, first.node.id), *unexplained]
    # A record may have been deleted since.
    failed = [node for node, record in graph.describe(tx, failed).items() if record["id"]]
    impact = analyse_with_edges(tx, failed, MAX_DEPTH, IMPACT_LISTED)
    used_model = any(step["model"] for step in done.values())
    notes = [] if used_model else [BY_RULES]
    notes += dict.fromkeys(note for step in done.values() for note in step["notes"])
    if not any(each.facts.logs_read for each in hypotheses_in(done)):
        notes.append("No logs were read. A node needs log_groups that INVESTIGATION_LOG_GROUPS allows.")
    return Report(
        method="model" if used_model else "no_model",
        notes=notes,
        causes=causes,
        impact=impact,
        notify=impact.people,
        plan=Plan.model_validate(done["execute"]["output"]["plan"]),
        handoffs=[result["handoff"] for result in _dives(done) if result["handoff"]],
    )


def _dives(done: dict[str, Row]) -> list[Row]:
    return [step["output"]["result"] for name, step in done.items() if name.startswith("generate")]


def _phase(done: dict[str, Row]) -> Phase:
    if "qualify" not in done:
        return "QUALIFY" if done else "FRAME"
    if len(_dives(done)) < len(done["frame"]["output"]["directions"]):
        return "GENERATE"
    return "EXECUTE" if "rank" in done else "RANK"
