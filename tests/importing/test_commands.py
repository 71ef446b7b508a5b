import json

from tests.importing.files import load, stored


def test_import_then_export(cli, empty_url, tmp_path):
    file = tmp_path / "sites.csv"
    file.write_bytes("name;city\nSklad;Łódź\n".encode("cp1250"))
    result = cli("import", file, "--encoding", "cp1250", url=empty_url)
    assert (result.returncode, result.stdout) == (0, "Locations: 1 created, 0 updated, 0 unchanged, 0 skipped.\n")
    assert cli("export", "locations", url=empty_url).stdout == "name,city,parent\nSklad,Łódź,\n"
    assert json.loads(cli("export", "locations", "--json", url=empty_url).stdout) == [
        {"name": "Sklad", "city": "Łódź", "parent": None, "extra": {}}
    ]


def test_options_reach_the_import(cli, empty, empty_url):
    load(empty, "tag\nA\n")
    cli("import", "-", "--kind", "maintenance", "--date-order", "dmy", url=empty_url, stdin="tag,due\nA,3/4/2027\n")
    assert stored(empty, "maintenance", "due_on") == [("2027-04-03",)]
    options = ("--dry-run", "--create-missing", "--json")
    report = json.loads(cli("import", "-", *options, url=empty_url, stdin="source,target\nShop,A\n").stdout)
    assert (report["created"], report["related"]) == (1, {"services": {"created": 1, "updated": 0}})
    assert stored(empty, "services") == []


def test_a_faulty_file_fails_with_its_row_and_column(cli, empty_url):
    faulty = "tag,Cost\nA,cheap\n"
    result = cli("import", "-", url=empty_url, stdin=faulty)
    assert (result.returncode, result.stdout) == (1, "")
    assert 'row 2, column "Cost": "cheap" is not an amount' in result.stderr
    error = json.loads(cli("import", "-", "--json", url=empty_url, stdin=faulty).stdout)["error"]
    assert (error["code"], error["details"]["errors"]["items"][0]["column"]) == ("invalid_file", "Cost")


def test_a_missing_file(cli, tmp_path):
    result = cli("import", tmp_path / "absent.csv")
    assert result.returncode == 1
    assert "absent.csv: No such file or directory" in result.stderr


def test_rejected_rows_go_to_a_file(cli, empty, empty_url, tmp_path):
    file, rejects = tmp_path / "stock.csv", tmp_path / "stock.rejected.csv"
    file.write_text("Code,Cost\nA,5\nB,cheap\n")
    command = ("import", file, "--map", "Code=tag", "--skip-invalid")
    assert "1 rejected" in cli(*command, "--dry-run", url=empty_url).stdout
    assert (rejects.exists(), stored(empty, "assets")) == (False, [])
    assert f"Saved 1 rejected row to {rejects}" in cli(*command, url=empty_url).stdout
    assert (rejects.read_text().endswith(",B,cheap\n"), stored(empty, "assets", "tag")) == (True, [("A",)])
