"""What an approver must be told, in the room that a face has. No removal or retirement is ever left out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from assetpilot.domain.changes import ChangeGroup
from assetpilot.domain.errors import printable
from assetpilot.domain.wording import count

# Each try keeps at most so many examples of a group, and so many characters of a sentence.
_TRIES = ((3, 1000), (1, 1000), (0, 1000), (0, 100))


@dataclass(frozen=True)
class Briefing:
    groups: list[ChangeGroup]
    impact: list[str]
    left_out: int = 0
    """Ordinary changes that are in none of the groups."""

    @classmethod
    def of(cls, proposal: Mapping[str, Any]) -> Self:
        """From a proposal as JSON. An event that an earlier release stored has no summary."""
        impact = proposal.get("impact") or {"effects": [], "unknown": []}
        groups = [ChangeGroup(**group) for group in proposal.get("summary", ())]
        return cls(groups, impact["effects"] + impact["unknown"])

    def lines(self) -> list[str]:
        lines = [f"• {group.line}" for group in self.groups if group.harm]
        lines += self.impact
        lines += [f"• {group.line}" for group in self.groups if not group.harm]
        if self.left_out:
            lines.append(f"• Make {count(self.left_out, 'other change')}, with no removal or retirement")
        return lines

    def fitted(self, fits: Callable[[Self], bool]) -> Self:
        """The fullest form that fits, or else the shortest."""
        forms = list(self._forms())
        return next(filter(fits, forms), forms[-1])

    def _forms(self) -> Iterator[Self]:
        yield self
        left_out = sum(group.count for group in self.groups if not group.harm)
        for examples, characters in _TRIES:
            groups = [
                group.model_copy(update={"examples": group.examples[:examples], "fields": []})
                for group in self.groups
                if group.harm
            ]
            impact = [printable(sentence, characters) for sentence in self.impact]
            yield replace(self, groups=groups, impact=impact, left_out=left_out)


def where_to_read(proposal_id: object) -> str:
    return f"Every change is listed under Approvals in the web UI, and by `assetpilot approvals changes {proposal_id}`."


def denial(by: str, reason: str | None) -> str:
    return f"Denied by {by}: {reason}" if reason else f"Denied by {by}, who gave no reason."
