"""An email that is no address is refused, and one that is stored already stands in nobody's way."""

from assetpilot.domain.emails import is_email
from tests.api.answers import data, error
from tests.importing.files import counts, load, stored, warned


def test_real_addresses_pass_and_slips_do_not():
    real = [
        "a+it@example.com",
        "o'neil@corp.local",
        "zoë@bücher.de",
        "用户@例子.中国",
        "a_b.c#EXT#@x-y.onmicrosoft.com",
    ]
    assert [each for each in real if not is_email(each)] == []
    slips = ["ann", "ann@", "@x.com", "ann@example", "a@@x.com", "a b@x.com", "a@x..com", "a.@x.com", "a@x.com."]
    slips += ["a@x,com", "a@x.com, b@x.com", "Ann <a@x.com>", "a@-x.com", "a\u00a0b@x.com", "a" * 250 + "@x.com"]
    assert [each for each in slips if is_email(each)] == []


def test_every_edit_refuses_a_new_bad_email_and_leaves_a_stored_one(http, demo):
    bad = {"name": "Ann", "email": "ann at example"}
    for answer in (
        http.post("/api/people", json=bad),
        http.patch("/api/people/1", json=bad),
        http.post("/api/tools/create_records", json={"kind": "people", "records": [bad]}),
        http.post("/api/tools/update_records", json={"kind": "people", "records": ["id:1"], "values": bad}),
    ):
        assert error(answer, 422, "invalid_input")["message"].startswith("email: Give one address")
    with demo.transaction() as tx:
        tx.execute("SET LOCAL session_replication_role = replica")
        tx.execute("UPDATE people SET email = 'ann at example' WHERE id = 1")
    assert data(http.patch("/api/people/1", json=bad | {"department": "Ops"}))["department"] == "Ops"
    again = load(demo, "name,email\nAnn,ann at example", kind="people")
    assert (again.created, warned(again)) == (0, [])


def test_an_import_keeps_the_person_and_says_what_it_did_with_the_email(empty):
    people = "name,email,department\nAnn,ann@@example.com,IT\nBob,bob@example.com,IT\n,cy@example,IT"
    report = load(empty, people, kind="people")
    assert warned(report) == [(2, "email"), (4, "email")]
    assert "is not an email address" in report.warnings.items[0].message
    assert counts(load(empty, people, kind="people")) == (0, 0, 3, 0)
    assert warned(load(empty, "tag,custodian,custodian_email\nA1,Dee,dee.example.com")) == [(2, "custodian_email")]
    assert set(stored(empty, "people", "name", "email")) == {
        ("Ann", None),
        ("Bob", "bob@example.com"),
        ("cy@example", None),
        ("Dee", None),
    }
