"""Looking for words in the audit trail, which is too large for every value in it to be read."""

from collections.abc import Iterator, Sequence

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_TABLE, TABLES, keys_of
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.rules import in_sql
from assetpilot.domain.where import Condition, field_key
from assetpilot.store.past.record_names import formerly_containing, with_those_named_after
from assetpilot.store.query import containing, integer_array
from assetpilot.store.searching import words
from assetpilot.store.searching.columns import Columns
from assetpilot.store.searching.matching import test_of
from assetpilot.store.searching.trigrams import contains_by_index
from assetpilot.store.searching.word_indexes import indexed_names

READ_WHOLE, MOST_RECORDS = 10_000, 5_000
_KINDS = [BY_TABLE[table] for table in TABLES]
_TITLED = [kind for kind in _KINDS if kind.title]
_OF_THE_WRITE = ("actor", "approved_by", "operation")


def all_occur(columns: Columns, wanted: Sequence[str], holds: str) -> str:
    """SQL for the changes that have each word. `holds` is that of the search's conditions."""
    last_unread = columns.tx.value(
        f"SELECT max(id) FROM (SELECT t.id FROM {columns.source} WHERE {holds} "
        f"ORDER BY t.id DESC LIMIT 1 OFFSET {READ_WHOLE}) older",
        **columns.params,
    )
    if last_unread:
        columns.note(
            f"Old and new values were searched only in the latest {READ_WHOLE:,} changes to a field. Earlier changes "
            "are found by their record, their field or who made them. A filter by time or field reaches further back."
        )
    is_read = f"t.id > {last_unread or 0:d}"
    latest = f"FROM {columns.source} WHERE {holds} AND {is_read}"
    tests = []
    for word in dict.fromkeys(wanted):
        names = " OR ".join(
            [*_of_records(columns, word, latest), *_of_writes(columns, word), *_of_fields(columns, word)]
        )
        anywhere = f"CASE WHEN {is_read} THEN {words.all_occur(columns, [word])} END"
        # The first follows from the second, in a form that the indexes serve.
        tests += [f"({names or 'false'} OR {is_read})", f"({names or 'false'} OR {anywhere})"]
    return " AND ".join(tests)


def _of_records(columns: Columns, word: str, latest: str) -> Iterator[str]:
    """`latest` is SQL for the rows that are read whole, from FROM on."""
    found = formerly_containing(columns.tx, word, MOST_RECORDS + 1)
    for kind in _TITLED:
        found.setdefault(kind.table, set()).update(_now_containing(columns, kind, word, "true", MOST_RECORDS + 1))
    if sum(map(len, found.values())) > MOST_RECORDS:
        columns.note(
            f'Over {MOST_RECORDS:,} records have "{printable(word, 60)}" in their names, so only those with recent '
            "changes were found. Give more of the name."
        )
        found = {}
        for kind in _TITLED:
            among = f"t.id = ANY (ARRAY(SELECT t.record_id {latest} AND t.entity = '{kind.table}'))"
            found[kind.table] = set(_now_containing(columns, kind, word, among, READ_WHOLE))
    for table, ids in with_those_named_after(columns.tx, {table: ids for table, ids in found.items() if ids}).items():
        yield f"t.entity = '{table}' AND t.record_id = ANY ({columns.bind(integer_array(ids), 'integer[]')})"


def _now_containing(of_trail: Columns, kind: Kind, word: str, among: str, limit: int) -> list[int]:
    """The fields are read as any search reads them, so a secret within one is never matched."""
    columns, keys = of_trail.beside(kind), keys_of(kind) or kind.identity[:1]
    tests = [test_of(Condition(field=key, op="contains", value=(word,)), columns) for key in keys]
    has_word = " OR ".join(test.holds(test.column.sql) for test in tests)
    indexed = indexed_names(kind)
    by_index = contains_by_index(in_sql(indexed.sql, kind.table), word, columns) if indexed else "true"
    sql = f"SELECT t.id FROM {kind.table} t WHERE {among} AND {by_index} AND ({has_word}) LIMIT {limit:d}"
    return columns.tx.column(sql, **columns.params)


def _of_writes(columns: Columns, word: str) -> Iterator[str]:
    """It is left out if no write has the word, since no index could serve the search with it."""
    pattern = columns.bind(containing(word))
    has_word = " OR ".join(f"t.{name} ILIKE {pattern}" for name in _OF_THE_WRITE)
    if columns.tx.value(f"SELECT EXISTS (SELECT FROM change_sets t WHERE {has_word})", **columns.params):
        yield has_word


def _of_fields(columns: Columns, word: str) -> Iterator[str]:
    names = {field.name for kind in _KINDS for field in kind.fields}
    names.update(columns.tx.column("SELECT DISTINCT key FROM custom_field_tally WHERE shape <> 'record'"))
    if (key := field_key(word)) and (meant := sorted(name for name in names if key in field_key(name))):
        yield f"t.field = ANY ({columns.bind_texts(meant)})"
