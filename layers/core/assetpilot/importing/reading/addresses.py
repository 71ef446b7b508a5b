"""Finds the hosts that a setting points to. The setting itself is never kept."""

import re

_HOST = r"([a-z0-9][a-z0-9_.-]{0,252})"
# A port may be a variable.
_IN_URL = re.compile(
    rf"://(?:[^/@\s]{{0,500}}@)?{_HOST}|(?<![\w.:/-]){_HOST}:(?:\d{{2,5}}(?![\w@])|\$[({{]\w+[)}}](?!@))|\bhost={_HOST}"
)
_IN_CLUSTER = re.compile(r"(?<![\w.*/-])((?:[a-z0-9-]{1,63}\.){2,3}svc)(?:\.cluster\.local)?\.?(?![\w.@-])")
_NAMES_A_HOST = re.compile(r"host|addr|server|endpoint|ur[il]|broker|upstream|backend", re.IGNORECASE)
# These list who may call, or whom not to call through a proxy.
_NAMES_NO_NEED = re.compile(r"no_?proxy|non_?proxy|allowed|trusted|cors", re.IGNORECASE)
_HOST_IS_A_VARIABLE = re.compile(r"://(?:[^/@\s]{0,500}@)?\$[({]\w+[)}](?![^/@\s]{0,500}@)")


def hosts_in(name: str, value: object) -> list[str]:
    """A bare word counts only if the setting's name says that it is a host, since a user may be called `postgres`."""
    if not isinstance(value, str) or _NAMES_NO_NEED.search(name):
        return []
    text = value.lower()
    found = [next(filter(None, groups)) for groups in _IN_URL.findall(text)] + _IN_CLUSTER.findall(text)
    if _NAMES_A_HOST.search(name):
        found += (word.partition("/")[0] for word in re.split(r"[,\s]+", text.strip()))
    return [host.removesuffix(".") for host in found]


def has_unknown_host(value: object) -> bool:
    """It is an address whose host is a variable that was not filled in."""
    return isinstance(value, str) and bool(_HOST_IS_A_VARIABLE.search(value))
