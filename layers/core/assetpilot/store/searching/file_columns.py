"""A kind's fields as a file has them, so that an import reads the same records back."""

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Field
from assetpilot.store.query import full_title_of
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.columns import Columns

EXTRA = Column("extra", "json", "t.extra")


def file_columns(columns: Columns) -> list[Column]:
    if joins := columns.kind.file_joins:
        columns.add_join("for_file", joins)
    return [
        Column(field.name, columns[field.name].type, _as_written(columns, field))
        for field in columns.kind.public_fields
    ]


def extra_keys(columns: Columns) -> list[str]:
    """Every spelling of each custom field that is no secret."""
    if not columns.kind.has_extra:
        return []
    keys = columns.tx.column(f"SELECT DISTINCT jsonb_object_keys(extra) FROM {columns.kind.table}")
    return sorted(key for key in keys if not columns.secrecy.is_secret(columns.kind, key))


def _as_written(columns: Columns, field: Field) -> str:
    if own := columns.kind.file_values.get(field.name):
        return own
    if field.to:
        mentions = (
            BY_TABLE[field.to].file_mention or f"SELECT id, {full_title_of(field.to)} AS mention FROM {field.to} t"
        )
        alias = f"mention_of_{field.name}"
        columns.add_join(alias, f"LEFT JOIN ({mentions}) {alias} ON {alias}.id = t.{field.column}")
        return f"CAST({alias}.mention AS text)"
    value = columns.stored_sql(columns.kind, "t", field) if field.stored else columns[field.name].sql
    if field.type == "moment":
        return f"""to_char({value} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"""
    return value if field.type == "whole" else f"CAST({value} AS text)"
