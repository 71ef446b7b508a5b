"""Each declaration agrees with the database."""

from typing import get_args

import pytest

from assetpilot.domain import records
from assetpilot.domain.kinds import BY_NAME, BY_TABLE, TABLES, VIEWS
from assetpilot.store.access.grants import GRANTS
from tests.support.sql import execute, rows

SQL_TYPES = {"day": "date", "moment": "timestamp with time zone", "money": "numeric", "link": "integer"}
COLUMNS = "information_schema.columns WHERE table_schema = 'public' AND table_name = :table"
UNINDEXED = """
    SELECT conname FROM pg_constraint WHERE contype = 'f' AND conrelid = CAST(:table AS regclass)
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1]
            AND (indpred IS NULL OR pg_get_expr(indpred, indrelid) LIKE '(% IS NOT NULL)'))"""


def column(db, sql, table):
    return {next(iter(row.values())) for row in rows(db, sql, table=table)}


@pytest.mark.parametrize("table", TABLES)
def test_a_kind_has_its_columns_links_constraints_audit_grants_and_indexes(empty, table):
    kind = BY_TABLE[table]
    sql = f"SELECT * FROM {COLUMNS} AND is_generated = 'NEVER'"
    stored = {row["column_name"]: row for row in rows(empty, sql, table=table)}
    links = """SELECT attname || ' ' || confrelid::regclass FROM pg_constraint JOIN pg_attribute
               ON (attrelid, attnum) = (conrelid, conkey[1])
               WHERE contype = 'f' AND conrelid = CAST(:table AS regclass)"""
    triggers = "SELECT tgname FROM pg_trigger WHERE tgrelid = CAST(:table AS regclass)"

    assert stored.keys() == {"id", *kind.columns}
    for field in filter(lambda each: each.stored, kind.fields):
        assert stored[field.column]["data_type"] == SQL_TYPES.get(field.type, stored[field.column]["data_type"])
        assert str(field.default or "").lower() in (stored[field.column]["column_default"] or "")
    assert column(empty, links, table) == {f"{link.column} {link.to}" for link in kind.links}
    assert column(empty, triggers, table) >= {"audit_insert", "audit_update", "audit_delete", "no_truncate"}
    assert ("tally_update" in column(empty, triggers, table)) == kind.has_extra
    assert column(empty, UNINDEXED, table) == set()
    for role, right in (
        ("assetpilot_reader", "SELECT"),
        ("assetpilot_api", "DELETE"),
        ("assetpilot_importer", "INSERT"),
    ):
        assert any(right in grant and table in grant.replace(",", "").split() for grant in GRANTS[role])


@pytest.mark.parametrize("view", VIEWS)
def test_a_kind_that_is_a_view_has_its_columns_and_can_only_be_read(empty, view):
    sql = f"SELECT column_name FROM {COLUMNS}"
    granted = {grant.partition(" ON ")[0] for grants in GRANTS.values() for grant in grants if view in grant}
    assert (column(empty, sql, view), granted) == ({"id", *BY_TABLE[view].columns}, {"SELECT"})


def test_a_link_without_an_index_would_be_noticed(empty):
    execute(empty, "DROP INDEX dependencies_target_service")
    assert column(empty, UNINDEXED, "dependencies") == {"dependencies_target_service_id_fkey"}


@pytest.mark.parametrize(
    ("kind", "field", "typed"),
    [
        ("assets", "status", records.AssetStatus),
        ("services", "criticality", records.Criticality),
        ("maintenance", "kind", records.MaintenanceKind),
        ("maintenance", "status", records.MaintenanceStatus),
        ("dependencies", "kind", records.DependencyKind),
    ],
)
def test_the_types_that_tools_use_have_the_declared_choices(kind, field, typed):
    assert tuple(BY_NAME[kind][field].choices) == get_args(typed)
