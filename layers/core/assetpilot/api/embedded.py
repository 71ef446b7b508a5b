"""The API for a terminal in the same process. It has no middleware, so it must never be served on a socket."""

from fastapi import FastAPI
from starlette.routing import Match
from starlette.types import Receive, Scope, Send

from assetpilot.api.departures import DepartureWatch
from assetpilot.api.routing import PREFIX, SUBJECTS, app_with, router_of
from assetpilot.domain.caller import Caller
from assetpilot.operations.installation import Installation

# Commands also use these under paths that do not name them, such as /approvals and /alerts.
_LIKELY = ("runs", "oversight", "exports", "incidents")


class EmbeddedApi:
    """Every request is the given caller's. A route is imported only when it is asked for, to keep commands quick."""

    def __init__(self, installation: Installation, caller: Caller) -> None:
        self._installation = installation
        self._caller = caller
        self._apps: dict[str | None, FastAPI] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        subject = _subject_of(scope["method"], scope["path"].removeprefix(PREFIX))
        if subject not in self._apps:
            routers = [router_of(subject)] if subject else []
            self._apps[subject] = app_with(routers, self._installation, limits_rates=False)
        scope["state"] = {**scope.get("state", {}), "caller": self._caller}
        await DepartureWatch(self._apps[subject])(scope, receive, send)


def _subject_of(method: str, path: str) -> str | None:
    """A subject that the path names is tried first, which usually saves importing the others."""
    request = {"type": "http", "method": method, "path": path}
    named = [segment for segment in path.split("/") if segment in SUBJECTS]
    for subject in (*named, *_LIKELY, *SUBJECTS):
        if any(route.matches(request)[0] is Match.FULL for route in router_of(subject).routes):
            return subject
    return None
