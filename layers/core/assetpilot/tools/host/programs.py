"""The allow-list: each program, and every argument that it may be given."""

from dataclasses import dataclass, field
from typing import Literal

_COUNT = r"[0-9]{1,9}"
_ANY = r".+"
# No `args`, `command` or `environ`: other processes' command lines and environments hold secrets.
_COLUMN = r"(?:pid|ppid|user|comm|pcpu|%cpu|pmem|%mem|rss|vsz|stat|etime|time|nice)"


@dataclass(frozen=True)
class Program:
    switches: str = ""
    """The letters of the flags that take no value."""
    options: dict[str, str] = field(default_factory=dict)
    """Each flag that takes a value, and the pattern that the value must match."""
    operands: Literal["none", "paths", "files"] = "none"
    """The program shows the content of `files`, and only describes `paths`."""


PROGRAMS = {
    "cat": Program("n", operands="files"),
    "date": Program("u"),
    "df": Program("hikP", operands="paths"),
    # Any deeper, and it would name what is in a closed folder.
    "du": Program("chks", {"-d": "[01]"}, "paths"),
    "find": Program(
        options={
            "-name": _ANY,
            "-iname": _ANY,
            "-type": "[fdl]",
            "-mtime": f"[+-]?{_COUNT}",
            "-mmin": f"[+-]?{_COUNT}",
            "-size": f"[+-]?{_COUNT}[ckMG]?",
            "-maxdepth": _COUNT,
        },
        operands="paths",
    ),
    "free": Program("bghkm"),
    "grep": Program("cEFHhilnorvwx", {"-e": _ANY, "-m": _COUNT, "-A": _COUNT, "-B": _COUNT, "-C": _COUNT}, "files"),
    "head": Program(options={"-n": _COUNT, "-c": _COUNT}, operands="files"),
    "hostname": Program(),
    "id": Program("gnu"),
    "ls": Program("1AadhlrSt", operands="paths"),
    "nproc": Program(),
    "ps": Program("Ae", {"-o": f"{_COLUMN}(?:,{_COLUMN})*", "-p": _COUNT, "--sort": f"[+-]?{_COLUMN}"}),
    "pwd": Program(),
    "tail": Program(options={"-n": rf"\+?{_COUNT}", "-c": _COUNT}, operands="files"),
    "uname": Program("amnrsv"),
    "uptime": Program(),
    "wc": Program("clmw", operands="files"),
    "whoami": Program(),
}
