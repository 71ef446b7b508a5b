"""What every host tool shares: its time, the size of its output, and how it refuses."""

import re
import time

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.secrets import redact

TIMEOUT = 15.0
# JSON within JSON makes up to four bytes of one, and the result must still fit the executor's bound.
MAX_OUTPUT_BYTES = 12_000

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Deadline:
    def __init__(self) -> None:
        self._at = time.monotonic() + TIMEOUT

    def remaining(self) -> float:
        """Raises once the time is up."""
        if (seconds := self._at - time.monotonic()) <= 0:
            raise timed_out()
        return seconds


def timed_out() -> AssetPilotError:
    return AssetPilotError("timeout", f"The work took more than {TIMEOUT:g} s and was stopped.")


def blocked(reason: str) -> AssetPilotError:
    return AssetPilotError("guardrail_blocked", reason)


def shown(raw: bytes) -> str:
    """Bounded text that PostgreSQL can store and that cannot drive a terminal."""
    text = redact(raw.decode(errors="replace")).replace("\r\n", "\n")
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text[:MAX_OUTPUT_BYTES])
