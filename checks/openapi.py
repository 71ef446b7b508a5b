"""Writes the OpenAPI document to a file, from which the UI's types are generated."""

import json
import sys
from pathlib import Path

from checks.references.routes import openapi_document

if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(openapi_document()))
