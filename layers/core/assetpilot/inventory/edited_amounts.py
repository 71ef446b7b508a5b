"""The currency of an edit's amounts. No amount comes to be in another currency unless the edit asks for just that."""

from collections.abc import Iterator, Sequence

from assetpilot.domain.errors import printable
from assetpilot.domain.money import in_words, is_a_guess, why_not_beside
from assetpilot.domain.written_amounts import read_signed, split_sign
from assetpilot.inventory.edit import Edit, WriteContext


def read_edited_amounts(context: WriteContext, edits: Sequence[Edit]) -> list[str]:
    """Puts numbers and a currency in place of texts such as "£900". Returns what the writer should know."""
    amounts, home = context.kind.amounts, context.clock.currency
    warnings = []
    for edit in edits:
        if amounts and edit.columns.keys() & {*amounts, "currency"}:
            notes = [*_read_signs(edit, amounts, home), *_check_others(edit, amounts, home)]
            warnings += [f"{edit.label}: {note}" if edit.label else note for note in notes]
    return warnings


def _read_signs(edit: Edit, amounts: list[str], home: str | None) -> Iterator[str]:
    for column in amounts:
        if not isinstance(text := edit.columns.get(column), str):
            continue
        named, known = edit.columns.get("currency"), [edit["currency"]]
        try:
            edit.columns[column], currency = read_signed(text, known, home)
        except ValueError as fault:
            raise edit.refusal("invalid_input", f'"{printable(text)}" {fault}', column) from None
        if named not in (None, currency):
            message = f"This is in {currency}, and the edit also gives {named}. A record has one currency."
            raise edit.refusal("invalid_input", message, column)
        sign = split_sign(text)[1] or ""
        if currency not in known and is_a_guess(sign, home):
            yield f"{sign} is read as {currency}. For another currency, give its code."
        edit.columns["currency"] = currency


def _check_others(edit: Edit, amounts: list[str], home: str | None) -> Iterator[str]:
    """The amounts that stay as they are, while their currency changes."""
    old, new = edit.current.get("currency"), edit["currency"]
    if (old or home) == (new or home):
        return
    is_asked = "currency" in edit.given and edit.given["currency"] == new
    brings_amount = any(edit.columns.get(column) is not None for column in amounts)
    for column in amounts:
        if column in edit.columns or (amount := edit.current.get(column)) is None:
            continue
        if new and brings_amount and ((old or home) or not is_asked):
            raise edit.refusal("invalid_input", why_not_beside(new, column, amount, old, home))
        if old or brings_amount:
            name = column.replace("_", " ")
            yield f"The {name} was {in_words(amount, old)} and is now {in_words(amount, new)}. Nothing was converted."
