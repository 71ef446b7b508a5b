from assetpilot.api.app import create_app
from testkit.serving import serving
from tests.support.asking import LOAN


def test_the_trail_pages_and_filters(make_agent):
    with serving(
        create_app(make_agent(assetpilot_now="2026-11-05T22:00:00Z", assetpilot_timezone="Asia/Tokyo"))
    ) as http:
        change = http.post("/api/tools/checkout_asset", json=LOAN).json()["data"]["change_id"]

        def found(**filters):
            return http.get("/api/audit", params=filters).json()

        newest, following = found(per_page=1), found(per_page=1, page=2)
        totals = [
            found(**filters)["meta"]["total"]
            for filters in (
                {"change_id": change},
                {"entity": "assets", "entity_id": 9},
                {"operation": "checkout_asset", "face": "http", "actor": "local"},
                {"since": "2026-11-06"},
                {"since": "2026-11-06T00:00:00Z"},
                {"until": "2026-11-05T10:00:00Z"},
            )
        ]
        refused = [found(entity="tokens"), found(since="soon"), found(actr="x")]

    assert (newest["data"][0]["entity"], following["data"][0]["before"]["status"]) == ("checkouts", "available")
    assert totals == [2, 2, 2, 2, 0, 0]
    assert {each["error"]["code"] for each in refused} == {"invalid_input"}
