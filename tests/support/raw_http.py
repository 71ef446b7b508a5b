"""Requests that a client library would not make: a body that never comes, and a client that leaves."""

import json
import socket
from http.client import HTTPResponse

from testkit.serving import PATIENCE


def begin(client, method, path, headers=None, body=b"", length=None):
    """Sends a request to the client's server, and returns the open socket. `length` may promise more than `body`."""
    url = client.base_url
    headers = {"Host": f"{url.host}:{url.port}", "Content-Type": "application/json"} | (headers or {})
    headers["Content-Length"] = length or len(body)
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    connection = socket.create_connection((url.host, url.port), PATIENCE)
    connection.sendall("\r\n".join(lines).encode() + body)
    return connection


def refusal_on(connection):
    """The status and the error's code. It closes the socket."""
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)["error"]["code"]
