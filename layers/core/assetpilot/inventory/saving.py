"""Creating, changing and removing records, one or thousands, in a number of statements that does not grow with them."""

from collections.abc import Sequence
from itertools import groupby

from assetpilot.domain import log_groups
from assetpilot.domain.caller import Caller
from assetpilot.domain.custom_spellings import Spellings, is_shown_as, spellings_in
from assetpilot.domain.emails import NOT_AN_ADDRESS, is_email
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE, links_to
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.secrecy import Secrecy, secret_refusal
from assetpilot.domain.sentences import advice
from assetpilot.domain.wording import count
from assetpilot.inventory import rules
from assetpilot.inventory.custom_dates import read_edited_dates
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.edited_amounts import read_edited_amounts
from assetpilot.inventory.hooks.interface import hooks_of
from assetpilot.inventory.shapes import MAX_CUSTOM_FIELDS
from assetpilot.store.inventory import any_links, editing
from assetpilot.store.searching.custom_fields import spellings_of_fields
from assetpilot.store.secrecy import secrecy_of
from assetpilot.store.transaction import Row

MAX_RECORDS = 10_000
MAX_WARNINGS = 10


def require_role_for(kind: Kind, caller: Caller) -> None:
    if kind.admin_only:
        caller.require_admin(f"change a {kind.noun}")


def admit(context: WriteContext, adding_or_removing: bool = False) -> None:
    """Call it before any record is locked."""
    kind = context.kind
    require_role_for(kind, context.caller)
    if kind.is_view or (kind.operations and adding_or_removing):
        tools = advice("own_tools", tools=kind.operations)
        raise AssetPilotError("invalid_input", f"A {kind.noun} is added and ended only by " + tools + ".")
    hooks_of(kind.name).lock(context.tx)


def admit_new(context: WriteContext) -> None:
    """In place of `admit`, for the general ways of adding records."""
    if how := context.kind.added_with:
        raise AssetPilotError("invalid_input", f"{context.kind.plural_noun.capitalize()} are added only by {how}.")
    admit(context, adding_or_removing=True)


def save(context: WriteContext, edits: Sequence[Edit]) -> list[str]:
    """Gives each edit its `id`, and returns what looks wrong or was done besides."""
    tx, kind, hooks = context.tx, context.kind, hooks_of(context.kind.name)
    secrecy = secrecy_of(tx)
    sets_custom = any(name.partition(".")[0] == "extra" for edit in edits for name in edit.given)
    spellings = spellings_of_fields(tx, kind) if sets_custom else Spellings(())
    for edit in edits:
        edit.id, stored = edit.current.get("id", 0), edit.current.get("extra", {})
        edit.columns = {
            each.column: edit.given[each.edit_name]
            for each in kind.fields
            if each.stored and each.edit_name in edit.given
        }
        if kind.has_extra and (extra := _extra(edit.given, stored, spellings)) != stored:
            edit.columns["extra"] = extra
        _refuse_secret_fields(edit, kind, secrecy)
        if edit.current:
            _keep_hidden(edit, kind, secrecy)
        _require_addresses(edit, kind)
    read_edited_dates(context, edits)
    of_amounts = read_edited_amounts(context, edits)
    for link in kind.links:
        if linked := {edit[link.column] for edit in edits if edit.changes(link.column)} - {None}:
            editing.lock_linked(tx, BY_TABLE[link.to], linked)
    hooks.prepare(context, edits)

    editing.update_all(tx, kind.table, {edit.id: edit.columns for edit in edits if edit.current and edit.columns})
    if new := [edit for edit in edits if not edit.current]:
        for edit, row in zip(new, editing.insert_all(tx, kind, [edit.columns for edit in new]), strict=True):
            edit.id, edit.columns = row["id"], row
    warnings = [
        f"{edit.label}: {text}" if edit.label else text
        for edit in edits
        for about, text in kind.cautions(edit.current | edit.columns).items()
        if edit.given.keys() & about.split()
    ]
    return _first([*of_amounts, *warnings, *_enforce(context, edits), *hooks.finish(context, edits)])


def remove(context: WriteContext, rows: Sequence[Row]) -> tuple[set[int], list[str]]:
    """Those that have a history are retired, and the others deleted. Returns the retired ones, and warnings."""
    tx, kind, hooks = context.tx, context.kind, hooks_of(context.kind.name)
    hooks.check_removal(context, rows)
    ids = [row["id"] for row in rows]
    uses: dict[int, list[str]] = {}
    for (other, verb, is_history), links in groupby(
        links_to(kind.table), lambda each: (each[0], each[1].verb, each[1].is_history)
    ):
        columns = [link.column for _, link in links]
        for linked, found in editing.count_links(tx, other.table, columns, ids, ids if other is kind else ()).items():
            uses.setdefault(linked, [])
            if not (is_history and kind.retired):
                uses[linked].append(f"{verb} {count(found, other.noun, other.plural)}")
    # A record that stays keeps what it links to.
    for link in (each for each in kind.links if each.to == kind.table):
        by_id, staying = {row["id"]: row for row in rows}, list(uses)
        for each in staying:
            if (above := by_id[each][link.column]) in by_id and above not in uses:
                uses[above] = []
                staying.append(above)
    retirements = []
    for row in (row for row in rows if row["id"] in uses):
        retirement = dict(kind.retired(row, context.clock.today())) if kind.retired else {}
        if uses[row["id"]] and not (retirement and retirement.items() <= row.items()):
            name = row.get("name") or row.get(kind.title or "") or f"This {kind.noun}"
            raise AssetPilotError("in_use", f"{name} still {' and '.join(uses[row['id']])}." + kind.before_removing)
        retirements.append(Edit(row, retirement, row.get(kind.title or "", "") if len(rows) > 1 else ""))
    warnings = save(context, retirements) if retirements else []
    deleted = [row for row in rows if row["id"] not in uses]
    warnings += hooks.before_deleting(context, deleted)
    for table, going in any_links.count_on(tx, kind.table, [row["id"] for row in deleted]).items():
        other = BY_TABLE[table]
        warnings.append(f"Removed too, unless this is undone: {count(going, other.noun, other.plural)}.")
    editing.delete_all(tx, kind.table, [row["id"] for row in deleted])
    return set(uses), warnings + _enforce(context, [])


def _enforce(context: WriteContext, edits: Sequence[Edit]) -> list[str]:
    """Runs the rules before the write ends, so that the answer can say what followed, or which edit is refused."""
    try:
        return rules.in_words(rules.enforce(context.tx, context.clock.local_now()))
    except rules.Refusal as refusal:
        if refusal.breach.kind is context.kind:
            label = next((edit.label for edit in edits if edit.id == refusal.breach.id), "")
            if label:
                raise AssetPilotError(refusal.code, f"{label}: " + refusal.message, **refusal.details) from None
        raise


def _refuse_secret_fields(edit: Edit, kind: Kind, secrecy: Secrecy) -> None:
    """The stored value is refused too, since accepting it would confirm a guess."""
    named = [name.removeprefix(EXTRA_PREFIX) for name in edit.given if name.startswith(EXTRA_PREFIX)]
    for key in (*named, *edit.given.get("extra", ())):
        if secrecy.is_secret(kind, key):
            raise secret_refusal(EXTRA_PREFIX + key)


def _require_addresses(edit: Edit, kind: Kind) -> None:
    for field in kind.fields:
        if field.is_email and edit[field.column] and edit.changes(field.column) and not is_email(edit[field.column]):
            raise invalid_fields([(field.name, NOT_AN_ADDRESS)], edit.label)


def _keep_hidden(edit: Edit, kind: Kind, secrecy: Secrecy) -> None:
    """Whoever sends back a record as they read it does not mean to remove the secrets that they were not shown."""
    seen = secrecy.shown(kind, edit.current)
    for column, value in edit.columns.items():
        if column == "extra":
            untouched = [key for key in edit.current[column] if value.get(key) == seen[column].get(key)]
            edit.columns[column] = value | {key: edit.current[column][key] for key in untouched}
        elif value == seen[column]:
            edit.columns[column] = edit.current[column]


def _first(warnings: list[str]) -> list[str]:
    if len(warnings) <= MAX_WARNINGS:
        return warnings
    return [*warnings[:MAX_WARNINGS], f"And {count(len(warnings) - MAX_WARNINGS, 'more warning')}."]


def _extra(given: Row, current: Row, spellings: Spellings) -> Row:
    extra = spellings.for_record(current, given["extra"]) if "extra" in given else dict(current)
    if not any(map(log_groups.is_key, extra)):
        extra |= {key: value for key, value in current.items() if log_groups.is_key(key)}
    for name, value in given.items():
        if name.startswith(EXTRA_PREFIX):
            extra = _with_custom_field(extra, name.removeprefix(EXTRA_PREFIX).strip(), value, spellings)
        if len(extra) > max(MAX_CUSTOM_FIELDS + 1, len(current)):
            raise invalid_fields([("extra", f"An edit can give a record at most {MAX_CUSTOM_FIELDS} custom fields")])
    return log_groups.with_groups(extra, given["log_groups"]) if "log_groups" in given else extra


def _with_custom_field(extra: Row, name: str, value: str | None, spellings: Spellings) -> Row:
    """It replaces the values under every spelling. None removes them."""
    own = spellings_in(extra, name)
    if is_shown_as(value, extra, own):
        return extra
    others = {key: each for key, each in extra.items() if key not in own}
    return others if value is None else others | {own[0] if own else spellings.of(name): value}
