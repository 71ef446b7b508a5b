"""Every setting, read from the environment."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError

Dollars = Annotated[float, Field(ge=0, le=1e9)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, defer_build=True)

    assetpilot_home: Path | None = None
    assetpilot_timezone: ZoneInfo | None = None
    assetpilot_now: datetime | None = None
    database_url: SecretStr | None = None
    database_pool_size: int = Field(10, ge=2)
    cors_origins: str = ""

    assetpilot_url: str | None = None
    assetpilot_token: SecretStr | None = None
    assetpilot_require_token: bool = False
    assetpilot_public_demo: bool = False
    assetpilot_client_address_header: str | None = None
    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    oidc_role_claim: str = "roles"
    oidc_role_map: str = ""

    agent_provider: Literal["anthropic", "bedrock"] = "anthropic"
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    agent_model: str = "claude-opus-5-5"
    agent_effort: Literal["low", "medium", "high", "xhigh", "max"] = "medium"
    agent_max_tokens: int = Field(64_000, ge=1)
    agent_max_tool_iterations: int = Field(8, ge=1, le=100)
    agent_max_attempts: int = Field(5, ge=1, le=20)
    agent_retry_seconds: float = Field(1, ge=0, le=60)
    agent_lease_seconds: float = Field(10, ge=0.1, le=600)
    agent_replay_speed: float = Field(1, gt=0)
    agent_rate_limit: int = Field(10, ge=1)
    agent_stream_rate_limit: int = Field(30, ge=1)
    agent_stream_seconds: float = Field(3600, gt=0)
    agent_max_cost_usd: Dollars = 2
    agent_daily_cost_usd: Dollars = 50
    agent_input_price_usd: Dollars | None = None
    agent_output_price_usd: Dollars | None = None

    @field_validator("cors_origins")
    @classmethod
    def _whole_origins(cls, origins: str) -> str:
        if not all(re.fullmatch(r"https?://[^/*]+/?", origin) for origin in origins.replace(",", " ").split()):
            raise PydanticCustomError("origin", "List whole origins, such as http://localhost:5173, with no *")
        return origins

    @property
    def clock(self) -> Clock:
        zone = self.assetpilot_timezone or UTC
        now = self.assetpilot_now
        return Clock(zone, now and now.replace(tzinfo=now.tzinfo or zone))

    @property
    def allowed_origins(self) -> list[str]:
        return [origin.rstrip("/").lower() for origin in self.cors_origins.replace(",", " ").split()]


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = "; ".join(f"{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise AssetPilotError("invalid_setting", problems) from None
