"""A scripted model for investigations, behind the stub server. It answers from what it is shown."""

import json

from testkit.stub_model import call, results_in, turn


def detective(request):
    tools = [tool["name"] for tool in request["tools"]]
    given = json.loads(request["messages"][0]["content"][0]["text"])
    if "submit_scores" in tools:
        scores = [
            {"id": each["id"], "score": 0.9 if "disk" in each["content"] else 0.1, "reason": "Judged."}
            for each in given
        ]
        return turn(call("submit_scores", {"scores": scores}))
    if "submit_plan" in tools:
        return turn(
            call("submit_plan", {"summary": "Replace the disk.", "steps": [f"Look at {given['cause']['id']}."]})
        )
    database = next((each for each in given["suspects"] if "/demo/db" in each["log_groups"]), None)
    if database is None:
        return turn(call("report", {"content": "Nothing here.", "hypotheses": []}))
    if len(request["messages"]) == 1:
        return turn(call("read_logs", {"log_group": "/demo/db", "containing": "block"}))
    cited = [line["ref"] for line in results_in(request)[0]["data"]["shown"]]
    claims = [
        {"suspect": database["id"], "statement": "Its disk failed.", "evidence": [*cited, "E999"]},
        {"suspect": given["suspects"][0]["id"], "statement": "Gremlins.", "evidence": ["log:made-up"]},
    ]
    return turn(call("report", {"content": "Found it.", "hypotheses": claims, "handoff": "Check the RAID controller."}))
