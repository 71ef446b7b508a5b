"""Whether the changes that a write makes now are those that were approved."""

from collections.abc import Collection, Sequence
from typing import Any

from assetpilot.domain.changes import Change
from assetpilot.domain.kinds import kind_of
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Transaction


def are_approved(tx: Transaction, approved: Sequence[Change], made: Sequence[Change]) -> bool:
    """They are the same changes. Only a record that the proposal itself adds may have another id now.

    Its id in the proposal was rolled back, and is never given out again.
    """
    if len(approved) != len(made):
        return False
    rolled_back: dict[str, set[int]] = {}
    for shown, now in zip(approved, made, strict=True):
        if _compared(shown) != _compared(now):
            links = {link.column: link.to for link in kind_of(shown.entity).links}
            if _without(links, shown) != _without(links, now):
                return False
            pairs = [(to, shown.after.get(column), now.after.get(column)) for column, to in links.items()]
            for table, old, new in (*pairs, ("assets", shown.asset_id, now.asset_id)):
                if old != new:
                    if old is None or new is None:
                        return False
                    rolled_back.setdefault(table, set()).add(old)
    return not any(loading.by_id(tx, table, ids) for table, ids in rolled_back.items())


def _compared(change: Change) -> dict[str, Any]:
    """The name and the parts are only there to be read, and a proposal of an earlier release has neither."""
    return change.model_dump(exclude={"name", "parts", "harm"})


def _without(links: Collection[str], change: Change) -> dict[str, Any]:
    after = {column: value for column, value in change.after.items() if column not in links}
    return _compared(change) | {"after": after, "asset_id": None}
