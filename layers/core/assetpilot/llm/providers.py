"""Which model a run gets. SDKs take a second or more to import, so each is imported when first needed."""

from assetpilot.llm.protocol import Model
from assetpilot.settings import Settings


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def name(self) -> str:
        return self.settings.agent_model

    def server_key(self) -> str | None:
        key = self.settings.anthropic_api_key
        return key.get_secret_value().strip() or None if key else None

    def has_server_model(self) -> bool:
        return self.server_key() is not None

    def on_server_credentials(self) -> Model | None:
        key = self.server_key()
        return self.on_key(key) if key else None

    def on_key(self, key: str) -> Model:
        from assetpilot.llm.claude import Claude

        return Claude(self.settings, key)
