"""A picker is told which records the rules would refuse, and the write agrees."""

import json

from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from tests.api.answers import data, error


def add(http, kind, **values):
    return data(http.post(f"/api/{kind}", json=values), 201)["id"]


def reasons(http, kind, q, link=None, values=None, **more):
    """By the name of each match, why it is refused, or None."""
    query = {"kind": kind, "q": q, "values": json.dumps(values or {}), **more} | ({"link": link} if link else {})
    found = data(http.get("/api/candidates", params=query))
    refused = {each["record"]["name"]: each["reason"] or "unfit" for each in found["refused"]}
    return {each["name"]: None for each in found["allowed"]} | refused


def test_every_link_can_be_judged_for_a_new_record_and_a_stored_one(http):
    for kind in (each for each in BY_NAME.values() if not each.is_view):
        stored = data(http.get(f"/api{kind.path}?per_page=1&fields=id"))
        for link in (each for each in kind.links if each.public):
            query = {"kind": BY_TABLE[link.to].name, "link": f"{kind.name}.{link.name}"}
            for record in ({}, *({"record": row["id"]} for row in stored)):
                assert data(http.get("/api/candidates", params=query | record)).keys() == {"allowed", "refused", "more"}


def test_the_rules_of_a_link_say_why_a_match_is_refused(http):
    ann, bob = add(http, "people", name="Zed Ann"), add(http, "people", name="Zed Bob")
    add(http, "people", name="Zed Gone", retired_on="2026-01-01")
    ids = {name: add(http, "assets", tag=name, name=name) for name in ("Zq free", "Zq held", "Zq booked", "Zq lent")}
    add(http, "assets", tag="Zq lost", name="Zq lost", status="lost")
    add(http, "plans", asset_id=ids["Zq held"], person_id=bob, planned_on="2026-12-01")
    add(http, "reservations", asset_id=ids["Zq booked"], person_id=bob, starts_on="2026-11-20", ends_on="2026-11-21")
    today = {"asset": "Zq lent", "person": "Zed Bob", "due_on": "2026-11-05"}
    assert data(http.post("/api/tools/checkout_asset", json=today))["checkout"]["due_on"] == "2026-11-05"

    for person, due_on in ((ann, "2026-11-10"), (ann, "2026-11-25"), (bob, "2026-11-25")):
        found = reasons(http, "assets", "Zq ", "checkouts.asset", {"person_id": person, "due_on": due_on})
        assert len(found) == 5
        for name, reason in found.items():
            loan = {"asset": name, "person": f"id:{person}", "due_on": due_on}
            assert http.post("/api/tools/checkout_asset?preview=true", json=loan).is_success == (reason is None), name
    assert reasons(http, "assets", "Zq lent", "checkouts.asset") == {"Zq lent": "It is lent to Zed Bob."}
    assert reasons(http, "assets", "Zq lost", "reservations.asset") == {"Zq lost": "Zq lost is lost."}
    assert "can be given nothing" in reasons(http, "people", "Zed Gone", "reservations.person")["Zed Gone"]
    assert "can be given nothing" in reasons(http, "people", "Zed Gone", is_given=True)["Zed Gone"]
    assert reasons(http, "people", "Zed Gone") == {"Zed Gone": None}
    lost = {"status": "lost"}
    assert reasons(http, "people", "Zed Gone", "assets.custodian", lost, record=ids["Zq free"]) == {"Zed Gone": None}


def test_a_full_licence_and_a_loop_are_refused(http):
    full = add(http, "licences", name="Zq full", seats=1)
    add(http, "licences", name="Zq free", seats=1)
    add(http, "licence_seats", licence_id=full, person_id=1)
    found = reasons(http, "licences", "Zq", "licence_seats.licence", {"person_id": 2})
    assert (found["Zq free"], bool(found["Zq full"])) == (None, True)

    site = add(http, "locations", name="Zq site")
    add(http, "locations", name="Zq room", parent_id=site)
    assert reasons(http, "locations", "Zq", "locations.parent", record=site) == {
        "Zq site": "That is this location.",
        "Zq room": "It lies within this location.",
    }
    others = json.dumps([{"field": "id", "op": "ne", "value": site}])
    assert reasons(http, "locations", "Zq", where=others) == {"Zq room": None, "Zq site": "unfit"}


def test_bad_input_names_its_fault(http):
    for query in ({"link": "assets.location"}, {"link": "x"}, {"values": "[1]"}, {"where": "{"}):
        error(http.get("/api/candidates", params={"kind": "people"} | query), 422, "invalid_input")
    query = {"kind": "people", "link": "checkouts.person", "values": '{"due_on": "soon"}'}
    assert "due_on" in error(http.get("/api/candidates", params=query), 422, "invalid_input")["message"]
