"""Kubernetes manifests, or the output of `kubectl get`: workloads, what routes to them, and what they call.

A Secret is never read.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from assetpilot.importing.reading.addresses import hosts_in
from assetpilot.importing.reading.listing import Listing, Node, dig, items, members
from assetpilot.importing.report import quote, refusal, some_of

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Rollout", "CronJob", "Job", "ReplicaSet", "Pod")
_ROUTES = ("Ingress", "HTTPRoute", "GRPCRoute")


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
            elsewhere = name if namespace == "default" else f"{namespace}/{name}"
            self.listing.needs(node, self._hosts.get((namespace, name)) or self.listing.service(elsewhere))

    def _call(self, workload: Any) -> None:
        for host in (host for setting in self._settings_of(workload) for host in hosts_in(*setting)):
            name, _, namespace = host.removesuffix(".cluster.local").removesuffix(".svc").partition(".")
            if target := self._hosts.get((namespace or _namespace(workload), name)):
                self.listing.needs(_node(workload, _name(workload)), target)

    def _settings_of(self, workload: Any) -> Iterator[tuple[str, Any]]:
        def config_map(reference: Any) -> dict[str, Any]:
            return self._settings.get((_namespace(workload), str(dig(reference, "name"))), {})

        for container in _containers(workload):
            for each in items(dig(container, "env")):
                kept = dig(each, "valueFrom", "configMapKeyRef")
                yield str(dig(each, "name")), dig(each, "value") or config_map(kept).get(str(dig(kept, "key")))
            for each in items(dig(container, "envFrom")):
                yield from config_map(dig(each, "configMapRef")).items()
            for argument in (*items(dig(container, "command")), *items(dig(container, "args"))):
                yield "", argument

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
    return Node("service", name if _namespace(item) == "default" else f"{_namespace(item)}/{name}")


def _pod(workload: Any) -> Any:
    return dig(workload, "spec", "template") or dig(workload, "spec", "jobTemplate", "spec", "template") or workload


def _labels(workload: Any) -> dict[str, Any]:
    return members(dig(_pod(workload), "metadata", "labels"))


def _containers(workload: Any) -> list[Any]:
    spec = dig(_pod(workload), "spec")
    return [*items(dig(spec, "containers")), *items(dig(spec, "initContainers"))]
