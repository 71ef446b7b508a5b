"""Whom a request counts against."""

import hashlib
from typing import Annotated

from fastapi import Depends, Request

from assetpilot.api.context import ModelKey, TheCaller
from assetpilot.store.database import Database
from assetpilot.store.rates import count_hit


async def _subject(request: Request, caller: TheCaller, key: ModelKey) -> str:
    if not caller.anonymous:
        return caller.id
    if key:
        return f"key {hashlib.sha256(key.encode()).hexdigest()[:24]}"
    return f"address {request.client.host if request.client else 'unknown'}"


RateSubject = Annotated[str, Depends(_subject)]


def count_request(db: Database, action: str, subject: str, per_minute: int) -> None:
    with db.transaction() as tx:
        count_hit(tx, action, subject, per_minute)
