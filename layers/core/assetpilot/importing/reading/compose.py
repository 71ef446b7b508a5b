"""A Compose file's services, and which of them needs which."""

import re
from collections.abc import Iterator
from typing import Any

from assetpilot.importing.reading.addresses import hosts_in
from assetpilot.importing.reading.listing import Listing, Node, dig, items, members
from assetpilot.importing.report import quote

PROJECT = "Compose project"
_WITH_DEFAULT = re.compile(r"(?<!\$)\$\{\w+:?-([^${}]*)\}")


def is_compose(document: Any) -> bool:
    services = members(dig(document, "services"))
    return any({"image", "build", "extends", "depends_on"} & members(each).keys() for each in services.values())


def read_compose(document: Any) -> Listing:
    listing, services = Listing("compose"), members(document["services"])
    hosts = {str(alias).lower(): name for name, spec in services.items() for alias in _aliases(spec) if alias}
    hosts |= {name.lower(): name for name in services}
    for name, spec in services.items():
        extra = {
            PROJECT: document.get("name"),
            "Image": dig(spec, "image"),
            "Replicas": dig(spec, "deploy", "replicas"),
        }
        service = listing.service(name, extra)
        optional = {
            key for key, how in members(dig(spec, "depends_on")).items() if dig(how, "required") in ("false", False)
        }
        for other in _stated(spec):
            if other not in services:
                listing.notes.append(f"{quote(name)} needs {quote(other)}, which is not in this file.")
                listing.service(other)
            if other not in optional:
                listing.needs(service, Node("service", other))
        for host in (host for setting in _settings(spec) for host in hosts_in(*setting)):
            if host in hosts and hosts[host] not in optional:
                listing.needs(service, Node("service", hosts[host]))
    if "include" in document or any({"extends", "env_file"} & members(each).keys() for each in services.values()):
        listing.notes.append("Other files are not followed. For those, import the output of `docker compose config`.")
    return listing


def _aliases(spec: Any) -> list[Any]:
    networks = members(dig(spec, "networks")).values()
    return [
        dig(spec, "container_name"),
        dig(spec, "hostname"),
        *(a for n in networks for a in items(dig(n, "aliases"))),
    ]


def _stated(spec: Any) -> Iterator[str]:
    needed = dig(spec, "depends_on")
    yield from map(str, [needed] if isinstance(needed, str) else items(needed) or members(needed))
    for link in (*items(dig(spec, "links")), *items(dig(spec, "volumes_from"))):
        if not str(link).startswith("container:"):
            yield str(link).partition(":")[0]
    for key in ("network_mode", "ipc", "pid"):
        if str(dig(spec, key)).startswith("service:"):
            yield str(spec[key]).removeprefix("service:")


def _settings(spec: Any) -> list[tuple[str, Any]]:
    environment = dig(spec, "environment")
    listed = [str(each).partition("=")[::2] for each in items(environment)]
    settings = [*listed, *members(environment).items()]
    return [(name, _WITH_DEFAULT.sub(r"\1", value)) for name, value in settings if isinstance(value, str)]
