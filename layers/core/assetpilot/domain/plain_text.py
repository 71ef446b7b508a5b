"""Users' text as it may be shown anywhere."""

import re

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
"""What PostgreSQL refuses in a text."""
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OTHER_LINE_ENDS = re.compile(r"\r\n|[\u2028\u2029]")


def plain(text: str) -> str:
    """Without the control characters that would let it drive a terminal, break a file or reorder a line."""
    return _CONTROLS.sub("", _OTHER_LINE_ENDS.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(plain(text).split())
