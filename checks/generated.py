"""`make generated`: the manual's references, the protocol's schemas and schema.sql. Tests fail if they are stale."""

from pathlib import Path

from assetpilot.investigation import schemas
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from checks import schema
from checks.references import columns, commands, options, routes, tools
from checks.references.markdown import DOCS, filled

REFERENCES = {
    "columns.md": columns.columns,
    "commands.md": commands.commands,
    "deploy-options.md": options.deploy_options,
    "host-tools.md": tools.host_programs,
    "routes.md": routes.routes,
    "settings.md": options.settings,
    "tools.md": tools.tools,
}


def generated_files() -> dict[Path, str]:
    folder = DOCS / "reference"
    pages = {folder / name: filled(folder / name, make()) for name, make in REFERENCES.items()}
    return pages | {Path(schemas.__file__).with_name(name): text for name, text in schemas.schema_files().items()}


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content, encoding="utf-8")
    with scratch_server(durable=False) as server, scratch_database(server) as url, Database.at(url) as db:
        migrate(db)
        schema.FILE.write_text(schema.schema_of(url), encoding="utf-8")
