"""Puts notices in the outbox, in the transaction of their cause. Each function says whether anybody will be told."""

import json
from datetime import datetime

from assetpilot.domain.notices import Notice
from assetpilot.store.access.confinement import unconfined
from assetpilot.store.transaction import Row, Transaction


def tell_person(tx: Transaction, person_id: int, notice: Notice, at: datetime) -> bool:
    """Through the channels whose address is `borrower`. They find a person by their email."""
    with unconfined(tx):
        person = tx.row("SELECT id, name, email FROM people WHERE id = :id AND email IS NOT NULL", id=person_id)
        return person is not None and _send(tx, notice, at, {"person": person}, is_personal=True)


def tell_it(tx: Transaction, notice: Notice, at: datetime) -> bool:
    """Through the other channels that want the event."""
    with unconfined(tx):
        return _send(tx, notice, at, {}, is_personal=False)


def _send(tx: Transaction, notice: Notice, at: datetime, more: Row, is_personal: bool) -> bool:
    data = json.dumps(notice.data() | more, default=str)
    sql = "SELECT send_notice(:event, :at, :data, :is_personal)"
    return bool(tx.value(sql, event=notice.event, at=at, data=data, is_personal=is_personal))
