"""A Terraform state, or `terraform show -json`. Only addresses and types are kept, since attributes hold secrets."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from assetpilot.importing.reading.listing import Listing, Node, dig, items
from assetpilot.importing.report import refusal

# These configure something else, and cannot go down by themselves.
_PLUMBING = re.compile(
    r"^(random|null|tls|local|time|terraform|archive|template)_|_iam_|_role(_|$)|_policy(_|$)|security_group|_key_pair$"
    r"|_(attachment|association|permission|rule|version|tag|listener|parameter|parameter_group|subnet_group|route)$"
)
_TARGET_GROUP = re.compile(r"_a?lb_target_group$")
_CLASSIC_BALANCER = "aws_elb"
# AWS keeps a subnet in one zone, so whatever is given several outlasts the loss of one.
_SUBNET = "aws_subnet"
# By the type of a resource that puts something behind a target group or a classic balancer: the attributes that name
# the front, and the one that names what is behind it. Without that one, it is the resource itself.
_PUTS_BEHIND = {
    "aws_lb_target_group_attachment": (("target_group_arn",), "target_id"),
    "aws_alb_target_group_attachment": (("target_group_arn",), "target_id"),
    "aws_autoscaling_attachment": (("lb_target_group_arn", "alb_target_group_arn", "elb"), "autoscaling_group_name"),
    "aws_elb_attachment": (("elb",), "instance"),
    _CLASSIC_BALANCER: (("id",), "instances"),
    "aws_autoscaling_group": (("target_group_arns", "load_balancers"), None),
    "aws_ecs_service": (("load_balancer",), None),
}


@dataclass(frozen=True, eq=False)
class _Resource:
    address: str
    module: str
    type: str
    needs: list[str]
    """Whole addresses, of resources or of modules."""
    attributes: Any

    @property
    def node(self) -> Node:
        return Node("service", self.address)

    @property
    def is_plumbing(self) -> bool:
        return bool(_PLUMBING.search(self.type))

    @property
    def is_front(self) -> bool:
        return self.type == _CLASSIC_BALANCER or bool(_TARGET_GROUP.search(self.type))


def is_terraform(document: Any) -> bool:
    return bool(dig(document, "terraform_version") or (dig(document, "version") and dig(document, "resources")))


def read_terraform(document: Any) -> Listing:
    if "modules" in document or "planned_values" in document:
        raise refusal(
            "This is a Terraform plan, or a state from before 0.12. Import the output of `terraform state pull`."
        )
    resources = [*_in_state(document), *_in_module(dig(document, "values", "root_module"))]
    if not (kept := [each for each in resources if not each.is_plumbing]):
        raise refusal("This Terraform state has no resource that could be a service.")
    listing, state = Listing("terraform"), _State(resources)
    for each in kept:
        listing.service(each.address, {"Terraform type": each.type})
    for each in kept:
        needs = state.needs_of(each)
        for target in (one for one in needs if one.type != _SUBNET):
            listing.needs(each.node, target.node)
        listing.needs_any(each.node, (one.node for one in needs if one.type == _SUBNET), "subnets")
        listing.needs_any(each.node, (one.node for one in state.behind[each]), "targets")
    listing.notes.append("Terraform knows what is made before what. Check that these are also needs at run time.")
    return listing


class _State:
    """A balancer is made before what is behind it, but at run time it is the one that needs the other."""

    def __init__(self, resources: list[_Resource]) -> None:
        self._instances: dict[str, list[_Resource]] = defaultdict(list)
        # Two resources of different types may have one name as their id.
        self._by_id: dict[str, list[_Resource]] = defaultdict(list)
        for each in resources:
            self._instances[_without_keys(each.address)].append(each)
            for id in {str(dig(each.attributes, key)) for key in ("id", "arn") if dig(each.attributes, key)}:
                self._by_id[id].append(each)
        self.behind: dict[_Resource, list[_Resource]] = defaultdict(list)
        self._forwards_to: dict[_Resource, list[_Resource]] = defaultdict(list)
        self._in_front: dict[_Resource, list[_Resource]] = defaultdict(list)
        for each in resources:
            if each.type in _PUTS_BEHIND:
                self._note_targets(each)
            elif each.type.endswith(("lb_listener", "lb_listener_rule")):
                self._note_listener(each)

    def needs_of(self, resource: _Resource) -> list[_Resource]:
        """Without what is behind it, of which any one will do."""
        used, stated = self._used_by(resource), self._stated_by(resource)
        fronts = {*self._in_front[resource]}
        fronts |= {balancer for front in fronts for balancer in self._in_front[front]}
        # Later versions also list what each dependency needs in turn. What only the other side needs is not its own.
        inherited = {each for other in (*fronts, *self.behind[resource]) for each in self._stated_by(other)}
        needs = [each for each in stated if each.type != _SUBNET and (each in used or each not in inherited)]
        subnets = [each for each in self._with_subnet_groups(used, stated) if each.type == _SUBNET]
        needs += subnets or [each for each in stated if each.type == _SUBNET and each not in inherited]
        left_out = {resource, *fronts, *self.behind[resource]}
        return [each for each in (*needs, *self._forwards_to[resource]) if not (each in left_out or each.is_plumbing)]

    def _with_subnet_groups(self, used: Collection[_Resource], stated: list[_Resource]) -> Iterator[_Resource]:
        yield from used
        for group in stated:
            if group.type.endswith("subnet_group") and group in used:
                yield from self._used_by(group)

    def _used_by(self, resource: _Resource) -> dict[_Resource, None]:
        return dict.fromkeys(self._named(resource.attributes))

    def _stated_by(self, resource: _Resource) -> list[_Resource]:
        used, stated = self._used_by(resource), []
        for address in resource.needs:
            if (whole := _without_keys(address)) not in self._instances:
                # It may be a module, and then only the attributes say which of its resources are meant.
                stated += [each for each in used if _without_keys(each.address).startswith(f"{whole}.")]
                continue
            # The state may name a counted resource or module as a whole. Something else may say which one is meant.
            instances = self._instances[whole]
            stated += (
                [each for each in instances if each.address == address]
                or [each for each in instances if each in used]
                or [each for each in instances if each.module == resource.module]
                or instances
            )
        return stated

    def _named(self, value: Any) -> list[_Resource]:
        return [each for text in _texts(value) for each in self._by_id.get(text, ())]

    def _note_targets(self, resource: _Resource) -> None:
        front_keys, back_key = _PUTS_BEHIND[resource.type]
        named = self._named([dig(resource.attributes, key) for key in front_keys])
        backs = self._named(dig(resource.attributes, back_key)) if back_key else [resource]
        for front in (each for each in named if each.is_front):
            for back in (each for each in backs if not (each.is_front or each.is_plumbing)):
                self.behind[front].append(back)
                self._in_front[back].append(front)

    def _note_listener(self, resource: _Resource) -> None:
        """A rule's target group serves only some of the requests, so the balancer does not go down with it."""
        for listener in self._named(dig(resource.attributes, "listener_arn")) or [resource]:
            actions = [dig(resource.attributes, key) for key in ("default_action", "action")]
            groups = [each for each in self._named(actions) if each.is_front]
            for balancer in self._named(dig(listener.attributes, "load_balancer_arn")):
                for group in groups:
                    self._in_front[group].append(balancer)
                if listener is resource:
                    self._forwards_to[balancer] += groups


def _in_state(document: Any) -> Iterator[_Resource]:
    for each in items(document.get("resources")):
        if dig(each, "mode") == "data":
            continue
        module = str(dig(each, "module") or "")
        # A deposed instance has been replaced, and only waits to be destroyed.
        for instance in (one for one in items(dig(each, "instances")) if not dig(one, "deposed")):
            address = ".".join(str(each[part]) for part in ("module", "type", "name") if each.get(part))
            if (key := dig(instance, "index_key")) is not None:
                number = str(key).removesuffix(".0")
                address += f"[{number if number.isdecimal() else json.dumps(key, ensure_ascii=False)}]"
            # Version 0.12 began by writing depends_on, whose addresses start from the resource's own module.
            within = [_within(module, str(needed)) for needed in items(dig(instance, "depends_on"))]
            needs = [_with_brackets(str(needed)) for needed in (*items(dig(instance, "dependencies")), *within)]
            attributes = dig(instance, "attributes") or dig(instance, "attributes_flat")
            yield _Resource(address, module, str(each.get("type")), needs, attributes)


def _in_module(module: Any) -> Iterator[_Resource]:
    for each in items(dig(module, "resources")):
        if dig(each, "mode") == "managed" and not dig(each, "deposed_key"):
            needs = [_with_brackets(str(needed)) for needed in items(each.get("depends_on"))]
            own = str(dig(module, "address") or "")
            yield _Resource(str(each.get("address")), own, str(each.get("type")), needs, each.get("values"))
    for child in items(dig(module, "child_modules")):
        yield from _in_module(child)


def _within(module: str, address: str) -> str:
    return f"{module}.{address}" if module else address


def _with_brackets(address: str) -> str:
    """A state that was upgraded from 0.11 may still give an index as `.0`."""
    return re.sub(r"\.([0-9]+)$", r"[\1]", address)


def _without_keys(address: str) -> str:
    return re.sub(r"\[[^]]*]", "", address)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    children = value.values() if isinstance(value, dict) else items(value)
    for each in children:
        yield from _texts(each)
