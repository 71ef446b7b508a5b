"""Against real Podman. The container's root is a copy of this machine's Python, so no registry is needed."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.extras.code_worker import Code, CodeWorker, WorkerSettings
from testkit.receivers import Hook
from testkit.stub_model import call, results_in, turn
from tests.conftest import SERVER_KEY
from tests.investigation.test_investigations import investigate
from tests.investigation.test_metrics import metrics_file

WORKER = "assetpilot.extras.code_worker:CodeWorker"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    root, store = tmp_path_factory.mktemp("root"), tmp_path_factory.mktemp("store")
    python, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    unwanted = shutil.ignore_patterns("test", "*-packages", "__pycache__", "config-*", "idlelib")
    shutil.copytree(library, root / library.relative_to("/"), ignore=unwanted, ignore_dangling_symlinks=True)
    linked = subprocess.run(["ldd", python, *library.glob("lib-dynload/*.so")], capture_output=True, text=True).stdout
    for file in {python, *(Path(os.path.normpath(each)) for each in re.findall(r"(/\S+) \(0x", linked))}:
        (copy := root / file.relative_to("/")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    (root / "usr/local/sbin").mkdir(parents=True, exist_ok=True)
    (root / "usr/local/sbin/python3").symlink_to(python)
    (root / "tmp").mkdir(exist_ok=True)
    (root / "tmp").chmod(0o1777)
    # So that only the read-only mount can refuse a write.
    root.chmod(0o777)
    podman = f"podman --root {store} --runtime runc --storage-driver vfs --cgroup-manager cgroupfs"
    yield {"rootfs": root, "podman": podman}
    assert subprocess.check_output([*podman.split(), "ps", "--all", "--quiet"]) == b""


@pytest.fixture
def run(place):
    return lambda code, left=None, **limits: CodeWorker(WorkerSettings(**place, **limits)).run(
        Code(code=code), {}, left
    )


def test_there_is_no_network(run):
    with Hook() as server:
        port = server.url.rpartition(":")[2]
        done = run(f"import socket; print(socket.if_nameindex()); socket.create_connection(('127.0.0.1', {port}))")
    assert done["output"].startswith("[(1, 'lo')]") and "ConnectionRefusedError" in done["output"]


def test_there_are_no_credentials_and_no_privileges(run, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", SERVER_KEY)
    output = run(f"import os; print(os.getuid(), os.path.exists({__file__!r}), *os.environ); os.setuid(0)")["output"]
    assert output.startswith("65534 False") and "PermissionError" in output
    assert not re.search("AWS|ANTHROPIC|ASSETPILOT", output)


def test_the_root_is_read_only_and_scratch_space_is_small(run):
    assert "Read-only file system" in run("open('/x', 'w')")["output"]
    assert "No space left" in run("open('/tmp/x', 'wb').write(bytes(20 << 20))")["output"]


@pytest.mark.parametrize(("seconds", "left"), [(1, None), (60, 1)])
def test_time_is_limited(run, seconds, left):
    done = run("import signal; signal.signal(15, signal.SIG_IGN); print('in')\nwhile 1: pass", left, seconds=seconds)
    assert done == {"output": "in\n", "exit_status": None, "stopped": "after 1 s"}


def test_memory_is_limited_for_one_process_and_for_all(run):
    take = "x = bytes([1]) * (100 << 20)"
    assert (run(take)["exit_status"], "MemoryError" in run(take, memory_mb=64)["output"]) == (0, True)
    many = f"import os, time\nfor _ in range(6):\n  if not os.fork():\n    {take}; time.sleep(2); os._exit(0)\n"
    assert "9" in run(many + "print({os.wait()[1] for _ in range(6)})")["output"]


def test_processes_are_limited(run):
    forks = "import os, time\nfor n in range(40):\n  print(n)\n  os.fork() or (time.sleep(5), os._exit(0))"
    output = run(forks, processes=16)["output"]
    assert "BlockingIOError" in output and "\n15\nTraceback" in output


def test_output_is_limited(run):
    done = run("while 1: print('x' * 99)", output_bytes=500)
    assert (len(done["output"]), done["stopped"]) == (500, "at 500 bytes of output")


def test_a_container_that_cannot_start_runs_nothing(place, tmp_path):
    worker = CodeWorker(WorkerSettings(podman=place["podman"], image="localhost/absent"))
    with pytest.raises(AssetPilotError, match=r"could not start.*so no code is run"):
        worker.run(Code(code=f"open({str(tmp_path / 'ran')!r}, 'w')"), {})
    assert not (tmp_path / "ran").exists()


def test_a_diver_runs_code_over_what_it_fetched_only_where_that_is_set_up(serve, outage, stub, place, monkeypatch):
    outputs, code = [], "print(len(logs.get('/demo/db', ())), len(metrics.get('DB-Server', {}).get('latency', ())))"

    def diver(request):
        if "run_python" in [tool["name"] for tool in request["tools"]]:
            if len(request["messages"]) == 1:
                return turn(call("run_python", {"code": code}))
            outputs.append(results_in(request)[0]["data"]["output"])
        return turn(call("report", {"content": "Seen.", "hypotheses": []}))

    stub.respond = diver
    for name, value in place.items():
        monkeypatch.setenv(f"CODE_WORKER_{name.upper()}", str(value))
    investigate(serve(anthropic_api_key=SERVER_KEY))
    assert outputs == []

    client = serve(anthropic_api_key=SERVER_KEY, investigation_diver_tools=WORKER)
    investigate(client, metrics=metrics_file())
    assert sorted(set(outputs)) == ["0 0\n", "2 150\n"]

    monkeypatch.setenv("CODE_WORKER_PODMAN", "no-such-podman")
    assert "Podman is not installed, so no code is run." in json.dumps(investigate(client)["report"]["notes"])
