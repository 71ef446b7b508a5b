"""A run's cost caps, on the guard that investigations use too."""

from datetime import date

from assetpilot.agent.budget_holds import Account, Hold, Refusal, most_for_input, most_input_tokens
from assetpilot.domain.runs import Run, Usage
from assetpilot.domain.spending import Allowance, in_microdollars
from assetpilot.llm.prices import price_of, total_price
from assetpilot.llm.protocol import ModelRequest
from assetpilot.settings import Settings
from assetpilot.store.jobs import budgets
from assetpilot.store.runs import spend
from assetpilot.store.transaction import Transaction


def reserve(
    tx: Transaction, run: Run, model: str, request: ModelRequest, counted: int | None, settings: Settings, today: date
) -> Hold | Refusal | None:
    """None for a run that costs nothing."""
    if run.credentials == "none":
        return None
    budgets.open_budget(tx, run.id, Allowance(in_microdollars(settings.agent_max_cost_usd)))
    employee = run.caller.person_id if run.caller.is_employee else None
    account = Account(run.id, settings, today if run.credentials == "server" else None, employee=employee)
    return account.reserve(tx, model, most_input_tokens(request, counted), request.max_tokens)


def release_interrupted(
    tx: Transaction, run: Run, step: int, model: str, request: ModelRequest, counted: int | None, settings: Settings
) -> None:
    """An attempt that lost its process or its database is charged like any stream that broke off: for what had come.

    At its worst case, two outages would fail a run, and one under load would use up the day's cap.
    """
    if run.credentials != "none":
        unheard = most_for_input(price_of(model, settings), most_input_tokens(request, counted))
        budgets.lower_latest(tx, run.id, spend.of_latest_attempt(tx, run.id, step) or unheard)


def settle(tx: Transaction, run: Run, reservation: Hold, by_model: dict[str, Usage], settings: Settings) -> None:
    Account(run.id, settings).settle(tx, reservation, by_model)


def record(tx: Transaction, run: Run, step: int, attempt: int, by_model: dict[str, Usage], settings: Settings) -> None:
    """What the run shows as its tokens and cost."""
    cost = 0 if run.credentials == "none" else total_price(by_model, settings)
    spend.record(tx, run.id, step, attempt, sum(by_model.values(), Usage()), cost)
