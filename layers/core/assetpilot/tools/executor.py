"""The one path of every tool call: validation, role, time limit, output bound, idempotency and audit."""

import json
import logging
from dataclasses import dataclass, replace
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, Unavailable, from_validation, printable
from assetpilot.domain.telemetry import measuring_tool
from assetpilot.store.audit import RunOrigin, declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.transaction import Contention, Transaction
from assetpilot.tools.contract import Envelope, Tool, ToolContext, failure
from assetpilot.tools.fitting import clipped, size_of
from assetpilot.tools.registry import Registry

MAX_RESULT_BYTES = 64_000
MAX_KEY_LENGTH = 255
CONTENTION_ATTEMPTS = 3

log = logging.getLogger(__name__)


class Receipt(Protocol):
    """Where a call's result is kept, so that repeating the call repeats nothing."""

    def claim(self, tx: Transaction) -> Envelope | None:
        """The stored result; or None, and then no one else can claim it until the transaction ends."""

    def record(self, tx: Transaction, result: Envelope) -> None: ...


@dataclass(frozen=True)
class Executor:
    db: Database
    registry: Registry
    clock: Clock
    preferred_bytes: int | None = None
    """Results are fitted to this size, unless a call gives a `limit` of its own."""

    def call(self, name: str, arguments: Any, caller: Caller, idempotency_key: str | None = None) -> Envelope:
        """Run a tool for a person or a program. Never raises."""
        result = self._call(name, arguments, caller, idempotency_key)
        return clipped(result, size) if (size := self._preferred_for(name, arguments)) else result

    def _call(self, name: str, arguments: Any, caller: Caller, idempotency_key: str | None) -> Envelope:
        try:
            tool, request = self._admit(name, arguments, caller)
            if not tool.writes:
                return self._read(tool, request, caller)
            if idempotency_key is None:
                return self._write(tool, request, caller)
            if not (0 < len(idempotency_key) <= MAX_KEY_LENGTH and idempotency_key.isprintable()):
                message = f"An Idempotency-Key is 1 to {MAX_KEY_LENGTH} printable characters."
                raise AssetPilotError("invalid_input", message)
            receipt = IdempotencyKey(caller.id, idempotency_key, [name, request.model_dump(mode="json")])
            return self._write(tool, request, caller, receipt)
        except Exception as error:
            return _failure(name, error)

    def call_for_run(self, name: str, arguments: Any, caller: Caller, receipt: Receipt, origin: RunOrigin) -> Envelope:
        """Run a model's call and store whatever comes of it. Raises only if nothing could be stored."""
        try:
            tool, request = self._admit(name, arguments, caller)
            if tool.writes:
                return self._write(tool, request, caller, receipt, origin)
            result = self._read(tool, request, caller)
        except Unavailable:
            raise
        except Exception as error:
            result = _failure(name, error)
        with self.db.transaction() as tx:
            if (stored := receipt.claim(tx)) is not None:
                return stored
            receipt.record(tx, result)
        return result

    def _admit(self, name: str, arguments: Any, caller: Caller) -> tuple[Tool, BaseModel]:
        tool = self.registry.get(name)
        if tool.writes and not caller.may_write:
            raise AssetPilotError("forbidden", f"{name} changes the inventory, which needs the operator role.")
        if not isinstance(arguments, dict):
            raise AssetPilotError("invalid_input", "A tool's input is a JSON object.")
        try:
            return tool, tool.input_model.model_validate(arguments)
        except ValidationError as error:
            raise from_validation(error) from None
        except ValueError:  # Python refuses to turn thousands of digits into text, and pydantic lets that through.
            raise AssetPilotError("invalid_input", "A number in the input is too large.") from None

    def _read(self, tool: Tool, request: BaseModel, caller: Caller) -> Envelope:
        with self.db.snapshot() as tx:
            return self._invoke(tx, tool, request, caller)

    def _write(
        self,
        tool: Tool,
        request: BaseModel,
        caller: Caller,
        receipt: Receipt | None = None,
        origin: RunOrigin | None = None,
    ) -> Envelope:
        """The write, its audit rows and its stored result commit together or not at all."""

        def attempt() -> Envelope:
            with self.db.transaction() as tx:
                if receipt and (stored := receipt.claim(tx)) is not None:
                    return stored
                try:
                    with tx.savepoint():
                        declare_change_set(tx, caller, tool.name, self.clock.now(), origin)
                        result = self._invoke(tx, tool, request, caller)
                except AssetPilotError as error:
                    # These say nothing about the request, so a retry must get another try.
                    if isinstance(error, Unavailable) or error.code == "timeout":
                        raise
                    result = _failure(tool.name, error)
                if receipt:
                    receipt.record(tx, result)
                return result

        for _ in range(CONTENTION_ATTEMPTS - 1):
            try:
                return attempt()
            except Contention:
                log.info("Trying %s again after contention", tool.name)
        return attempt()

    def _invoke(self, tx: Transaction, tool: Tool, request: BaseModel, caller: Caller) -> Envelope:
        wanted = self._preferred_for(tool.name, request.model_dump(exclude_unset=True)) or MAX_RESULT_BYTES
        context = ToolContext(tx, caller, self.clock)
        with measuring_tool(tool.name), tx.time_limit(tool.timeout):
            result = _output(tool, request, context)
            # Reading again with shorter lists keeps each cursor and offset right, which cutting them would not.
            while (size := size_of(result)) > wanted and context.list_limit > 1 and not tool.writes:
                context = replace(context, list_limit=max(int(context.list_limit * 0.9 * wanted / size), 1))
                result = _output(tool, request, context)
        if size_of(result := clipped(result, MAX_RESULT_BYTES)) > MAX_RESULT_BYTES:
            raise AssetPilotError(
                "result_too_large",
                f"The result is {size:,} bytes, and at most {MAX_RESULT_BYTES:,} are returned. "
                "Ask for less: add a filter, or lower the limit.",
            )
        return result

    def _preferred_for(self, name: str, arguments: Any) -> int | None:
        takes_limit = name in self.registry and "limit" in self.registry.get(name).input_model.model_fields
        return None if takes_limit and isinstance(arguments, dict) and arguments.get("limit") else self.preferred_bytes


def _output(tool: Tool, request: BaseModel, context: ToolContext) -> Envelope:
    try:
        return {"ok": True, "data": tool.function(request, context).model_dump(mode="json")}
    except SystemExit as error:
        raise RuntimeError("The tool tried to end the process.") from error


def _failure(name: str, error: Exception) -> Envelope:
    """An envelope that is bounded and can be sent, whatever the error holds."""
    if isinstance(error, AssetPilotError):
        try:
            envelope = failure(error)
            if len(json.dumps(envelope, ensure_ascii=False, allow_nan=False).encode()) <= MAX_RESULT_BYTES:
                return envelope
            return failure(AssetPilotError(error.code, printable(error.message, 2000)))
        except (TypeError, ValueError) as unsendable:
            error = unsendable
    log.error("Tool %s failed", name, exc_info=error)
    return failure(AssetPilotError("internal_error", "The tool failed unexpectedly. Nothing was changed."))
