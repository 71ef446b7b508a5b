"""Imports a file of traces: a caller needs each callee that it waits for."""

import re
from collections.abc import Sequence
from datetime import tzinfo

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.wording import count
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading.listing import Listing, Node
from assetpilot.importing.reading.table import TRACES
from assetpilot.importing.report import refusal, some_of
from assetpilot.importing.telemetry.calls import Call, calls_of
from assetpilot.importing.telemetry.csv_rows import CsvRows
from assetpilot.importing.telemetry.span_attributes import UNNAMED
from assetpilot.importing.telemetry.span_builder import SpanBuilder
from assetpilot.importing.telemetry.spans import INFERRED, Spans
from assetpilot.importing.telemetry.trace_files import is_json, read_file
from assetpilot.importing.telemetry.unpacking import beginning

_MARKS = re.compile(r'"(?:resourceSpans|scopeSpans|instrumentationLibrarySpans|spanID)"\s*:')


def is_traces(data: bytes, options: ImportOptions) -> bool:
    if options.mapping or options.sheets or options.kind not in (None, "dependencies"):
        return False
    if is_json(head := beginning(data)):
        return bool(_MARKS.search(head))
    try:
        # These are enough, so that a file which lacks another of the columns is told so.
        CsvRows(head.replace("\r", "\n"), ("trace", "span", "parent"))
    except AssetPilotError:
        return False
    return True


def call_graph(data: bytes, options: ImportOptions, zone: tzinfo) -> Listing:
    builder = SpanBuilder()
    try:
        read_file(data, builder, zone, options.encoding)
        spans = builder.build()
    except AssetPilotError as error:
        raise refusal(error.message) from None
    listing, all_calls = Listing(TRACES), calls_of(spans)
    # By name, so that other traces of the same calls are known as the same file.
    calls = sorted(_named(all_calls))
    for call in calls:
        listing.needs(Node(None, call.caller), Node(None, call.callee))
    if len(calls) < len(all_calls):
        listing.notes.append(f"Calls to and from {UNNAMED} are left out. Give those programs a service.name.")
    listing.notes += spans.notes + _on_detached(spans, calls) + _on_inferred(spans, calls)
    if not calls:
        cause = "No span has a parent in another service that waits for it, so the traces show no dependency."
        raise refusal(" ".join([cause, *listing.notes]))
    return listing


def _named(calls: Sequence[Call]) -> list[Call]:
    return [call for call in calls if not (call.caller.startswith(UNNAMED) or call.callee.startswith(UNNAMED))]


def _on_detached(spans: Spans, calls: Sequence[Call]) -> list[str]:
    """With a queue between them, neither end goes down with the other."""
    awaited = {(call.caller, call.callee) for call in calls}
    pairs = [
        f"{caller} to {callee}"
        for caller, callee, _ in _named(calls_of(spans, detached=True))
        if (caller, callee) not in awaited
    ]
    if not pairs:
        return []
    return [f"Work that nobody waits for, as through a queue, is no dependency, and is left out: {some_of(pairs)}."]


def _on_inferred(spans: Spans, calls: Sequence[Call]) -> list[str]:
    recorded = {node for node, flags in zip(spans.node, spans.flags, strict=True) if not flags & INFERRED}
    silent = sorted({call.callee for call in calls} - {spans.node_names[node] for node in recorded})
    if not silent:
        return []
    known = f"Only the callers' spans tell of {count(len(silent), 'name')}: {some_of(silent)}."
    return [f"{known} Check that each means one thing, and has no other name in the inventory."]
