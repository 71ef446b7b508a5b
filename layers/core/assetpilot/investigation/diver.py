"""GENERATE: a diver surveys its direction's suspects and, given a model, reads on in a context of its own."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable, validated
from assetpilot.domain.fields import Text
from assetpilot.domain.wording import count
from assetpilot.investigation import prompts
from assetpilot.investigation.context import MAX_TOKENS, PhaseContext, calls_of, data_message, tool_spec
from assetpilot.investigation.findings import Facts, Hypothesis
from assetpilot.investigation.folding import most_telling
from assetpilot.investigation.logs import LogReader
from assetpilot.investigation.shapes import ActionInput, ActionOutput, Direction, DiveResult, Window
from assetpilot.investigation.survey import Ledger, Surveyed, log_evidence, survey, suspects_of
from assetpilot.llm.protocol import Call, Model, ModelRequest, ToolSpec
from assetpilot.tools.contract import Envelope, ToolInput, failure
from assetpilot.tools.executor import Executor
from assetpilot.tools.fitting import compact
from assetpilot.tools.registry import load_registry

MAX_TURNS = 6
MAX_CALLS_A_TURN = 5
TEMPLATES_SHOWN = 12
RESULT_BYTES = 3000
INVENTORY_TOOLS = ("get_asset", "get_service")
DIVER = Caller("diver", "An investigation's diver", Role.VIEWER, "investigation")

Sentences = Annotated[str, Field(max_length=2000)]


class ReadLogs(ToolInput):
    """One log group's lines, folded into kinds with counts: errors first, the commonest and the rarest."""

    log_group: Text
    containing: Annotated[str, Field(pattern=r'^[^"\\\x00-\x1f]{0,200}$')] = Field("", description="Matches case.")
    start: AwareDatetime | None = Field(None, description="To narrow the window.")
    end: AwareDatetime | None = None


class Claim(BaseModel):
    suspect: str = Field(description="Its id.")
    statement: Sentences
    evidence: list[str] = Field(description="Refs.")


class Report(BaseModel):
    """Ends your work. Give a hypothesis only for a suspect that the evidence points to."""

    content: Sentences
    hypotheses: list[Claim] = Field(max_length=20)
    handoff: Sentences = Field("", description="What is left for a person to check.")


def dive(given: ActionInput, context: PhaseContext) -> ActionOutput:
    direction = given.direction
    surveyed = survey(suspects_of(direction, context), direction.window, context)
    hypotheses = {
        facts.key: Hypothesis(id=facts.key, statement=describe(facts), by="rules", evidence=evidence, facts=facts)
        for facts, _, evidence in surveyed
    }
    status, content, handoff = "complete", f"Surveyed {count(len(surveyed), 'suspect')} by rules.", ""
    if context.model and surveyed:
        ledger = Ledger()
        try:
            report = _Conversation(context, direction, ledger).run(context.model, surveyed)
        except Unavailable:
            raise
        except AssetPilotError as error:
            status = "partial"
            context.note(f"Diver {given.diver_id} went by rules, without the model. {error.message}")
        else:
            content, handoff, context.model_answered = report.content, report.handoff, True
            _adopt(report, hypotheses, ledger, context)
    result = DiveResult(
        status=status,
        content=content,
        hypotheses=[each.model_dump(mode="json") for each in hypotheses.values()],
        evidence=[item.model_dump(mode="json") for each in hypotheses.values() for item in each.evidence],
        handoff=handoff,
    )
    return ActionOutput(result=result)


def describe(facts: Facts) -> str:
    told = []
    if facts.alerts:
        told.append(f"would take down {facts.explains} of {count(facts.alerts, 'alerting node')}")
    if facts.changes:
        told.append(f"has {count(len(facts.changes), 'recent change')}")
    if new := sum(burst.count for burst in facts.new_errors):
        told.append(f"logged {count(new, 'new error')}")
    else:
        told.append("logged no new errors" if facts.logs_read else "has no logs that were read")
    return f"{facts.name} {', '.join(told[:-1])}{' and ' * (len(told) > 1)}{told[-1]}."


def _adopt(report: Report, hypotheses: dict[str, Hypothesis], ledger: Ledger, context: PhaseContext) -> None:
    for claim in report.hypotheses:
        evidence = ledger.cited(claim.evidence)
        if len(evidence) < len(set(claim.evidence)):
            context.note("The model cited evidence that was never retrieved. It was dropped.")
        if evidence and (known := hypotheses.get(claim.suspect)):
            known.statement, known.by, known.evidence = claim.statement, "model", evidence


class _Conversation:
    def __init__(self, context: PhaseContext, direction: Direction, ledger: Ledger) -> None:
        self._context = context
        self._direction = direction
        self._ledger = ledger
        self._inventory = Executor(
            context.db, load_registry(INVENTORY_TOOLS), context.clock, preferred_bytes=RESULT_BYTES
        )

    def run(self, model: Model, surveyed: list[Surveyed]) -> Report:
        tools = [ToolSpec(tool.name, tool.description, tool.input_schema(), False) for tool in self._inventory.registry]
        tools += [tool_spec("read_logs", ReadLogs), tool_spec("report", Report)]
        opening = self._direction.model_dump(mode="json", include={"window", "hint"})
        messages = [data_message(opening | {"suspects": [self._shown(each) for each in surveyed]})]
        counted = None
        for number in range(1, MAX_TURNS + 1):
            request = ModelRequest(prompts.DIVER, tools, list(messages), MAX_TOKENS)
            turn, usage = self._context.guard.ask(model, request, counted)
            if not (calls := calls_of(turn)):
                break
            results: list[dict[str, Any]] = []
            for place, call in enumerate(calls):
                if isinstance(answer := self._answer(call, place), Report):
                    return answer
                content, failed = compact(answer), not answer["ok"]
                results.append({"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": failed})
            if number == MAX_TURNS - 1:
                results.append({"type": "text", "text": "This is your last turn. Call `report`."})
            messages += [{"role": "assistant", "content": turn.content}, {"role": "user", "content": results}]
            counted = usage.total
        raise AssetPilotError("no_answer", "The model made no report.")

    def _shown(self, surveyed: Surveyed) -> dict[str, Any]:
        facts = surveyed.facts
        shown = {"id": facts.key, "facts": describe(facts), "log_groups": surveyed.log_groups}
        graph = facts.model_dump(include={"alerting", "contradicts", "falls_with"}, exclude_defaults=True)
        return shown | graph | {"evidence": [self._ledger.show(each) for each in surveyed.evidence]}

    def _answer(self, call: Call, place: int) -> Envelope | Report:
        try:
            if call.arguments is None:
                raise AssetPilotError("INVALID_JSON", "The input is not one complete JSON object.")
            if call.name == "report":
                return validated(Report, call.arguments)
            if place >= MAX_CALLS_A_TURN:
                raise AssetPilotError("guardrail_blocked", f"A turn makes at most {MAX_CALLS_A_TURN} calls.")
            if call.name == "read_logs":
                return {"ok": True, "data": self._read_logs(validated(ReadLogs, call.arguments))}
            return self._inventory.call(call.name, call.arguments, DIVER)
        except AssetPilotError as error:
            return failure(error)

    def _read_logs(self, asked: ReadLogs) -> dict[str, Any]:
        whole = self._direction.window
        start, end = max(asked.start or whole.start, whole.start), min(asked.end or whole.end, whole.end)
        window = validated(Window, {"start": start, "end": end})
        reader = LogReader(self._context.log_groups, self._context.guard)
        reading = reader.read(asked.log_group, window, asked.containing and f'"{asked.containing}"')
        shown = most_telling(reading.templates, TEMPLATES_SHOWN)
        return {
            "lines": reading.lines,
            "kinds": len(reading.templates),
            "shown": [self._ledger.show(log_evidence(asked.log_group, template)) for template in shown],
            "stopped_early": reading.stopped_early,
        }
