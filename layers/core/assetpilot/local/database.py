"""The database that local commands use: DATABASE_URL, or else the embedded server."""

from pathlib import Path

import platformdirs

from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate


def home_directory(settings: Settings) -> Path:
    return (settings.assetpilot_home or platformdirs.user_data_path("assetpilot")).expanduser()


def embedded_postgres(settings: Settings) -> EmbeddedPostgres:
    return EmbeddedPostgres(home_directory(settings))


def database_url(settings: Settings) -> str:
    if settings.database_url:
        return settings.database_url.get_secret_value()
    return embedded_postgres(settings).start()


def open_database(settings: Settings) -> Database:
    db = Database.at(database_url(settings), settings.database_pool_size)
    migrate(db)
    return db
