import json
import shlex

import pytest
from rich.text import Text

from assetpilot.api.app import create_app
from testkit.serving import serving


@pytest.mark.parametrize("remote", [False, True])
def test_find_describe_and_the_command_that_an_export_gives(cli, demo_url, make_agent, remote):
    with serving(create_app(make_agent())) as http:
        place = {"ASSETPILOT_URL": str(http.base_url)} if remote else {"url": demo_url}

        def printed(*arguments):
            return cli(*arguments, COLUMNS="200", **place).stdout

        found = printed("find", "stock", "--where", "low=yes", "--where", "location != london", "--sum", "quantity")
        assert "Toner 147A" in found and "Found 1 record. The sum of quantity is 2." in found
        asked = ["stock", "--has-no", "handouts: quantity>500; given_on<=today", "--sample", "2", "--seed", "a b"]
        drawn = json.loads(printed("find", *asked, "--maximum", "quantity", "--json"))
        most = max(each["quantity"] for each in drawn["records"])
        assert printed("export", *asked, "--maximum", "quantity") == f"count,maximum of quantity\n2,{most}\n"
        assert "RAM" in printed("describe")
        link = http.post("/api/tools/export_records", json={"kind": "people", "query": "o'brien", "fields": ["name"]})
        assert printed(*shlex.split(link.json()["data"]["command"])[1:-2]) == "name\nDeclan O'Brien\n"


@pytest.mark.parametrize("terminal", [{}, *({"FORCE_COLOR": "1", "COLUMNS": width} for width in ("50", "120"))])
def test_a_table_splits_no_word_at_any_width(cli, demo_url, terminal):
    asking = ("find", "assets", "--where", "status=checked_out", "--limit", "3")
    records = json.loads(cli(*asking, "--json", url=demo_url).stdout)["records"]
    lines = Text.from_ansi(cli(*asking, url=demo_url, **terminal).stdout).plain.splitlines()
    wanted = {word for record in records for value in record.values() if value for word in str(value).split()}
    assert wanted <= set(" ".join(lines).split())
    assert max(map(len, lines)) <= int(terminal["COLUMNS"]) if terminal else len(lines) == 6
