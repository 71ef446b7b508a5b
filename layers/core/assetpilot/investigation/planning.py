"""EXECUTE, which only proposes."""

import re

from assetpilot.domain.propagation import node_of
from assetpilot.domain.records import OUT_OF_SERVICE
from assetpilot.investigation import prompts
from assetpilot.investigation.context import PhaseContext, tool_spec
from assetpilot.investigation.findings import Plan
from assetpilot.investigation.shapes import ExecuteInput, PlanOutput, ProposalOutput, Selected
from assetpilot.investigation.survey import LOOK_BACK, audit_evidence
from assetpilot.store import graph
from assetpilot.store.recent_changes import recent_changes

# Below this, the graph alone speaks for a cause.
WEAK_SCORE = 0.35


def execute(given: ExecuteInput, context: PhaseContext) -> PlanOutput | ProposalOutput:
    draft = _by_rules(given.selected, context)
    data = {"cause": given.selected.model_dump(), "draft": draft.model_dump()}
    written = context.submitted("EXECUTE", prompts.EXECUTE, tool_spec("submit_plan", Plan), Plan, data)
    plan = (written or draft).model_dump() | {"cause": given.selected.id, "by": "model" if written else "rules"}
    return PlanOutput(plan=plan) if given.mode == "plan_log" else ProposalOutput(proposal=plan)


def _by_rules(selected: Selected, context: PhaseContext) -> Plan:
    name, steps = "the suspect", []
    if named := re.fullmatch(r"(asset|service):([1-9]\d{0,8})", selected.id):
        node = node_of("asset" if named[1] == "asset" else "service", int(named[2]))
        with context.db.snapshot() as tx:
            record = graph.describe(tx, [node])[node]
            _, owners = graph.people_to_notify(tx, [node], 1, 1)
            changes = recent_changes(tx, [node], context.clock.now() - LOOK_BACK, 1).get(node, [])
        name = record["name"] or name
        steps += [f"Call {owner['name']}, who looks after {name}." for owner in owners]
        if record["status"] in OUT_OF_SERVICE:
            steps.append(f"{name} is marked {record['status']}. If it is really out, bring it back or fail over.")
        for row in changes:
            steps.append(
                f"Review its latest change, and reverse it if it fits: {audit_evidence(name, row).text}."[:1000]
            )
    doubt = " The evidence is weak, so check the other candidates too." if selected.score < WEAK_SCORE else ""
    steps = [
        f"Confirm that {name} is unhealthy.{doubt}",
        *steps,
        f"Restore {name}, or move what depends on it elsewhere.",
        "Check that the alerting nodes recover, and tell the people affected.",
    ]
    return Plan(summary=selected.content[:2000], steps=steps)
