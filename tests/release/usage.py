"""Uses every feature of a release through its own server, so that its database holds a little of everything."""

import os
import subprocess
import sys
from base64 import b64encode
from contextlib import ExitStack
from uuid import uuid4

from testkit.receivers import APP_TOKEN, Hook, Mailbox, StubSlack
from testkit.sample_requests import BODIES
from testkit.serving import create_run, eventually, server_process, stream
from testkit.stub_model import StubModel, call, thinking, turn
from testkit.systems import SECRET, StubSystem

FILES = {
    "locations": "name,city,parent\nOslo,Oslo,\nBergen,Bergen,\nRoom 1,,Oslo\nOslo HQ,Oslo,\n",
    "people": "name,email,username,department,manager\n"
    "Ada Byron,ada@example.com,ada,IT,\nBo Öst,bo@example.com,bo,Sales,Ada Byron\n"
    "Cy Lee,cy@example.com,cy,Sales,Ada Byron\nDi Roy,di@example.com,di,IT,\nDiana Roy,,,,\n",
    "assets": "tag,name,category,status,serial,model,location,custodian,due_on,purchased_on,purchase_cost,"
    "warranty_until,depreciation_months,parent,Colour\n"
    "L-1,Laptop one,Laptop,checked out,SN1,X1,Oslo,Ada Byron,2026-12-01,2025-01-10,999.50,2026-11-20,36,,red\n"
    "L-2,Laptop two,Laptop,checked out,SN2,X1,Oslo,Bo Öst,2026-11-01,,,2026-01-01,,,\n"
    "L-3,Laptop three,Laptop,available,SN3,X2,Bergen,,,,1200,2028-03-01,,,blue\n"
    "S-1,cache-1,Server,in use,,,Room 1,,,,,,,,\nS-2,cache-2,Server,in use,,,Bergen,,,,,,,,\n"
    "S-3,db-1,Server,in use,,,Oslo HQ,,,,,,,,\nD-1,Disk,Disk,in use,,,Oslo,,,,,,,S-3,\n"
    + "".join(f"P-{n},Phone {n},Phone,available,,A{n % 2},Bergen,,,,{n}00,,,,\n" for n in range(1, 9)),
    "services": "name,criticality,owner\nShop,critical,Ada Byron\nWiki,low,\nMail,high,Cy Lee\n",
    "dependencies": "source,target,kind,group\nWiki,db-1,runs_on,\nShop,db-1,,\nShop,cache-1,,Cache\n"
    "Shop,cache-2,,Cache\nMail,Wiki,,\n",
    "licences": "name,seats,unlisted_seats,expires_on,cost\nOffice,5,1,2026-11-30,450.00\nCAD,1,0,,\n",
    "licence_seats": "licence,person,asset\nOffice,Ada Byron,\nCAD,,L-3\n",
    "stock": "name,location,quantity,reorder_at\nCable,Oslo,10,2\nToner,Bergen,1,3\n",
    "handouts": "stock,person,quantity,given_on\nCable,Bo Öst,4,2026-10-01\n",
    "reservations": "asset,person,starts_on,ends_on\nL-3,Bo Öst,2026-12-10,2026-12-12\n",
    "freezes": "name,starts_on,ends_on\nYear end,2026-12-20,2027-01-02\n",
    "maintenance": "asset,kind,due_on,repeat_months\nS-3,inspection,2026-12-31,2\nS-2,repair,2026-11-01,1\n",
}
WRITES = (
    ("checkout_asset", {"asset": "P-1", "person": "Bo Öst", "due_on": "2026-11-06", "notes": "With a case"}),
    ("update_checkout", {"asset": "P-1", "action": "transfer", "person": "Di Roy"}),
    ("checkout_asset", {"asset": "P-2", "person": "Di Roy", "permanent": True}),
    ("update_checkout", {"asset": "P-2", "action": "lost"}),
    ("equip_person", {"person": "Cy Lee", "due_on": "2026-12-01", "assets": ["P-3"], "licences": ["Office"]}),
    ("equip_person", {"person": "Di Roy", "licences": ["Office"], "stock": ["Cable"]}),
    ("offboard_person", {"person": "Cy Lee", "successor": "Di Roy"}),
    ("update_maintenance", {"task": 2, "action": "finish", "cost": 80, "notes": "New fan"}),
    ("schedule_maintenance", {"assets": ["P-4"], "kind": "repair", "due_on": "2026-11-05", "assignee": "Ada Byron"}),
    ("update_maintenance", {"task": 4, "action": "start"}),
    (
        "schedule_plan",
        {"assets": ["S-1", "S-2"], "kind": "firmware_update", "starts_at": "2026-11-10T22:00", "minutes_per_wave": 30},
    ),
    ("update_records", {"kind": "assets", "records": ["P-5"], "values": {"status": "retired"}}),
    ("merge_records", {"kind": "people", "keep": "Di Roy", "drop": "Diana Roy"}),
    ("merge_records", {"kind": "locations", "keep": "Oslo", "drop": "Oslo HQ"}),
    ("merge_records", {"kind": "assets", "keep": "P-6", "drop": "P-7"}),
    ("remove_records", {"kind": "assets", "records": ["P-8"]}),
    ("take_stock", {"location": "Room 1", "action": "start"}),
    ("take_stock", {"location": "Room 1", "action": "scan", "scanned": ["S-1", "D-1"]}),
    ("take_stock", {"location": "Room 1", "action": "apply"}),
    ("take_stock", {"location": "Bergen", "action": "start"}),
    ("take_stock", {"location": "Bergen", "action": "scan", "scanned": ["L-3", "unknown"]}),
    ("create_records", {"kind": "field_types", "records": [{"of_kind": "assets", "field": "Colour", "type": "text"}]}),
)


def use_everything(home):
    """Returns what the tests need to go on from there: a token, an edit, a finished run and a waiting one."""
    with ExitStack() as stack:
        model, hook, mailbox, slack, intune = (
            stack.enter_context(stub()) for stub in (StubModel, Hook, Mailbox, StubSlack, StubSystem)
        )
        variables = {name.upper(): value for name, value in slack.settings.items()} | {
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SMTP_URL": mailbox.url,
            "MAIL_FROM": "it@example.com",
            "ANTHROPIC_API_KEY": "none",
            "ANTHROPIC_BASE_URL": model.url,
            "AGENT_APPROVAL_THRESHOLD": "1",
            "AGENT_RATE_LIMIT": "1000",
        }
        _, client = stack.enter_context(server_process(home / "log", **variables))
        user = User(client, model)
        user.import_files()
        user.sync(intune)
        known = user.edit()
        user.subscribe(hook)
        # The server would take minutes to look for reminders again.
        subprocess.run([sys.executable, "-m", "assetpilot", "tick"], env=os.environ | variables, check=True)
        user.handle_incidents()
        model.turns(turn("Ada has it."))
        slack.push(slack.mention("UADA", "Who has L-1?"))
        eventually(lambda: slack.shown("Ada has it"))
        known |= user.converse()
        eventually(lambda: any(event["type"] == "approval.requested" for event in hook.events))
        return known


class User:
    def __init__(self, client, model):
        self.client, self.model = client, model

    def send(self, method, path, **parts):
        response = self.client.request(method, f"/api/{path}", **parts)
        assert response.is_success, f"{path}: {response.text}"
        return response.json()["data"]

    def post(self, path, **body):
        return self.send("POST", path, json=body)

    def load(self, text, **options):
        headers = {"Content-Type": "application/octet-stream"}
        return self.send("POST", "imports", content=text, params=options, headers=headers)

    def finished(self, path):
        eventually(lambda: self.send("GET", path)["status"] in ("succeeded", "completed"))

    def run(self, prompt, *turns, **fields):
        self.model.turns(*turns)
        run = create_run(self.client, prompt, **fields)
        stream(self.client, run)
        return run

    def import_files(self):
        for kind, text in FILES.items():
            self.load(text, kind=kind)
        lease = {"kind": "assets", "source": "lessor", "map": ["Nr=tag", "Ding=name"], "mirror": True, "force": True}
        self.load("Nr,Ding,Rate\nM-1,Monitor,12\nM-2,Monitor two,14\n", **lease)
        self.load("Nr,Ding,Rate\nM-1,Wide monitor,13\n", **lease)
        mistake = self.load("tag,name\nX-1,Mistake\n")
        self.post(f"changes/{mistake['change_id']}/undo")

    def sync(self, intune):
        intune.lists["/v1.0/deviceManagement/managedDevices"] = [
            {"id": f"d{n}", "deviceName": f"PC-{n}", "serialNumber": f"SN{n}", "lastSyncDateTime": f"{day}T08:00:00Z"}
            for n, day in ((1, "2026-11-01"), (3, "2026-01-01"), (9, "2026-11-02"))
        ]
        login = {"secret": SECRET, "client_id": "app", "token_url": f"{intune.url}/tenant/token"}
        self.post("sources", name="intune", type="intune", url=intune.url, **login)
        self.finished(f"jobs/{self.post('sources/intune/sync')['id']}")

    def edit(self):
        for tool, given in WRITES:
            self.send("POST", f"tools/{tool}", json=given, headers={"Idempotency-Key": str(uuid4())})
        self.post("tokens", name="gone", role="viewer")
        self.send("DELETE", "tokens/gone")
        return {
            "edit": self.send("PATCH", "assets/3", json={"notes": "Dented", "version": "*"})["change_id"],
            "token": self.post("tokens", name="olga", role="operator")["secret"],
        }

    def subscribe(self, hook):
        events = ["digest", "checkout.overdue", "stock.low", "approval.requested", "incident.opened"]
        self.post("channels", name="ops", type="webhook", address=hook.url, events=events)
        self.post("channels", name="borrowers", type="email", address="borrower")
        self.post("channels", name="chat", type="slack", address="#it", events=["incident.resolved"])
        self.post("schedules", prompt="What is overdue?", cron="0 8 * * mon", channel="ops")

    def handle_incidents(self):
        self.model.respond = lambda request: turn("I cannot tell.")
        self.post("deploys", node="Wiki", release="4f2a9c1", deployed_at="2026-11-05T09:50:00Z")
        for node in ("Wiki", "Shop", "nobody-knows-me"):
            self.post("alerts", node=node, status="firing", summary="Slow")
        self.finished(f"investigations/{self.post('incidents/1/investigate')['id']}")
        for node in ("Wiki", "Shop"):
            self.post("alerts", node=node, status="resolved", summary="Slow")
        self.send("PATCH", "incidents/1", json={"cause": "A full disk on db-1", "version": "*"})
        points = [
            f"{node},latency,2026-11-05T09:{minute:02}:00Z,{(900 if minute > 45 else 20) + minute % 3}\n"
            for node in ("Wiki", "db-1")
            for minute in range(60)
        ]
        metrics = b64encode(f"node,metric,time,value\n{''.join(points)}".encode()).decode()
        job = self.post("investigations", nodes=["Wiki"], mode="no_model", since="20m", metrics=metrics)
        self.finished(f"investigations/{job['id']}")
        invocation = BODIES["invoke"] | {"invocation_id": "recorded", "input": {"leads": ["Shop"]}}
        self.client.post("/invocations", json=invocation).raise_for_status()
        eventually(lambda: self.client.get("/invocations/recorded").status_code == 200)

    def converse(self):
        facts = [call("remember", {"text": text}) for text in ("I work in Oslo", "words that nobody said")]
        self.run("Remember that I work in Oslo", turn(thinking("Noting it."), *facts), turn("Noted."))
        for approve in (True, False):
            note = {"kind": "services", "records": ["Wiki", "Mail"], "values": {"extra.Reviewed": str(approve)}}
            run = self.run("Mark them as reviewed", turn(call("update_records", note)), turn("That is settled."))
            self.post(f"agent/runs/{run['id']}/approval", approve=approve, reason="Checked")
            self.finished(f"agent/runs/{run['id']}")
        first = self.run("Check in L-1", turn(call("checkin_asset", {"asset": "L-1"})), turn("Done."))
        second_turn = turn(call("checkin_asset", {"asset": "L-2"}))
        waiting = self.run("And L-2", None, None, second_turn, conversation_id=first["conversation_id"])
        return {"run": first["id"], "waiting": waiting["id"]}
