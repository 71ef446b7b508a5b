from collections.abc import Iterable, Iterator, Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import GONE
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import advice, choice
from assetpilot.domain.serials import identifies
from assetpilot.domain.wording import listing
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import checkouts, editing, loading, retirement, sightings
from assetpilot.store.transaction import Row, Transaction


def _default_name(values: Row) -> Row:
    return {"name": values.get("model") or values.get("tag")}


def _prepare(context: WriteContext, edits: Sequence[Edit]) -> None:
    _require_free_tags(context, [edit for edit in edits if edit.changes("tag")])
    held = (edit.id for edit in edits if edit.current.get("custodian_id"))
    loans = {loan["asset_id"]: loan for loan in loading.open_checkouts(context.tx, held)}
    for edit in edits:
        if (
            edit["parent_id"]
            and edit.changes("parent_id")
            and "status" not in edit.given
            and edit["status"] in (None, "available")
        ):
            edit.columns["status"] = "in_use"
        if _is_disposed_of_by(edit):
            edit.columns["status"] = "retired"
        loan = loans.get(edit.id)
        if loan and loan["implied"] and edit["status"] == "in_use":
            edit.columns["status"] = "checked_out"  # That is how it was given, and giving it again is no change.
        status = edit["status"] or "available"
        if _is_retired_by(edit) and (context.ends_loans or not loan):
            edit.columns.setdefault("custodian_id", None)
        elif loan:
            if status not in ("checked_out", "maintenance", "lost") or edit["custodian_id"] != loan["person_id"]:
                raise _still_out(context, edit.current)
        elif status == "checked_out":
            tool = advice("own_tools", tools="the tool checkout_asset")
            raise edit.refusal("invalid_input", "Check an asset out with " + tool + ".", "status")
        elif status == "available":
            if edit.columns.get("custodian_id"):
                message = "An available asset has none. Set the status to " + choice("in_use") + "."
                raise edit.refusal("invalid_input", message, "custodian_id")
            edit.columns["custodian_id"] = None


def _warn(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    yield from _warn_of_remains(context, [edit.id for edit in edits if _is_retired_by(edit)])
    yield from _warn_of_disposals(edits)
    lost = [edit.id for edit in edits if edit.current and edit["status"] == "lost" and edit.changes("status")]
    yield from warn_of_components(context.tx, lost, "lost")
    serials = [edit for edit in edits if "serial" in edit.given and identifies(edit["serial"])]
    alike = editing.assets_with(context.tx, "serial", (edit["serial"] for edit in serials)) if serials else {}
    for edit in serials:
        if twins := [each["tag"] for each in alike[edit["serial"]] if each["id"] != edit.id][:5]:
            yield f"The serial {redact(edit['serial'])} is also that of {', '.join(twins)}."
    restored = [edit.id for edit in edits if edit.current and edit.given.get("status") in ("available", "in_use")]
    if restored:
        for task in loading.tasks_of(context.tx, restored):
            if task["status"] == "in_progress" and task["takes_down"]:
                yield f"Task {task['id']} is still in progress on {'one of them' if len(edits) > 1 else 'it'}."


def _check_removal(context: WriteContext, assets: Sequence[Row]) -> None:
    if not context.ends_loans:
        for loan in loading.open_checkouts(context.tx, (asset["id"] for asset in assets)):
            raise _still_out(context, next(asset for asset in assets if asset["id"] == loan["asset_id"]))


def _is_disposed_of_by(edit: Edit) -> bool:
    """An edit that asks for another status as well is left to the rule that refuses it."""
    asks_for_status = "status" in edit.given and edit.changes("status")
    return (
        bool(edit["disposed_on"]) and edit.changes("disposed_on") and edit["status"] != "lost" and not asks_for_status
    )


def _warn_of_disposals(edits: Sequence[Edit]) -> Iterator[str]:
    if retired := [edit["tag"] for edit in edits if _is_retired_by(edit) and edit.given.get("status") != "retired"]:
        yield f"As a result of the disposal: {listing(retired, shown=5)} retired."
    priced = [edit for edit in edits if edit.given.keys() & {"sale_price", "disposed_on"}]
    if undated := [edit["tag"] for edit in priced if edit["sale_price"] is not None and not edit["disposed_on"]]:
        yield f"A sale price without disposed_on records no disposal: {listing(undated, shown=5)}."


def _is_retired_by(edit: Edit) -> bool:
    return bool(edit.current) and edit["status"] == "retired" and edit.changes("status")


def _require_free_tags(context: WriteContext, edits: Sequence[Edit]) -> None:
    taken = editing.assets_with(context.tx, "tag", (edit["tag"] for edit in edits)) if edits else {}
    given: dict[str, str] = {}
    for edit in edits:
        tag = edit["tag"]
        twins = [each["tag"] for each in taken.get(tag, ()) if each["id"] != edit.id]
        if twins := twins or ([given[tag.lower()]] if tag.lower() in given else []):
            apart = "" if tag in twins else f" Only case tells it from {twins[0]}."
            refusal = edit.refusal("conflict", f"Another asset has this tag.{apart}")
            refusal.details["constraint"] = "assets_tag_key"
            raise refusal
        given[tag.lower()] = tag


def _warn_of_remains(context: WriteContext, retired: list[int]) -> Iterator[str]:
    if not retired:
        return
    # Dropping these with it would make what needs it look whole.
    if dependents := retirement.still_needing(context.tx, retired):
        yield (
            f"What was retired no longer counts as up, but is still needed by {listing(dependents, shown=5)}. "
            "Remove or replace those dependencies."
        )
    yield from warn_of_components(context.tx, retired, "retired")


def warn_of_components(tx: Transaction, parents: list[int], status: str) -> Iterator[str]:
    """They keep their own status, since they may have been taken out."""
    if parents and (components := retirement.components_of(tx, parents)):
        yield f"Its components are not {status}: {listing(components, shown=5)}."


def _still_out(context: WriteContext, asset: Row) -> AssetPilotError:
    loan = checkouts.open_checkout(context.tx, asset["id"])
    message = f"{asset['tag']} is checked out to {loan.person.name if loan else 'someone'}. Check it in first."
    return AssetPilotError("already_checked_out", message)


def _keep_sightings(context: WriteContext, assets: Sequence[Row]) -> Iterable[str]:
    if assets:
        sightings.set_aside(context.tx, [asset["id"] for asset in assets])
    return ()


def _settle_merge(context: WriteContext, keep: Row, drop: Row) -> Row:
    if drop["disposed_on"] and keep["status"] not in GONE:
        message = f"{drop['tag']} has been disposed of, and {keep['tag']} has not. Correct one of them first."
        raise AssetPilotError("conflict", message)
    custody = _merged_custody(context, keep, drop)
    sightings.set_aside(context.tx, [drop["id"]], heir=keep["id"])
    return custody


def _merged_custody(context: WriteContext, keep: Row, drop: Row) -> Row:
    """An asset that is merely available has less to say than one that is in use or in someone's hands."""
    loans = {loan["asset_id"] for loan in loading.open_checkouts(context.tx, [keep["id"], drop["id"]])}
    holders = {each["custodian_id"] for each in (keep, drop) if each["status"] != "retired"} - {None}
    if len(loans) > 1 or len(holders) > 1:
        message = f"{keep['tag']} and {drop['tag']} are each in someone's hands. Check one in, or empty its custodian."
        raise AssetPilotError("conflict", message)
    if keep["status"] in ("retired", "lost") and drop["status"] not in ("retired", keep["status"]):
        message = (
            f"{keep['tag']} is {keep['status']}, and {drop['tag']} is not. Keep the other, or give both one status."
        )
        raise AssetPilotError("conflict", message)
    if drop["id"] in loans or (keep["status"] == "available" and drop["status"] in ("in_use", "maintenance")):
        return {"status": drop["status"], "custodian_id": drop["custodian_id"]}
    # Whoever lost one of the two does not thereby hold the other.
    if drop["status"] == "lost" and keep["status"] != "lost":
        return {}
    return {"custodian_id": drop["custodian_id"]} if holders - {keep["custodian_id"]} else {}


HOOKS = Hooks(
    defaults=_default_name,
    prepare=_prepare,
    finish=_warn,
    check_removal=_check_removal,
    before_deleting=_keep_sightings,
    settle_merge=_settle_merge,
)
