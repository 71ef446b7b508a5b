"""The demo's rows. The same every time, but for dates, which are relative to today."""

import unicodedata
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count, cycle
from random import Random
from typing import Any

from assetpilot.demo import company
from assetpilot.demo.company import AnyOf, Product
from assetpilot.demo.supplies import add_supplies

ASSETS = 506
DEPENDENCIES = 212
DESKTOPS = 44
# Asset id: (holder, days until due). The replays name these two.
FIXED_LOANS = {14: ("Rafael Muñoz", -9), 16: ("Isabel Costa", 21)}

Record = dict[str, Any]
Installed = tuple[str, Product, str]
"""Name, product and location."""


class DemoInventory:
    def __init__(self, now: datetime, today: date, zone: tzinfo = UTC) -> None:
        self._now, self._today, self._zone = now, today, zone
        self._random = Random(506)
        self.tables: dict[str, list[Record]] = {}
        self._locations = {
            name: self._add("locations", name=name, city=city) for name, city in company.LOCATIONS.items()
        }
        for name, parent in company.INNER_LOCATIONS.items():
            city = company.LOCATIONS[company.DC2]
            self._locations[name] = self._add("locations", name=name, city=city, parent_id=self._locations[parent])
        self._people = {
            name: self._add_person(name, department)
            for department, names in company.STAFF.items()
            for name in names.split(", ")
        }
        self._nodes = {
            name: (
                "service",
                self._add("services", name=name, criticality=level, owner_id=self._people[owner]),
            )
            for name, (level, owner) in company.SERVICES.items()
        }
        needs = dict(company.NEEDS)
        installed = _office_equipment(needs) + [(name, company.GPU, company.RACK_B) for name in company.COMPONENTS]
        for _ in range(ASSETS - len(installed) - len(company.VIRTUAL_ESTATE) - len(company.DATA_CENTRE_ASSETS)):
            self._add_portable()
        for name, product, location in installed:
            self._add_asset(name, product, location, "in_use")
        for name, (product, rack, _) in company.VIRTUAL_ESTATE.items():
            self._add_asset(name, product, rack, "in_use", "Fatima Haddad", self._between(200, 900))
            if product is company.VM:
                self.tables["assets"][-1] |= dict.fromkeys(
                    ("serial", "purchased_on", "purchase_cost", "warranty_until")
                )
        for name, product, location, custodian, days in company.DATA_CENTRE_ASSETS:
            self._add_asset(name, product, location, "in_use", custodian, days)
        self._add_maintenance()
        for source, target, group in _edges(needs):
            self._add_dependency(source, target, group)
        for name, host in company.COMPONENTS.items():
            self.tables["assets"][self._nodes[name][1] - 1]["parent_id"] = self._nodes[host][1]
        add_supplies(self.tables, self._add, self._day)

    def _add(self, table: str, **fields: Any) -> int:
        rows = self.tables.setdefault(table, [])
        rows.append({"id": len(rows) + 1} | fields)
        return len(rows)

    def _between(self, low: int, high: int) -> int:
        # Only random() itself is promised to stay the same across Python versions.
        return low + int(self._random.random() * (high - low + 1))

    def _day(self, offset: int) -> date:
        return self._today + timedelta(offset)

    def _add_person(self, name: str, department: str) -> int:
        letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode().replace("'", "")
        first, last = letters.split()
        email = f"{first}.{last}@example.com"
        return self._add("people", name=name, email=email, username=first[0] + last, department=department)

    def _add_asset(
        self,
        name: str,
        product: Product,
        location: str,
        status: str,
        custodian: str | None = None,
        warranty_days: int | None = None,
    ) -> int:
        covered = product.warranty_years * 365
        if warranty_days is None:
            warranty_days = self._between(-900, -200) if status == "retired" else self._between(-240, covered - 200)
        number = len(self.tables.get("assets", ())) + 1
        self._nodes[name] = ("asset", number)
        return self._add(
            "assets",
            tag=f"AP-{number:05}",
            name=name,
            category=product.category,
            status=status,
            serial=f"{product.manufacturer[:2].upper()}{self._between(16**7, 16**8 - 1):X}",
            manufacturer=product.manufacturer,
            model=product.model,
            location_id=self._locations[location],
            custodian_id=self._people[custodian] if custodian else None,
            purchased_on=self._day(warranty_days - covered),
            purchase_cost=product.price,
            warranty_until=self._day(warranty_days),
        )

    def _add_portable(self) -> None:
        number = len(self.tables.get("assets", ())) + 1
        product = company.PORTABLE[self._between(0, len(company.PORTABLE) - 1)]
        person = list(self._people)[self._between(0, len(self._people) - 1)]
        due = self._between(-40, -1) if self._between(1, 7) == 1 else self._between(0, 130)
        roll = self._between(1, 100)
        thresholds = (
            (46, "checked_out"),
            (88, "available"),
            (92, "maintenance"),
            (98, "retired"),
            (100, "lost"),
        )
        status = next(status for limit, status in thresholds if roll <= limit)
        if number in FIXED_LOANS:
            product, status, (person, due) = company.PORTABLE[0], "checked_out", FIXED_LOANS[number]
        office = list(company.OFFICES)[self._people[person] % len(company.OFFICES)]
        holder = person if status == "checked_out" else None
        place = office if holder or roll % 3 else company.WAREHOUSE
        self._add_asset(f"{product.category}-{number:03}", product, place, status, holder)
        if holder:
            self._add_checkout(number, person, min(due, 0) - self._between(5, 45), due, None)
        elif status == "available" and roll % 2:
            returned = -self._between(3, 120)
            self._add_checkout(number, person, returned - 30, returned + self._between(-4, 6), returned)
        elif status == "maintenance":
            self._add_task(number, "repair", self._between(-5, 10), "in_progress")

    def _add_checkout(self, asset_id: int, person: str, out: int, due: int, back: int | None) -> None:
        self._add(
            "checkouts",
            asset_id=asset_id,
            person_id=self._people[person],
            out_at=self._now + timedelta(out),
            due_on=self._day(due),
            in_at=None if back is None else self._now + timedelta(back),
        )

    def _add_task(self, asset_id: int, kind: str, due: int, status: str, repeat_months: int | None = None) -> None:
        fields = {"kind": kind, "due_on": self._day(due), "status": status, "repeat_months": repeat_months}
        completed_on = self._day(due) if status == "done" else None
        self._add("maintenance_tasks", asset_id=asset_id, completed_on=completed_on, **fields)

    def _add_maintenance(self) -> None:
        for name, kind, due, status, repeat_months in (
            ("UPS-DC1-A", "battery_replacement", -12, "scheduled", 24),
            ("UPS-DC2", "inspection", 18, "scheduled", 6),
            ("App-Server-01", "firmware_update", 9, "scheduled", None),
            ("Firewall-01", "firmware_update", 4, "scheduled", 3),
            ("Firewall-02", "firmware_update", 11, "scheduled", 3),
            ("Backup-NAS", "inspection", -3, "scheduled", 12),
            ("DB-Server", "firmware_update", -50, "done", None),
            ("Core-Switch-DC1", "firmware_update", -95, "done", None),
        ):
            self._add_task(self._nodes[name][1], kind, due, status, repeat_months)
        self._add_task(self._nodes["Host-01"][1], "firmware_update", 40, "scheduled")
        self.tables["maintenance_tasks"][-1] |= {
            "starts_at": datetime.combine(self._day(40), time(20), self._zone),
            "ends_at": datetime.combine(self._day(40), time(23), self._zone),
            "assignee_id": self._people["Fatima Haddad"],
            "notes": "BIOS and iDRAC.",
        }
        self._add("freezes", name="Financial close", starts_on=self._day(53), ends_on=self._day(58))

    def _add_dependency(self, source: str, target: str, group: AnyOf | None) -> None:
        ends: Record = {}
        for end, name in (("source", source), ("target", target)):
            node_type, record_id = self._nodes[name]
            ends |= {f"{end}_asset_id": None, f"{end}_service_id": None, f"{end}_{node_type}_id": record_id}
        hosted = ends["source_service_id"] and ends["target_asset_id"] and target != "DB-Server"
        hosted = hosted or source.startswith("VM-")
        self._add(
            "dependencies",
            **ends,
            kind="runs_on" if hosted else "depends_on",
            group_name=group and group.group,
            min_up=group and group.min_up,
        )


def _edges(needs: dict[str, tuple[str | AnyOf, ...]]) -> Iterator[tuple[str, str, AnyOf | None]]:
    for source, targets in needs.items():
        for target in targets:
            if isinstance(target, AnyOf):
                yield from ((source, member, target) for member in target.members)
            else:
                yield source, target, None


def _office_equipment(needs: dict[str, tuple[str | AnyOf, ...]]) -> list[Installed]:
    """Each office's network and what hangs on it. Their dependencies are added to `needs`."""
    installed: list[Installed] = []

    def install(name: str, product: Product, office: str, *targets: str | AnyOf) -> None:
        installed.append((name, product, office))
        needs[name] = targets

    for office, (_, code) in company.OFFICES.items():
        switches = (f"{code}-Switch-1", f"{code}-Switch-2")
        install(f"{code}-Router", company.ROUTER, office, company.FIREWALLS)
        for switch in switches:
            install(switch, company.OFFICE_SWITCH, office, f"{code}-Router")
        for number in (1, 2, 3):
            install(f"{code}-WiFi-{number}", company.ACCESS_POINT, office, AnyOf("uplinks", switches))
        install(f"{code}-Printer", company.PRINTER, office, switches[0])
    # Two assets with one name, as every real inventory has.
    installed += [("Reception-Printer", company.PRINTER, office) for office in ("Headquarters", "London Office")]
    spare_edges = DEPENDENCIES - sum(1 for _ in _edges(needs))
    for number, (office, (_, code)), _ in zip(count(1), cycle(company.OFFICES.items()), range(DESKTOPS)):
        # Nobody has recorded what the last few are plugged into.
        uplinks = [f"{code}-Switch-{number // 7 % 2 + 1}"] if number <= spare_edges else []
        install(f"{code}-Desktop-{number:02}", company.DESKTOP, office, *uplinks)
    return installed
