"""Fetching and serving a local model. A hub on loopback and a script stand in here; tests/model has the real ones."""

import json
import os
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub.constants
import psutil
import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.local import default_model, model_files
from assetpilot.local.llama import LlamaServer
from assetpilot.local.model_files import model_file
from assetpilot.local.ports import free_port
from tests.tools.calls import at_once

REPOSITORIES = {
    "maker/many": ["README.md", "mmproj-Q4_K_M.gguf", "m-UD-Q4_K_M.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf"],
    "maker/one": ["only.gguf"],
    "maker/weights": ["model.safetensors", "big-00001-of-00002.gguf"],
}
HEALTHY = """
import http.server, json, os, sys
print(json.dumps({"arguments": sys.argv[1:], "environment": dict(os.environ)}), flush=True)
class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Health).serve_forever()
"""


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.server.asked.append((self.command, self.path))
        repository = next((name for name in REPOSITORIES if f"/{name}" in self.path), None)
        body = b"GGUF" + self.path.rpartition("/")[2].encode()
        if repository and self.path.startswith("/api/"):
            files = [{"rfilename": name} for name in REPOSITORIES[repository]]
            body = json.dumps({"id": repository, "siblings": files}).encode()
        self.send_response(200 if repository else 404)
        for name, value in {"ETag": sha256(body).hexdigest(), "X-Repo-Commit": "a" * 40}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def point_hub_at(tmp_path, monkeypatch):
    def point(port):
        url = f"http://127.0.0.1:{port}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)

    monkeypatch.setattr(model_files, "cache_directory", lambda: tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
    return point


@pytest.fixture
def hub(point_hub_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        point_hub_at(server.server_port)
        yield server
        server.shutdown()


def refusal(attempt, *arguments):
    with pytest.raises(AssetPilotError) as caught:
        attempt(*arguments)
    return f"{caught.value.code}: {caught.value.message}"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("maker/many", "m-Q4_K_M.gguf"),
        ("maker/many:q8_0", "m-Q8_0.gguf"),
        ("maker/many:m-UD-Q4_K_M.gguf", "m-UD-Q4_K_M.gguf"),
        ("maker/one", "only.gguf"),
    ],
)
def test_a_hub_name_is_downloaded_once_and_then_needs_no_network(hub, name, file):
    paths = at_once(2, lambda _: model_file(name))
    requests = list(hub.asked)

    assert paths[0].read_bytes() == b"GGUF" + file.encode()
    assert sum(method == "GET" and "/resolve/" in path for method, path in requests) == 1
    assert (model_file(name), hub.asked) == (paths[1], requests)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("maker/absent", "download_failed: Could not download maker/absent. The hub answered 404"),
        ("maker/weights", "maker/weights has no model in a single GGUF file"),
        ("maker/many:Q2_K", "It has m-UD-Q4_K_M.gguf, m-Q4_K_M.gguf, m-Q8_0.gguf."),
        ("claude-opus-5-5", 'AGENT_MODEL "claude-opus-5-5" cannot be read (No such file or directory)'),
        ("models/absent.gguf", "cannot be read"),
        (__file__, "is not a GGUF file"),
    ],
)
def test_a_wrong_name_is_explained(hub, name, said):
    assert said in refusal(model_file, name)


def test_the_default_is_converted_once_from_its_pinned_revision(hub, monkeypatch):
    asked = []

    def fetch(repository, revision, local_dir, **_):
        asked.append((repository, revision))
        local_dir.mkdir(exist_ok=True)

    def interrupted(_, target):
        target.write_bytes(b"GG")
        raise OSError("No space left")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", fetch)
    monkeypatch.setattr(model_files.shutil, "disk_usage", lambda _: SimpleNamespace(free=10**11))
    monkeypatch.setattr(default_model, "convert", interrupted)
    assert "No space left" in refusal(model_file, default_model.REPOSITORY)
    monkeypatch.setattr(default_model, "convert", lambda _, target: target.write_bytes(b"GGUF"))
    file = model_file(default_model.REPOSITORY)

    assert (model_file(default_model.REPOSITORY), file.read_bytes()) == (file, b"GGUF")
    assert asked == [(default_model.REPOSITORY, default_model.REVISION)] * 2
    assert not (file.parent / "weights").exists()


def test_no_network_is_named(point_hub_at):
    point_hub_at(free_port())
    assert "The hub cannot be reached" in refusal(model_file, "maker/one")
    assert "The hub cannot be reached" in refusal(model_file, default_model.REPOSITORY)


def test_too_little_disk_or_memory_is_named_before_any_download(hub, monkeypatch):
    monkeypatch.setattr(model_files.shutil, "disk_usage", lambda _: SimpleNamespace(free=3))
    assert refusal(model_file, "maker/one").startswith("not_enough_disk: only.gguf takes")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=5 * 10**8))
    assert "needs about 1.1 GB of memory, and 0.5 GB is installed" in refusal(model_file, "maker/one")
    assert not [path for method, path in hub.asked if method == "GET" and "/resolve/" in path]


@pytest.fixture
def local(tmp_path):
    (tmp_path / "m.gguf").write_bytes(b"GGUF")
    server, program = LlamaServer(tmp_path / "home"), tmp_path / "llama-server"
    program.touch(mode=0o700)
    program.write_text(f"#!{sys.executable}\n{HEALTHY}")
    yield SimpleNamespace(
        server=server,
        program=program,
        folder=tmp_path / "home" / "model",
        start=lambda context=4096: server.start(tmp_path / "m.gguf", context, program),
    )
    server.stop()


def test_commands_share_one_server_until_its_terms_change(local, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-not-for-llama")
    first, *others = at_once(3, lambda _: local.start())
    launch = (local.folder / "log").read_text().splitlines()[0]

    assert others == [first, first] and "--host 127.0.0.1" in " ".join(json.loads(launch)["arguments"])
    assert local.server.key() not in launch and "sk-ant" not in launch
    assert (local.folder / "key").stat().st_mode & 0o077 == 0
    second = local.start(8192)
    assert first.process() is None and second.process()
    assert (local.server.stop(), local.server.stop(), second.process()) == (True, False, None)


def test_another_process_with_the_recorded_id_is_left_alone(local):
    stale = local.start()
    local.server.stop()
    (local.folder / "server.json").write_text(
        stale.model_copy(update={"pid": os.getpid(), "started": 1}).model_dump_json()
    )

    assert (local.server.running(), local.server.stop()) == (None, False)


def test_a_server_that_cannot_start_says_why(local, monkeypatch):
    local.program.write_text("#!/bin/sh\necho 'failed to allocate buffer'; exit 1")
    assert "failed to allocate buffer" in refusal(local.start)
    local.program.unlink()
    assert str(local.program) in refusal(local.start)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**8))
    assert "0.1 GB is free" in refusal(local.start)


def test_only_commands_that_ask_the_model_need_it(cli, demo_url, tmp_path):
    settings = {"url": demo_url, "AGENT_PROVIDER": "local", "AGENT_MODEL": str(tmp_path / "absent.gguf")}

    assert cli("ask", "--mock", "Summarize the fleet", **settings).returncode == 0
    assert "absent.gguf" in cli("ask", "Hello", **settings).stderr
    assert "has its own model" in cli("ask", "--local", "Hi", ASSETPILOT_URL=f"http://127.0.0.1:{free_port()}").stderr
    assert cli("model", "status", "--json", **settings).stdout.split() == ["{", '"running":', "false", "}"]
