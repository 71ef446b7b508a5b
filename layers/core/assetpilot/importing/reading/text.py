"""From bytes to text that the database can hold."""

import re
import unicodedata

from charset_normalizer import from_bytes

from assetpilot.domain.sentences import choice, option
from assetpilot.importing.report import Problems, quote, refusal

_ENCODING = option("encoding")
NAME_THE_ENCODING = "If it is text, name its encoding with " + _ENCODING + "."
_FROM_A_MAC = " For a file from an older Mac program, that is " + choice("mac_roman") + "."
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def decode(data: bytes, encoding: str | None, problems: Problems) -> str:
    if encoding is None:
        # Only validity may decide. Judged as prose, UTF-8 with a column of euro signs loses to Windows-1252,
        # and so does a file with "charset=cp1252" in somebody's notes.
        match = from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, preemptive_behaviour=False
        ).best()
        if match is None:
            raise refusal("The file is not UTF-8, UTF-16 or Windows-1252 text. " + NAME_THE_ENCODING + _FROM_A_MAC)
        if match.encoding == "cp1252":
            note = "The file is read as Windows-1252. If accents or symbols come out wrong, use " + _ENCODING + "."
            problems.add("warning", None, None, note + _FROM_A_MAC)
        return str(match)
    try:
        text = data.decode(encoding)
        text.encode()  # Some codecs let through lone surrogates, which the database cannot hold.
    except UnicodeError as error:
        raise refusal("The file does not match " + _ENCODING + f" {quote(encoding)}: {error}.") from None
    except (LookupError, ValueError):
        raise refusal(_ENCODING + f" {quote(encoding)} is not the name of a text encoding.") from None
    return text


def tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    text = text.replace("\ufeff", "").replace("\N{ZERO WIDTH SPACE}", "").rstrip("\x1a")
    return unicodedata.normalize("NFC", text)


def storable(text: str, row: int) -> None:
    """For formats whose escapes can spell what is not a character."""
    if found := _UNSTORABLE.search(text):
        raise refusal(f"There is a character that cannot be stored: U+{ord(found[0]):04X}.", row)
