"""What a merge or an erasure has left behind. Tables come from PostgreSQL's catalogue, so a new one is searched too."""

from collections.abc import Collection, Iterator

from assetpilot.store.transaction import Transaction

# These say what was so at the time.
_HISTORY = ("audit_log", "changed_fields", "metric_series", "statements")
_NODE_SIGNS = {"assets": 1, "services": -1}


def left_by_merges(tx: Transaction) -> Iterator[str]:
    for merged in tx.rows("SELECT entity, array_agg(dropped_record) AS ids FROM merges GROUP BY entity"):
        entity = merged["entity"]
        for table, link in _links_to(tx, entity):
            for id in tx.column(f"SELECT DISTINCT {link} FROM {table} WHERE {link} = ANY (:ids)", ids=merged["ids"]):
                yield f"{table} still points at {entity} {id}, which was merged away"


def _links_to(tx: Transaction, entity: str) -> Iterator[tuple[str, str]]:
    """Each table that can point at such a record, with SQL for the id that it points at."""
    yield entity, "id"
    yield "merges", f"CASE entity WHEN '{entity}' THEN kept_record END"
    keys = tx.rows(
        """SELECT CAST(CAST(conrelid AS regclass) AS text) AS name, CAST(attname AS text) AS link
           FROM pg_constraint JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
           WHERE contype = 'f' AND confrelid = CAST(:entity AS regclass)""",
        entity=entity,
    )
    yield from ((key["name"], key["link"]) for key in keys)
    # No foreign key holds a link to a record of any kind, or to a node of the graph.
    loose = tx.rows(
        """SELECT CAST(table_name AS text) AS name, CAST(column_name AS text) AS link
           FROM information_schema.columns JOIN pg_tables ON (schemaname, tablename) = (table_schema, table_name)
           WHERE table_schema = 'public' AND data_type = 'integer'
               AND column_name IN ('entity_id', 'record_id', 'node')"""
    )
    for column in (each for each in loose if each["name"] not in _HISTORY):
        if column["link"] != "node":
            yield column["name"], f"CASE entity WHEN '{entity}' THEN {column['link']} END"
        elif entity in _NODE_SIGNS:
            yield column["name"], f"node * {_NODE_SIGNS[entity]}"


def left_by_erasures(tx: Transaction, words: Collection[str]) -> Iterator[str]:
    """Each row is read whole, as text. So are the samples that PostgreSQL keeps for its planner."""
    if not words:
        return
    tables = tx.column(
        """SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
           WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"""
    )
    for table in (*tables, "pg_stats"):
        found = tx.column(
            f"SELECT DISTINCT found[1] FROM {table} t, regexp_matches(lower(CAST(t AS text)), :words, 'g') found",
            words="|".join(words),
        )
        yield from (f"{table} still has {word}, who was erased" for word in found)
