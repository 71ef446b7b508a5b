"""The records that may have some text, from the indexes.

They include every match and may include more, such as a record whose secret has the text. So they only narrow what is
read, and the search's own test, which sees no secret, still decides. None means that every record has to be read.
"""

import re
from collections.abc import Iterator, Sequence

from assetpilot.domain.aliases import ALIASES
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import CURRENCY, Kind
from assetpilot.domain.rules import in_sql
from assetpilot.domain.secrets import REDACTED
from assetpilot.store.query import integer_array
from assetpilot.store.searching import word_indexes
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.matching import Test
from assetpilot.store.searching.trigrams import TRIGRAM, names_have, text_has

FEW, MOST = 200, 20_000
SMALL_BYTES = 64 * 1024
"""A table up to this size is read sooner than its indexes are asked."""
SAMPLE, MOST_IN_SAMPLE = 500, 7
_WHOLE = re.compile(r"[1-9][0-9]{0,29}")
# What is put between values as they are shown, lies around a hidden secret, or is escaped in JSON.
_NOT_AS_STORED = re.compile(r'[\s;|\[\]"\\\x00-\x1f]')


def with_words(columns: Columns, words: Sequence[str]) -> set[int] | None:
    """Those that may have each of the words, in whichever field."""
    if not _reads_table(columns):
        return None
    if (size := columns.table_sizes[columns.kind.table]) == 0:
        return set()
    if size <= SMALL_BYTES or not word_indexes.has_index(columns.kind):
        return None
    found = None
    parts = dict.fromkeys(filter(None, (_stored_part(word, columns) for word in columns.folded(words))))
    # The likeliest to be rare come first.
    for part in sorted(parts, key=lambda each: (each.isalpha(), -len(each))):
        if (ids := _with_part(columns, part)) is not None:
            found = ids if found is None else found & ids
            if len(found) <= FEW:
                break
    return found


def with_custom_value(columns: Columns, test: Test) -> set[int] | None:
    """Those that may meet, or nearly meet, a condition on one value of a custom field of their own."""
    kind, column = columns.kind, test.column
    if not (column.is_custom and not column.owner and _reads_table(columns) and word_indexes.has_index(kind)):
        return None
    texts = columns.folded(_as_written(test))
    parts = [part for text in texts if (part := _stored_part(text, columns))]
    if not parts or len(parts) < len(texts):
        return None
    # Reading one field of every record is quicker than reading every field of one record in fifty.
    in_sample = f"""SELECT count(*) FROM (SELECT {column.sql} AS value FROM {kind.table} t LIMIT {SAMPLE}) sample
                    WHERE strpos(folded(value), {columns.bind(parts[0])}) > 0"""
    has_part = " OR ".join(in_word_index(kind, part, columns) for part in parts)
    having = _listed(f"SELECT id FROM {kind.table} WHERE {has_part}")
    ids = columns.tx.value(f"SELECT CASE WHEN ({in_sample}) <= {MOST_IN_SAMPLE} THEN {having} END", **columns.params)
    return set(ids) if ids is not None and len(ids) < MOST else None


def _as_written(test: Test) -> list[str]:
    """Texts of which any value that the answer or its notes count must hold one. There may be none such."""
    column, op, wanted = test.column, test.condition.op, test.condition.value
    if op not in ("eq", "in", "contains") or len(wanted) > 1:
        return []
    if op == "contains" or column.type == "text":
        return [wanted[0]]
    # The notes would have to count any value that is no number.
    if column.type == "number" and column.has_only_numbers and _WHOLE.fullmatch(wanted[0]):
        return [wanted[0], f"{int(wanted[0]):,}"]
    return []


def among(ids: set[int] | None, columns: Columns) -> str:
    """SQL that narrows a search to them."""
    return "true" if ids is None else f"t.id = ANY ({columns.bind(integer_array(sorted(ids)), 'bigint[]')})"


def _reads_table(columns: Columns) -> bool:
    """The indexes are of today's tables, and not of a view, of the past or of what an employee sees."""
    tx = columns.tx
    return tx is tx.present and tx.confined_to is None and not columns.kind.is_view


def _stored_part(folded: str, columns: Columns) -> str | None:
    """The longest piece of it that any match must hold as it is stored, if that is enough for an index."""
    pieces = [each for each in _NOT_AS_STORED.split(folded) if len(each) >= TRIGRAM and any(map(str.isalnum, each))]
    if columns.secrecy.spotted:
        pieces = [each for each in pieces if each not in REDACTED]
    return max(pieces, key=len, default=None)


def _with_part(columns: Columns, part: str) -> set[int] | None:
    kind, tx = columns.kind, columns.tx
    if CURRENCY in kind.fields and part in (columns.clock.currency or "").lower():
        return None  # It is shown for the amounts that have no currency stored.
    links = _searched_links(kind)
    # A link to its own kind leads to one of its own candidates, unless it shows a whole path.
    linked = sorted({table for table in links.values() if table != kind.table or kind.nesting})
    queries = [" UNION ALL ".join(_own(kind, part, columns))]
    queries += [_named(BY_TABLE[table], part, columns) for table in linked]
    own, *named = found = tx.value(f"SELECT json_build_array({', '.join(map(_listed, queries))})", **columns.params)
    if any(len(ids) >= MOST for ids in found):
        return None
    # A statement of its own lets the planner see how many records each link leads to.
    by_table = {kind.table: own, **dict(zip(linked, named, strict=True))}
    linking = [
        f"SELECT id FROM {kind.table} WHERE {column} = ANY ({columns.bind(integer_array(ids), 'integer[]')})"
        for column, table in links.items()
        if (ids := by_table[table])
    ]
    others = tx.value(f"SELECT {_listed(' UNION ALL '.join(linking))}", **columns.params) if linking else []
    return {*own, *others} if len(others) < MOST else None


def _searched_links(kind: Kind) -> dict[str, str]:
    """The table of each link whose record's names count as words of this one."""
    quoted = {column for each in word_indexes.searched_computed(kind).values() for column in each.names_from}
    return {link.column: link.to for link in kind.links if link.public or link.column in quoted}


def _own(kind: Kind, part: str, columns: Columns) -> Iterator[str]:
    """Queries for those that have the part in a field that is no link."""
    yield f"SELECT id FROM {kind.table} t WHERE {_in_indexes(kind, part, columns)}"
    computed = word_indexes.searched_computed(kind)
    if ALIASES in computed:
        former = text_has("folded(value)", part, columns)
        yield f"SELECT record_id FROM aliases WHERE entity = '{kind.table}' AND {former}"
    choices = {f"t.{each.column}": tuple(each.choices) for each in kind.public_fields if each.stored}
    choices |= {in_sql(each.sql, kind.table): each.choices for each in computed.values()}
    for sql, values in choices.items():
        if meant := [each for each, folded in zip(values, columns.folded(values), strict=True) if part in folded]:
            yield f"SELECT id FROM {kind.table} t WHERE {sql} = ANY ({columns.bind_texts(meant)})"


def _named(kind: Kind, part: str, columns: Columns) -> str:
    """A query for the records of a linked kind that have the part in a name."""
    wanted = columns.bind(part)
    if kind.nesting:
        name = without_json(f"to_jsonb({kind.title})")
        return f"SELECT unnest({kind.nesting.within}(id)) FROM {kind.table} WHERE strpos(folded({name}), {wanted}) > 0"
    names = f"concat_ws(' ', {kind.title or 'id'}, {kind.also_called or 'NULL'})"
    by_index = _in_indexes(kind, part, columns) if kind.title and word_indexes.has_index(kind) else "true"
    return f"SELECT id FROM {kind.table} t WHERE {by_index} AND strpos(folded({names}), {wanted}) > 0"


def without_json(names: str) -> str:
    """SQL for the text of some names that are given as JSON."""
    return f"translate(CAST({names} AS text), '[]\",', '')"


def _in_indexes(kind: Kind, part: str, columns: Columns) -> str:
    tests = [in_word_index(kind, part, columns)] if word_indexes.indexed_columns(kind) else []
    if names := word_indexes.indexed_names(kind):
        tests.append(names_have(in_sql(names.sql, kind.table), part, columns))
    return f"({' OR '.join(tests) or 'false'})"


def in_word_index(kind: Kind, part: str, columns: Columns) -> str:
    return f"{word_indexes.has_text(kind)} AND {text_has(word_indexes.indexed_text(kind), part, columns)}"


def _listed(query: str) -> str:
    return f"(SELECT coalesce(json_agg(id), '[]') FROM ({query} LIMIT {MOST}) found (id))"
