"""Which meanings together make which field, and what its column must then hold."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from assetpilot.importing.headers.words import meanings_of

Contents = Literal[
    "anything", "text", "label", "category", "code", "person", "full name", "email", "username", "date", "amount",
    "length", "count", "flag", "status", "known status", "version", "coming date", "work", "date or blank",
]  # fmt: skip


@dataclass(frozen=True)
class Sense:
    field: str
    pattern: str
    """Meanings, in any order. `a|b` takes either or both, and what follows a slash may be there or not."""
    holds: Contents
    weight: Literal["sure", "vague", "hint"] = "sure"
    """A vague one could be in a file of any kind, so it is no evidence of the kind. A hint is never read unasked."""
    beside: str | None = None
    """It holds only where another column gives this field."""

    @cached_property
    def _needed(self) -> list[set[str]]:
        return [set(choice.split("|")) for choice in self.pattern.partition("/")[0].split()]

    @cached_property
    def meanings(self) -> set[str]:
        return set(self.pattern.partition("/")[2].split()).union(*self._needed)

    def fits(self, meanings: frozenset[str]) -> bool:
        return meanings <= self.meanings and all(choice & meanings for choice in self._needed)


_THING = "asset device item"
_HOLDER = "user|employee|issued|owner|responsible"
_WHOSE = "main asset device"
_SOMEBODY = "user employee"
_NOTES = Sense("notes", "notes", "anything")
_ASSET = Sense("asset", "asset number|id|tag", "text")
_PERSON = Sense("person", "user|employee / name full email address", "person", "vague")
_STARTS, _ENDS = Sense("starts_on", "start / date", "date"), Sense("ends_on", "end / date", "date")
_PURCHASE = (
    Sense("purchased_on", "purchase / date asset device", "date"),
    Sense("order_number", "order / purchase number id", "text"),
    Sense("supplier", "supplier / name vendor", "label"),
)

# Where two columns could be one field, the earlier sense wins.
SENSES: dict[str, tuple[Sense, ...]] = {
    "assets": (
        Sense("tag", "asset number|id|tag / device", "text"),
        Sense("tag", "tag device / number id", "code"),
        Sense("tag", "tag / number id", "code", "vague"),
        Sense("tag", "device number|id", "code", "hint"),
        Sense("serial", f"serial / number {_THING} manufacturer", "text"),
        Sense("serial", "sn asset|device", "text"),
        Sense("name", f"name / {_THING}", "text"),
        Sense("name", "hostname / device", "text"),
        Sense("name", f"description / {_THING}", "label", "vague"),
        Sense("name", "device|item", "label", "vague"),
        Sense("category", f"category / {_THING} name", "label"),
        Sense("category", f"type / {_THING}", "category", "vague"),
        Sense("status", f"status / {_THING} main", "status"),
        Sense("status", f"state / {_THING} main status", "known status", "vague"),
        Sense("manufacturer", f"manufacturer / {_THING} name", "label"),
        Sense("model", f"model / {_THING} product name description", "text"),
        Sense("model", "product / name", "label", "vague"),
        Sense("location", f"location / {_WHOSE} name", "text"),
        Sense("location", f"site / {_WHOSE} location name", "label", "vague"),
        Sense("location", "building / name", "text", "vague"),
        Sense("location", "room / name number", "text", "hint"),
        Sense("custodian_email", f"{_HOLDER} email / {_WHOSE} address work", "email"),
        Sense("custodian_email", "email / address work main", "email"),
        Sense("custodian_upn", f"upn / {_WHOSE} user owner", "email"),
        Sense("custodian_username", f"username / {_WHOSE} user owner issued name", "username"),
        Sense("custodian_username", "user id", "username", "vague"),
        Sense("custodian_employee_number", "employee number|id / user owner", "text"),
        Sense("custodian_first_name", f"first_name / {_SOMEBODY} issued owner", "person", "vague"),
        Sense("custodian_last_name", f"last_name / {_SOMEBODY} issued owner", "person", "vague"),
        Sense("custodian_department", "user|employee department / name", "label"),
        Sense("custodian", f"user|employee|issued / {_WHOSE} name full", "person", "vague"),
        Sense("custodian", "username", "full name", "vague"),
        Sense("custodian", f"responsible / {_WHOSE} name full", "full name", "vague"),
        # An owner is as often a team, and Data Platform has the shape of a person's name.
        Sense("custodian", f"owner / {_WHOSE}", "email", "vague"),
        Sense("custodian", f"owner|responsible / {_WHOSE} name full", "person", "hint"),
        Sense("checked_out_on", "issued / date", "date"),
        Sense("due_on", "due / return date", "date"),
        Sense("due_on", "return end / date", "date"),
        # A return that is still to come can only be the one that is due.
        Sense("due_on", "return / date", "coming date", beside="checked_out_on"),
        Sense("due_on", "return / date", "date", "hint"),
        *_PURCHASE,
        Sense("supplier", "vendor / name", "label", "vague", beside="manufacturer"),
        Sense("purchase_cost", f"purchase cost|amount / {_THING}", "amount"),
        Sense("purchase_cost", f"cost / {_THING}", "amount"),
        Sense("disposed_on", "sale date", "date"),
        Sense("warranty_until", "warranty end|expiry / date", "date"),
        Sense("warranty_until", "warranty", "date"),
        Sense("warranty_until", "warranty date", "date", "hint"),
        Sense("warranty_months", "warranty / length", "length"),
        Sense("depreciation_months", "depreciation length", "length"),
        Sense("depreciation_months", "depreciation", "length", "hint"),
        Sense("os_version", "os version / device", "version"),
        Sense("os", "os / device name", "label"),
        Sense("encrypted", "encrypted / device", "flag"),
        Sense("notes", f"notes / {_THING}", "anything"),
    ),
    "people": (
        Sense("first_name", f"first_name / {_SOMEBODY}", "person"),
        Sense("last_name", f"last_name / {_SOMEBODY}", "person"),
        Sense("last_name", "sn", "person"),
        Sense("employee_number", "employee number|id", "code"),
        Sense("email", f"email / {_SOMEBODY} address work main", "email"),
        Sense("username", f"username / {_SOMEBODY} name id", "username"),
        Sense("username", "user / id", "username", "vague"),
        Sense("email", "upn", "email"),
        Sense("username", "upn", "email"),
        Sense("name", f"name / {_SOMEBODY} full", "person"),
        Sense("name", "user|employee|username", "full name", "vague"),
        Sense("department", "department / name employee", "label"),
        Sense("department", "service", "label", "vague"),
        Sense("manager", "manager|responsible email|upn / address work", "email"),
        Sense("manager", "manager username", "username"),
        Sense("manager", "manager|responsible / name full", "person"),
        Sense("starts_on", "start / date employee", "date", "vague"),
        Sense("starts_on", "hire / date employee", "date", "vague"),
        Sense("leaves_on", "leaving / date employee", "date", "vague"),
        Sense("leaves_on", "last_day / date employee", "date", "vague"),
        # A contract may be renewed, so its end is not yet anybody's last day.
        Sense("leaves_on", "end / date contract", "date", "hint"),
    ),
    "locations": (
        Sense("name", "location|site / name", "text"),
        Sense("name", "name", "text"),
        Sense("city", "city", "label"),
    ),
    "services": (
        Sense("name", "name / service", "text"),
        Sense("name", "service", "text", "vague"),
        Sense("criticality", "criticality / work service", "label"),
        Sense("owner", "owner|responsible email / service address", "email", "vague"),
        Sense("owner", "owner|responsible / service name", "person", "vague"),
    ),
    "dependencies": (Sense("source", "source", "text"), Sense("target", "target", "text")),
    "licences": (
        Sense("seats", "seats / total number quantity name purchase", "count"),
        Sense("seats", "licence quantity|total", "count"),
        Sense("seats", "quantity / total", "count", "vague"),
        Sense("name", "licence|software / name description product", "label"),
        Sense("name", "name", "label"),
        Sense("name", "product|description / name", "label", "vague"),
        Sense("expires_on", "expiry / date licence contract", "date"),
        Sense("expires_on", "licence|contract end / date", "date"),
        Sense("expires_on", "renewal / date licence contract due", "date"),
        Sense("expires_on", "end / date", "date", "vague"),
        Sense("cost", "cost / total purchase licence", "amount"),
        Sense("cost", "annual cost|amount / total licence", "amount"),
        *_PURCHASE,
        Sense("supplier", "vendor name", "label"),
        _NOTES,
    ),
    "stock": (
        Sense("name", "name / item", "text"),
        Sense("name", "item|product|description / name", "label", "vague"),
        Sense("reorder_at", "minimum / stock quantity", "count"),
        Sense("quantity", "quantity|stock / main", "count"),
        Sense("location", "location / name stock", "text"),
        _NOTES,
    ),
    "licence_seats": (Sense("licence", "licence / name", "label"), _PERSON, _ASSET),
    "maintenance": (
        _ASSET,
        Sense("due_on", "due / date", "date"),
        Sense("kind", "repair type / asset", "label"),
        Sense("kind", "type", "work", "vague"),
        # A register has such columns too, so they do not make a file one of maintenance by themselves.
        Sense("asset", "serial / number", "text", "vague"),
        Sense("started_on", "start / date repair", "date", "vague"),
        Sense("completed_on", "completed / date repair", "date or blank", "vague"),
        Sense("completed_on", "end / date repair", "date or blank", "vague", beside="started_on"),
        Sense("completed_on", "repair|service / date", "date", "vague"),
        Sense("completed_on", "due completed / date", "date", "hint"),
        Sense("work_done", "problem / description type", "anything", "vague"),
        Sense("work_done", "title", "anything", "vague"),
        Sense("work_done", "description / repair", "anything", "vague"),
        Sense("status", "status", "label"),
        Sense("cost", "cost / repair", "amount"),
        Sense("cost", "total / cost amount repair", "amount", "vague"),
        Sense("cost", "amount / repair", "amount", "hint"),
        Sense("completed_on", "returned / date repair", "date", "vague", beside="cost"),
        _NOTES,
    ),
    "checkouts": (
        _ASSET,
        Sense("asset", "serial / number", "text", "vague"),
        Sense("asset", "asset|device|item / name", "text", "vague"),
        Sense("out_at", "issued / date", "date"),
        Sense("due_on", "due / return date", "date"),
        Sense("due_on", "return / date", "coming date", "vague"),
        Sense("in_at", "returned / date", "date"),
        Sense("in_at", "return / date", "date"),
        # Left unread for its odd values, a column of returns would turn ended loans into open ones.
        Sense("in_at", "returned|return / date", "anything"),
        Sense("loan_status", "status|returned", "anything"),
        Sense("person_first_name", f"first_name / {_SOMEBODY}", "person"),
        Sense("person_last_name", f"last_name / {_SOMEBODY}", "person"),
        Sense("person_email", "email / user employee issued address work", "email"),
        Sense("person_username", "username / user", "username"),
        Sense("person_employee_number", "employee number|id", "text"),
        Sense("person", "user|employee|issued / name full", "person", "vague"),
        Sense("person", "username", "full name", "vague"),
        _NOTES,
    ),
    "reservations": (_ASSET, _PERSON, _STARTS, _ENDS, _NOTES),
}


@lru_cache(maxsize=4096)
def is_telling(title: str, kind: str) -> bool:
    """Its words alone suggest one of the kind's fields, as a cell of data seldom does."""
    meanings = meanings_of(title)
    return bool(meanings) and any(sense.weight == "sure" and sense.fits(meanings) for sense in SENSES.get(kind, ()))


def is_vague(title: str) -> bool:
    """It could be a column of assets, and as well a cell of data."""
    meanings = meanings_of(title)
    return bool(meanings) and any(sense.weight == "vague" and sense.fits(meanings) for sense in SENSES["assets"])
