"""Reads YAML within limits on size, nesting and aliases. No message quotes a value, which may be a secret."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from assetpilot.domain.errors import printable
from assetpilot.importing.options import MAX_ALIASED, MAX_NESTING, MAX_YAML_CHARACTERS
from assetpilot.importing.report import quote, refusal

_SECTIONS = ("metadata", "spec", "services")


class _Loader(yaml.CSafeLoader):
    """Leaves `007` and `no` as text."""


_Loader.yaml_implicit_resolvers = {
    first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
    for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
}


class _Constructor(yaml.constructor.SafeConstructor):
    def untagged(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return self.construct_mapping(node, deep=True) if isinstance(node, yaml.MappingNode) else node.value


# Compose's own tags, which say how files are merged.
_Constructor.yaml_constructors = {
    **_Constructor.yaml_constructors,
    "!override": _Constructor.untagged,
    "!reset": lambda constructor, node: None,
}


def read_yaml(text: str) -> list[tuple[int, Any]]:
    """Each document, with its first line."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise refusal(f"The YAML is over {MAX_YAML_CHARACTERS:,} characters long. Split it.")
    try:
        _check_size(text)
        return list(_entities(text))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise refusal(f"The YAML is not valid: {printable(error.problem or '')}.", line) from None
    except yaml.YAMLError as error:
        raise refusal(f"The YAML is not valid: {printable(' '.join(str(error).split()))}.") from None
    except (ValueError, LookupError, AttributeError):
        raise refusal("The YAML is not valid: a value does not fit its tag, as in `!!int many`.") from None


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
        if (entity := _Constructor().construct_document(node)) is not None:
            yield node.start_mark.line + 1, entity


def _refuse_repeated_keys(node: yaml.Node) -> None:
    """The loader would keep the last, and so lose an entity where `---` is missing."""
    if not isinstance(node, yaml.MappingNode):
        return
    seen: Counter[str] = Counter()
    for key, value in node.value:
        seen[name := str(key.value)] += 1
        if seen[name] > 1 and name != "<<":
            raise refusal(f"{quote(name)} is given twice. Is a --- missing above it?", key.start_mark.line + 1)
        if name in _SECTIONS:
            _refuse_repeated_keys(value)
