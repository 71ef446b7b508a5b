"""Which dependencies Kubernetes, Compose and Terraform files give. None of this needs a database."""

import pytest

from assetpilot.importing.reading.compose import read_compose
from assetpilot.importing.reading.kubernetes import read_kubernetes
from assetpilot.importing.reading.terraform import read_terraform


def edges(listing):
    (table,) = (part.table for part in listing.parts() if part.table.kind == "dependencies")
    found = (dict(zip(table.header, cells, strict=True)) for cells in table.rows)
    return {(each["source"], each["target"], each["group"] or None) for each in found}


def cluster(container, namespace="shop"):
    def item(kind, name, **more):
        return {"kind": kind, "metadata": {"name": name, "namespace": namespace}, **more}

    web = item("Deployment", "web", spec={"template": {"spec": {"containers": [container]}}})
    settings = item("ConfigMap", "settings", data={"DB": "db"})
    return read_kubernetes([web, settings, item("Service", "db"), item("Service", "cart")])


def env(**values):
    return {"env": [{"name": name, "value": value} for name, value in values.items()]}


OWN_NAMESPACE = {"name": "NS", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}
CALLS = {
    "a variable": (env(DB="db", DSN="http://$(DB):5432"), ["shop/db"]),
    "a variable that names a host": (env(DB_HOST="db", DSN="http://$(DB_HOST):5432"), ["shop/db"]),
    "a variable of a variable": (env(A="d", B="$(A)b", DSN="$(B):$(PORT)"), ["shop/db"]),
    "a later variable": (env(DSN="http://$(DB):5432", DB="db"), []),
    "an escaped one": (env(DB="db", DSN="http://$$(DB):5432"), []),
    "a config map's": (
        {"envFrom": [{"prefix": "MY_", "configMapRef": {"name": "settings"}}], "args": ["http://$(MY_DB)/"]},
        ["shop/db"],
    ),
    "a service's own": (env(DSN="http://$(CART_SERVICE_HOST)"), ["shop/cart"]),
    "its namespace": ({"env": [OWN_NAMESPACE], "args": ["cart.$(NS).svc"]}, ["shop/cart"]),
    "a full name": (env(CART="cart.shop.svc"), ["shop/cart"]),
    "a rooted name": (env(CART="cart.shop.svc.cluster.local."), ["shop/cart"]),
    "another domain": (env(CART="http://cart.shop.svc.corp.example/x"), ["shop/cart"]),
    "one pod": (env(A="db-0.db.shop.svc.cluster.local", B="cart-1.cart:80"), ["shop/cart", "shop/db"]),
    "another file's": (env(PAY="pay.bank.svc"), ["bank/pay"]),
    "options": ({"args": ["--db-host", "db", "--upstream=cart", "--user", "cart"]}, ["shop/cart", "shop/db"]),
    "no host": (env(USER="db", SITE="https://www.cart", NO_PROXY="cart.shop.svc", CERT="*.db.shop.svc"), []),
}


@pytest.mark.parametrize(("container", "called"), CALLS.values(), ids=CALLS)
def test_a_workload_needs_what_its_settings_name(container, called):
    assert edges(cluster(container)) == {("shop/web", target, None) for target in called}


def test_what_is_assumed_or_unknown_is_said():
    listing = cluster(env(CART="cart.shop.svc", DSN="pg://$(USER):$(WORD)@$(FROM_A_SECRET)/x"), namespace=None)
    assert edges(listing) == {("web", "cart", None)}
    assert 'taken to be the one in "shop"' in listing.notes[0] and "set in a Secret" in listing.notes[1]
    assert cluster(env(DSN="pg://$(USER):$(WORD)@db/x")).notes == []


def test_variables_that_double_stay_small():
    doubling = {f"V{number}": f"$(V{number - 1})$(V{number - 1})" for number in range(1, 60)}
    assert edges(cluster(env(V0="x", **doubling, CART="cart.shop.svc"))) == {("shop/web", "shop/cart", None)}


def test_a_compose_variable_counts_by_its_default():
    services = {"web": {"environment": ["DSN=pg://${DB:-db}:5432/x"]}, "db": {}}
    assert edges(read_compose({"services": services})) == {("web", "db", None)}


def resource(address, *needs, key="dependencies", module=None, count=None, **attributes):
    type, name = address.split(".")
    instances = [{"attributes": {"id": name} | attributes, key: list(needs)}]
    if count:
        instances = [{"index_key": n, "attributes": {"id": f"{name}-{n}"}, key: list(needs)} for n in range(count)]
    return {"mode": "managed", "type": type, "name": name, "module": module, "instances": instances}


def state(*resources):
    return edges(read_terraform({"version": 4, "resources": list(resources)}))


def test_a_target_group_needs_the_service_behind_it():
    made_before = ("aws_lb_target_group.tg", "aws_lb_listener.https", "aws_lb.lb", "aws_eip.ip")
    assert state(
        resource("aws_eip.ip"),
        resource("aws_lb.lb", "aws_eip.ip"),
        resource("aws_lb_target_group.tg"),
        resource("aws_lb_target_group.other", "aws_lb.lb"),
        resource("aws_lb_listener.https", load_balancer_arn="lb", default_action=[{"target_group_arn": "tg"}]),
        resource("aws_lb_listener_rule.rule", listener_arn="https", action=[{"target_group_arn": "other"}]),
        resource("aws_ecs_cluster.main"),
        resource(
            "aws_ecs_service.web", "aws_ecs_cluster.main", *made_before, load_balancer=[{"target_group_arn": "tg"}]
        ),
        resource("aws_autoscaling_group.pool", "aws_lb_target_group.other", "aws_lb.lb", target_group_arns=["other"]),
    ) == {
        ("aws_lb.lb", "aws_eip.ip", None),
        ("aws_lb.lb", "aws_lb_target_group.tg", None),
        ("aws_lb_target_group.tg", "aws_ecs_service.web", None),
        ("aws_lb_target_group.other", "aws_autoscaling_group.pool", None),
        ("aws_ecs_service.web", "aws_ecs_cluster.main", None),
    }


def test_a_classic_balancer_needs_any_one_of_its_instances():
    found = state(
        resource("aws_instance.web", count=2), resource("aws_elb.elb", "aws_instance.web", instances=["web-0", "web-1"])
    )
    assert found == {("aws_elb.elb", f"aws_instance.web[{n}]", "targets") for n in (0, 1)}


def test_several_subnets_are_alternatives_and_one_is_required():
    through_the_database = ("aws_db_instance.db", "aws_db_subnet_group.group", "aws_subnet.a", "aws_subnet.b")
    assert state(
        resource("aws_subnet.a", count=3),
        resource("aws_subnet.b"),
        resource("aws_db_subnet_group.group", "aws_subnet.a", "aws_subnet.b", subnet_ids=["a-0", "b"]),
        resource("aws_db_instance.db", "aws_db_subnet_group.group", db_subnet_group_name="group"),
        resource("aws_instance.app", *through_the_database, subnet_id="a-2"),
    ) == {
        ("aws_db_instance.db", "aws_subnet.a[0]", "subnets"),
        ("aws_db_instance.db", "aws_subnet.b", "subnets"),
        ("aws_instance.app", "aws_db_instance.db", None),
        ("aws_instance.app", "aws_subnet.a[2]", None),
    }


def test_depends_on_starts_from_the_resources_own_module():
    assert state(
        resource("aws_db_instance.db"),
        resource("aws_db_instance.db", module="module.shop", count=2),
        resource("aws_instance.web", "aws_db_instance.db[1]", key="depends_on", module="module.shop"),
        resource("aws_instance.old", "aws_db_instance.db.0", key="depends_on", module="module.shop"),
        resource("aws_eip.ip", "module.shop", key="depends_on", instance="web"),
    ) == {
        ("module.shop.aws_instance.web", "module.shop.aws_db_instance.db[1]", None),
        ("module.shop.aws_instance.old", "module.shop.aws_db_instance.db[0]", None),
        ("aws_eip.ip", "module.shop.aws_instance.web", None),
    }
