"""A Terraform state, or `terraform show -json`. Only addresses and types are kept, since attributes hold secrets."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from assetpilot.importing.reading.listing import Listing, Node, dig, items
from assetpilot.importing.report import refusal

# These configure something else, and cannot go down by themselves.
_PLUMBING = re.compile(
    r"^(random|null|tls|local|time|terraform|archive|template)_|_iam_|_role(_|$)|_policy(_|$)|security_group|_key_pair$"
    r"|_(attachment|association|permission|rule|version|tag|listener|parameter|parameter_group|subnet_group|route)$"
)


class _Resource(NamedTuple):
    address: str
    type: str
    needs: list[Any]
    attributes: Any


def is_terraform(document: Any) -> bool:
    return bool(dig(document, "terraform_version") or (dig(document, "version") and dig(document, "resources")))


def read_terraform(document: Any) -> Listing:
    if "modules" in document or "planned_values" in document:
        raise refusal(
            "This is a Terraform plan, or a state from before 0.12. Import the output of `terraform state pull`."
        )
    listing = Listing("terraform")
    resources = [*_in_state(document), *_in_module(dig(document, "values", "root_module"))]
    kept: dict[str, list[Node]] = defaultdict(list)
    by_id: dict[str, Node] = {}
    for each in resources:
        if not _PLUMBING.search(each.type):
            node = listing.service(each.address, {"Terraform type": each.type})
            kept[_without_keys(each.address)].append(node)
            by_id |= {str(id): node for key in ("id", "arn") if (id := dig(each.attributes, key))}
    if not kept:
        raise refusal("This Terraform state has no resource that could be a service.")
    behind: dict[Node, list[Node]] = defaultdict(list)
    for each in resources:
        if listing.has(node := Node("service", each.address)):
            used = {by_id[text] for text in _texts(each.attributes) if text in by_id}
            for needed in each.needs:
                # The state names a counted resource as a whole. An attribute may say which instance is meant.
                instances = kept.get(_without_keys(str(needed)), [])
                for target in [one for one in instances if one in used] or instances:
                    listing.needs(node, target)
        else:
            # An attachment or a listener is made last, but at run time the balancer needs what is behind it.
            front, *backs = _balanced(each)
            if front in by_id:
                behind[by_id[front]] += [by_id[back] for back in backs if back in by_id]
    for front_node, targets in behind.items():
        if "target_group" in front_node.key:
            listing.needs_any(front_node, targets, "targets")
        else:
            for target in targets:
                listing.needs(front_node, target)
    listing.notes.append("Terraform knows what is made before what. Check that these are also needs at run time.")
    return listing


def _in_state(document: Any) -> Iterator[_Resource]:
    for each in items(document.get("resources")):
        if dig(each, "mode") == "data":
            continue
        for instance in items(dig(each, "instances")):
            address = ".".join(str(each[part]) for part in ("module", "type", "name") if each.get(part))
            if (key := dig(instance, "index_key")) is not None:
                number = str(key).removesuffix(".0")
                address += f"[{number if number.isdecimal() else json.dumps(key, ensure_ascii=False)}]"
            yield _Resource(
                address, str(each.get("type")), items(dig(instance, "dependencies")), dig(instance, "attributes")
            )


def _in_module(module: Any) -> Iterator[_Resource]:
    for each in items(dig(module, "resources")):
        if dig(each, "mode") == "managed":
            yield _Resource(
                str(each.get("address")), str(each.get("type")), items(each.get("depends_on")), each.get("values")
            )
    for child in items(dig(module, "child_modules")):
        yield from _in_module(child)


def _balanced(resource: _Resource) -> list[str]:
    values = resource.attributes
    if resource.type.endswith("target_group_attachment"):
        return [str(dig(values, "target_group_arn")), str(dig(values, "target_id"))]
    return [str(dig(values, "load_balancer_arn")), *_texts(dig(values, "default_action"))]


def _without_keys(address: str) -> str:
    return re.sub(r"\[[^]]*]", "", address)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    children = value.values() if isinstance(value, dict) else items(value)
    for each in children:
        yield from _texts(each)
