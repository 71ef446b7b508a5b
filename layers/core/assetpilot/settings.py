"""Every setting, read from the environment. The manual's table is made from the descriptions."""

import os
import re
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from assetpilot.domain import log_groups, metric_series, trace_services
from assetpilot.domain.caller import EVERYONE, Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.money import Currency
from assetpilot.domain.validation import in_words

Dollars = Annotated[float, Field(ge=0, le=1e9)]
DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM3-3B"
_ROLES = "A role is employee, viewer, operator or admin, and * can only be given employee"
OLLAMA_URL = "http://127.0.0.1:11434/v1"
TELEMETRY_SERVERS = ("prometheus", "loki", "jaeger", "tempo")
"""Each has the settings NAME_URL, NAME_TOKEN and NAME_TENANT."""


class FromEnvironment(BaseModel):
    """A field that is not given is read from the variable of its name, in any case. An empty one counts as unset.

    pydantic-settings does the same, but loads asyncio and argparse, which every command and function would wait for.
    """

    model_config = ConfigDict(extra="forbid", validate_default=True, defer_build=True)
    variable_prefix: ClassVar[str] = ""

    def __init__(self, **given: Any) -> None:
        super().__init__(**self.found_in_environment() | given)

    @classmethod
    def from_environment(cls) -> Self:
        """With nothing given. A type checker would ask the constructor for each required field."""
        return cls()

    @classmethod
    def found_in_environment(cls) -> dict[str, str]:
        variables = {name.lower(): value for name, value in os.environ.items() if value}
        fields = {cls.variable_prefix.lower() + field: field for field in cls.model_fields}
        return {field: variables[name] for name, field in fields.items() if name in variables}


class Settings(FromEnvironment):
    model_config = ConfigDict(frozen=True)

    assetpilot_home: Path | None = Field(
        None, description="Where the embedded PostgreSQL keeps its data. By default the user's data directory"
    )
    assetpilot_timezone: ZoneInfo | None = Field(None, description='Decides what "today" is. By default UTC')
    assetpilot_currency: Currency | None = Field(
        None, description="The ISO 4217 code of amounts that name no currency, such as `EUR`"
    )
    assetpilot_now: datetime | None = Field(None, description="Freezes the inventory's clock at this time")
    database_url: SecretStr | None = Field(
        None, description="Any PostgreSQL 17 with `pg_trgm`. `sslmode` and `sslrootcert` work as in libpq"
    )
    database_pool_size: int = Field(10, ge=2, description="Connections per process")
    cors_origins: str = Field("", description="Origins whose pages may call the API, separated by commas")

    assetpilot_url: str | None = Field(
        None, description="The server that commands use. It may have a path. https, or http on loopback"
    )
    assetpilot_token: SecretStr | None = Field(None, description="A token or a JWT for that server")
    assetpilot_require_token: bool = Field(False, description="Require tokens on loopback too")
    assetpilot_public_demo: bool = Field(False, description="Let visitors in. It requires a token for everything else")
    assetpilot_client_address_header: str | None = Field(
        None, description="The header that holds the client's address, in place of the connection's"
    )
    oidc_issuer: str | None = Field(None, description="Exactly as in the JWT's `iss`. https, or http on loopback")
    oidc_client_id: str | None = Field(None, description="The public client that the web UI signs in through")
    oidc_audience: str | None = Field(
        None, validate_default=True, description="The accepted audiences besides that client, separated by commas"
    )
    oidc_scopes: str = Field("openid email profile", description="What the web UI and MCP clients ask the issuer for")
    oidc_token_origin: str = Field("", description="The origin of the issuer's token endpoint, if it is another")
    oidc_assume_pkce: bool = Field(
        False, description="[Tell MCP clients](mcp.md#signing-in) that the issuer takes S256, though it does not say so"
    )
    oidc_role_claim: str = Field("roles", description="A claim, or a dotted path to one, that holds a string or a list")
    oidc_role_map: str = Field(
        "", description="`group=role,…`, and `*=employee` for all others. Without it, each role stands for itself"
    )

    mcp_allow_writes: bool | None = Field(
        None, description="Unset, [MCP](mcp.md) writes are on over stdio and off over HTTP"
    )
    mcp_token: SecretStr | None = Field(None, description="One more bearer token, for `/mcp` alone")
    mcp_toolsets: str = Field("", description="The [toolsets](tools.md) that MCP lists. By default all")
    mcp_allowed_hosts: str = Field("", description="More host names that `/mcp` answers to")

    agent_provider: Literal["anthropic", "bedrock", "openai", "local"] = Field(
        "anthropic", description="See [Models](models.md)"
    )
    agent_tool_protocol: Literal["native", "react"] = Field(
        "native", description="`react` is for models that have no tool calls"
    )
    agent_profile: Literal["standard", "small", "coached"] | None = Field(
        None, description="How much the model [is told](models.md#small-models). By default it suits the model"
    )
    assetpilot_llama_server: Path | None = Field(
        None,
        description="Your own `llama-server` for a [local model](models.md#a-model-on-your-machine)",
    )
    agent_host_tools: bool = Field(False, description="Offer the [host tools](host-tools.md)")
    assetpilot_plugins: Path | None = Field(None, description="A folder of [plugins](plugins.md)")
    openai_api_key: SecretStr | None = Field(None, description="Sent only when `OPENAI_BASE_URL` is set")
    openai_base_url: str | None = Field(None, description="Any OpenAI-compatible server. By default a local Ollama")
    anthropic_api_key: SecretStr | None = Field(None, description="The server's key")
    anthropic_base_url: str | None = Field(None, description="Another address for Anthropic's API")
    agent_model: str = Field("claude-opus-5-5", description="Each [provider](models.md) has its own default")
    agent_effort: Literal["low", "medium", "high", "xhigh", "max"] = Field(
        "medium", description="How long Claude thinks"
    )
    agent_max_tokens: int = Field(64_000, ge=1, description="Output tokens per model turn")
    agent_context_tokens: int | None = Field(
        None,
        ge=2048,
        le=10**7,
        description="A conversation is [shortened](agent.md#conversations) to fit this. 128,000; `local` 16,384",
    )
    agent_temperature: float | None = Field(
        None, ge=0, le=2, description="For `openai`, where the server has the default, and `local`, where it is 0"
    )
    agent_timeout_seconds: float | None = Field(
        None, gt=0, le=86_400, description="How long a model may be silent. Claude 120, `openai` 300, `local` 1,800"
    )
    agent_max_tool_iterations: int = Field(8, ge=1, le=100, description="Model turns per run")
    agent_max_attempts: int = Field(5, ge=1, le=20, description="Attempts at a model turn")
    agent_retry_seconds: float = Field(1, ge=0, le=60, description="The first backoff, which doubles")
    agent_lease_seconds: float = Field(10, ge=0.1, le=600, description="How long a dead process keeps its runs")
    agent_replay_speed: float = Field(1, gt=0, description="Scales a replay's pace")
    agent_rate_limit: int = Field(
        10, ge=1, description="Runs started per caller and minute; and as many investigations"
    )
    agent_stream_rate_limit: int = Field(30, ge=1, description="Streams opened per caller and minute")
    agent_stream_seconds: float = Field(3600, gt=0, description="After this a stream closes, and the client resumes it")
    agent_max_streams: int = Field(1000, ge=1, description="Open streams per process; then 503")
    agent_max_shared_streams: int | None = Field(
        None, ge=1, le=10**6, description="Open streams over all processes; then 503"
    )
    agent_approval_threshold: int = Field(
        5, ge=0, description="Changed records past which a model needs [approval](approval.md). 0 means every write"
    )
    agent_self_approval: bool = Field(True, description="0 requires a second operator")
    agent_max_cost_usd: Dollars = Field(2, description="The [cost cap](agent.md#cost) of a run")
    agent_daily_cost_usd: Dollars = Field(50, description="The cost cap of a day")
    agent_employee_daily_cost_usd: Dollars = Field(1, description="The cost cap of one employee's day")
    agent_input_price_usd: Dollars | None = Field(None, description="Per million tokens, in place of the list price")
    agent_output_price_usd: Dollars | None = Field(None, description="Likewise, for output")

    investigation_log_groups: str = Field(
        "", description="The [log groups](logs.md) that may be read: names, or prefixes with a `*`"
    )
    investigation_metrics: str = Field(
        "", description="The [series](investigations.md#metrics) that may be read, such as `cloudwatch:AWS/*`"
    )
    prometheus_url: str | None = Field(None, description="Where `prometheus:` series are read")
    prometheus_token: SecretStr | None = Field(None, description="Its bearer token. It needs https, or loopback")
    prometheus_tenant: str | None = Field(None, description="Its tenant, sent as `X-Scope-OrgID`")
    loki_url: str | None = Field(None, description="Where `loki:` log groups are read")
    loki_token: SecretStr | None = Field(None, description="Its bearer token. It needs https, or loopback")
    loki_tenant: str | None = Field(None, description="Its tenant, sent as `X-Scope-OrgID`")
    investigation_traces: str = Field(
        "",
        description="The services whose [traces](traces.md) may be read, such as `jaeger:*`, `tempo:pay*` or `xray:*`",
    )
    jaeger_url: str | None = Field(None, description="Where `jaeger:` traces are read: the address of Jaeger's UI")
    jaeger_token: SecretStr | None = Field(None, description="Its bearer token. It needs https, or loopback")
    jaeger_tenant: str | None = Field(None, description="Its tenant, sent as `X-Tenant`")
    tempo_url: str | None = Field(None, description="Where `tempo:` traces are read")
    tempo_token: SecretStr | None = Field(None, description="Its bearer token. It needs https, or loopback")
    tempo_tenant: str | None = Field(None, description="Its tenant, sent as `X-Scope-OrgID`")
    investigation_max_cost_usd: Dollars = Field(2, description="The largest budget of a job")
    investigation_max_model_calls: int = Field(60, ge=0, le=10**6, description="Per job")
    investigation_max_queries: int = Field(
        500, ge=0, le=10**6, description="Requests for logs, metrics and traces per job"
    )
    # A Lambda function lasts 900 seconds at most, and must still store its result.
    investigation_seconds: float = Field(600, gt=0, le=840, description="A job's deadline")
    investigation_diver_tools: str = Field("", description="More tools for divers, each as `module:factory`")
    incident_quiet_seconds: float = Field(
        5, ge=0, le=120, description="An incident is investigated once no new alert has joined it for this long"
    )
    incident_investigations_per_hour: int = Field(
        20, ge=0, le=10**6, description="How many investigations may start by themselves in an hour"
    )
    incident_daily_cost_usd: Dollars = Field(
        5, description="What those may spend on the model in a day. Past it, they go by rules"
    )
    investigation_max_jobs: int = Field(32, ge=1, description="Jobs at once; then 429")
    investigation_result_streams: str = Field(
        "assetpilot:*", description="The Redis streams that an [invocation](phase-protocol.md) may name"
    )
    redis_url: SecretStr | None = Field(None, description="Where invocations' results are appended")
    assetpilot_commit: str | None = Field(None, description="The commit that those results name")

    reminder_hour: int = Field(
        8, ge=0, le=23, description="From this hour on, a day's [reminders](notifications.md) go out"
    )
    reminder_repeat_days: int = Field(7, ge=1, le=3650, description="How long before a reminder is sent again")
    mail_from: str | None = Field(None, description="The sender of email, as an address or as `Name <address>`")
    smtp_url: SecretStr | None = Field(
        None, description="`smtp://user:password@host:587`, or `smtps://` for TLS from the first byte"
    )
    mail_transport: Literal["smtp", "ses"] = Field("smtp", description="A deployment in AWS always uses `ses`")
    slack_bot_token: SecretStr | None = Field(None, description="The [Slack app](slack.md)'s `xoxb-` token")
    slack_app_token: SecretStr | None = Field(None, description="Its `xapp-` token. With it, `serve` uses Socket Mode")
    slack_roles: str = Field(
        "", description="`id=role,…` for Slack users or user groups, and `*=employee` for all others"
    )
    slack_api_url: str = Field("https://slack.com/api/", description="Another address for Slack's API")

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: SecretStr | None) -> SecretStr | None:
        shape = r"smtps?://([^\s/?#@]+@)?([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?|smtp://[\w.-]+(:\d{1,5})?/?\?tls=off"
        if url and not re.fullmatch(shape, url.get_secret_value()):
            message = "Give smtp://user:password@host:587 with the password percent-encoded. ?tls=off takes no password"
            raise PydanticCustomError("url", message)
        return url

    @field_validator("slack_roles")
    @classmethod
    def _slack_ids(cls, pairs: str) -> str:
        if not all(re.fullmatch(r"[UWS][A-Z0-9]+|\*", id) and _may_have(id, role) for id, role in _role_pairs(pairs)):
            raise PydanticCustomError("roles", f"List id=role pairs, such as U024BE7LH=operator. {_ROLES}")
        return pairs

    @field_validator("investigation_log_groups")
    @classmethod
    def _group_patterns(cls, patterns: str) -> str:
        if not all(re.fullmatch(log_groups.PATTERN, each) for each in _listed(patterns)):
            raise PydanticCustomError("groups", "List log groups by name, or by a prefix and a *")
        return patterns

    @field_validator("investigation_metrics")
    @classmethod
    def _metric_patterns(cls, patterns: str) -> str:
        if not all(re.fullmatch(metric_series.PATTERN, each) for each in _listed(patterns)):
            raise PydanticCustomError("metrics", "List series such as cloudwatch:AWS/Lambda/* or prometheus:up")
        return patterns

    @field_validator("investigation_traces")
    @classmethod
    def _trace_patterns(cls, patterns: str) -> str:
        if not all(re.fullmatch(trace_services.PATTERN, each) for each in _listed(patterns)):
            raise PydanticCustomError("traces", "List services such as jaeger:checkout, tempo:pay* or xray:*")
        return patterns

    @field_validator(*(f"{name}_url" for name in TELEMETRY_SERVERS))
    @classmethod
    def _telemetry_server(cls, url: str | None) -> str | None:
        if url and (not is_safe_url(re.sub("^http:", "https:", url)) or re.search(r"[?#]", url)):
            raise PydanticCustomError("url", "Give an http:// or https:// URL with no user name or query")
        return url

    @field_validator(*(f"{name}_token" for name in TELEMETRY_SERVERS))
    @classmethod
    def _token_in_private(cls, token: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        address = str(info.field_name).replace("_token", "_url")
        if token and (url := info.data.get(address)) and not is_safe_url(url):
            message = "It would be sent unencrypted. Give {address} as https://"
            raise PydanticCustomError("url", message, {"address": address.upper()})
        return cls._sendable_token(token)

    @field_validator(*(f"{name}_tenant" for name in TELEMETRY_SERVERS))
    @classmethod
    def _sendable_tenant(cls, tenant: str | None) -> str | None:
        if tenant and not re.fullmatch(r"[!-~]+", tenant):
            raise PydanticCustomError("tenant", "Give a tenant's id, in ASCII and with no spaces")
        return tenant

    @field_validator("cors_origins", "oidc_token_origin")
    @classmethod
    def _whole_origins(cls, origins: str) -> str:
        if not all(re.fullmatch(r"https?://[^/*;']+/?", origin) for origin in _listed(origins)):
            raise PydanticCustomError("origin", "List whole origins, such as http://localhost:5173, with no *")
        return origins

    @field_validator("assetpilot_url", "oidc_issuer", "slack_api_url")
    @classmethod
    def _safe_base_url(cls, url: str | None) -> str | None:
        if url and (not is_safe_url(url) or re.search(r"[?#]", url)):
            message = "Give an https:// URL with no user name or query. Plain http:// is only for loopback"
            raise PydanticCustomError("url", message)
        return url

    @field_validator("openai_base_url")
    @classmethod
    def _usable_model_url(cls, url: str | None, info: ValidationInfo) -> str | None:
        # Other programs read this variable too, so it is not ours to refuse unless we use it.
        if not url or info.data.get("agent_provider") != "openai":
            return url
        if not is_safe_url(re.sub("^http:", "https:", url)) or re.search(r"[?#]", url):
            raise PydanticCustomError("url", "Give an http:// or https:// URL with no user name or query")
        if info.data.get("openai_api_key") and not is_safe_url(url):
            raise PydanticCustomError("url", "OPENAI_API_KEY would travel unencrypted. Use https://, or unset the key")
        return url

    @field_validator("openai_api_key")
    @classmethod
    def _sendable_model_key(cls, key: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        return cls._sendable_token(key) if info.data.get("agent_provider") == "openai" else key

    @field_validator("assetpilot_token", "mcp_token", "slack_bot_token", "slack_app_token")
    @classmethod
    def _sendable_token(cls, token: SecretStr | None) -> SecretStr | None:
        # The HTTP library would quote a malformed header in its error.
        if token and not re.fullmatch(r"\s*[!-~]+\s*", token.get_secret_value()):
            raise PydanticCustomError("token", "It holds characters that no token has")
        return token and SecretStr(token.get_secret_value().strip())

    @field_validator("assetpilot_client_address_header")
    @classmethod
    def _trustworthy_header(cls, name: str | None) -> str | None:
        if name and (name.lower() == "x-forwarded-for" or not re.fullmatch(r"[A-Za-z0-9_-]+", name)):
            message = "Name a header that your proxy overwrites. X-Forwarded-For keeps what the client sent"
            raise PydanticCustomError("header", message)
        return name

    @field_validator("oidc_client_id")
    @classmethod
    def _client_of_issuer(cls, client: str | None, info: ValidationInfo) -> str | None:
        if client and not info.data.get("oidc_issuer", "refused already"):
            raise PydanticCustomError("missing", "It needs OIDC_ISSUER")
        return client

    @field_validator("oidc_audience")
    @classmethod
    def _audience_with_issuer(cls, audience: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("oidc_issuer") and not (_listed(audience or "") or info.data.get("oidc_client_id")):
            message = "OIDC_ISSUER needs this or OIDC_CLIENT_ID, or tokens meant for other apps would pass"
            raise PydanticCustomError("missing", message)
        return audience

    @field_validator("oidc_role_map")
    @classmethod
    def _known_roles(cls, pairs: str) -> str:
        if not all(group and _may_have(group, role) for group, role in _role_pairs(pairs)):
            raise PydanticCustomError("roles", f"List group=role pairs. {_ROLES}")
        return pairs

    @property
    def local_model(self) -> str:
        return self.agent_model if "agent_model" in self.model_fields_set else DEFAULT_LOCAL_MODEL

    @property
    def home(self) -> Path:
        import platformdirs  # No Lambda function has a home, or this library.

        return (self.assetpilot_home or platformdirs.user_data_path("assetpilot")).expanduser()

    @property
    def requires_token(self) -> bool:
        """A public demo does too, or its visitors would be the local admin."""
        return self.assetpilot_require_token or self.assetpilot_public_demo

    @property
    def openai_url(self) -> str:
        return self.openai_base_url or OLLAMA_URL

    @property
    def model_is_on_this_machine(self) -> bool:
        if self.agent_provider == "openai":
            return is_loopback(urlsplit(self.openai_url).hostname or "")
        return self.agent_provider == "local"

    @property
    def oidc_audiences(self) -> list[str]:
        return _listed(f"{self.oidc_audience or ''} {self.oidc_client_id or ''}")

    @property
    def oidc_scope_names(self) -> list[str]:
        return _listed(self.oidc_scopes)

    @property
    def sign_in_origins(self) -> list[str]:
        """Where the web UI must connect to sign in."""
        if not (self.oidc_issuer and self.oidc_client_id):
            return []
        issuer = urlsplit(self.oidc_issuer)
        return [f"{issuer.scheme}://{issuer.netloc}", *_listed(self.oidc_token_origin)]

    @property
    def oidc_roles(self) -> list[tuple[str, Role]]:
        """The values of the role claim that grant a role."""
        mapped = [(group, Role(role)) for group, role in _role_pairs(self.oidc_role_map)]
        return mapped or [(role.value, role) for role in Role]

    @property
    def slack_role_pairs(self) -> list[tuple[str, Role]]:
        return [(id, Role(role)) for id, role in _role_pairs(self.slack_roles)]

    @property
    def log_group_patterns(self) -> list[str]:
        return _listed(self.investigation_log_groups)

    @property
    def metric_patterns(self) -> list[str]:
        return _listed(self.investigation_metrics)

    @property
    def trace_patterns(self) -> list[str]:
        return _listed(self.investigation_traces)

    @property
    def result_stream_patterns(self) -> list[str]:
        return _listed(self.investigation_result_streams)

    @property
    def mcp_hosts(self) -> list[str]:
        return [host.removesuffix(":*") for host in _listed(self.mcp_allowed_hosts.lower())]

    @property
    def clock(self) -> Clock:
        zone = self.assetpilot_timezone or UTC
        now = self.assetpilot_now
        return Clock(zone, now and now.replace(tzinfo=now.tzinfo or zone), self.assetpilot_currency)

    @property
    def allowed_origins(self) -> list[str]:
        return [origin.rstrip("/").lower() for origin in _listed(self.cors_origins)]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_safe_url(url: str) -> bool:
    """Whether what goes to it is encrypted, or stays on this machine."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc or not re.fullmatch(r"[!-~]+", url):
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _may_have(who: str, role: str) -> bool:
    return role == Role.EMPLOYEE if who == EVERYONE else role in list(Role)


def _role_pairs(pairs: str) -> list[tuple[str, str]]:
    parts = (pair.rpartition("=") for pair in pairs.split(",") if pair.strip())
    return [(group.strip(), role.strip()) for group, _, role in parts]


def load_settings(**given: Any) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        problems = "; ".join(f"{str(e['loc'][0]).upper()}: {in_words(e)}" for e in error.errors())
        raise AssetPilotError("invalid_setting", problems) from None
