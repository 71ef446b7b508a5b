"""The HTTP routes, from the OpenAPI document, and the status of each error code."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.api.failures import CODES_BY_STATUS
from assetpilot.domain.kinds import BY_NAME
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from checks.references.markdown import listed, table

Json = dict[str, Any]


def openapi_document() -> Json:
    with Agent(Database(lambda: None), Settings.model_construct()) as agent:
        return create_app(agent).openapi()


def routes() -> str:
    document = openapi_document()
    statuses = ([str(status), listed(codes)] for status, codes in CODES_BY_STATUS.items())
    sections = {
        "Records": _records(document["paths"]),
        **{
            tag.capitalize(): table(["Route", "What it does", "Takes"], rows) for tag, rows in _others(document).items()
        },
        "Error codes": f"{table(['Status', 'Codes'], statuses)}\n\nAny other code has the status 422.",
    }
    return "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())


def _records(paths: Json) -> str:
    queries = {name: _query(paths[f"/api{kind.path}"]["get"]) for name, kind in BY_NAME.items()}
    shared = {
        name: text for name, text in queries["licences"].items() if all(name in each for each in queries.values())
    }

    def rows() -> Iterator[list[str]]:
        for kind, query in queries.items():
            listing = f"/api{BY_NAME[kind].path}"
            methods = [", ".join(map(str.upper, paths[path])) for path in (listing, f"{listing}/{{id}}")]
            yield [
                f"`{kind}`, at `{listing}`" if BY_NAME[kind].route else f"`{kind}`",
                *methods,
                listed(name for name in query if name not in shared),
            ]

    kinds = table(["Kind", "`/api/{kind}`", "`/api/{kind}/{id}`", "The list's own filters"], rows())
    parameters = table(["Parameter", "Meaning"], ([f"`{name}`", text] for name, text in shared.items()))
    return f"{kinds}\n\nEvery list takes these parameters.\n\n{parameters}"


def _others(document: Json) -> dict[str, list[list[str]]]:
    of_kinds = {f"/api{kind.path}{end}" for kind in BY_NAME.values() for end in ("", "/{id}")}
    by_tag = defaultdict(list)
    for path, methods in document["paths"].items():
        # The reference of the tools has each one's own route.
        if path in of_kinds or (path.startswith("/api/tools/") and "{" not in path):
            continue
        for method, route in methods.items():
            places = {"Query": _query(route), "Body": _body(route, document)}
            takes = " ".join(f"{place}: {listed(names)}." for place, names in places.items() if names)
            does = f"{route['summary'].capitalize()}. {route.get('description', '')}".strip()
            by_tag[route["tags"][0]].append([f"`{method.upper()} {path}`", does, takes])
    return by_tag


def _query(route: Json) -> dict[str, str]:
    return {each["name"]: each.get("description", "") for each in route.get("parameters", ()) if each["in"] == "query"}


def _body(route: Json, document: Json) -> Json:
    schema = route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    named: Json = document["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema)
    return dict(named.get("properties", {}))
