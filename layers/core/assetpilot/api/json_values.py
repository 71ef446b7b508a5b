"""Counts the values in a JSON text as it arrives, without building any of them."""

from assetpilot.domain.errors import AssetPilotError


class ValueCounter:
    def __init__(self, most: int) -> None:
        self._most = most
        self._total = 0
        self._in_string = False
        self._open_escape = b""

    def add(self, piece: bytes) -> None:
        # The parser would also read UTF-16, in which these bytes mean other things. It always has a zero byte.
        if b"\0" in piece:
            raise AssetPilotError("INVALID_JSON", "The body is not valid JSON in UTF-8.")
        text = (self._open_escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if text.endswith(b"\\") else b""
        between_quotes = text.split(b'"')
        outside = b"".join(between_quotes[1::2] if self._in_string else between_quotes[::2])
        if len(between_quotes) % 2 == 0:
            self._in_string = not self._in_string
        self._total += sum(outside.count(mark) for mark in b",[{")
        if self._total > self._most:
            raise AssetPilotError("too_large", f"This body holds at most {self._most:,} JSON values.")
