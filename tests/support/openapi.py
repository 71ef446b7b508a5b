"""Writes the OpenAPI document to a file, from which the UI's types are generated."""

import json
import sys
from pathlib import Path

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.settings import Settings
from assetpilot.store.database import Database

if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.parent.mkdir(exist_ok=True)
    with Agent(Database(lambda: None), Settings.model_construct()) as agent:
        path.write_text(json.dumps(create_app(agent).openapi()))
