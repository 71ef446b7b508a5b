import json

from tests.support.sql import execute

TREE = """\
Down: 6 services (3 critical, 1 high, 2 medium) and 0 assets.

DB-Server [AP-00502] fails
├── Billing API [critical service]
│   ├── Customer Portal [critical service]
│   └── Data Warehouse [medium service]
├── Payroll [critical service]
└── CRM [high service]
    └── Helpdesk [medium service]

Degraded, but still up: 1
  Monitoring [high service] (alert channels: 2 up, needs 1), lost Helpdesk

Notify 7 people:
  Ingrid Solberg <ingrid.solberg@example.com>: Customer Portal
"""


def test_the_tree(cli, demo_url):
    result = cli("impact", "DB-Server", url=demo_url, COLUMNS="100")
    assert (result.returncode, result.stderr, result.stdout[: len(TREE)]) == (0, "", TREE)


def test_several_nodes_as_json(cli, demo_url):
    found = json.loads(cli("impact", "App-Server-01", "App-Server-02", "--json", url=demo_url).stdout)
    assert [node["id"] for node in found["failed"]] == [503, 504]
    assert (found["services"][0]["name"], found["services"][0]["redundancy"]["up"]) == ("Billing API", 0)


def test_what_is_left_out_is_said_even_in_ascii(cli, demo_url):
    result = cli("impact", "Core-Switch-DC1", "--limit", 2, "--max-depth", 1, url=demo_url, PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    for words in ("0 services and 10 assets", "and 8 more (--limit)", "Leave out --max-depth", "at this depth: 15"):
        assert words in result.stdout


def test_mistakes(cli, demo_url):
    unknown = cli("impact", "DB-Serve", url=demo_url)
    assert (unknown.returncode, unknown.stdout) == (1, "")
    assert unknown.stderr == 'Error: No asset or service matches "DB-Serve". Near matches: DB-Server (AP-00502).\n'
    no_depth = cli("impact", "DB-Server", "--max-depth", 0, "--json", url=demo_url)
    assert (no_depth.returncode, json.loads(no_depth.stdout)["error"]["code"]) == (1, "invalid_input")
    assert cli("impact").returncode == 2


def test_names_stay_text(cli, demo, demo_url):
    name = "[/x][red]:smile:\x1b[2J\x9b\u202e\nB"
    execute(demo, "UPDATE services SET name = :name WHERE id = 1", name=name)
    execute(demo, "UPDATE people SET name = :name WHERE id = 1", name=name)
    shown = cli("impact", "DB-Server", url=demo_url, COLUMNS="100").stdout
    assert "── [/x][red]:smile:[2J B [critical service]\n" in shown
    assert "  [/x][red]:smile:[2J B <priya.raman@example.com>" in shown
    assert shown.replace("\n", "").isprintable()


def test_the_planning_commands_draw_what_their_tools_find(cli, demo_url):
    def printed(*arguments):
        return cli(*arguments, url=demo_url, COLUMNS="200").stdout

    assert "DC2-Rack-A fails, with 7 assets." in printed("impact", "location:DC2-Rack-A")
    assert "No dependents are recorded for Laptop-014" in printed("impact", "AP-00014")
    assert "VM-Web-1 [AP-00476] (web: 2 up, needs 1)" in printed("needs", "Customer Portal")
    assert "Rack-PDU-D: Customer Portal" in printed("resilience")
    assert "2 assets in 2 waves, which is the fewest possible." in printed("plan", "Host-01", "Host-03")
    assert "SUMMARY:Firmware update: Host-01 (AP-00472)" in printed("calendar")
