"""Finds the people whom a file mentions, and adds those who are new."""

import re
from collections.abc import Sequence

from assetpilot.domain.keys import fold, grouped, name_key
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.mentions import EMAIL, IDENTIFIERS, Mention
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row

# How an export tells apart people who have nothing but the same name.
_NAMESAKE = re.compile(r"(.+) \(namesake ([1-9]\d{0,5})\)")


def is_anonymous(person: Row) -> bool:
    return not (person["email"] or person["username"])


def describe(people: Sequence[Row]) -> str:
    details = [p["email"] or p["username"] or p["department"] or "no email or username" for p in people]
    return some_of([f"{person['name']} ({detail})" for person, detail in zip(people, details, strict=True)])


class Directory:
    """Its lookups raise ValueError with a message for the user."""

    def __init__(self, plan: ImportPlan) -> None:
        self.ledger = plan.ledger("people")
        people = [self.ledger.updated.get(each["id"], each) for each in loading.everything(plan.tx, "people")]
        people += self.ledger.created.values()
        self._by_id = {person["id"]: person for person in people}
        self._by_name = grouped(people, lambda person: name_key(person["name"]))
        self._by_identifier = {(key, fold(p[key])): p for p in people for key in IDENTIFIERS if p[key]}

    @classmethod
    def carried_on(cls, plan: ImportPlan) -> "Directory":
        """That of the batch before, if there was one."""
        directory: Directory = plan.earlier.directory or cls(plan)
        # If this batch fails, the directory has people who were never written.
        directory.ledger, plan.directory, plan.earlier.directory = plan.ledger("people"), directory, None
        return directory

    def resolve(self, sheet: Sheet, field: str, mentions: Sequence[Mention]) -> list[int | None]:
        """The id of each row's person."""
        ids: dict[Mention, int] = {}
        faults: dict[Mention, str] = {}
        # Those with an email or username go first, so that a bare name means the same on every row.
        for mention in sorted(filter(any, dict.fromkeys(mentions)), key=lambda each: not each.identifiers):
            try:
                ids[mention] = self._find_or_add(mention)["id"]
            except ValueError as fault:
                faults[mention] = str(fault)
        suffixes = ("", "_first_name", "_last_name", "_email", "_username", "_upn")
        column = next((field + suffix for suffix in suffixes if sheet.title(field + suffix)), None)
        for index, mention in enumerate(mentions):
            if mention in faults:
                sheet.error(index, column, faults[mention])
        return [ids.get(mention) for mention in mentions]

    def fill_in(self, person_id: int, column: str, value: str) -> None:
        person = self._by_id[person_id]
        if not person[column]:
            self.ledger.assign(person, {column: value})

    def identified(self, mention: Mention) -> Row | None:
        keys = [(key, fold(value)) for key, value in mention.identifiers.items()]
        found = {person["id"]: person for key in keys if (person := self._by_identifier.get(key))}
        if len(found) > 1:
            raise ValueError(f"The email and the username are two people's: {describe([*found.values()])}.")
        return next(iter(found.values()), None)

    def named(self, name: str | None) -> list[Row]:
        return self._by_name.get(name_key(name), [])

    def could_be(self, mention: Mention) -> list[Row]:
        """People of that name who have no other email or username than the mention's."""
        return [p for p in self.named(mention.name) if not any(p[key] for key in mention.identifiers)]

    def add(self, mention: Mention) -> Row:
        person = self.ledger.add({"name": mention.label})
        self._by_id[person["id"]] = person
        self._by_name[name_key(mention.label)].append(person)
        self.identify(person, mention.identifiers)
        return person

    def identify(self, person: Row, identifiers: dict[str, str]) -> None:
        for key, value in identifiers.items():
            if fold(person[key]) != fold(value):
                self._by_identifier.pop((key, fold(person[key])), None)
                self._by_identifier[key, fold(value)] = person
                self.ledger.assign(person, {key: value})

    def _find_or_add(self, mention: Mention) -> Row:
        if not mention.identifiers:
            return self._by_reference(mention.label)
        person = self.identified(mention)
        if person is None and len(candidates := self.could_be(mention)) == 1:
            person = candidates[0]
        if person is None:
            return self.add(mention)
        # A mention fills in what is missing. Only a list of people changes what is there.
        self.identify(person, {key: value for key, value in mention.identifiers.items() if not person[key]})
        return person

    def _by_reference(self, text: str) -> Row:
        return self.known_as(text) or self.add(Mention(text, text if re.fullmatch(EMAIL, text) else None))

    def known_as(self, text: str) -> Row | None:
        owners = [p for key in IDENTIFIERS if (p := self._by_identifier.get((key, fold(text))))]
        exact_owners = [p for p in owners if text in (p["email"], p["username"])]
        named = self.named(text)
        same = [p for p in named if p["name"] == text] or [p for p in named if fold(p["name"]) == fold(text)]
        last, _, first = text.partition(",")
        matches = exact_owners[:1] or (same if text in (p["name"] for p in same) else owners[:1] or same or named)
        matches = matches or (self.named(f"{first} {last}") if first else [])
        if len(matches) > 1:
            raise ValueError(f"{quote(text)} could be {describe(matches)}. Give the email or the username.")
        if matches:
            return matches[0]
        if parts := _NAMESAKE.fullmatch(text):
            namesakes = list(filter(is_anonymous, self.named(parts[1])))
            if len(namesakes) < int(parts[2]):
                raise ValueError(f"{quote(text)} is not known yet. Import the people first.")
            return namesakes[int(parts[2]) - 1]
        return None
