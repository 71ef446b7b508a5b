"""What one part of the soak measured, and what it found wrong."""

from collections import Counter
from dataclasses import dataclass, field

SHOWN_VIOLATIONS = 30


@dataclass
class Report:
    figures: dict[str, object] = field(default_factory=dict)
    violations: list[str] = field(default_factory=list)

    def text(self, title: str) -> str:
        distinct = Counter(self.violations)
        lines = [
            f"| {title.capitalize()} | |",
            "| --- | --- |",
            *(f"| {name} | {value} |" for name, value in self.figures.items()),
        ]
        lines += [f"| Violations | {len(self.violations)} |", ""]
        for what, times in distinct.most_common(SHOWN_VIOLATIONS):
            lines.append(f"- {what} ({times} times)" if times > 1 else f"- {what}")
        if len(distinct) > SHOWN_VIOLATIONS:
            lines.append(f"- and {len(distinct) - SHOWN_VIOLATIONS} more")
        return "\n".join(lines).rstrip()
