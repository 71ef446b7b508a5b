"""Reading a change set's rows as changes that a person can judge, and counting the assets that they touch."""

from datetime import datetime
from typing import Any
from uuid import UUID

from assetpilot.domain.errors import printable
from assetpilot.domain.narration import REFERENCES
from assetpilot.domain.writes import Change
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Row, Transaction

_ASSET = "CASE entity WHEN 'assets' THEN entity_id ELSE CAST(coalesce(after, before) ->> 'asset_id' AS integer) END"
_NOUNS = {"checkouts": "checkout", "maintenance_tasks": "task", "dependencies": "dependency", "people": "person"}
_UNSHOWN = ("id", "asset_id", "source", "target")

Names = dict[tuple[str, Any], str]


def changes_of(tx: Transaction, change_set: UUID, limit: int | None = None) -> list[Change]:
    rows = tx.rows(
        f"""SELECT entity, entity_id, {_ASSET} AS asset_id, before, after FROM audit_log
            WHERE change_set_id = :id ORDER BY id LIMIT :limit""",
        id=change_set,
        limit=limit,
    )
    names = _names(tx, [state for row in rows for state in (row["before"], row["after"]) if state])
    # Within one statement the rows come in no set order.
    return sorted((_change(row, names) for row in rows), key=lambda each: (each.record, each.entity, each.summary))


def count_changes(tx: Transaction, change_set: UUID) -> int:
    return int(tx.value("SELECT count(*) FROM audit_log WHERE change_set_id = :id", id=change_set))


def assets_changed_in_conversation(tx: Transaction, conversation_id: UUID) -> int:
    return _assets_since_approval(tx, "run_id IN (SELECT id FROM runs WHERE conversation_id = :id)", id=conversation_id)


def assets_changed_by(tx: Transaction, caller_id: str, face: str, since: datetime) -> int:
    where = "caller_id = :caller AND face = :face AND at > :since"
    return _assets_since_approval(tx, where, caller=caller_id, face=face, since=since)


def lock_caller(tx: Transaction, caller_id: str) -> None:
    """Or calls made at the same time would not count each other."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtextextended(:id, 1))", id=caller_id)


def _assets_since_approval(tx: Transaction, where: str, **params: Any) -> int:
    return int(
        tx.value(
            f"""WITH own AS (SELECT id, position, approved_by FROM change_sets WHERE {where})
                SELECT count(DISTINCT {_ASSET}) FROM own JOIN audit_log ON change_set_id = own.id
                WHERE position > (SELECT coalesce(max(position), 0) FROM own WHERE approved_by IS NOT NULL)""",
            **params,
        )
    )


def _names(tx: Transaction, states: list[Row]) -> Names:
    names: Names = {}
    for table in set(REFERENCES.values()):
        fields = [field for field, target in REFERENCES.items() if target == table]
        if ids := {state[field] for state in states for field in fields if state.get(field)}:
            shown = "tag" if table == "assets" else "name"
            rows = tx.rows(f"SELECT id, {shown} AS name FROM {table} WHERE id = ANY (:ids)", ids=integer_array(ids))
            names |= {(field, row["id"]): row["name"] for row in rows for field in fields}
    return names


def _change(row: Row, names: Names) -> Change:
    old, new = row["before"] or {}, row["after"] or {}
    state = new or old
    fields = [name for name in sorted(state) if name not in _UNSHOWN and old.get(name) != new.get(name)]
    before, after = ({name: _steady(name, each[name]) for name in fields} if each else {} for each in (old, new))
    noun = _NOUNS.get(row["entity"], row["entity"].removesuffix("s"))
    record = state.get("tag") or state.get("name") or names.get(("asset_id", row["asset_id"])) or noun

    def said(name: str, values: Row) -> str:
        value = values[name]
        if name.endswith("_at") and value == "set":
            return "now" if values is after else "then"
        named = names.get((name, value)) if name.endswith("_id") else None
        return "none" if value is None else named or printable(str(value), 200)

    shown = {name: name.removesuffix("_id").replace("_", " ") for name in fields}
    if old and new:
        what = f"{state.get('kind', '').replace('_', ' ')} {noun}".strip()
        details = [f"{label} {said(name, before)} → {said(name, after)}" for name, label in shown.items()]
    else:
        what = f"{'new' if new else 'removed'} {noun}"
        details = [f"{label} {said(name, after or before)}" for name, label in shown.items() if state[name] != {}]
    return Change(
        entity=row["entity"],
        action="update" if old and new else "create" if new else "delete",
        record=record,
        asset_id=row["asset_id"],
        before=before,
        after=after,
        summary=f"{record}, {what}: {'; '.join(details)}",
    )


def _steady(name: str, value: Any) -> Any:
    return "set" if name.endswith("_at") and value is not None else value
