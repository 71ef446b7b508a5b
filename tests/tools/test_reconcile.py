import pytest

from assetpilot.agent.scripted.sources import reconcile
from tests.importing.files import load
from tests.support.sql import execute
from tests.tools.calls import Tools

REGISTER = (
    "tag,name,serial,status\nA,Fresh,S1,\nB,Ninety days,S2,\nC,Eighty-nine days,S3,\nD,Scrapped,S4,retired\n"
    "E,Twin,S5,\nF,Other twin,s5,\nG,Kiosk,0,\nH,Till,0,\nI,Long gone,S6,lost\n"
)
INTUNE = (
    "Device ID,Device name,Serial number,Primary user UPN,Last check-in\n"
    "1,PC-1,S1,,2026-11-04\n2,PC-2,S2,,2026-08-07\n3,PC-3,S3,,2026-08-08\n4,PC-4,S4,,2026-11-01\n"
    "5,Stray,S9,bo@example.com,2026-11-02\n6,KIOSK,0,,\n7,PC-7,S6,,2025-01-01\n"
)


@pytest.fixture
def fleet(empty, clock):
    load(empty, REGISTER)
    load(empty, INTUNE)
    execute(empty, "INSERT INTO assets (tag, name) VALUES ('Z', 'Typed in')")
    return Tools(empty, clock)


def names(listing):
    assert listing["total"] == len(listing["items"])
    return [each["name"] for each in listing["items"]]


@pytest.mark.parametrize("scope", [{}, {"source": "Microsoft Intune"}])
def test_each_finding(fleet, scope):
    found = fleet.data("reconcile_inventory", **scope)
    assert names(found["not_in_inventory"]) == ["Stray", "KIOSK"]
    assert [(each["name"], each["last_seen_on"]) for each in found["unseen"]["items"]] == [
        ("KIOSK", None),
        ("Ninety days", "2026-08-07"),
    ]
    assert names(found["retired_or_lost_but_seen"]) == ["Scrapped"]
    twins = [] if scope else [("serial", ["Twin", "Other twin"])]
    groups = [(each["same"], names(each["assets"])) for each in found["duplicates"]["items"]]
    assert groups == [*twins, ("name", ["Kiosk", "KIOSK"])]
    assert [(each["name"], each["assets"]) for each in found["sources"]["items"]] == [("file", 9), ("intune", 7)]
    assert found["without_source"] == 1


def test_a_device_is_in_the_inventory_once_a_register_lists_it(fleet):
    load(fleet.db, "tag,serial\nJ,S9\n")
    assert names(fleet.data("reconcile_inventory", source="intune")["not_in_inventory"]) == ["KIOSK"]


def test_the_period_and_an_unknown_source(fleet):
    assert fleet.data("reconcile_inventory", unseen_days=89)["unseen"]["total"] == 3
    error = fleet.error("reconcile_inventory", source="jamf")
    assert (error["code"], error["details"]["known"]) == ("not_found", ["file", "intune"])


def test_long_lists_have_pages_and_true_totals(empty, clock):
    load(empty, "Device name,Serial number,Last check-in\n" + "".join(f"PC-{n},S{n},2026-11-01\n" for n in range(30)))
    first, second = (Tools(empty, clock).data("reconcile_inventory", offset=offset) for offset in (0, 25))
    assert (first["not_in_inventory"]["total"], len(first["not_in_inventory"]["items"])) == (30, 25)
    assert "offset=25" in first["more"] and "more" not in second
    assert [each["name"] for each in second["not_in_inventory"]["items"]] == [f"PC-{n}" for n in range(25, 30)]


def test_the_script(fleet, clock):
    steps = reconcile.body(reconcile.pattern.fullmatch(reconcile.example.rstrip("?")), clock.today())
    use = next(steps)
    assert use.arguments == {"source": "Intune", "unseen_days": 90}
    with pytest.raises(StopIteration) as end:
        steps.send(fleet.data(use.tool, **use.arguments))
    for part in ("not in the inventory: **2 devices**", "**1 group**", "| Ninety days | B | S2 | - | 2026-08-07 |"):
        assert part in end.value.value
