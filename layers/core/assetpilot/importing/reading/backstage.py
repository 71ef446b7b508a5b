"""Reads a Backstage `catalog-info.yaml`. Each entity is a row, numbered by its first line."""

from typing import Any

from assetpilot.importing.reading.table import Table, build_from_records
from assetpilot.importing.reading.text import storable
from assetpilot.importing.report import Problems, refusal

_READ = {
    "metadata": ("name", "namespace", "title", "description", "tags"),
    "spec": ("owner", "type", "lifecycle", "system", "dependsOn", "dependencyOf", "providesApis", "consumesApis"),
}
_ALWAYS = ("kind", "metadata.name", "spec.owner")


def catalog_of(entities: list[tuple[int, Any]], problems: Problems) -> Table:
    return build_from_records(((line, _cells(entity, line)) for line, entity in entities), problems)


def _cells(entity: Any, line: int) -> dict[str, str]:
    if not (isinstance(entity, dict) and entity.get("kind") and isinstance(entity.get("metadata"), dict)):
        raise refusal("This is not a Backstage entity, which has a kind and metadata.", line)
    cells = dict.fromkeys(_ALWAYS, "") | {"kind": _text(entity["kind"], "kind", line)}
    for section, keys in _READ.items():
        values = entity.get(section) or {}
        if not isinstance(values, dict):
            raise refusal(f"{section} should hold keys and values.", line)
        cells |= {f"{section}.{key}": _text(values[key], f"{section}.{key}", line) for key in keys if values.get(key)}
    storable("".join(cells.values()), line)
    return cells


def _text(value: Any, key: str, line: int) -> str:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(each, dict | list) for each in items):
        raise refusal(f"{key} should be text or a list of texts. Is there a space after a colon?", line)
    return ", ".join(str(each) for each in items if each is not None)
