"""What `make smoke` has a joiner go through on a deployment, from the first day to the last."""

import json
import time
from datetime import date, timedelta
from urllib.parse import urlencode

import httpx2
from slack_sdk.signature import SignatureVerifier

from testkit.serving import create_run, eventually
from testkit.stub_model import call, results_in, turn
from tests.api.answers import data
from tests.api.callers import bearer

SIGNING_SECRET = "smoke-signing-secret"
NOA, OMAR = "noa@example.com", "omar@example.com"


class Journey:
    """`api` is an admin's client. Nothing here starts the worker, so each wait also tests that it is woken."""

    def __init__(self, api, slack, stub):
        self.api, self.slack, self.stub = api, slack, stub
        self.today = date.fromisoformat(data(api.get("/api/me"))["today"])
        slack.emails = {"UNOA": NOA, "UOMAR": OMAR}

    def go(self):
        self.join()
        self.ask_for_a_device()
        self.attach_a_photo()
        self.confirm()
        self.leave()

    def join(self):
        api, next_week = self.api, str(self.today + timedelta(days=7))
        data(
            api.post("/api/channels", json={"name": "staff", "type": "slack", "address": "borrower", "events": ["*"]}),
            201,
        )
        omar = data(api.post("/api/people", json={"name": "Omar", "email": OMAR}), 201)
        person = {"name": "Noa", "email": NOA, "manager_id": omar["id"], "starts_on": next_week}
        self.noa = data(api.post("/api/people", json=person), 201)["id"]
        token = data(api.post("/api/tokens", json={"name": "noa", "role": "employee", "person": NOA}), 201)
        self.hers = bearer(token["secret"])
        self.call("equip_person", person=NOA, any_of=["Laptop"], permanent=True)
        assert self.held() == [] and api.get("/api/stock", headers=self.hers).status_code == 403
        data(api.patch(f"/api/people/{self.noa}", json={"starts_on": str(self.today), "version": "*"}))
        (laptop,) = eventually(self.held)
        self.press("UNOA", "Accept")
        eventually(lambda: not self.slack.buttons())
        assert self.loans()[laptop]["accepted_at"]

    def ask_for_a_device(self):
        data(self.api.post("/api/assets", json={"tag": "PEN-1", "name": "Cintiq", "category": "Pen display"}), 201)
        wish = call("create_request", {"type": "equipment", "item": "pen display"})
        self.stub.turns(turn(wish), lambda request: turn(results_in(request)[0]["data"]["summary"]))
        run = create_run(self.api, "I need a pen display", self.hers)
        eventually(lambda: data(self.api.get(f"/api/agent/runs/{run['id']}", headers=self.hers))["answer"])
        self.press("UOMAR", "Approve")
        (request,) = eventually(lambda: [each for each in self.listed("requests") if each["status"] == "approved"])
        self.request = request["id"]
        self.call("answer_request", request=self.request, action="fulfil")
        self.press("UNOA", "Accept")
        eventually(lambda: self.loans()["PEN-1"]["accepted_at"])

    def attach_a_photo(self):
        photo, place = b"not really a photo", {"kind": "requests", "record": self.request, "name": "desk.jpg"}
        begun = self.api.post("/api/attachments/uploads", params=place | {"size": len(photo)}, headers=self.hers)
        upload = data(begun, 201)
        httpx2.put(upload["upload_url"], content=photo, trust_env=False).raise_for_status()
        attached = data(self.api.post(upload["finish_url"], headers=self.hers), 201)
        link = data(self.api.get(f"/api/attachments/{attached['id']}/link", headers=self.hers))
        assert httpx2.get(link["url"], trust_env=False).content == photo

    def confirm(self):
        self.call("ask_holders", action="ask", round="Smoke", people=[NOA])
        self.press("UNOA", "I have all of these")
        eventually(lambda: self.call("ask_holders", action="report", round="Smoke")["confirmed"] == 2)

    def leave(self):
        data(self.api.patch(f"/api/people/{self.noa}", json={"leaves_on": str(self.today), "version": "*"}))
        eventually(lambda: data(self.api.get(f"/api/people/{self.noa}"))["retired_on"])
        assert self.call("get_person", person=NOA)["checked_out"] == 2
        assert self.api.get("/api/me", headers=self.hers).status_code == 403
        eventually(lambda: self.slack.shown("(?s)Noa.*last day.*PEN-1"))

    def call(self, tool, **given):
        return data(self.api.post(f"/api/tools/{tool}", json=given))

    def listed(self, kind):
        return data(self.api.get(f"/api/{kind}", headers=self.hers))

    def held(self):
        return [asset["tag"] for asset in self.listed("assets")]

    def loans(self):
        return {loan["asset"]["name"]: loan for loan in self.listed("checkouts")}

    def press(self, user, label):
        body, now = urlencode({"payload": json.dumps(self.slack.press(user, label))}), str(int(time.time()))
        signature = SignatureVerifier(SIGNING_SECRET).generate_signature(timestamp=now, body=body)
        headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature}
        self.api.post("/api/slack/events", content=body, headers=headers).raise_for_status()
