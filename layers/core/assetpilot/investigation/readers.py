"""The tools with which a model reads on: records, logs, metrics, traces, and any that the installation adds."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Annotated, Any, Protocol

from pydantic import AwareDatetime, BaseModel, Field

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.fields import Text
from assetpilot.domain.graph.propagation import Node, node_of
from assetpilot.domain.log_groups import named_in
from assetpilot.domain.validation import explained
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.investigation.context import PhaseContext, tool_spec
from assetpilot.investigation.folding import most_telling
from assetpilot.investigation.log_news import log_evidence
from assetpilot.investigation.log_regions import region_of
from assetpilot.investigation.logs import KeptLines, LogReader
from assetpilot.investigation.metrics.evidence import gather, summary_of
from assetpilot.investigation.shapes import Direction, Window
from assetpilot.investigation.survey import Ledger, suspects_of
from assetpilot.investigation.traces.tool import ReadTraces, TraceReader, has_traces
from assetpilot.llm.protocol import ToolSpec
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.references import resolve_node
from assetpilot.store.jobs import series as stored
from assetpilot.tools.contract import Envelope, ToolInput, failure

TEMPLATES_SHOWN = 12
SERIES_SHOWN = 8
RESULT_BYTES = 3000
INVENTORY_TOOLS = ("get_asset", "get_service")
DIVER = Caller("diver", "An investigation's diver", Role.VIEWER, "investigation")
_PHRASE = explained(r'^[^"\\\x00-\x1f]{0,200}$', "Give one line of up to 200 characters, with no quote or backslash")


class ReadLogs(ToolInput):
    """One log group's lines, folded into kinds with counts: errors first, the commonest and the rarest."""

    log_group: Text
    containing: Annotated[str, Field(pattern=_PHRASE)] = Field("", description="Matches case.")
    start: AwareDatetime | None = Field(None, description="To narrow the window.")
    end: AwareDatetime | None = None
    suspect: Text | None = Field(None, description="Whose group it is, if several have one of this name.")


class ReadMetrics(ToolInput):
    """A suspect's series: the course of each through the window, and what is normal."""

    suspect: Text = Field(description="Its id.")
    metric: Text | None = Field(None, description="Part of a name, if it has more than a few.")


class DiverTool(Protocol):
    """What INVESTIGATION_DIVER_TOOLS names is called with no arguments, and gives one of these."""

    @property
    def name(self) -> str: ...

    @property
    def shape(self) -> type[BaseModel]:
        """Its input. The docstring describes the tool."""

    def run(self, asked: Any, evidence: dict[str, Any], seconds_left: float | None) -> dict[str, Any]: ...


def added_tools(context: PhaseContext) -> list[DiverTool]:
    """One that cannot work here is left out, and the report says why."""
    tools = []
    for name in context.guard.account.settings.investigation_diver_tools.replace(",", " ").split():
        try:
            tools.append(resolve_name(name)())
        except (AssetPilotError, ImportError, AttributeError, ValueError) as error:
            context.note(f"The divers went without {name}. {error}")
    return tools


class Readers:
    def __init__(
        self,
        context: PhaseContext,
        direction: Direction,
        ledger: Ledger,
        inventory_tools: Sequence[str] = INVENTORY_TOOLS,
        *,
        any_node: bool = False,
    ) -> None:
        """Unless `any_node` is set, only the direction's suspects have their metrics and traces read."""
        self.context, self.direction, self.ledger, self._any_node = context, direction, ledger, any_node
        self.inventory = Executor(
            context.db, load_registry(inventory_tools), context.clock, preferred_bytes=RESULT_BYTES
        )
        self._added = {tool.name: tool for tool in added_tools(context)}
        suspects = suspects_of(direction, context)
        self._nodes = {each.node: each.name for each in suspects if each.node}
        self._unread = {each.node: each.measured.unread for each in suspects if each.node and each.measured}
        self._traces = TraceReader(context, direction.window, ledger.show) if has_traces(context) else None
        if self._added:
            context.kept_lines = KeptLines()

    def specs(self) -> list[ToolSpec]:
        return [
            *(ToolSpec(tool.name, tool.description, tool.input_schema(), False) for tool in self.inventory.registry),
            tool_spec("read_logs", ReadLogs),
            tool_spec("read_metrics", ReadMetrics),
            *([tool_spec("read_traces", ReadTraces)] if self._traces else []),
            *(tool_spec(name, tool.shape) for name, tool in self._added.items()),
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> Envelope:
        try:
            if name == "read_logs":
                return {"ok": True, "data": self._read_logs(validated(ReadLogs, arguments))}
            if name == "read_metrics":
                return {"ok": True, "data": self._read_metrics(validated(ReadMetrics, arguments))}
            if name == "read_traces" and self._traces:
                return {"ok": True, "data": self._read_traces(self._traces, validated(ReadTraces, arguments))}
            if tool := self._added.get(name):
                asked, guard = validated(tool.shape, arguments), self.context.guard
                guard.query()
                return {"ok": True, "data": tool.run(asked, self._fetched(), guard.seconds_left())}
            return self.inventory.call(name, arguments, DIVER)
        except AssetPilotError as error:
            return failure(error)

    def _read_logs(self, asked: ReadLogs) -> dict[str, Any]:
        whole = self.direction.window
        start, end = max(asked.start or whole.start, whole.start), min(asked.end or whole.end, whole.end)
        window = validated(Window, {"start": start, "end": end})
        reader = LogReader(self.context.log_groups, self.context.guard, self.context.kept_lines, self._region(asked))
        reading = reader.read(asked.log_group, window, asked.containing)
        shown = most_telling(reading.templates, TEMPLATES_SHOWN)
        return {
            "lines": reading.lines,
            "kinds": len(reading.templates),
            "shown": [self.ledger.show(log_evidence(asked.log_group, template)) for template in shown],
            "stopped_early": reading.stopped_early,
        }

    def _region(self, asked: ReadLogs) -> str | None:
        """That of the nodes which name the group. A group that none of them names is in the default region."""
        nodes = [self._node(asked.suspect)] if asked.suspect else list(self._nodes)
        with self.context.db.snapshot() as tx:
            fields = graph.custom_fields(tx, nodes).values()
        regions = {region_of(each) for each in fields if asked.log_group in named_in(each)}
        if len(regions) > 1:
            raise AssetPilotError(
                "invalid_input", "suspect: Several regions have a group of this name. Say whose it is."
            )
        return next(iter(regions), None)

    def _read_metrics(self, asked: ReadMetrics) -> dict[str, Any]:
        node, window = self._node(asked.suspect), self.direction.window
        own, unread = gather([node], window, self.context, only_these=True)
        wanted = [each for each in own if (asked.metric or "").lower() in each.metric.lower()]
        told = filter(None, (summary_of(each, self._nodes[node], window) for each in wanted[:SERIES_SHOWN]))
        answer = {"series": len(own), "matching": len(wanted), "shown": [self.ledger.show(each) for each in told]}
        # A node that has some of its series is not fetched again, so what it lacks has to be remembered.
        self._unread |= unread
        if unknown := [metric for metric in self._unread.get(node, ()) if all(each.metric != metric for each in own)]:
            answer["could_not_be_read"] = unknown
        return answer

    def _read_traces(self, reader: TraceReader, asked: ReadTraces) -> dict[str, Any]:
        node = self._node(asked.suspect)
        return reader.read(asked, node, self._nodes[node], list(self._nodes))

    def _node(self, reference: str) -> Node:
        for each in suspects_of(self.direction, self.context):
            if each.node and reference in (each.key, each.name):
                return each.node
        if not self._any_node:
            raise AssetPilotError("guardrail_blocked", "That is not one of your own suspects.")
        with self.context.db.snapshot() as tx:
            row = resolve_node(tx, reference)
        self._nodes[node := node_of(row["type"], row["id"])] = row["name"]
        return node

    def _fetched(self) -> dict[str, Any]:
        with self.context.db.snapshot() as tx:
            series = stored.of_job(tx, self.context.guard.account.budget_id, list(self._nodes))
        metrics: dict[str, dict[str, Any]] = {}
        for node, metric, points, _ in series:
            metrics.setdefault(self._nodes[node], {})[metric] = points
        kept = self.context.kept_lines or KeptLines()
        return {"logs": kept.by_group(), "logs_cut": kept.is_cut, "metrics": metrics}
