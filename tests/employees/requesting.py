"""A small office in which Ann and Bob report to Meg, and Cy and Ivy to nobody. Ivy works in IT."""

from assetpilot.domain.caller import Role
from assetpilot.domain.notices import NOTICE_EVENTS
from tests.support.employees import caller_for
from tests.support.sql import execute, rows
from tests.tools.calls import OPERATOR, Tools

PEOPLE = [
    *({"name": name, "email": f"{name.lower()}@example.com"} for name in ("Meg", "Cy", "Ivy")),
    *({"name": name, "email": f"{name.lower()}@example.com", "manager": "Meg"} for name in ("Ann", "Bob")),
]
ASSETS = [
    ("L1", "Laptop", "ThinkPad T14", "2023-01-01"),
    ("L2", "Laptop", "MacBook Air", "2024-01-01"),
    ("L3", "Laptops", "MacBook Pro", "2025-01-01"),
    ("L4", "Laptop", "ThinkPad T14", None),
    ("S1", "Accessory", "Laptop stand", "2026-01-01"),
    ("P1", "Phone", "Pixel 8", "2025-01-01"),
]
STOCK = [{"name": "Wireless mouse", "quantity": 2}, {"name": "Mouse pad", "quantity": 9}]


class Office(Tools):
    def __init__(self, db, clock):
        super().__init__(db, clock)
        assets = [
            {"tag": tag, "name": model, "category": category, "model": model, "purchased_on": bought}
            for tag, category, model, bought in ASSETS
        ]
        licences = [{"name": "Figma Professional", "seats": 1}]
        for kind, records in {"people": PEOPLE, "assets": assets, "stock": STOCK, "licences": licences}.items():
            self.data("create_records", kind=kind, records=records)
        self.data("equip_person", person="Ann", assets=["L1", "S1"], permanent=True)
        self.data("equip_person", person="Bob", assets=["P1"], permanent=True)

    def caller(self, who):
        """IT is an operator who is tied to nobody."""
        if who == "IT":
            return OPERATOR
        return caller_for(self.db, who, Role.ADMIN if who == "Ivy" else Role.EMPLOYEE) if isinstance(who, str) else who

    def use(self, who, tool, **given):
        """The result, or else the error."""
        envelope = self.call(tool, given, self.caller(who))
        return envelope.get("data") or envelope["error"]

    def ask(self, who, item="laptop", type="equipment", **more):
        return self.use(who, "create_request", type=type, item=item, **more)

    def answer(self, who, request, action, **more):
        return self.use(who, "answer_request", request=request["id"], action=action, **more)

    def stored(self, request):
        where = [{"field": "id", "value": request["id"]}]
        return self.data("find_records", kind="requests", where=where, fields=["*"])["records"][0]

    def seen_by(self, who):
        return [each["id"] for each in self.use(who, "find_records", kind="requests")["records"]]

    def add_channels(self):
        sql = """INSERT INTO channels (name, type, address, events, created_by)
                 VALUES ('it', 'slack', '#it', :events, 'test'), ('each', 'slack', 'borrower', :events, 'test')"""
        execute(self.db, sql, events=[event for event in NOTICE_EVENTS if event.startswith("request.")])

    def notices(self):
        """Those since the last call, as the reader, the event and the buttons."""
        sent = rows(self.db, "SELECT payload FROM queue ORDER BY position")
        execute(self.db, "DELETE FROM queue")
        return [
            (
                each["data"].get("person", {"name": "IT"})["name"],
                each["type"],
                [button["label"] for button in each["data"]["buttons"]],
            )
            for each in (row["payload"] for row in sent)
        ]
