"""A list of people. A row is matched by employee number, email or username, else by name where that is safe."""

from collections import Counter
from contextlib import suppress

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.evidence import Evidence
from assetpilot.domain.identity.people import (
    NUMBER,
    Mention,
    contradicted,
    has_other_given_name,
    identify,
    is_just_so,
    is_other_name,
    may_be_other_name,
)
from assetpilot.domain.keys import fold, has_accents, name_key, same_name
from assetpilot.importing.matching.people import Directory, accented_rivals, describe, in_words, is_anonymous
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.employment import Employment, read_employment
from assetpilot.importing.understanding.mentions import employee_numbers, means_no_number
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.transaction import Row

BAD_EMAIL = "Email as imported"


def plan_people(sheet: Sheet, plan: ImportPlan) -> Ledger:
    people = _PeopleList(sheet, plan)
    people.plan_rows()
    people.link_managers()
    return people.ledger


class _PeopleList:
    def __init__(self, sheet: Sheet, plan: ImportPlan) -> None:
        self._sheet, self._directory = sheet, Directory(plan, is_for_list=True)
        self.ledger, self._people = self._directory.ledger, self._directory.people
        names = sheet.full_names("name", "first_name", "last_name")
        logins = [sheet.text("email"), sheet.text("username")]
        mentions = list(map(Mention, names, *logins, employee_numbers(sheet, NUMBER)))
        self._written_emails = logins[0]
        mentions = self._directory.without_bad_emails(sheet, "email", mentions, f'is kept as "{BAD_EMAIL}"')
        self._mentions = self._directory.shared_numbers.removed_from(sheet, NUMBER, mentions)
        self._written_numbers = sheet.prose(NUMBER)
        keys = [
            [mention.email for mention in mentions],
            logins[1],
            [mention.employee_number for mention in self._mentions],
        ]
        self._sharing = {index for column in keys for index in _repeated(column)}
        self._departments, self._memory = sheet.text("department"), plan.memory
        self._employments = read_employment(sheet, plan.now.astimezone(plan.zone).date())
        self._have_left = [each.has_left for each in self._employments]
        is_first_list = not self._people.by_id
        self._known = [
            [] if is_first_list else identify(self._people, mention, has_left)
            for mention, has_left in zip(self._mentions, self._have_left, strict=True)
        ]
        self._twins = {at for at, known in enumerate(self._known) if known and self._is_of_twin(at, known[0].record)}
        # The row of a merged-away record leaves the kept one free for a row of its own.
        taken = {each.record["id"] for at, known in enumerate(self._known) if at not in self._twins for each in known}
        waiting = {at: mention for at, mention in enumerate(self._mentions) if not self._known[at]}
        matcher = _NameMatcher(sheet, self._directory, waiting, taken, self._have_left)
        self._by_name = matcher.match(self._departments)
        self._twins |= matcher.twins
        self._namesakes = matcher.namesakes
        self._listed: dict[int, Row] = {}

    def plan_rows(self) -> None:
        for index in self._in_order():
            if not self._sheet.is_faulty(index):
                try:
                    self._plan_row(index, self._mentions[index], self._employments[index])
                except ValueError as fault:
                    self._sheet.error(index, None, str(fault))
            for note in self._directory.take_notes():
                self._sheet.warn(index, None, note)
        self._directory.finish()

    def link_managers(self) -> None:
        """A list of people adds nobody but its rows, so a manager who is not known stays a custom field."""
        for index, text in enumerate(self._sheet.text("manager")):
            if not text or index not in self._listed:
                continue
            person, manager = self._listed[index], None
            with suppress(ValueError):
                manager = self._directory.known_as(text)
            if manager is None and self._directory.is_erased(Mention(text)):
                self._sheet.warn(index, "manager", *self._directory.take_notes())
            elif manager is None:
                self._sheet.warn(index, "manager", f"{quote(text)} names no one person, and is kept as a custom field.")
                self.ledger.merge(person, {"extra": {self._sheet.title("manager"): text}})
            elif manager is not person or not self._people.was_merged_into(person):
                self.ledger.merge(person, {"manager_id": manager["id"]})

    def _in_order(self) -> list[int]:
        """A leaver comes before whoever has their keys now, and a row of a merged-away record after the kept one's."""
        leavers = (at for at, has_left in enumerate(self._have_left) if has_left)
        first = {at for at in leavers if at in self._sharing or self._known[at]}
        return sorted(range(len(self._sheet)), key=lambda index: (index in self._twins, index not in first))

    def _is_of_twin(self, index: int, person: Row) -> bool:
        if not self._people.was_merged_into(person):
            return False
        given = self._mentions[index].identifiers.items()
        of_twin = [self._people.was_of_twin(person, key, value) for key, value in given]
        # The kept record may have taken the other's keys, but it has no former one of the other's as its own.
        return any(of_twin) if self._known[index][0].former else all(of_twin)

    def _plan_row(self, index: int, mention: Mention, employment: Employment) -> None:
        if not any(mention):
            raise ValueError("A person needs a name, an email, a username or an employee number.")
        directory, has_left = self._directory, employment.has_left
        found = self._identified(index, has_left)
        person = found.record if found else self._by_name.get(index)
        if person is None and directory.is_erased(mention):
            return
        person = person or directory.add(mention, has_left)
        if (first := self.ledger.claim(person, index)) is not None:
            self._report_repeat(index, first, person)
            return
        if index in self._namesakes:
            directory.note_namesakes(person, self._namesakes[index])
        values: Row = {"department": self._departments[index], "extra": self._extra(index) | employment.unread}
        values |= self._days(person, employment)
        self._note_return(index, person, employment)
        self._listed[index] = person
        if is_just_so(mention, person):
            keys = {} if person["id"] in self.ledger.created else mention.identifiers
            self.ledger.merge(person, {NAME: mention.name, **keys, **values})
            return
        doubt = self._doubt_of_name(mention, found) if found else None
        directory.set_keys(person, mention.identifiers, has_left)
        if mention.name:
            self._rename(index, person, mention.name, found, doubt)
        self.ledger.merge(person, values)

    def _days(self, person: Row, employment: Employment) -> Row:
        """A last day that is over retires them now. One that was known beforehand is left to the job runner."""
        days = {
            "starts_on": employment.starts_on,
            "leaves_on": employment.leaves_on,
            "retired_on": employment.retired_on,
        }
        if not employment.has_left or employment.retired_on or person["retired_on"] or person["leaves_on"]:
            return days
        ending = dict.fromkeys(("leaves_on", "retired_on"), employment.leaves_on)
        # Where somebody has called the leaving off, or brought them back, neither day may return by way of the other.
        if person["id"] in self.ledger.created or all(self._memory.admit("people", person, ending).values()):
            self.ledger.fill(person, ending)
        return {"starts_on": employment.starts_on}

    def _note_return(self, index: int, person: Row, employment: Employment) -> None:
        """A file brings nobody back, since that would give them their access again."""
        if not person["retired_on"] or employment.has_left:
            return
        for field, day in (("starts_on", employment.starts_on), ("leaves_on", employment.leaves_on)):
            if day and day > person["retired_on"]:
                stays = (
                    f"{quote(person[NAME])} left on {person['retired_on']}, and stays retired though the row has {day}."
                )
                self._sheet.warn(index, field, f"{stays} If they are back, empty their retired_on.")
                return

    def _extra(self, index: int) -> dict[str, str]:
        """What stands for the employee number or the email but is no key is kept as a custom field."""
        extra, written = self._sheet.extra(index), self._written_numbers[index]
        if written and not (self._mentions[index].employee_number or means_no_number(written)):
            extra[self._sheet.title(NUMBER) or NUMBER] = written
        if (email := self._written_emails[index]) and not self._mentions[index].email:
            extra[BAD_EMAIL] = email
        return extra

    def _doubt_of_name(self, mention: Mention, found: Evidence) -> str | None:
        """The warning to give if the row renames the person. Ask before they have the row's keys."""
        people, person, name = self._people, found.record, mention.name
        if not may_be_other_name(people, name, person):
            return None
        renamed = f"{quote(person[NAME])} is renamed {quote(mention.label)}, since the row has {in_words(found.keys)}."
        if others := [each for each in self._directory.others_named(name, person) if not is_anonymous(each)]:
            return f"{renamed} The name is also that of {describe(others)}."
        if NUMBER in found.keys:
            is_doubtful = len(found.keys) == 1 and has_other_given_name(people, name, person)
        else:
            is_doubtful = is_other_name(people, name, person) or bool(contradicted(mention, found))
        return renamed if is_doubtful else None

    def _identified(self, index: int, has_left: bool) -> Evidence | None:
        mention, known = self._mentions[index], self._known[index]
        if not (known or index in self._sharing):
            return None
        if len(known) == 1 and is_just_so(mention, known[0].record):
            return known[0]
        # An earlier row may have changed who has these keys.
        return self._directory.identified(mention, has_left)

    def _rename(self, index: int, person: Row, name: str, found: Evidence | None, doubt: str | None) -> None:
        values: Row = {NAME: name}
        if person["id"] not in self.ledger.created:
            if _drops_accents(name, person):
                return
            former = {NAME} if self._people.has_had(person, NAME, name) else set()
            values = self._directory.admit(person, values, former)
        is_renamed = values[NAME] not in (None, person[NAME])
        if is_renamed and doubt:
            self._sheet.warn(index, "name", doubt)
        self.ledger.fill(person, values)
        self._people.add(person)
        if is_renamed:
            self._directory.note_namesakes(person, self._directory.others_named(name, person))
        if found:
            self._directory.note_name(found, name)

    def _report_repeat(self, index: int, first: int, person: Row) -> None:
        sheet, mention = self._sheet, self._mentions[index]
        same = [key for key, value in mention.identifiers.items() if fold(value) == fold(person[key])]
        field, earlier = next(iter(same), None), sheet.numbers[first]
        numbers = {fold(self._mentions[at].employee_number) for at in (index, first)} - {""}
        has_other_name = mention.name and not same_name(mention.name, self._mentions[first].name or person[NAME])
        if self._twins & {index, first}:
            note = f"is the same person as row {earlier} since a merge, and is skipped."
            sheet.warn(index, field, f"{quote(mention.label)} {note}")
        elif len(numbers) > 1 or has_other_name:
            shared = (field or "identity").replace("_", " ")
            sheet.error(index, field, f"{describe([person])} on row {earlier} has the same {shared}.")
        else:
            sheet.warn(index, field, f"{quote(mention.label)} repeats row {earlier}, and is skipped.")


def _repeated(column: list[str | None]) -> list[int]:
    """The rows whose value another row has too."""
    values = list(map(fold, column))
    uses = Counter(values)
    return [index for index, value in enumerate(values) if value and uses[value] > 1]


def _drops_accents(name: str | None, person: Row) -> bool:
    """A system that cannot write accents has not renamed anybody."""
    return has_accents(person[NAME]) and not has_accents(name) and same_name(name, person[NAME])


class _NameMatcher:
    """Finds the stored people for rows whose keys, if they have any, are new. Nobody is matched twice."""

    def __init__(
        self,
        sheet: Sheet,
        directory: Directory,
        waiting: dict[int, Mention],
        taken: set[int],
        have_left: list[bool],
    ) -> None:
        self._sheet, self._directory, self._waiting, self._taken = sheet, directory, waiting, taken
        self._have_left = have_left
        self._matches: dict[int, Row] = {}
        self.namesakes: dict[int, list[Row]] = {}
        """For a row that is added as a new person, those whom it may be."""
        self.twins: set[int] = set()
        """The rows that are about a record which was merged into the one that they match."""

    def match(self, departments: list[str | None]) -> dict[int, Row]:
        if not self._directory.people.by_id:
            return {}
        # Namesakes with nothing else to go by pair off within a department, then in order.
        for any_department in (False, True):
            for index, mention in [each for each in self._waiting.items() if not each[1].identifiers]:
                for person in filter(is_anonymous, self._free(self._directory.named(mention.name))):
                    is_spelt_so = person[NAME] == mention.name
                    if is_spelt_so and (any_department or person["department"] == departments[index]):
                        self._take(index, person)
                        break
        rivals = accented_rivals(mention.name for mention in self._waiting.values())
        namesakes = Counter(name_key(mention.name) for mention in self._waiting.values())
        for index, mention in list(self._waiting.items()):
            try:
                self._match_row(index, mention, self._directory.could_be(mention, rivals), namesakes)
            except ValueError as fault:
                self._sheet.error(index, "name", str(fault))
        return self._matches

    def _match_row(self, index: int, mention: Mention, named: list[Row], namesakes: Counter[str]) -> None:
        directory, candidates = self._directory, self._free(named)
        # An asset file that gave only a username or a number made a person of that name.
        keys = filter(None, (mention.username, mention.employee_number))
        stand_ins = self._free([p for key in keys for p in directory.people.having(NAME, key) if is_anonymous(p)])
        twins = [each for each in named if directory.people.was_of_twin(each, NAME, mention.name)]
        if mention.identifiers and not self._have_left[index]:
            # A leaver's name or username may be a newcomer's, unlike their number.
            leavers = [
                p for p in stand_ins + candidates if p["retired_on"] and fold(p[NAME]) != fold(mention.employee_number)
            ]
            stand_ins = [each for each in stand_ins if each not in leavers]
        else:
            leavers = []
        if stand_ins:
            self._take(index, stand_ins[0])
        elif leavers:
            self.namesakes[index] = candidates or leavers
        elif len(candidates) == 1 and (namesakes[name_key(mention.name)] == 1 or self._pairs_off(mention, candidates)):
            self._take(index, candidates[0])
        elif candidates and mention.identifiers:
            self.namesakes[index] = candidates
        elif candidates:
            raise ValueError(f"{quote(mention.label)} could be {describe(candidates)}. Give the email or the username.")
        elif len(twins) == 1 and not mention.identifiers:
            self._take(index, twins[0])

    def _pairs_off(self, mention: Mention, candidates: list[Row]) -> bool:
        return not mention.identifiers and is_anonymous(candidates[0])

    def _free(self, people: list[Row]) -> list[Row]:
        return [person for person in people if person["id"] not in self._taken]

    def _take(self, index: int, person: Row) -> None:
        name, people = self._waiting[index].name, self._directory.people
        if people.was_of_twin(person, NAME, name) and (person["id"] in self._taken or fold(name) != fold(person[NAME])):
            self.twins.add(index)
        self._matches[index] = person
        self._taken.add(person["id"])
        del self._waiting[index]
