from collections.abc import Iterator, Sequence

from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import loading


def _warn_of_expiry(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    for licence in loading.by_id(context.tx, "licences", (edit["licence_id"] for edit in edits)).values():
        if licence["expires_on"] and licence["expires_on"] < context.clock.today():
            yield f"{licence['name']} expired on {licence['expires_on']}."


HOOKS = Hooks(finish=_warn_of_expiry)
