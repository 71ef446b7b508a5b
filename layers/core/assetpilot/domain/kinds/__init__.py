"""The kinds of record. Each other module of this package declares one, as `KIND`, and is found by being here."""

import pkgutil
from graphlib import TopologicalSorter
from importlib import import_module

from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Consequence, Policy, not_given_to


def _declared() -> dict[str, Kind]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if module.name != "declaration")
    kinds: dict[str, Kind] = {kind.table: kind for name in names for kind in [import_module(f".{name}", __name__).KIND]}
    linked = {table: sorted({link.to for link in kind.links} - {table}) for table, kind in kinds.items()}
    return {table: kinds[table] for table in TopologicalSorter(linked).static_order()}


BY_TABLE = _declared()
"""A kind comes after those that it links to."""
BY_NAME = {kind.name: kind for kind in BY_TABLE.values()}
TABLES = tuple(BY_TABLE)


def _policies(kind: Kind) -> list[Policy]:
    policies = [rule for rule in kind.rules if isinstance(rule, Policy)]
    for link in kind.links:
        closed = BY_TABLE[link.to].closed
        if closed and not any(policy.about == link.column for policy in policies):
            name = f"{kind.name}_{link.name}_is_open"
            policies.append(not_given_to(name, link.column, closed, is_lasting=False))
    return policies


POLICIES = [(kind, policy) for kind in BY_TABLE.values() for policy in _policies(kind)]
CONSEQUENCES = [(kind, rule) for kind in BY_TABLE.values() for rule in kind.rules if isinstance(rule, Consequence)]


def kind_of(table: str) -> Kind:
    """The audit trail may also have a plugin's own table, of which only the name is known."""
    noun = table.replace("_", " ").removesuffix("s")
    return BY_TABLE.get(table) or Kind(table, table, noun, fields=(), identity=(), has_extra=False)


def links_to(table: str) -> list[tuple[Kind, Field]]:
    return [(kind, link) for kind in BY_TABLE.values() for link in kind.links if link.to == table]
