"""EXECUTE, which only proposes."""

import re
from collections.abc import Sequence

from assetpilot.domain.graph.propagation import Node, node_of
from assetpilot.domain.records import OUT_OF_SERVICE
from assetpilot.domain.wording import listing
from assetpilot.investigation import prompts
from assetpilot.investigation.changes import happenings
from assetpilot.investigation.context import PhaseContext, tool_spec
from assetpilot.investigation.findings import Facts, Plan
from assetpilot.investigation.rules import weightiest_change
from assetpilot.investigation.shapes import ExecuteInput, PlanOutput, ProposalOutput, Selected
from assetpilot.investigation.verdict import Verdict
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.responsibility import responsibility_for
from assetpilot.store.transaction import Transaction

# Below this, the graph alone speaks for a cause.
WEAK_SCORE = 0.35


def execute(
    given: ExecuteInput, context: PhaseContext, suspects: Sequence[Facts] = (), verdict: Verdict | None = None
) -> PlanOutput | ProposalOutput:
    """A whole investigation also knows all the suspects, and its verdict."""
    if verdict and verdict.word == "nothing_found":
        checks = Plan(summary=verdict.summary, steps=verdict.next_checks)
        return PlanOutput(plan=checks.model_dump() | {"cause": None, "by": "rules"})
    draft = _by_rules(given.selected, context, suspects, verdict)
    data = {"cause": given.selected.model_dump(), "draft": draft.model_dump()}
    data |= {"verdict": {"is": verdict.word, "summary": verdict.summary}} if verdict else {}
    written = context.submitted("EXECUTE", prompts.EXECUTE, tool_spec("submit_plan", Plan), Plan, data)
    plan = (written or draft).model_dump() | {"cause": given.selected.id, "by": "model" if written else "rules"}
    return PlanOutput(plan=plan) if given.mode == "plan_log" else ProposalOutput(proposal=plan)


def _by_rules(selected: Selected, context: PhaseContext, suspects: Sequence[Facts], verdict: Verdict | None) -> Plan:
    name, steps = "the suspect", []
    if named := re.fullmatch(r"(asset|service):([1-9]\d{0,8})", selected.id):
        node = node_of("asset" if named[1] == "asset" else "service", int(named[2]))
        with context.db.snapshot() as tx:
            record = graph.describe(tx, [node])[node]
            owners = responsibility_for(tx, [node], most_people=1, most_named=0).people["items"]
            change = _change_of(tx, node, suspects, context)
        name = record["name"] or name
        steps += [f"Call {owner['name']}, who looks after {name}." for owner in owners]
        if not owners:
            steps.append(f"Nobody is recorded as looking after {name}. Find out who does.")
        if record["status"] in OUT_OF_SERVICE:
            steps.append(f"{name} is marked {record['status']}. If it is really out, bring it back or fail over.")
        if change:
            steps.append(f"Review the change that fits best, and reverse it if it is to blame: {change}.")
    if verdict is None:
        doubt = " The evidence is weak, so check the other candidates too." if selected.score < WEAK_SCORE else ""
        first = [f"Confirm that {name} is unhealthy.{doubt}"]
    elif verdict.word == "clear":
        first = [f"Confirm that {name} is unhealthy."]
    else:
        first = [f"The cause is not settled. {verdict.next_checks[0]}"]
        steps = [f"If it is {name}: {step}" for step in steps]
        name = "the one that failed"
    if out := [each.name for each in suspects if each.out_of_service and each.weakens and each.key != selected.id]:
        steps.append(f"Redundancy is short, with {listing(out)} out of service. See whether the rest carry the load.")
    steps = [
        *first,
        *steps,
        f"Restore {name}, or move what depends on it elsewhere.",
        "Check that the alerting nodes recover, and tell the people affected.",
    ]
    return Plan(summary=selected.content[:2000], steps=[step[:1000] for step in steps])


def _change_of(tx: Transaction, node: Node, suspects: Sequence[Facts], context: PhaseContext) -> str | None:
    if facts := next((each for each in suspects if each.node == node), None):
        return change.text if (change := weightiest_change(facts, suspects)) else None
    now = context.clock.now()
    return next((seen.text for _, seen in happenings(tx, [node], now, now).get(node, ())), None)
