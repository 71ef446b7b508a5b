import json

import pytest


def test_a_write_is_repeated_safely_from_an_argument_or_standard_input(cli, demo_url):
    request = '{"asset": "AP-00014"}'
    first = cli("tool", "checkin_asset", request, "--idempotency-key", "k", url=demo_url)
    again = cli("tool", "checkin_asset", "-", "--idempotency-key", "k", "--json", url=demo_url, stdin=request)
    assert (first.returncode, again.returncode) == (0, 0)
    assert json.loads(first.stdout) == json.loads(again.stdout)
    assert json.loads(first.stdout)["data"]["days_late"] == 9


@pytest.mark.parametrize(
    ("arguments", "variables", "code"),
    [
        (["nothing"], {}, "unknown_tool"),
        (["get_asset"], {}, "invalid_input"),
        (["get_asset", '{"asset": "\udcff"}'], {}, "INVALID_JSON"),
        (["summarize_fleet"], {"ASSETPILOT_TIMEZONE": "Mars/Olympus"}, "invalid_setting"),
    ],
)
def test_a_failure_is_an_envelope_and_exits_with_1(cli, demo_url, arguments, variables, code):
    result = cli("tool", *arguments, url=demo_url, **variables)
    envelope = json.loads(result.stdout)
    assert (result.returncode, result.stderr, envelope["ok"], envelope["error"]["code"]) == (1, "", False, code)
