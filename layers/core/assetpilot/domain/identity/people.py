"""Which person is meant by an email, a username and an employee number, where those may have passed to another."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.evidence import Evidence, gather, strongest
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.keys import Row, fold, name_key, same_name

NUMBER = "employee_number"
IDENTIFIERS = ("email", "username", NUMBER)
CALLED = "called"
"""The field of an alias that only confirms: a file gave this name beside a key that was the person's at the time."""


class Mention(NamedTuple):
    name: str | None
    """Given alone, it may also be any other key."""
    email: str | None = None
    username: str | None = None
    employee_number: str | None = None

    @property
    def identifiers(self) -> dict[str, str]:
        given = {"email": self.email, "username": self.username, NUMBER: self.employee_number}
        return {key: value for key, value in given.items() if value}

    @property
    def label(self) -> str:
        return self.name or self.email or self.username or self.employee_number or ""


def identify(people: KeyIndex, mention: Mention, has_left: bool = False) -> list[Evidence]:
    """Nobody, the person, or those between whom the keys disagree. `has_left` is what the row says of its person."""
    given = mention.identifiers
    if not given:
        return []
    holders = people.having(*next(iter(given.items())))
    if holders and is_just_so(mention, holders[0]):
        return [Evidence(holders[0], frozenset(given))]
    candidates = [each for each in gather(people, given) if not _has_passed_on(people, mention, each, has_left)]
    if len(candidates) < 2:
        return candidates
    return strongest(
        each if is_other_name(people, mention.name, each.record) else each.with_current(NAME) for each in candidates
    )


def is_just_so(mention: Mention, person: Row) -> bool:
    """The row has the very name and keys of somebody who has not left, as nearly every row of a later import does."""
    name, email, username, number = mention
    return (
        name == person[NAME]
        and (not email or email == person["email"])
        and (not username or username == person["username"])
        and (not number or number == person[NUMBER])
        and not person["retired_on"]
    )


def contradicted(mention: Mention, found: Evidence) -> list[str]:
    """The keys in which the person has another value than the row's, and never had the row's."""
    agreeing = found.keys
    return [key for key in mention.identifiers if key not in agreeing and found.record[key]]


def is_in_doubt(people: KeyIndex, mention: Mention, found: Evidence) -> bool:
    """One key says that it is this person, and as much says that it is somebody new."""
    against = contradicted(mention, found)
    if not against or NUMBER in found.keys:
        return False
    if NUMBER in against:
        return not mention.name or "email" in against or is_other_name(people, mention.name, found.record)
    # A new surname often comes with a new email. A new given name does not.
    given_names = [_words(name)[:1] for name in _names(people, found.record)]
    is_renamed = any(_are_within(each, _words(mention.name)) for each in given_names)
    return "email" in against and is_other_name(people, mention.name, found.record) and not is_renamed


def is_other_name(people: KeyIndex, name: str | None, person: Row) -> bool:
    """Both have a name, and the person has never gone by this one, in any order, or with initials or short forms."""
    if not name or name == person[NAME]:
        return False
    known = _names(people, person)
    return bool(known) and not any(_may_be_one(name, each) for each in known)


def _has_passed_on(people: KeyIndex, mention: Mention, found: Evidence, has_left: bool) -> bool:
    """A leaver's key, or a former one, may be somebody else's by now. An employee number is never given out again."""
    is_lapsed = has_left or found.record["retired_on"] or not found.current
    if not is_lapsed or NUMBER in found.current:
        return False
    # A former number may have been a slip for another person's, unless a second key or a merge vouches for it.
    is_vouched_for = len(found.keys) > 1 or people.was_of_twin(found.record, NUMBER, mention.employee_number)
    if NUMBER in found.former and is_vouched_for:
        return False
    against = contradicted(mention, found)
    if NUMBER in against or is_other_name(people, mention.name, found.record):
        return True
    return "email" in against and not (mention.name and _names(people, found.record))


def _names(people: KeyIndex, person: Row) -> list[str]:
    """All that they have gone by. Somebody who came without a name goes by another key, which does not count."""
    aliases = people.aliases_of(person)
    names = [person[NAME], *(alias.value for alias in aliases if alias.field in (NAME, CALLED))]
    keys = [*(person[key] for key in IDENTIFIERS), *(alias.value for alias in aliases if alias.field in IDENTIFIERS)]
    stand_ins = set(map(fold, keys))
    return [name for name in names if fold(name) not in stand_ins]


def _may_be_one(one: str, other: str) -> bool:
    if name_key(one) == name_key(other):
        return same_name(one, other)
    fewer, more = sorted((_words(one), _words(other)), key=len)
    return _are_within(fewer, more)


def _are_within(words: Iterable[str], others: Iterable[str]) -> bool:
    """Each word is another of the others, or begins as it does, like J or Jo and Joanne."""
    left = list(others)
    for word in sorted(words, key=len, reverse=True):
        alike = [each for each in left if each.startswith(word) or word.startswith(each)]
        if not alike:
            return False
        left.remove(word if word in alike else alike[0])
    return True


def _words(name: str | None) -> list[str]:
    surname, _, given = name_key(name).partition(",")
    return re.findall(r"[^\s.,-]+", f"{given} {surname}")
