"""Reading CloudWatch Logs: allowed groups only, within a window, and never more than so much."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from assetpilot.agent.guard import Guard
from assetpilot.agent.reserving import Refusal
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.log_groups import covered
from assetpilot.domain.secrets import redact
from assetpilot.investigation.folding import ERROR_WORDS, Folder, Line, Template
from assetpilot.investigation.shapes import Window

# A page holds at most 1 MB, or 10,000 lines.
MAX_PAGES = 40
MAX_BYTES = 25_000_000
ATTEMPTS = 5
# CloudWatch matches case, and any one of the terms that follow a question mark.
ANY_ERROR = " ".join(f"?{spelling}" for word in ERROR_WORDS for spelling in (word, word.upper(), word.title()))

log = logging.getLogger(__name__)
_making_client = threading.Lock()


class Reading(NamedTuple):
    lines: int
    templates: list[Template]
    stopped_early: str | None


@dataclass(frozen=True)
class LogReader:
    allowed: Sequence[str]
    guard: Guard

    def read(self, group: str, window: Window, pattern: str = "") -> Reading:
        if not covered(group, self.allowed):
            raise AssetPilotError("guardrail_blocked", f"The log group {printable(group)} may not be read.")
        request: dict[str, Any] = {
            "logGroupName": group,
            "startTime": round(window.start.timestamp() * 1000),
            "endTime": round(window.end.timestamp() * 1000),
        } | ({"filterPattern": pattern} if pattern else {})
        folder, lines, size, reached = Folder(), 0, 0, window.start
        cause = f"the limit of {MAX_PAGES} pages"
        for page_number in range(MAX_PAGES):
            try:
                self.guard.query()
                page = _fetch(request)
            except AssetPilotError as error:
                if page_number == 0:
                    raise
                cause = "the job's limits" if isinstance(error, Refusal) else "a failed request"
                break
            for event in page["events"]:
                reached = datetime.fromtimestamp(event["timestamp"] / 1000, UTC)
                # Before the line is cut, which could leave half a key unrecognised.
                folder.add(Line(event["eventId"], reached, redact(event["message"][:4000]).strip()))
                lines, size = lines + 1, size + len(event["message"].encode(errors="replace"))
            # An empty page may still have a token: the search has only paused.
            if not page.get("nextToken"):
                return Reading(lines, folder.templates(), None)
            request["nextToken"] = page["nextToken"]
            if size >= MAX_BYTES:
                cause = f"the limit of {MAX_BYTES // 10**6} MB"
                break
        told = f"Reading {group} stopped early, at {cause}. Lines after {reached:%Y-%m-%d %H:%M:%S %Z} were not read."
        return Reading(lines, folder.templates(), told)


def _fetch(request: dict[str, Any]) -> dict[str, Any]:
    if find_spec("botocore") is None:
        raise AssetPilotError("logs_unavailable", "Reading logs needs boto3: install the extra named aws.")
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        with _making_client:
            client = logs_client()
        return dict(client.filter_log_events(**request))
    except (BotoCoreError, ClientError) as error:
        # AWS's own message names accounts and roles.
        log.info("Could not read %s: %s", request["logGroupName"], error)
        cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
        raise AssetPilotError("logs_unavailable", f"{request['logGroupName']} could not be read: {cause}.") from None


@cache
def logs_client() -> Any:
    import botocore.config
    import botocore.session

    # The standard mode backs off, with jitter, when it is throttled.
    retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
    config = botocore.config.Config(connect_timeout=3, read_timeout=20, retries=retries)
    return botocore.session.get_session().create_client("logs", config=config)
