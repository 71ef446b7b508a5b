"""Results kept under a caller's `Idempotency-Key`."""

import hashlib
import json
from typing import Any, Protocol

from assetpilot.domain.errors import AssetPilotError
from assetpilot.store import old_copies
from assetpilot.store.transaction import Transaction


class Receipt(Protocol):
    """Where a request's result is kept, so that repeating the request repeats nothing."""

    def claim(self, tx: Transaction) -> dict[str, Any] | None:
        """The stored result; or None, and then no one else can claim it until the transaction ends."""

    def record(self, tx: Transaction, result: dict[str, Any]) -> None: ...


class IdempotencyKey:
    def __init__(self, caller_id: str, key: str, request: object) -> None:
        self._identity = {"caller": caller_id, "key": key}
        self._request_hash = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()

    def claim(self, tx: Transaction) -> dict[str, Any] | None:
        """The stored result; or None, and then a twin request waits until this transaction ends."""
        if tx.execute(
            "INSERT INTO idempotency_keys VALUES (:caller, :key, :hash) ON CONFLICT DO NOTHING",
            hash=self._request_hash,
            **self._identity,
        ):
            return None
        row = tx.row(
            "SELECT request_hash, result, created_at FROM idempotency_keys WHERE caller_id = :caller AND key = :key",
            **self._identity,
        )
        if row is None:  # It has just been pruned.
            return self.claim(tx)
        if row["request_hash"] != self._request_hash:
            raise AssetPilotError(
                "idempotency_conflict",
                "This Idempotency-Key was used for a different request. Use a new key.",
            )
        return dict(old_copies.shown(tx, row["result"], row["created_at"]))

    def record(self, tx: Transaction, result: dict[str, Any]) -> None:
        tx.execute(
            "UPDATE idempotency_keys SET result = :result WHERE caller_id = :caller AND key = :key",
            result=result,
            **self._identity,
        )
