"""A sync from a real NetBox. `make test-netbox` runs this."""

import json

import pytest

from assetpilot.importing.live import netbox
from assetpilot.importing.live.api import Api
from testkit.netbox import real_netbox
from tests.importing.files import load, stored


@pytest.fixture(scope="module")
def estate():
    """Two hosts in a cluster, with a VM on the first. Each has a cord to two PDUs, which have a feed each."""
    with real_netbox() as (client, token):

        def add(path, **fields):
            named = {"slug": fields.get("name", fields.get("model", "")).lower()}
            response = client.post(f"/api/{path}/", json=named | fields)
            assert response.is_success, response.text
            return response.json()["id"]

        def cable(port, type, end):
            ends = [
                [{"object_type": f"dcim.{kind}", "object_id": id}] for kind, id in (("powerport", port), (type, end))
            ]
            add("dcim/cables", a_terminations=ends[0], b_terminations=ends[1])

        site = add("dcim/sites", name="North")
        hall = add("dcim/locations", name="Hall", site=site)
        place = {"site": site, "rack": add("dcim/racks", name="R1", site=site, location=hall)}
        type = add("dcim/device-types", manufacturer=add("dcim/manufacturers", name="Acme"), model="X1")
        usual = place | {"device_type": type, "role": add("dcim/device-roles", name="Server")}
        cluster = add("virtualization/clusters", name="C1", type=add("virtualization/cluster-types", name="kvm"))
        hosts = [add("dcim/devices", name=f"host-{side}", cluster=cluster, **usual) for side in "ab"]
        panel = add("dcim/power-panels", site=site, name="Main")
        for side in "ab":
            pdu = add("dcim/devices", name=f"pdu-{side}", **usual)
            feed = add("dcim/power-feeds", power_panel=panel, name=side.upper())
            cable(add("dcim/power-ports", device=pdu, name="in"), "powerfeed", feed)
            for host in hosts:
                outlet = add("dcim/power-outlets", device=pdu, name=str(host))
                cable(add("dcim/power-ports", device=host, name=side), "poweroutlet", outlet)
        machine = add("virtualization/virtual-machines", name="vm", cluster=cluster, device=hosts[0])
        add("virtualization/virtual-machines", name="floating", cluster=cluster)
        yield client, token, machine, hosts


def test_moving_a_vm_changes_the_impact_and_an_edit_made_here_survives(estate, cli, empty, empty_url):
    client, token, machine, hosts = estate

    def run(*arguments, **options):
        done = cli(*arguments, "--json", url=empty_url, **options)
        assert done.returncode == 0, done.stdout
        return json.loads(done.stdout)

    def down(node):
        impact = run("tool", "impact_analysis", json.dumps({"node": node}))["data"]
        return sorted(each["name"] for each in impact["assets"])

    run("source", "add", "netbox", "--type", "netbox", "--url", str(client.base_url), stdin=token)
    assert run("source", "sync", "netbox")["created"] == 9
    assert (down("host-a"), down("host-b"), down("pdu-a"), down("Main / A")) == (["vm"], [], [], ["pdu-a"])
    assert len(down("Main")) == 8
    edit = {"kind": "assets", "records": ["vm"], "values": {"category": "Payroll VM", "notes": "Ask Ann"}}
    run("tool", "update_records", json.dumps(edit))

    client.patch(f"/api/virtualization/virtual-machines/{machine}/", json={"device": hosts[1]}).raise_for_status()
    report = run("source", "sync", "netbox")
    assert (down("host-a"), down("host-b"), report["kept_edits"]) == ([], ["vm"], 1)
    assert ("vm", "Payroll VM", "Ask Ann", "North / Hall / R1") in stored(
        empty, "assets", "name", "category", "notes", "location"
    )
    run("undo", report["change_id"])
    assert down("host-a") == ["vm"]


def test_every_page_is_read(estate, monkeypatch):
    monkeypatch.setattr(netbox, "PAGE", 1)
    listing = netbox.read_netbox(Api(str(estate[0].base_url), lambda seconds, doing: None), estate[1])
    assert {part.name: len(part.table.rows) for part in listing.parts()} == {
        "locations": 3,
        "assets": 9,
        "dependencies": 11,
    }


def test_saved_answers_of_its_api_import_too(estate, empty):
    for path in ("dcim/devices", "virtualization/virtual-machines", "dcim/racks"):
        load(empty, estate[0].get(f"/api/{path}/").text)
    assets = stored(empty, "assets", "name", "status", "manufacturer", "model", "category", "location")
    assert (len(assets), assets[0]) == (7, ("host-a", "in_use", "Acme", "X1", "Server", "North"))
