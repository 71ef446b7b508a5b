"""Finds the people whom a file mentions, and adds those who are new."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from assetpilot.domain.aliases import NAME, Alias
from assetpilot.domain.emails import is_email
from assetpilot.domain.identity.evidence import Evidence
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.identity.people import (
    CALLED,
    IDENTIFIERS,
    LISTED_AS,
    NUMBER,
    Mention,
    contenders,
    contradicted,
    has_other_given_name,
    identify,
    is_in_doubt,
    is_other_name,
    is_unrelated_name,
    may_be_other_name,
)
from assetpilot.domain.keys import accented_key, fold, has_accents, name_key
from assetpilot.domain.kinds import BY_TABLE, keys_of
from assetpilot.importing.matching.employee_numbers import SharedNumbers
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import aliases, loading
from assetpilot.store.transaction import Row

# How an export tells apart people who have nothing but the same name.
_NAMESAKE = re.compile(r"(.+) \(namesake ([1-9]\d{0,5})\)")
_ERASED = "This file was imported before, so the person is taken for one who has been erased, and is not added."
_PARTS = ("", "_first_name", "_last_name", "_email", "_username", "_upn", "_employee_number")

Precedents = Callable[[int], Iterable[int]]
"""Given a row, the ids of the people whom it may have meant so far, the likeliest first."""


def is_anonymous(person: Row) -> bool:
    return not any(person[key] for key in IDENTIFIERS)


def describe(people: Iterable[Row]) -> str:
    return some_of([f"{person['name']} ({_detail(person)})" for person in people])


def in_words(keys: Iterable[str]) -> str:
    return " and ".join(f"the {key.replace('_', ' ')}" for key in IDENTIFIERS if key in keys)


class Directory:
    """Its lookups raise ValueError with a message for the user."""

    def __init__(self, plan: ImportPlan, is_for_list: bool = False) -> None:
        """`is_for_list` is for a list of people, whose rows change names and keys."""
        self._is_for_list = is_for_list
        self.shared_numbers = SharedNumbers()
        self._plan, self.ledger = plan, plan.ledger("people")
        people = [self.ledger.updated.get(each["id"], each) for each in loading.everything(plan.tx, "people")]
        people += self.ledger.created.values()
        other_names = [LISTED_AS] if is_for_list else [LISTED_AS, CALLED]
        former = aliases.of_table(plan.tx, "people", *other_names)
        self.people = KeyIndex(keys_of(BY_TABLE["people"]), people, former)
        self._deleted = {fold(alias.value) for alias in former if alias.record_id not in self.people.by_id}
        self._may_name_erased = plan.memory.arrival.is_repeat and aliases.has_erased(plan.tx)
        self._notes: list[str] = []
        self._other_names: list[Alias] = []

    @classmethod
    def carried_on(cls, plan: ImportPlan) -> "Directory":
        """That of the batch before, if there was one."""
        directory: Directory = plan.earlier.directory or cls(plan)
        directory._plan, directory.ledger = plan, plan.ledger("people")
        # If this batch fails, the directory has people who were never written.
        plan.directory, plan.earlier.directory = directory, None
        return directory

    def resolve(
        self, sheet: Sheet, field: str, mentions: Sequence[Mention], precedents: Precedents | None = None
    ) -> list[int | None]:
        """The id of each row's person."""
        mentions = self.without_bad_emails(sheet, f"{field}_email", mentions, "is left out")
        mentions = self.shared_numbers.removed_from(sheet, f"{field}_{NUMBER}", mentions)
        settled = self._meant_as_before(mentions, precedents) if precedents else {}
        if settled:
            mentions = [Mention(None) if index in settled else each for index, each in enumerate(mentions)]
        ids: dict[Mention, int] = {}
        faults: dict[Mention, str] = {}
        notes: dict[Mention, list[str]] = {}
        distinct = list(filter(any, dict.fromkeys(mentions)))
        rivals = accented_rivals(mention.name for mention in distinct)
        # The most telling go first, so that a bare name, or one without its accents, means the same on every row.
        for mention in sorted(distinct, key=lambda each: (not each.identifiers, _lacks_accents(each.name, rivals))):
            try:
                if person := self._find_or_add(mention, rivals):
                    ids[mention] = person["id"]
            except ValueError as fault:
                faults[mention] = str(fault)
            if self._notes:
                notes[mention] = self.take_notes()
        self.finish()
        column = next((field + part for part in _PARTS if sheet.title(field + part)), None)
        if faults or notes:
            for index, mention in enumerate(mentions):
                if mention in faults:
                    sheet.error(index, column, faults[mention])
                for note in notes.pop(mention, ()):
                    sheet.warn(index, column, note)
        people = [ids.get(mention) for mention in mentions]
        for index, person_id in settled.items():
            people[index] = person_id
        return people

    def without_bad_emails(self, sheet: Sheet, field: str, mentions: Sequence[Mention], fate: str) -> list[Mention]:
        """One that somebody has, or had, goes on naming them. One that is all a row says of a person is their name."""
        given = {mention.email for mention in mentions if mention.email}
        bad = {text for text in given if not (is_email(text) or identify(self.people, Mention(None, text)))}
        kept = list(mentions)
        for index, mention in enumerate(mentions):
            if mention.email and mention.email in bad:
                rest = mention._replace(email=None)
                kept[index] = rest if any(rest) else Mention(mention.email)
                outcome = fate if any(rest) else "is taken as the person's name"
                sheet.warn(index, field, f"{quote(mention.email)} is not an email address, and {outcome}.")
        return kept

    def take_notes(self) -> list[str]:
        """The warnings that the latest lookups call for."""
        notes, self._notes = self._notes, []
        return notes

    def finish(self) -> None:
        aliases.add(self._plan.tx, "people", self._other_names)
        self._other_names = []

    def fill_in(self, person_id: int, column: str, value: str) -> None:
        person = self.people.by_id[person_id]
        if not person[column]:
            self.ledger.merge(person, {column: value})

    def identified(self, mention: Mention, has_left: bool = False) -> Evidence | None:
        found = identify(self.people, mention, has_left)
        if len(found) > 1:
            keys = in_words({key for each in found for key in each.keys}).capitalize()
            whose = "two people's" if len(found) == 2 else "several people's"
            verb = "are" if " and " in keys else "is"
            raise ValueError(f"{keys} {verb} {whose}: {describe(each.record for each in found)}.")
        if found and found[0].keys == {NUMBER}:
            self._check_number(mention, found[0])
        if found and is_in_doubt(self.people, mention, found[0]):
            against = contradicted(mention, found[0])
            doubt = f"{describe([found[0].record])} has {in_words(found[0].keys)}, but not {in_words(against)}."
            if self._is_for_list or NUMBER in against:
                raise ValueError(f"{doubt} If they have left, retire them first. If they are meant, edit their record.")
            self._notes.append(f"{doubt} {quote(mention.label)} is taken for them.")
            return found[0]._replace(current=frozenset())
        return found[0] if found else None

    def named(self, name: str | None, rivals: dict[str, set[str]] | None = None) -> list[Row]:
        """Where the file has this name with two sets of accents, somebody stored without any could be either."""
        found = self.people.named(name, [NAME])
        if rivals and len(rivals.get(name_key(name), ())) > 1 and has_accents(name):
            unsure = [each for each in found if name_key(each[NAME]) == accented_key(each[NAME]) == name_key(name)]
            if unsure:
                raise ValueError(
                    f"{describe(unsure)} could be {quote(name or '')}, or the one whose accents differ in this file. "
                    "Give that person's name its accents first."
                )
        return found

    def could_be(self, mention: Mention, rivals: dict[str, set[str]] | None = None) -> list[Row]:
        """People of that name who have none of the kinds of key that the mention gives."""
        return [p for p in self.named(mention.name, rivals) if not any(p[key] for key in mention.identifiers)]

    def others_named(self, name: str | None, person: Row) -> list[Row]:
        return [each for each in self.named(name) if each is not person]

    def note_namesakes(self, person: Row, namesakes: Iterable[Row]) -> None:
        """Nothing says that they are one person, and no key says that they are two."""
        if alike := [each for each in namesakes if not any(each[key] and person[key] for key in IDENTIFIERS)]:
            ids = f'keep "id:{person["id"]}" and drop "id:{alike[0]["id"]}"'
            self._notes.append(f"{describe([person])} may be {describe(alike)}. If so, merge the two records: {ids}.")

    def is_erased(self, mention: Mention) -> bool:
        """Of somebody who is not known. An erasure keeps nothing to know them by, not even a hash.

        But a file that was imported before named only people who were then stored, and a deleted one leaves aliases.
        """
        is_erased = self._may_name_erased and self._deleted.isdisjoint(map(fold, filter(None, mention)))
        if is_erased:
            self._notes.append(_ERASED)
        return is_erased

    def add(self, mention: Mention, has_left: bool = False) -> Row:
        given = mention.identifiers
        free = {key: value for key, value in given.items() if not self.people.having(key, value)}
        person = self.ledger.add({"name": mention.label, **free})
        self.people.add(person)
        if len(free) < len(given):
            self.set_keys(person, given, has_left)
        return person

    def set_keys(self, person: Row, values: dict[str, str], has_left: bool = False) -> None:
        """Takes the keys that the source may write, from a leaver if need be. A former one is not set back."""
        new = {key: value for key, value in values.items() if fold(person[key]) != fold(value)}
        holders = {key: found[0] for key, value in new.items() if (found := self.people.having(key, value))}
        for key, holder in list(holders.items()):
            is_heir = not (key == NUMBER or has_left or self.people.has_had(person, key, new[key]))
            if not (is_heir and holder["retired_on"]):
                del holders[key], new[key]
        if new and person["id"] not in self.ledger.created:
            former = {key for key, value in new.items() if self.people.has_had(person, key, value)}
            new = {key: value for key, value in self.admit(person, new, former).items() if value}
        for key in (each for each in holders if each in new):
            self._notes.append(f"{quote(new[key])} was the {key} of {describe([holders[key]])}, who has left.")
            self._replace(holders[key], {key: None})
        if new:
            self._replace(person, new)

    def admit(self, person: Row, values: Row, former: set[str]) -> Row:
        """A source that gives a former value is behind, so it has no say over that field."""
        return self._plan.memory.admit("people", person, values, lambda name, current: name not in former)

    def note_name(self, found: Evidence, name: str | None) -> None:
        """Without this, a source that calls Robert Bob would seem to mean somebody else once he has left."""
        person = found.record
        is_sure = found.current and person["id"] not in self.ledger.created
        if name and is_sure and may_be_other_name(self.people, name, person):
            field = LISTED_AS if self._is_for_list else CALLED
            self._other_names.append(Alias(person["id"], field, name, person["id"]))
            self.people.add_alias(self._other_names[-1])

    def known_as(self, text: str, rivals: dict[str, set[str]] | None = None) -> Row | None:
        matches = self.people.named(text)
        if rivals and matches:
            self.named(text, rivals)
        last, _, first = text.partition(",")
        if first and not matches:
            matches = self.named(f"{first.strip()} {last}")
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

    def _meant_as_before(self, mentions: Sequence[Mention], precedents: Precedents) -> dict[int, int]:
        """A source that writes what it wrote before has not changed its mind, whoever else answers to that by now."""
        contested = {each: ids for each in set(mentions) if any(each) and (ids := contenders(self.people, each))}
        settled: dict[int, int] = {}
        if contested:
            for index, mention in enumerate(mentions):
                if mention in contested and (meant := [id for id in precedents(index) if id in contested[mention]]):
                    settled[index] = meant[0]
        return settled

    def _check_number(self, mention: Mention, found: Evidence) -> None:
        """Nothing but the number speaks for this person, and two systems may both count from 1001."""
        person, name = found.record, mention.name
        if not has_other_given_name(self.people, name, person):
            return
        against, others = contradicted(mention, found), self.others_named(name, person)
        if against:
            reason = f"not the name {quote(mention.label)} or {in_words(against)}"
        elif others:
            reason = f"the name is that of {describe(others)}"
        elif self._is_for_list and is_unrelated_name(self.people, name, person):
            reason = f"not the name {quote(mention.label)}"
        else:
            return
        raise ValueError(
            f"{describe([person])} has the employee number, but {reason}. "
            "Correct the number or, if they are meant, edit their record."
        )

    def _find_or_add(self, mention: Mention, rivals: dict[str, set[str]]) -> Row | None:
        if not mention.identifiers:
            text = mention.label
            if (known := self.known_as(text, rivals)) or self.is_erased(mention):
                return known
            return self.add(Mention(text, text if is_email(text) else None))
        if found := self.identified(mention):
            person = found.record
            if mention.name and mention.name != person[NAME] and not self._accepts_name(found, mention.name):
                return person
        else:
            namesakes = self.could_be(mention, rivals)
            if len(namesakes) != 1 or namesakes[0]["retired_on"]:
                return None if self.is_erased(mention) else self._add_beside(mention, namesakes)
            person = namesakes[0]
        # A mention fills in what the person has never had. Only a list of people changes what is there.
        missing = {
            key: value
            for key, value in mention.identifiers.items()
            if not (person[key] or self.people.has_had(person, key, value))
        }
        if missing:
            self.set_keys(person, missing)
        return person

    def _add_beside(self, mention: Mention, namesakes: list[Row]) -> Row:
        person = self.add(mention)
        if namesakes:
            self.note_namesakes(person, namesakes)
        return person

    def _accepts_name(self, found: Evidence, name: str) -> bool:
        """False if it is somebody else's. The row's key still decides, but nothing is learnt from such a row."""
        person, others = found.record, self.others_named(name, found.record)
        taken = f"{quote(name)} is taken for {describe([person])}, since the row has {in_words(found.keys)}."
        if others and may_be_other_name(self.people, name, person):
            self._notes.append(f"{taken} The name is that of {describe(others)}.")
            return False
        if found.current and is_other_name(self.people, name, person):
            self._notes.append(taken)
        self.note_namesakes(person, others)
        self.note_name(found, name)
        return True

    def _replace(self, person: Row, values: Mapping[str, str | None]) -> None:
        for key in values:
            if person[key]:
                self.people.add_alias(Alias(person["id"], key, person[key], person["id"]))
        self.ledger.assign(person, values)
        self.people.add(person)


def accented_rivals(names: Iterable[str | None]) -> dict[str, set[str]]:
    """The ways in which a file puts accents on each name that it gives any."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for name in names:
        if name and not name.isascii() and has_accents(name):
            spellings[name_key(name)].add(accented_key(name))
    return spellings


def _lacks_accents(name: str | None, rivals: dict[str, set[str]]) -> bool:
    return bool(rivals) and name_key(name) in rivals and not has_accents(name)


def _detail(person: Row) -> str:
    return next(filter(None, map(person.get, (*IDENTIFIERS, "department"))), "no email or username")
