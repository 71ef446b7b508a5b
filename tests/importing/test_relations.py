"""Dependencies from ServiceNow and Backstage."""

import json

import pytest

from tests.importing.files import counts, errors, load, stored, warned

SERVICENOW = """"parent","type","child"
"Café shop","Depends on::Used by","Orders"
"Orders","Runs on::Runs","vm-1"
"Orders","Uses::Used by","Mail"
"Mail","Hosted on::Hosts","vm-1"
"vm-1","Virtualized by::Virtualizes","Cluster"
"Cluster","Members::Member of","esx-1"
"Cluster","Members::Member of","esx-2"
"Rack 4","Contains::Contained by","esx-1"
"UPS","Powers::Powered by","Rack 4"
"Orders","Managed by::Manages","Helpdesk"
""".encode("cp1252")
CATALOG = """# The shop
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: shop
spec:
  owner: group:default/web-team
  dependsOn: [Resource:Default/Orders, component:billing/007]
  consumesApis: [API:default/Orders-API]
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: orders}
spec: {owner: web-team, lifecycle: production, providesApis: [orders-api]}
---
apiVersion: backstage.io/v1alpha1
kind: Resource
metadata: {name: orders}
spec: {dependencyOf: ["component:orders"]}
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: 007, namespace: billing}
---
apiVersion: backstage.io/v1alpha1
kind: API
metadata: {name: orders-api}
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata: {name: web-team}
---
"""


def entity(name, spec="{}"):
    return f"---\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {{name: {name}}}\nspec: {spec}\n"


def edges(db):
    return sorted(stored(db, "dependencies", "source", "target"))


def test_servicenow(empty):
    load(empty, "tag,name\nH-1,esx-1\n")
    report = load(empty, SERVICENOW, create_missing=True)
    assert (counts(report), warned(report)) == ((9, 0, 0, 1), [(11, "type")])
    assert stored(empty, "dependencies", "source", "target", "kind", "group") == [
        ("Café shop", "Orders", "depends_on", None),
        ("Orders", "vm-1", "runs_on", None),
        ("Orders", "Mail", "depends_on", None),
        ("Mail", "vm-1", "runs_on", None),
        ("vm-1", "Cluster", "runs_on", None),
        ("Cluster", "H-1", "depends_on", "members"),
        ("Cluster", "esx-2", "depends_on", "members"),
        ("H-1", "Rack 4", "depends_on", None),
        ("Rack 4", "UPS", "depends_on", None),
    ]
    assert ("Helpdesk",) not in stored(empty, "services", "name")
    assert counts(load(empty, SERVICENOW)) == (0, 0, 9, 1)


def test_servicenow_s_api_answer(empty):
    relation = {"parent": "UPS", "type": "Powers::Powered by", "child": "Rack"}
    answer = {"result": [{key: {"display_value": text, "link": "/x"} for key, text in relation.items()}]}
    assert sorted(fault[:2] for fault in errors(empty, json.dumps(answer))) == [(1, "child"), (1, "parent")]
    load(empty, json.dumps(answer), create_missing=True)
    assert edges(empty) == [("Rack", "UPS")]


def test_parent_and_child_alone_have_no_direction(empty):
    assert "parent, type and child" in errors(empty, "parent,child\nA,B\n", create_missing=True)[0][2]


def test_backstage(empty):
    report = load(empty, CATALOG)
    assert (counts(report), warned(report)) == ((4, 0, 0, 2), [(29, "kind")])
    assert stored(empty, "services", "name", "owner") == [
        ("shop", "web-team"),
        ("orders", "web-team"),
        ("resource:orders", None),
        ("billing/007", None),
    ]
    assert edges(empty) == [
        ("orders", "resource:orders"),
        ("shop", "billing/007"),
        ("shop", "orders"),
        ("shop", "resource:orders"),
    ]
    again = load(empty, CATALOG)
    assert (counts(again), again.related) == ((0, 0, 4, 2), {})


@pytest.mark.parametrize("step", [1, -1], ids=["consumer first", "provider first"])
def test_an_api_s_two_ends_may_come_in_separate_files(empty, step):
    files = [entity("shop", "{consumesApis: [pay]}"), entity("bank", "{providesApis: [pay]}")][::step]
    assert [load(empty, file).warnings.total for file in files] == [int(step == 1), 0]
    assert edges(empty) == [("shop", "bank")]


def test_a_reference_may_be_an_asset_and_must_be_known(empty):
    load(empty, "tag,name\nS-1,db-1\n")
    file = entity("shop", "{dependsOn: [resource:db-1, resource:cache]}")
    assert [fault[:2] for fault in errors(empty, file)] == [(2, "spec.dependsOn")]
    load(empty, file, create_missing=True)
    assert edges(empty) == [("shop", "S-1"), ("shop", "cache")]


def test_rejected_entities_take_their_dependents_along_and_can_be_imported_later(empty):
    file = entity("a", "{dependsOn: [b]}") + entity("b", "{dependsOn: [gone]}") + entity("c")
    report = load(empty, file, skip_invalid=True)
    assert (report.rejected, stored(empty, "services", "name")) == (2, [("c",)])
    load(empty, report.rejected_csv, create_missing=True)
    assert edges(empty) == [("a", "b"), ("b", "gone")]


def test_modest_aliases_are_followed(empty):
    load(empty, entity("shop", "{x: &usual {owner: user:ada}, <<: *usual}"))
    assert stored(empty, "services", "owner") == [("ada",)]


MULTIPLYING = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (entity("a") + "k0: &k0 x\n" + MULTIPLYING, "aliases stand for more than 1,000,000"),
        (entity("a", "&own {x: *own}"), "aliases stand for more"),
        (entity("a", "[" * 60 + "]" * 60), "nested more than 50"),
        (entity("a", "{owner: !!python/name:builtins.len ''}"), "not valid: could not determine a constructor"),
        (entity("a", "{owner: !!int many}"), "not valid"),
        (entity("a", "{owner: ["), "not valid"),
        (entity("a") + entity("b").removeprefix("---\n"), "Is a --- missing"),
        (entity("a", "{dependsOn: [component: b]}"), "space after a colon"),
        (entity("a") + entity("A"), "same entity as row 2"),
        ("apiVersion: v2\nname: chart\n", "not a Backstage entity"),
    ],
    ids=["aliases", "loop", "deep", "python", "tag", "syntax", "joined", "colon", "repeat", "other"],
)
def test_yaml_that_cannot_be_read_says_why(empty, text, why):
    assert why in errors(empty, text)[0][2]
    assert stored(empty, "services") == []
