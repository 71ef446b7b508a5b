"""What the database knows of secrets: what admins have declared, and which stored fields hold any."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE, kind_of
from assetpilot.domain.kinds.assets import SEARCHED_COLUMNS
from assetpilot.domain.secrecy import Secrecy
from assetpilot.domain.secrets import REDACTED, SHAPES
from assetpilot.domain.where import field_key
from assetpilot.store.query import SEARCHABLE
from assetpilot.store.transaction import Row, Transaction


def secrecy_of(tx: Transaction) -> Secrecy:
    declared: dict[str, dict[str, bool]] = defaultdict(dict)
    spotted: dict[str, set[str]] = defaultdict(set)
    for row in tx.rows(
        "SELECT kind, field, is_secret FROM field_secrecy UNION ALL SELECT entity, field, NULL FROM secrets_spotted"
    ):
        name, key = row["kind"], field_key(row["field"])
        if row["is_secret"] is None:
            spotted[name].add(key)
        else:
            # Two spellings of one field may be declared differently.
            declared[name][key] = row["is_secret"] or declared[name].get(key, False)
    return Secrecy(dict(declared), {table: frozenset(fields) for table, fields in spotted.items()})


def shown(tx: Transaction, table: str, records: Iterable[Row]) -> list[Row]:
    secrecy, kind = secrecy_of(tx), kind_of(table)
    return [secrecy.shown(kind, record) for record in records]


def shown_states(tx: Transaction, audit_rows: list[Row]) -> list[Row]:
    """Rows of the audit trail, with no secret in their `before` or `after`."""
    secrecy = secrecy_of(tx)
    for row in audit_rows:
        kind = kind_of(row["entity"])
        row |= {side: secrecy.shown(kind, row[side]) for side in ("before", "after") if row[side]}
    return audit_rows


def redacted_conditions(tx: Transaction, secrecy: Secrecy) -> dict[int, Any]:
    """By id, the conditions as they are shown, of those checks that hold a secret."""
    return _redacted(secrecy, tx.rows("SELECT id AS key, of_kind, conditions FROM checks"))


def redacted_edits_of_checks(tx: Transaction, secrecy: Secrecy) -> dict[str, Any]:
    """The same for the trail's edits of checks, under keys such as `before 12`, where 12 is the entry's id."""
    states = tx.rows(
        """SELECT side || ' ' || id AS key, state ->> 'of_kind' AS of_kind, state -> 'conditions' AS conditions
           FROM audit_log, LATERAL (VALUES ('before', before), ('after', after)) sides (side, state)
           WHERE entity = 'checks' AND before IS NOT NULL AND after IS NOT NULL"""
    )
    return _redacted(secrecy, states)


def _redacted(secrecy: Secrecy, checks: list[Row]) -> dict[Any, Any]:
    visible = [secrecy.shown_conditions(check["of_kind"], check["conditions"]) for check in checks]
    return {check["key"]: each for check, each in zip(checks, visible, strict=True) if each != check["conditions"]}


def redacted_sql(value: str) -> str:
    """The SQL that does to a text what `redact` does."""
    return rf"regexp_replace({value}, (SELECT pattern FROM secret_shapes), '\1\2{REDACTED}', 'g')"


def searchable_assets(tx: Transaction) -> str:
    """The SQL in which an asset's names are looked for. Without a secret among them, an index serves it."""
    secrecy = secrecy_of(tx)
    has_secret = any(secrecy.needs_redacting(BY_TABLE["assets"], column) for column in SEARCHED_COLUMNS)
    return redacted_sql(SEARCHABLE) if has_secret else SEARCHABLE


def shapes_are_current(tx: Transaction) -> bool:
    """A schema from before there were any has nothing to bring up to date."""
    if tx.value("SELECT to_regclass('secret_shapes')") is None:
        return True
    return bool(tx.value("SELECT pattern = :shapes FROM secret_shapes", shapes=SHAPES))


def survey(tx: Transaction) -> None:
    """Looks for today's shapes in all that is stored."""
    tx.execute("UPDATE secret_shapes SET pattern = :shapes, hidden_since = clock_timestamp()", shapes=SHAPES)
    tx.execute("SELECT spot_secrets(NULL)")


def hidden_since(tx: Transaction) -> datetime:
    since: datetime = tx.value("SELECT hidden_since FROM secret_shapes")
    return since


def secret_keys(tx: Transaction) -> list[tuple[str, str]]:
    """The table and the key of each secret field that any record has had."""
    secrecy = secrecy_of(tx)
    rows = tx.rows("SELECT DISTINCT entity, key FROM custom_field_tally WHERE shape <> 'record' ORDER BY 1, 2")
    return [(row["entity"], row["key"]) for row in rows if secrecy.is_secret(kind_of(row["entity"]), row["key"])]


def stored_secrets(tx: Transaction) -> list[Row]:
    """Each field that holds or held any: its `table` and `field`, whether it `is_whole`, and how many `records`."""
    secrecy, found = secrecy_of(tx), []
    whole = [(table, EXTRA_PREFIX + key) for table, key in secret_keys(tx)]
    spotted = [tuple(row.values()) for row in tx.rows("SELECT entity, field FROM secrets_spotted ORDER BY 1, 2")]
    for table, field in dict.fromkeys([*whole, *spotted]):
        kind, key, is_whole = kind_of(table), field.removeprefix(EXTRA_PREFIX), (table, field) in whole
        if table not in BY_TABLE or (key != field and secrecy.is_cleared(kind, key)):
            continue
        value = "{} -> 'extra' ->> :key" if key != field else "{} ->> :key"
        holds = f"{value} <> ''" if is_whole else f"{value} ~ (SELECT pattern FROM secret_shapes)"
        sql = f"SELECT true FROM audit_log WHERE entity = :table AND {holds.format('after')} LIMIT 1"
        if tx.value(sql, table=table, key=key):
            records = tx.value(f"SELECT count(*) FROM {table} t WHERE {holds.format('to_jsonb(t)')}", key=key)
            is_hidden_by_own = key != field and any(field_key(each.name) == field_key(key) for each in kind.fields)
            name = field if is_hidden_by_own else key
            found.append({"table": table, "field": name, "is_whole": is_whole, "records": records})
    return found


def quoted_in(tx: Transaction, text: str, keys: list[tuple[str, str]]) -> list[str]:
    """Those values of the fields that occur in the text, whole or cut short."""
    fields = json.dumps([{"entity": table, "key": key} for table, key in keys])
    return tx.column("SELECT secrets_quoted(:text, :fields)", text=text, fields=fields)


def texts_written(tx: Transaction, change_set: UUID) -> list[Row]:
    """Each `entity`, `field` and `value` that the change has given a record, and that the record did not have."""
    return tx.rows(
        """SELECT DISTINCT entity, field, value FROM audit_log, LATERAL (
               SELECT * FROM texts_of(after) EXCEPT SELECT * FROM texts_of(before)) written
           WHERE change_set_id = :id AND value <> '' ORDER BY 1, 2""",
        id=change_set,
    )


def texts_replaced(tx: Transaction, change_set: UUID) -> list[Row]:
    """The same, of the records as they were before the change."""
    return tx.rows(
        "SELECT DISTINCT entity, field, value FROM audit_log, texts_of(before) WHERE change_set_id = :id", id=change_set
    )
