import pytest

from testkit.serving import create_run, stream
from testkit.stub_model import call, turn
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token, upload
from tests.support.sql import rows, value

STATUS = "SELECT status FROM assets WHERE tag = 'AP-00009'"
SIGHTINGS = "SELECT * FROM sightings ORDER BY asset_id, source"


def undo(http, change, **options):
    return http.post(f"/api/changes/{change}/undo", **options)


@pytest.mark.parametrize(
    ("steps", "undone"),
    [
        ([(0, "start"), (1, "start")], 0),
        ([(0, "start"), (1, "start"), (0, "finish"), (1, "finish")], 2),
        ([(0, "start"), (1, "start"), (0, "finish")], 1),
    ],
)
def test_work_on_one_asset_is_undone_from_its_latest_step(http, demo, steps, undone):
    for kind in ("repair", "other"):
        data(
            http.post(
                "/api/tools/schedule_maintenance", json={"assets": ["AP-00009"], "kind": kind, "due_on": "2026-11-20"}
            )
        )
    tasks = [row["id"] for row in rows(demo, "SELECT id FROM maintenance_tasks ORDER BY id DESC LIMIT 2")]
    changes = [
        data(http.post("/api/tools/update_maintenance", json={"task": tasks[task], "action": action}))["change_id"]
        for task, action in steps
    ]

    assert error(undo(http, changes[undone]), 409, "undo_conflict")["details"]["change_id"] == changes[-1]
    for change in reversed(changes):
        data(undo(http, change))
    assert value(demo, STATUS) == "available"


@pytest.mark.parametrize("order", [(2, 1, 0), (0, 1, 2), (1, 2, 0)])
def test_undoing_imports_takes_their_sightings_back(http, demo, order):
    states, changes = [rows(demo, SIGHTINGS)], []
    for number in range(3):
        file = "tag,notes\n" + "".join(f"AP-0000{n + 1},{'seen' * (n == number)}\n" for n in range(number + 2))
        changes.append(data(upload(http, file, source="Audit"))["change_id"])
        states.append(rows(demo, SIGHTINGS))

    for number in order:
        data(undo(http, changes[number]))
        if order == (2, 1, 0):
            assert rows(demo, SIGHTINGS) == states[number]
    assert rows(demo, SIGHTINGS) == states[0] != states[1]


def test_anothers_run_cannot_be_undone_in_pieces_nor_its_blocked_input_read(http, demo, stub):
    olga, otto, vera = (
        bearer(make_token(demo, name, role))
        for name, role in (("olga", "operator"), ("otto", "operator"), ("vera", "viewer"))
    )
    stub.turns(turn(call("checkin_asset", {"asset": "AP-00014"}), call("remember", {"text": "private"})), turn("Done."))
    run = create_run(http, "Check it in", olga)
    stream(http, run, headers=olga)
    change = data(http.get("/api/audit", params={"run_id": run["id"], "entity": "assets"}))[0]["change_id"]

    error(undo(http, change, headers=otto), 403, "forbidden")
    data(undo(http, change, headers=olga))
    seen = [http.get("/api/audit?entity=guardrail", headers=each).text for each in (olga, {}, otto, vera)]
    assert [("remember" in text, "private" in text) for text in seen] == [(True, True)] * 2 + [(True, False)] * 2
