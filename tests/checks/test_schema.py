from checks import schema
from tests.support.sql import execute


def test_the_schema_file_is_what_the_migrations_leave(empty_url):
    assert schema.FILE.read_text(encoding="utf-8") == schema.schema_of(empty_url), "Run `make generated`."


def test_a_change_shows_beneath_its_table(empty, empty_url):
    execute(empty, "ALTER TABLE freezes ADD reason text; CREATE INDEX freezes_reason ON freezes (reason)")
    (freezes,) = (part for part in schema.schema_of(empty_url).split("\n\n") if part.startswith("-- freezes\n"))

    assert "    reason text" in freezes
    assert "CREATE INDEX freezes_reason ON freezes (reason);" in freezes
