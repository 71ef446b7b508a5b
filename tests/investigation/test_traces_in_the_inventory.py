"""Traces as dependencies, and as a job's evidence."""

import gzip
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.spending import Allowance
from assetpilot.inventory.undo import undo_changes
from assetpilot.investigation.shapes import Window
from assetpilot.investigation.traces import given, stored
from assetpilot.store.jobs import investigation_jobs
from testkit.trace_formats import FORMATS, as_csv, made_up
from tests.api.answers import data
from tests.importing import files
from tests.importing.files import errors, load
from tests.investigation.test_trace_files import HEADER, T, otlp

START = datetime.fromtimestamp(T, UTC)
WINDOW = Window(start=START, end=START + timedelta(minutes=5))
RAW = {"Content-Type": "application/octet-stream"}


def traces_of(*services, written=as_csv, count=2):
    return "".join(written(made_up(count, T, services)))


def edges(db):
    return set(files.stored(db, "dependencies", "source", "target", "group"))


def test_an_import_adds_who_calls_whom_once_and_can_be_undone(empty, clock):
    load(empty, "tag,name\nDB-1,db\n")
    file = traces_of("web", "api", "db")
    unknown = 'The traces name "{}", which is no asset or service. --create-missing makes it a service.'
    assert errors(empty, file) == [(None, None, unknown.format(name)) for name in ("api", "web")]
    assert load(empty, file, skip_invalid=True, dry_run=True).rejected == 3
    assert (load(empty, file, create_missing=True, dry_run=True).created, edges(empty)) == (3, set())

    report = load(empty, file, create_missing=True)
    assert (report.source, report.warnings.items) == ("traces", [])
    assert "read as traces" in report.notes[0] and report.notes[1] == "New services: api, web."
    assert edges(empty) == {("web", "api", None), ("web", "DB-1", None), ("api", "DB-1", None)}
    for written in FORMATS.values():
        again = gzip.compress(traces_of("web", "api", "db", written=written, count=3).encode())
        assert load(empty, again, create_missing=True).change_id is None

    undo_changes(empty, [report.change_id], local_caller("cli"), clock)
    assert (edges(empty), files.stored(empty, "services")) == (set(), [])


def test_an_import_keeps_a_group_and_says_what_it_left_out_or_could_not_know(empty):
    load(empty, "source,target,group\nweb,redis,caches\n", create_missing=True)
    file = otlp(
        ("web", "1", "", {"db.system": "redis"}, {"kind": 3}),
        ("web", "2", "", {"messaging.system": "kafka"}, {"kind": 4}),
        ("mailer", "3", "2", {}, {"kind": 5}),
        ("unknown_service:java", "4", "3", {}, {}),
    )
    notes = " ".join(each.message for each in load(empty, file, create_missing=True).warnings.items)
    assert edges(empty) == {("web", "redis", "caches"), ("web", "kafka", None)}
    assert "left out: web to mailer." in notes and "2 names: kafka, redis." in notes and "service.name" in notes


def test_an_import_of_traces_that_are_of_no_use_says_why(empty):
    assert "show no dependency" in errors(empty, traces_of("web"))[0][2]
    assert "Check duration" in errors(empty, traces_of("web", "db").replace("duration", "ms"))[0][2]
    assert "cut short" in errors(empty, gzip.compress(traces_of("web", "db").encode())[:-20])[0][2]


def test_the_import_page_can_outline_and_preview_gzipped_traces(serve):
    client, file = serve(), gzip.compress(traces_of("Payroll", "tax-api").encode())
    assert data(client.post("/api/imports/outline", content=file, headers=RAW))["sheets"] == []
    report = data(client.post("/api/imports?dry_run=true&create_missing=true", content=file, headers=RAW))
    assert (report["kind"], report["created"]) == ("dependencies", 1)


def placed(db, *texts, window=WINDOW):
    with db.snapshot() as tx:
        return given.place(tx, given.read_given(texts, UTC), window)


def test_a_name_in_two_cases_is_one_service(empty):
    load(empty, "name\nWeb\n", kind="services")
    found, _ = placed(empty, f"{HEADER}1,a,,web,x,{T},1\n", f"{HEADER}2,a,,WEB,x,{T},1\n3,a,,other,x,{T},1")
    assert [found.spans.node_names[node] for node in found.spans.node] == ["web", "web", "other"]


def test_given_spans_are_placed_with_notes_and_kept_with_a_job(empty):
    load(empty, "tag,name\nA-1,db\nA-2,twin\nA-3,twin\n")
    load(empty, "name\nWeb\n", kind="services")
    packed = b64encode(gzip.compress(f"{HEADER}1,a,lost,web,x,{T},1\n".encode())).decode()
    found, notes = placed(empty, packed, f"{HEADER}1,b,a,db.example.com,x,{T},1\n1,c,a,twin,x,{T},1\n1,d,c,x,x,{T},1")
    assert found.nodes == [-1, 1, None, None]
    assert notes == [
        "The traces have 1 name that no asset or service has, left out: x.",
        "The traces have 1 name that several records have, left out: twin.",
        "1 of 4 spans name a parent that the traces lack, so calls are missing.",
    ]
    with empty.transaction() as tx:
        job = investigation_jobs.create(tx, "tester", {}, Allowance(0), 1)
        assert stored.load(tx, job.id) is None
        for each in (found, found._replace(is_partial=True)):
            stored.save(tx, job.id, each)
            assert stored.load(tx, job.id) == each


def test_given_spans_that_can_say_nothing_are_refused(empty):
    later = WINDOW.end + timedelta(minutes=16)
    with pytest.raises(AssetPilotError, match=r"name no asset or service of the inventory\. They have db and web"):
        placed(empty, traces_of("web", "db"))
    with pytest.raises(AssetPilotError, match="They run from 2026-11-05T10:00:00Z"):
        placed(empty, traces_of("web"), window=Window(start=later, end=later + timedelta(hours=1)))
