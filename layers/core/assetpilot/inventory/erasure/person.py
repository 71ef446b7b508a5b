"""Erasing a person: who is meant, all that they have been called, and their placeholder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from assetpilot.domain.erasing import Closeness, Eraser, Phrase
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.identity.people import CALLED, LISTED_AS
from assetpilot.domain.phrases import Phrases, plain
from assetpilot.inventory.erasure.files import erase_files, phrases_of_files
from assetpilot.inventory.erasure.own_records import erase_in_own_records
from assetpilot.inventory.erasure.sweep import Swept, sweep
from assetpilot.inventory.erasure.values import phrase_of
from assetpilot.store import erasure
from assetpilot.store.inventory import aliases
from assetpilot.store.transaction import Row, Transaction

_IDENTIFIERS = ("name", "email", "username", "employee_number")
_PLACEHOLDER = re.compile(r"Erased person \d+")
# Accounts that are named for a job. The same words are everywhere else too.
_COMMON_ACCOUNTS = frozenset(
    "admin administrator assetpilot guest helpdesk info local office operator root service support system test "  # noqa: SIM905
    "unknown upgrade user viewer visitor".split()
)


@dataclass
class Person:
    id: int
    label: str
    """Tells an admin who is meant."""
    versions: list[Row]
    """Their rows in the audit trail, with those of the records that were merged into theirs."""
    place: str | None
    """Of their record, unless that has been deleted."""

    @property
    def placeholder(self) -> str:
        return f"Erased person {self.id}"

    @property
    def handle(self) -> str:
        """Stands for their username, which may be a part of a computer's name."""
        return f"erased-{self.id}"

    @property
    def states(self) -> list[Row]:
        return [state for row in self.versions for state in (row["before"], row["after"]) if state]


def find_person(tx: Transaction, reference: str) -> Person:
    """Only by a whole name, email or username, or by id, since a wrong guess could not be undone."""
    lives: dict[tuple[int, int], list[Row]] = {}
    for row in erasure.people_versions(tx):
        lives.setdefault((row["id"], row["life"]), []).append(row)
    latest = dict(sorted(lives))
    current = {row["id"]: row for row in erasure.people(tx)}
    heirs = erasure.merged_people(tx)
    by_email = {plain(row["email"]): id for id, row in current.items() if row["email"]}

    # A record that was merged into another, or deleted and added again under its email, is the same person.
    people: dict[object, Person] = {}
    for (id, life), rows in sorted(lives.items(), key=lambda each: each[0][0] not in current):
        state = rows[-1]["after"] or rows[-1]["before"]
        heir = heirs.get(id, id) if life == latest[id] else None
        if heir not in current:
            heir = by_email.get(plain(state["email"] or ""))
        if heir is None:
            person = Person(id, f"{_label(state)}, who was deleted", [], None)
            people.setdefault(plain(state["email"] or state["name"]), person).versions += rows
        else:
            person = Person(heir, _label(current[heir]), [], current[heir]["place"])
            people.setdefault(heir, person).versions += rows

    wanted = _typed(reference)
    today = [id for id, row in current.items() if wanted in (f"id:{id}", *_known_as(row))]
    found = [people[id] for id in today] or [
        person for person in people.values() if any(wanted in _known_as(state) for state in person.states)
    ]
    if not found:
        message = f'Nobody is or was called "{printable(reference)}". Give a whole name, an email, a username or id:N.'
        raise AssetPilotError("not_found", message)
    if len(found) > 1:
        candidates = [f"{printable(person.label, 300)}, id:{person.id}" for person in found[:10]]
        message = f'"{printable(reference)}" could be {"; or ".join(candidates)}. Give an email or id:N.'
        raise AssetPilotError("ambiguous", message, candidates=candidates)
    return found[0]


def erase_person(tx: Transaction, person: Person, swept: Swept) -> int:
    """Returns how many tokens were in their name, and are now revoked."""
    tables = erasure.tables(tx)
    statements = erasure.statements_about(tx, "people", {row["id"] for row in person.versions} if person.place else ())
    # An id from before a seed may be somebody else's now.
    ids = {row["id"] for row in person.versions if row["is_since_seed"]}
    files = erase_files(tx, ids, swept)
    told = [*person.states, *(_as_state(row["said"]) for row in statements)]
    for field in (CALLED, LISTED_AS):
        told += [{"name": name, "extra": {}} for name in aliases.values_of(tx, "people", ids, field)]
    blank: Row = dict.fromkeys(_IDENTIFIERS) | {"name": person.placeholder, "department": None, "extra": {}}
    if person.place:
        erasure.write(tx, tables["people"], {person.place: blank})
        swept.erased["people"] += 1
    history = {
        row["place"]: {side: row[side] | blank for side in ("before", "after") if row[side]} for row in person.versions
    }
    erasure.write(tx, tables["audit_log"], history)
    erasure.write(tx, tables["statements"], {row["place"]: {"said": {}} for row in statements})
    swept.erased["aliases"] += aliases.forget(tx, "people", ids)
    swept.erased.update({"audit_log": len(history), "statements": len(statements)})

    others = {row[key] for row in erasure.people(tx) for key in _IDENTIFIERS if row[key]}
    phrases = list(_phrases(tx, person, told, others))
    revoked = erasure.end_access(tx, [phrase.text for phrase in phrases if phrase.names_subject], ids, person.handle)
    if shared := _shared_names(person, told, others):
        names = {plain(phrase.text) for phrase in shared}
        longer = _protecting({each for each in others if plain(each) not in names}, shared)
        erase_in_own_records(tx, ids, Eraser([*shared, *longer]), swept)
    phrases += phrases_of_files(files)
    records = {(state["id"], state["name"]) for state in (*person.states, *files)}
    sweep(tx, Eraser([*phrases, *_protecting(others, phrases)], records=records), swept)
    return revoked


def _phrases(tx: Transaction, person: Person, states: list[Row], others: set[str]) -> Iterator[Phrase]:
    ever = (sorted({state[key] for state in states if state.get(key)}) for key in _IDENTIFIERS)
    names, emails, usernames, numbers = ever
    names = [name for name in names if not _PLACEHOLDER.fullmatch(name)]
    parts = {word for name in names if " " in name for word in name.replace(",", " ").split() if len(word) > 2}
    details = {str(value) for state in states for value in (state.get("department"), *state["extra"].values()) if value}
    details.update(numbers)
    in_use = erasure.in_use(tx, details | parts)
    taken = set(map(plain, others))
    taken_parts = {word for each in taken for word in each.split()}

    replacements = dict.fromkeys(emails, f"{person.handle}@erased.invalid")
    replacements |= {each: person.placeholder for name in names for each in _orders_of(name) if each not in emails}
    for text, replacement in replacements.items():
        yield _identifier(text, replacement, is_taken=plain(text) in taken)
    own_parts = set(map(plain, parts))
    for username in (each for each in usernames if plain(each) not in own_parts):
        yield _identifier(username, person.handle, is_taken=plain(username) in taken)
    for part in sorted(parts):
        is_shared = part in in_use or plain(part) in taken_parts
        needs = Closeness.BESIDE if is_shared else Closeness.CONVERSATION
        phrase = Phrase(part, needs, is_reported=not is_shared, keeps_case=len(part) < 5)
        is_username = plain(part) in map(plain, usernames) and not is_shared
        yield replace(phrase, needs_if_whole=Closeness.TEXT) if is_username else phrase
    for detail in sorted(details):
        phrase = phrase_of(detail, detail in in_use)
        # Words alone, as in a job title, describe someone and do not identify them.
        is_description = " " in detail and detail.replace(" ", "").isalpha()
        yield replace(phrase, needs=max(phrase.needs, Closeness.CONVERSATION)) if is_description else phrase


def _shared_names(person: Person, states: list[Row], others: set[str]) -> list[Phrase]:
    """Those that a namesake has too."""
    taken = set(map(plain, others))
    names = {state["name"] for state in states if state.get("name")} - {person.placeholder}
    return [Phrase(name, Closeness.LABEL, person.placeholder) for name in sorted(names) if plain(name) in taken]


def _identifier(text: str, replacement: str, is_taken: bool) -> Phrase:
    if is_taken:  # A namesake has it too, so it is theirs only where something else says that they are meant.
        return Phrase(text, Closeness.CONVERSATION, is_reported=True)
    if text.lower() in _COMMON_ACCOUNTS:
        return Phrase(text, Closeness.BESIDE)
    if text.isascii() and text.isalnum() and len(text) < 4:
        return Phrase(text, Closeness.BESIDE, replacement, is_reported=True, needs_if_whole=Closeness.TEXT)
    if text.isdigit() or (text.isascii() and text.isalpha() and not text.islower()):
        # One capitalised word or a number may be a part of an asset's name for another reason.
        return Phrase(text, Closeness.TEXT, replacement, names_subject=True, is_reported=True, keeps_case=True)
    return Phrase(text, Closeness.LABEL, replacement, names_subject=True)


def _protecting(others: set[str], phrases: list[Phrase]) -> Iterator[Phrase]:
    """Mary Ann Lee stays whole when Ann Lee is erased."""
    erased = Phrases((phrase.text, phrase) for phrase in phrases)
    return (Phrase(each, Closeness.NEVER) for each in sorted(others) if any(erased.found_in(each)))


def _orders_of(name: str) -> list[str]:
    """As it is, and as "Lee, Ann"."""
    *given, surname = name.split()
    return [name, f"{surname}, {' '.join(given)}"] if given and "," not in name else [name]


def _as_state(said: Row) -> Row:
    extra = {key.removeprefix(EXTRA_PREFIX): value for key, value in said.items() if key.startswith(EXTRA_PREFIX)}
    return said | {"extra": extra}


def _known_as(state: Row) -> list[str]:
    return [_typed(state[key]) for key in _IDENTIFIERS if state.get(key)]


def _typed(text: str) -> str:
    return " ".join(text.casefold().split())


def _label(state: Row) -> str:
    keys = ", ".join(filter(None, (state["email"], state["username"])))
    return f"{state['name']} ({keys})" if keys else str(state["name"])
