"""Which of an inventory's fields hold secrets, and a record as a reader may see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.secret_conditions import shown_conditions
from assetpilot.domain.secrets import REDACTED, names_secret, redact
from assetpilot.domain.where import field_key

HOW_TO_CLEAR = "If it is no secret, an admin can say so by giving the field a type in field_types."


def secret_refusal(field: str) -> AssetPilotError:
    """`field` is a column, or `extra.KEY`."""
    message = (
        f"Nothing was changed: {printable(field)} would hold a secret, such as a password or a key. "
        "AssetPilot stores none, since every viewer could read it. Keep it in a password manager."
    )
    if field.startswith(EXTRA_PREFIX):
        message += f" {HOW_TO_CLEAR}"
    return AssetPilotError(
        "invalid_input", message, problems=[{"field": printable(field), "problem": "It is a secret"}]
    )


@dataclass(frozen=True)
class Secrecy:
    """With no arguments it goes by names and shapes alone."""

    declared: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    """By kind and `field_key`: whether an admin has said that the custom field is a secret, or that it is none."""
    spotted: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By table, the `field_key` of each field in which a stored value has a secret's shape."""

    def is_secret(self, kind: Kind, key: str) -> bool:
        """The custom field is a secret as a whole, so it is neither stored nor shown."""
        said = self._said_of(kind, key)
        return names_secret(key, kind.secret_names) if said is None else said

    def is_cleared(self, kind: Kind, key: str) -> bool:
        """An admin has said that the custom field is no secret, whatever its values look like."""
        return self._said_of(kind, key) is False

    def needs_redacting(self, kind: Kind, name: str) -> bool:
        """`name` is a column, or `extra.KEY`. A record's title is left alone, since it is how people name it."""
        if kind.table not in self.spotted or field_key(name) not in self.spotted[kind.table] or name == kind.title:
            return False
        return not (name.startswith(EXTRA_PREFIX) and self.is_cleared(kind, name.removeprefix(EXTRA_PREFIX)))

    def shown(self, kind: Kind, record: Mapping[str, Any]) -> dict[str, Any]:
        """A stored record, or one of its states in the audit trail, without the secrets that it holds."""
        visible = dict(record)
        if kind.table in self.spotted:
            visible = {name: self._value(kind, name, value) for name, value in visible.items()}
        if kind.has_extra and record.get("extra"):
            visible["extra"] = {
                key: self._value(kind, EXTRA_PREFIX + key, value)
                for key, value in record["extra"].items()
                if not self.is_secret(kind, key)
            }
        if kind.table == "checks" and "conditions" in record:
            visible["conditions"] = self.shown_conditions(record["of_kind"], record["conditions"])
        return visible

    def shown_conditions(self, of_kind: str, conditions: Any) -> Any:
        return shown_conditions(of_kind, conditions, self.is_secret)

    def offered(self, kind: Kind | None, value: Any) -> Any:
        """JSON from outside, with each secret in it redacted. Its keys count as custom fields of the kind, if any."""
        if isinstance(value, list):
            return [self.offered(kind, each) for each in value]
        if isinstance(value, dict):
            return {key: self._offered_field(kind, key, each) for key, each in value.items()}
        return redact(value) if isinstance(value, str) else value

    def _offered_field(self, kind: Kind | None, name: str, value: Any) -> Any:
        key = name.removeprefix(EXTRA_PREFIX)
        if kind and self.is_cleared(kind, key):
            return value
        if kind and self.is_secret(kind, key) and value not in (None, ""):
            return REDACTED
        return self.offered(kind, value)

    def _value(self, kind: Kind, name: str, value: Any) -> Any:
        return redact(value) if isinstance(value, str) and self.needs_redacting(kind, name) else value

    def _said_of(self, kind: Kind, key: str) -> bool | None:
        return self.declared[kind.name].get(field_key(key)) if kind.name in self.declared else None
