"""Takes phrases out of records, conversations and results, and leaves what only happens to be spelt alike."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.phrases import Phrases
from assetpilot.domain.secrets import REDACTED, redact, secrets_in
from assetpilot.domain.where import field_key

ERASED = "[erased]"

# Programs read a word such as "text" or "admin" under these keys, so it is not somebody's detail.
_MACHINE_KEYS = frozenset(
    "action caller_id caller_role code credentials entity event face kind mode model name op operation role "  # noqa: SIM905
    "status stop_reason type".split()
)
_MACHINE_WORD = re.compile(r"[a-z][a-z0-9_.:/-]*")
_OUR_KEY = re.compile(r"[a-z_]+")
# These are no one's words, and would stop working if they were changed.
_OPAQUE_KEY = re.compile(r"id|tool_use_id|execution|task_token|signature|secret|fingerprint|lane|\w+_hash")
_ID_OR_TIME = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d[T ][\d:.+\-Z]+")


class Closeness(IntEnum):
    """How sure it is that a text is about the subject, which is the person or the field that is being erased."""

    LABEL = 0
    """A name, a tag or another short field of some record."""
    TEXT = 1
    """Notes, a custom field, or any conversation or stored result."""
    CONVERSATION = 2
    """A conversation or a stored result that names the subject somewhere."""
    BESIDE = 3
    """A line or an object that names the subject."""
    NEVER = 4


@dataclass(frozen=True)
class Phrase:
    text: str
    needs: Closeness
    """The more ordinary a phrase is, the closer to the subject it has to be to get erased."""
    replacement: str = ERASED
    names_subject: bool = False
    is_reported: bool = False
    """Where it stays, whoever erases should hear of it."""
    keeps_case: bool = False
    """As with the name Will, which is a word too."""
    needs_if_whole: Closeness = Closeness.NEVER
    """Where it is all that a field holds, it may be surer than within a sentence."""


class Eraser:
    def __init__(
        self,
        phrases: Iterable[Phrase],
        fields: Collection[str] = (),
        shapes: Collection[str] = (),
        blank: str = ERASED,
        records: Collection[tuple[int, str]] = (),
    ) -> None:
        """`blank` replaces what JSON has under the name of one of the `fields`.

        `shapes` are secrets. They go from any text that shows them to be one, even from a label.
        `records` has the id and the name of the subject's own. Together they show who is meant where a name does not.
        """
        self.shapes, self._records = shapes, set(records)
        self.phrases = list(phrases)
        self._finder = Phrases((phrase.text, phrase) for phrase in self.phrases)
        self._fields, self._blank = {field_key(each) for each in fields}, blank
        self.left = 0
        """How often a phrase that is reported has stayed."""

    def may_change(self, text: str) -> bool:
        """A quick look at a whole row, before its JSON is parsed. A field that is erased is among the phrases."""
        return self._finder.may_be_in(text) or bool(self.shapes)

    def is_concerned(self, value: Any) -> bool:
        """Whether the JSON names the subject, or has something that could only be the subject's."""
        found = (phrase for text in strings_in(value) for _, _, phrase in self._finder.found_in(text))
        if any(phrase.names_subject or phrase.needs <= Closeness.TEXT for phrase in found):
            return True
        if self._records and not self._records.isdisjoint(_records_in(value)):
            return True
        return bool(self.shapes) and any(map(self._shapes_in, strings_in(value)))

    def text(self, text: str, closeness: Closeness) -> str:
        if self.shapes and self._shapes_in(text):
            text = redact(text).replace(REDACTED, self._blank)
        found = list(self._finder.found_in(text))
        if not found or _ID_OR_TIME.fullmatch(text):
            return text
        lines_beside = {text.rfind("\n", 0, start) for start, _, phrase in found if phrase.names_subject}
        pieces, reached = [], 0
        for start, end, phrase in found:
            is_whole = end - start == len(text)
            if phrase.keeps_case and not is_whole and text[start:end] != phrase.text:
                continue
            needs = min(phrase.needs, phrase.needs_if_whole) if is_whole else phrase.needs
            is_beside = closeness > Closeness.LABEL and text.rfind("\n", 0, start) in lines_beside
            if needs <= (Closeness.BESIDE if is_beside else closeness):
                pieces += [text[reached:start], phrase.replacement]
                reached = end
            elif phrase.is_reported:
                self.left += 1
        return "".join([*pieces, text[reached:]])

    def copy(self, value: Any, closeness: Closeness) -> Any:
        """Any JSON that is not itself a record of the inventory."""
        if isinstance(value, str):
            return self.text(value, closeness)
        if isinstance(value, list):
            return [self.copy(each, closeness) for each in value]
        if not isinstance(value, dict):
            return value
        if _id_and_name(value) in self._records:
            value = value | {"name": self.text(value["name"], Closeness.BESIDE)}
        if any(isinstance(each, str) and self._is_subject(each) for each in value.values()):
            closeness = Closeness.BESIDE
        return {self._key(key, each, closeness): self.member(key, each, closeness) for key, each in value.items()}

    def member(self, key: str, value: Any, closeness: Closeness) -> Any:
        """The value of an object's key, or of a row's column."""
        if isinstance(value, str):
            if _OPAQUE_KEY.fullmatch(key):
                return value
            if key in _MACHINE_KEYS and _MACHINE_WORD.fullmatch(value):
                return self.text(value, Closeness.LABEL)
            # A field's name may follow "extra." or a link. One such as "name" could be a key of our own.
            if self._fields and not _OUR_KEY.fullmatch(key) and field_key(key.rpartition(".")[2]) in self._fields:
                return self._blank
        if key == "extra" and isinstance(value, dict):
            return {
                name: self._blank if field_key(name) in self._fields else self.copy(each, closeness)
                for name, each in value.items()
            }
        return self.copy(value, closeness)

    def record(self, kind: Kind, state: Mapping[str, Any]) -> dict[str, Any]:
        """Some or all of a record's columns."""
        erased = dict(state)
        for column, value in state.items():
            if column == "extra" and isinstance(value, dict):
                erased[column] = {
                    self.text(key, Closeness.LABEL): self.copy(each, Closeness.TEXT) for key, each in value.items()
                }
            elif kind[column].type in ("text", "prose", "conditions"):
                is_label = kind[column].type == "text" and kind.fields
                erased[column] = self.copy(value, Closeness.LABEL if is_label else Closeness.TEXT)
        return erased

    def _shapes_in(self, text: str) -> bool:
        return any(secret in self.shapes for secret in secrets_in(text))

    def _is_subject(self, text: str) -> bool:
        found = self._finder.found_in(text) if len(text) <= 500 else ()
        return any(phrase.names_subject and (start, end) == (0, len(text)) for start, end, phrase in found)

    def _key(self, key: str, value: Any, closeness: Closeness) -> str:
        """A tally has users' values as its keys."""
        if key in _MACHINE_KEYS or (_OUR_KEY.fullmatch(key) and not isinstance(value, int)):
            return key
        return self.text(key, closeness)


def strings_in(value: Any) -> Iterator[str]:
    """Those of some JSON, its keys too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each)


def _id_and_name(value: Mapping[str, Any]) -> tuple[int, str] | None:
    id, name = value.get("id"), value.get("name")
    return (id, name) if isinstance(id, int) and isinstance(name, str) else None


def _records_in(value: Any) -> Iterator[tuple[int, str]]:
    """The id and the name of each object in some JSON that has both."""
    if isinstance(value, dict):
        if record := _id_and_name(value):
            yield record
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _records_in(each)
