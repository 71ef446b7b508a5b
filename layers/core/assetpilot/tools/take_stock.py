import re
from typing import Any, Literal

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.records import Bounded, is_none
from assetpilot.domain.wording import count, listing
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Edit
from assetpilot.store.inventory import editing, loading, stocktakes
from assetpilot.store.inventory.references import LOCATION, resolve
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.inputs.kinds import write_context

_LABEL = re.compile(r"https?://\S+/inventory/([0-9]{1,9})")


class Count(Paged):
    location: Text
    action: Literal["start", "scan", "report", "apply", "cancel"]
    scanned: list[Text] = Field([], max_length=saving.MAX_RECORDS, description="Tags, serials or labels' addresses.")
    mark_lost: bool = Field(True, description="For apply: whether what is missing becomes lost.")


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
    stocktake: str
    status: str
    found: int
    missing: Bounded[Item]
    misplaced: Bounded[Item] = Field(description="Scanned here, but recorded elsewhere, or as lost or retired.")
    unknown: Bounded[str]
    notes: list[str]
    scan: Scan | None = Field(description="If one code was scanned.", exclude_if=is_none)


@tool(title="Take stock", effect=Effect.DESTRUCTIVE, toolset="stocktake", timeout=25)
def take_stock(request: Count, context: ToolContext) -> Counted:
    """Count the assets in a location: `start`, then `scan` as often as needed. Both take `scanned`, and every action
    says what is missing, misplaced or unknown so far. `apply` ends it: what is misplaced moves here, and what is
    missing becomes lost. Apply only when asked to.
    """
    tx, action = context.tx, request.action
    if bool(request.scanned) != (action == "scan") and action != "start":
        raise invalid_fields([("scanned", "It goes with start and scan, and scan needs it")])
    location = resolve(tx, LOCATION, request.location)
    stocktake = stocktakes.start(tx, location, context.clock.today()) if action == "start" else _open(tx, location)
    matches = _matches(tx, request.scanned) if request.scanned else {}
    notes = _scan(tx, stocktake, matches) if matches else []
    items = stocktakes.items(tx, stocktake)
    if action == "apply":
        notes += _apply(context, stocktake, items, request.mark_lost)
    status = {"apply": "applied", "cancel": "cancelled"}.get(action, "open")
    editing.update(tx, "stocktakes", stocktake["id"], {"status": status})
    if lent := stocktakes.on_loan(tx, stocktake):
        notes.append(f"Not expected, since they are checked out: {count(lent, 'asset')}.")

    def listed(result: str) -> Any:
        found = [item["code"] or item for item in items if item["result"] == result]
        return Bounded[Any](total=len(found), items=found[request.offset :][: context.list_limit])

    lists = {result: listed(result) for result in ("missing", "misplaced", "unknown")}
    rest = more(request.offset, **lists)
    if rest and action != "report":
        rest = "The lists go on. find_records on stocktake_items has them whole."
    shown: dict[str, Any] = {name: each.model_dump() for name, each in lists.items()}
    return Counted(
        stocktake=stocktake["name"],
        status=status,
        found=listed("found").total,
        **shown,
        notes=notes,
        more=rest,
        scan=_single_scan(matches, items),
    )


def _open(tx: Transaction, location: Row) -> Row:
    if stocktake := stocktakes.open_in(tx, location["id"]):
        return stocktake
    others = f" Open ones: {listing(names, shown=10)}." if (names := stocktakes.open_ones(tx)) else ""
    raise AssetPilotError("not_found", f"No stocktake of {location['name']} is open.{others}")


def _matches(tx: Transaction, scanned: list[str]) -> dict[str, list[int]]:
    matches = stocktakes.assets_called(tx, list(dict.fromkeys(scanned)))
    labels = {code: int(parts[1]) for code in matches if (parts := _LABEL.fullmatch(code))}
    labelled = loading.by_id(tx, "assets", labels.values())
    return matches | {code: [asset_id] for code, asset_id in labels.items() if asset_id in labelled}


def _single_scan(matches: dict[str, list[int]], items: list[Row]) -> Scan | None:
    if len(matches) != 1:
        return None
    ((code, ids),) = matches.items()
    if item := next((each for each in items if [each["id"]] == ids), None):
        return Scan(what=f"{item['tag']} {item['name']}", result=item["result"])
    return Scan(what=code, result="not counted" if ids else "unknown")


def _scan(tx: Transaction, stocktake: Row, matches: dict[str, list[int]]) -> list[str]:
    assets = sorted({ids[0] for ids in matches.values() if len(ids) == 1})
    stocktakes.record_scans(tx, stocktake, assets, [code for code, ids in matches.items() if not ids])
    shared = [code for code, ids in matches.items() if ids[1:]]
    return (
        [f"Not counted, since several assets share each: {listing(shared, shown=10)}. Scan their tags."]
        if shared
        else []
    )


def _apply(context: ToolContext, stocktake: Row, items: list[Row], mark_lost: bool) -> list[str]:
    if all(item["result"] == "missing" for item in items) and mark_lost and items:
        raise AssetPilotError(
            "conflict", "Nothing has been scanned, so everything would be lost. Scan first, or cancel."
        )
    values: dict[int, Row] = {}
    for item in items:
        if item["result"] == "misplaced" and item["status"] != "retired":
            values[item["id"]] = {} if item["is_here"] else {"location_id": stocktake["location_id"]}
            if item["status"] == "lost":
                values[item["id"]]["status"] = "checked_out" if item["lent"] else "available"
        elif item["result"] == "missing" and mark_lost and not item["excuse"]:
            values[item["id"]] = {"status": "lost"}
    edits = [Edit(row, values[row["id"]], row["tag"]) for row in editing.lock_rows(context.tx, "assets", values)]
    warnings = saving.save(write_context("assets", context), edits)
    lost = sum(each.get("status") == "lost" for each in values.values())
    notes = [f"Now recorded here: {count(len(values) - lost, 'asset')}. Now lost: {count(lost, 'asset')}."]
    if retired := [item["tag"] for item in items if item["result"] == "misplaced" and item["status"] == "retired"]:
        notes.append(f"Scanned, but retired, and left so: {listing(retired, shown=10)}.")
    return notes + warnings
