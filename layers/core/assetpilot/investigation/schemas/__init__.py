"""The protocol's JSON schemas. `make generated` writes the files beside this one."""

import json

from pydantic import BaseModel

from assetpilot.investigation.protocol import Acknowledgement, Invocation, PhaseResult

_SHAPES: dict[str, type[BaseModel]] = {"request": Invocation, "acknowledgement": Acknowledgement, "result": PhaseResult}


def schema_files() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | shape.model_json_schema(), indent=2) + "\n"
        for name, shape in _SHAPES.items()
    }
