"""An investigation as people read it."""

from datetime import UTC, datetime
from itertools import zip_longest
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.errors import ErrorBody
from assetpilot.domain.graph.propagation import node_of
from assetpilot.domain.records import NodeRef
from assetpilot.domain.sentences import PartsOfEach, advice, parts_of_each, with_parts
from assetpilot.domain.spending import Cost
from assetpilot.domain.wording import listing
from assetpilot.investigation.findings import Author, Evidence, Facts, Hypothesis, Plan
from assetpilot.investigation.metrics.evidence import evidence_id, thinned, usual
from assetpilot.investigation.metrics.series import Series
from assetpilot.investigation.shapes import Lead, Scored, Scores, Window
from assetpilot.investigation.verdict import Verdict, Word, verdict_on
from assetpilot.store.incidents import incident_rows
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.jobs import budgets, investigation_jobs, series
from assetpilot.store.jobs.investigation_jobs import Job
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.answers.impact_report import Contact, ImpactGraph, analyse_with_edges
from assetpilot.tools.answers.unknowns import Unknowns

MOST_CAUSES = 5
IMPACT_LISTED = 100
MOST_CHARTS, CHART_POINTS = 12, 120
BY_RULES = "No model was used. The ranking comes from the dependency graph, changes, logs, metrics and traces."

Phase = Literal["FRAME", "QUALIFY", "GENERATE", "RANK", "EXECUTE"]


class Brief(BaseModel):
    """What was asked, resolved."""

    alerting: list[NodeRef]
    healthy: list[NodeRef]
    window: Window
    model: str | None
    leads: list[Lead]
    notes: list[str] = []
    incident_id: int | None = None


class Cause(BaseModel):
    id: str
    node: NodeRef
    score: float = Field(description="From 0 to 1. It orders the causes, and is not a probability.")
    statement: str
    stated_by: Author
    reason: str
    evidence: list[Evidence]
    tied: bool = Field(False, description="The evidence cannot tell it from the first cause, or the first from it.")


class Chart(BaseModel):
    id: str = Field(description="As in the evidence that it shows.")
    node: NodeRef
    metric: str
    normal: float | None
    onset: datetime | None
    points: list[tuple[datetime, float]]


class Report(BaseModel):
    verdict: Word | None = Field(
        None, description="How far the first cause stands out. Unless it is `clear`, the causes are guesses."
    )
    summary: str = ""
    next_checks: list[str] = Field([], description="What would settle a verdict that is not clear.")
    method: Literal["model", "no_model"]
    notes: list[str] = Field(description="How the report was made, and what was not looked at.")
    note_parts: PartsOfEach = []
    causes: list[Cause] = Field(description="The likeliest first.")
    impact: ImpactGraph = Field(
        description="If the first cause is down, with any alerting node that it does not explain."
    )
    notify: list[Contact]
    plan: Plan
    handoffs: list[str] = Field(description="What the divers left for a person to check.")
    charts: list[Chart] = Field([], description="The series that the evidence rests on.")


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
    incident_id: int | None = None
    report: Report | None = None
    error: ErrorBody | None = None


def investigation_of(tx: Transaction, job: Job) -> Investigation:
    result, request = job.result or {}, job.request
    if request.get("incident_id"):
        request = request | {"incident_id": incident_rows.incident_of(tx, job.id)}
    return Investigation(
        **request,
        **result,
        id=job.id,
        status="succeeded" if "report" in result else "failed" if result else "running",
        phase=None if result else _phase(investigation_jobs.steps(tx, job.id)),
        budget_microdollars=job.money_microdollars,
        cost=budgets.cost(tx, job.id),
        created_at=job.created_at,
        finished_at=job.finished_at,
    )


def hypotheses_in(done: dict[str, Row]) -> list[Hypothesis]:
    return [Hypothesis.model_validate(each) for result in _dives(done) for each in result["hypotheses"]]


def conclusion_in(done: dict[str, Row]) -> tuple[list[Cause], Verdict]:
    ranked = ranked_in(done)
    verdict = verdict_on([each.facts for each, _ in ranked], [scored.score for _, scored in ranked])
    causes = [
        Cause(
            **dict(scored),
            tied=each.facts.key in verdict.tied,
            node=NodeRef.model_validate(each.facts.model_dump()),
            statement=each.statement,
            stated_by=each.by,
            evidence=each.evidence,
        )
        for each, scored in ranked[:MOST_CAUSES]
    ]
    return causes, verdict


def ranked_in(done: dict[str, Row]) -> list[tuple[Hypothesis, Scored]]:
    scores = {each.id: each for each in Scores.model_validate(done["rank"]["output"]).scores}
    # Of two that fit as well, the one that takes less down asks less to be believed.
    ranked = sorted(hypotheses_in(done), key=lambda each: (-scores[each.id].score, each.facts.impact, each.id))
    return [(each, scores[each.id]) for each in ranked]


def write_report(tx: Transaction, brief: Brief, done: dict[str, Row], job_id: UUID) -> Report:
    causes, verdict = conclusion_in(done)
    first = causes[0]
    unexplained = [
        each.facts.node
        for each in hypotheses_in(done)
        if each.facts.node and each.facts.alerting and first.id not in (each.id, *each.facts.falls_with)
    ]
    failed = [node_of(first.node.type, first.node.id), *unexplained]
    # A record may have been deleted since.
    failed = [node for node, record in graph.describe(tx, failed).items() if record["id"]]
    impact = analyse_with_edges(tx, failed, None, IMPACT_LISTED)
    used_model = any(step["model"] for step in done.values())
    notes = [] if used_model else [BY_RULES]
    notes += brief.notes
    notes += dict.fromkeys(note for step in done.values() for note in _notes_of(step))
    alerting = [each.facts.node for each in hypotheses_in(done) if each.facts.node and each.facts.alerting]
    alerting = [node for node, record in graph.describe(tx, alerting).items() if record["id"]]
    standing = subgraphs.Standing(tx, alerting)
    notes += Unknowns(tx, standing).about_causes(subgraphs.upstream(tx, alerting, standing), alerting)
    suspects = [each.facts for each in hypotheses_in(done)]
    if not any(facts.measured for facts in suspects):
        notes.append(
            "No metrics were read. Give a file, or name a node's series" + advice("see_setting", "metric_series") + "."
        )
    elif blind := [cause.node.name for cause in causes if not _has_metrics(cause, suspects)]:
        notes.append(f"There are no metrics for {listing(blind)}.")
    if not any(facts.logs_read or facts.logs_failed for facts in suspects):
        allowed = advice("see_setting", "log_groups, within INVESTIGATION_LOG_GROUPS")
        notes.append("No logs were read. Give a file, or name a node's log groups that may be read" + allowed + ".")
    return Report(
        verdict=verdict.word,
        summary=verdict.summary,
        next_checks=verdict.next_checks,
        charts=_charts(tx, job_id, brief.window, causes, suspects),
        method="model" if used_model else "no_model",
        notes=notes,
        note_parts=parts_of_each(notes),
        causes=causes,
        impact=impact,
        notify=impact.people,
        plan=Plan.model_validate(done["execute"]["output"]["plan"]),
        handoffs=[result["handoff"] for result in _dives(done) if result["handoff"]],
    )


def _notes_of(step: Row) -> list[str]:
    """A step that an earlier release stored has no parts."""
    return [with_parts(note, parts) for note, parts in zip_longest(step["notes"], step.get("note_parts", ()))]


def _has_metrics(cause: Cause, suspects: list[Facts]) -> bool:
    """Whether they could be read or not."""
    measured = (facts.measured for facts in suspects if facts.key == cause.id)
    return any(each and (each.series or each.unread) for each in measured)


def _charts(tx: Transaction, job_id: UUID, window: Window, causes: list[Cause], suspects: list[Facts]) -> list[Chart]:
    """The first cause's and the symptoms, and then the others'."""
    places = {cause.id: place for place, cause in enumerate(causes)}
    shown = [facts for facts in suspects if facts.measured and facts.node and (facts.alerting or facts.key in places)]
    shown.sort(key=lambda facts: (places.get(facts.key) != 0, not facts.alerting, places.get(facts.key, 0)))
    stored = (Series(*each) for each in series.of_job(tx, job_id, [facts.node or 0 for facts in shown]))
    by_id = {evidence_id(each.node, each.metric): each for each in stored}
    first, last = (window.start - (window.end - window.start)).timestamp(), window.end.timestamp()
    return [
        Chart(
            id=seen.id,
            node=NodeRef.model_validate(facts.model_dump()),
            metric=each.metric,
            normal=usual(each, window),
            onset=seen.at,
            points=[
                (datetime.fromtimestamp(at, UTC), value)
                for at, value in thinned([point for point in each.points if first <= point[0] <= last], CHART_POINTS)
            ],
        )
        for facts in shown
        if facts.measured
        for seen in facts.measured.evidence
        if (each := by_id.get(seen.id))
    ][:MOST_CHARTS]


def _dives(done: dict[str, Row]) -> list[Row]:
    return [step["output"]["result"] for name, step in done.items() if name.startswith("generate")]


def _phase(done: dict[str, Row]) -> Phase:
    if "qualify" not in done:
        return "QUALIFY" if done else "FRAME"
    if len(_dives(done)) < len(done["frame"]["output"]["directions"]):
        return "GENERATE"
    return "EXECUTE" if "rank" in done else "RANK"
