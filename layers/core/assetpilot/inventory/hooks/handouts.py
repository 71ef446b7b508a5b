from collections.abc import Iterator, Sequence

from assetpilot.domain.wording import count
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row


def _date_them(context: WriteContext, edits: Sequence[Edit]) -> None:
    for edit in edits:
        if not edit.current:
            edit.columns.setdefault("given_on", context.clock.today())


def _warn_of_low_stock(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    for item in loading.by_id(context.tx, "stock", (edit["stock_id"] for edit in edits)).values():
        if item["reorder_at"] is not None and item["quantity"] <= item["reorder_at"]:
            yield f"{item['name']} has {item['quantity']:,} left, and is to be reordered at {item['reorder_at']:,}."


def _tell_what_goes_back(context: WriteContext, handouts: Sequence[Row]) -> Iterator[str]:
    if returned := sum(each["quantity"] for each in handouts if each["from_stock"]):
        yield f"{count(returned, 'item')} went back into stock."
    if imported := sum(each["quantity"] for each in handouts if not each["from_stock"]):
        yield f"The stock was not raised by the {count(imported, 'item')} of imported handouts, which never lowered it."


HOOKS = Hooks(prepare=_date_them, finish=_warn_of_low_stock, before_deleting=_tell_what_goes_back)
