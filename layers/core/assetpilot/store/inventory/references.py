"""From what a person typed to one record."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from assetpilot.domain.aliases import NAME, names_something
from assetpilot.domain.errors import AssetPilotError, no_such_record, printable
from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.identity.naming import STEPS, Spelling, Step, alerting_nodes
from assetpilot.domain.keys import fold, has_accents, same_name
from assetpilot.domain.kinds import BY_TABLE, declaration, keys_of
from assetpilot.domain.records import NodeType
from assetpilot.domain.sentences import advice
from assetpilot.store.audit.history import merged_into
from assetpilot.store.inventory import aliases
from assetpilot.store.past.transaction import PastTransaction
from assetpilot.store.query import containing, full_title_of, integer_array
from assetpilot.store.secrecy import searchable_assets, shown
from assetpilot.store.transaction import Row, Transaction

MAX_CANDIDATES = 10
MAX_SUGGESTIONS = 5
MAX_KNOWN_VALUES = 50
# Shares of trigrams in common. The loose one forgives a slip in a short word, but lets in too much to go first.
LIKENESSES = (0.6, 0.3)
_ANY_CASE = Step(Spelling.ANY_CASE, is_former=False)


@dataclass(frozen=True)
class NamedKind:
    """How the records of a kind are found by name."""

    name: str
    table: str
    shown: str
    """The columns by which a person tells candidates apart."""
    keys: tuple[str, ...]
    """The strongest first."""
    by_part_of_name: bool = False
    searched: str = "a.name"


def _named_kind(table: str, shown: str, **more: Any) -> NamedKind:
    return NamedKind(BY_TABLE[table].noun, table, shown, keys_of(BY_TABLE[table]), **more)


ASSET = _named_kind("assets", "tag, serial, status, (SELECT name FROM locations WHERE id = location_id) AS location")
PERSON = _named_kind(
    "people", "email, username, department", by_part_of_name=True, searched="concat_ws(' ', a.name, a.email)"
)
LOCATION = _named_kind("locations", "city", by_part_of_name=True)
SERVICE = _named_kind("services", "criticality")
NODE_KINDS: dict[NodeType, NamedKind] = {"asset": ASSET, "service": SERVICE}
_BY_TABLE = {kind.table: kind for kind in (ASSET, PERSON, LOCATION, SERVICE)}


def resolve(tx: Transaction, kind: NamedKind, reference: str) -> Row:
    """The record's type, id, name and identifying columns; else `ambiguous` or `not_found`."""
    if found := _match(tx, [kind], reference):
        return found
    raise _not_found(tx, [kind], reference)


def resolve_node(tx: Transaction, reference: str, node_type: NodeType | None = None) -> Row:
    """An asset or a service. Where both have a name, `asset:Name` or `service:Name` picks one."""
    kinds = [kind for name, kind in NODE_KINDS.items() if node_type in (None, name)]
    if found := _match(tx, kinds, reference):
        return found
    prefix, _, rest = reference.partition(":")
    for kind in kinds:
        if kind.name == prefix.lower() and rest.strip():
            return resolve(tx, kind, rest.strip())
    raise _not_found(tx, kinds, reference)


def resolve_ids(
    tx: Transaction, kind: declaration.Kind, references: Sequence[str], *, by_id: bool = False
) -> list[int]:
    """Of any kind. One that has no name goes by id. What is given exactly is looked up all at once."""
    own = None if by_id else _BY_TABLE.get(kind.table) or _by_title(kind)
    columns = [own.keys[0]] if own else []
    # "1" is tried as an id before it is tried as a part of "Data-Center-1". For an asset, it may be a serial.
    if own is not ASSET:
        columns.append("CAST(id AS text)")
    ids: dict[str, int] = {}
    for column in columns:
        if wanted := [each for each in references if each not in ids]:
            sql = f"""SELECT {column} AS key, min(id) AS id FROM {own.table if own else kind.table} a
                      WHERE {column} IN (SELECT json_array_elements_text(:given)) GROUP BY 1 HAVING count(*) = 1"""
            ids |= {row["key"]: row["id"] for row in tx.rows(sql, given=json.dumps(wanted))}
    if own is PERSON and (numbers := [each for each in ids if each.isdecimal()]):
        people = aliases.index_for(tx.present, "people", numbers)
        ids = {each: id for each, id in ids.items() if not (each.isdecimal() and people.named(each))}
    for reference in references:
        if reference not in ids:
            if own is None:
                message = f'There is no {kind.noun} with the id "{printable(reference)}".'
                raise AssetPilotError("not_found", message + advice("find_ids", "find_records"))
            ids[reference] = resolve(tx, own, reference)["id"]
    return [ids[reference] for reference in references]


def refuse_merged_away(tx: Transaction, kind: declaration.Kind, references: Sequence[str]) -> None:
    """Whoever removes a twin that has just been merged does not mean to remove the record that was kept."""
    keys = keys_of(kind)
    if not (keys and references and aliases.exist(tx, kind.table)):
        return
    index = aliases.index_for(tx, kind.table, references)
    for reference in references:
        if any(index.having(key, reference) for key in keys):
            continue
        for kept in index.named(reference):
            if any(index.was_of_twin(kept, key, reference) for key in keys):
                name = printable(next(filter(None, map(kept.get, keys))))
                message = f'Nothing was changed: "{printable(reference)}" has been merged into "{name}".'
                raise AssetPilotError("not_found", f"{message} To remove that, name it.")


def _by_title(kind: declaration.Kind) -> NamedKind | None:
    if not kind.title:
        return None
    if keys_of(kind):
        return _named_kind(kind.table, f"{kind.title} AS full_name", by_part_of_name=True)
    named = f"(SELECT id, {kind.title} AS name, {full_title_of(kind.table)} AS full_name FROM {kind.table} t)"
    return NamedKind(kind.noun, named, "full_name", ("name", "full_name"), by_part_of_name=True)


def assets_by_tag(tx: Transaction, tags: Sequence[str]) -> dict[str, int]:
    sql = "SELECT json_object_agg(tag, id) FROM assets WHERE tag IN (SELECT json_array_elements_text(:tags))"
    return dict(tx.value(sql, tags=json.dumps(tags)) or {})


def assets_scanned(tx: Transaction, codes: Collection[str]) -> dict[str, list[int]]:
    """For each code, the assets that have it as a tag or a serial, or else had it. More than one is ambiguous."""
    index = aliases.index_for(tx, "assets", codes, [key for key in ASSET.keys if key != NAME])
    return {code: [asset["id"] for asset in index.named(code)] for code in codes}


def current_ids(tx: Transaction, table: str, ids: Collection[int]) -> dict[int, int]:
    """For each id, itself or that of the record which it was merged into. One that names nothing is left out."""
    rows = tx.rows(
        f"""SELECT given, t.id FROM unnest(CAST(:ids AS integer[])) given
            LEFT JOIN merges m ON (m.entity, m.dropped_record) = (:table, given)
            JOIN {table} t ON t.id = coalesce(m.kept_record, given)""",
        table=table,
        ids=integer_array(id for id in ids if 0 < id <= MAX_ID),
    )
    return {row["given"]: row["id"] for row in rows}


def missing(kind: NamedKind, record_id: int) -> AssetPilotError:
    return no_such_record(kind.name, record_id)


def require(tx: Transaction, kind: NamedKind, record_id: int) -> None:
    if not tx.value(f"SELECT true FROM {kind.table} WHERE id = :id", id=record_id):
        raise _not_found(tx, [kind], str(record_id)) if kind is LOCATION else missing(kind, record_id)


def not_among_own(what: str, value: str) -> AssetPilotError:
    """For an employee, who must not be told that there is none."""
    message = f'No {what} that you can see matches "{printable(value)}". You see only what is yours.'
    return AssetPilotError("not_found", message, reference=value, suggestions=[])


def unknown_value(what: str, value: str, known: Sequence[str], total: int) -> AssetPilotError:
    """For filters, where an empty result would pass for an answer."""
    shown = list(known[:MAX_KNOWN_VALUES])
    more = f" and {total - len(shown)} more" if total > len(shown) else ""
    hint = f"The known ones are {', '.join(shown)}{more}." if shown else "There are none yet."
    return AssetPilotError("not_found", f'No {what} matches "{printable(value)}". {hint}', known=shown, total=total)


def _match(tx: Transaction, kinds: Sequence[NamedKind], reference: str) -> Row | None:
    if by_id := re.fullmatch(r"id:(\d+)", reference):
        ways: list[_Way] = [partial(_at_step, STEPS[0]), lambda tx, kind, _: _by_id(tx, kind, by_id[1])]
    else:
        ways = [*(partial(_at_step, step) for step in STEPS), _by_part, _by_id]
    for way in ways:
        matches = [way(tx, kind, reference) for kind in kinds]
        total = sum(each.total for each in matches)
        found = [row for each in matches for row in each.first]
        if total == 1:
            _require_no_other_id(tx, kinds, reference, found[0])
            return found[0]
        if total:
            raise _ambiguous(reference, shown(tx, "assets", found), total)
    return None


def _require_no_other_id(tx: Transaction, kinds: Sequence[NamedKind], reference: str, found: Row) -> None:
    """Answers give people's ids, and employee numbers are often as small, so a bare number may mean either."""
    if PERSON in kinds and (others := [row for row in _by_id(tx, PERSON, reference).first if row != found]):
        error = _ambiguous(reference, [found, *others], 2)
        raise AssetPilotError(error.code, f'{error.message} For the id, write "id:{reference}".', **error.details)


class _Matches(NamedTuple):
    first: list[Row]
    total: int


_NONE = _Matches([], 0)
_Way = Callable[[Transaction, NamedKind, str], _Matches]


def _at_step(step: Step, tx: Transaction, kind: NamedKind, reference: str) -> _Matches:
    """A name may be that of many thousands of assets, so the database takes the step and counts."""
    if step.is_former and kind.table not in BY_TABLE:
        return _NONE
    if step.is_former and isinstance(tx, PastTransaction):
        return _by_later_name(step.spelling, tx, kind, reference)
    if step.spelling is Spelling.AS_TYPED:
        return _as_typed(step, tx, kind, reference)
    if step.is_former:
        former = f"SELECT record_id FROM aliases WHERE {names_something(kind.table, kind.keys)}"
        tests = [f"id = ANY (ARRAY({former} AND field = '{key}' AND lower(value) = lower(:text)))" for key in kind.keys]
    elif step.spelling is Spelling.EXACT:
        tests = [f"lower({key}) = lower(:text) AND {key} = :text" for key in kind.keys]
    else:
        tests = [f"lower({key}) = lower(:text)" for key in kind.keys]
    return _first_that_holds(tx, kind, tests, reference)


def _by_later_name(spelling: Spelling, tx: PastTransaction, kind: NamedKind, reference: str) -> _Matches:
    """Whoever asks about the past may know a record only by what it is called today, or was called in between."""
    for is_former in (False, True):
        today = _at_step(Step(spelling, is_former), tx.present, kind, reference)
        if today.total > len(today.first):
            return today
        if today.total:
            # A twin that has been merged into it since may have been the only one of the two.
            ids = [row["id"] for row in today.first]
            merged = integer_array(merged_into(tx.present, kind.table, ids))
            return _first_that_holds(tx, kind, ["id = ANY (:text)", f"id = ANY ('{merged}')"], integer_array(ids))
    return _NONE


def _as_typed(step: Step, tx: Transaction, kind: NamedKind, reference: str) -> _Matches:
    if kind is ASSET:  # No index serves this, and there may be a million assets.
        return _NONE
    if step.is_former:
        names = f"SELECT record_id AS id, value AS name FROM aliases WHERE entity = '{kind.table}' AND field = '{NAME}'"
    else:
        columns = [key for key in kind.keys if key in (NAME, "full_name")]
        names = " UNION ALL ".join(f"SELECT id, {column} AS name FROM {kind.table} a" for column in columns)
    alike = tx.rows(f"SELECT * FROM ({names}) names WHERE folded(name) = folded(:text)", text=reference)
    ids = [row["id"] for row in alike if same_name(reference, row["name"])]
    return _first_that_holds(tx, kind, ["id = ANY (:text)"], integer_array(ids)) if ids else _NONE


def _by_part(tx: Transaction, kind: NamedKind, reference: str) -> _Matches:
    if not kind.by_part_of_name:
        return _NONE
    without_accents = "folded(name) LIKE folded(:text)"
    if has_accents(reference):
        without_accents = "lower(name) LIKE folded(:text)"
    pattern = containing(reference)
    found = _first_that_holds(tx, kind, ["name ILIKE :text"], pattern)
    return found if found.total else _first_that_holds(tx, kind, [without_accents], pattern)


def _by_id(tx: Transaction, kind: NamedKind, reference: str) -> _Matches:
    # "0042" is a tag that was not found, not id 42.
    if re.fullmatch(r"[1-9][0-9]{0,9}", reference) and int(reference) <= MAX_ID:
        return _first_that_holds(tx, kind, ["id = :text"], reference)
    return _NONE


def _first_that_holds(tx: Transaction, kind: NamedKind, tests: Sequence[str], text: str) -> _Matches:
    """The records that pass the first of the tests that any record passes."""
    place = " ".join(f"WHEN {test} THEN {number}" for number, test in enumerate(tests))
    rows = tx.rows(
        f"""{_select(kind)}, count(*) OVER () AS total FROM (
                SELECT * FROM {kind.table} a WHERE {" OR ".join(tests)}
                ORDER BY CASE {place} END FETCH FIRST ROW WITH TIES) a
            ORDER BY id LIMIT {MAX_CANDIDATES}""",
        text=text,
    )
    totals = [row.pop("total") for row in rows]
    return _Matches(rows, totals[0]) if rows else _NONE


def _select(kind: NamedKind) -> str:
    return f"SELECT '{kind.name}' AS type, id, name, {kind.shown}"


def _describe(row: Row) -> str:
    detail = row.get("tag") or row.get("email") or row.get("username") or f"{row['type']} {row['id']}"
    return f"{row.get('full_name') or row['name']} ({detail})"


def _ambiguous(reference: str, candidates: list[Row], total: int) -> AssetPilotError:
    listed = ", ".join(map(_describe, candidates)) + (", …" if total > len(candidates) else "")
    message = f'"{printable(reference)}" matches {total} records: {listed}.'
    if len({row["type"] for row in candidates}) > 1:
        message += ' Put "asset:" or "service:" before the name to choose.'
    return AssetPilotError("ambiguous", message, reference=reference, candidates=candidates, total=total)


def _not_found(tx: Transaction, kinds: Sequence[NamedKind], reference: str) -> AssetPilotError:
    if tx.confined_to is not None:
        return not_among_own(" or ".join(kind.name for kind in kinds), reference)
    if kinds[0] is LOCATION:
        names = tx.column(
            f"SELECT name FROM locations ORDER BY similarity(name, :text) DESC, name LIMIT {MAX_KNOWN_VALUES}",
            text=reference,
        )
        return unknown_value("location", reference, names, tx.value("SELECT count(*) FROM locations"))
    for likeness in LIKENESSES:
        tx.execute("SELECT require_likeness(:likeness)", likeness=likeness)
        if near := [row for kind in kinds for row in _near(tx, kind, reference)]:
            break
    near = sorted(near, key=lambda row: -row.pop("score"))[:MAX_SUGGESTIONS]
    message = f'No {" or ".join(kind.name for kind in kinds)} matches "{printable(reference)}".'
    if isinstance(tx, PastTransaction):
        message = f"{message[:-1]} in the records of {tx.day}."
    message += _as_another_kind(tx, kinds, reference)
    if near:
        message += f" Near matches: {', '.join(map(_describe, near))}."
    return AssetPilotError("not_found", message, reference=reference, suggestions=near)


def _as_another_kind(tx: Transaction, kinds: Sequence[NamedKind], reference: str) -> str:
    """Says what else has the name, so that "no such person" is not taken to mean that nothing has it."""
    for kind in (ASSET, SERVICE, PERSON):
        if kind not in kinds and (found := _at_step(_ANY_CASE, tx, kind, reference).first):
            return f" It is the {kind.name} {_describe(found[0])}" + advice("read_other_kind", kind.name) + "."
    if ASSET in kinds and (found := _at_step(_ANY_CASE, tx, LOCATION, reference).first):
        return f' It is a location. To ask what fails with it, write "location:{found[0]["name"]}".'
    return ""


def _near(tx: Transaction, kind: NamedKind, reference: str) -> list[Row]:
    score = ", ".join(f"similarity({column}, :text)" for column in kind.keys)
    searched = searchable_assets(tx) if kind is ASSET else kind.searched
    # Only a bounded number of look-alikes is ranked: in a large inventory every tag resembles every other.
    rows = tx.rows(
        f"""{_select(kind)}, greatest({score}) AS score FROM (
                (SELECT * FROM {kind.table} a WHERE {searched} ILIKE :pattern LIMIT 2000)
                UNION (SELECT * FROM {kind.table} a WHERE :text <% {searched} LIMIT 2000)
            ) a ORDER BY score DESC, id LIMIT {MAX_SUGGESTIONS}""",
        text=reference,
        pattern=containing(reference),
    )
    return shown(tx, kind.table, rows)


def nodes_named(tx: Transaction, names: Collection[str]) -> dict[str, list[tuple[Node, str]]]:
    """For each name that any node has or had, those nodes with their own spelling. More than one is ambiguous."""
    assets = aliases.index_for(tx, "assets", names, more=["status"])
    services = aliases.index_for(tx, "services", names)
    found = {name: alerting_nodes(assets, services, name) for name in names}
    return {name: [_node_and_name(row, name) for row in rows] for name, rows in found.items() if rows}


def _node_and_name(row: Row, given: str) -> tuple[Node, str]:
    if "tag" not in row:
        return -row["id"], row["name"]
    return row["id"], row["tag"] if fold(row["tag"]) == fold(given) else row["name"]
