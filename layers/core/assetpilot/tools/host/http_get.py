import string
from http.client import HTTPException, HTTPResponse
from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import Text
from assetpilot.domain.secrets import redact
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.host.limits import MAX_OUTPUT_BYTES, TIMEOUT, Deadline, blocked, shown, timed_out
from assetpilot.tools.host.loopback import connect


class Address(ToolInput):
    url: Annotated[Text, Field(description="Such as http://localhost:8080/health.")]


class Fetched(BaseModel):
    status: int
    content_type: str | None
    location: str | None = Field(description="Where a redirect points. It was not followed.")
    body: str
    truncated: bool


@tool(title="Get a local URL", effect=Effect.READ, timeout=TIMEOUT, scope="host", toolset="host")
def http_get(request: Address, context: ToolContext) -> Fetched:
    """GET an http:// URL on this machine's loopback interface, such as a local service's health check. Other hosts are
    refused, and redirects are not followed.
    """
    try:
        url = urlsplit(request.url)
        host, port = url.hostname, 80 if url.port is None else url.port
    except ValueError:
        raise AssetPilotError("invalid_input", "That is not a URL.") from None
    if url.scheme != "http" or not host or "@" in url.netloc:
        raise blocked("Only http:// URLs on loopback, with no user name, can be fetched.")
    target = _escaped((url.path or "/") + (f"?{url.query}" if url.query else ""))
    try:
        with connect(host, port, Deadline()) as connection:
            # Via keeps AssetPilot's own server from taking the model for the admin at this machine.
            head = f"GET {target} HTTP/1.1\r\nHost: {_escaped(url.netloc)}\r\nVia: 1.1 assetpilot\r\n"
            connection.sendall(f"{head}Connection: close\r\n\r\n".encode())
            with HTTPResponse(connection, method="GET") as response:
                return _fetched(response)
    except TimeoutError:
        raise timed_out() from None
    except (OSError, HTTPException, ValueError) as error:
        # A protocol error quotes what the server said, and that may not be HTTP at all.
        why = (error.strerror or error) if isinstance(error, OSError) else "its answer is not valid HTTP"
        raise AssetPilotError("unreachable", f"{printable(url.netloc)} could not be read: {why}.") from None


def _fetched(response: HTTPResponse) -> Fetched:
    def header(name: str) -> str | None:
        value = response.getheader(name)
        return value and printable(redact(value), 500)

    response.begin()
    # A little more than is shown, so that a key that lies across the cut is still recognised.
    body = response.read(MAX_OUTPUT_BYTES + 4096)
    return Fetched(
        status=response.status,
        content_type=header("Content-Type"),
        location=header("Location"),
        body=shown(body),
        truncated=len(body) > MAX_OUTPUT_BYTES,
    )


def _escaped(text: str) -> str:
    return quote(text, safe=string.punctuation)
