"""The log groups that a record names. They live in `extra`, so any import or export carries them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

KEY = "log_groups"
NAME = r"[A-Za-z0-9_./#-]{1,512}"
PATTERN = rf"(?:{NAME}\*?|\*)"
"""A name, or a prefix and a star."""


def is_key(name: str) -> bool:
    return bool(re.fullmatch(r"(cloudwatch)?loggroups?", re.sub(r"[\W_]", "", name.lower())))


def named_in(extra: Mapping[str, Any]) -> list[str]:
    texts = (str(value) for name, value in extra.items() if is_key(name))
    return list(dict.fromkeys(group for text in texts for group in re.findall(NAME, text)))


def with_groups(extra: Mapping[str, Any], groups: list[str]) -> dict[str, Any]:
    others = {name: value for name, value in extra.items() if not is_key(name)}
    return others | ({KEY: ", ".join(groups)} if groups else {})


def covered(name: str, patterns: Iterable[str]) -> bool:
    return any(name.startswith(each[:-1]) if each.endswith("*") else name == each for each in patterns)
