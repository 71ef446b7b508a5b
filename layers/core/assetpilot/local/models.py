"""The models of a local installation, among them one that runs on this machine."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import SecretStr

from assetpilot.agent.profiles import context_tokens
from assetpilot.llm.protocol import Model
from assetpilot.llm.providers import Models
from assetpilot.local.database import home_directory
from assetpilot.local.model_files import is_file_name, model_file
from assetpilot.settings import Settings

if TYPE_CHECKING:
    from assetpilot.local.llama import LlamaServer, Running

# It is silent while it reads the prompt, and while it serves another run. A small model that loops must be stopped.
_DEFAULTS = {"agent_temperature": 0, "agent_timeout_seconds": 1800, "agent_max_tokens": 2048}


def models_for(settings: Settings) -> Models:
    return LocalModels(settings) if settings.agent_provider == "local" else Models(settings)


def llama_server(settings: Settings) -> "LlamaServer":
    from assetpilot.local.llama import LlamaServer

    return LlamaServer(home_directory(settings))


class LocalModels(Models):
    @property
    def name(self) -> str:
        """Without a file's folder, which is no business of those who read the runs."""
        chosen = self.settings.local_model
        return Path(chosen).name if is_file_name(chosen) else chosen

    def prepare(self) -> None:
        self.start()

    def start(self) -> "Running":
        file, program = model_file(self.settings.local_model), self.settings.assetpilot_llama_server
        return llama_server(self.settings).start(file, context_tokens(self.settings), program)

    def _of_provider(self) -> Model:
        from assetpilot.llm.openai_compatible import OpenAICompatible

        url, key = self.start().url, llama_server(self.settings).key()
        unset = {name: value for name, value in _DEFAULTS.items() if name not in self.settings.model_fields_set}
        reached = {"openai_base_url": f"{url}/v1", "openai_api_key": SecretStr(key)}
        return OpenAICompatible(self.name, self.settings.model_copy(update=unset | reached))
