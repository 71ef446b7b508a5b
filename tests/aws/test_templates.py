"""The synthesized templates. Synthesis itself fails on a cdk-nag finding."""

import gzip
import json
import subprocess
from copy import deepcopy
from pathlib import Path

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.registry import load_registry
from assetpilot.infra.bundling import build_layer
from assetpilot.infra.config import read_config
from tests.support.aws.templates import ACCOUNT, REGION, UNSTAGED, Templates, listed, require_deployable, run_app
from tests.support.aws.updating import clashes, harm

pytestmark = pytest.mark.xdist_group("templates")

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("dev"), UNSTAGED)


@pytest.fixture(scope="module")
def prod(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("prod"), UNSTAGED | {"stage": "prod", "provider": "bedrock"})


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("trial"), UNSTAGED | {"stage": "trial"})


@pytest.fixture(params=["dev", "prod"])
def stage(request):
    return request.getfixturevalue(request.param)


def routes_of(templates, subnet):
    associations = map(templates.resolve, templates.of_type("EC2::SubnetRouteTableAssociation").values())
    (table,) = (each["Properties"]["RouteTableId"] for each in associations if each["Properties"]["SubnetId"] == subnet)
    routes = (templates.resolve(route["Properties"]) for route in templates.of_type("EC2::Route").values())
    return [route for route in routes if route["RouteTableId"] == table]


def in_vpc(templates):
    return [name for name in templates.functions() if name != "housekeeping"]


def test_cfn_lint_is_clean_and_no_stack_is_near_its_limit(dev, prod, trial):
    require_deployable(dev, prod, trial)


@pytest.mark.parametrize("recorded", sorted(RELEASED.glob("*.json.gz")), ids=lambda path: path.name)
def test_a_released_deployment_updates_in_place(recorded, request):
    """A recording is the two templates that `cdk synth` gave at that commit, with this file's context."""
    now = request.getfixturevalue(recorded.name.removesuffix(".json.gz").partition("-")[2])
    then = json.loads(gzip.decompress(recorded.read_bytes()))
    resources = then["state"]["Resources"] | then["app"]["Resources"]
    holders = {id for id, each in resources.items() if each["Type"] in ("AWS::RDS::DBCluster", "AWS::S3::Bucket")}

    assert len(holders) >= 4 and holders <= now.state["Resources"].keys()
    assert harm(then, vars(now)) == clashes(resources, now.resources) == []
    # CloudFormation refuses to give a custom resource another function.
    schema = now.id_of("MigrationSchema")
    assert resources[schema]["Properties"]["ServiceToken"] == now.resources[schema]["Properties"]["ServiceToken"]


def test_a_name_that_passes_to_another_resource_would_be_noticed(dev):
    moved = [dev.functions()["tool-get_asset"], next(iter(dev.of_type("ApiGateway::Resource")))]
    changed = {f"New{id}" if id in moved else id: each for id, each in dev.resources.items()}

    assert set(clashes(dev.resources, changed)) == {f"New{id} is made while {id} has its name" for id in moved}


def test_a_replacement_would_be_noticed(dev):
    changed = deepcopy({"state": dev.state, "app": dev.app})
    resources, (cluster, bucket, secret) = (
        changed["state"]["Resources"],
        map(dev.id_of, ("DatabaseCluster", "Web", "AdminToken")),
    )
    resources[cluster]["Properties"] |= {"KmsKeyId": "another", "BackupRetentionPeriod": 9}
    resources[secret]["Properties"]["GenerateSecretString"] = {}
    del resources[bucket]
    del changed["state"]["Outputs"][next(name for name, each in dev.state["Outputs"].items() if "Export" in each)]

    *replaced, export = harm(vars(dev), changed)
    assert replaced == [
        f"{cluster} is replaced for KmsKeyId",
        f"{bucket} is removed",
        f"{secret} is replaced for GenerateSecretString",
    ]
    assert export.endswith("is no longer exported")


def test_a_trial_leaves_nothing_and_has_nothing_costly(trial):
    policies = {
        each.get(name, "Delete")
        for each in trial.resources.values()
        for name in ("DeletionPolicy", "UpdateReplacePolicy")
    }
    cleared = trial.named("HousekeepingStep")

    assert policies == {"Delete"} and not trial.only("RDS::DBCluster")["DeletionProtection"]
    assert {*cleared["Buckets"], *cleared["VersionedBuckets"]} == set(trial.of_type("S3::Bucket"))
    assert cleared["SecretPrefix"] == trial.function("api")["Environment"]["Variables"]["SOURCE_SECRET_PREFIX"]
    assert all("LoggingConfig" in each["Properties"] for each in trial.of_type("Lambda::Function").values())
    assert not any(map(trial.of_type, ("EC2::NatGateway", "CloudWatch::Dashboard", "RDS::DBProxy")))
    assert routes_of(trial, trial.function("agent")["VpcConfig"]["SubnetIds"][0])[0]["InstanceId"]


def test_a_trial_s_nat_instance_keeps_its_image_and_the_deploy_waits_for_it(trial):
    (instance,) = trial.of_type("EC2::Instance").values()

    assert instance["Properties"]["ImageId"].startswith("resolve:ssm:")
    assert list(trial.state["Parameters"]) == ["BootstrapVersion"]
    assert instance["CreationPolicy"] == {"ResourceSignal": {"Timeout": "PT20M"}}
    assert any("DefaultRoute" in id for id in instance["DependsOn"])


@pytest.mark.parametrize(("failures", "exit_code"), [(0, 0), (19, 0), (20, 1)])
def test_the_nat_instance_tries_its_packages_again_and_says_how_its_boot_ended(trial, tmp_path, failures, exit_code):
    """The real script, with commands that only write down that they were called."""
    for command in ("dnf", "sleep", "systemctl", "iptables", "iptables-save", "tee", "sysctl", "cfn-signal"):
        (tmp_path / command).write_text(f'#!/bin/bash\necho {command} "$@" >> called\n')
        (tmp_path / command).chmod(0o755)
    with (tmp_path / "dnf").open("a") as dnf:
        dnf.write(f"(( $(/bin/grep --count ^dnf called) > {failures} ))\n")
    with (tmp_path / "tee").open("a") as tee:
        tee.write("/bin/cat\n")
    script = trial.only("EC2::Instance")["UserData"]["Fn::Base64"].replace("/opt/aws/bin/", "")
    subprocess.run(["/bin/bash", "-c", script], cwd=tmp_path, env={"PATH": str(tmp_path)})
    *called, signal = (tmp_path / "called").read_text().splitlines()

    assert signal.startswith("cfn-signal") and signal.endswith(f"-e {exit_code}")
    assert f"--resource {next(iter(trial.of_type('EC2::Instance')))} " in signal
    assert any("MASQUERADE" in line for line in called) == (exit_code == 0)


def test_nothing_collides_with_the_rest_of_an_account(stage):
    names = [
        *(
            each["Properties"]["ResponseHeadersPolicyConfig"]["Name"]
            for each in stage.of_type("CloudFront::ResponseHeadersPolicy").values()
        ),
        *(each["Properties"]["Name"] for each in stage.of_type("CloudFront::Function").values()),
        stage.only("CloudFront::OriginAccessControl")["OriginAccessControlConfig"]["Name"],
    ]
    assert len(names) == 7 and all(REGION in name for name in stage.resolve(names))
    assert not any("RoleName" in each["Properties"] for each in stage.of_type("IAM::Role").values())
    assert stage.of_type("ApiGateway::Account") == {}
    assert stage.id_of("HousekeepingStep") in next(iter(stage.of_type("ApiGateway::Stage").values()))["DependsOn"]
    for machine in stage.of_type("StepFunctions::StateMachine").values():
        (logs,) = machine["Properties"]["LoggingConfiguration"]["Destinations"]
        group = stage.resources[logs["CloudWatchLogsLogGroup"]["LogGroupArn"]["Fn::GetAtt"][0]]
        assert stage.resolve(group["Properties"]["LogGroupName"]).startswith("/aws/vendedlogs/")


def test_cloudfront_logs_only_where_it_can(dev):
    condition, _, otherwise = dev.only("CloudFront::Distribution")["DistributionConfig"]["Logging"]["Fn::If"]
    regions = json.dumps(dev.app["Conditions"][condition])
    assert (otherwise, "eu-west-1" in regions, "eu-south-1" in regions) == ("AWS::NoValue", True, False)


def test_a_throttled_function_is_a_503_that_says_when_to_come_back(dev):
    answers = {
        each["Properties"]["ResponseType"]: each["Properties"]
        for each in dev.of_type("ApiGateway::GatewayResponse").values()
    }
    for kind in ("INTEGRATION_FAILURE", "API_CONFIGURATION_ERROR"):
        assert (
            answers[kind]["StatusCode"] == "503"
            and "gatewayresponse.header.Retry-After" in answers[kind]["ResponseParameters"]
        )


def test_every_function_in_the_vpc_is_called_before_it_would_go_inactive(dev):
    called = json.loads(dev.named("KeepingActiveMachine")["DefinitionString"])["States"]["Functions"]["Result"]
    assert sorted(arn.rpartition(":")[2] for arn in called) == sorted(
        dev.function(name)["FunctionName"] if name.startswith("tool-") else f"{dev.functions()[name]}.Arn"
        for name in in_vpc(dev)
    )
    assert dev.named("KeepingActiveSchedule")["ScheduleExpression"] == "rate(5 days)"


def test_functions_have_a_route_out_and_the_database_has_none(stage):
    for name in in_vpc(stage):
        for subnet in stage.function(name)["VpcConfig"]["SubnetIds"]:
            (route,) = routes_of(stage, subnet)
            nat = stage.resolve(stage.resources[route["NatGatewayId"]]["Properties"])
            assert route["DestinationCidrBlock"] == "0.0.0.0/0"
            assert "GatewayId" in routes_of(stage, nat["SubnetId"])[0]
    assert [routes_of(stage, subnet) for subnet in stage.only("RDS::DBSubnetGroup")["SubnetIds"]] == [[], []]


def test_data_is_in_the_state_stack_encrypted_and_retained(stage):
    holders = (
        stage.of_type("RDS::DBCluster")
        | stage.of_type("S3::Bucket")
        | stage.of_type("RDS::DBInstance")
        | stage.of_type("RDS::DBSubnetGroup")
    )
    cluster = stage.only("RDS::DBCluster")

    assert all(
        id in stage.state["Resources"] and each["DeletionPolicy"] == "RetainExceptOnCreate"
        for id, each in holders.items()
    )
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
    functions = {name: stage.function(name) for name in in_vpc(stage)}
    users = {name: function["Environment"]["Variables"]["DB_USER"] for name, function in functions.items()}

    assert len({function["Role"] for function in functions.values()}) == len(functions)
    for tool in load_registry():
        role = "memory" if tool.scope == "memory" else "writer" if tool.writes else "reader"
        role = "investigating_reader" if tool.investigates else role
        assert users[f"tool-{tool.name}"] == f"assetpilot_{role}"
        actions = {
            a for each in stage.statements(functions[f"tool-{tool.name}"]["Role"]) for a in listed(each["Action"])
        }
        services = {action.partition(":")[0] for action in actions}
        # An investigation's first step asks whether there is a model, and so whether there is a key.
        assert services - ({"secretsmanager"} if tool.investigates else set()) == {"logs", "ec2", "rds-db"} | (
            {"writer": {"lambda"}, "investigating_reader": {"states"}}.get(role, set())
        )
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
    assert allowed(prod, "aws-marketplace:Subscribe", "*") == ["agent", "investigator"]


def test_new_code_waits_for_the_migration_and_nothing_is_seeded_unasked(stage):
    waiting = {name for name, id in stage.functions().items() if stage.waits_for(id, stage.id_of("MigrationSchema"))}

    assert waiting == set(in_vpc(stage)) - {"migrate"}
    assert stage.named("MigrationSchema")["Code"].startswith("core-")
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
    assert not any("ReservedConcurrentExecutions" in stage.function(name) for name in stage.functions())
    assert stage.function("stream")["Environment"]["Variables"]["AGENT_MAX_SHARED_STREAMS"] == "50"
    assert "LambdaAdapterLayerArm64:28" in str(stage.function("stream")["Layers"])
    assert "CustomErrorResponses" not in edge


def test_the_gateway_compresses_and_is_told_what_the_viewer_accepts(stage):
    gateway = stage.only("ApiGateway::RestApi")
    edge = stage.only("CloudFront::Distribution")["DistributionConfig"]
    to_api = [each for each in edge["CacheBehaviors"] if each["PathPattern"] != "/static/*"]
    caching_disabled = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
    all_viewer_except_host = "b689b0a8-53d0-40ab-baf2-68738e2966ac"

    assert (gateway["MinimumCompressionSize"], gateway["BinaryMediaTypes"]) == (4096, ["application/octet-stream"])
    assert {(each["CachePolicyId"], each["OriginRequestPolicyId"]) for each in to_api} == {
        (caching_disabled, all_viewer_except_host)
    }


@pytest.mark.parametrize(
    ("name", "map_state", "at_once"), [("Runs", "Each call, in order", 1), ("InvestigationsMachine", "GENERATE", 4)]
)
def test_every_task_retries_with_jitter(stage, name, map_state, at_once):
    machine = stage.named(name)
    states = json.loads(machine["DefinitionString"])["States"]
    calls = states[map_state]
    tasks = [state for state in (states | calls["ItemProcessor"]["States"]).values() if state["Type"] == "Task"]

    assert {task["Retry"][-1]["JitterStrategy"] for task in tasks} == {"FULL"}
    for waking in (task["Retry"][-2] for task in tasks):
        assert "Lambda.ResourceNotReadyException" in waking["ErrorEquals"]
        assert waking["MaxAttempts"] * waking["MaxDelaySeconds"] / 2 >= 600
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
    assert "EngineVersion" not in templates.only("RDS::DBCluster")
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
        ({"domain_name": "assets.example.com"}, "certificate_arn"),
        (
            {"domain_name": "a.example", "certificate_arn": "arn:aws:acm:eu-west-1:123456789012:certificate/1"},
            "us-east-1",
        ),
        ({"nat": "false"}, "vpc_endpoints"),
        ({"nat": "false", "vpc_endpoints": "true", "cognito": "true"}, "provider=anthropic, cognito"),
        ({"cognito": "true", "OIDC_ISSUER": "https://id.example", "OIDC_AUDIENCE": "a"}, "cognito sets"),
        ({"tags": "team"}, "key=value"),
        ({"egress_ports": "8443,web"}, "egress_ports"),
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
        *("/api/calendar.ics", "/api/*", "/mcp", "/healthz", "/ping"),
        *("/invocations", "/invocations/*", "/openapi.json", "/.well-known/*"),
    ]
    assert not any(each["Compress"] for each in to_api) and not is_api[page["TargetOriginId"]]
    assert f"default-src 'self'; connect-src 'self' https://{stage.id_of('Uploads')}.s3." in str(headers)
    assert len([each for each in stage.resources.values() if each["Type"] == "Custom::CDKBucketDeployment"]) == 2
