"""Reads requests, and the things that their person holds."""

import re
from collections.abc import Sequence

from assetpilot.domain.categories import same_category
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.keys import name_key
from assetpilot.domain.records import GONE
from assetpilot.domain.requests import Request, Thing
from assetpilot.domain.shapes import as_named, shape_of
from assetpilot.domain.where import Clause, clause
from assetpilot.domain.wording import listing
from assetpilot.inventory.finding import Lookup
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import ToolContext

MOST_LISTED = 10
_DESCRIBING = ("name", "category", "manufacturer", "model")
_FILLERS = re.compile(r"^(?:(?:a|an|the|my|their|his|her|new|another|second|spare|extra) )+")


def requests_where(context: ToolContext, *conditions: Clause) -> list[Request]:
    return [Request(**row) for row in Lookup(context.tx, "requests", context.clock, conditions).rows(shape_of(Request))]


def read_request(context: ToolContext, request_id: int) -> Request:
    if found := requests_where(context, clause("id", "eq", request_id)):
        return found[0]
    raise no_such_request(request_id)


def no_such_request(request_id: int) -> AssetPilotError:
    """Somebody else's request gets the same answer as one that does not exist."""
    return AssetPilotError("not_found", f"There is no request {request_id} that you can answer.")


def bare_name(text: str) -> str:
    """As in "laptop" for "A new laptop"."""
    return _FILLERS.sub("", name_key(text))


def held_asset(context: ToolContext, person_id: int, reference: str | None) -> Thing:
    """By its tag, serial or name, or as in "my laptop". Only the person's own are searched, or shown in an error."""
    theirs = Lookup(context.tx, "assets", context.clock, [clause("custodian_id", "eq", person_id)])
    recorded = theirs.rows(as_named("id", "tag", "serial", "status", *_DESCRIBING))
    held = [each for each in recorded if each["status"] not in GONE]
    found = _meant(held, reference) if reference else []
    if len(found) == 1:
        return Thing(**found[0])
    if found:
        message = f'"{printable(reference or "")}" could be {len(found)} things: {_listed(found)}. Give the tag.'
        raise AssetPilotError("ambiguous", message, candidates=[Thing(**each) for each in found[:MOST_LISTED]])
    holder = "you" if context.caller.person_id == person_id else "they"
    holdings = f"{holder.capitalize()} hold {_listed(held) or 'no asset on record'}."
    if not reference:
        raise AssetPilotError("invalid_input", f"Say which asset it is. {holdings}")
    if lost := _meant([each for each in recorded if each["status"] == "lost"], reference):
        message = f"On record as lost already: {_listed(lost)}. If it has turned up, IT can change that."
        raise AssetPilotError("conflict", message)
    advice = "For anything else, such as a mouse that broke, ask for equipment."
    raise AssetPilotError(
        "not_found", f'Nothing that {holder} hold matches "{printable(reference)}". {holdings} {advice}'
    )


def _meant(held: Sequence[Row], reference: str) -> list[Row]:
    """A category wins over a name, or "laptop" could be a laptop stand."""
    exact, bare = name_key(reference), bare_name(reference)
    return (
        [each for each in held if name_key(each["tag"]) in (exact, bare)]
        or [each for each in held if exact in (name_key(each["serial"]), name_key(str(Thing(**each))))]
        or [each for each in held if each["category"] and same_category(name_key(each["category"]), bare)]
        or [each for each in held if name_key(each["name"]) in (exact, bare)]
        or [each for each in held if bare and set(bare.split()) <= _words(each)]
    )


def _words(asset: Row) -> set[str]:
    return {word for field in ("tag", *_DESCRIBING) for word in name_key(asset[field]).split()}


def _listed(assets: Sequence[Row]) -> str:
    return listing([str(Thing(**each)) for each in assets], shown=MOST_LISTED)
