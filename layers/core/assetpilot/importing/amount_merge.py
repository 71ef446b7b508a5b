"""An amount and its currency are one value: a source's is taken whole, or is disputed whole."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from assetpilot.domain.money import in_words, why_not_beside
from assetpilot.importing.record_past import AMOUNTS, Past, Priced, parts_of_amount
from assetpilot.store.transaction import Row

Allows = Callable[[str, Priced | None, Priced], bool]
"""Given a field, its current value and the source's, whether the source may write it."""


class Remark(NamedTuple):
    """What only the stored record shows about a row."""

    record_id: int
    field: str
    message: str
    is_error: bool


def admit_amounts(
    table: str, row: Row, values: Mapping[str, Any], past: Past, home: str | None, allows: Allows
) -> tuple[Row, Remark | None]:
    """The amounts and the currency that may be written, where the record or its source names a currency."""
    ours, named = row["currency"], values.get("currency")
    given: dict[str, Decimal] = {name: values[name] for name in AMOUNTS[table] if values.get(name) is not None}
    stored = [name for name in AMOUNTS[table] if row[name] is not None]
    # Somebody has emptied the currency, which no source is to fill in again unasked.
    may_label = ours is None and "currency" not in past.edits
    if not given:
        if named in (None, ours) or not stored or may_label:
            return {"currency": named if may_label or "currency" not in past.edits else None}, None
        note = f"The row has no amount, so {in_words(row[stored[0]], ours)} does not become an amount in {named}."
        return {}, Remark(row["id"], "currency", note, is_error=False)

    theirs = named or _implied(row, given, past)
    admitted: Row = {}
    for name, amount in given.items():
        # Earlier releases dropped the sign, so the same number with a currency is the same amount.
        currency = theirs if may_label and amount == row[name] else ours
        if allows(name, None if row[name] is None else Priced(row[name], currency), Priced(amount, theirs)):
            admitted[name] = amount
    if not admitted:
        return {}, None
    if theirs == ours:
        changed = [name for name, amount in admitted.items() if amount != row[name]]
        if changed and not named and ours != home:
            note = f"This names no currency, and is read as {in_words(admitted[changed[0]], ours)}, as the record is."
            return admitted, Remark(row["id"], changed[0], note, is_error=False)
        return admitted, None
    others = [name for name in stored if name not in admitted]
    is_confirmed = may_label and any(amount == row[name] for name, amount in admitted.items())
    if others and theirs and theirs != (ours or home) and not is_confirmed:
        reason = why_not_beside(theirs, others[0], row[others[0]], ours, home)
        return {}, Remark(row["id"], next(iter(admitted)), reason, is_error=True)
    remark = None
    if ours and (replaced := [name for name in stored if name in admitted]):
        before, after = in_words(row[replaced[0]], ours), in_words(admitted[replaced[0]], theirs)
        remark = Remark(row["id"], replaced[0], f"{before} becomes {after}, in another currency.", is_error=False)
    return admitted | {"currency": theirs}, remark


def _implied(row: Row, given: dict[str, Decimal], past: Past) -> str | None:
    """A bare number is in the record's currency, unless its source only repeats what it has said in another."""
    name, amount = next(iter(given.items()))
    currency: str | None = row["currency"]
    if amount != row[name] and (said := past.said.get(name)):
        number, said_in = parts_of_amount(said)
        if said_in and Decimal(number) == amount:
            return said_in
    return currency
