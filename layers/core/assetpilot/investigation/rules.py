"""Scoring suspects with no model: does its failure fit who suffered, and did something happen to it just then?"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from assetpilot.domain.wording import count
from assetpilot.investigation.findings import Change, Facts
from assetpilot.investigation.shapes import Scored

GRAPH_ALONE = 0.2
# Each multiplies a score, once for every node that it applies to.
IF_UNEXPLAINED, IF_HEALTHY, IF_QUIET = 0.4, 0.2, 0.5
IF_VICTIM = 0.4
STRONG_TRACE = 0.7
_CHANGE_WEIGHTS = {"taken_out": 1, "operational": 0.9, "clerical": 0.15}
# Fewer lines than this are a blip rather than an outage.
SUSTAINED = 10
# Clocks differ; and a failure takes a while to reach everything that it takes down.
SKEW, SPREAD = timedelta(minutes=1), timedelta(minutes=5)
SHORTLY = timedelta(minutes=15)


@dataclass
class _Case:
    fit: float = 1
    trace: float = 0
    reasons: list[str] = field(default_factory=list)


def score_by_rules(suspects: Mapping[str, Facts]) -> dict[str, Scored]:
    everyone = {facts.key: facts for facts in suspects.values()}
    onset = _onset(everyone.values())
    cases = {key: _case(facts, everyone.values(), onset) for key, facts in everyone.items()}
    scores = {}
    for id, facts in suspects.items():
        case = cases[facts.key]
        score, reasons = case.fit * (GRAPH_ALONE + (1 - GRAPH_ALONE) * case.trace), list(case.reasons)
        # Within a cycle each takes the other down, which says nothing.
        above = [key for key in facts.falls_with if key in cases and facts.key not in everyone[key].falls_with]
        if culprits := [key for key in above if cases[key].trace >= STRONG_TRACE and cases[key].fit >= case.fit]:
            score *= IF_VICTIM
            reasons.append(f"is probably a victim of {everyone[culprits[0]].name}")
        reason = "; ".join(reasons) or "nothing points to it"
        scores[id] = Scored(id=id, score=round(score, 4), reason=f"{reason[0].upper()}{reason[1:]}.")
    return scores


def _onset(suspects: Collection[Facts]) -> datetime | None:
    """When the most suspects began to fail together. Alerting nodes count double."""

    def agreement(moment: datetime) -> int:
        return sum(1 + facts.alerting for facts in suspects if _began_failing(facts, moment, timedelta(0)))

    starts = sorted(burst.first_at for facts in suspects for burst in facts.new_errors if burst.count >= SUSTAINED)
    return max(starts, key=agreement, default=None)


def _began_failing(facts: Facts, onset: datetime, early: timedelta = SKEW) -> bool:
    return any(burst.count >= SUSTAINED and -early <= burst.first_at - onset <= SPREAD for burst in facts.new_errors)


def _case(facts: Facts, everyone: Collection[Facts], onset: datetime | None) -> _Case:
    case = _Case(reasons=[f"explains {facts.explains} of {count(facts.alerts, 'alert')}"] if facts.alerts else [])
    others = [other for other in everyone if other is not facts and not other.alerting]
    victims = [other for other in others if facts.key in other.falls_with]
    unexplained = [other for other in others if onset and other not in victims and _began_failing(other, onset)]
    quiet = [other for other in victims if onset and other.logs_read and not other.new_errors]
    for factor, times, reason in (
        (IF_UNEXPLAINED**2, max(facts.alerts - facts.explains, 0), None),
        (IF_UNEXPLAINED, len(unexplained), f"does not explain the errors of {_first(unexplained)}"),
        (IF_HEALTHY, facts.contradicts, f"would have taken down {count(facts.contradicts, 'healthy node')} too"),
        (IF_QUIET, len(quiet), f"would have taken down {_first(quiet)}, whose logs show nothing new"),
    ):
        case.fit *= factor ** min(times, 3)
        case.reasons += [reason] if times and reason else []

    errors = max((_error_trace(burst.first_at, onset) for burst in facts.new_errors), default=0.05 * bool(facts.errors))
    change = max((_change_trace(change, onset) for change in facts.changes), default=0)
    case.trace = 1 - (1 - errors) * (1 - change)
    if errors:
        timely = "new errors began with the incident" if onset else "has new errors"
        case.reasons.append(timely if errors >= 0.4 else "its errors did not begin with the incident")
    if change:
        timely = "changed just before" if onset else "changed lately"
        case.reasons.append(timely if change >= 0.4 else "has a change that fits less well")
    return case


def _error_trace(first_at: datetime, onset: datetime | None) -> float:
    if onset is None:
        return 0.5
    lead = onset - first_at
    return 0.8 if -SKEW <= lead <= SPREAD else 0.4 if -SPREAD <= lead <= SHORTLY else 0.1


def _change_trace(change: Change, onset: datetime | None) -> float:
    if onset is None:
        return _CHANGE_WEIGHTS[change.kind] * (0.8 if change.in_window else 0.3)
    lead = onset - change.at
    # What comes after the onset is more likely the response than the cause.
    return _CHANGE_WEIGHTS[change.kind] * (
        0.1 if lead < -SKEW else 1 if lead <= SHORTLY else 0.4 if lead <= 8 * SHORTLY else 0.2
    )


def _first(suspects: list[Facts]) -> str:
    return suspects[0].name + (f" and {len(suspects) - 1} more" if suspects[1:] else "") if suspects else ""
