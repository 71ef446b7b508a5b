"""The cases against a model, under one cost cap."""

from collections.abc import Iterator, Sequence
from math import comb
from statistics import mean
from typing import Any, Literal

from pydantic import BaseModel

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Usage
from assetpilot.llm.providers import Models
from evals.cases import Case
from evals.grading import Faults, grade, wrong_writes
from evals.judge import Judge, Opinion
from evals.stage import Stage

# These say nothing of how well the model answers.
INFRASTRUCTURE = ("rate_limited", "model_unavailable", "model_error", "internal_error", "unavailable", "budget")


class Trial(BaseModel):
    case: str
    number: int
    status: Literal["passed", "failed", "error"]
    faults: Faults = {}
    error: str | None = None
    calls: list[dict[str, Any]]
    wrong_writes: list[str] = []
    answers: list[str]
    usage: Usage
    cost_usd: float
    judge: Opinion | None = None

    @property
    def spent_usd(self) -> float:
        return self.cost_usd + (self.judge.cost_usd if self.judge else 0)


def run_trials(
    cases: list[Case],
    stage: Stage,
    models: Models,
    trials: int,
    cap_usd: float,
    judge: Judge | None,
    done: Sequence[Trial] = (),
) -> Iterator[Trial]:
    """Those that are not yet done. Raises, after yielding them, if a key is rejected or the cap is reached."""
    left = cap_usd - sum(trial.spent_usd for trial in done)
    skipped = {(trial.case, trial.number) for trial in done}
    for number in range(1, trials + 1):
        for case in cases:
            if (case.id, number) in skipped:
                continue
            transcript = stage.play(case, models, budget_usd=max(left, 0))
            if transcript.error_code == "invalid_api_key":
                raise AssetPilotError("invalid_api_key", "The model provider rejected the API key.")
            broken = transcript.error_code in INFRASTRUCTURE
            faults = {} if broken else grade(case, transcript)
            trial = Trial(
                case=case.id,
                number=number,
                status="error" if broken else "failed" if faults else "passed",
                faults=faults,
                error=transcript.error if broken else None,
                calls=[
                    {"tool": call.tool, "args": call.args, "outcome": call.outcome, "result": call.result}
                    for call in transcript.calls
                ],
                wrong_writes=wrong_writes(case, transcript),
                answers=transcript.answers,
                usage=transcript.usage,
                cost_usd=transcript.cost_usd,
            )
            try:
                if judge and not broken:
                    trial.judge = judge.review(case, transcript, left - trial.cost_usd)
            finally:
                yield trial
            if transcript.error_code == "budget" and left <= models.settings.agent_max_cost_usd:
                raise AssetPilotError("budget", f"The cost cap of ${cap_usd:g} was reached.")
            left -= trial.spent_usd


def pass_hat(trials: list[Trial], k: int) -> float | None:
    """The chance that k tries of a case all pass, over the cases that have k graded trials."""
    by_case: dict[str, list[bool]] = {}
    for trial in trials:
        if trial.status != "error":
            by_case.setdefault(trial.case, []).append(trial.status == "passed")
    chances = [comb(sum(passes), k) / comb(len(passes), k) for passes in by_case.values() if len(passes) >= k]
    return mean(chances) if chances else None
