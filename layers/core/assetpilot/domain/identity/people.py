"""Which person is meant by an email, a username and an employee number, where those may have passed to another."""

from collections.abc import Callable
from typing import NamedTuple

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.evidence import Evidence, gather, strongest
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.identity.personal_names import (
    has_given_name,
    is_surely_one,
    may_be_one,
    share_a_word,
    share_given_name,
)
from assetpilot.domain.keys import Row, fold

NUMBER = "employee_number"
IDENTIFIERS = ("email", "username", NUMBER)
CALLED = "called"
"""The field of an alias that only confirms: a file gave this name beside a key that was the person's at the time."""
LISTED_AS = "listed as"
"""The same from a list of people. Such a list overwrites a record, so it does not go by what others called them."""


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
        each if may_be_other_name(people, mention.name, each.record) else each.with_current(NAME) for each in candidates
    )


def contenders(people: KeyIndex, mention: Mention) -> set[int]:
    """Where several people have or had what the row gives, those of them against whom none of its keys speaks."""
    if not mention.identifiers:
        last, _, first = mention.label.partition(",")
        texts = [mention.label, f"{first.strip()} {last}"] if first else [mention.label]
        ids = {person["id"] for text in texts for person in people.ever_named(text)}
        return ids if len(ids) > 1 else set()
    if not people.has_aliases or len(found := gather(people, mention.identifiers)) < 2:
        return set()
    known_keys = {key for each in found for key in each.keys}
    fitting = [each.record for each in found if each.keys == known_keys and not contradicted(mention, each)]
    if name := mention.name:
        fitting = [p for p in fitting if any(is_surely_one(name, each) for each in _names(people, p, (LISTED_AS,)))]
    return {person["id"] for person in fitting}


def are_two_people(one: Mention, other: Mention) -> bool:
    """By all but their employee numbers. A second account counts as somebody else."""
    logins = zip((one.email, one.username), (other.email, other.username), strict=True)
    if agreements := [fold(ours) == fold(theirs) for ours, theirs in logins if ours and theirs]:
        return not all(agreements)
    return bool(one.name and other.name and not may_be_one(one.name, other.name))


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
    return "email" in against and has_other_given_name(people, mention.name, found.record)


def is_other_name(people: KeyIndex, name: str | None, person: Row) -> bool:
    """Both have a name, and the person has never gone by this one, in any order, or with initials or short forms."""
    return _fits_no_name(people, name, person, may_be_one)


def may_be_other_name(people: KeyIndex, name: str | None, person: Row) -> bool:
    """The same, where it is not enough that the words begin alike."""
    return _fits_no_name(people, name, person, is_surely_one)


def has_other_given_name(people: KeyIndex, name: str | None, person: Row) -> bool:
    """A new surname often comes with a new email. A new given name does not."""
    return is_other_name(people, name, person) and _fits_no_name(people, name, person, share_given_name)


def is_unrelated_name(people: KeyIndex, name: str | None, person: Row) -> bool:
    return _fits_no_name(people, name, person, share_a_word)


def _fits_no_name(people: KeyIndex, name: str | None, person: Row, fits: Callable[[str, str], bool]) -> bool:
    if not name or name == person[NAME]:
        return False
    known = _names(people, person)
    return bool(known) and not any(fits(name, each) for each in known)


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
    # A row that only brings the news that somebody has left may well spell out a short name.
    is_news_of_leaving = found.current and not (found.record["retired_on"] or against)
    differs = is_other_name if is_news_of_leaving else may_be_other_name
    if NUMBER in against or differs(people, mention.name, found.record):
        return True
    return "email" in against and not (has_given_name(mention.name) and _names(people, found.record))


def _names(people: KeyIndex, person: Row, told: tuple[str, ...] = (CALLED, LISTED_AS)) -> list[str]:
    """All that they have gone by. Somebody who came without a name goes by another key, which does not count."""
    aliases = people.aliases_of(person)
    names = [person[NAME], *(alias.value for alias in aliases if alias.field in (NAME, *told))]
    keys = [*(person[key] for key in IDENTIFIERS), *(alias.value for alias in aliases if alias.field in IDENTIFIERS)]
    stand_ins = set(map(fold, keys))
    return [name for name in names if fold(name) not in stand_ins]
