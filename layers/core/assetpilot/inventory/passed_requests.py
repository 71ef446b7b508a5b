"""Tells of the requests that a rule has given another approver."""

from collections.abc import Sequence
from datetime import datetime

from assetpilot.domain.clock import Clock
from assetpilot.domain.request_notices import about, asking, decision_buttons, next_step, particulars
from assetpilot.domain.requests import Request
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup
from assetpilot.store.notifying.notices import tell_it, tell_person
from assetpilot.store.transaction import Transaction

EVENT = "request.passed"


def tell_of_passing(tx: Transaction, ids: Sequence[int], now: datetime) -> None:
    """No message says why, since the former manager's leaving or moving is not ours to announce."""
    for row in Lookup(tx, "requests", Clock(frozen_at=now), [clause("id", "in", list(ids))]).rows(shape_of(Request)):
        request = Request(**row)
        to_person = f"Your request {request.id} for {request.what} has another approver."
        tell_person(tx, request.person.id, about(request, EVENT, to_person, [next_step(request)]), now)
        details = [*particulars(request), f"This is request {request.id}, which had another approver."]
        details.append(next_step(request))
        to_approver = about(request, EVENT, asking(request), details, decision_buttons(request))
        if request.approver:
            tell_person(tx, request.approver.id, to_approver, now)
            tell_it(tx, about(request, EVENT, asking(request), details), now)
        else:
            tell_it(tx, to_approver, now)
