"""From what a person typed to one record."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from assetpilot.domain.errors import AssetPilotError, no_such_record, printable
from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.kinds import declaration
from assetpilot.domain.records import NodeType
from assetpilot.domain.sentences import advice
from assetpilot.store.query import containing, full_title_of
from assetpilot.store.secrecy import searchable_assets, shown
from assetpilot.store.transaction import Row, Transaction

MAX_CANDIDATES = 10
MAX_SUGGESTIONS = 5
MAX_KNOWN_VALUES = 50
# Shares of trigrams in common. The loose one forgives a slip in a short word, but lets in too much to go first.
LIKENESSES = (0.6, 0.3)


@dataclass(frozen=True)
class NamedKind:
    """How the records of a kind are found by name."""

    name: str
    table: str
    shown: str
    """The columns by which a person tells candidates apart."""
    keys: tuple[str, ...]
    """Unique columns. They win over `labels`, or a record that another is named after could not be reached."""
    labels: tuple[str, ...] = ()
    by_part_of_name: bool = False
    searched: str = "a.name"


ASSET = NamedKind(
    "asset",
    "assets",
    "tag, serial, status, (SELECT name FROM locations WHERE id = location_id) AS location",
    keys=("tag",),
    labels=("serial", "name"),
)
PERSON = NamedKind(
    "person",
    "people",
    "email, username, department",
    keys=("email", "username"),
    labels=("name",),
    by_part_of_name=True,
    searched="concat_ws(' ', a.name, a.email)",
)
LOCATION = NamedKind("location", "locations", "city", keys=("name",), by_part_of_name=True)
SERVICE = NamedKind("service", "services", "criticality", keys=("name",))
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
    columns = [(own.keys or own.labels)[0]] if own else []
    # "1" is tried as an id before it is tried as a part of "Data-Center-1". For an asset, it may be a serial.
    if own is not ASSET:
        columns.append("CAST(id AS text)")
    ids: dict[str, int] = {}
    for column in columns:
        if wanted := [each for each in references if each not in ids]:
            sql = f"""SELECT {column} AS key, min(id) AS id FROM {own.table if own else kind.table} a
                      WHERE {column} IN (SELECT json_array_elements_text(:given)) GROUP BY 1 HAVING count(*) = 1"""
            ids |= {row["key"]: row["id"] for row in tx.rows(sql, given=json.dumps(wanted))}
    for reference in references:
        if reference not in ids:
            if own is None:
                message = f'There is no {kind.noun} with the id "{printable(reference)}".'
                raise AssetPilotError("not_found", message + advice("find_ids", "find_records"))
            ids[reference] = resolve(tx, own, reference)["id"]
    return [ids[reference] for reference in references]


def _by_title(kind: declaration.Kind) -> NamedKind | None:
    if not kind.title:
        return None
    named = f"(SELECT id, {kind.title} AS name, {full_title_of(kind.table)} AS full_name FROM {kind.table} t)"
    return NamedKind(kind.noun, named, "full_name", keys=(), labels=("name", "full_name"), by_part_of_name=True)


def assets_by_tag(tx: Transaction, tags: Sequence[str]) -> dict[str, int]:
    sql = "SELECT json_object_agg(tag, id) FROM assets WHERE tag IN (SELECT json_array_elements_text(:tags))"
    return dict(tx.value(sql, tags=json.dumps(tags)) or {})


def missing(kind: NamedKind, record_id: int) -> AssetPilotError:
    return no_such_record(kind.name, record_id)


def require(tx: Transaction, kind: NamedKind, record_id: int) -> None:
    if not tx.value(f"SELECT true FROM {kind.table} WHERE id = :id", id=record_id):
        raise _not_found(tx, [kind], str(record_id)) if kind is LOCATION else missing(kind, record_id)


def unknown_value(what: str, value: str, known: Sequence[str], total: int) -> AssetPilotError:
    """For filters, where an empty result would pass for an answer."""
    shown = list(known[:MAX_KNOWN_VALUES])
    more = f" and {total - len(shown)} more" if total > len(shown) else ""
    hint = f"The known ones are {', '.join(shown)}{more}." if shown else "There are none yet."
    return AssetPilotError("not_found", f'No {what} matches "{printable(value)}". {hint}', known=shown, total=total)


def _match(tx: Transaction, kinds: Sequence[NamedKind], reference: str) -> Row | None:
    by_id = re.fullmatch(r"id:(\d+)", reference)
    tiers = ("exact", "id") if by_id else ("exact", "any case", "part", "no accents", "id")
    for tier in tiers:
        reference = by_id[1] if by_id and tier == "id" else reference
        matches = [_first_matches(tx, kind, tier, reference) for kind in kinds]
        total = sum(rows[0]["total"] for rows in matches if rows)
        found = [{key: value for key, value in row.items() if key != "total"} for rows in matches for row in rows]
        if total == 1:
            return found[0]
        if total:
            raise _ambiguous(reference, shown(tx, "assets", found), total)
    return None


def _first_matches(tx: Transaction, kind: NamedKind, tier: str, reference: str) -> list[Row]:
    for condition, value in _conditions(kind, tier, reference):
        if rows := tx.rows(
            f"{_select(kind)}, count(*) OVER () AS total FROM {kind.table} a "
            f"WHERE {condition} ORDER BY id LIMIT {MAX_CANDIDATES}",
            value=value,
        ):
            return rows
    return []


def _conditions(kind: NamedKind, tier: str, reference: str) -> Iterator[tuple[str, str]]:
    if tier in ("exact", "any case"):
        test = "lower({0}) = lower(:value)" + (" AND {0} = :value" if tier == "exact" else "")
        for columns in filter(None, (kind.keys, kind.labels)):
            yield " OR ".join(test.format(column) for column in columns), reference
    elif tier == "part" and kind.by_part_of_name:
        yield "name ILIKE :value", containing(reference)
    elif tier == "no accents" and kind is not ASSET:  # No index serves this, and there may be a million assets.
        yield " OR ".join(f"folded({column}) = folded(:value)" for column in kind.keys + kind.labels), reference
        if kind.by_part_of_name:
            yield "folded(name) LIKE folded(:value)", containing(reference)
    # "0042" is a tag that was not found, not id 42.
    elif tier == "id" and re.fullmatch(r"[1-9][0-9]{0,9}", reference) and int(reference) <= MAX_ID:
        yield "id = :value", reference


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
    message += _as_another_kind(tx, kinds, reference)
    if near:
        message += f" Near matches: {', '.join(map(_describe, near))}."
    return AssetPilotError("not_found", message, reference=reference, suggestions=near)


def _as_another_kind(tx: Transaction, kinds: Sequence[NamedKind], reference: str) -> str:
    """Says what else has the name, so that "no such person" is not taken to mean that nothing has it."""
    for kind in (ASSET, SERVICE, PERSON):
        if kind not in kinds and (found := _first_matches(tx, kind, "any case", reference)):
            return f" It is the {kind.name} {_describe(found[0])}" + advice("read_other_kind", kind.name) + "."
    if ASSET in kinds and (found := _first_matches(tx, LOCATION, "any case", reference)):
        return f' It is a location. Where one can fail, write "location:{found[0]["name"]}".'
    return ""


def _near(tx: Transaction, kind: NamedKind, reference: str) -> list[Row]:
    score = ", ".join(f"similarity({column}, :text)" for column in kind.keys + kind.labels)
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
    """For each name that any node has, those nodes with their own spelling, all at once and in any case.

    An exact spelling comes before any other, and a tag or a service before an asset's name. More than one is ambiguous.
    """
    rows = tx.rows(
        """SELECT given, node, name FROM (
               SELECT given, node, name, rank() OVER (PARTITION BY given ORDER BY gone, name <> given, tier) AS place
               FROM json_array_elements_text(:names) given, LATERAL (
                   SELECT id AS node, tag AS name, 1 AS tier, false AS gone FROM assets WHERE lower(tag) = lower(given)
                   UNION ALL SELECT -id, name, 1, false FROM services WHERE lower(name) = lower(given)
                   UNION ALL (SELECT id, name, 2, status IN ('retired', 'lost') FROM assets
                              WHERE lower(name) = lower(given) AND lower(name) <> lower(tag) LIMIT 20)) alike
           ) ranked WHERE place = 1""",
        names=json.dumps([name for name in set(names) if not re.search(r"[\0\ud800-\udfff]", name)]),
    )
    found: dict[str, list[tuple[Node, str]]] = {}
    for row in rows:
        found.setdefault(row["given"], []).append((row["node"], row["name"]))
    return found
