"""The views that stand in for the tables in an employee's transaction. `migrate` builds them from the declarations."""

import logging
from hashlib import sha256

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.kinds import BY_TABLE, links_to
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.transaction import Transaction

SCHEMA, ROLE = "assetpilot_own", "assetpilot_employee"
DROP = f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE"
# The query engine reads these for any search. The first are empty to an employee, and no answer quotes the others.
_EMPTY = ("aliases", "custom_field_tally", "field_secrecy")
_WHOLE = ("secret_shapes", "secrets_spotted")
_KINDS = [kind for kind in BY_TABLE.values() if not kind.is_trail]

log = logging.getLogger(__name__)


def are_current(tx: Transaction) -> bool:
    """A schema from before there were employees has nothing to bring up to date."""
    if tx.value("SELECT to_regproc('asking_person')") is None:
        return True
    # A database that was restored without its grants has the views, and nobody who may read them.
    return bool(
        tx.value(
            """SELECT obj_description(n.oid, 'pg_namespace') = :fingerprint
                   AND has_schema_privilege(r.oid, n.oid, 'USAGE') AND pg_has_role(r.oid, 'SET')
               FROM pg_namespace n, pg_roles r WHERE nspname = :schema AND rolname = :role""",
            fingerprint=_fingerprint(),
            schema=SCHEMA,
            role=ROLE,
        )
    )


def drop(tx: Transaction) -> None:
    """A view would keep a migration from changing the columns that it shows."""
    tx.execute(DROP)


def build(tx: Transaction) -> None:
    """A database user who may not make a role or a schema can still serve everyone but employees."""
    try:
        with tx.savepoint():
            _provide_role(tx)
            drop(tx)
            tx.execute(f"CREATE SCHEMA {SCHEMA}; COMMENT ON SCHEMA {SCHEMA} IS '{_fingerprint()}'")
            tx.execute(";".join(_views(_columns(tx))))
            tx.execute(f"GRANT USAGE ON SCHEMA {SCHEMA} TO {ROLE}")
            tx.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {SCHEMA} TO {ROLE}")
    except AssetPilotError as error:
        if isinstance(error, Unavailable) or error.code != "database_refused":
            raise
        log.info("Employees cannot be served. %s", error.message)


def _provide_role(tx: Transaction) -> None:
    # A role belongs to the whole server, so another database's migration may be making it just now.
    tx.execute(
        f"""DO $$ BEGIN
                IF to_regrole('{ROLE}') IS NULL THEN CREATE ROLE {ROLE}; END IF;
            EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
            END $$"""
    )
    if not tx.value("SELECT pg_has_role(:role, 'SET')", role=ROLE):
        tx.execute(f"GRANT {ROLE} TO CURRENT_USER WITH SET TRUE")


def _fingerprint() -> str:
    """Columns change only in a migration, which drops the views."""
    declared = [(kind.table, kind.own, kind.naming_columns, _visible_ids(kind)) for kind in _KINDS]
    return sha256(repr((declared, _EMPTY, _WHOLE)).encode()).hexdigest()


def _columns(tx: Transaction) -> dict[str, dict[str, str]]:
    """For each table and view, the type of each column."""
    found: dict[str, dict[str, str]] = tx.value(
        """SELECT json_object_agg(relname, (
               SELECT json_object_agg(attname, format_type(atttypid, atttypmod) ORDER BY attnum) FROM pg_attribute
               WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))
           FROM pg_class c WHERE relkind IN ('r', 'v') AND pg_table_is_visible(oid) AND relname = ANY (:names)""",
        names=[*(kind.table for kind in _KINDS), *_EMPTY, *_WHOLE],
    )
    return found


def _views(columns: dict[str, dict[str, str]]) -> list[str]:
    queries = {kind.table: _of_kind(kind, columns[kind.table]) for kind in _KINDS}
    queries |= {table: _empty(columns[table]) for table in _EMPTY}
    queries |= {table: f"SELECT * FROM {table}" for table in _WHOLE}
    # The barrier keeps a search's conditions, and so their errors, away from the rows that are left out.
    return [f"CREATE VIEW {SCHEMA}.{table} WITH (security_barrier) AS {query}" for table, query in queries.items()]


def _of_kind(kind: Kind, columns: dict[str, str]) -> str:
    """It has the table's columns, blank where hidden. `is_own` is false for a record that is only named."""
    if not (ids := _visible_ids(kind)):
        return _empty({**columns, "is_own": "boolean"})
    is_own = f"({_is_own(kind)}) IS TRUE"
    cells = []
    for column, type in columns.items():
        if column in kind.naming_columns:
            cells.append(f't."{column}"')
        elif kind.own and column in kind.own.columns:
            cells.append(f'CASE WHEN {is_own} THEN t."{column}" END AS "{column}"')
        else:
            cells.append(_blank(column, type))
    return f"SELECT {', '.join(cells)}, {is_own} AS is_own FROM {kind.table} t WHERE t.id = ANY (ARRAY({ids}))"


def _is_own(kind: Kind) -> str:
    return kind.own.rows.format(t="t", me="asking_person()") if kind.own else "false"


def _visible_ids(kind: Kind) -> str:
    """Of the employee's own records, and of those that any of their own link to."""
    sources = [(kind, "id")] if kind.own else []
    sources += [
        (other, link.column)
        for other, link in links_to(kind.table, with_views=True)
        if other.own and link.column in other.own.columns
    ]
    return " UNION ".join(f"SELECT t.{column} FROM {each.table} t WHERE {_is_own(each)}" for each, column in sources)


def _empty(columns: dict[str, str]) -> str:
    return f"SELECT {', '.join(_blank(column, type) for column, type in columns.items())} WHERE false"


def _blank(column: str, type: str) -> str:
    value = "'{}'" if column == "extra" else "NULL"
    return f'CAST({value} AS {type}) AS "{column}"'
