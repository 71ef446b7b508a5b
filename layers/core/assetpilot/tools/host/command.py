"""Reading a command line against the allow-list."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.tools.host.limits import blocked
from assetpilot.tools.host.programs import PROGRAMS, Program

_OPERATORS = re.compile(r"[;|&<>`$\x00-\x1f]")
# In quotes these make a pattern for find or grep. Bare, they ask for an expansion that will not happen.
_EXPANSIONS = re.compile(r"[*?\[\]{}()~\\]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")

Flag = tuple[str, str | None]


@dataclass
class Command:
    name: str
    flags: list[Flag] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)

    def has(self, *flags: str) -> bool:
        return any(flag in flags for flag, _ in self.flags)

    def words(self, *left_out: str) -> list[str]:
        """Each flag on its own, so that the program cannot read them otherwise than they were checked."""
        return [word for pair in self.flags if pair[0] not in left_out for word in pair if word is not None]


def parse(line: str) -> Command:
    if found := _OPERATORS.search(line) or _EXPANSIONS.search(_QUOTED.sub("", line)):
        raise blocked(
            f"The shell metacharacter {found[0]!r} is refused. Give one program, with no pipes, redirection or "
            "expansion. A pattern for find or grep goes in quotes."
        )
    try:
        name, *rest = shlex.split(line) or [""]
    except ValueError:
        raise AssetPilotError("invalid_input", "A quotation in the command is not closed.") from None
    if (program := PROGRAMS.get(name)) is None:
        raise blocked(f'"{printable(name)}" is not among the read-only programs: {", ".join(PROGRAMS)}.')
    command, words = Command(name), iter(rest)
    for word in words:
        if word == "--":
            command.operands += words
        elif word.startswith("-") and word != "-":
            command.flags += _flags(name, program, word, words)
        else:
            command.operands.append(word)
    if command.operands and program.operands == "none":
        raise _refused(name, program, command.operands[0])
    return command


def _flags(name: str, program: Program, word: str, following: Iterator[str]) -> Iterator[Flag]:
    def valued(flag: str, attached: str) -> Flag:
        value = attached or next(following, "")
        if not re.fullmatch(program.options[flag], value):
            raise blocked(f'{name} {flag} may not be "{printable(value)}". It must match {program.options[flag]}')
        return flag, value

    whole, _, attached = word.partition("=") if word.startswith("--") else (word, "", "")
    if whole in program.options:
        yield valued(whole, attached)
    elif "-n" in program.options and word[1:].isdigit():
        yield valued("-n", word[1:])
    else:
        for end, letter in enumerate(word[1:], 2):
            if f"-{letter}" in program.options:
                yield valued(f"-{letter}", word[end:])
                return
            if letter not in program.switches:
                raise _refused(name, program, word)
            yield f"-{letter}", None


def _refused(name: str, program: Program, word: str) -> AssetPilotError:
    known = [*(f"-{letter}" for letter in program.switches), *program.options]
    takes = f"Its allowed flags are {' '.join(known)}." if known else "It takes no arguments here."
    return blocked(f'{name} may not be given "{printable(word)}". {takes}')
