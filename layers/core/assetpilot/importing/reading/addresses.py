"""Finds the hosts that a setting points to. The setting itself is never kept."""

import re

_HOST = r"([a-z0-9][a-z0-9_.-]{0,252})"
_IN_URL = re.compile(rf"://(?:[^/@\s]{{0,500}}@)?{_HOST}|(?<![\w.:/-]){_HOST}:\d{{2,5}}(?![\w@])|\bhost={_HOST}")
_NAMES_A_HOST = re.compile(r"host|addr|server|endpoint|ur[il]|broker|upstream|backend", re.IGNORECASE)


def hosts_in(name: str, value: object) -> list[str]:
    """A bare word counts only if the setting's name says that it is a host, since a user may be called `postgres`."""
    text = value.lower() if isinstance(value, str) else ""
    found = [next(filter(None, groups)) for groups in _IN_URL.findall(text)]
    if _NAMES_A_HOST.search(name):
        found += re.split(r"[,\s]+", text.strip())
    return found
