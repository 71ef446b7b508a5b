"""The deployment's options, as typed properties or from CDK context."""

import os
import platform
import re
from collections.abc import Mapping
from email.utils import parseaddr
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.validation import explained
from assetpilot.settings import TELEMETRY_SERVERS, Settings, is_safe_url

# These are secrets, which a template would show, or are decided by the deployment itself.
_RESERVED = re.compile(
    r".*_(KEY|TOKEN)|(DATABASE|REDIS|SMTP)_URL|MAIL_TRANSPORT|ASSETPILOT_(SECRET_.*|HOME|URL|PUBLIC_DEMO|CLIENT_ADDRESS_HEADER)|AGENT_(STREAM_SECONDS|MAX_SHARED_STREAMS|HOST_TOOLS)"
)
_UNRESOLVED = r"\$\{Token\[.+"
"""A value that another construct gives, and that CloudFormation fills in."""
_SECRET_ARN = explained(
    rf"^(arn:[\w-]+:secretsmanager:.+-\w{{6}}|{_UNRESOLVED})$",
    "Give the secret's full ARN, with the six characters at its end",
)
_SET_BY_COGNITO = {"OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_AUDIENCE", "OIDC_ROLE_CLAIM", "OIDC_TOKEN_ORIGIN"}


def _items(given: object) -> object:
    return str(given).replace(",", " ").split() if isinstance(given, str | int) else given


def _pairs(given: object) -> object:
    if not isinstance(given, str):
        return given
    if not all("=" in pair for pair in given.split(",")):
        raise PydanticCustomError("pairs", "List key=value pairs, separated by commas")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given.split(","))}


Port = Annotated[int, Field(ge=1, le=65535)]
_CALLBACK = explained(
    r"^(https://|http://(localhost|127\.0\.0\.1)[:/])", "Start it with https://. Only localhost may use http://"
)
_PREFIX = explained(r"^[A-Za-z][A-Za-z0-9-]{0,29}$", "Use up to 30 letters, digits and dashes, starting with a letter")
_VPC_ID = explained(r"^vpc-[0-9a-f]+$", "Give a VPC's id, such as vpc-0a1b2c3d")
_EMAIL = explained(r"^[^@\s]+@[^@\s]+$", "Give one address, such as ops@example.com")
_ALL_OR_NO_STAR = explained(r"^(\*|[^*]+)$", "Use * alone, or not at all")
_HOST_NAME = explained(r"^([a-z0-9-]+\.)+[a-z0-9-]+$", "Give a host name in small letters, such as assets.example.com")
_CERTIFICATE = explained(rf"^(arn:aws:acm:us-east-1:.+|{_UNRESOLVED})$", "Give the ARN of a certificate in us-east-1")
_WEB_ACL = explained(
    rf"^(arn:aws:wafv2:us-east-1:\d+:global/.+|{_UNRESOLVED})$", "Give the ARN of a global web ACL in us-east-1"
)
_ZONE_ID = explained(rf"^(Z[A-Z0-9]+|{_UNRESOLVED})$", "Give a hosted zone's id, which starts with Z")
_KEY = explained(rf"^(new|arn:[\w-]+:kms:.+:key/.+|{_UNRESOLVED})$", "Give new, or a key's ARN")
_POLICY = explained(r"^(arn:[\w-]+:iam::.+|[\w+=,.@/-]+)$", "Give a policy's name or ARN")
_SETTING = explained(r"^[A-Z0-9_]+$", "Write a setting's name in capitals, digits and underscores")
CallbackUrl = Annotated[str, Field(pattern=_CALLBACK)]


class _GivenSettings(Settings):
    """Checks the given values alone, and not the deployer's own environment."""

    @classmethod
    def found_in_environment(cls) -> dict[str, str]:
        return {}


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    stage: Literal["trial", "dev", "prod", "local"] = Field(
        "dev", validation_alias=AliasChoices("stage", "env"), description="`local` is only for `make smoke`"
    )
    name: str = Field("AssetPilot", pattern=_PREFIX, description="The prefix of the stacks' names")
    provider: Literal["anthropic", "bedrock", "none"] = Field(
        "anthropic",
        validation_alias=AliasChoices("provider", "AGENT_PROVIDER"),
        description="Where the model runs. Bedrock is reached through IAM",
    )
    vpc_id: str | None = Field(None, pattern=_VPC_ID, description="[Your own VPC](#network)")
    snapshot: str | None = Field(
        None, description="The cluster snapshot to [restore](../platform-team.md#restore-a-backup)"
    )
    max_capacity: int = Field(8, ge=1, le=256, description="The most Aurora capacity units")
    max_streams: int = Field(
        50,
        ge=0,
        description="The most open streams; 0 is no cap."
        " Each takes one of the account's concurrent functions, of which a new account may have only ten",
    )
    reserve_streams: bool = Field(False, description="Also reserves that many functions with Lambda")
    deletion_protection: bool | None = Field(None, description="Protects the cluster. By default it is on in `prod`")
    read_account: bool = Field(
        False, description="Lets a [live source](sources.md#live-sources) of type `aws` list this account's resources"
    )
    seed_demo: bool = Field(False, description="Loads the demo, only into an empty database")
    public_demo: bool = Field(
        False, description="Lets [visitors](access.md#a-public-demo) in, only while the inventory is the demo"
    )
    alarm_email: str | None = Field(None, pattern=_EMAIL, description="An address to subscribe to the alarms' topic")
    mcp_token_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `MCP_TOKEN`"
    )
    redis_url_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `REDIS_URL`"
    )
    prometheus_token_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `PROMETHEUS_TOKEN`"
    )
    loki_token_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `LOKI_TOKEN`"
    )
    jaeger_token_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `JAEGER_TOKEN`"
    )
    tempo_token_secret: str | None = Field(
        None, pattern=_SECRET_ARN, description="The full ARN of a secret that holds `TEMPO_TOKEN`"
    )
    alarm_prefix: str | None = Field(
        None,
        pattern=_ALL_OR_NO_STAR,
        description="CloudWatch alarms whose names begin so open [incidents](incidents.md). `*` is all of them",
    )
    slack_secret: str | None = Field(
        None,
        pattern=_SECRET_ARN,
        description="The full ARN of a secret that holds the [Slack app's](slack.md) token and signing secret",
    )
    database_url: str | None = Field(None, description="The database of the stage `local`")
    database_access: bool = Field(False, description="Lets people [read the database](#reading-the-database)")
    cognito: bool = Field(False, description="Makes a user pool for [single sign-on](#single-sign-on)")
    mcp_callback_urls: Annotated[list[CallbackUrl], BeforeValidator(_items)] = Field(
        [], description="The callback addresses of MCP clients that sign in through Cognito, separated by commas"
    )
    domain_name: str | None = Field(
        None, pattern=_HOST_NAME, description="Your own host name. It needs `certificate_arn`"
    )
    # CloudFront takes these two from us-east-1 alone.
    certificate_arn: str | None = Field(
        None,
        pattern=_CERTIFICATE,
        description="A certificate for that name, in us-east-1",
    )
    web_acl_arn: str | None = Field(
        None,
        pattern=_WEB_ACL,
        description="A CloudFront web ACL of your own, in us-east-1",
    )
    hosted_zone_id: str | None = Field(
        None,
        pattern=_ZONE_ID,
        description="The deploy adds the DNS records to this zone. Without it, point the name at CloudFront yourself",
    )
    waf: bool = Field(False, description="Puts a [firewall](#firewall) on the API")
    kms_key: str | None = Field(
        None,
        pattern=_KEY,
        description="`new`, or the ARN of [your own key](#encryption)",
    )
    tags: Annotated[dict[str, str], BeforeValidator(_pairs)] = Field(
        {}, description="For every resource that takes them, as `team=it,owner=ops`"
    )
    permissions_boundary: str | None = Field(
        None, pattern=_POLICY, description="A policy's name or ARN, for every role"
    )
    vpc_endpoints: bool = Field(False, description="Adds an endpoint for each AWS service that the functions call")
    nat: bool = Field(True, description="`false` leaves the VPC with no way to the internet")
    redis_port: Port = Field(6379, description="The port that functions may use to reach Redis")
    egress_ports: Annotated[list[Port], BeforeValidator(_items)] = Field(
        [], description="More ports for webhooks and sources, separated by commas"
    )
    settings: dict[Annotated[str, Field(pattern=_SETTING)], str] = Field(
        {}, description="Any [settings](settings.md). On the command line, give each by its own name"
    )

    @property
    def prod(self) -> bool:
        return self.stage == "prod"

    @property
    def trial(self) -> bool:
        return self.stage == "trial"

    @property
    def protects_cluster(self) -> bool:
        return self.prod if self.deletion_protection is None else self.deletion_protection

    @property
    def other_ports(self) -> list[int]:
        """Where functions may connect, besides HTTPS."""
        settings = self.product_settings
        servers = (getattr(settings, f"{name}_url") for name in TELEMETRY_SERVERS)
        addresses = map(urlsplit, filter(None, (*servers, settings.anthropic_base_url, settings.oidc_issuer)))
        ports = {each.port or (80 if each.scheme == "http" else 443) for each in addresses} | {*self.egress_ports}
        return sorted((ports | ({self.redis_port} if self.redis_url_secret else set())) - {443})

    @property
    def cloudwatch_log_groups(self) -> list[str]:
        return [each for each in self.product_settings.log_group_patterns if not each.startswith("loki:")]

    @property
    def reads_cloudwatch_metrics(self) -> bool:
        return any(each.startswith(("cloudwatch:", "*")) for each in self.product_settings.metric_patterns)

    @property
    def reads_xray(self) -> bool:
        return any(each.startswith("xray:") for each in self.product_settings.trace_patterns)

    @property
    def token_secrets(self) -> dict[str, str]:
        """The ARN for each server of metrics, logs or traces that has one."""
        return {name: arn for name in TELEMETRY_SERVERS if (arn := getattr(self, f"{name}_token_secret"))}

    @property
    def local(self) -> bool:
        return self.stage == "local"

    @property
    def processor(self) -> str:
        """An emulator runs the functions on this machine."""
        return platform.machine() if self.local else "aarch64"

    @property
    def prefix(self) -> str:
        return f"{self.name}-{self.stage}"

    @property
    def state_stack(self) -> str:
        return f"{self.prefix}-State"

    @property
    def app_stack(self) -> str:
        return f"{self.prefix}-App"

    @property
    def source_secrets(self) -> str:
        """How the names of live sources' secrets begin."""
        return f"{self.prefix}/sources/"

    @property
    def mail_sender(self) -> str:
        return parseaddr(self.product_settings.mail_from or "")[1]

    @property
    def product_settings(self) -> Settings:
        return _GivenSettings(**{name.lower(): value for name, value in self.settings.items()})

    def _needs_internet(self) -> str:
        settings = self.product_settings
        needs = {
            "provider=anthropic": self.provider == "anthropic",
            "slack_secret": self.slack_secret,
            "cognito": self.cognito,
            "OIDC_ISSUER": settings.oidc_issuer,
            "read_account": self.read_account,
        }
        return ", ".join(name for name, given in needs.items() if given)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if reserved := next(filter(_RESERVED.fullmatch, self.settings), None):
            raise PydanticCustomError(
                "reserved", "{name} cannot be set here. See docs/reference/deploy-options.md", {"name": reserved}
            )
        outside = self._needs_internet()
        emulated = (self.vpc_id, self.snapshot, self.cognito, self.domain_name, self.waf, self.database_access)
        faults = {
            "database_url goes with the stage local, and only with it": self.local != bool(self.database_url),
            "The stage local has no network or database": self.local and any(emulated),
            "public_demo needs seed_demo": self.public_demo and not self.seed_demo,
            "reserve_streams needs max_streams": self.reserve_streams and not self.max_streams,
            "domain_name and certificate_arn go together": bool(self.domain_name) != bool(self.certificate_arn),
            "hosted_zone_id needs domain_name": self.hosted_zone_id and not self.domain_name,
            "mcp_callback_urls needs cognito": self.mcp_callback_urls and not self.cognito,
            "cognito sets the OIDC issuer, client and claim": self.cognito and _SET_BY_COGNITO & set(self.settings),
            "A trial can always be deleted, so it has no deletion_protection": self.trial and self.deletion_protection,
            "With vpc_id, that VPC's routes decide the way out. Leave nat out": self.vpc_id and not self.nat,
            "nat=false needs vpc_endpoints": not (self.nat or self.vpc_endpoints),
            f"nat=false leaves no way to the internet, which is needed for {outside}": outside and not self.nat,
        }
        for name in self.token_secrets:
            url = getattr(self.product_settings, f"{name}_url")
            unencrypted = (
                f"The token in {name}_token_secret would be sent unencrypted. Give {name.upper()}_URL as https://"
            )
            faults[unencrypted] = url and not is_safe_url(url)
        if fault := next((message for message, applies in faults.items() if applies), None):
            raise PydanticCustomError("conflict", "{fault}", {"fault": fault})
        return self


def read_config(context: Mapping[str, Any]) -> Config:
    """A key in capitals is one of the product's settings. The CDK's own keys all have punctuation."""
    ours = {key: value for key, value in context.items() if re.fullmatch(r"\w+", key)}
    settings = {key: str(ours.pop(key)) for key in list(ours) if key.isupper() and key != "AGENT_PROVIDER"}
    if plugins := os.environ.get("ASSETPILOT_PLUGINS"):
        settings.setdefault("ASSETPILOT_PLUGINS", plugins)
    if "settings" in ours:
        raise AssetPilotError("invalid_input", "Give each setting a key of its own, such as AGENT_MODEL.")
    return validated(Config, ours | {"settings": settings})
