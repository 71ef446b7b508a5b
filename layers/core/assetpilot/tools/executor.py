"""The one path of every tool call: validation, role, time limit, output bound, approval, idempotency and audit."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.writes import SHOWN_CHANGES, ApprovalPolicy
from assetpilot.settings import Settings
from assetpilot.store.audit import RunOrigin, record_blocked
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey, Receipt
from assetpilot.store.transaction import Contention, Transaction
from assetpilot.tools.configured import configured_registry
from assetpilot.tools.contract import Envelope, Tool, ToolContext
from assetpilot.tools.fitting import clipped
from assetpilot.tools.invoking import MAX_RESULT_BYTES, admit, failed, invoke, require_quoted
from assetpilot.tools.registry import Registry
from assetpilot.tools.writing import write, write_for_outside_model

MAX_KEY_LENGTH = 255
CONTENTION_ATTEMPTS = 3

Outcome = TypeVar("Outcome", Envelope, Envelope | None)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Executor:
    db: Database
    registry: Registry
    clock: Clock
    policy: ApprovalPolicy = field(default_factory=ApprovalPolicy)
    preferred_bytes: int | None = None
    """Results are fitted to this size, unless a call gives a `limit` of its own."""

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
            tool = self.registry.get(name)
            request = admit(tool, arguments, caller)
            if tool.scope == "memory":
                result = self._transact(lambda tx: self._memorise(tx, tool, request, caller, preview))
            elif not tool.writes:
                result = self._read(tool, request, caller)
            elif preview:
                result = self._transact(lambda tx: self._preview(tx, tool, arguments, caller))
            else:
                receipt = _receipt(caller, idempotency_key, [name, request.model_dump(mode="json")])
                result = self._transact(lambda tx: self._write(tx, tool, arguments, caller), receipt)
        except Exception as error:
            result = failed(name, error)
        if _blocked(result):
            with suppress(AssetPilotError):
                self._transact(lambda tx: self._audited(tx, name, arguments, caller, result))
        return clipped(result, size) if (size := self._preferred_for(name, arguments)) else result

    def call_for_run(
        self,
        name: str,
        arguments: Any,
        caller: Caller,
        message: str,
        origin: RunOrigin,
        receipt: Receipt,
        overseen_write: Callable[[ToolContext, Tool], Envelope | None],
    ) -> Envelope | None:
        """Run a model's call and store whatever comes of it; None if it must wait. Raises if nothing was stored."""
        try:
            tool = self.registry.get(name)
            request = admit(tool, arguments, caller)
            if tool.scope == "memory":
                require_quoted(str(dict(request).get("text", "")), message)
                return self._transact(lambda tx: self._memorise(tx, tool, request, caller), receipt)
            if tool.writes:
                return self._transact(lambda tx: overseen_write(ToolContext(tx, caller, self.clock), tool), receipt)
            result = self._read(tool, request, caller)
        except Unavailable:
            raise
        except Exception as error:
            result = failed(name, error)
        return self._transact(lambda tx: self._audited(tx, name, arguments, caller, result, origin), receipt)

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

    def _read(self, tool: Tool, request: BaseModel, caller: Caller) -> Envelope:
        wanted = self._preferred_for(tool.name, request.model_dump(exclude_unset=True)) or MAX_RESULT_BYTES
        with self.db.snapshot() as tx:
            return invoke(tool, request, ToolContext(tx, caller, self.clock), wanted)

    def _write(self, tx: Transaction, tool: Tool, arguments: Any, caller: Caller) -> Envelope:
        context = ToolContext(tx, caller, self.clock)
        if caller.face == "mcp":
            return write_for_outside_model(context, tool, arguments, self.policy)
        return write(context, tool, arguments).receipt()

    def _preview(self, tx: Transaction, tool: Tool, arguments: Any, caller: Caller) -> Envelope:
        with tx.savepoint() as roll_back:
            written = write(ToolContext(tx, caller, self.clock), tool, arguments)
            roll_back()
        changes = written.call.changes
        shown = [change.model_dump(mode="json") for change in changes[:SHOWN_CHANGES]]
        return written.result | {"preview": True, "total_changes": len(changes), "changes": shown}

    def _transact(self, work: Callable[[Transaction], Outcome], receipt: Receipt | None = None) -> Outcome:
        """A write, its audit rows and its stored result commit together or not at all."""

        def attempt() -> Outcome:
            with self.db.transaction() as tx:
                if receipt and (stored := receipt.claim(tx)) is not None:
                    return stored
                result = work(tx)
                if receipt and result is not None:
                    receipt.record(tx, result)
                return result

        for _ in range(CONTENTION_ATTEMPTS - 1):
            try:
                return attempt()
            except Contention:
                log.info("Trying a write again after contention")
        return attempt()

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
