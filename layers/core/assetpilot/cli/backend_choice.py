"""Chooses where a command's work is done: on the server at ASSETPILOT_URL, or in this process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from assetpilot.cli.backend import Backend
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import Settings, load_settings


def settings_for(local: bool) -> Settings:
    return load_settings(agent_provider="local") if local else load_settings()


def local_settings(local: bool = False) -> Settings:
    """Someone who has named a server would take the local database for that server's."""
    settings = settings_for(local)
    if settings.assetpilot_url:
        message = "ASSETPILOT_URL is set, and this command cannot reach that server's database. Unset it first."
        raise AssetPilotError("local_only", message)
    return settings


@contextmanager
def open_backend(*, local: bool = False, with_model: bool = False) -> Iterator[Backend]:
    """`with_model` gets the model ready first, where its progress can be seen and Ctrl-C stops it."""
    settings = settings_for(local)
    if settings.assetpilot_url and local:
        raise AssetPilotError("local_only", "ASSETPILOT_URL is set, and that server has its own model. Unset it first.")
    if settings.assetpilot_url:
        from assetpilot.cli.remote import Remote

        with closing(Remote(settings.assetpilot_url, settings.assetpilot_token)) as remote:
            yield Backend(remote)
    else:
        from assetpilot.cli.in_process import in_process

        with in_process(settings, with_model) as connection:
            yield Backend(connection)
