from collections.abc import Iterator, Sequence

from assetpilot.domain.errors import printable
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import assets, removals


def warn_of_unused(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    """A misspelt category would otherwise seem to have been settled."""
    for category in assets.unused_categories(context.tx, [edit["category"] for edit in edits if edit["category"]]):
        yield f'No asset has the category "{printable(category)}" yet.'


# A write that ran beside a correction would judge its assets by the old type, and the correction would not see them.
HOOKS = Hooks(lock=removals.hold_off_writes, finish=warn_of_unused)
