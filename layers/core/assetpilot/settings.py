"""Every setting, read from the environment. The manual's table is made from the descriptions."""

import re
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from assetpilot.domain import log_groups
from assetpilot.domain.caller import Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError

Dollars = Annotated[float, Field(ge=0, le=1e9)]
OLLAMA_URL = "http://127.0.0.1:11434/v1"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, defer_build=True)

    assetpilot_home: Path | None = Field(
        None, description="Where the embedded PostgreSQL keeps its data. By default the user's data directory"
    )
    assetpilot_timezone: ZoneInfo | None = Field(None, description='Decides what "today" is. By default UTC')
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
    oidc_audience: str | None = Field(None, validate_default=True, description="Required with an issuer")
    oidc_role_claim: str = Field("roles", description="A claim, or a dotted path to one, that holds a string or a list")
    oidc_role_map: str = Field(
        "", description="`group=role,…`. Without it, `viewer`, `operator` and `admin` stand for themselves"
    )

    mcp_allow_writes: bool | None = Field(
        None, description="Unset, [MCP](mcp.md) writes are on over stdio and off over HTTP"
    )
    mcp_token: SecretStr | None = Field(None, description="One more bearer token, for `/mcp` alone")
    mcp_allowed_hosts: str = Field("", description="More host names that `/mcp` answers to")

    agent_provider: Literal["anthropic", "bedrock", "openai"] = Field(
        "anthropic", description="See [Models](models.md)"
    )
    agent_tool_protocol: Literal["native", "react"] = Field(
        "native", description="`react` is for models that have no tool calls"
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
    agent_approval_threshold: int = Field(
        5, ge=0, description="Changed assets past which a model needs [approval](approval.md). 0 means every write"
    )
    agent_self_approval: bool = Field(True, description="0 requires a second operator")
    agent_max_cost_usd: Dollars = Field(2, description="The [cost cap](agent.md#cost) of a run")
    agent_daily_cost_usd: Dollars = Field(50, description="The cost cap of a day")
    agent_input_price_usd: Dollars | None = Field(None, description="Per million tokens, in place of the list price")
    agent_output_price_usd: Dollars | None = Field(None, description="Likewise, for output")

    investigation_log_groups: str = Field(
        "", description="The [log groups](investigations.md#logs) that may be read: names, or prefixes with a `*`"
    )
    investigation_max_cost_usd: Dollars = Field(2, description="The largest budget of a job")
    investigation_max_model_calls: int = Field(60, ge=0, le=10**6, description="Per job")
    investigation_max_queries: int = Field(500, ge=0, le=10**6, description="Pages of logs per job")
    # A Lambda function lasts 900 seconds at most, and must still store its result.
    investigation_seconds: float = Field(600, gt=0, le=840, description="A job's deadline")
    investigation_max_jobs: int = Field(32, ge=1, description="Jobs at once; then 429")
    investigation_result_streams: str = Field(
        "assetpilot:*", description="The Redis streams that an [invocation](phase-protocol.md) may name"
    )
    redis_url: SecretStr | None = Field(None, description="Where invocations' results are appended")
    assetpilot_commit: str | None = Field(None, description="The commit that those results name")

    @field_validator("investigation_log_groups")
    @classmethod
    def _group_patterns(cls, patterns: str) -> str:
        if not all(re.fullmatch(log_groups.PATTERN, each) for each in _listed(patterns)):
            raise PydanticCustomError("groups", "List log groups by name, or by a prefix and a *")
        return patterns

    @field_validator("cors_origins")
    @classmethod
    def _whole_origins(cls, origins: str) -> str:
        if not all(re.fullmatch(r"https?://[^/*]+/?", origin) for origin in _listed(origins)):
            raise PydanticCustomError("origin", "List whole origins, such as http://localhost:5173, with no *")
        return origins

    @field_validator("assetpilot_url", "oidc_issuer")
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

    @field_validator("assetpilot_token", "mcp_token")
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

    @field_validator("oidc_audience")
    @classmethod
    def _audience_with_issuer(cls, audience: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("oidc_issuer") and not audience:
            raise PydanticCustomError("missing", "Needed with OIDC_ISSUER, or tokens meant for other apps would pass")
        return audience

    @field_validator("oidc_role_map")
    @classmethod
    def _known_roles(cls, pairs: str) -> str:
        if not all(group and role in list(Role) for group, role in _role_pairs(pairs)):
            raise PydanticCustomError("roles", "List group=role pairs, where a role is viewer, operator or admin")
        return pairs

    @property
    def requires_token(self) -> bool:
        """A public demo does too, or its visitors would be the local admin."""
        return self.assetpilot_require_token or self.assetpilot_public_demo

    @property
    def openai_url(self) -> str:
        return self.openai_base_url or OLLAMA_URL

    @property
    def oidc_roles(self) -> list[tuple[str, Role]]:
        """The values of the role claim that grant a role."""
        mapped = [(group, Role(role)) for group, role in _role_pairs(self.oidc_role_map)]
        return mapped or [(role.value, role) for role in Role]

    @property
    def log_group_patterns(self) -> list[str]:
        return _listed(self.investigation_log_groups)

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
        return Clock(zone, now and now.replace(tzinfo=now.tzinfo or zone))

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


def _role_pairs(pairs: str) -> list[tuple[str, str]]:
    parts = (pair.rpartition("=") for pair in pairs.split(",") if pair.strip())
    return [(group.strip(), role.strip()) for group, _, role in parts]


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = "; ".join(f"{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise AssetPilotError("invalid_setting", problems) from None
