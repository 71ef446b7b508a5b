"""Kubernetes manifests, or the output of `kubectl get`: workloads, what routes to them, and what they call.

A Secret is never read.
"""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from assetpilot.importing.reading.addresses import has_unknown_host, hosts_in
from assetpilot.importing.reading.listing import Listing, Node, dig, items, members
from assetpilot.importing.report import quote, refusal, some_of

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Rollout", "CronJob", "Job", "ReplicaSet", "Pod")
_ROUTES = ("Ingress", "HTTPRoute", "GRPCRoute")
_VARIABLE = re.compile(r"\$\$|\$\(([\w.-]+)\)")
_OPTION = re.compile(r"(--?[\w.-]+)(?:=(.*))?", re.DOTALL)
_DNS_LABEL = re.compile(r"[a-z0-9][a-z0-9-]*")
_POD = re.compile(r".+-[0-9]+")
# Variables that each repeat the one before would otherwise grow without bound. No address is longer.
LONGEST_VARIABLE = 2000


def is_kubernetes(documents: list[Any]) -> bool:
    versions = [dig(each, "apiVersion") for each in documents]
    kinds = {str(dig(each, "kind")) for each in documents}
    is_known = not kinds.isdisjoint((*_WORKLOADS, *_ROUTES, "Service", "List", "Secret", "ConfigMap", "Node"))
    return is_known and not any("backstage" in str(version) for version in versions) and any(versions)


def read_kubernetes(documents: list[Any]) -> Listing:
    objects = [each for document in documents for each in items(dig(document, "items")) or [document]]
    listing = _Cluster([each for each in objects if dig(each, "metadata", "name")]).listing
    if not any(part.table.rows for part in listing.parts()):
        kinds = some_of(sorted({str(dig(each, "kind")) for each in objects}))
        raise refusal(f"These Kubernetes manifests have no workload, Service or Ingress, but only {kinds}.")
    return listing


class _Cluster:
    def __init__(self, objects: list[Any]) -> None:
        self.listing = Listing("kubernetes")
        self._by_kind: dict[str, list[Any]] = defaultdict(list)
        for each in objects:
            self._by_kind[str(each.get("kind"))].append(each)
        # What a controller has made is part of that controller's workload.
        workloads = [each for each in self._all(*_WORKLOADS) if not dig(each, "metadata", "ownerReferences")]
        self._labelled: dict[tuple[str, str, str], list[Any]] = defaultdict(list)
        for each in workloads:
            for key, value in _labels(each).items():
                self._labelled[_namespace(each), key, str(value)].append(each)
        self._settings = {(_namespace(each), _name(each)): members(each.get("data")) for each in self._all("ConfigMap")}
        self._hosts: dict[tuple[str, str], Node] = {}
        self._namespaces = {_namespace(each) for each in self._all("Service")}
        self._unplaced = {_name(each) for each in self._all("Service") if not each["metadata"].get("namespace")}
        # A pod is given a variable with the address of each Service in its namespace.
        self._service_variables: dict[str, dict[str, Any]] = defaultdict(dict)
        for each in self._all("Service"):
            variable = f"{_name(each).upper().replace('-', '_')}_SERVICE_HOST"
            self._service_variables[_namespace(each)][variable] = _name(each)
        for each in workloads:
            extra = {
                "Images": [dig(one, "image") for one in _containers(each)],
                "Replicas": dig(each, "spec", "replicas"),
            }
            self._service(each, _name(each), extra)
        for each in self._all("Service"):
            self._select(each)
        for each in self._all(*_ROUTES):
            self._route(each)
        for each in workloads:
            self._call(each)
        self._place(workloads)

    def _all(self, *kinds: str) -> list[Any]:
        return [each for kind in kinds for each in self._by_kind[kind]]

    def _service(self, item: Any, name: str, extra: dict[str, Any] | None = None) -> Node:
        return self.listing.service(_node(item, name).key, {"Kubernetes kind": item["kind"], **(extra or {})})

    def _matching(self, namespace: str, selector: dict[str, Any]) -> list[Any]:
        candidates = min(
            (self._labelled[namespace, key, str(value)] for key, value in selector.items()), key=len, default=[]
        )
        return [each for each in candidates if all(str(_labels(each).get(k)) == str(v) for k, v in selector.items())]

    def _select(self, service: Any) -> None:
        """A Service that has the name of its one workload is that workload."""
        selector = members(dig(service, "spec", "selector"))
        behind = [_node(each, _name(each)) for each in self._matching(_namespace(service), selector)]
        is_taken = self.listing.has(own := _node(service, _name(service))) and behind != [own]
        node = self._service(service, f"service:{_name(service)}" if is_taken else _name(service))
        self._hosts[_namespace(service), _name(service)] = node
        self.listing.needs_any(node, behind, "endpoints")
        if selector and not behind:
            self.listing.notes.append(f"Service {quote(node.key)} selects no workload of this file.")

    def _route(self, route: Any) -> None:
        is_taken = self.listing.has(_node(route, _name(route)))
        node = self._service(route, f"{route['kind'].lower()}:{_name(route)}" if is_taken else _name(route))
        rules = items(dig(route, "spec", "rules"))
        backends = [dig(path, "backend") for rule in rules for path in items(dig(rule, "http", "paths"))]
        backends.append(dig(route, "spec", "defaultBackend"))
        wanted = [(None, dig(each, "service", "name") or dig(each, "serviceName")) for each in backends]
        wanted += [
            (dig(ref, "namespace"), dig(ref, "name")) for rule in rules for ref in items(dig(rule, "backendRefs"))
        ]
        for namespace, name in ((str(space or _namespace(route)), str(name)) for space, name in wanted if name):
            self.listing.needs(node, self._hosts.get((namespace, name)) or self.listing.service(_key(namespace, name)))

    def _call(self, workload: Any) -> None:
        caller = _node(workload, _name(workload))
        for name, value in (
            each for container in _containers(workload) for each in self._settings_of(workload, container)
        ):
            if has_unknown_host(value):
                self.listing.notes.append(f"{quote(caller.key)} calls a host that is set in a Secret or another file.")
            for host in hosts_in(name, value):
                if target := self._called(workload, host):
                    self.listing.needs(caller, target)

    def _called(self, workload: Any, host: str) -> Node | None:
        """A host is `service`, `service.namespace`, `pod.service`, or in full `[pod.]service.namespace.svc…`."""
        own, (short, is_full, _) = _namespace(workload), f"{host}.".partition(".svc.")
        parts = short.rstrip(".").split(".")
        if not (is_full and len(parts) in (2, 3) and all(map(_DNS_LABEL.fullmatch, parts))):
            found = self._hosts.get(_short_name(parts, own))
            if not found and parts[1:] and _POD.fullmatch(parts[0]):
                return self._hosts.get(_short_name(parts[1:], own))
            return found
        name, namespace = parts[-2:]
        if (namespace, name) in self._hosts:
            return self._hosts[namespace, name]
        # Manifests often leave their namespace to the command that applies them.
        if name in self._unplaced and namespace not in self._namespaces and not workload["metadata"].get("namespace"):
            self.listing.notes.append(
                f"{quote(name)} has no namespace, and is taken to be the one in {quote(namespace)}."
            )
            return self._hosts["default", name]
        node = self.listing.service(_key(namespace, name))
        self.listing.notes.append(f"Service {quote(node.key)} is called, and is not in this file.")
        return node

    def _settings_of(self, workload: Any, container: Any) -> Iterator[tuple[str, Any]]:
        """As the container gets them: a value may use `$(NAME)` of any variable that comes before it."""
        namespace = _namespace(workload)

        def config_map(reference: Any) -> dict[str, Any]:
            return self._settings.get((namespace, str(dig(reference, "name"))), {})

        variables: dict[str, Any] = {}
        known = ChainMap(variables, self._service_variables[namespace])
        for each in items(dig(container, "envFrom")):
            prefix = dig(each, "prefix") or ""
            variables |= {f"{prefix}{key}": value for key, value in config_map(dig(each, "configMapRef")).items()}
        for each in items(dig(container, "env")):
            kept = dig(each, "valueFrom", "configMapKeyRef")
            value = _expanded(dig(each, "value"), known) or config_map(kept).get(str(dig(kept, "key")))
            is_namespace = dig(each, "valueFrom", "fieldRef", "fieldPath") == "metadata.namespace"
            variables[str(dig(each, "name"))] = namespace if is_namespace else value
        yield from variables.items()
        flag = ""
        for argument in (*items(dig(container, "command")), *items(dig(container, "args"))):
            text = _expanded(str(argument), known)
            if option := _OPTION.fullmatch(text):
                flag, text = option[1], option[2] or ""
            if text:
                yield flag, text
                flag = ""

    def _place(self, workloads: list[Any]) -> None:
        """Only running pods say where a workload is."""
        nodes: dict[tuple[str, str, str], dict[str, Node]] = defaultdict(dict)
        for pod in self._all("Pod"):
            if (host := dig(pod, "spec", "nodeName")) and dig(pod, "status", "phase") in ("Running", None):
                node = self.listing.asset(f"node:{host}", name=host, category="Kubernetes node", status="in_use")
                for key, value in _labels(pod).items():
                    nodes[_namespace(pod), key, str(value)][_name(pod)] = node
        for each in workloads:
            selector = members(dig(each, "spec", "selector", "matchLabels"))
            first, *rest = [nodes[_namespace(each), key, str(value)] for key, value in selector.items()] or [{}]
            hosts = [node for pod, node in first.items() if all(pod in other for other in rest)]
            self.listing.needs_any(_node(each, _name(each)), hosts, "nodes", "runs_on")


def _name(item: Any) -> str:
    return str(item["metadata"]["name"])


def _namespace(item: Any) -> str:
    return str(item["metadata"].get("namespace") or "default")


def _node(item: Any, name: str) -> Node:
    return Node("service", _key(_namespace(item), name))


def _key(namespace: str, name: str) -> str:
    return name if namespace == "default" else f"{namespace}/{name}"


def _short_name(parts: list[str], own_namespace: str) -> tuple[str, str]:
    """The namespace and the name in `service` or `service.namespace`."""
    return ".".join(parts[1:]) or own_namespace, parts[0]


def _expanded(value: Any, variables: Mapping[str, Any]) -> str:
    """A reference that cannot be filled in stays as it is, and `$$` stands for a dollar."""

    def filled(reference: re.Match[str]) -> str:
        if not reference[1]:
            return "$"
        text = variables.get(reference[1])
        return text if isinstance(text, str) and 0 < len(text) <= LONGEST_VARIABLE else reference[0]

    return _VARIABLE.sub(filled, "" if value is None else str(value))


def _pod(workload: Any) -> Any:
    return dig(workload, "spec", "template") or dig(workload, "spec", "jobTemplate", "spec", "template") or workload


def _labels(workload: Any) -> dict[str, Any]:
    return members(dig(_pod(workload), "metadata", "labels"))


def _containers(workload: Any) -> list[Any]:
    spec = dig(_pod(workload), "spec")
    return [*items(dig(spec, "containers")), *items(dig(spec, "initContainers"))]
