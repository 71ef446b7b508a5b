"""A list of people. A row is matched by email or username, else by name where that is safe."""

from collections import Counter

from assetpilot.domain.keys import fold, name_key
from assetpilot.importing.matching.people import Directory, describe, is_anonymous
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.mentions import Mention
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.transaction import Row


def plan_people(sheet: Sheet, plan: ImportPlan) -> Ledger:
    directory = Directory(plan)
    ledger = directory.ledger
    names = sheet.full_names("name", "first_name", "last_name")
    mentions = list(map(Mention, names, sheet.text("email"), sheet.text("username")))
    departments, retirements = sheet.text("department"), sheet.dates("retired_on")
    by_name = _match_names(sheet, directory, mentions, departments)
    listed: dict[int, Row] = {}
    for index, mention in enumerate(mentions):
        if sheet.is_faulty(index):
            continue
        try:
            if not any(mention):
                raise ValueError("A person needs a name, an email or a username.")
            person = directory.identified(mention) or by_name.get(index) or directory.add(mention)
        except ValueError as fault:
            sheet.error(index, None, str(fault))
            continue
        if (first := ledger.claim(person, index)) is not None:
            _report_repeat(sheet, index, first, mention, person)
            continue
        offered = mention.identifiers
        if person["id"] not in ledger.created:
            offered = {key: value for key, value in plan.memory.admit("people", person, offered).items() if value}
        directory.identify(person, offered)
        values = {"name": mention.name, "department": departments[index], "extra": sheet.extra(index)}
        ledger.merge(person, values | {"retired_on": retirements[index]})
        listed[index] = person
    _link_managers(sheet, directory, listed)
    return ledger


def _link_managers(sheet: Sheet, directory: Directory, listed: dict[int, Row]) -> None:
    """A list of people adds nobody but its rows, so a manager who is not known stays a custom field."""
    for index, text in enumerate(sheet.text("manager")):
        if not text or index not in listed:
            continue
        try:
            manager = directory.known_as(text)
        except ValueError:
            manager = None
        if manager:
            directory.ledger.merge(listed[index], {"manager_id": manager["id"]})
        else:
            sheet.warn(index, "manager", f"{quote(text)} names no one person, and is kept as a custom field.")
            directory.ledger.merge(listed[index], {"extra": {sheet.title("manager"): text}})


def _match_names(
    sheet: Sheet, directory: Directory, mentions: list[Mention], departments: list[str | None]
) -> dict[int, Row]:
    """The existing people for rows whose email and username, if any, are new. Nobody is matched twice."""
    taken: set[int] = set()
    waiting: dict[int, Mention] = {}
    for index, mention in enumerate(mentions):
        known = [directory.identified(Mention(None, **{k: v})) for k, v in mention.identifiers.items()]
        taken.update(person["id"] for person in known if person)
        if not any(known):
            waiting[index] = mention

    matches: dict[int, Row] = {}

    def free(people: list[Row]) -> list[Row]:
        return [person for person in people if person["id"] not in taken]

    def match(index: int, person: Row) -> None:
        matches[index] = person
        taken.add(person["id"])
        del waiting[index]

    # Namesakes with nothing else to go by pair off within a department, then in order.
    for any_department in (False, True):
        for index, mention in [each for each in waiting.items() if not each[1].identifiers]:
            for person in filter(is_anonymous, free(directory.named(mention.name))):
                if any_department or person["department"] == departments[index]:
                    match(index, person)
                    break

    rivals = Counter(name_key(mention.name) for mention in waiting.values())
    for index, mention in list(waiting.items()):
        # An asset file that gave only a username made a person of that name.
        stand_ins = free(list(filter(is_anonymous, directory.named(mention.username))))
        candidates = free(directory.could_be(mention))
        if stand_ins:
            match(index, stand_ins[0])
        elif len(candidates) == 1 and rivals[name_key(mention.name)] == 1:
            match(index, candidates[0])
        elif candidates and mention.identifiers:
            sheet.warn(index, "name", f"Added as a new person, though it may be {describe(candidates)}.")
        elif candidates:
            advice = "Give the email or the username."
            sheet.error(index, "name", f"{quote(mention.label)} could be {describe(candidates)}. {advice}")
    return matches


def _report_repeat(sheet: Sheet, index: int, first: int, mention: Mention, person: Row) -> None:
    same = [key for key, value in mention.identifiers.items() if fold(value) == fold(person[key])]
    field, earlier = next(iter(same), None), sheet.numbers[first]
    if mention.name and name_key(mention.name) != name_key(person["name"]):
        sheet.error(index, field, f"{describe([person])} on row {earlier} has the same {field or 'identity'}.")
    else:
        sheet.warn(index, field, f"{quote(mention.label)} repeats row {earlier}, and is skipped.")
