from assetpilot.inventory.hooks.category_types import warn_of_unused
from assetpilot.inventory.hooks.interface import Hooks

HOOKS = Hooks(finish=warn_of_unused)
