"""Loads the records that texts may name, with their aliases, for the resolver to choose among."""

import json
from collections.abc import Iterable, Sequence

from assetpilot.domain.aliases import Alias, names_something
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.kinds import BY_TABLE, keys_of
from assetpilot.domain.plain_text import UNSTORABLE
from assetpilot.store.audit.changes import declared_change_set
from assetpilot.store.inventory import bulk
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Transaction

_TEXTS = "ANY (ARRAY(SELECT lower(json_array_elements_text(:texts))))"


def of_table(tx: Transaction, table: str, *more: str) -> list[Alias]:
    """`more` are fields besides the kind's keys."""
    keys = (*keys_of(BY_TABLE[table]), *more)
    return _aliases(tx, names_something(table, keys)) if keys else []


def spelt(tx: Transaction, table: str, texts: Iterable[str]) -> list[Alias]:
    """Those that are one of the texts, in any case. Their records may have been deleted."""
    if not exist(tx, table):
        return []
    counts = names_something(table, keys_of(BY_TABLE[table]))
    return _aliases(tx, f"{counts} AND lower(value) = {_TEXTS}", texts=_as_json(texts))


def exist(tx: Transaction, table: str) -> bool:
    return bool(tx.value("SELECT EXISTS (SELECT FROM aliases WHERE entity = :table)", table=table))


def index_for(
    tx: Transaction, table: str, texts: Iterable[str], keys: Sequence[str] = (), more: Sequence[str] = ()
) -> KeyIndex:
    """The records that have or had one of the texts as a key. Each has its id, its keys and the columns in `more`."""
    texts, all_keys = set(texts), keys_of(BY_TABLE[table])
    aliases = spelt(tx, table, texts)
    having = " UNION ".join(f"SELECT id FROM {table} WHERE lower({key}) = {_TEXTS}" for key in keys or all_keys)
    records = tx.rows(
        f"""SELECT {", ".join(("id", *all_keys, *more))} FROM {table}
            WHERE id IN ({having} UNION SELECT unnest(CAST(:ids AS integer[]))) ORDER BY id""",
        texts=_as_json(texts),
        ids=integer_array(alias.record_id for alias in aliases),
    )
    return KeyIndex(keys or all_keys, records, aliases)


def has_erased(tx: Transaction) -> bool:
    """Only an erasure takes a record's keys away without leaving them here."""
    return bool(tx.value("SELECT EXISTS (SELECT FROM change_sets WHERE operation = 'erase')"))


def values_of(tx: Transaction, table: str, ids: Iterable[int], field: str) -> list[str]:
    sql = "SELECT value FROM aliases WHERE entity = :table AND record_id = ANY (:ids) AND field = :field"
    return tx.column(sql, table=table, ids=integer_array(ids), field=field)


def forget(tx: Transaction, table: str, ids: Iterable[int]) -> int:
    sql = "DELETE FROM aliases WHERE entity = :table AND record_id = ANY (:ids)"
    return tx.execute(sql, table=table, ids=integer_array(ids))


def add(tx: Transaction, table: str, aliases: Sequence[Alias]) -> None:
    """Those that no change to a record leaves behind. Undoing the write takes them back too."""
    if aliases:
        change_set = str(declared_change_set(tx))
        columns = ("entity", *Alias._fields, "change_set_id")
        bulk.copy_rows(tx, "aliases", columns, ((table, *alias, change_set) for alias in aliases))


def _aliases(tx: Transaction, condition: str, **params: str) -> list[Alias]:
    sql = f"SELECT json_agg(json_build_array({', '.join(Alias._fields)})) FROM aliases WHERE {condition}"
    rows = tx.value(sql, **params)
    return [Alias(*row) for row in rows or ()]


def _as_json(texts: Iterable[str]) -> str:
    return json.dumps([text for text in texts if not UNSTORABLE.search(text)])
