"""What counts as an email address. It goes by the form alone, so an internal domain such as corp.local passes."""

import re

MAX_LENGTH = 254
NOT_AN_ADDRESS = "Give one address, such as ann@example.com"

# RFC 6531 allows any character beyond ASCII on both sides of the @.
_BEYOND_ASCII = r"[^\x00-\x7f]"
_WORD = rf"(?:[\w!#$%&'*+/=?^`{{|}}~-]|{_BEYOND_ASCII})"
_LETTER = rf"(?:[A-Za-z0-9_]|{_BEYOND_ASCII})"
_LABEL = rf"{_LETTER}+(?:-+{_LETTER}+)*"
_ADDRESS = re.compile(rf"{_WORD}+(?:\.{_WORD}+)*@{_LABEL}(?:\.{_LABEL})+", re.ASCII)


def is_email(text: str) -> bool:
    return len(text) <= MAX_LENGTH and text.isprintable() and bool(_ADDRESS.fullmatch(text))
