"""Tells the format of a file of logs from its content, and reads it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cache, partial
from itertools import accumulate
from typing import Any

from pydantic import ValidationError

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.plain_text import UNSTORABLE
from assetpilot.domain.secrets import redact
from assetpilot.domain.validation import in_words
from assetpilot.importing.telemetry import otlp_logs
from assetpilot.importing.telemetry.bad_rows import BadRows
from assetpilot.importing.telemetry.csv_rows import CsvRows
from assetpilot.importing.telemetry.json_stream import JsonStream, decoded
from assetpilot.importing.telemetry.log_fields import UNDATED, line_of, names_in, seconds_of
from assetpilot.importing.telemetry.log_levels import with_level
from assetpilot.importing.telemetry.loki_answer import LokiAnswer, level_in
from assetpilot.importing.telemetry.unpacking import blaming, pieces, refusal, text_of

MAX_JSON_BYTES, MAX_CSV_BYTES = 500_000_000, 100_000_000
# Of all the files together.
MAX_LINES, MAX_CHARACTERS, MAX_SOURCES = 500_000, 100_000_000, 10_000
LONGEST_MESSAGE = 4000
COLUMNS = ("node", "time", "message")
_SYNONYMS = {"timestamp": "time", "severity": "level"}
_OTLP = re.compile(r'\{\s*"resourceLogs"\s*:')
_LOKI = re.compile(r'\{\s*(?:"(?:status|warnings)"[^{]*)?"data"\s*:\s*\{\s*"(?:resultType|result|encodingFlags|stats)"')
_TRACES = re.compile(
    r'\{\s*"(?:(?:resourceSpans|batches)"\s*:\s*\[|data"\s*:\s*\[\s*\{\s*"traceID")'
    r"|trace.span.parent.node.operation.start"
)
_LIST = re.compile(r"\[\s*[{\]]")
# A program may print a banner before its first record.
_RECORD = re.compile(r'\A\{|^\{"[^"]', re.MULTILINE)
# A terminal's colours would hide a level, as the m of \x1b[31mERROR joins its word.
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_UNREADABLE = (ValueError, AttributeError, TypeError, OverflowError, RecursionError)

Names = tuple[str, ...]
"""The first that names a node is meant."""
Lines = list[tuple[float, str]]
"""Each with its seconds since the epoch."""
_Read = Iterator[tuple[Names, float, str]]


@dataclass
class LogFile:
    lines: dict[Names, Lines] = field(default_factory=lambda: defaultdict(list))
    is_partial: bool = False
    """It holds an answer which says that some lines are missing."""
    undated: Counter[Names] = field(default_factory=Counter)
    """How many lines were left out, since their time was never set."""
    bad_rows: BadRows = field(default_factory=BadRows)


def read_logs(files: Sequence[bytes], zone: tzinfo) -> list[LogFile]:
    """A time with no offset is in `zone`. Secrets are redacted."""
    reader, found = _Reader(zone), []
    for number, data in enumerate(files, 1):
        with blaming("The logs file" if len(files) == 1 else f"Logs file {number} of {len(files)}"):
            found.append(reader.read(data))
    # Last, since it is the slowest step, and a refusal should not wait for it.
    for lines in (lines for file in found for lines in file.lines.values()):
        lines[:] = [(at, safe_text(text)) for at, text in lines]
    return found


def safe_text(message: str) -> str:
    """Evidence shows far less of a line than this keeps, so a key that the cut halves is never shown."""
    return redact(_COLOURS.sub("", UNSTORABLE.sub("", message[:LONGEST_MESSAGE]))).strip()


def _too_much() -> AssetPilotError:
    most = f"{MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters"
    return refusal(f"The logs hold more than {most}. Give a shorter time, or leave out the debug lines.")


def _fault(line: int, error: Exception) -> str:
    cause = error if isinstance(error, ValueError) else "a record or one of its values has the wrong type"
    return f"In line {line:,}, {cause}."


def _fault_at(stream: JsonStream, error: Exception) -> str:
    return _fault(stream.line, error)


def _next_record(stream: JsonStream, bad: BadRows) -> list[Any]:
    """None where the line is plain text or is cut off, as when a program crashes."""
    if stream.peek() != "{":
        bad.add(lambda: f"Line {stream.line:,} is not JSON of a record.")
    else:
        try:
            return [stream.value()]
        except AssetPilotError as error:
            bad.add(partial(str, error.message))
    stream.skip_entry()
    return []


class _Reader:
    """Holds the files that it reads to their limits."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._lines = self._characters = 0
        self._sources: set[Names] = set()

    def read(self, data: bytes) -> LogFile:
        file = LogFile()
        opening = next(decoded(pieces(data, MAX_JSON_BYTES)), "").lstrip()[:10_000]
        if _TRACES.match(opening):
            raise refusal("It holds spans, and no lines. Give it as traces.")
        is_json = _LIST.match(opening) or _RECORD.search(opening)
        for names, at, text in self._json(data, opening, file) if is_json else self._csv(data, file.bad_rows):
            self._sources.add(names)
            if len(self._sources) > MAX_SOURCES:
                raise refusal(f"The logs name more than {MAX_SOURCES:,} services, hosts and pods.")
            if at == UNDATED:
                file.undated[names] += 1
            else:
                file.lines[names].append((at, text))
        file.bad_rows.require_less_than_half(file.bad_rows.count, sum(map(len, file.lines.values())))
        if file.undated and not file.lines:
            raise refusal(
                "Its records have no timeUnixNano." if _OTLP.match(opening) else "None of its lines has a time."
            )
        if not file.lines:
            raise refusal("It holds no lines. Logs are read from OTLP JSON, Loki's answer, JSON Lines or CSV.")
        return file

    def _counted(self, text: str) -> str:
        text = text[:LONGEST_MESSAGE]
        self._lines, self._characters = self._lines + 1, self._characters + len(text)
        if self._lines > MAX_LINES or self._characters > MAX_CHARACTERS:
            raise _too_much()
        return text

    def _refuse_early(self, data: bytes, mark: bytes) -> None:
        """Counting something that a line has at most once is many times quicker than parsing."""
        for total in accumulate(piece.count(mark) for piece in pieces(data, MAX_JSON_BYTES)):
            if self._lines + total > MAX_LINES:
                raise _too_much()

    def _csv(self, data: bytes, bad: BadRows) -> _Read:
        names_of = cache(lambda node: names_in({"host": node}))
        text = text_of(data, MAX_CSV_BYTES)
        rows = CsvRows(text, COLUMNS, ["level"], _SYNONYMS, misshapen=lambda _, cause: bad.add(lambda: cause))
        for line, (node, time, message, level) in rows:
            try:
                at = seconds_of(time, self._zone)
            except ValueError as error:
                bad.add(partial(_fault, line, error))
            else:
                yield names_of(node), at, self._counted(with_level(level, message))

    def _json(self, data: bytes, opening: str, file: LogFile) -> _Read:
        stream = JsonStream(decoded(pieces(data, MAX_JSON_BYTES)))
        is_otlp, is_loki, is_list = _OTLP.match(opening), _LOKI.match(opening), _LIST.match(opening)
        self._refuse_early(data, b'"timeUnixNano":' if is_otlp else b"\n{")
        try:
            for _ in stream.documents():
                if is_otlp:
                    yield from otlp_logs.read_document(stream, self._counted)
                elif is_loki:
                    yield from self._loki(stream, file)
                elif is_list and stream.peek() == "[":
                    yield from self._records(stream.values(), stream, file.bad_rows)
                else:
                    yield from self._records(_next_record(stream, file.bad_rows), stream, file.bad_rows)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"][:3]))
            raise refusal(f"It is not Loki's answer to a query for lines ({where}: {in_words(first)}).") from None
        except _UNREADABLE as error:
            raise refusal(_fault(stream.line, error)) from None

    def _records(self, records: Iterable[Any], stream: JsonStream, bad: BadRows) -> _Read:
        for record in records:
            try:
                names, at, text = line_of(record, self._zone)
            except _UNREADABLE as error:
                bad.add(partial(_fault_at, stream, error))
            else:
                yield names, at, self._counted(text)

    def _loki(self, stream: JsonStream, file: LogFile) -> _Read:
        answer = LokiAnswer.model_validate(self._loki_value(stream, ("data", "result", "values")))
        file.is_partial |= answer.shortfall is not None
        for labels, nanoseconds, text in answer.lines():
            yield names_in(labels), nanoseconds / 10**9, with_level(level_in(labels), text)

    def _loki_value(self, stream: JsonStream, path: tuple[str, ...]) -> Any:
        """Steps down `path` to the lines, so that they are counted before all of them are held."""
        if not path:
            return [[at, self._counted(text), *labels] for at, text, *labels in stream.values()]
        if stream.peek() == "[":
            return [self._loki_value(stream, path) for _ in stream.elements()]
        return {
            key: self._loki_value(stream, path[1:]) if key == path[0] else stream.value() for key in stream.fields()
        }
