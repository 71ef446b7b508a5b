"""Reads a Backstage `catalog-info.yaml`. Each entity is a row, numbered by its first line."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from assetpilot.domain.errors import printable
from assetpilot.importing.options import MAX_ALIASED, MAX_NESTING, MAX_YAML_CHARACTERS
from assetpilot.importing.report import Problems, quote, refusal
from assetpilot.importing.table import Table, build_from_records
from assetpilot.importing.text import storable

_READ = {
    "metadata": ("name", "namespace", "title", "description", "tags"),
    "spec": ("owner", "type", "lifecycle", "system", "dependsOn", "dependencyOf", "providesApis", "consumesApis"),
}
_ALWAYS = ("kind", "metadata.name", "spec.owner")


class _Loader(yaml.CSafeLoader):
    """Leaves `007` and `no` as text."""


_Loader.yaml_implicit_resolvers = {
    first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
    for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
}


def read_backstage(text: str, problems: Problems) -> Table:
    if len(text) > MAX_YAML_CHARACTERS:
        raise refusal(f"The YAML is over {MAX_YAML_CHARACTERS:,} characters long. Split it.")
    try:
        _check_size(text)
        entities = list(_entities(text))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise refusal(f"The YAML is not valid: {printable(error.problem or '')}.", line) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # A value that does not fit its tag, as in `!!int many`, fails in the constructor's own way.
        raise refusal(f"The YAML is not valid: {printable(' '.join(str(error).split()))}.") from None
    return build_from_records(((line, _cells(entity, line)) for line, entity in entities), problems)


def _check_size(text: str) -> None:
    """From the stream of events, so that nothing has been built or expanded yet."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = aliased = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            # An alias inside its own anchor never ends.
            sizes[event.anchor], size = MAX_ALIASED + 1, size + 1
            if len(opened) > MAX_NESTING:
                raise refusal(f"The YAML is nested more than {MAX_NESTING} levels deep.")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size, aliased = size + sizes.get(event.anchor, 0), aliased + sizes.get(event.anchor, 0)
            if aliased > MAX_ALIASED:
                raise refusal(f"The YAML's aliases stand for more than {MAX_ALIASED:,} characters.")


def _entities(text: str) -> Iterator[tuple[int, Any]]:
    for node in yaml.compose_all(text, _Loader):
        _refuse_repeated_keys(node)
        if (entity := yaml.constructor.SafeConstructor().construct_document(node)) is not None:
            yield node.start_mark.line + 1, entity


def _refuse_repeated_keys(node: yaml.Node) -> None:
    """The loader would keep the last, and so lose an entity where `---` is missing."""
    seen: Counter[str] = Counter()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        seen[name := str(key.value)] += 1
        if seen[name] > 1 and name != "<<":
            raise refusal(f"{quote(name)} is given twice. Is a --- missing above it?", key.start_mark.line + 1)
        if name in _READ:
            _refuse_repeated_keys(value)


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
