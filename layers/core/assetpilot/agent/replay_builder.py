"""Makes the replays: the scripted model, through the real loop and tools, on a fresh demo inventory each."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from assetpilot.agent.replay.catalog import Replay, TimedEvent
from assetpilot.agent.requests import RunRequest
from assetpilot.agent.service import Agent
from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Event, RunDetail
from assetpilot.importing.whole_files import replacing
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database

RECORDED_AT = datetime(2026, 11, 5, 10, tzinfo=UTC)
# These are estimates, since real timings would differ with every build.
FIRST_TOKEN_MS, CHUNK_MS, TOOL_MS = 600, 45, 40

# Each slug has its prompt, and then that prompt's aliases.
PROMPTS = {
    "db-server-impact": (
        "What breaks if DB-Server goes down?",
        *("What happens if DB-Server goes down?", "What breaks if DB-Server fails?", "DB-Server impact"),
    ),
    "overdue-laptops": (
        "Which laptops are overdue and who has them?",
        *("Which laptops are overdue?", "Who has overdue laptops?", "Show overdue laptops"),
    ),
    "check-in": ("Check in asset AP-00014", "Check in AP-00014", "Return AP-00014"),
    "expired-warranty-maintenance": (
        "Schedule maintenance for assets with expired warranty in Data-Center-1",
        "Schedule maintenance for expired warranties in Data-Center-1",
        "Schedule maintenance for out-of-warranty assets in Data-Center-1",
    ),
    "fleet-summary": ("Summarize the fleet", "Summarise the fleet", "Give me a fleet overview", "Fleet summary"),
    "check-out": (
        "Check out an available MacBook Pro to Shannon Kuhn for two weeks",
        "Check out a MacBook Pro to Shannon Kuhn for two weeks",
        "Check out an available MacBook Pro to Shannon Kuhn for 2 weeks",
    ),
    "check-out-conflict": (
        "Check out AP-00016 to Marguerite Little",
        *("Check out asset AP-00016 to Marguerite Little", "Lend AP-00016 to Marguerite Little"),
    ),
    "email-gateway-impact": (
        "What happens if the Email Gateway goes down?",
        *("What breaks if the Email Gateway goes down?", "What happens if Email Gateway goes down?"),
    ),
}


def build(server_url: str) -> dict[str, str]:
    """Each file's name and content."""
    # Defaults only: a recording must not depend on the environment that it was made in.
    settings = Settings.model_construct(assetpilot_now=RECORDED_AT)
    files = {}
    for position, (slug, (prompt, *aliases)) in enumerate(PROMPTS.items(), 1):
        with scratch_database(server_url) as url, Database.at(url) as db:
            migrate(db)
            seed_demo(db, settings.clock, local_caller("cli"))
            run, events = _record(db, settings, prompt)
        timed = list(_time(run, events))
        replay = Replay(
            slug=slug,
            prompt=prompt,
            aliases=aliases,
            position=position,
            model=run.model,
            duration_ms=timed[-1].offset_ms,
            steps=run.steps,
            events=timed,
        )
        files[f"{slug}.json"] = replay.model_dump_json(indent=1) + "\n"
    return files


def write(files: dict[str, str], directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with replacing(directory / name) as file:
            file.write(content.encode())


def stale(files: dict[str, str], directory: Path) -> list[str]:
    """The files that are missing, differ from a fresh build, or belong to no prompt."""
    stored = {path.name: path.read_text(encoding="utf-8", errors="replace") for path in directory.glob("*.json")}
    return sorted(name for name in files | stored if files.get(name) != stored.get(name))


def _record(db: Database, settings: Settings, prompt: str) -> tuple[RunDetail, list[Event]]:
    caller = local_caller("cli")
    with Agent(db, settings) as agent:
        run = agent.create(caller, RunRequest(prompt=prompt, mode="mock"))
        events = list(agent.follow(caller, run.id))
        run = agent.get(caller, run.id)
    if run.status != "succeeded":
        raise AssetPilotError("replay_failed", f'The run for "{prompt}" ended as {run.status}.')
    return run, events[:-1]


def _time(run: RunDetail, events: Sequence[Event]) -> Iterator[TimedEvent]:
    """Put the estimated timings on the run's steps, and on its events, with text cut into a few words each."""
    now = 0
    for number, of_step in groupby(events, lambda event: event.data["step"]):
        step = run.steps[number - 1]
        step.offset_ms = now
        now += FIRST_TOKEN_MS if step.kind == "model" else 0
        for name, data, _ in of_step:
            if name == "tool_result":
                now += TOOL_MS
                data["duration_ms"] = TOOL_MS
            if "delta" not in data:
                yield TimedEvent(offset_ms=now, name=name, data=data)
            for chunk in re.findall(r"(?:\s*\S+){1,4}", data.get("delta", "")):
                now += CHUNK_MS
                yield TimedEvent(offset_ms=now, name=name, data=data | {"delta": chunk})
        step.duration_ms = now - step.offset_ms
