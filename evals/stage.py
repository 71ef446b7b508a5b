"""Runs a case through the real loop and tools, on a copy of the demo of its own."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from assetpilot.agent.replay_builder import RECORDED_AT
from assetpilot.agent.requests import RunRequest
from assetpilot.agent.service import Agent
from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.grounding.given import Exchange
from assetpilot.domain.runs import RunDetail, Usage
from assetpilot.execution.approval.decisions import RunAnswer
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import Registry, load_registry
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.incidents.bodies import read_alerts
from assetpilot.incidents.intake import receive
from assetpilot.inventory.attaching.folder import FileFolder
from assetpilot.inventory.attaching.uploading import Placement, Uploader
from assetpilot.llm.providers import Models
from assetpilot.operations.installation import Installation
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.inventory import editing
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.store.jobs import sources
from assetpilot.store.migrate import migrate
from assetpilot.store.notifying import channels
from assetpilot.store.runs import run_rows
from assetpilot.store.scratch import scratch_database
from assetpilot.tools.host.file_inspector import file_inspector
from evals.cases import Case
from evals.transcript import Made, Transcript, snapshot, tool_steps

COMPANY = Path(__file__).with_name("company")
YEAR = Path(__file__).with_name("year")
COLLEAGUE = Caller("colleague", "Dana Okafor", Role.OPERATOR, "cli")
# What the cases take for granted, whatever the environment says.
FIXED = {
    "assetpilot_now": RECORDED_AT,
    "assetpilot_timezone": None,
    "assetpilot_currency": None,
    "agent_approval_threshold": Settings.model_fields["agent_approval_threshold"].default,
}
DEFAULTS = Settings.model_construct(assetpilot_now=RECORDED_AT)


@dataclass(frozen=True)
class Stage:
    server_url: str
    template: str
    company_template: str = ""
    year_template: str = ""

    @contextmanager
    def set_up(self, case: Case) -> Iterator[Database]:
        templates = {"demo": self.template, "company": self.company_template, "year": self.year_template}
        with (
            scratch_database(self.server_url, templates[case.inventory]) as url,
            Database.at(url) as db,
            TemporaryDirectory(prefix="assetpilot-case-") as folder,
            chdir(folder),
        ):
            for file in case.setup.imports:
                import_data(db, file.csv.encode(), ImportOptions(source=file.source), COLLEAGUE, DEFAULTS.clock)
            with db.transaction() as tx:
                for name in case.setup.sources:
                    sources.save(tx, name, name, None, {}, None, "evals", DEFAULTS.clock.now())
                for name in case.setup.channels:
                    channels.add(tx, name, "slack", f"#{name}", None, [], "evals")
                if case.setup.terms:
                    editing.insert(tx, "terms", {"name": "General", "text": case.setup.terms})
            for body in case.setup.alerts:
                receive(db, DEFAULTS.clock, COLLEAGUE, read_alerts(body))
            for use in case.setup.calls:
                result = Executor(db, load_registry(), DEFAULTS.clock).call(use.tool, use.args, COLLEAGUE)
                if not result["ok"]:
                    raise AssetPilotError("invalid_case", f"Its set-up failed: {result['error']['message']}")
            for each in case.setup.attachments:
                uploader = Uploader(db, FileFolder(db, Path(folder)), DEFAULTS.clock, COLLEAGUE)
                uploader.attach(Placement(**each.model_dump()), each.name.encode())
            for name, content in case.setup.files.items():
                Path(Path(name).name).write_text(content, encoding="utf-8")
            yield db

    def play(self, case: Case, models: Models, budget_usd: float | None = None) -> Transcript:
        """All of the case's runs together spend at most the budget."""
        cap = {} if budget_usd is None else {"agent_daily_cost_usd": budget_usd}
        settings = models.settings.model_copy(update=FIXED | cap)
        registry, runs, asked = registry_for(case), [], 0
        with self.set_up(case) as db, Agent(db, settings, registry=registry, models=models) as agent:
            Installation.around(agent)  # It lends the agent its investigations.
            before = snapshot(db)
            caller, conversation = _asker(db, case), None
            for prompt in case.prompts:
                request = RunRequest(prompt=prompt, mode="live", conversation_id=conversation, about=case.about)
                run, approvals = _ask(agent, case, caller, request)
                runs.append(run)
                conversation, asked = str(run.conversation_id), asked + approvals
                if run.status != "succeeded":
                    break
            after = snapshot(db)
            with db.snapshot() as tx:
                given = [Exchange(run_rows.get(tx, run.id).opening, run.steps) for run in runs]
        writing = {tool.name for tool in registry if tool.writes}
        return Transcript(
            before,
            after,
            endings=[run.status for run in runs],
            calls=[
                Made(step.name, step.input or {}, step.output or {}, step.name in writing, number)
                for number, run in enumerate(runs)
                for step in tool_steps(run)
            ],
            answers=[run.answer or "" for run in runs],
            unsupported=[cited for run in runs for cited in run.unsupported],
            given=given,
            approvals_asked=asked,
            error_code=run.error.code if run.error else None,
            error=run.error.message if run.error else None,
            usage=sum((run.usage for run in runs), Usage()),
            cost_usd=sum(run.cost_usd for run in runs),
        )


def _asker(db: Database, case: Case) -> Caller:
    if not case.person:
        return Caller("asker", "Priya Raman", case.role, "cli")
    with db.snapshot() as tx:
        person = resolve(tx, PERSON, case.person)
    return Caller("asker", person["name"], case.role, "cli", person_id=person["id"])


def _ask(agent: Agent, case: Case, caller: Caller, request: RunRequest) -> tuple[RunDetail, int]:
    """The run once it has ended, and how often it asked for approval."""
    run_id, asked, seen = agent.create(caller, request).id, 0, 0
    while True:
        seen = [event.id for event in agent.follow(caller, run_id, last_seen=seen)][-1]
        if (run := agent.get(caller, run_id)).finished_at:
            return run, asked
        asked += 1
        agent.decisions.answer_run(
            COLLEAGUE,
            run_id,
            RunAnswer(approve=case.approval == "approve", reason=case.reason, proposal_id=None),
        )


def registry_for(case: Case) -> Registry:
    tools = list(load_registry())
    if case.setup.files:
        tools.append(file_inspector)
    return Registry(tools)


@contextmanager
def demo_stage(server_url: str) -> Iterator[Stage]:
    with (
        scratch_database(server_url) as demo,
        scratch_database(server_url) as company,
        scratch_database(server_url) as year,
    ):
        with Database.at(demo) as db:
            migrate(db)
            seed_demo(db, DEFAULTS.clock, COLLEAGUE)
        with Database.at(company) as db:
            migrate(db)
            for file in sorted(COMPANY.glob("*.csv")):
                import_data(db, file.read_bytes(), ImportOptions(), COLLEAGUE, DEFAULTS.clock)
        with Database.at(year) as db:
            migrate(db)
            for file in sorted(YEAR.glob("*.csv")):
                day, _, name = file.stem.partition("_")
                clock = replace(DEFAULTS.clock, frozen_at=datetime.fromisoformat(f"{day}T12:00Z"))
                import_data(
                    db, file.read_bytes(), ImportOptions(), replace(COLLEAGUE, name=name.replace("_", " ")), clock
                )
        yield Stage(server_url, *(urlsplit(url).path.lstrip("/") for url in (demo, company, year)))
