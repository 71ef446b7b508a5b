from pydantic import Field

from assetpilot.domain.fields import Text
from assetpilot.tools.contract import ToolInput


class OneAsset(ToolInput):
    asset: Text = Field(description="A tag, serial or full name.")
