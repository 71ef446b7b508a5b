"""The deployment's options, from CDK context."""

import os
import platform
import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import PydanticBaseSettingsSource

from assetpilot.domain.errors import AssetPilotError, from_validation, validated
from assetpilot.settings import Settings

# These are secrets, which a template would show, or are decided by the deployment itself.
_RESERVED = re.compile(
    r".*_(KEY|TOKEN)|(DATABASE|REDIS)_URL|ASSETPILOT_(HOME|URL|PUBLIC_DEMO|CLIENT_ADDRESS_HEADER)|AGENT_(STREAM_SECONDS|HOST_TOOLS)"
)
_SECRET_ARN = r"^arn:[\w-]+:secretsmanager:.+-\w{6}$"


class _GivenSettings(Settings):
    """Checks the given values alone, and not the deployer's own environment."""

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["init_settings"],)


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    stage: Literal["dev", "prod", "local"] = Field("dev", validation_alias=AliasChoices("stage", "env"))
    name: str = Field("AssetPilot", pattern=r"^[A-Za-z][A-Za-z0-9-]{0,29}$")
    provider: Literal["anthropic", "bedrock", "none"] = Field(
        "anthropic", validation_alias=AliasChoices("provider", "AGENT_PROVIDER")
    )
    vpc_id: str | None = Field(None, pattern=r"^vpc-[0-9a-f]+$")
    snapshot: str | None = None
    max_capacity: int = Field(8, ge=1, le=256)
    max_streams: int = Field(50, ge=0)
    seed_demo: bool = False
    public_demo: bool = False
    alarm_email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+$")
    mcp_token_secret: str | None = Field(None, pattern=_SECRET_ARN)
    redis_url_secret: str | None = Field(None, pattern=_SECRET_ARN)
    database_url: str | None = None
    settings: dict[str, str] = {}

    @property
    def prod(self) -> bool:
        return self.stage == "prod"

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
    def product_settings(self) -> Settings:
        return _GivenSettings(**{name.lower(): value for name, value in self.settings.items()})  # type: ignore[arg-type]

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        faults = {
            "database_url goes with the stage local, and only with it": self.local != bool(self.database_url),
            "The stage local has no network or database": self.local and bool(self.vpc_id or self.snapshot),
            "public_demo needs seed_demo": self.public_demo and not self.seed_demo,
        }
        if fault := next((message for message, applies in faults.items() if applies), None):
            raise PydanticCustomError("conflict", "{fault}", {"fault": fault})
        return self


def read_config(context: Mapping[str, Any]) -> Config:
    """A key in capitals is one of the product's settings. The CDK's own keys all have punctuation."""
    ours = {key: value for key, value in context.items() if re.fullmatch(r"\w+", key)}
    settings = {key: str(ours.pop(key)) for key in list(ours) if key.isupper() and key != "AGENT_PROVIDER"}
    if plugins := os.environ.get("ASSETPILOT_PLUGINS"):
        settings.setdefault("ASSETPILOT_PLUGINS", plugins)
    if reserved := next(filter(_RESERVED.fullmatch, settings), None):
        raise AssetPilotError("invalid_input", f"{reserved} cannot be set through context. See docs/deploy.md.")
    if "settings" in ours:
        raise AssetPilotError("invalid_input", "Give each setting a key of its own, such as AGENT_MODEL.")
    config = validated(Config, ours | {"settings": settings})
    try:
        config.product_settings  # noqa: B018
    except ValidationError as error:
        raise from_validation(error) from None
    return config
