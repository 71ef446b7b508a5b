"""Alerts and investigations go with a merge or a split, and come back with its undo."""

from dataclasses import replace

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.incidents.alerts import alert, at, webhook
from tests.incidents.test_incidents import post, story, told
from tests.support.asking import ME
from tests.support.sql import rows, value


def homes(db):
    return [(row["node_name"], row["incident_id"]) for row in rows(db, "SELECT * FROM alerts ORDER BY id")]


def undo(office, change_id):
    office.request("POST", f"/changes/{change_id}/undo")


def test_a_merge_moves_alerts_and_investigations_and_its_undo_moves_them_back(office, demo):
    post(office, webhook(alert(service="Payroll", severity="warning")))
    post(office, webhook(alert("Hot", asset="AP-00009")))
    office.tick()
    post(office, webhook(alert(status="resolved", service="Payroll", severity="warning")))
    merged = office.call("merge_records", kind="incidents", keep="1", drop="2")
    assert merged["ok"], merged

    one = story(office)
    assert (one["status"], one["nodes"], one["firing"]) == ("open", "Payroll, AP-00009", 1)
    assert (one["alerts"]["total"], len(one["investigations"])) == (2, 2)
    assert post(office, webhook(alert("Fan", asset="AP-00009")), at(1))["incidents"] == [1]

    undo(office, merged["data"]["change_id"])
    assert homes(demo) == [("Payroll", 1), ("AP-00009", 2), ("AP-00009", 2)]
    assert [len(story(office, id)["investigations"]) for id in (1, 2)] == [1, 1]


@pytest.mark.parametrize(("kind", "label", "key"), [("assets", "asset", "tag"), ("services", "service", "name")])
def test_an_alert_follows_its_node_through_merges_and_back_through_their_undos(office, demo, kind, label, key):
    names = ["Twin-1", "Twin-2", "Twin-3"]
    assert office.call("create_records", kind=kind, records=[{"name": name, key: name} for name in names])["ok"]
    post(office, webhook(*(alert(**{label: name}) for name in names)))

    def nodes():
        return [row["node"] for row in rows(demo, "SELECT node FROM alerts ORDER BY node_name")]

    first, second, third = nodes()
    earlier = office.call("merge_records", kind=kind, keep="Twin-2", drop="Twin-1")["data"]["change_id"]
    later = office.call("merge_records", kind=kind, keep="Twin-3", drop="Twin-2")["data"]["change_id"]
    assert nodes() == [third, third, third]
    undo(office, later)
    assert nodes() == [second, second, third]
    undo(office, earlier)
    assert nodes() == [first, second, third]


def test_later_alerts_follow_a_split_and_its_undo(office, demo):
    outage = webhook(alert(service="Billing API"), alert(service="Payroll"))
    post(office, outage)
    office.request("POST", "/incidents/1/split", {"alerts": [2]})
    change_id = value(demo, "SELECT id FROM change_sets ORDER BY position DESC LIMIT 1")
    assert post(office, outage)["incidents"] == [1, 2]
    assert post(office, webhook(alert("Slow", service="Payroll")))["incidents"] == [2]
    assert homes(demo) == [("Billing API", 1), ("Payroll", 2), ("Payroll", 2)]

    undo(office, change_id)
    assert homes(demo) == [("Billing API", 1), ("Payroll", 1), ("Payroll", 1)]


def test_a_common_cause_does_not_join_what_a_person_has_split(office, demo):
    post(office, webhook(alert(service="Billing API"), alert(service="Payroll")))
    office.request("POST", "/incidents/1/split", {"alerts": [2]})
    post(office, webhook(alert(asset="DB-Server")))
    assert homes(demo) == [("Billing API", 1), ("Payroll", 2), ("DB-Server", 1)]


def test_a_person_s_merge_is_told_and_investigated_and_the_old_number_leads_on(office, hook, cli, demo_url):
    office.channel("webhook", hook.url, "incident.resolved")
    post(office, {"node": "Payroll"})
    post(office, {"node": "AP-00009"})
    office.tick()
    moved = story(office, 2)["investigations"][0]["id"]
    office.at().executor.call("update_incident", {"incident": 2, "acknowledge": True}, replace(ME, name="Olga"))
    assert office.call("merge_records", kind="incidents", keep="1", drop="2")["ok"]
    assert set(office.tick()) == {"succeeded"}

    assert [(each["id"], each["merged_into"]) for each in told(hook, "incident.resolved")] == [(2, 1)]
    assert office.request("GET", f"/investigations/{moved}")["incident_id"] == 1
    renewed = office.request("GET", f"/investigations/{story(office)['conclusion']['investigation_id']}")
    assert len(renewed["alerting"]) == 2
    pressed = office.call("update_incident", incident=2, acknowledge=True)["data"]["summary"]
    assert pressed == "Incident 2 was merged into incident 1. Olga had already acknowledged incident 1."
    with pytest.raises(AssetPilotError, match="Incident 2 was merged into incident 1"):
        story(office, 2)
    assert "merged into incident 1" in cli("incident", "resolve", 2, url=demo_url).stderr
