"""The arguments that a program really gets for an allowed command.

find and grep never descend by themselves. The jail walks the tree, and they are given what it admits, in batches.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from assetpilot.domain.errors import AssetPilotError
from assetpilot.tools.host.command import Command
from assetpilot.tools.host.jail import Jail
from assetpilot.tools.host.limits import Deadline
from assetpilot.tools.host.programs import PROGRAMS

BATCH = 200
PS_COLUMNS = "pid,user,pcpu,pmem,comm"


def invocations(command: Command, jail: Jail, deadline: Deadline) -> Iterable[list[str]]:
    match command.name:
        case "find":
            return _find(command, jail, deadline)
        case "grep":
            return _grep(command, jail, deadline)
        case "ps":
            # To a BSD ps, -e shows environments, and the default columns include the command line.
            everyone = ["-A"] if command.has("-e") else []
            return [[*everyone, *command.words("-e"), *([] if command.has("-o") else ["-o", PS_COLUMNS])]]
        case "du" if not command.has("-s", "-d"):
            return [["-s", *command.words(), *_operands(command, jail)]]
    return [[*command.words(), *_operands(command, jail)]]


def _operands(command: Command, jail: Jail) -> list[str]:
    if PROGRAMS[command.name].operands == "files":
        return _files(command.name, command.operands, jail)
    given = command.operands or (["."] if command.name in ("ls", "du") else [])
    return [_word(jail, jail.admit(each)) for each in given]


def _files(name: str, given: list[str], jail: Jail) -> list[str]:
    if not given:
        raise AssetPilotError("invalid_input", f"{name} needs a file to read.")
    paths = [jail.admit(each) for each in given]
    for path in paths:
        jail.read(path)
    return [_word(jail, path) for path in paths]


def _find(command: Command, jail: Jail, deadline: Deadline) -> Iterator[list[str]]:
    depth = float(dict(command.flags).get("-maxdepth") or math.inf)
    for batch in _batches(jail, _beneath(command.operands, jail, depth, deadline)):
        yield [*batch, "-maxdepth", "0", *command.words("-maxdepth")]


def _grep(command: Command, jail: Jail, deadline: Deadline) -> Iterator[list[str]]:
    flags, given = ["-I", *command.words("-r")], command.operands
    if not command.has("-e"):
        if not given:
            raise AssetPilotError("invalid_input", "grep needs a pattern.")
        flags, given = [*flags, "-e", given[0]], given[1:]
    if not command.has("-r"):
        yield [*flags, *_files("grep", given, jail)]
        return
    readable = (path for path in _beneath(given, jail, math.inf, deadline) if _readable(jail, path))
    for batch in _batches(jail, readable):
        yield ["-H", *flags, *batch]


def _beneath(given: list[str], jail: Jail, depth: float, deadline: Deadline) -> Iterator[Path]:
    for start in [jail.admit(each) for each in given or ["."]]:
        yield from jail.walk(start, depth, deadline)


def _readable(jail: Jail, path: Path) -> bool:
    try:
        jail.read(path)
    except AssetPilotError:
        return False
    return True


def _batches(jail: Jail, paths: Iterator[Path]) -> Iterator[list[str]]:
    while batch := [_word(jail, path) for path in islice(paths, BATCH)]:
        yield batch


def _word(jail: Jail, path: Path) -> str:
    """With `./` before it, no file's name can pass for a flag."""
    return "." if path == jail.root else f"./{jail.relative(path)}"
