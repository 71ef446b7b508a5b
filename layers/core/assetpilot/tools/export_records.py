import json
import shlex
from typing import Any
from urllib.parse import quote, urlencode

from pydantic import BaseModel, ConfigDict, Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import AGGREGATES, Format, require_exportable
from assetpilot.domain.where import SameWhere
from assetpilot.inventory.finding import Search
from assetpilot.tools.contract import Effect, ToolContext, tool
from assetpilot.tools.find_records import Asked
from assetpilot.tools.inputs.kinds import KindName

# CloudFront takes an address of 8,192 bytes.
MAX_URL = 8000


def _without_shared_descriptions(schema: dict[str, Any]) -> None:
    """find_records has them, and a client is sent both tools."""
    for name in Asked.model_fields.keys() - {"where"}:
        schema["properties"][name].pop("description", None)


class Export(Asked):
    model_config = ConfigDict(json_schema_extra=_without_shared_descriptions)

    kind: KindName
    where: SameWhere | None = Field(None, description="As in find_records.")
    format: Format = Field("csv", description="labels is a page of QR labels for assets, to print.")
    provenance: bool = Field(False, description="For an auditor: adds the question, time and asker.")


class Link(BaseModel):
    url: str = Field(description="On this server. It needs the caller's token, and gives the records as they are then.")
    command: str = Field(description="The same, at a terminal.")
    total: int
    notes: list[str]


@tool(title="Export records", effect=Effect.READ, toolset="reports", timeout=25)
def export_records(request: Export, context: ToolContext) -> Link:
    """A link to a file of every record that find_records would match, or to their printable QR labels. Give the user
    the link exactly as it is.
    """
    question = request.question()
    search = Search(context.tx, BY_NAME[request.kind], context.clock, question)
    notes = search.groups(1).notes if question.has_totals else []
    if not question.group_by:
        search.rows(search.shown(question), 1, 0, question.sort)
    require_exportable(request.kind, question, request.format, search.total, request.provenance)
    given: dict[str, object] = {"format": request.format, "q": question.query, "min_count": request.min_count}
    given["where"] = _compact([clause.as_given() for clause in question.where]) if question.where else None
    given |= {name: getattr(search.question, name) for name in ("currency", "as_of", "sample", "seed", "check")}
    for name in ("fields", "sort", "group_by", *AGGREGATES):
        names = getattr(question, name)
        given[name] = _compact(names) if any("," in each or each[0] == "[" for each in names) else ",".join(names)
    given["provenance"] = "true" if request.provenance else None
    options = {name: str(value) for name, value in given.items() if value}
    if len(url := f"/api/exports/{request.kind}?{urlencode(options, quote_via=quote)}") > MAX_URL:
        raise invalid_fields([("where", "It is too long for a link. Filter by something that the records share")])
    flags = [f"--{'query' if name == 'q' else name.replace('_', '-')}={value}" for name, value in options.items()]
    flags = ["--provenance" if flag == "--provenance=true" else flag for flag in flags]
    file = f"{request.kind}.{'html' if request.format == 'labels' else request.format}"
    command = f"{shlex.join(['assetpilot', 'export', request.kind, *flags])} > {file}"
    return Link(url=url, command=command, total=search.total, notes=search.notes() + notes)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
