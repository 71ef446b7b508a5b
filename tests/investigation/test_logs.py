import random
import string

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.investigation import logs as reading
from assetpilot.investigation.folding import Folder, Line, most_telling
from assetpilot.investigation.levels import ERROR, gravity
from assetpilot.investigation.logs import LogReader
from assetpilot.investigation.shapes import Window
from tests.support.logs import NOW, THROTTLED, ago, page, put_lines

HOUR = Window(start=ago(60), end=NOW)


@pytest.fixture
def reader(make_guard, logs):
    return LogReader(["/app/*", "/exact"], make_guard(0))


def folded(found):
    return sorted((template.count, template.first.text) for template in found.templates)


def test_only_the_window_is_read_and_keys_are_left_out(reader, logs):
    lines = [(61, "too early"), (30, "GET /a/1 in 5 ms"), (29, "GET /a/22 in 170 ms"), (9, "key sk-ant-" + "x" * 20)]
    put_lines(logs.client, "/app/web", [*lines, (-1, "too late")])

    assert folded(reader.read("/app/web", HOUR)) == [(1, "key [redacted]"), (2, "GET /a/1 in 5 ms")]


def test_other_groups_are_refused_without_a_request(reader, logs):
    for group in ("/exact/more", "/application", "app/web"):
        with pytest.raises(AssetPilotError, match="may not be read"):
            reader.read(group, HOUR)
    assert logs.asked == []
    with pytest.raises(AssetPilotError, match="/exact could not be read: ResourceNotFound"):
        reader.read("/exact", HOUR)


def test_empty_pages_are_followed_and_throttling_is_retried(reader, logs):
    logs.canned += [page([], "a"), THROTTLED, page([], "b"), page(["found"])]
    found = reader.read("/exact", HOUR)

    assert (folded(found), found.stopped_early, reader.guard.cost().queries) == ([(1, "found")], None, 3)
    assert [request.get("nextToken") for request in logs.asked] == [None, "a", "a", "b"]


def test_it_says_why_it_stopped_early(reader, logs, make_guard, monkeypatch):
    logs.canned += [page(["x" * 600], "more")] * 100
    assert "40 pages" in reader.read("/exact", HOUR).stopped_early
    assert "the job's limits" in LogReader(["*"], make_guard(0, 0, 2)).read("/exact", HOUR).stopped_early
    monkeypatch.setattr(reading, "MAX_BYTES", 1000)
    assert " MB" in reader.read("/exact", HOUR).stopped_early
    assert len(logs.asked) == 40 + 2 + 2


def test_one_distinct_error_survives_among_100000_similar_ones(reader, logs):
    dice = random.Random(1)
    users = ("".join(dice.choices(string.ascii_lowercase, k=8)) for _ in range(100_000))
    lines = [f"ERROR request {dice.getrandbits(64):x}0 for {user} took too long" for user in users]
    lines[61_803] = rare = "ERROR replica 7 for ledger lost its quorum"
    logs.canned += [page(lines[at : at + 10_000], "more" * (at < 90_000)) for at in range(0, 100_000, 10_000)]
    found = reader.read("/exact", HOUR)

    assert (found.lines, folded(found)) == (100_000, [(1, rare), (99_999, lines[0])])


def test_different_messages_stay_apart_and_the_rarest_error_is_shown():
    folder, dice = Folder(), random.Random(2)
    messages = ["ERROR " + " ".join("".join(dice.choices("abcdefgh", k=6)) for _ in range(4)) for _ in range(30)]
    for number, message in enumerate([*messages, "INFO fine"], 1):
        for _ in range(number):
            folder.add(Line("id", NOW, message))

    assert [template.count for template in most_telling(folder.templates(), 4)] == [30, 29, 2, 1]


def test_a_level_outranks_a_word():
    lines = ["INFO 0 errors found", '{"level":"debug","msg":"timeout=5"}', "ERROR no INFO", "Connection refused", "ok"]
    assert [gravity(line) >= ERROR for line in lines] == [False, False, True, True, False]
