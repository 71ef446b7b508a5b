"""A model that plays a fixed trajectory, whatever the tools answer."""

import json
from collections.abc import Sequence

from assetpilot.domain.runs import Block, Step
from assetpilot.llm.protocol import Call, Listener, Model, ModelRequest, Turn
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from evals.cases import Oracle, Use

NAME = "scripted-oracle"
FREE = {"agent_input_price_usd": 0, "agent_output_price_usd": 0}


class OracleModels(Models):
    """Both the provider and its one model."""

    def __init__(self, settings: Settings, oracle: Oracle) -> None:
        super().__init__(settings.model_copy(update=FREE))
        self._oracle = oracle

    @property
    def name(self) -> str:
        return NAME

    def has_server_model(self) -> bool:
        return True

    def on_server_credentials(self) -> Model:
        return self

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        number = sum(message["role"] == "assistant" for message in request.messages)
        if isinstance(turn := self._oracle[number], str):
            listener.delta("text", turn)
            return Turn(NAME, "end_turn", [{"type": "text", "text": turn}])
        calls = [Call(f"toolu_{number}_{n}", use.tool, json.dumps(use.args), use.args) for n, use in enumerate(turn)]
        content: list[Block] = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in calls]
        return Turn(NAME, "tool_use", content, calls)


def oracle_of(steps: Sequence[Step]) -> Oracle:
    """A recorded run as a trajectory."""
    return [
        [Use(tool=block["name"], args=block["input"]) for block in step.content or () if block["type"] == "tool_use"]
        or step.text
        for step in steps
        if step.kind == "model"
    ]
