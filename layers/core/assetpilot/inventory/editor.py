"""Reading a record with its version, and creating, changing and deleting it, each as one audited change."""

from collections.abc import Callable
from dataclasses import dataclass

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, no_such_record
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.sentences import advice
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.shapes import Shape
from assetpilot.inventory.views import view_of
from assetpilot.inventory.writing import Json, Write, write
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.inventory import editing
from assetpilot.store.secrecy import secrecy_of
from assetpilot.store.transaction import Row, Transaction

ANY_VERSION = "*"


@dataclass(frozen=True)
class Editor:
    db: Database
    clock: Clock
    caller: Caller
    kind: Kind

    def read(self, record_id: int) -> Json:
        with self.db.snapshot() as tx:
            return self._shown(tx, self._row(tx, record_id))

    def create(self, shape: Shape, idempotency_key: str | None = None) -> Json:
        def work(context: WriteContext) -> Json:
            saving.admit_new(context)
            return self._saved(context, Edit({}, shape.given()))

        return self._write("create", work, self._key(idempotency_key, shape.given("json")))

    def change(self, record_id: int, shape: Shape, version: str | None, idempotency_key: str | None = None) -> Json:
        def work(context: WriteContext) -> Json:
            saving.admit(context)
            current = self._current(context.tx, record_id, version)
            if version is None:
                message = (
                    "Send the `version` that you read, in the body or as If-Match. `*` overwrites whatever is there."
                )
                raise AssetPilotError("version_required", message)
            return self._saved(context, Edit(current, shape.given()))

        return self._write("edit", work, self._key(idempotency_key, record_id, version, shape.given("json")))

    def delete(self, record_id: int, version: str | None, idempotency_key: str | None = None) -> Json:
        def work(context: WriteContext) -> Json:
            saving.admit(context, adding_or_removing=True)
            retired, warnings = saving.remove(context, [self._current(context.tx, record_id, version)])
            return {"id": record_id, "outcome": "retired" if retired else "deleted"} | _warnings_field(warnings)

        return self._write("delete", work, self._key(idempotency_key, record_id, version))

    def _key(self, key: str | None, *request: object) -> IdempotencyKey | None:
        return IdempotencyKey(self.caller.id, key, [self.kind.table, *request]) if key else None

    def _write(self, operation: str, work: Callable[[WriteContext], Json], key: IdempotencyKey | None = None) -> Json:
        terms = Write(self.caller, operation, self.clock.local_now())
        return write(self.db, terms, lambda tx, _: work(WriteContext(tx, self.kind, self.caller, self.clock)), key)

    def _current(self, tx: Transaction, record_id: int, version: str | None) -> Row:
        row = self._row(tx, record_id, lock=True)
        if version not in (None, ANY_VERSION, row["version"]):
            message = f"This {self.kind.noun} has changed since you read it." + advice("read_again")
            raise AssetPilotError("stale_edit", message, current=self._shown(tx, row))
        return row

    def _saved(self, context: WriteContext, edit: Edit) -> Json:
        warnings = saving.save(context, [edit])
        return self._shown(context.tx, self._row(context.tx, edit.id)) | _warnings_field(warnings)

    def _row(self, tx: Transaction, record_id: int, lock: bool = False) -> Row:
        if row := editing.read_row(tx, self.kind.table, record_id, lock=lock):
            return row
        raise no_such_record(self.kind.noun, record_id)

    def _shown(self, tx: Transaction, row: Row) -> Json:
        shown = view_of(self.kind.name).read(tx, row["id"], self.clock).model_dump(mode="json")
        row = secrecy_of(tx).shown(self.kind, row)
        return shown | {name: row[name] for name in ("version", "extra") if row.get(name)}


def _warnings_field(warnings: list[str]) -> Json:
    return {"warnings": warnings} if warnings else {}
