"""The computed fields that no SQL can give. The function `supply`, among their kind's hooks, works them out."""

from collections.abc import Mapping
from importlib import import_module

from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.transaction import Row, Transaction


def supplied_values(tx: Transaction, kind: Kind, clock: Clock) -> Mapping[int, Row]:
    """By each record's id. The hook is found only now, since it may itself use the engine that asks for it."""
    values: Mapping[int, Row] = import_module(f"{__package__}.hooks.{kind.name}").supply(tx, clock)
    return values
