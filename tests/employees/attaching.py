"""A server that keeps attachments in a folder of its own, and the ways of using it."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from assetpilot.api.app import create_app
from assetpilot.inventory.attaching.file_store import destroy_unwanted
from assetpilot.inventory.attaching.folder import FileFolder

PDF = b"%PDF-1.7\n\x00\xff\r\n an invoice"
RAW = {"Content-Type": "application/octet-stream"}


class Desk:
    def __init__(self, http, db, home):
        self.http, self.db, self.home = http, db, home

    def token(self, role, person=None):
        given = {"name": f"{role}-{len(self.data('GET', '/api/tokens'))}", "role": role, "person": person}
        return {"Authorization": f"Bearer {self.data('POST', '/api/tokens', json=given)['secret']}"}

    def data(self, method, path, **options):
        response = self.http.request(method, path, **options)
        assert response.is_success, response.text
        return response.json()["data"]

    def send(self, kind="assets", record="AP-00009", name="invoice.pdf", content=PDF, headers=None, **more):
        params = {"kind": kind, "record": record, "name": name, **more}
        return self.http.post("/api/attachments", params=params, content=content, headers=RAW | (headers or {}))

    def attach(self, *place, **more):
        response = self.send(*place, **more)
        assert response.status_code == 201, response.text
        return response.json()["data"]

    def call(self, tool, headers=None, **given):
        return self.http.post(f"/api/tools/{tool}", json=given, headers=headers).json()

    def tool(self, tool, headers=None, **given):
        answer = self.call(tool, headers, **given)
        assert answer["ok"], answer
        return answer["data"]

    def undo(self, change_id):
        return self.http.post(f"/api/changes/{change_id}/undo")

    def last_change(self):
        return self.data("GET", "/api/audit?per_page=1")[0]["change_id"]

    def listed(self, headers=None):
        found = self.data("GET", "/api/attachments", headers=headers)
        return [(each["record"], each["name"]) for each in found]

    def files(self):
        return sorted(self.home.glob("attachments/*/*"))

    def prune(self):
        destroy_unwanted(self.db, FileFolder(self.db, self.home))


@contextmanager
def desk_of(make_agent, db, home):
    app = create_app(make_agent(db, assetpilot_home=home))
    with TestClient(app, base_url="http://localhost", client=("127.0.0.1", 1)) as http:
        yield Desk(http, db, home)
