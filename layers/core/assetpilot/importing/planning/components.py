"""Which asset each row's asset is a component of. It may come later in the same file."""

import re
from collections.abc import Mapping
from itertools import chain

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import aliases
from assetpilot.store.transaction import Row

# As in "Rack server (SRV-1) - R660".
_TAG_IN_BRACKETS = re.compile(r"\(([^()\s]+)\)")


def link_components(
    sheet: Sheet, plan: ImportPlan, listed: Mapping[int, Row], checked_out_to: Mapping[int, str], stated: bool = True
) -> None:
    """A parent that names no one asset stays a custom field, since the column may mean something else.

    Without `stated`, the column is left for a later pass.
    """
    parents = sheet.text("parent") if stated else [None] * len(sheet)
    wanted = {index: text for index in listed if (text := parents[index] or checked_out_to.get(index))}
    if not wanted:
        return
    in_brackets = {text: _TAG_IN_BRACKETS.findall(text) for text in set(wanted.values())}
    known = aliases.index_for(plan.tx, "assets", chain(in_brackets, *in_brackets.values()))
    for asset in listed.values():
        known.add(asset)
    ledger = plan.ledger("assets")
    for index, text in wanted.items():
        found = _named(known, text, in_brackets[text])
        if len(found) == 1 and found[0]["id"] != listed[index]["id"]:
            ledger.merge(listed[index], {"parent_id": found[0]["id"]})
        elif len(found) == 1 and known.was_merged_into(found[0]):
            continue
        elif parents[index]:
            sheet.warn(index, "parent", f"{quote(text)} names no one other asset, and is kept as a custom field.")
            ledger.merge(listed[index], {"extra": {sheet.title("parent"): text}})


def _named(assets: KeyIndex, text: str, in_brackets: list[str]) -> list[Row]:
    """A tag or a serial in brackets counts for more than a name."""
    strong = [key for key in assets.keys if key != NAME]
    for reading in (text, *in_brackets):
        if in_brackets and (found := assets.named(reading, strong)):
            return found
    return next(filter(None, map(assets.named, (text, *in_brackets))), [])
