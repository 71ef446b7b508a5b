"""What the stacks set up for Bedrock, for the logs of other regions, and for MCP clients of Cognito."""

import pytest

from tests.support.aws.templates import ACCOUNT, REGION, UNSTAGED, Templates

pytestmark = pytest.mark.xdist_group("templates")

HAIKU = "anthropic.claude-haiku-4-5-20251001-v1:0"


@pytest.fixture(scope="module")
def stacks(tmp_path_factory):
    context = {"provider": "bedrock", "cognito": "true", "mcp_callback_urls": "http://localhost:33418/callback"}
    settings = {"AGENT_MODEL": "eu.anthropic.claude-haiku-4-5", "INVESTIGATION_LOG_GROUPS": "/prod/*"}
    settings["ASSETPILOT_CURRENCY"] = "EUR"
    return Templates(tmp_path_factory.mktemp("outside"), UNSTAGED | context | settings)


def test_the_model_may_be_reached_only_through_the_profile_that_is_called(stacks):
    profile = f"arn:aws:bedrock:{REGION}:{ACCOUNT}:inference-profile/eu.{HAIKU}"
    statements = stacks.statements(stacks.function("investigator")["Role"])

    assert {each["Resource"]: each.get("Condition") for each in statements if "bedrock:" in str(each["Action"])} == {
        profile: None,
        f"arn:aws:bedrock:*::foundation-model/{HAIKU}": {"StringEquals": {"bedrock:InferenceProfileArn": profile}},
    }


@pytest.mark.parametrize("name", ["api", "mcp", "importer", "worker", "finisher", "tool-report_assets"])
def test_the_currency_reaches_each_function_that_reads_amounts(stacks, name):
    assert stacks.function(name)["Environment"]["Variables"]["ASSETPILOT_CURRENCY"] == "EUR"


def test_the_allowed_log_groups_may_be_read_in_any_region(stacks):
    role = stacks.function("investigator")["Role"]
    groups = (f"arn:aws:logs:ap-south-1:{ACCOUNT}:log-group:{name}:*" for name in ("/prod/web", "/other"))

    assert [stacks.allows(role, "logs:FilterLogEvents", group) for group in groups] == [True, False]


def test_the_pool_knows_the_resource_that_an_mcp_client_asks_for(stacks):
    resource = stacks.resolve(stacks.app["Outputs"]["McpUrl"]["Value"])
    variables = stacks.function("api")["Environment"]["Variables"]

    assert stacks.only("Cognito::UserPoolResourceServer")["Identifier"] == resource
    assert (variables["OIDC_AUDIENCE"].split(",")[1], variables["OIDC_ASSUME_PKCE"]) == (resource, "1")
