"""Checks that a right answer is not flagged, and that a spoilt one is."""

from collections.abc import Iterator

from assetpilot.domain.grounding.citations import unsupported
from evals import spoiling
from evals.transcript import Transcript


def false_flags(transcript: Transcript) -> Iterator[str]:
    return (f"it flags {cited}" for cited in transcript.unsupported)


def missed_flags(transcript: Transcript) -> Iterator[str]:
    for answer, spoilt in spoiling.with_wrong_citations(transcript.answers[-1]):
        if not any(spoilt in cited for cited in unsupported(answer, transcript.given)):
            yield f"it does not flag {spoilt}"
