"""Live sources: Intune and Jamf against stubs, and AWS against moto."""

import io
import json
import re
import zipfile

import boto3
import pytest
from moto.server import ThreadedMotoServer

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.live import api
from testkit.receivers import Hook
from testkit.stub_model import call, turn
from testkit.systems import SECRET, StubSystem
from tests.importing.files import exported, load, stored
from tests.notifying.conftest import Office
from tests.notifying.syncing import add, sync
from tests.support.asking import ask
from tests.support.sql import rows, value

DEVICES = "/v1.0/deviceManagement/managedDevices"
MOBILES = "/api/v2/mobile-devices/detail"


@pytest.fixture
def office(make_agent, empty, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0)
    return Office(lambda **settings: make_agent(empty, assetpilot_home=tmp_path, **settings))


@pytest.fixture
def system():
    with StubSystem() as stub:
        yield stub


@pytest.fixture
def intune(office, system):
    system.lists[DEVICES] = [
        {"id": f"d{n}", "deviceName": f"PC-{n}", "serialNumber": f"S{n}", "lastSyncDateTime": "2026-11-01T08:00:00Z"}
        | {"userPrincipalName": "setup@example.test", "osVersion": "10.0.26100"}
        for n in range(9)
    ]
    system.primary_users = {f"d{n}": {"userPrincipalName": f"u{n}@example.test"} for n in range(9)}
    add(office, "intune", url=system.url, token_url=f"{system.url}/tenant/token", client_id="app", every="6h")
    return system


def test_a_sync_pages_waits_renews_its_token_and_is_one_change(office, intune, empty, tmp_path):
    def trouble(path, start):
        if start == 4 and "token-0" in intune.tokens:
            intune.tokens.remove("token-0")
            intune.faults.extend([(429, {"Retry-After": "1"}), (503, {})])

    intune.before_page = trouble
    dry = sync(office, "intune", dry_run=True)
    assert (dry["created"], value(empty, "SELECT count(*) FROM assets")) == (9, 0)
    report = sync(office, "intune", confirm=dry["plan"])
    assert stored(empty, "assets", "name", "custodian")[8] == ("PC-8", "u8@example.test")
    assert value(empty, "SELECT count(*) FROM change_sets") == 1 and sync(office, "intune")["change_id"] is None
    office.request("POST", f"/changes/{report['change_id']}/undo")
    assert value(empty, "SELECT count(*) FROM assets") == 0

    tables = ("queue", "sources", "audit_log")
    assert SECRET not in str([rows(empty, f"SELECT * FROM {table}") for table in tables]) + str(
        office.request("GET", "/sources")
    )
    assert (tmp_path / "secrets" / "intune").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("fault", ["outage", "another host", "redirect", "empty"])
def test_a_failed_or_partial_listing_is_never_gone_and_raises_an_event(office, intune, empty, hook, fault):
    sync(office, "intune")
    office.channel("webhook", hook.url, "sync.failed")
    with Hook() as elsewhere:
        intune.links_to = elsewhere.url if fault == "another host" else intune.url
        faults = {"outage": [(500, {})] * 6, "redirect": [(302, {"Location": elsewhere.url})]}.get(fault, [])
        intune.before_page = lambda path, start: intune.faults.extend(faults if start == 2 else ())
        intune.lists[DEVICES] *= fault != "empty"
        error = sync(office, "intune")
    assert (elsewhere.requests, value(empty, "SELECT count(missing_since) FROM sightings")) == ([], 0)
    assert [event["data"]["error"]["message"] for event in hook.events] == [error["message"]]
    assert office.call("reconcile_inventory")["data"]["live_sources"][0]["failure"] == error["message"]


def test_the_schedule_syncs_and_flags_what_has_gone(office, intune, empty):
    assert office.tick("2026-11-05T15:59:00Z") == {}
    office.tick("2026-11-05T16:00:00Z")
    intune.lists[DEVICES].pop()
    assert [office.tick(f"2026-11-05T{time}:00Z") for time in ("21:59", "22:00")] == [{}, {"succeeded": 1}]
    assert [each["name"] for each in office.call("reconcile_inventory")["data"]["no_longer_listed"]["items"]] == [
        "PC-8"
    ]
    assert value(empty, "SELECT actor FROM change_sets") == "sync of intune"


def test_only_an_admin_adds_a_source_and_its_secret_does_not_follow_it_to_another_host(office, intune):
    with pytest.raises(AssetPilotError, match="Only an admin"):
        office.request("POST", "/sources", caller=Caller("token:2", "Otto", Role.OPERATOR, "http"))
    with Hook() as elsewhere:
        moved = {"url": intune.url, "token_url": f"{elsewhere.url}/token", "client_id": "app"}
        add(office, "intune", **moved, secret=None, replace=True)
        assert "no usable secret" in sync(office, "intune")["message"] and elsewhere.requests == []


def test_a_model_s_sync_waits_for_approval(office, intune, stub, empty):
    stub.turns(turn(call("sync_source", {"source": "Intune"})), turn("Started."))
    (proposal,) = ask(office.at().agent).named("approval_required")
    assert (proposal["changes"][0]["summary"][:22], office.tick()) == ("Start a sync of intune", {})
    installation = office.at()
    office.at = lambda now=None: installation
    office.request("POST", f"/approvals/{proposal['id']}", {"approve": True})
    installation.agent.wait_for_drivers()
    assert (office.tick(), value(empty, "SELECT count(*) FROM assets")) == ({"succeeded": 1}, 9)


def holders_not_in_source(office):
    return [each["name"] for each in office.call("reconcile_inventory")["data"]["holder_not_in_source"]["items"]]


def test_intune_s_custodian_is_the_primary_user_and_not_who_enrolled_the_device(office, intune, empty):
    devices = intune.lists[DEVICES]
    devices += [devices[0] | {"id": f"d{n}", "deviceName": f"PC-{n}", "serialNumber": f"S{n}"} for n in range(9, 23)]
    devices[0] |= {"userPrincipalName": "cy@corp.test", "userDisplayName": "Cy", "emailAddress": "cy@example.test"}
    intune.primary_users["d22"] = {"userPrincipalName": "Cy@corp.test", "displayName": "Cy", "mail": None}
    intune.faults_in_batches["d1"] = [429, 429]
    sync(office, "intune")
    custodians = dict(stored(empty, "assets", "name", "custodian"))
    assert [custodians[f"PC-{n}"] for n in (0, 1, 9)] == ["u0@example.test", "u1@example.test", None]
    assert stored(empty, "people", "name", "email")[-1] == ("Cy", "cy@example.test")
    assert stored(empty, "assets", "extra")[1][0]["Enrolled By"] == "setup@example.test"


def test_a_device_that_an_earlier_sync_gave_to_its_enroller_moves_or_is_pointed_out(office, intune, empty):
    earlier = "source_id,name,serial,custodian_email\nd0,PC-0,S0,setup@example.test\nd1,PC-1,S1,setup@example.test\n"
    load(empty, earlier, source="intune")
    del intune.primary_users["d1"]
    sync(office, "intune")
    assert stored(empty, "assets", "custodian")[:2] == [("u0@example.test",), ("setup@example.test",)]
    assert holders_not_in_source(office) == ["PC-1"]


def test_a_primary_user_that_intune_does_not_give_is_not_taken_for_nobody(office, intune, empty):
    sync(office, "intune")
    intune.faults_in_batches = {"d0": [403], "d1": [404], "d2": [500]}
    intune.primary_users["d3"] = {"id": "only-an-id", "userPrincipalName": None}
    report = sync(office, "intune")
    assert "primary user of 4 devices" in str(report["warnings"])
    assert (report["change_id"], holders_not_in_source(office)) == (None, [])


@pytest.fixture
def jamf(office, system):
    system.lists = {f"/api/v1/{path}": [] for path in ("buildings", "departments", "computers-inventory")}
    system.lists[MOBILES] = [
        {
            "mobileDeviceId": str(n),
            "general": {"displayName": f"iPad-{n}", "lastInventoryUpdateDate": "2026-01-02T08:00:00Z"},
            "hardware": {"serialNumber": f"M{n}"},
            "userAndLocation": {"realName": "Cy", "emailAddress": "cy@example.test"},
            "purchasing": {"warrantyExpiresDate": "2027-01-01T00:00:00Z"},
        }
        for n in range(3)
    ]
    add(office, "jamf", url=system.url, client_id="app")
    return system


def test_a_sync_asks_for_what_tells_encryption(office, intune, jamf, empty):
    jamf.lists[DEVICES] = [{"id": "d", "deviceName": "PC", "operatingSystem": "Windows", "isEncrypted": False}]
    jamf.lists[MOBILES][0] |= {"deviceType": "iOS", "security": {"dataProtected": True}}
    sync(office, "intune")
    sync(office, "jamf")

    asked = " ".join(path for path, _, _ in jamf.requests)
    assert [word for word in ("isEncrypted", "section=DISK_ENCRYPTION", "section=SECURITY") if word not in asked] == []
    assert stored(empty, "assets", "name", "os", "encrypted")[:3] == [
        ("PC", "Windows", "false"),
        ("iPad-0", "iOS", "true"),
        ("iPad-1", None, None),
    ]


def test_a_mobile_device_was_seen_at_its_last_contact(office, jamf, empty):
    jamf.lists[MOBILES][0]["general"]["lastContactDate"] = "2026-11-04T08:00:00Z"
    jamf.lists[MOBILES][1]["general"]["lastContactDate"] = None
    sync(office, "jamf")
    assert [each["name"] for each in office.call("reconcile_inventory")["data"]["unseen"]["items"]] == [
        "iPad-1",
        "iPad-2",
    ]


@pytest.mark.parametrize(
    ("section", "rejected"), [("general", 1), ("hardware", 1), ("userAndLocation", 0), ("purchasing", 0)]
)
def test_a_mobile_device_that_jamf_cannot_read_stays_as_it_was(office, jamf, empty, section, rejected):
    sync(office, "jamf")
    before = stored(empty, "assets")
    jamf.broken_sections["1"] = section
    jamf.lists[MOBILES][2]["general"]["displayName"] = "Renamed"
    report = sync(office, "jamf")
    assert (report.get("rejected"), report.get("updated")) == (rejected, 1)
    assert (stored(empty, "assets")[:2], holders_not_in_source(office)) == (before[:2], [])
    assert value(empty, "SELECT count(missing_since) FROM sightings") == 0


def test_a_new_mobile_device_without_its_serial_makes_no_twin(office, jamf, empty):
    load(empty, "tag,serial\nT-1,M1\n")
    jamf.broken_sections["1"] = "hardware"
    (rejection,) = sync(office, "jamf")["rejections"]["items"]
    assert rejection["message"].startswith("Jamf could not read mobile device 1.")
    assert sorted(stored(empty, "assets", "serial")) == [("M0",), ("M1",), ("M2",)]


def test_jamf_gives_computers_and_mobiles_and_a_list_that_shifts_is_read_again(office, system, empty):
    user = {"realname": "Cy", "email": "cy@example.test", "buildingId": "1", "departmentId": "1"}
    computers = [
        {"id": str(n), "general": {"name": f"Mac-{n}"}, "hardware": {"serialNumber": f"C{n}"}, "userAndLocation": user}
        for n in range(5)
    ]
    system.lists = {
        "/api/v1/buildings": [{"id": "1", "name": "North"}],
        "/api/v1/departments": [{"id": "1", "name": "Design"}],
        "/api/v1/computers-inventory": computers,
        MOBILES: [{"mobileDeviceId": "1", "general": {"displayName": "iPad"}, "hardware": {}}],
    }
    system.before_page = lambda path, start: start == 2 and len(computers) == 5 and computers.pop(0)
    add(office, "jamf", url=system.url, client_id="app")
    sync(office, "jamf")
    macs = [(f"Mac-{n}", "North", "Cy") for n in range(1, 5)]
    assert stored(empty, "assets", "name", "location", "custodian") == [*macs, ("iPad", None, None)]
    assert stored(empty, "people", "department") == [("Design",)]


@pytest.fixture
def account():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


def test_aws_gives_resources_with_target_groups_as_redundancy(office, account, empty):
    ec2, elb, rds, ecs, functions, iam = (
        boto3.client(name, "eu-north-1", endpoint_url=account)
        for name in ("ec2", "elbv2", "rds", "ecs", "lambda", "iam")
    )
    subnets, web = ec2.describe_subnets()["Subnets"][:2], []
    for n, subnet in enumerate(subnets):
        tags = [
            {
                "ResourceType": "instance",
                "Tags": [{"Key": "Name", "Value": f"web-{n}"}, {"Key": "Team", "Value": "Shop"}],
            }
        ]
        web += ec2.run_instances(
            ImageId="ami-12c6146b", MinCount=1, MaxCount=1, SubnetId=subnet["SubnetId"], TagSpecifications=tags
        )["Instances"]
    (front,) = elb.create_load_balancer(Name="front", Subnets=[each["SubnetId"] for each in subnets])["LoadBalancers"]
    group = elb.create_target_group(Name="web", Protocol="HTTP", Port=80, VpcId=subnets[0]["VpcId"])["TargetGroups"][0][
        "TargetGroupArn"
    ]
    elb.register_targets(TargetGroupArn=group, Targets=[{"Id": each["InstanceId"]} for each in web])
    elb.create_listener(
        LoadBalancerArn=front["LoadBalancerArn"],
        Protocol="HTTP",
        Port=80,
        DefaultActions=[{"Type": "forward", "TargetGroupArn": group}],
    )
    rds.create_db_instance(
        DBInstanceIdentifier="orders", DBInstanceClass="db.t3.micro", Engine="postgres", AllocatedStorage=20
    )
    container = {
        "name": "c",
        "image": "i",
        "memory": 64,
        "logConfiguration": {"logDriver": "awslogs", "options": {"awslogs-group": "/ecs/cart"}},
    }
    ecs.create_cluster(clusterName="main")
    ecs.register_task_definition(family="cart", containerDefinitions=[container])
    ecs.create_service(cluster="main", serviceName="cart", taskDefinition="cart", desiredCount=2)
    role = iam.create_role(RoleName="resize", AssumeRolePolicyDocument=json.dumps({}))["Role"]["Arn"]
    with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
        archive.writestr("f.py", "")
    functions.create_function(
        FunctionName="resize",
        Runtime="python3.13",
        Role=role,
        Handler="f.f",
        Code={"ZipFile": code.getvalue()},
        Environment={"Variables": {"KEY": SECRET}},
    )

    add(office, "aws", url=account, regions=["eu-north-1"], secret=None)
    assert sync(office, "aws")["created"] == 6 and SECRET not in str(exported(empty))
    extras = dict(stored(empty, "assets", "name", "extra"))
    assert (extras["web-0"]["Team"], extras["cart"]["log_groups"], extras["resize"]["log_groups"]) == (
        "Shop",
        "/ecs/cart",
        "/aws/lambda/resize",
    )

    def counts(node):
        found = office.call("impact_analysis", node=node)["data"]["counts"]
        return found["assets"], found["degraded"]

    assert counts("web-0") == (0, 1)
    ec2.terminate_instances(InstanceIds=[web[1]["InstanceId"]])
    assert (sync(office, "aws")["missing"]["total"], counts("web-0")) == (1, (1, 0))


def test_neptune_and_documentdb_are_not_called_rds(office, account, empty):
    rds = boto3.client("rds", "eu-west-3", endpoint_url=account)
    for name, engine in (("orders", "aurora-postgresql"), ("graph", "neptune"), ("papers", "docdb")):
        login = {"MasterUsername": "root", "MasterUserPassword": "not-a-password"}
        rds.create_db_cluster(DBClusterIdentifier=name, Engine=engine, EnableCloudwatchLogsExports=["audit"], **login)
        rds.create_db_instance(
            DBInstanceIdentifier=f"{name}-1", DBClusterIdentifier=name, DBInstanceClass="db.r5.large", Engine=engine
        )
    add(office, "aws", url=account, regions=["eu-west-3"], secret=None)
    sync(office, "aws")
    found = {}
    for name, category, extra in stored(empty, "assets", "name", "category", "extra"):
        (namespace,) = set(re.findall(r"cloudwatch:(AWS/\w+)/", extra["metric_series"]))
        found[name] = (category, namespace, extra.get("log_groups"))
    assert found == {
        "orders": ("RDS Cluster", "AWS/RDS", "/aws/rds/cluster/orders/audit"),
        "orders-1": ("RDS Instance", "AWS/RDS", None),
        "graph": ("Neptune Cluster", "AWS/Neptune", "/aws/neptune/graph/audit"),
        "graph-1": ("Neptune Instance", "AWS/Neptune", None),
        "papers": ("DocumentDB Cluster", "AWS/DocDB", "/aws/docdb/papers/audit"),
        "papers-1": ("DocumentDB Instance", "AWS/DocDB", None),
    }
