"""RANK: by rules over the graph, changes and errors, and then by the model if there is one."""

from pydantic import BaseModel, Field, ValidationError

from assetpilot.investigation import prompts
from assetpilot.investigation.context import PhaseContext, tool_spec
from assetpilot.investigation.findings import Hypothesis
from assetpilot.investigation.rules import score_by_rules
from assetpilot.investigation.shapes import Candidate, RankInput, Scored, Scores

SHOWN_TO_MODEL = 8


class _Judged(BaseModel):
    id: str
    score: float = Field(ge=0, le=1)
    reason: str = Field(max_length=1000)


class _Judgement(BaseModel):
    """Your scores."""

    scores: list[_Judged]


def rank(given: RankInput, context: PhaseContext) -> Scores:
    known = {each.id: hypothesis for each in given.candidates if (hypothesis := _hypothesis_in(each))}
    by_rules = score_by_rules({id: hypothesis.facts for id, hypothesis in known.items()})
    unknown = "Its listing holds none of the facts that the rules go by."
    scores = {each.id: by_rules.get(each.id, Scored(id=each.id, score=0, reason=unknown)) for each in given.candidates}

    def promise(candidate: Candidate) -> tuple[bool, float]:
        return candidate.id not in known or known[candidate.id].by == "model", scores[candidate.id].score

    # Only the rules can speak for a candidate of ours that is not shown, and they put it below those that are.
    ordered = sorted(given.candidates, key=promise, reverse=True)
    shortlist = ordered[: max(SHOWN_TO_MODEL, len(ordered) - len(known))]
    shown = [_shown(each, known.get(each.id), scores[each.id]) for each in shortlist]
    tool = tool_spec("submit_scores", _Judgement)
    if judgement := context.submitted("RANK", prompts.RANK, tool, _Judgement, shown):
        asked = {each.id for each in shortlist}
        judged = {each.id: Scored(**dict(each)) for each in judgement.scores if each.id in asked}
        floor = min((each.score for each in judged.values()), default=1)
        for id in scores.keys() - asked:
            scores[id].score = min(scores[id].score, floor)
        scores |= judged
    return Scores(scores=list(scores.values()))


def _hypothesis_in(candidate: Candidate) -> Hypothesis | None:
    try:
        return Hypothesis.model_validate(candidate.listing)
    except ValidationError:
        return None


def _shown(candidate: Candidate, ours: Hypothesis | None, scored: Scored) -> dict[str, object]:
    if ours is None:
        return candidate.model_dump()
    evidence = [f"{each.at:%m-%d %H:%M:%S} x{each.count} {each.text[:160]}" for each in ours.evidence[:4]]
    return {
        "id": candidate.id,
        "content": candidate.content,
        "by_rules": [scored.score, scored.reason],
        "evidence": evidence,
    }
