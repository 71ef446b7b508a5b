"""A Backstage catalog: its components and resources are services, and their relations are dependencies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from assetpilot.domain.identity.people import Mention
from assetpilot.domain.keys import fold
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.dependencies import Link, plan_links
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.transaction import Row

_SERVICE_KINDS = ("component", "resource")
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^:/]+)/)?(.+)", re.DOTALL)
# These are kept in `extra`, since an API's provider and its consumers may be imported in either order.
_KIND, _PROVIDES, _CONSUMES = "Backstage kind", "Provides APIs", "Consumes APIs"


class Reference(NamedTuple):
    kind: str
    name: str
    """With its namespace, unless that is the default."""


def is_catalog(sheet: Sheet) -> bool:
    return sheet.title("name") == "metadata.name"


def plan_catalog(sheet: Sheet, plan: ImportPlan) -> Ledger:
    services = Register(plan, "services")
    sheet.adopt("entity_kind", ("kind",))
    sheet.require("name", "entity_kind")
    namespaces = [each or "default" for each in sheet.text("metadata_namespace")]
    needs, needed_by, provides, consumes = (
        [_references(text, namespace) for text, namespace in zip(sheet.prose(field), namespaces, strict=True)]
        for field in ("spec_depends_on", "spec_dependency_of", "spec_provides_apis", "spec_consumes_apis")
    )
    listed = _list_services(sheet, services, namespaces)
    owners = [
        Mention(_reference(owner, "default").name.rpartition("/")[2] if owner and index in listed else None)
        for index, owner in enumerate(sheet.text("owner"))
    ]
    owner_ids = Directory(plan).resolve(sheet, "owner", owners)
    for index, service in listed.items():
        consumes[index] += [each for each in needs[index] if each.kind == "api"]
        needs[index] = [each for each in needs[index] if each.kind != "api"]
        apis = {_PROVIDES: provides[index], _CONSUMES: consumes[index]}
        extra = sheet.extra(index) | {key: ", ".join(fold(api.name) for api in apis[key]) for key in apis if apis[key]}
        services.ledger.merge(service, {"owner_id": owner_ids[index], "extra": extra})
    links = [*_stated_links(sheet, plan, services, listed, needs, needed_by), *_api_links(sheet, services, listed)]
    plan_links(sheet, plan, list({link.key: link for link in links if link.source != link.target}.values()))
    return services.ledger


def _list_services(sheet: Sheet, services: Register, namespaces: list[str]) -> dict[int, Row]:
    listed = {}
    for index, (kind, name) in enumerate(zip(sheet.text("entity_kind"), sheet.text("name"), strict=True)):
        if not (kind and name) or fold(kind) == "api":
            continue
        if fold(kind) not in _SERVICE_KINDS:
            sheet.warn(index, "entity_kind", f"{quote(kind)} is not a component or a resource, and is skipped.")
            continue
        service = services.find_or_add(_service_name(services, _reference(f"{kind}:{name}", namespaces[index])))
        if (first := services.ledger.claim(service, index)) is None:
            services.ledger.merge(service, {"extra": {_KIND: fold(kind)}})
            listed[index] = service
        else:
            report = sheet.warn if services.index.was_merged_into(service) else sheet.error
            report(index, "name", f"{quote(name)} is the same entity as row {sheet.numbers[first]}.")
    return listed


def _service_name(services: Register, entity: Reference) -> str:
    """A component and a resource may share a name. The one that comes second gets its kind in front."""
    holder = services.find(entity.name)
    is_taken = holder and entity.kind and holder["extra"].get(_KIND, entity.kind) != entity.kind
    return f"{entity.kind}:{entity.name}" if is_taken else entity.name


def _stated_links(
    sheet: Sheet,
    plan: ImportPlan,
    services: Register,
    listed: dict[int, Row],
    needs: list[list[Reference]],
    needed_by: list[list[Reference]],
) -> Iterator[Link]:
    nodes = Nodes(sheet, plan, [other.name for others in needs + needed_by for other in others], services)
    for index, service in listed.items():
        for field, others in (("spec_depends_on", needs[index]), ("spec_dependency_of", needed_by[index])):
            for other in others:
                name = _service_name(services, other)
                known = services.find(name)
                node = -known["id"] if known else nodes.resolve(index, field, name, None)
                if not known and other.kind and (added := services.find(name)):
                    services.ledger.merge(added, {"extra": {_KIND: other.kind}})
                if node is not None:
                    source, target = (-service["id"], node) if field == "spec_depends_on" else (node, -service["id"])
                    yield Link(index, source, target, None, None, None)


def _api_links(sheet: Sheet, services: Register, listed: dict[int, Row]) -> Iterator[Link]:
    ends: dict[str, defaultdict[str, list[int]]] = {_PROVIDES: defaultdict(list), _CONSUMES: defaultdict(list)}
    for service in services.records():
        for key, by_api in ends.items():
            for api in _split(service["extra"].get(key)):
                by_api[api].append(-service["id"])
    for index, service in listed.items():
        for api in _split(service["extra"].get(_CONSUMES)):
            if not ends[_PROVIDES][api]:
                note = f"Nothing provides {quote(api)} yet. Importing its provider adds the dependency."
                sheet.warn(index, "spec_consumes_apis", note)
            yield from (Link(index, -service["id"], each, None, None, None) for each in ends[_PROVIDES][api])
        for api in _split(service["extra"].get(_PROVIDES)):
            yield from (Link(index, each, -service["id"], None, None, None) for each in ends[_CONSUMES][api])


def _references(text: str | None, namespace: str) -> list[Reference]:
    return [_reference(each, namespace) for each in _split(text)]


def _reference(text: str, own_namespace: str) -> Reference:
    [(kind, namespace, name)] = _REFERENCE.findall(text)
    namespace = fold(namespace or own_namespace)
    return Reference(fold(kind), name if namespace == "default" else f"{namespace}/{name}")


def _split(text: str | None) -> list[str]:
    return [each.strip() for each in (text or "").split(",") if each.strip()]
