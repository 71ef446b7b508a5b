"""Exercises a running server, the way that people and programs will use it."""

import time
from collections.abc import Callable
from secrets import token_hex
from typing import Any

from assetpilot.cli.backend import Backend
from assetpilot.cli.connection import Connection
from assetpilot.domain.diagnosis import Finding
from assetpilot.domain.errors import AssetPilotError

PROMPT = "How many assets are there? Look it up, change nothing, and answer in one sentence."
RUN_SECONDS, POLL_SECONDS = 180, 1
# A replay takes seconds. Events that all arrive within this much were held back on the way.
AT_ONCE_SECONDS = 0.2
_ADVICE = {
    "token": "In AWS, the first token is in AdminTokenSecret.",
    "read": "In AWS, read the api function's log.",
    "write": "In AWS, read the api function's log.",
    "stream": "In AWS, read the stream function's log, and see whether Lambda throttles it.",
    "mcp": "In AWS, read the mcp function's log. Elsewhere, see MCP_ALLOWED_HOSTS.",
    "model": "In AWS, open the run's execution in Step Functions, and read the agent function's log.",
}


class Checkup:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._server = connection, Backend(connection)
        self._me: dict[str, Any] = {}

    def checks(self) -> dict[str, Callable[[], Finding]]:
        """The first is needed by all the others."""
        return {name: _or_failed(getattr(self, name), advice) for name, advice in _ADVICE.items()}

    def token(self) -> Finding:
        self._me = self._server.one("GET", "/me")
        return Finding("ok", f"You are {self._me['name']}, with the role {self._me['role']}.")

    def read(self) -> Finding:
        total = self._server.tool_data("find_records", {"kind": "assets", "limit": 1})["total"]
        if self._me.get("role") == "employee":
            return Finding("ok", f"You can see your own assets, of which there are {total:,}.")
        return Finding("ok", f"The inventory has {total:,} assets.")

    def write(self) -> Finding:
        if who := {"viewer": "A viewer", "employee": "An employee"}.get(self._me["role"]):
            return Finding("unknown", f"{who} cannot write. Give an operator's token to check that.")
        name = f"Doctor {token_hex(4)}"
        change = self._server.tool_data("create_records", {"kind": "locations", "records": [{"name": name}]})[
            "change_id"
        ]
        try:
            written = self._has_location(name)
            self._server.one("POST", f"/changes/{change}/undo")
        except AssetPilotError as error:
            return Finding(
                "failed", f'{error.message} The location "{name}" may be left. Run: assetpilot undo {change}'
            )
        if not written or self._has_location(name):
            return Finding(
                "failed", f'The location "{name}" did not come and go as it should. See the change {change}.'
            )
        return Finding("ok", f'The location "{name}" was added, and that was undone.')

    def stream(self) -> Finding:
        if not (replays := self._server.every("/agent/replays")):
            return Finding("failed", "The server has no replays to stream. Deploy again, which uploads them.")
        run = self._server.create_run({"replay": replays[0]["slug"]})
        arrivals = [(time.monotonic(), event.name) for event in self._server.events(run["id"])]
        if arrivals[-1][1] != "done":
            return Finding("failed", f"The stream of run {run['id']} ended early. {_ADVICE['stream']}")
        if arrivals[-1][0] - arrivals[0][0] < AT_ONCE_SECONDS:
            return Finding("warning", "The events came all at once. Turn off buffering in any proxy on the way.")
        return Finding("ok", f"The {len(arrivals)} events of a replay came one by one.")

    def mcp(self) -> Finding:
        tools = self._ask_mcp("tools/list", {})["tools"]
        if "describe_inventory" not in {tool["name"] for tool in tools}:
            return Finding(
                "ok", f"It lists {len(tools)} tools. None was called, since MCP_TOOLSETS leaves out finding."
            )
        if (called := self._ask_mcp("tools/call", {"name": "describe_inventory", "arguments": {}})).get("isError"):
            raise AssetPilotError("unavailable", f"A tool failed: {called['content'][0]['text']}")
        return Finding("ok", f"It lists {len(tools)} tools, and answered a call.")

    def model(self) -> Finding:
        if not self._me["has_model"]:
            return Finding("warning", "The server has no model. In AWS, put an Anthropic key into ModelKeySecret.")
        run, deadline = self._server.create_run({"prompt": PROMPT, "mode": "live"}), time.monotonic() + RUN_SECONDS
        while (run := self._server.get_run(run["id"]))["finished_at"] is None:
            if time.monotonic() > deadline:
                self._server.cancel_run(run["id"])
                raise AssetPilotError("timeout", f"Run {run['id']} did not end within {RUN_SECONDS} seconds.")
            time.sleep(POLL_SECONDS)
        if run["status"] != "succeeded":
            cause = run["error"]["message"] if run["error"] else "It gave no reason."
            raise AssetPilotError("unavailable", f"Run {run['id']} ended as {run['status']}. {cause}")
        calls = [step for step in run["steps"] if step["kind"] == "tool"]
        if all(step["is_error"] for step in calls):
            faults = (f"{step['name']}: {step['output']['error']['message']}" for step in calls)
            return Finding("warning", f"The model answered, but no tool did. {next(faults, 'It called none.')}")
        return Finding("ok", f"{run['model']} used a tool and answered, for ${run['cost_usd']:.2f}.")

    def _has_location(self, name: str) -> bool:
        where = [{"field": "name", "value": name}]
        return bool(self._server.tool_data("find_records", {"kind": "locations", "where": where})["total"])

    def _ask_mcp(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        answer = self._connection.send(
            "POST", "mcp", json=request, headers={"Accept": "application/json, text/event-stream"}
        )
        match answer.json() if "json" in answer.headers.get("content-type", "") else None:
            case {"result": dict(result)}:
                return result
            case {"error": {"message": str(message)}}:
                raise AssetPilotError("bad_answer", message)
        raise self._connection.stranger()


def _or_failed(check: Callable[[], Finding], advice: str) -> Callable[[], Finding]:
    def attempt() -> Finding:
        try:
            return check()
        except AssetPilotError as error:
            return Finding("failed", f"{error.message.rstrip('.')}. {advice}")

    return attempt
