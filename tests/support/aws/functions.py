"""A synthesized function, run in processes that have its own code, layers and environment and nothing else."""

import json
import os
import platform
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2

from assetpilot.infra.bundling import build_layer, python
from testkit.serving import PATIENCE, client_for, eventually
from tests.support.aws.templates import REGION

RUNTIME = Path(__file__).with_name("runtime.py")


class FunctionError(Exception):
    pass


class Function:
    def __init__(self, templates, name, stand_ins, folder):
        self.name = name
        self.properties = templates.function(name)
        self.log = folder / f"{name}.log"
        self._code = templates.folder / f"asset.{self.properties['Code']['S3Key'].removesuffix('.zip')}"
        plugins = Path(templates.context["ASSETPILOT_PLUGINS"])
        built = {layer: build_layer(layer, platform.machine(), plugins) for layer in templates.layers(name)}
        layers = [str(folder / "python") for folder in built.values()]
        # There is no /opt here.
        stand_ins = stand_ins | {"ASSETPILOT_PLUGINS": str(built["core"] / "plugins")}
        from_lambda = {
            "PATH": f"{python().parent}:/usr/bin:/bin",
            "PYTHONPATH": os.pathsep.join([str(self._code), *layers]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONNOUSERSITE": "1",
            "LAMBDA_TASK_ROOT": str(self._code),
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            # The account's stand-in knows the caller, and so the role, by this.
            "AWS_ACCESS_KEY_ID": name,
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
        }
        self.environment = from_lambda | self.properties["Environment"]["Variables"] | stand_ins
        self._processes = []
        self._idle = []

    def invoke(self, event, seconds=None):
        try:
            process, answers = self._idle.pop()
        except IndexError:
            process, answers = self._cold_start()
        with suppress(BrokenPipeError):
            print(json.dumps([event, seconds or self.properties["Timeout"]]), file=process.stdin, flush=True)
        line = answers.readline()
        assert line, self.log.read_text()
        self._idle.append((process, answers))
        if "error" in (answer := json.loads(line)):
            raise FunctionError(answer["error"])
        return answer["result"]

    def serve(self):
        """Start `run.sh` as the Web Adapter would, and return a client."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        process = self._start([self._code / self.properties["Handler"]], {"AWS_LWA_PORT": str(port)})
        client = client_for(f"http://127.0.0.1:{port}")

        def ready():
            assert process.poll() is None, self.log.read_text()
            with suppress(httpx2.ConnectError):
                return client.get(self.environment["AWS_LWA_READINESS_CHECK_PATH"]).is_success

        eventually(ready)
        return client

    def modules(self):
        """The top-level modules that a cold start imports."""
        code = "import handler, sys; print(*{name.partition('.')[0] for name in sys.modules})"
        return set(subprocess.check_output([python(), "-S", "-c", code], env=self.environment, text=True).split())

    def records(self):
        return [json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{")]

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait(PATIENCE)

    def _cold_start(self):
        ours, theirs = os.pipe()
        process = self._start(
            [python(), "-S", "-P", RUNTIME, str(theirs)], {}, pass_fds=[theirs], stdin=subprocess.PIPE
        )
        os.close(theirs)
        return process, os.fdopen(ours)

    def _start(self, command, variables, **options):
        with self.log.open("a") as log:
            env = self.environment | variables
            self._processes.append(subprocess.Popen(command, env=env, stdout=log, stderr=log, text=True, **options))
        return self._processes[-1]
