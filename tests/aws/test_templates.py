"""The synthesized templates. Synthesis itself fails on a cdk-nag finding."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.tools.registry import load_registry
from infra.bundling import ROOT, build_layer
from infra.config import read_config
from tests.support.aws.templates import ACCOUNT, REGION, Templates, listed, run_app

pytestmark = pytest.mark.xdist_group("templates")

UNSTAGED = {"aws:cdk:disable-asset-staging": True}


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("dev"), UNSTAGED)


@pytest.fixture(scope="module")
def prod(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("prod"), UNSTAGED | {"stage": "prod", "provider": "bedrock"})


@pytest.fixture(params=["dev", "prod"])
def stage(request):
    return request.getfixturevalue(request.param)


def routes_of(templates, subnet):
    associations = map(templates.resolve, templates.of_type("EC2::SubnetRouteTableAssociation").values())
    (table,) = (each["Properties"]["RouteTableId"] for each in associations if each["Properties"]["SubnetId"] == subnet)
    routes = (templates.resolve(route["Properties"]) for route in templates.of_type("EC2::Route").values())
    return [route for route in routes if route["RouteTableId"] == table]


def test_cfn_lint_is_clean(dev, prod):
    done = subprocess.run(
        [Path(sys.executable).with_name("cfn-lint"), *dev.paths, *prod.paths], cwd=ROOT, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_functions_have_a_route_out_and_the_database_has_none(stage):
    for name in stage.functions():
        for subnet in stage.function(name)["VpcConfig"]["SubnetIds"]:
            (route,) = routes_of(stage, subnet)
            nat = stage.resolve(stage.resources[route["NatGatewayId"]]["Properties"])
            assert route["DestinationCidrBlock"] == "0.0.0.0/0"
            assert "GatewayId" in routes_of(stage, nat["SubnetId"])[0]
    assert [routes_of(stage, subnet) for subnet in stage.only("RDS::DBSubnetGroup")["SubnetIds"]] == [[], []]


def test_data_is_in_the_state_stack_encrypted_and_retained(stage):
    holders = stage.of_type("RDS::DBCluster") | stage.of_type("S3::Bucket")
    cluster = stage.only("RDS::DBCluster")

    assert all(id in stage.state["Resources"] and each["DeletionPolicy"] == "Retain" for id, each in holders.items())
    assert cluster["StorageEncrypted"] and cluster["EnableIAMDatabaseAuthentication"]
    assert cluster["EngineVersion"].startswith("17.") and cluster["BackupRetentionPeriod"] >= 7


def test_dev_pauses_and_prod_is_redundant(dev, prod):
    def shape(templates):
        cluster = templates.only("RDS::DBCluster")
        counts = [len(templates.of_type(kind)) for kind in ("RDS::DBInstance", "EC2::NatGateway", "RDS::DBProxy")]
        return cluster["ServerlessV2ScalingConfiguration"]["MinCapacity"], cluster["DeletionProtection"], *counts

    assert (shape(dev), shape(prod)) == ((0, False, 1, 1, 0), (0.5, True, 2, 2, 1))
    assert "Proxy" in prod.function("api")["Environment"]["Variables"]["DB_HOST"]


def test_each_function_is_arm64_with_its_own_role_and_connects_as_one_user(stage):
    functions = {name: stage.function(name) for name in stage.functions()}
    users = {name: function["Environment"]["Variables"]["DB_USER"] for name, function in functions.items()}

    assert len({function["Role"] for function in functions.values()}) == len(functions)
    for tool in load_registry():
        role = "memory" if tool.scope == "memory" else "writer" if tool.writes else "reader"
        assert users[f"tool-{tool.name}"] == f"assetpilot_{role}"
        actions = {
            a for each in stage.statements(functions[f"tool-{tool.name}"]["Role"]) for a in listed(each["Action"])
        }
        assert {action.partition(":")[0] for action in actions} == {"logs", "ec2", "rds-db"}
    for name, function in functions.items():
        (connect,) = (each for each in stage.statements(function["Role"]) if each["Action"] == "rds-db:connect")
        assert (function["Architectures"], connect["Resource"].rpartition("/")[2]) == (["arm64"], users[name])


def test_only_the_agent_and_the_investigator_can_use_the_model(dev, prod):
    def allowed(templates, action, resource):
        return [
            name
            for name in templates.functions()
            if templates.allows(templates.function(name)["Role"], action, resource)
        ]

    profile = f"arn:aws:bedrock:{REGION}:{ACCOUNT}:inference-profile/global.anthropic.claude-opus-5-5"
    assert allowed(dev, "secretsmanager:GetSecretValue", dev.id_of("ModelKey")) == ["agent", "investigator"]
    assert allowed(prod, "secretsmanager:GetSecretValue", prod.id_of("ModelKey")) == []
    for resource in (profile, "arn:aws:bedrock:::foundation-model/anthropic.claude-opus-5-5"):
        assert allowed(prod, "bedrock:InvokeModelWithResponseStream", resource) == ["agent", "investigator"]


def test_new_code_waits_for_the_migration_and_nothing_is_seeded_unasked(stage):
    waiting = {
        name
        for name, id in stage.functions().items()
        if stage.id_of("MigrationSchema") in stage.resources[id]["DependsOn"]
    }

    assert waiting == set(stage.functions()) - {"migrate"}
    assert stage.only("CloudFormation::CustomResource")["Code"].startswith("core-")
    assert stage.function("migrate")["Environment"]["Variables"]["SEED_DEMO"] == "0"


def test_the_stream_route_streams_all_the_way_and_is_capped(stage):
    methods = [stage.resolve(method["Properties"]) for method in stage.of_type("ApiGateway::Method").values()]
    streaming = [method for method in methods if method["Integration"].get("ResponseTransferMode") == "STREAM"]
    (behaviour,) = stage.only("ApiGateway::Stage")["MethodSettings"]
    edge = stage.only("CloudFront::Distribution")["DistributionConfig"]

    assert {stage.resources[method["ResourceId"]]["Properties"]["PathPart"] for method in streaming} == {
        "stream",
        "{kind}",
        "{id}",
    }
    assert all(stage.functions()["stream"] in method["Integration"]["Uri"] for method in streaming)
    assert all(method["ApiKeyRequired"] for method in methods)
    assert stage.only("ApiGateway::RestApi")["EndpointConfiguration"]["Types"] == ["REGIONAL"]
    assert (behaviour["DataTraceEnabled"], behaviour["ThrottlingRateLimit"]) == (False, 100)
    assert stage.function("stream")["ReservedConcurrentExecutions"] == 50
    assert "LambdaAdapterLayerArm64" in str(stage.function("stream")["Layers"])
    assert "CustomErrorResponses" not in edge


@pytest.mark.parametrize(
    ("name", "map_state", "at_once"), [("Runs", "Each call, in order", 1), ("InvestigationsMachine", "GENERATE", 4)]
)
def test_every_task_retries_with_jitter(stage, name, map_state, at_once):
    machine = stage.named(name)
    states = json.loads(machine["DefinitionString"])["States"]
    calls = states[map_state]
    tasks = [state for state in (states | calls["ItemProcessor"]["States"]).values() if state["Type"] == "Task"]

    assert {task["Retry"][-1]["JitterStrategy"] for task in tasks} == {"FULL"}
    assert (calls["MaxConcurrency"], machine["LoggingConfiguration"]["IncludeExecutionData"]) == (at_once, False)


def test_the_layers_hold_arm64_wheels_and_bytecode_that_is_never_checked():
    base = build_layer("base") / "python"
    header = (base / "pg8000" / "__pycache__" / "core.cpython-313.pyc").read_bytes()[:8]

    assert list(base.glob("pydantic_core/*.cpython-313-aarch64-linux-gnu.so"))
    assert int.from_bytes(header[4:], "little") == 1


def test_an_existing_vpc_and_a_snapshot_are_used(tmp_path):
    def group(kind):
        subnets = [
            {"subnetId": f"subnet-{kind}{zone}", "availabilityZone": f"{REGION}{zone}", "routeTableId": "rtb-1"}
            for zone in "ab"
        ]
        return {"name": kind, "type": kind, "subnets": subnets}

    lookup = f"vpc-provider:account={ACCOUNT}:filter.vpc-id=vpc-0abc:region={REGION}:returnAsymmetricSubnets=true"
    found = {
        "vpcId": "vpc-0abc",
        "vpcCidrBlock": "10.0.0.0/16",
        "availabilityZones": [],
        "subnetGroups": [group("Private"), group("Isolated")],
    }
    context = UNSTAGED | {"vpc_id": "vpc-0abc", "snapshot": "monday", "provider": "none", lookup: found}
    templates = Templates(tmp_path, context, CDK_DEFAULT_ACCOUNT=ACCOUNT, CDK_DEFAULT_REGION=REGION)

    assert templates.of_type("EC2::VPC") == {}
    assert templates.function("agent")["VpcConfig"]["SubnetIds"] == ["subnet-Privatea", "subnet-Privateb"]
    assert templates.only("RDS::DBSubnetGroup")["SubnetIds"] == ["subnet-Isolateda", "subnet-Isolatedb"]
    assert templates.only("RDS::DBCluster")["SnapshotIdentifier"] == "monday"
    assert "MODEL_KEY_SECRET" not in templates.function("agent")["Environment"]["Variables"]


@pytest.mark.parametrize(
    ("context", "named"),
    [
        ({"stage": "production"}, "stage"),
        ({"seeddemo": "true"}, "seeddemo"),
        ({"max_streams": "many"}, "max_streams"),
        ({"public_demo": "true"}, "seed_demo"),
        ({"stage": "local"}, "database_url"),
        ({"ANTHROPIC_API_KEY": "sk-ant-0123456789"}, "ANTHROPIC_API_KEY"),
        ({"AGENT_HOST_TOOLS": "1"}, "AGENT_HOST_TOOLS"),
        ({"AGENT_EFFORT": "lots"}, "agent_effort"),
        ({"AGENT_MODLE": "x"}, "agent_modle"),
    ],
)
def test_bad_context_is_refused_by_name(context, named):
    with pytest.raises(AssetPilotError, match=named):
        read_config(context)


def test_a_region_without_a_root_certificate_is_refused_before_anything_is_made(tmp_path):
    done = run_app(tmp_path, {}, CDK_DEFAULT_REGION="xx-north-1")
    assert (done.returncode, "has no root for xx-north-1" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


def test_the_ui_and_the_api_share_one_origin(stage):
    edge = stage.only("CloudFront::Distribution")["DistributionConfig"]
    is_api = {origin["Id"]: "CustomOriginConfig" in origin for origin in edge["Origins"]}
    to_api = [each for each in edge["CacheBehaviors"] if is_api[each["TargetOriginId"]]]
    page = edge["DefaultCacheBehavior"]
    headers = stage.resolve(stage.resources[page["ResponseHeadersPolicyId"]]["Properties"])

    assert [each["PathPattern"] for each in to_api] == [
        *("/api/*", "/mcp", "/healthz", "/ping"),
        *("/invocations", "/invocations/*", "/openapi.json", "/.well-known/*"),
    ]
    assert not any(each["Compress"] for each in to_api) and not is_api[page["TargetOriginId"]]
    assert f"default-src 'self'; connect-src 'self' https://{stage.id_of('Uploads')}.s3." in str(headers)
    assert len([each for each in stage.resources.values() if each["Type"] == "Custom::CDKBucketDeployment"]) == 2
