from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import MAX_ID, WHOLE, Text
from assetpilot.domain.records import Bounded, is_none
from assetpilot.domain.wording import count, listing
from assetpilot.inventory import saving
from assetpilot.inventory.stocktaking import Tally
from assetpilot.store.inventory import editing, stocktakes
from assetpilot.store.inventory.references import LOCATION, resolve
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import write_context


class Count(Paged):
    location: Text
    action: Literal["start", "scan", "report", "apply", "cancel"]
    scanned: list[Text] = Field([], max_length=saving.MAX_RECORDS, description="Tags, serials or labels' addresses.")
    mark_lost: bool = Field(False, description="What is missing without excuse becomes lost.")
    expect_lost: Annotated[int, Field(ge=0, le=MAX_ID), WHOLE] | None = Field(
        None, description="The would_be_lost shown."
    )
    expect_id: Annotated[int, WHOLE] | None = Field(None, description="The id shown.")


class Item(BaseModel):
    tag: str
    name: str
    status: str
    location: str | None = Field(description="As it was recorded.")
    custodian: str | None = Field(exclude_if=is_none)
    excuse: str | None = Field(description="Why apply leaves it as it is.", exclude_if=is_none)


class Scan(BaseModel):
    what: str
    result: str


class Counted(Page):
    id: int
    stocktake: str
    status: str
    found: int
    missing: Bounded[Item]
    misplaced: Bounded[Item] = Field(description="Scanned here, but recorded elsewhere, or as lost or retired.")
    unknown: Bounded[str]
    would_be_lost: int | None = Field(description="While it is open: with mark_lost.", exclude_if=is_none)
    unknown_addresses: list[str] = Field(description="Of labels that were not counted.", exclude_if=lambda it: not it)
    notes: list[str]
    scan: Scan | None = Field(description="If one code was scanned.", exclude_if=is_none)


@tool(title="Take stock", effect=Effect.DESTRUCTIVE, toolset="stocktake", timeout=25)
def take_stock(request: Count, context: ToolContext) -> Counted:
    """Count a location's assets: `start`, then `scan`. Both take `scanned`. Every action says what is missing,
    misplaced or unknown. `apply` ends it, and moves what is misplaced here. Apply or `mark_lost` only when asked to,
    the latter after telling the user `would_be_lost`.
    """
    tx, action = context.tx, request.action
    if bool(request.scanned) != (action == "scan") and action != "start":
        raise invalid_fields([("scanned", "It goes with start and scan, and scan needs it")])
    if action == "start" and request.expect_id is not None:
        raise invalid_fields([("expect_id", "It names a count that has been started, so it does not go with start")])
    location = resolve(tx, LOCATION, request.location)
    if action == "start":
        stocktake = stocktakes.start(tx, location, context.clock.today())
    else:
        stocktake = _open(tx, location, request.expect_id)
    if action == "apply":
        stocktakes.lock_doubtful(tx, stocktake)
    tally = Tally(tx, stocktake, request.scanned, context.caller.address)
    notes = tally.notes()
    if action == "apply":
        _require_as_shown(request, tally)
        notes = tally.apply(write_context("assets", context), request.mark_lost) + notes
    status = {"apply": "applied", "cancel": "cancelled"}.get(action, "open")
    editing.update(tx, "stocktakes", stocktake["id"], {"status": status})

    def listed(result: str) -> Bounded[Any]:
        found = [item["code"] or item for item in tally.with_result(result)]
        return Bounded[Any](total=len(found), items=found[request.offset :][: context.list_limit])

    lists = {result: listed(result) for result in ("missing", "misplaced", "unknown")}
    rest = more(request.offset, **lists)
    if rest and action != "report":
        rest = "The lists go on. find_records on stocktake_items has them whole."
    shown: dict[str, Any] = {name: each.model_dump() for name, each in lists.items()}
    return Counted(
        id=stocktake["id"],
        stocktake=stocktake["name"],
        status=status,
        found=len(tally.with_result("found")),
        **shown,
        would_be_lost=len(tally.losable) if status == "open" else None,
        unknown_addresses=tally.unknown_sites[: context.list_limit],
        notes=notes,
        more=rest,
        scan=_single_scan(request.scanned, tally),
    )


def _open(tx: Transaction, location: Row, shown_id: int | None) -> Row:
    stocktake = stocktakes.open_in(tx, location["id"])
    if stocktake and shown_id in (None, stocktake["id"]):
        return stocktake
    if shown_id is not None:
        newer = " Another one is, and it was left as it is." if stocktake else ""
        raise AssetPilotError("conflict", f"This count of {location['name']} is no longer open.{newer}")
    others = f" Open ones: {listing(names, shown=10)}." if (names := stocktakes.open_ones(tx)) else ""
    raise AssetPilotError("not_found", f"No stocktake of {location['name']} is open.{others}")


def _require_as_shown(request: Count, tally: Tally) -> None:
    if request.mark_lost and request.expect_lost not in (None, len(tally.losable)):
        now = count(len(tally.losable), "asset")
        message = f"Nothing was changed: {now} would be lost, and not {request.expect_lost:,}. Look at the count again."
        raise AssetPilotError("conflict", message, would_be_lost=len(tally.losable))


def _single_scan(scanned: list[str], tally: Tally) -> Scan | None:
    if len(set(scanned)) != 1:
        return None
    reading = tally.readings[scanned[0]]
    if reading.asset is None:
        return Scan(what=scanned[0], result="not counted" if reading.candidates else "unknown")
    item = next(each for each in tally.items if each["id"] == reading.asset)
    return Scan(what=f"{item['tag']} {item['name']}", result=item["result"])
