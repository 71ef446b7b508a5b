"""The guard's rules, each applied within one transaction. A refusal is returned, not raised, since it must commit."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Usage
from assetpilot.domain.sentences import advice
from assetpilot.domain.spending import in_dollars, in_microdollars
from assetpilot.llm.prices import CACHE_WRITE_FACTOR, Price, price_of, total_price
from assetpilot.llm.protocol import ModelRequest, json_bytes
from assetpilot.settings import Settings
from assetpilot.store.jobs import budgets
from assetpilot.store.transaction import Row, Transaction

# A call that may answer with fewer tokens than this would only be cut off.
FEWEST_OUTPUT_TOKENS = 1024
# What a provider adds to a request: its own words on tool use, and each message's frame.
ADDED_TOKENS = 1000

# Of the day's cap, so that however many of them ask, IT can still work.
EMPLOYEES_SHARE = 0.5
_ALLOWANCE = "today's allowance for questions. Ask again tomorrow. Your own page and its buttons still work."

RefusalKind = Literal["limit", "deadline", "share", "crowded"]


class Refusal(AssetPilotError):
    """`limit` and `deadline` stop the guard for good. `share` ends one part of a job, and `crowded` passes."""

    def __init__(self, kind: RefusalKind, message: str) -> None:
        super().__init__("budget", message)
        self.kind = kind


class BudgetShare(NamedTuple):
    name: str
    microdollars: int


class _DailyCap(NamedTuple):
    microdollars: int
    spent: int
    held: int
    """By calls that are under way."""
    used_up: str


class Hold(NamedTuple):
    id: int
    max_tokens: int
    """The most that the call may ask for."""


@dataclass(frozen=True)
class Account:
    """What a call is charged to."""

    budget_id: UUID
    settings: Settings
    billed_on: date | None = None
    """Today, if the deployment's own credentials pay."""
    share: BudgetShare | None = None
    employee: int | None = None
    """The person whose run it is, if they have that role."""

    def reserve(self, tx: Transaction, model: str, input_tokens: int, max_tokens: int) -> Hold | Refusal:
        price = price_of(model, self.settings).for_prompt(input_tokens)
        budget = budgets.read(tx, self.budget_id, lock=True)
        if refusal := self._standing_refusal(tx, budget):
            return refusal
        used = budgets.cost(tx, self.budget_id)
        if budget["model_calls"] is not None and used.model_calls >= budget["model_calls"]:
            return self._stop(tx, "limit", f"The limit of {budget['model_calls']} model calls is reached.")
        least = _worst_case(price, input_tokens, min(max_tokens, FEWEST_OUTPUT_TOKENS))
        room = budget["money_microdollars"] - used.money_microdollars
        if self.share and self.share.microdollars < budget["money_microdollars"]:
            left = self.share.microdollars - budgets.cost(tx, self.budget_id, self.share.name).money_microdollars
            if left < least:
                return Refusal("share", "Its share of the budget does not cover another model call.")
            room = min(room, left)
        if room < least:
            cap = in_dollars(budget["money_microdollars"])
            return self._stop(tx, "limit", f"What is left of the cost cap of {cap} does not cover another model call.")

        free = room
        if self.billed_on and (price.input or price.output):
            for daily in self._daily_caps(tx, self.billed_on):
                left = daily.microdollars - daily.spent
                if left < least:
                    return self._stop(tx, "limit", daily.used_up)
                room, free = min(room, left), min(free, left - daily.held)
        if price.output:
            max_tokens = min(max_tokens, math.floor((room - _worst_case(price, input_tokens, 0)) / price.output))
        if (worst := _worst_case(price, input_tokens, max_tokens)) > free:
            return Refusal("crowded", "Calls that are under way have held back the rest of today's cost cap.")
        share = self.share.name if self.share else None
        return Hold(budgets.reserve(tx, self.budget_id, share, self.billed_on, worst), max_tokens)

    def _daily_caps(self, tx: Transaction, day: date) -> list[_DailyCap]:
        whole = in_microdollars(self.settings.agent_daily_cost_usd)
        used_up = f"Today's cost cap of {in_dollars(whole)} is used up" + advice("see_setting", "AGENT_DAILY_COST_USD")
        caps = [_DailyCap(whole, *budgets.lock_day(tx, day), used_up + ".")]
        if self.employee is None:
            return caps
        own = in_microdollars(self.settings.agent_employee_daily_cost_usd)
        return [
            _DailyCap(own, *budgets.day_of_employees(tx, day, self.employee), f"You have used {_ALLOWANCE}"),
            _DailyCap(
                int(whole * EMPLOYEES_SHARE), *budgets.day_of_employees(tx, day), f"Employees have used {_ALLOWANCE}"
            ),
            *caps,
        ]

    def settle(self, tx: Transaction, reservation: Hold, by_model: dict[str, Usage]) -> None:
        usage = sum(by_model.values(), Usage())
        price = total_price(by_model, self.settings)
        budgets.settle(tx, reservation.id, price, usage.total - usage.output_tokens, usage.output_tokens)

    def query(self, tx: Transaction) -> Refusal | None:
        budget = budgets.read(tx, self.budget_id, lock=True)
        if refusal := self._standing_refusal(tx, budget):
            return refusal
        if budget["queries"] is not None and budget["queries_made"] >= budget["queries"]:
            return self._stop(tx, "limit", f"The limit of {budget['queries']} queries is reached.")
        budgets.count_query(tx, self.budget_id)
        return None

    def check(self, tx: Transaction) -> Refusal | None:
        return self._standing_refusal(tx, budgets.read(tx, self.budget_id, lock=True))

    def _standing_refusal(self, tx: Transaction, budget: Row) -> Refusal | None:
        if budget["refusal"]:
            return Refusal(**budget["refusal"])
        if budget["deadline"] and budget["seconds_left"] <= 0:
            return self._stop(tx, "deadline", "The deadline has passed.")
        return None

    def _stop(self, tx: Transaction, kind: RefusalKind, message: str) -> Refusal:
        budgets.stop(tx, self.budget_id, {"kind": kind, "message": message})
        return Refusal(kind, message)


def most_for_input(price: Price, input_tokens: int) -> int:
    return math.ceil(input_tokens * price.for_prompt(input_tokens).input * CACHE_WRITE_FACTOR)


def most_input_tokens(request: ModelRequest, counted: int | None = None) -> int:
    """`counted` is what the provider gave for the last turn, in and out, if the request begins with that turn.

    Text from outside may cost a token for each byte. Our own English and schemas cost well under half of that.
    """
    roles = [message["role"] for message in request.messages]
    bound = json_bytes([request.system, request.tools]) // 2 + json_bytes(request.messages)
    if counted and "assistant" in roles and not request.prefix_changed:
        bound = min(bound, counted + json_bytes(request.messages[len(roles) - roles[::-1].index("assistant") :]))
    return bound + ADDED_TOKENS


def _worst_case(price: Price, input_tokens: int, output_tokens: int) -> int:
    return most_for_input(price, input_tokens) + math.ceil(output_tokens * price.output)
