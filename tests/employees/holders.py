"""A small remote company, whose people answer for what they hold. Today is 2026-11-05."""

from assetpilot.domain.caller import Role, local_caller
from assetpilot.settings import Settings
from tests.support.employees import caller_for
from tests.support.sql import execute, rows
from tests.tools.calls import Tools

COMPANY = """
INSERT INTO people (name, email, department) VALUES
    ('Ann Lee', 'ann@example.com', 'Sales'), ('Bob Roy', 'bob@example.com', 'sales'), ('Cy Young', NULL, 'Sales'),
    ('Di Moss', 'di@example.com', 'Legal');
INSERT INTO assets (tag, name, category, serial, status, custodian_id) VALUES
    ('L1', 'MacBook', 'Laptop', 'SN-1', 'checked_out', 1), ('C1', 'Camera', 'Camera', NULL, 'in_use', 1),
    ('S1', 'Database', 'Server', NULL, 'in_use', 1), ('L2', 'ThinkPad', 'Laptop', NULL, 'checked_out', 2),
    ('L3', 'Latitude', 'Laptop', NULL, 'checked_out', 3), ('L4', 'Surface', 'Laptop', NULL, 'checked_out', 4),
    ('L5', 'Spare', 'Laptop', 'SN-5', 'available', NULL), ('P1', 'Pixel', 'Phone', NULL, 'available', NULL);
INSERT INTO checkouts (asset_id, person_id, out_at)
SELECT id, custodian_id, '2026-10-01' FROM assets WHERE status = 'checked_out' ORDER BY id;
"""
ADMIN = local_caller("cli")


class Company(Tools):
    def __init__(self, db, now="2026-11-05T10:00:00Z"):
        super().__init__(db, Settings(assetpilot_now=now).clock)

    @classmethod
    def founded(cls, db, with_channels=True):
        execute(db, COMPANY)
        company = cls(db)
        if with_channels:
            company.add_channels()
        return company

    def add_channels(self):
        execute(
            self.db,
            """INSERT INTO channels (name, type, address, events, created_by, created_at) VALUES
               ('staff', 'slack', 'borrower', '{holding.given, holding.asked}', 'test', now()),
               ('it', 'slack', '#it', '{holding.disputed}', 'test', now())""",
        )

    def says(self, person, answer, asset=None, role=Role.EMPLOYEE, **more):
        """The result's data, or else its error."""
        given = {"asset": asset, "answer": answer, **more}
        envelope = self.call("confirm_holding", given, caller_for(self.db, person, role))
        return envelope.get("data") or envelope["error"]

    def press(self, person, notice, button=0):
        return self.says(person, **notice["buttons"][button]["input"])

    def sees(self, person, kind, where, *fields):
        given = {"kind": kind, "where": [{"field": where, "value": True}], "fields": list(fields), "sort": ["id"]}
        return self.call("find_records", given, caller_for(self.db, person))["data"]["records"]

    def notices(self, event):
        found = rows(
            self.db, "SELECT payload FROM queue WHERE payload ->> 'type' = :event ORDER BY position", event=event
        )
        return [row["payload"]["data"] for row in found]

    def set_terms(self, text, category=None):
        name = category or "General"
        if rows(self.db, "SELECT FROM terms WHERE name = :name", name=name):
            return self.call("update_records", {"kind": "terms", "records": [name], "values": {"text": text}}, ADMIN)
        record = {"name": name, "category": category, "text": text}
        return self.call("create_records", {"kind": "terms", "records": [record]}, ADMIN)

    def lend(self, tag, person):
        return self.call("checkout_asset", {"asset": tag, "person": person, "permanent": True})["data"]

    def loan(self, tag):
        sql = "SELECT c.* FROM checkouts c JOIN assets a ON a.id = asset_id WHERE tag = :tag ORDER BY c.id DESC"
        return rows(self.db, sql, tag=tag)[0]

    def disputes(self):
        found = self.data("find_records", kind="confirmations", check="Disputed holdings", fields=["tag", "notes"])
        return [(each["tag"], each.get("notes")) for each in found["records"]]
