"""From a request to a new run: which mode it takes, on whose credentials, in which conversation."""

from dataclasses import replace
from typing import Annotated, Literal, Self
from uuid import UUID, uuid4

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.agent.memory import recall
from assetpilot.agent.prompt import opening
from assetpilot.agent.replay.catalog import Catalog
from assetpilot.agent.scripted import model as scripted
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text, storable
from assetpilot.domain.runs import Run
from assetpilot.domain.secrets import redact
from assetpilot.llm.prices import price_of
from assetpilot.llm.providers import Models
from assetpilot.store import runs
from assetpilot.store.audit import holds_demo
from assetpilot.store.transaction import Transaction

MAX_PROMPT = 20_000
MAX_RUNS_IN_CONVERSATION = 200

Prompt = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_PROMPT), AfterValidator(storable)
]


class RunRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: Prompt | None = Field(None, description="May be left out only when `replay` is given.")
    mode: Literal["auto", "live", "replay", "mock"] | None = Field(
        None, description="By default a model if there is one, else a recording. `mock` is the scripted model."
    )
    replay: Text | None = Field(None, description="The slug of a recording.")
    conversation_id: Text | None = Field(None, description="That of an earlier run, to follow it up.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not self.prompt and not self.replay:
            raise PydanticCustomError("missing", "Give a prompt")
        if self.replay and self.mode in ("live", "mock"):
            raise PydanticCustomError("conflict", "`replay` goes only with the mode `replay`")
        return self


def new_run(
    tx: Transaction,
    request: RunRequest,
    caller: Caller,
    key: str | None,
    models: Models,
    catalog: Catalog,
    clock: Clock,
) -> Run:
    """Not yet stored."""
    # People paste keys into chat boxes.
    prompt = redact(request.prompt or "", key)
    run = Run(uuid4(), uuid4(), caller, prompt, opening(prompt, clock), "live", "server", models.name)
    if request.mode == "mock":
        if caller.visitor:
            raise AssetPilotError("forbidden", "Without a token you can play a replay, or use your own model key.")
        run = replace(run, mode="mock", credentials="none", model=scripted.NAME)
    elif request.mode == "replay" or request.replay:
        missing = _with_catalog("no_recording", "There is no such recording.", catalog)
        run = _as_replay(run, request.replay or prompt, catalog, missing)
    elif key:
        run = replace(run, credentials="caller", model=models.anthropic_name)
    elif caller.visitor or not models.has_server_model():
        advice = "No model is configured. Set ANTHROPIC_API_KEY, send your own key, or use the scripted model (mock)."
        if caller.visitor:
            advice = "Without a token you can play a replay, or send your own key in x-anthropic-key."
        missing = _with_catalog("no_model", advice, catalog)
        # A recording speaks of the demo, and would be a false answer about any other inventory.
        if request.mode == "live" or not holds_demo(tx):
            raise missing
        run = _as_replay(run, prompt, catalog, missing)
    if run.credentials != "none":
        price_of(run.model, models.settings)  # Refuses a model that no cost cap could hold.
    if request.conversation_id:
        run = replace(run, conversation_id=_open_conversation(tx, request.conversation_id, run))
    return replace(run, opening=[*recall(tx, run), *run.opening])


def _as_replay(run: Run, wanted: str, catalog: Catalog, missing: AssetPilotError) -> Run:
    if (replay := catalog.find(wanted)) is None:
        raise missing
    return replace(
        run,
        prompt=replay.prompt,
        mode="replay",
        credentials="none",
        model=replay.model,
        replay=replay.slug,
        recorded=replay.recorded,
    )


def _with_catalog(code: str, message: str, catalog: Catalog) -> AssetPilotError:
    return AssetPilotError(code, message, replays=catalog.listing())


def _open_conversation(tx: Transaction, reference: str, run: Run) -> UUID:
    try:
        earlier = runs.of_conversation(tx, UUID(reference), lock=True)
    except ValueError:
        earlier = []
    if not earlier or earlier[0].caller.id != run.caller.id:
        raise AssetPilotError("not_found", "You have no such conversation. Leave conversation_id out to start one.")
    if len(earlier) >= MAX_RUNS_IN_CONVERSATION:
        message = f"A conversation holds at most {MAX_RUNS_IN_CONVERSATION} runs. Start a new one."
        raise AssetPilotError("conversation_too_long", message)
    if busy := next((each for each in earlier if not each.finished and each.mode != "replay"), None):
        message = f"Run {busy.id} of this conversation has not ended. Wait for it, or cancel it."
        raise AssetPilotError("conversation_busy", message, run_id=busy.id)
    return earlier[0].conversation_id
