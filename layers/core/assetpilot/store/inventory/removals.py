"""Keeps records from going while a write is using them.

A write finds its records before it locks them, and finds those that match a condition as they were when it looked.
Row locks therefore cannot protect it from a merge or a removal. This lock does, and comes before any row's.
"""

from assetpilot.store.transaction import Transaction

_LOCK = "hashtext('assetpilot removals')"


def hold_off_removals(tx: Transaction) -> None:
    tx.execute(f"SELECT pg_advisory_xact_lock_shared({_LOCK})")


def hold_off_writes(tx: Transaction) -> None:
    tx.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")
