"""What the made-up company has besides its assets: custom fields, licences, stock and reservations."""

from collections.abc import Callable
from datetime import date
from typing import Any

Record = dict[str, Any]

SUPPLIERS = {"Apple": "Orchard Business", "Dell": "Dell Direct", "Supermicro": "Rackline Systems"}
DEPRECIATION_MONTHS = {
    "Laptop": 36,
    "Desktop": 48,
    "Phone": 24,
    "Tablet": 24,
    "Server": 60,
    "VM Host": 60,
    "Switch": 60,
}
SYSTEMS = {"macOS": ("13.6.9", "14.7.1", "15.1", "15.6", "15.6"), "Windows": ("10.0.19045", "10.0.26100", "10.0.26100")}
# Name: (seats, days until it expires, cost, the departments whose people have a seat).
LICENCES = {
    "Microsoft 365 E3": (65, 140, 28080, ("Finance", "Sales", "Support", "Marketing", "People", "IT Operations")),
    "JetBrains All Products": (16, 25, 12464, ("Engineering",)),
    "Figma Professional": (10, 210, 1800, ("Marketing",)),
    "Tableau Creator": (25, -10, 22500, ("Finance",)),
}
# Name, location, quantity and the level at which it is reordered.
STOCK = (
    ("USB-C Charger", "Warehouse", 34, 10),
    ("USB-C Charger", "London Office", 3, 5),
    ("Wireless Mouse", "Warehouse", 18, 10),
    ("Toner 147A", "Headquarters", 2, 2),
    ("YubiKey 5C", "Headquarters", 41, 15),
)


def add_supplies(tables: dict[str, list[Record]], add: Callable[..., int], day: Callable[[int], date]) -> None:
    people = tables["people"]
    heads = {person["department"]: person["id"] for person in reversed(people)}
    for person in people:
        person["manager_id"] = None if person["id"] in heads.values() else heads[person["department"]]
    for asset in tables["assets"]:
        _describe(asset)
    for name, (seats, days, cost, departments) in LICENCES.items():
        licence = add(
            "licences", name=name, seats=seats, expires_on=day(days), cost=cost, supplier="Northlight Software"
        )
        for person in (each for each in people if each["department"] in departments):
            add("licence_seats", licence_id=licence, person_id=person["id"])
    places = {each["name"]: each["id"] for each in tables["locations"]}
    for number, (name, place, quantity, reorder_at) in enumerate(STOCK, 1):
        item = add("stock", name=name, location_id=places[place], quantity=quantity, reorder_at=reorder_at)
        for person in people[number :: 4 * len(STOCK)]:
            add("handouts", stock_id=item, person_id=person["id"], quantity=1, given_on=day(-person["id"]))
    tablets = [each for each in tables["assets"] if (each["category"], each["status"]) == ("Tablet", "available")]
    for tablet, person in zip(tablets[-3:], people[-11:-8], strict=True):
        add(
            "reservations",
            asset_id=tablet["id"],
            person_id=person["id"],
            starts_on=day(11),
            ends_on=day(15),
            notes="Trade fair",
        )


def _describe(asset: Record) -> None:
    number = asset["id"]
    if asset["purchase_cost"]:
        asset["supplier"] = SUPPLIERS.get(asset["manufacturer"], "Lakeside IT Supply")
        asset["order_number"] = f"PO-{4000 + number // 6}"
        asset["depreciation_months"] = DEPRECIATION_MONTHS.get(asset["category"])
    # Every thirteenth has never reported in.
    if asset["category"] in ("Laptop", "Desktop") and number % 13:
        system = "macOS" if asset["manufacturer"] == "Apple" else "Windows"
        asset["os"] = system
        asset["os_version"] = SYSTEMS[system][number % len(SYSTEMS[system])]
        asset["encrypted"] = number % 11 != 0
        asset["extra"] = {"RAM": f"{(16, 16, 32, 8)[number % 4]} GB"}
