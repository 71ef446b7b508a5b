"""From the values that a person or a model gives a record, by any spelling and reference, to those of an edit."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError

from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable, validated
from assetpilot.domain.fields import EXTRA_PREFIX, Text
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field
from assetpilot.domain.secrecy import secret_refusal
from assetpilot.domain.sentences import advice
from assetpilot.domain.where import field_key
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.hooks.interface import hooks_of
from assetpilot.inventory.shapes import change_shape, new_shape
from assetpilot.store.inventory.references import resolve_ids
from assetpilot.store.searching.columns import Columns
from assetpilot.store.transaction import Row

_REFERENCE: TypeAdapter[str] = TypeAdapter(Text, config={"coerce_numbers_to_str": True})


def create(context: WriteContext, records: Sequence[Row]) -> tuple[list[Edit], list[str]]:
    kind, reader = context.kind, _Reader(context)
    labels = [f"records.{number}" if len(records) > 1 else "" for number in range(len(records))]
    given = [reader.named(record, is_new=True) for record in records]
    # A record may lie within another of the same list, which has no id until it is saved.
    inward = [link.name for link in kind.links if link.to == kind.table]
    later = [{name: each.pop(name) for name in inward if each.get(name)} for each in given]
    given = [hooks_of(kind.name).defaults(values) | values for values in given]
    reader.link(given)
    edits = [
        Edit({}, _checked(new_shape(kind.name), each, label), label) for each, label in zip(given, labels, strict=True)
    ]
    warnings = saving.save(context, edits)
    reader.link(later)
    pairs = [
        (edit, each | {"status": edit["status"]} if "status" in edit.given else each)
        for edit, each in zip(edits, later, strict=True)
        if each
    ]
    if pairs:
        warnings += saving.save(context, [Edit(edit.columns, each, edit.label) for edit, each in pairs])
    return edits, warnings


def update(context: WriteContext, rows: Sequence[Row], values: Row) -> tuple[list[Edit], list[str]]:
    """A number may be given as `{"add": n}`, so that nobody has to read it first."""
    kind, reader = context.kind, _Reader(context)
    given = reader.named(values, is_new=False)
    reader.link([given])
    added = {
        name: _amount(name, given.pop(name))
        for name in list(given)
        if isinstance(given[name], dict) and kind[name].type in ("whole", "money")
    }
    shared, edits = _checked(change_shape(kind.name), given, ""), []
    for row in rows:
        label = str(row.get(kind.title or "") or f"{kind.noun} {row['id']}") if len(rows) > 1 else ""
        if blank := [name for name in added if row[name] is None]:
            raise invalid_fields([(blank[0], "It is blank, so there is nothing to add to")], label)
        sums = (
            _checked(change_shape(kind.name), {name: row[name] + added[name] for name in added}, label) if added else {}
        )
        edits.append(Edit(row, shared | sums, label))
    return edits, saving.save(context, edits)


class _Reader:
    def __init__(self, context: WriteContext) -> None:
        self._context, self._columns = context, Columns(context.tx, context.kind, context.clock)
        fields = context.kind.public_fields
        self._fields = {field_key(name): (name, each) for each in fields for name in (each.name, each.edit_name)}

    def named(self, record: Row, is_new: bool) -> Row:
        """Under the fields' own names. A link that is given by reference keeps the name without `_id`."""
        custom = record.get("extra") if isinstance(record.get("extra"), dict) else None
        pairs = [(key, value) for key, value in record.items() if key != "extra" or custom is None]
        pairs += [(f"{EXTRA_PREFIX}{key}", value) for key, value in (custom or {}).items()]
        named: Row = {}
        for key, value in pairs:
            name, field = self._name(key, is_new)
            if name in named or (field and field.to and named.keys() & {field.name, field.edit_name}):
                raise invalid_fields([(key, "This field is given twice")])
            if not (is_new and value in (None, "")):
                named[name] = _choice(field, value) if field and field.choices else value
        return named

    def link(self, records: Sequence[Row]) -> None:
        """Replaces each reference by its record's id."""
        for link in (each for each in self._context.kind.links if each.public):
            linking = [each for each in records if link.name in each]
            references = [_reference(link, each.pop(link.name)) for each in linking]
            wanted = list(dict.fromkeys(filter(None, references)))
            ids = dict(zip(wanted, resolve_ids(self._context.tx, BY_TABLE[link.to], wanted), strict=True))
            for record, reference in zip(linking, references, strict=True):
                record[link.edit_name] = ids[reference] if reference else None

    def _name(self, key: str, is_new: bool) -> tuple[str, Field | None]:
        kind = self._context.kind
        if not key.isprintable() or len(key) > 500:
            raise invalid_fields([(key, "That cannot be a field's name")])
        if key.lower().startswith(EXTRA_PREFIX) and kind.has_extra:
            wanted = key[len(EXTRA_PREFIX) :].strip()
            return EXTRA_PREFIX + (self._columns.custom_key(wanted) or wanted), None
        if key == "log_groups" and kind.has_log_groups:
            return key, None
        if found := self._fields.get(field_key(key)):
            if found[1].edited == "always" or (is_new and found[1].edited == "when new"):
                return found
            how = (
                f"Remove the {kind.noun}, and create another"
                if found[1].edited == "when new" or kind.added_with
                else "Use " + advice("own_tools", tools=kind.operations or "update_checkout")
            )
            raise invalid_fields([(key, "It cannot be changed here. " + how)])
        if kind.has_extra and self._columns.secrecy.is_secret(kind, key):
            raise secret_refusal(EXTRA_PREFIX + key)
        try:
            column = self._columns[key]
        except AssetPilotError as error:
            if kind.has_extra:
                error.message += f' To add a custom field, write "{EXTRA_PREFIX}{printable(key)}".'
            raise
        if not (custom := self._columns.custom_key(key)) or not column.is_custom:
            twin = f'. For the custom field, write "{EXTRA_PREFIX}{printable(custom)}"' if custom else ""
            problem = f"It is worked out or belongs to another record, so it cannot be set here{twin}"
            raise invalid_fields([(key, problem)])
        return EXTRA_PREFIX + custom, None


def _choice(field: Field, value: Any) -> Any:
    meanings = {field_key(word): meant for meant, words in field.choices.items() for word in (meant, *words)}
    return meanings.get(field_key(value), value) if isinstance(value, str) else value


def _reference(link: Field, value: Any) -> str | None:
    try:
        return None if value in (None, "") else _REFERENCE.validate_python(value)
    except ValidationError:
        raise invalid_fields([(link.name, f"Name one {BY_TABLE[link.to].noun}")]) from None


def _amount(name: str, given: Row) -> Decimal:
    if given.keys() != {"add"} or isinstance(given["add"], bool) or not isinstance(given["add"], int | float):
        raise invalid_fields([(name, 'Give a number, or {"add": number}')])
    return Decimal(str(given["add"]))


def _checked(shape: type[Any], values: Row, label: str) -> Row:
    try:
        return dict(validated(shape, values).given())
    except AssetPilotError as error:
        problems = [(each["field"], each["problem"]) for each in error.details["problems"]]
        raise invalid_fields(problems, label) from None
