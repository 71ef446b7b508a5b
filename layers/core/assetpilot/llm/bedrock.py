"""Claude on Amazon Bedrock, with the process's AWS credentials."""

from importlib.util import find_spec
from typing import Any

import anthropic

from assetpilot.domain.errors import AssetPilotError
from assetpilot.llm.claude import CACHED, Claude, client_options
from assetpilot.llm.protocol import ModelRequest
from assetpilot.settings import Settings


class Bedrock(Claude):
    """Bedrock refuses server-side fallbacks. Other recent options are left out until they are known to work there."""

    betas = ()

    def _parameters(self, request: ModelRequest) -> dict[str, Any]:
        parameters = super()._parameters(request)
        del parameters["fallbacks"], parameters["cache_control"]
        *earlier, last = request.messages
        *blocks, final = last["content"]
        return parameters | {
            "thinking": parameters["thinking"] | {"display": "summarized"},
            "tools": [
                {"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in request.tools
            ],
            "messages": [*earlier, last | {"content": [*blocks, final | {"cache_control": CACHED}]}],
            "betas": parameters["betas"] or anthropic.omit,
        }


def on_bedrock(name: str, settings: Settings) -> Bedrock:
    if find_spec("boto3") is None:
        raise AssetPilotError("invalid_setting", "AGENT_PROVIDER=bedrock needs boto3: install the extra named aws.")
    try:
        return Bedrock(anthropic.AnthropicBedrock(**client_options()), name, settings.agent_effort)
    except ValueError:
        raise AssetPilotError("invalid_setting", "AGENT_PROVIDER=bedrock needs a region: set AWS_REGION.") from None
