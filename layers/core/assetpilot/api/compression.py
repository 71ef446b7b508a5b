"""Compressing answers. It is no part of the application itself, since API Gateway does it for buffered answers."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp

COMPRESSED_FROM_BYTES = 4096


def compressing(app: ASGIApp) -> ASGIApp:
    """Event streams pass through untouched, so that no event waits for the next."""
    return GZipMiddleware(app, COMPRESSED_FROM_BYTES, compresslevel=4)
