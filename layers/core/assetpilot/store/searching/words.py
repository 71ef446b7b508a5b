"""Looking for words in every field that holds text."""

from collections.abc import Sequence

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.store.query import containing
from assetpilot.store.searching import candidates
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns


def all_occur(columns: Columns, words: Sequence[str]) -> str:
    """SQL that holds for a record that has each word in one of its fields."""
    parts = [_text_of(column) for column in _searched(columns)]
    if columns.kind.has_extra:
        parts.append(f"(SELECT string_agg(value, ' ') FROM {columns.custom_texts()})")
    return f"folded(concat_ws(' ', {', '.join(parts)})) LIKE ALL ({_patterns(columns, words)})"


def occurrences(columns: Columns, text: str, ids: list[int] | None = None) -> dict[str, int]:
    """The fields in which the text occurs, with their numbers of records, the most first. `ids` narrows it."""
    narrowed = candidates.with_words(columns, [text]) if ids is None else set(ids)
    if narrowed == set():
        return {}
    among = candidates.among(narrowed, columns)
    like, tx = f"LIKE ALL ({_patterns(columns, [text])})", columns.tx
    searched = _searched(columns)
    counts = [f"count(*) FILTER (WHERE folded({_text_of(each)}) {like})" for each in searched]
    numbers = tx.value(
        f"SELECT json_build_array({', '.join(counts)}) FROM {columns.source} WHERE {among}", **columns.params
    )
    found = {column.name: number for column, number in zip(searched, numbers, strict=True) if number}
    if columns.kind.has_extra:
        sql = f"""SELECT key, count(*) FROM {columns.kind.table} t, {columns.custom_texts()}
                  WHERE {among} AND folded(value) {like} GROUP BY key"""
        for row in tx.rows(sql, **columns.params):
            name = next(
                each for each in columns.custom() if each.removeprefix("extra.") == columns.custom_key(row["key"])
            )
            found[name] = found.get(name, 0) + row["count"]
    return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))


def _searched(columns: Columns) -> list[Column]:
    notes = list(columns.notes)
    computed = [name for name in columns.computed() if columns.kind.computed[name].is_searched]
    every = [columns[name] for name in (*columns.native(), *computed)]
    for link in columns.kind.links:
        if link.public and columns.shows(columns.kind, link.column) and (other_name := BY_TABLE[link.to].also_called):
            every.append(columns[f"{link.name}.{other_name}"])
    columns.notes = notes  # Custom fields are searched too, whatever they are called.
    return [each for each in every if each.type in ("text", "version", "choice", "link", "node")]


def _text_of(column: Column) -> str:
    if column.nesting:
        return candidates.without_json(column.nesting.path.format(column.id_sql))
    return column.sql


def _patterns(columns: Columns, words: Sequence[str]) -> str:
    # Folded first, since folding can turn a character into a wildcard.
    return f"ARRAY[{', '.join(columns.bind(containing(word)) for word in columns.folded(words))}]"
