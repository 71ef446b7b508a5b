import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from assetpilot.tools.host import limits, loopback

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
ANSWERS = {
    "/moved": b"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\n\r\n",
    "/long": OK + b"\r\n" + b"a" * 200_000,
    "/chunked": OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n",
    "/garbage": b"CANARY\r\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Host"]))
        with suppress(OSError):
            if self.path.startswith("/drip"):
                self.wfile.write(OK + (b"\r\n" if self.path == "/drip-body" else b"Slow: "))
                for _ in range(500):
                    self.wfile.write(b"a")
                    time.sleep(0.02)
            else:
                self.wfile.write(ANSWERS.get(self.path, OK + b"\r\nfine"))


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def resolver(monkeypatch):
    """Gives localhost the addresses of the test's choice, and returns the names that were looked up."""

    def answering(*addresses):
        def resolve(name, *arguments, **options):
            names.append(name)
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 0)) for address in addresses]

        names = []
        # For this module alone, or the database's driver would be sent to these addresses too.
        monkeypatch.setattr(loopback, "socket", SimpleNamespace(**vars(socket) | {"getaddrinfo": resolve}))
        return names

    return answering


@pytest.fixture
def no_connections(monkeypatch):
    monkeypatch.setattr(loopback, "BoundedSocket", lambda *_: pytest.fail("A socket was opened"))


def test_it_connects_to_the_address_that_it_checked(tools, server, resolver, monkeypatch):
    names, host = resolver("127.0.0.1"), f"app.localhost:{server.server_port}"
    # Were the proxy used, the server would be asked for a whole URL.
    monkeypatch.setenv("http_proxy", server.url)
    fetched = tools.data("http_get", url=f"http://{host}/a b?c=é#d")
    assert (fetched["status"], fetched["content_type"], fetched["body"]) == (200, "text/plain", "fine")
    assert (names, server.asked) == (["localhost"], [("/a%20b?c=%C3%A9", host)])


def test_other_addresses_are_refused_without_a_lookup_or_a_socket(tools, resolver, no_connections):
    names = resolver("127.0.0.1")
    hosts = ("192.0.2.1", "[2001:db8::1]", "[::ffff:192.0.2.1]", "0.0.0.0", "a.invalid", "localhost.invalid", "1")
    urls = ("http://localhost@a.invalid/", "http://a@localhost/", "file:///notes.txt", "ftp://localhost/", "http://")
    for url in (*(f"http://{host}/" for host in hosts), *urls):
        assert tools.error("http_get", url=url)["code"] == "guardrail_blocked", url
    for url in ("http://[::1", "http://localhost:99999/"):
        assert tools.error("http_get", url=url)["code"] == "invalid_input", url
    assert names == []


def test_a_localhost_that_resolves_elsewhere_is_refused(tools, resolver, no_connections):
    resolver("127.0.0.1", "192.0.2.1")
    assert tools.error("http_get", url="http://localhost/")["code"] == "guardrail_blocked"


def test_a_redirect_is_reported_and_not_followed(tools, server):
    fetched = tools.data("http_get", url=f"{server.url}/moved")
    assert (fetched["status"], fetched["location"], len(server.asked)) == (302, "/elsewhere", 1)


def test_bodies(tools, server):
    long = tools.data("http_get", url=f"{server.url}/long")
    assert (len(long["body"]), long["truncated"]) == (limits.MAX_OUTPUT_BYTES, True)
    assert tools.data("http_get", url=f"{server.url}/chunked")["body"] == "abc"
    garbage = tools.error("http_get", url=f"{server.url}/garbage")
    assert garbage["code"] == "unreachable" and "CANARY" not in garbage["message"]


def test_a_port_where_nothing_listens(tools):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        assert tools.error("http_get", url=f"http://127.0.0.1:{held.getsockname()[1]}")["code"] == "unreachable"


@pytest.mark.parametrize("path", ["/drip-header", "/drip-body"])
def test_the_deadline_is_for_the_whole_exchange(tools, server, monkeypatch, path):
    monkeypatch.setattr(limits, "TIMEOUT", 0.2)
    assert tools.error("http_get", url=server.url + path)["code"] == "timeout"
