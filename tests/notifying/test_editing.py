"""Sources and channels are edited in place, and a secret never follows one to another host."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from testkit.systems import SECRET
from tests.notifying.syncing import add
from tests.support.sql import value

HERE, THERE = "http://127.0.0.1:1", "http://127.0.0.1:2"


def test_a_taken_name_is_refused_unless_its_source_may_be_replaced(office):
    add(office, "netbox", url=HERE, replace=False)
    with pytest.raises(AssetPilotError, match="There is a source named netbox already"):
        add(office, "netbox", name="NetBox", url=THERE, secret="other", replace=False)
    assert (office.request("GET", "/sources")[0]["url"], office.at().vault.get("netbox")) == (HERE, SECRET)


def test_by_default_a_source_is_replaced_only_by_one_at_its_address(office):
    add(office, "netbox", url=HERE)
    with pytest.raises(AssetPilotError, match="reads another address"):
        add(office, "netbox", url=THERE)

    assert add(office, "netbox", url=HERE, every="6h")["every_seconds"] == 6 * 3600
    assert add(office, "netbox", url=THERE, replace=True)["url"] == THERE


def test_an_edit_keeps_the_secret_and_a_new_address_needs_it_again(office, monkeypatch):
    add(office, "intune", url=HERE, token_url=f"{HERE}/token", client_id="app", every="30d")
    edited = office.patch("/sources/intune", {"client_id": "other", "url": f"{HERE}/"})
    assert edited["settings"] == {"client_id": "other", "token_url": f"{HERE}/token"}
    assert (edited["every_seconds"], office.at().vault.get("intune")) == (30 * 86_400, SECRET)

    for moved in ({"url": THERE}, {"url": None}, {"token_url": THERE}):
        with pytest.raises(AssetPilotError, match="secret: Give it again"):
            office.patch("/sources/intune", moved)
    assert office.patch("/sources/intune", {"url": THERE, "secret": "new"})["url"] == THERE
    assert office.at().vault.get("intune") == "new"

    monkeypatch.setenv("ASSETPILOT_SECRET_INTUNE", "from-the-environment")
    with pytest.raises(AssetPilotError, match="would go to the new address"):
        office.patch("/sources/intune", {"url": HERE, "secret": "newer"})


def test_the_next_sync_follows_a_new_interval(office):
    def booked():
        office.tick()
        return [job["due_at"][:13] for job in office.jobs(type="sync", status="waiting")]

    add(office, "netbox", url=HERE, every="10d")
    assert booked() == ["2026-11-15T10"]
    office.patch("/sources/netbox", {"every": "2h"})
    assert booked() == ["2026-11-05T12"]
    office.patch("/sources/netbox", {"every": None})
    assert booked() == []


def test_a_webhook_keeps_its_secret_until_it_moves_to_another_host(office, demo):
    first = office.channel("webhook", f"{HERE}/a", "digest")["secret"]
    edited = office.patch("/channels/ops", {"events": ["stock.low"]})
    assert (edited["events"], edited["secret"]) == (["stock.low"], None)
    assert value(demo, "SELECT address FROM channels") == f"{HERE}/a"
    assert office.patch("/channels/ops", {"address": f"{HERE}/b"})["events"] == ["stock.low"]
    assert value(demo, "SELECT secret FROM channels") == first

    second = office.patch("/channels/ops", {"address": THERE})["secret"]
    assert value(demo, "SELECT secret FROM channels") == second != first


def test_what_is_meant_for_each_person_cannot_be_turned_to_one_address(office):
    office.channel("email", "borrower")
    with pytest.raises(AssetPilotError, match="Add another channel"):
        office.patch("/channels/ops", {"address": "it@example.test"})
