"""Which asset each row's asset is a component of. It may come later in the same file."""

import re
from collections.abc import Mapping

from assetpilot.domain.keys import fold, grouped
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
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
    readings = {text: [text, *_TAG_IN_BRACKETS.findall(text)] for text in set(wanted.values())}
    stored = loading.assets_called(plan.tx, (each for texts in readings.values() for each in texts))
    known = list({asset["id"]: asset for asset in (*stored, *listed.values())}.values())
    indexes = [grouped(known, lambda asset, by=column: fold(asset[by])) for column in ("tag", "serial", "name")]  # type: ignore[misc]
    ledger = plan.ledger("assets")
    for index, text in wanted.items():
        found = next((by[fold(each)] for by in indexes for each in readings[text] if by.get(fold(each))), [])
        if len(found) == 1 and found[0]["id"] != listed[index]["id"]:
            ledger.merge(listed[index], {"parent_id": found[0]["id"]})
        elif parents[index]:
            sheet.warn(index, "parent", f"{quote(text)} names no one other asset, and is kept as a custom field.")
            ledger.merge(listed[index], {"extra": {sheet.title("parent"): text}})
