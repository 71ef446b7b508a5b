"""Finding a check by its name."""

from collections.abc import Sequence
from difflib import get_close_matches

from assetpilot.domain.checks import SavedCheck
from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import Clause, field_key
from assetpilot.domain.wording import listing
from assetpilot.store.inventory import checks
from assetpilot.store.transaction import Transaction

NAMES_SUGGESTED = 12


def conditions_of(tx: Transaction, kind: Kind, name: str) -> tuple[Clause, ...]:
    check = named(checks.listed(tx), name, "check", kind)
    if check.of_kind != kind.name:
        problem = f'"{printable(check.name)}" is a check of {check.of_kind}, so search that kind and not {kind.name}'
        raise invalid_fields([("check", problem)])
    return check.where()


def named(known: Sequence[SavedCheck], name: str, field: str, kind: Kind | None = None) -> SavedCheck:
    """Case, accents and spacing count only where two names differ by nothing else. `kind` narrows the advice."""
    found = [check for check in known if check.name.lower() == name.lower()]
    found = found or [check for check in known if field_key(check.name) == field_key(name)]
    if len(found) == 1:
        return found[0]
    by_key = {field_key(check.name): check for check in known}
    near = [check for check in known if field_key(name) in field_key(check.name)]
    near = near or [by_key[key] for key in get_close_matches(field_key(name), by_key)]
    others = [check for check in known if kind is None or check.of_kind == kind.name]
    names = [f'"{printable(check.name)}" ({check.of_kind})' for check in near or others]
    problem = f'No check is called "{printable(name)}"'
    if names:
        problem += f". {'Near ones:' if near else 'There are'} {listing(names, shown=NAMES_SUGGESTED)}"
    raise invalid_fields([(field, problem)])
