"""Investigations as the faces use them, and the in-process driver."""

import logging
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal
from uuid import UUID

from pydantic import Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable, validated
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded, NodeRef
from assetpilot.domain.spending import Allowance, in_microdollars
from assetpilot.investigation.report import Brief, Investigation, investigation_of
from assetpilot.investigation.shapes import Closed, Lead, Window
from assetpilot.investigation.steps import Steps
from assetpilot.llm.prices import price_of
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from assetpilot.store import jobs
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.references import resolve_node
from assetpilot.store.transaction import Transaction

DEFAULT_BUDGET_USD = 0.5
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}

Launch = Callable[[UUID], None]
"""Has a stored job worked on elsewhere. Harmless to repeat."""

log = logging.getLogger(__name__)


class InvestigationRequest(Closed):
    nodes: list[Text] = Field(min_length=1, max_length=20, description="The assets and services that are alerting.")
    healthy: list[Text] = Field([], max_length=20, description="Those that are known to be up.")
    since: Text = Field("1h", description="How long before `until`, as 45m, 2h or 1d; or a time.")
    until: Text | None = Field(None, description="A time. By default now.")
    budget_usd: float | None = Field(None, ge=0, le=1e9, description="The most to spend on the model. By default 0.50.")
    mode: Literal["auto", "no_model"] = "auto"


class Investigations:
    def __init__(self, db: Database, settings: Settings, models: Models, launch: Launch | None = None) -> None:
        self._db = db
        self._settings = settings
        self._models = models
        self._steps = Steps(db, settings, models)
        self._launch = launch or (lambda id: threading.Thread(target=self._drive, args=(id,), daemon=True).start())

    def create(
        self, caller: Caller, request: InvestigationRequest, idempotency_key: str | None = None
    ) -> Investigation:
        require_known(caller)
        with self._db.transaction() as tx:
            receipt = IdempotencyKey(caller.id, idempotency_key, request.model_dump()) if idempotency_key else None
            if receipt and (stored := receipt.claim(tx)):
                job = jobs.get(tx, UUID(stored["job_id"]))
            else:
                brief, most = self._brief(tx, request).model_dump(mode="json"), self._settings.investigation_max_jobs
                job = jobs.create(tx, caller.id, brief, self._allowance(request.budget_usd), most)
                if receipt:
                    receipt.record(tx, {"job_id": str(job.id)})
            created = investigation_of(tx, job)
        if job.started_at is None and job.result is None:
            try:
                self._launch(job.id)
            except AssetPilotError as error:
                self._steps.fail(job.id, error)
                raise
        return created

    def get(self, caller: Caller, job_id: UUID) -> Investigation:
        self._end_overdue()
        with self._db.snapshot() as tx:
            job = jobs.get(tx, job_id)
            if job.agent or not caller.may_see(job.caller_id):
                raise jobs.no_such_job()
            return investigation_of(tx, job)

    def list_all(self, caller: Caller, limit: int, offset: int = 0) -> Bounded[Investigation]:
        """The newest first, without their reports."""
        self._end_overdue()
        with self._db.snapshot() as tx:
            total, found = jobs.list_investigations(tx, caller.confined_to, limit, offset)
            items = [investigation_of(tx, job).model_copy(update={"report": None}) for job in found]
        return Bounded[Investigation](total=total, items=items)

    def _brief(self, tx: Transaction, request: InvestigationRequest) -> Brief:
        window = self._window(request)
        alerting, healthy = (
            {(row["type"], row["id"]): row for row in (resolve_node(tx, each) for each in references)}
            for references in (request.nodes, request.healthy)
        )
        if both := [row["name"] for key, row in alerting.items() if key in healthy]:
            raise AssetPilotError("invalid_input", f'"{printable(both[0])}" is given as both alerting and healthy.')
        model = self._models.name if request.mode == "auto" and self._models.has_server_model() else None
        if model:
            price_of(model, self._settings)
        return Brief(
            alerting=[NodeRef(**row) for row in alerting.values()],
            healthy=[NodeRef(**row) for row in healthy.values()],
            window=window,
            model=model,
            leads=[
                Lead(node=row.get("tag") or row["name"], node_type=row["type"], healthy=key in healthy, window=window)
                for key, row in (alerting | healthy).items()
            ],
        )

    def _window(self, request: InvestigationRequest) -> Window:
        clock = self._settings.clock

        def moment(field: str, text: str) -> datetime:
            try:
                given = datetime.fromisoformat(text)
            except ValueError:
                advice = "Give a time such as 2026-11-05T09:30" + ", or a length such as 45m, 2h or 1d" * (
                    field == "since"
                )
                raise invalid_fields([(field, advice)]) from None
            return given.replace(tzinfo=given.tzinfo or clock.zone)

        end = moment("until", request.until) if request.until else clock.now()
        if (length := re.fullmatch(r"(\d{1,5}(?:\.\d{1,3})?) ?([smhd])", request.since.lower())) and end.year > 1970:
            start = end - timedelta(**{_UNITS[length[2]]: float(length[1])})
        else:
            start = moment("since", request.since)
        return validated(Window, {"start": start, "end": end})

    def _allowance(self, budget_usd: float | None) -> Allowance:
        most = largest_allowance(self._settings)
        if budget_usd is None:
            return most._replace(money_microdollars=min(in_microdollars(DEFAULT_BUDGET_USD), most.money_microdollars))
        if budget_usd > (cap := self._settings.investigation_max_cost_usd):
            raise invalid_fields([("budget_usd", f"The most is {cap:g} (INVESTIGATION_MAX_COST_USD)")])
        return most._replace(money_microdollars=in_microdollars(budget_usd))

    def _drive(self, job_id: UUID) -> None:
        steps = self._steps
        try:
            with self._db.transaction() as tx:
                if not jobs.claim(tx, job_id):
                    return
            steps.frame(job_id)
            if divers := steps.qualify(job_id):
                with ThreadPoolExecutor(divers) as pool:
                    list(pool.map(partial(steps.dive, job_id), range(1, divers + 1)))
                steps.rank(job_id)
                steps.execute(job_id)
            steps.report(job_id)
        except Exception as error:
            if not isinstance(error, AssetPilotError):
                log.exception("Investigation %s failed", job_id)
            with suppress(AssetPilotError):  # It will then be ended as overdue.
                steps.fail(job_id, error if isinstance(error, AssetPilotError) else interrupted())

    def _end_overdue(self) -> None:
        with self._db.snapshot() as tx:
            overdue = jobs.overdue(tx, None)
        for job_id in overdue:
            self._steps.fail(job_id, interrupted())


def largest_allowance(settings: Settings) -> Allowance:
    return Allowance(
        in_microdollars(settings.investigation_max_cost_usd),
        settings.investigation_max_model_calls,
        settings.investigation_max_queries,
        datetime.now(UTC) + timedelta(seconds=settings.investigation_seconds),
    )


def require_known(caller: Caller) -> None:
    if caller.visitor:
        raise AssetPilotError("forbidden", "An investigation needs a token.")


def interrupted() -> AssetPilotError:
    return AssetPilotError("interrupted", "The work was interrupted, and did not finish. Start it again.")
