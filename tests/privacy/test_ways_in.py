"""Canary secrets, sent through every way in, are in no table, answer, webhook or model request."""

import io
import json

import openpyxl
import pytest

from testkit.sample_requests import BODIES
from testkit.snipe_it import StubSnipeIt
from testkit.stub_model import call, results_in, thinking, turn
from tests.importing.files import load, stored, warned
from tests.notifying.syncing import add, sync
from tests.privacy.looking import BITLOCKER, PRODUCT_KEY, everything_readable, post_file, tables_with, tool, where_found
from tests.support.asking import ask
from tests.support.sql import value

WORD, PASSWORD = "canarybird", "Canary-Pa55"
CANARIES = (WORD, PASSWORD, BITLOCKER, PRODUCT_KEY)
ASSETS = (
    "tag,name,Local Admin Password,Password Last Set,Misc,notes,serial\n"
    f"A1,One,{WORD},2026-01-02,{BITLOCKER},Dented. BIOS password: {PASSWORD},SN-1\n"
    f"A2,Two,{WORD},,{BITLOCKER},,{PRODUCT_KEY}\n"
    f"A3,Three,{WORD},,,,{PRODUCT_KEY}\n"
)


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def snipe_asset(**custom):
    fields = {name.replace("_", " "): {"value": each} for name, each in custom.items()}
    return {"id": 1, "asset_tag": "S1", "status_label": {"status_type": "deployable"}, "custom_fields": fields}


FILES = (
    ASSETS,
    f"name,email,Password\nAnn Lee,ann@example.test,{WORD}\n",
    f"Licence,Seats,Serial,extra.Product Key\nCAD,2,{WORD},{WORD}\n",
    f"asset,kind,due_on,notes,Door Code\nA1,repair,2026-12-01,Key {BITLOCKER},{WORD}\n",
    workbook(["Asset Tag", "Activation Lock Bypass Code"], ["X1", WORD]),
    json.dumps([{"tag": "J1", "custom_fields": {"ipmi_pw": WORD}, "attributes": [{"name": "PIN", "value": WORD}]}]),
    json.dumps([{"tag": "J2", "owner_note": {"name": "Root password", "value": WORD}}]),
    json.dumps({"total": 1, "rows": [snipe_asset(BIOS_Password=WORD, Other=BITLOCKER)]}),
)


def test_no_way_in_lets_a_secret_through(client, office, hook, agent, stub, empty):
    answers = [post_file(client, file, dry_run=dry) for file in FILES for dry in (True, False)]
    answers.append(
        post_file(client, f"tag,Password,name\nB1,{WORD},,\nB2,x,{WORD},Two\nB3,{WORD},3\n", skip_invalid=True)
    )
    answers.append(post_file(client, f"tag,Password,cost\nB4,{WORD},much\nB5,{WORD},1\n", skip_invalid=True))
    answers.append(post_file(client, f"tag,Password\nB6,{WORD}\n", map="Password=notes"))
    answers.append(
        client.post("/api/imports/outline", content=ASSETS, headers={"Content-Type": "application/octet-stream"})
    )
    labels = {"alertname": "Down", "service": "One", "db_password": WORD}
    answers.append(
        client.post("/api/alerts", json={"alerts": [{"labels": labels, "annotations": {"summary": BITLOCKER}}]})
    )
    answers.append(client.post("/api/tools/remember", json={"text": f"My key is {PRODUCT_KEY}"}))
    assert [answer.text for answer in answers if answer.is_error] == []

    refused = [
        client.patch("/api/assets/1", json=edit | {"version": "*"}, headers={"Idempotency-Key": str(number)})
        for number, edit in enumerate(({"extra.PIN": WORD}, {"extra": {"Token": WORD}}, {"notes": BITLOCKER}))
    ]
    refused += [
        client.post("/api/people", json={"name": "Bo", "extra": {"Anything": PRODUCT_KEY}}),
        client.post("/api/deploys", json={"node": "One", "notes": f"password={PASSWORD}"}),
    ]
    for number, (name, arguments) in enumerate(
        (
            ("create_records", {"kind": "services", "records": [{"name": "Shop", "extra.API Key": WORD}]}),
            ("update_records", {"kind": "assets", "records": ["A1"], "values": {"Local Admin Password": WORD}}),
            ("checkout_asset", {"asset": "A1", "person": "Ann Lee", "permanent": True, "notes": f"PIN: {PASSWORD}"}),
        )
    ):
        refused.append(client.post(f"/api/tools/{name}", json=arguments, headers={"Idempotency-Key": f"t{number}"}))
        refused.append(client.post(f"/api/tools/{name}?preview=true", json=arguments))
    assert [answer.text for answer in refused if "would hold a secret" not in answer.text] == []

    refused.append(client.post("/invocations", json=BODIES["invoke"] | {"input": {"leads": [f"pwd={PASSWORD}"]}}))
    assert "looks like a password" in refused[-1].text

    stub.turns(turn(call("get_asset", {"asset": "A1"})), turn("I cannot store that."))
    ask(agent, f"Set the local admin password of A1 to {PASSWORD}, and note {BITLOCKER}")
    with StubSnipeIt() as system:
        system.assets = [{"id": 1, "asset_tag": "S1", "custom": {"Safe": WORD, "RAM": "16"}}]
        system.fields, system.may_decrypt = {"Safe": {"encrypted": True}}, True
        add(office, "snipe-it", url=system.url)
        assert "keeps them encrypted: Safe" in str(sync(office, "snipe-it")["warnings"])
    office.tick()

    seen = everything_readable(client) | {f"answer {at}": each.text for at, each in enumerate([*answers, *refused])}
    seen |= {"webhook": json.dumps(hook.events), "model": json.dumps(stub.requests, default=str)}
    assert "Dented" in seen["webhook"] and "Dented" in seen["model"] and "Dented" in seen["/api/assets/1"]
    assert where_found(seen, CANARIES) == {}
    assert tables_with(empty, *CANARIES) == {}
    assert "assets" in tables_with(empty, "Dented")


def test_an_import_says_what_it_left_out_and_keeps_the_rest(empty):
    report = load(empty, ASSETS)

    assert (report.extra_columns, report.ignored_columns) == (["Password Last Set"], ["Local Admin Password", "Misc"])
    assert warned(report) == [(1, "Local Admin Password"), (1, "Misc"), (2, "notes"), (3, "serial"), (4, "serial")]
    assert stored(empty, "assets", "tag", "serial", "notes", "extra") == [
        ("A1", "SN-1", "Dented. BIOS password: [redacted]", {"Password Last Set": "2026-01-02"}),
        ("A2", None, None, {}),
        ("A3", None, None, {}),
    ]
    assert load(empty, ASSETS).unchanged == 3


def test_one_stray_key_does_not_cost_its_column(empty):
    load(empty, f"tag,Finding\nA1,Loud fan\nA2,{BITLOCKER}\nA3,Scratched\n")

    assert stored(empty, "assets", "extra") == [({"Finding": "Loud fan"},), ({},), ({"Finding": "Scratched"},)]


def test_a_column_that_is_mapped_to_the_tag_is_read_whatever_its_name(empty):
    load(empty, "Device Key,name\nK-1,One\n", mapping=["Device Key=tag"])

    assert stored(empty, "assets", "tag") == [("K-1",)]


def test_an_admin_says_that_a_field_is_or_is_not_a_secret(client, empty):
    for field, type in (("door code", "text"), ("Bundle", "text"), ("Safe", "secret")):
        client.post("/api/field_types", json={"of_kind": "assets", "field": field, "type": type}).raise_for_status()
    load(empty, f"tag,Door Code,Bundle,Safe\nA1,North,{PRODUCT_KEY},{WORD}\n")
    load(empty, "name,Door Code\nOslo,North\n", kind="locations")

    assert client.get("/api/assets/1").json()["data"]["extra"] == {"Door Code": "North", "Bundle": PRODUCT_KEY}
    assert value(empty, "SELECT extra FROM locations") == {}
    assert tool(client, "update_records", kind="assets", records=["A1"], values={"Door Code": "South"})["ok"]
    assert not tool(client, "update_records", kind="assets", records=["A1"], values={"Safe": WORD})["ok"]
    assert tables_with(empty, WORD) == {}

    client.delete("/api/field_types/2", headers={"If-Match": "*"}).raise_for_status()
    assert client.get("/api/assets/1").json()["data"]["extra"]["Bundle"] == "[redacted]"


def test_a_secret_that_a_model_puts_into_a_call_is_refused_and_leaves_its_run(agent, stub, empty):
    load(empty, "tag\nA1\n")
    change = {"kind": "assets", "records": ["A1"], "values": {"extra.Wi-Fi Key": WORD, "notes": "Moved"}}
    stub.turns(turn(thinking("Storing it."), call("update_records", change)), turn("That is not stored here."))

    asked = ask(agent, f"Put {WORD} as the Wi-Fi key of A1")

    assert asked.run.status == "succeeded" and asked.run.prompt == "Put [redacted] as the Wi-Fi key of A1"
    assert "held a secret" in results_in(stub.requests[-1])[0]["error"]["message"]
    assert WORD not in json.dumps(stub.requests[-1]) and tables_with(empty, WORD, "Moved").keys() <= {
        "run_steps",
        "run_events",
    }
    assert tables_with(empty, WORD) == {}


@pytest.mark.parametrize("may_list_fields", [False, True])
def test_a_snipe_it_that_does_not_say_what_is_encrypted_is_synced_with_a_warning(office, may_list_fields):
    with StubSnipeIt() as system:
        system.assets, system.fields = [{"id": 1, "asset_tag": "S1", "custom": {"RAM": "16"}}], {"RAM": {}}
        system.is_older, system.may_list_fields = True, may_list_fields
        add(office, "snipe-it", url=system.url)
        report = sync(office, "snipe-it")

    assert report["created"] == 1 and "does not say which custom fields are encrypted" in str(report["warnings"])
