"""Puts notices in the outbox, in the transaction of their cause. Each function says whether anybody will be told."""

import json
from collections.abc import Mapping
from datetime import datetime

from assetpilot.domain.notices import Notice
from assetpilot.store.access.confinement import unconfined
from assetpilot.store.transaction import Transaction


def tell_person(tx: Transaction, person_id: int, notice: Notice, at: datetime) -> bool:
    """Through the channels whose address is `borrower`. They find a person by their email."""
    return bool(tell_people(tx, {person_id: notice}, at))


def tell_people(tx: Transaction, notices: Mapping[int, Notice], at: datetime) -> int:
    """As `tell_person`, for thousands in one statement. Gives how many of them will be told."""
    given = [{"id": id, "event": notice.event, "data": notice.data()} for id, notice in notices.items()]
    sql = """SELECT count(*) FILTER (WHERE send_notice(event, :at, CAST(
                 data || jsonb_build_object('person', jsonb_build_object('id', id, 'name', name, 'email', email))
                 AS json), true) > 0)
             FROM jsonb_to_recordset(:given) given (id integer, event text, data jsonb) JOIN people USING (id)
             WHERE email IS NOT NULL"""
    with unconfined(tx):
        return int(tx.value(sql, given=json.dumps(given, default=str), at=at))


def reaches_people(tx: Transaction, event: str) -> bool:
    """Whether a person who has an email would be told of it."""
    with unconfined(tx):
        return bool(tx.value("SELECT true FROM personal_events WHERE event = :event", event=event))


def tell_it(tx: Transaction, notice: Notice, at: datetime) -> bool:
    """Through the other channels that want the event."""
    data = json.dumps(notice.data(), default=str)
    with unconfined(tx):
        return bool(tx.value("SELECT send_notice(:event, :at, :data, false)", event=notice.event, at=at, data=data))
