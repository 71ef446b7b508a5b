"""A retired person is given nothing, whichever way it is tried."""

import pytest

from tests.api.answers import data, error
from tests.api.callers import upload
from tests.support.asking import available
from tests.support.sql import value
from tests.tools.calls import at_once

RETIRE = {"retired_on": "2026-11-01"}
HELD_BY_RETIRED = "SELECT count(*) FROM assets a JOIN people p ON p.id = custodian_id WHERE retired_on IS NOT NULL"


def hire(http, name="Nia New"):
    return f"/api/people/{http.post('/api/people', json={'name': name}).json()['data']['id']}"


def lend(http, name="Nia New", tag="AP-00009"):
    return http.post("/api/tools/checkout_asset", json={"asset": tag, "person": name, "due_on": "2026-11-19"})


@pytest.mark.parametrize("way", ["delete", "delete with a history", "patch"])
def test_of_a_check_out_and_a_removal_at_once_only_one_succeeds(http, demo, way):
    for number, tag in enumerate(available(demo, 12)):
        path = hire(http, name := f"Leaver {number} X")
        if way == "delete with a history":
            lend(http, name, tag)
            http.post("/api/tools/checkin_asset", json={"asset": tag})
        both = (
            lambda name=name, tag=tag: lend(http, name, tag),
            lambda path=path: http.patch(path, json=RETIRE) if way == "patch" else http.delete(path),
        )
        (refused,) = (each for each in at_once(2, lambda n, both=both: both[n]()) if not each.is_success)
        assert refused.json()["error"]["code"] in ("in_use", "not_available", "not_found"), refused.text
    assert value(demo, HELD_BY_RETIRED) == 0


def test_an_edit_cannot_retire_a_holder(http):
    path = hire(http)
    lend(http)
    assert "Nia New still holds AP-00009" in error(http.patch(path, json=RETIRE), 409, "in_use")["message"]


@pytest.mark.parametrize("dry_run", [True, False])
def test_an_import_stores_what_it_reports_and_names_the_row(http, dry_run):
    data(http.patch(hire(http, "Gone Away"), json=RETIRE))
    hire(http)
    lend(http)
    files = {
        "name,retired_on\nNia New,2026-11-01\n": "Nia New still holds AP-00009",
        "tag,custodian\nNEW-1,Gone Away\n": "Gone Away is retired",
        "name,criticality,owner\nSearch,low,Gone Away\n": "Gone Away is retired",
    }
    for file, fault in files.items():
        (warning,) = data(upload(http, file, dry_run=dry_run))["warnings"]["items"]
        assert (warning["row"], fault in warning["message"]) == (2, True)


def test_an_undo_neither_gives_to_the_retired_nor_retires_a_holder(http, demo):
    path = hire(http)
    lend(http)
    returned = data(http.post("/api/tools/checkin_asset", json={"asset": "AP-00009"}))["change_id"]
    data(http.patch(path, json=RETIRE))
    error(http.post(f"/api/changes/{returned}/undo"), 409, "undo_conflict")

    rehired = data(http.patch(path, json={"retired_on": None}))["change_id"]
    data(lend(http))
    error(http.post(f"/api/changes/{rehired}/undo"), 409, "undo_conflict")
    assert value(demo, HELD_BY_RETIRED) == 0


def test_offboarding_retires_and_its_undo_brings_back(http):
    path = hire(http)
    lend(http)
    gone = data(http.post("/api/tools/offboard_person", json={"person": "Nia New", "returned": ["AP-00009"]}))
    error(lend(http), 409, "not_available")
    data(http.post(f"/api/changes/{gone['change_id']}/undo"))

    back = data(http.get(path))
    assert (gone["retired_on"], back["retired_on"], back["assets"]["total"]) == ("2026-11-05", None, 1)


def test_a_lost_asset_stays_on_the_record_and_is_not_found_into_retired_hands(http):
    path = hire(http)
    made = http.post("/api/assets", json={"tag": "X", "name": "X", "status": "lost", "custodian_id": int(path[12:])})
    data(http.post("/api/tools/offboard_person", json={"person": "Nia New"}))

    error(http.patch(made.headers["Location"], json={"status": "in_use"}), 409, "not_available")
    assert data(http.delete(path))["outcome"] == "retired"
    assert data(http.patch(made.headers["Location"], json={"status": "available"}))["custodian"] is None
