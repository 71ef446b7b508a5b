"""The one path of every tool call: validation, role, time limit, output bound, approval, idempotency and audit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import UUID

from pydantic import BaseModel

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.writes import ApprovalPolicy
from assetpilot.execution.approval.mcp_approval import write_for_mcp
from assetpilot.execution.approval.previewing import preview_write
from assetpilot.execution.configured_tools import configured_registry
from assetpilot.execution.invoking import MAX_RESULT_BYTES, AdmittedCall, admit, failed, invoke, require_quoted
from assetpilot.execution.registry import Registry
from assetpilot.execution.writing import write_unreviewed
from assetpilot.inventory.writing import transact
from assetpilot.settings import Settings
from assetpilot.store.audit.trail import RunOrigin, record_blocked
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey, Receipt
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.result_size import clipped
from assetpilot.tools.contract import Envelope, Tool, ToolContext

MAX_KEY_LENGTH = 255


@dataclass
class Investigator:
    """Investigations use tools themselves, so whoever puts an installation together fills this in."""

    awaited: Callable[[Caller, dict[str, Any], str | None, float], UUID] | None = None


@dataclass(frozen=True)
class Executor:
    db: Database
    registry: Registry
    clock: Clock
    policy: ApprovalPolicy = field(default_factory=ApprovalPolicy)
    preferred_bytes: int | None = None
    """Results are fitted to this size, unless a call gives a `limit` of its own."""
    investigator: Investigator = field(default_factory=Investigator, compare=False)

    @classmethod
    def of(cls, db: Database, settings: Settings, registry: Registry | None = None) -> Self:
        return cls(
            db,
            registry or configured_registry(settings),
            settings.clock,
            ApprovalPolicy(settings.agent_approval_threshold),
        )

    def call(
        self, name: str, arguments: Any, caller: Caller, idempotency_key: str | None = None, *, preview: bool = False
    ) -> Envelope:
        """Run a tool for a person or a program. Never raises."""
        try:
            admitted = admit(self.registry.get(name), arguments, caller)
            tool, request = admitted.tool, admitted.request
            if tool.scope == "memory":
                result = self._aside(lambda tx: self._memorise(tx, tool, request, caller, preview))
            elif not tool.writes:
                result = self._read(tool, request, caller, idempotency_key)
            elif preview:
                caller.require_operator("preview a change")
                result = transact(self.db, lambda tx: preview_write(ToolContext(tx, caller, self.clock), admitted))
            else:
                receipt = _receipt(caller, idempotency_key, [name, request.model_dump(mode="json")])
                result = transact(self.db, lambda tx: self._write(tx, admitted, caller), receipt)
        except Exception as error:
            result = failed(name, error)
        if _blocked(result):
            with suppress(AssetPilotError):
                self._aside(lambda tx: self._audited(tx, name, arguments, caller, result))
        return clipped(result, size) if (size := self._preferred_for(name, arguments)) else result

    def call_for_run(
        self,
        name: str,
        arguments: Any,
        caller: Caller,
        message: str,
        origin: RunOrigin,
        receipt: Receipt,
        overseen_write: Callable[[ToolContext, AdmittedCall], Envelope | None],
    ) -> Envelope | None:
        """Run a model's call and store whatever comes of it; None if it must wait. Raises if nothing was stored."""
        try:
            admitted = admit(self.registry.get(name), arguments, caller)
            tool, request = admitted.tool, admitted.request
            if tool.scope == "memory":
                require_quoted(str(dict(request).get("text", "")), message)
                return self._aside(lambda tx: self._memorise(tx, tool, request, caller), receipt)
            if tool.writes:
                return transact(
                    self.db, lambda tx: overseen_write(ToolContext(tx, caller, self.clock), admitted), receipt
                )
            result = self._read(tool, request, caller, f"step {origin.step} of {origin.run_id}")
        except Unavailable:
            raise
        except Exception as error:
            result = failed(name, error)
        return self._aside(lambda tx: self._audited(tx, name, arguments, caller, result, origin), receipt)

    def _audited(
        self,
        tx: Transaction,
        name: str,
        arguments: Any,
        caller: Caller,
        result: Envelope,
        origin: RunOrigin | None = None,
    ) -> Envelope:
        if _blocked(result):
            record_blocked(tx, caller, self.clock.now(), name, arguments, result["error"]["message"], origin)
        return result

    def _memorise(
        self, tx: Transaction, tool: Tool, request: BaseModel, caller: Caller, preview: bool = False
    ) -> Envelope:
        with tx.savepoint() as roll_back:
            result = invoke(tool, request, ToolContext(tx, caller, self.clock))
            if preview:
                roll_back()
        return result

    def _read(self, tool: Tool, request: BaseModel, caller: Caller, key: str | None) -> Envelope:
        if tool.investigates:
            if self.investigator.awaited is None:
                raise AssetPilotError("not_supported", "This process cannot investigate.")
            # This waits outside the transaction, since the investigation may need its connection.
            job_id = self.investigator.awaited(caller, request.model_dump(exclude_unset=True), key, tool.timeout)
            request = request.model_copy(update={"id": job_id})
        wanted = self._preferred_for(tool.name, request.model_dump(exclude_unset=True)) or MAX_RESULT_BYTES
        with self.db.slow_snapshot() as tx:
            return invoke(tool, request, ToolContext(tx, caller, self.clock), wanted)

    def _write(self, tx: Transaction, admitted: AdmittedCall, caller: Caller) -> Envelope:
        context = ToolContext(tx, caller, self.clock)
        if caller.face == "mcp" and caller.may_write:
            return write_for_mcp(context, self.registry, self.policy, admitted)
        return write_unreviewed(context, admitted)

    def _aside(self, work: Callable[[Transaction], Envelope], receipt: Receipt | None = None) -> Envelope:
        """For what is not the inventory, and so need not wait behind its writes."""
        return transact(self.db, work, receipt, inventory=False)

    def _preferred_for(self, name: str, arguments: Any) -> int | None:
        takes_limit = name in self.registry and "limit" in self.registry.get(name).input_model.model_fields
        return None if takes_limit and isinstance(arguments, dict) and arguments.get("limit") else self.preferred_bytes


def _blocked(result: Envelope) -> bool:
    return bool(result.get("error", {}).get("code") == "guardrail_blocked")


def _receipt(caller: Caller, key: str | None, request: object) -> Receipt | None:
    if key is None:
        return None
    if not (0 < len(key) <= MAX_KEY_LENGTH and key.isprintable()):
        raise AssetPilotError("invalid_input", f"An Idempotency-Key is 1 to {MAX_KEY_LENGTH} printable characters.")
    return IdempotencyKey(caller.id, key, request)
