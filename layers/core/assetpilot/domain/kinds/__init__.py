"""The kinds of record. Each is declared as `KIND` by a module of this package, and is found by being here."""

import pkgutil
from dataclasses import replace
from graphlib import TopologicalSorter
from importlib import import_module

from assetpilot.domain.aliases import ALIASES, NAME, listed_aliases
from assetpilot.domain.kind_parts import Check, Computed
from assetpilot.domain.kinds.any_record import completed
from assetpilot.domain.kinds.declaration import ANY_RECORD, Field, Kind
from assetpilot.domain.rules import Consequence, Policy, not_given_to
from assetpilot.domain.where import clause


def _with_policy_check(kind: Kind, covered: set[str]) -> Kind:
    """What a source has reported against a policy can be searched for, and is shown until it is put right."""
    policies = [rule for rule in kind.rules if isinstance(rule, Policy) and rule.is_lasting]
    if not policies or "breaks_rule" in kind.computed:
        return kind
    words = f"nullif(concat_ws(' ', {', '.join(policy.fault for policy in policies)}), '')"
    breach = Computed("text", words, "What is against the rules, as a source reported it.", is_searched=False)
    kind = replace(kind, computed={**kind.computed, "breaks_rule": breach})
    if covered.issuperset(policy.name for policy in policies):
        return kind
    title = f"{kind.screen_plural.capitalize()} against the rules"
    description = "A source has reported what an edit would have been refused."
    check = Check(title, [clause("breaks_rule", "not_empty")], is_rare=True, description=description)
    return replace(kind, checks=(*kind.checks, check))


def keys_of(kind: Kind) -> tuple[str, ...]:
    """The columns that name a record, the strongest first: as they are declared, with the name last."""
    declared = [field.column for field in kind.fields if field.keeps_former]
    return tuple(sorted(declared, key=lambda column: column == NAME))


def optional_unique_keys(kind: Kind) -> list[str]:
    """Those that one record can give up and another take, as with a leaver's username."""
    constraints = {invariant.constraint for invariant in kind.invariants}
    return [key for key in keys_of(kind) if f"{kind.table}_{key}_key" in constraints and not kind[key].required]


def _with_aliases(kind: Kind) -> Kind:
    if not (keys := keys_of(kind)):
        return kind
    return replace(kind, computed={**kind.computed, ALIASES: listed_aliases(kind.table, keys)})


def _declared() -> dict[str, Kind]:
    names = (
        module.name for module in pkgutil.iter_modules(__path__) if module.name not in ("declaration", "any_record")
    )
    declared = [import_module(f".{name}", __name__).KIND for name in names]
    covered = {policy for kind in declared for check in kind.checks for policy in check.covers}
    kinds: dict[str, Kind] = {kind.table: _with_policy_check(_with_aliases(kind), covered) for kind in declared}
    linked = {table: sorted({link.to for link in kind.links} - {table}) for table, kind in kinds.items()}
    linkable = [kind for kind in kinds.values() if not (kind.is_view or kind.links_to_any)]
    for kind in [kind for kind in kinds.values() if kind.links_to_any]:
        kinds[kind.table] = completed(kind, linkable)
        linked[kind.table] = [each.table for each in linkable]
    return {table: kinds[table] for table in TopologicalSorter(linked).static_order()}


BY_TABLE = _declared()
"""A kind comes after those that it links to."""
BY_NAME = {kind.name: kind for kind in BY_TABLE.values()}
TABLES = tuple(table for table, kind in BY_TABLE.items() if not kind.is_view)
CONTENT_TABLES = tuple(table for table in TABLES if not BY_TABLE[table].is_setting)
VIEWS = tuple(table for table, kind in BY_TABLE.items() if kind.is_view and not kind.is_trail)
LINKING_TO_ANY = tuple(kind for kind in BY_TABLE.values() if kind.links_to_any)
LINKABLE = tuple(table for table in TABLES if not BY_TABLE[table].links_to_any)
"""The tables whose records those can link to."""


def _policies(kind: Kind) -> list[Policy]:
    policies = [rule for rule in kind.rules if isinstance(rule, Policy)]
    for link in kind.links:
        closed = BY_TABLE[link.to].closed
        if closed and not link.gives_nothing and not any(policy.about == link.column for policy in policies):
            name = f"{kind.name}_{link.name}_is_open"
            policies.append(not_given_to(name, link.column, closed, is_lasting=False))
    return policies


POLICIES = [(BY_TABLE[table], policy) for table in TABLES for policy in _policies(BY_TABLE[table])]
CONSEQUENCES = [(kind, rule) for kind in BY_TABLE.values() for rule in kind.rules if isinstance(rule, Consequence)]


BY_RANK = sorted(BY_TABLE.values(), key=lambda kind: kind.rank)
REMINDERS = {
    reminder.event: (kind, reminder)
    for kind, reminder in sorted(
        ((kind, reminder) for kind in BY_RANK for reminder in kind.reminders), key=lambda each: each[1].rank
    )
}


def kind_of(table: str) -> Kind:
    """The audit trail may also have a plugin's own table, of which only the name is known."""
    noun = table.replace("_", " ").removesuffix("s")
    return BY_TABLE.get(table) or Kind(table, table, noun, fields=(), identity=(), has_extra=False)


def links_to(table: str, *, with_views: bool = False) -> list[tuple[Kind, Field]]:
    kinds = [kind for kind in BY_TABLE.values() if with_views or not kind.is_view]
    return [(kind, link) for kind in kinds for link in kind.links if link.to == table]


def any_links_to(table: str) -> list[tuple[Kind, Field]]:
    """Each link to a record of any kind, as if it were one to this table. It counts only where `entity` is that."""
    link = replace(ANY_RECORD[1], to=table, alias="record")
    return [(kind, link) for kind in LINKING_TO_ANY if table in LINKABLE]
