"""Reading a record with its version, and creating, changing and deleting it, each as one audited change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.editing.rules import DEPENDENCIES, Rules
from assetpilot.editing.shapes import Shape
from assetpilot.store import editing
from assetpilot.store.audit import declare_change_set
from assetpilot.store.changes import count_changes
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.transaction import ConstraintViolation, Row, Transaction

ANY_VERSION = "*"
_CONSTRAINTS = {
    "assets_tag_key": ("conflict", "Another asset has this tag."),
    "people_email_key": ("conflict", "Another person has this email."),
    "people_username_key": ("conflict", "Another person has this username."),
    "locations_name_key": ("conflict", "Another location has this name."),
    "services_name_key": ("conflict", "Another service has this name."),
    "one_edge": ("conflict", "This dependency exists already."),
    "no_self_dependency": ("invalid_input", "Nothing can depend on itself."),
    "min_up_needs_group": ("invalid_input", "min_up: It needs a group."),
}

Json = dict[str, Any]


@dataclass(frozen=True)
class Editor:
    db: Database
    clock: Clock
    caller: Caller
    rules: Rules

    def read(self, record_id: int) -> Json:
        with self.db.snapshot() as tx:
            return self._shown(tx, record_id)

    def create(self, shape: Shape, idempotency_key: str | None = None) -> Json:
        def work(tx: Transaction) -> Json:
            record_id = editing.insert(tx, self.rules.table, self.rules.columns(tx, _given(shape), {}))
            return self._written(tx, record_id, shape)

        request = [self.rules.table, shape.model_dump(mode="json", exclude_unset=True)]
        return self._audited(
            "create", work, IdempotencyKey(self.caller.id, idempotency_key, request) if idempotency_key else None
        )

    def change(self, record_id: int, shape: Shape, version: str | None) -> Json:
        def work(tx: Transaction) -> Json:
            current = self._current(tx, record_id, version)
            if version is None:
                message = (
                    "Send the `version` that you read, in the body or as If-Match. `*` overwrites whatever is there."
                )
                raise AssetPilotError("version_required", message)
            editing.update(tx, self.rules.table, record_id, self.rules.columns(tx, _given(shape), current))
            return self._written(tx, record_id, shape)

        return self._audited("edit", work)

    def delete(self, record_id: int, version: str | None) -> Json:
        def work(tx: Transaction) -> Json:
            retirement = self.rules.instead_of_deleting(tx, self._current(tx, record_id, version), self.clock.today())
            if retirement:
                editing.update(tx, self.rules.table, record_id, retirement)
            else:
                editing.delete(tx, self.rules.table, record_id)
            return {"id": record_id, "outcome": "retired" if retirement else "deleted"}

        return self._audited("delete", work)

    def _audited(
        self, operation: str, work: Callable[[Transaction], Json], receipt: IdempotencyKey | None = None
    ) -> Json:
        self.caller.require_operator("edit")
        try:
            with self.db.transaction() as tx:
                if receipt and (stored := receipt.claim(tx)):
                    return stored
                change_id = declare_change_set(tx, self.caller, operation, self.clock.now())
                result = work(tx) | {"change_id": str(change_id) if count_changes(tx, change_id) else None}
                if receipt:
                    receipt.record(tx, result)
                return result
        except ConstraintViolation as error:
            code, message = _CONSTRAINTS.get(error.constraint, (error.code, error.message))
            raise AssetPilotError(code, message) from None

    def _current(self, tx: Transaction, record_id: int, version: str | None) -> Row:
        if (row := editing.lock_row(tx, self.rules.table, record_id)) is None:
            raise self._missing(record_id)
        if version not in (None, ANY_VERSION, row["version"]):
            message = f"This {self.rules.noun} has changed since you read it. Read it again, and repeat your edit."
            raise AssetPilotError("stale_edit", message, current=self._shown(tx, record_id))
        return row

    def _written(self, tx: Transaction, record_id: int, shape: Shape) -> Json:
        if self.rules is DEPENDENCIES and "min_up" in shape.model_fields_set:
            editing.set_group_minimum(tx, record_id)
        return self._shown(tx, record_id)

    def _shown(self, tx: Transaction, record_id: int) -> Json:
        if (version := editing.version_of(tx, self.rules.table, record_id)) is None:
            raise self._missing(record_id)
        return self.rules.show(tx, record_id, self.clock.today()).model_dump(mode="json") | {"version": version}

    def _missing(self, record_id: int) -> AssetPilotError:
        return AssetPilotError("not_found", f"There is no {self.rules.noun} with id {record_id}.")


def _given(shape: Shape) -> Row:
    return shape.model_dump(exclude_unset=True, exclude={"version"})
