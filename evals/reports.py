"""Results as JSON and as a Markdown table."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assetpilot.domain.runs import Usage
from evals.cases import Case
from evals.live import Trial, pass_hat
from evals.offline import CHECKS, Checks

OFFLINE_NOTICE = "This tests the cases and the graders, with scripted oracles. It says nothing about any model."


@dataclass(frozen=True)
class Report:
    mode: str
    passed: bool
    summary: list[str]
    table: list[list[str]]
    data: dict[str, Any]

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        document = {"mode": self.mode, "passed": self.passed, "summary": self.summary} | self.data
        (folder / f"{self.mode}.json").write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
        header, *rows = self.table
        lines = [f"# Evals, {self.mode}", "", *(f"- {line}" for line in self.summary), ""]
        lines += [_row(header), "| --- " * len(header) + "|", *map(_row, rows)]
        page = folder / f"{self.mode}.md"
        page.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return page


def offline_report(results: dict[str, Checks], gaps: list[str]) -> Report:
    sound = sum(not any(checks.values()) for checks in results.values())
    applied = Counter(name for checks in results.values() for name in checks)
    summary = [
        OFFLINE_NOTICE,
        f"{sound} of {len(results)} cases pass every check.",
        "Checks made: " + ", ".join(f"{name} {applied[name]}" for name in CHECKS) + ".",
        *gaps,
    ]
    rows = [
        [case, *("; ".join(checks[name]) or "ok" if name in checks else "n/a" for name in CHECKS)]
        for case, checks in results.items()
    ]
    return Report(
        "offline", sound == len(results) and not gaps, summary, [["Case", *CHECKS], *rows], {"cases": results}
    )


def live_report(
    cases: list[Case], trials: list[Trial], each: int, model: str, judge: str | None, stopped: str | None
) -> Report:
    counts = Counter(trial.status for trial in trials)
    not_run = len(cases) * each - len(trials)
    usage = sum((trial.usage for trial in trials), Usage())
    cost = sum(trial.spent_usd for trial in trials)
    pass_k = {k: chance for k in range(1, each + 1) if (chance := pass_hat(trials, k)) is not None}
    summary = [
        f"{model}: {counts['passed']} passed, {counts['failed']} failed, {counts['error']} errors, {not_run} not run.",
        f"Trials with a wrong write: {sum(bool(trial.wrong_writes) for trial in trials)}.",
        *(f"pass^{k}: {chance:.3f}" for k, chance in pass_k.items()),
        f"{usage.total} tokens, of which {usage.output_tokens} output. Cost ${cost:.4f}, any judge included.",
    ]
    if judge:
        verdicts = [trial.judge.verdict.passed for trial in trials if trial.judge and trial.judge.verdict]
        summary.append(f"The judge, {judge}, passed {sum(verdicts)} of {len(verdicts)}. That changes no grade.")
    summary += [f"Stopped early. {stopped}"] if stopped else []
    header = ["Case", "Trial", "Result", "Why", "Tokens", "Cost", "Judge"]
    data = {
        "model": model,
        "judge": judge,
        "pass_k": pass_k,
        "usage": usage.model_dump(),
        "cost_usd": cost,
        "trials": [trial.model_dump(mode="json") for trial in trials],
    }
    passed = counts["passed"] == len(cases) * each and not stopped
    return Report("live", passed, summary, [header, *map(_cells, trials)], data)


def why(trial: Trial) -> str:
    return trial.error or "; ".join(f"{name}: {', '.join(faults)}" for name, faults in trial.faults.items())


def _cells(trial: Trial) -> list[str]:
    verdict = trial.judge.verdict if trial.judge else None
    opinion = f"{'pass' if verdict.passed else 'fail'}: {verdict.reasoning}" if verdict else ""
    opinion = opinion or (trial.judge.error or "" if trial.judge else "")
    cost = f"${trial.spent_usd:.4f}"
    return [trial.case, str(trial.number), trial.status, why(trial), str(trial.usage.total), cost, opinion]


def _row(cells: Iterable[str]) -> str:
    """A model's words stay text."""
    return "| " + " | ".join(re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(cell.split())) for cell in cells) + " |"
