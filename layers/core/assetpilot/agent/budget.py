"""The cost caps. They are checked before each model call, so a run can pass one by at most that call."""

from datetime import date

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Run, Usage
from assetpilot.llm.prices import microdollars, price_of
from assetpilot.settings import Settings
from assetpilot.store import spend
from assetpilot.store.transaction import Transaction


def over_budget(tx: Transaction, run: Run, settings: Settings, today: date) -> AssetPilotError | None:
    if run.credentials == "none":
        return None
    if spend.microdollars_of_run(tx, run.id) >= settings.agent_max_cost_usd * 1e6:
        message = f"This run has reached its cost cap of ${settings.agent_max_cost_usd:g} (AGENT_MAX_COST_USD)."
        return AssetPilotError("budget", message)
    if run.credentials == "server" and spend.microdollars_billed_on(tx, today) >= settings.agent_daily_cost_usd * 1e6:
        message = f"Today's cost cap of ${settings.agent_daily_cost_usd:g} is used up (AGENT_DAILY_COST_USD)."
        return AssetPilotError("budget", message)
    return None


def charge(
    tx: Transaction, run: Run, step: int, attempt: int, by_model: dict[str, Usage], settings: Settings, today: date
) -> None:
    cost = sum(microdollars(usage, price_of(model, settings)) for model, usage in by_model.items())
    billed_on = today if run.credentials == "server" else None
    usage = sum(by_model.values(), Usage())
    spend.record(tx, run.id, step, attempt, usage, 0 if run.credentials == "none" else cost, billed_on)
