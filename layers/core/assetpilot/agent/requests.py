"""From a request to a new run: which mode it takes, on whose credentials, in which conversation."""

import json
from dataclasses import replace
from typing import Annotated, Literal, Self
from uuid import UUID, uuid4

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.agent.coming_days import weekdays_in
from assetpilot.agent.history import Conversation
from assetpilot.agent.memory import recall
from assetpilot.agent.profiles import profile_of
from assetpilot.agent.prompt import introduction, opening
from assetpilot.agent.replay.catalog import Catalog
from assetpilot.agent.scripted import model as scripted
from assetpilot.agent.subject import Subject, described
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, closed_to_employees
from assetpilot.domain.fields import Text, storable
from assetpilot.domain.records import is_none
from assetpilot.domain.runs import UNDONE_HEADING, Block, Run
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import advice
from assetpilot.inventory.views import person_of
from assetpilot.llm.prices import price_of
from assetpilot.llm.providers import Models
from assetpilot.store.audit.trail import holds_demo
from assetpilot.store.runs import run_rows, run_steps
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
    about: Subject | None = Field(
        None, description="The record that the prompt may call “it”, by its kind and id.", exclude_if=is_none
    )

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
            raise AssetPilotError("forbidden", advice("bring_key", how="use your own model key"))
        run = replace(run, mode="mock", credentials="none", model=scripted.NAME)
    elif caller.is_employee and (request.mode == "replay" or request.replay):
        raise closed_to_employees()  # A recording speaks of everybody's records.
    elif request.mode == "replay" or request.replay:
        missing = _with_catalog("no_recording", "There is no such recording.", catalog)
        run = _as_replay(run, request.replay or prompt, catalog, missing)
    elif key:
        run = replace(run, credentials="caller", model=models.anthropic_name)
    elif caller.is_employee and not models.has_server_model():
        raise AssetPilotError("no_model", "IT has set up no model to answer questions. Your own page still works.")
    elif caller.visitor or not models.has_server_model():
        message = "No model is configured." + advice("configure_model")
        if caller.visitor:
            message = advice("bring_key", how="send your own key in x-anthropic-key")
        missing = _with_catalog("no_model", message, catalog)
        # A recording speaks of the demo, and would be a false answer about any other inventory.
        if request.mode == "live" or not holds_demo(tx):
            raise missing
        run = _as_replay(run, prompt, catalog, missing)
    if run.credentials != "none":
        price_of(run.model, models.settings)  # Refuses a model that no cost cap could hold.
    told: list[str] = []
    if request.conversation_id:
        run = replace(run, conversation_id=_open_conversation(tx, request.conversation_id, run))
        told = Conversation.of(tx, run).openings()
    profile = profile_of(run, models.settings)
    remembered = recall(tx, run, told, profile)
    if profile.small:
        remembered += weekdays_in(run.prompt, clock.today())
    if run.mode != "replay" and (person := person_of(tx, caller, clock)):
        remembered.insert(0, introduction(person))
    if run.mode != "replay" and request.about:
        remembered.append(described(tx, request.about, caller, clock))
    return replace(run, opening=[*remembered, *(_undone(tx, run, told) if told else ()), *run.opening])


def _undone(tx: Transaction, run: Run, told: list[str]) -> list[Block]:
    """The history says that these writes succeeded, so the model would go on believing in them."""
    known = {line for text in told if text.startswith(UNDONE_HEADING) for line in text.split("\n")}
    lines = [json.dumps(call, ensure_ascii=False) for call in run_steps.undone_calls(tx, run.conversation_id)]
    news = [line for line in lines if line not in known]
    return [{"type": "text", "text": UNDONE_HEADING + "\n".join(news)}] if news else []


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
        earlier = run_rows.of_conversation(tx, UUID(reference), lock=True)
    except ValueError:
        earlier = []
    if not earlier or earlier[0].caller.id != run.caller.id:
        raise AssetPilotError("not_found", "You have no such conversation." + advice("start_conversation"))
    if len(earlier) >= MAX_RUNS_IN_CONVERSATION:
        message = f"A conversation holds at most {MAX_RUNS_IN_CONVERSATION} runs. Start a new one."
        raise AssetPilotError("conversation_too_long", message)
    if busy := next((each for each in earlier if not each.finished and each.mode != "replay"), None):
        message = f"Run {busy.id} of this conversation has not ended. Wait for it, or cancel it."
        raise AssetPilotError("conversation_busy", message, run_id=busy.id)
    return earlier[0].conversation_id
