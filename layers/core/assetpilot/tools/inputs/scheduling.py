"""The inputs and the checks that the tools which book maintenance share."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated, TypeVar

from pydantic import Field, WithJsonSchema

from assetpilot.domain.due_dates import a_year_from, require_between
from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.fields import LongText, Text
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.money import currency_named, why_no_currency
from assetpilot.domain.records import MaintenanceTask
from assetpilot.domain.windows import Window, read_window
from assetpilot.domain.written_amounts import GivenAmount, read_signed
from assetpilot.store.inventory.editing import lock_linked
from assetpilot.store.inventory.references import PERSON, resolve
from assetpilot.store.transaction import Row
from assetpilot.tools.answers.change_report import Assessment, frozen
from assetpilot.tools.contract import ToolContext, ToolInput

ShownTask = TypeVar("ShownTask", bound=MaintenanceTask)


class Times(ToolInput):
    starts_at: Text | None = Field(None, description="Local: 2026-03-03T22:00, or 22:00 beside a day.")
    ends_at: Text | None = Field(None, description="Without times, it takes the whole day.")

    def window(self, day: date | None, context: ToolContext) -> Window:
        return require_ahead(read_window(day, self.starts_at, self.ends_at, context.clock.zone), context)


class Details(ToolInput):
    assignee: Text | None = Field(None, description="A name, email or username.")
    notes: LongText | None = None
    cost: Annotated[GivenAmount, WithJsonSchema({"type": "number", "minimum": 0})] | None = Field(
        None, description="For each task."
    )
    currency: Text | None = None

    def details(self, context: ToolContext) -> Row:
        """The columns that were given."""
        columns = self.model_dump(include={"notes", "cost", "takes_down"}, exclude_none=True)
        columns |= self._priced(context.clock.currency)
        if self.assignee:
            columns["assignee_id"] = resolve(context.tx, PERSON, self.assignee)["id"]
            lock_linked(context.tx, BY_NAME["people"], [columns["assignee_id"]])
        return columns

    def _priced(self, home: str | None) -> Row:
        """A cost such as £180 gives the currency too."""
        named = currency_named(self.currency, home) if self.currency else None
        if self.currency and named is None:
            raise invalid_fields([("currency", f"It {why_no_currency(self.currency)}".removesuffix("."))])
        cost: object = self.cost
        if not isinstance(cost, str):
            return {"currency": named} if named else {}
        try:
            amount, currency = read_signed(cost, [named], home)
        except ValueError as fault:
            raise invalid_fields([("cost", f'"{printable(cost)}" {fault}'.removesuffix("."))]) from None
        if named not in (None, currency):
            raise invalid_fields([("currency", "The cost is written in another currency")])
        return {"cost": amount, "currency": currency}


def require_ahead(window: Window, context: ToolContext) -> Window:
    today = context.clock.today()
    require_between(window.days(context.clock.zone)[0], today, a_year_from(today))
    if window.end <= context.clock.now():
        raise invalid_fields(
            [("ends_at", f"That is past: it is {context.clock.now().astimezone(context.clock.zone):%H:%M} now")]
        )
    return window


def cautions(
    context: ToolContext, assets: Sequence[Node], window: Window, takes_down: bool, repeat_months: int | None = None
) -> tuple[str | None, list[str]]:
    """The `warning` and the `warnings` for a booking. The caller holds the calendar's lock."""
    if not (takes_down and assets):
        return " ".join(frozen(context, window)) or None, []
    risk = Assessment(context, assets, window).risk(repeat_months=repeat_months)
    return risk.warning, risk.warnings


def local(moment: datetime | None, context: ToolContext) -> datetime | None:
    return moment and moment.astimezone(context.clock.zone)


def in_local_time(task: ShownTask, context: ToolContext) -> ShownTask:
    return task.model_copy(
        update={"starts_at": local(task.starts_at, context), "ends_at": local(task.ends_at, context)}
    )
