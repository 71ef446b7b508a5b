"""Checks that a right answer is not flagged, and that a spoilt one is."""

from collections.abc import Iterator

from assetpilot.domain.grounding.citations import unsupported
from evals import spoiling
from evals.cases import Case
from evals.transcript import Transcript

# These oracles do say what no tool returned: a currency that the demo does not name, or a name from the set-up.
RIGHTLY_FLAGGED = {
    "lost-assets": {"$7,381"},
    "refresh-budget": {"$59,798", "$19,979"},
    "biggest-vendor": {"$249,993"},
    "servers-with-uplift": {"$127,008", "$117,600"},
    "settle-take-source": {"Bob Stone"},
    "settle-keep-ours": {"Ann Vale"},
    "day-two-chargers": {"Omar Saleh"},
}


def false_flags(case: Case, transcript: Transcript) -> Iterator[str]:
    for cited in transcript.unsupported:
        if cited not in RIGHTLY_FLAGGED.get(case.id, ()):
            yield f"it flags {cited}"


def missed_flags(transcript: Transcript) -> Iterator[str]:
    for answer, spoilt in spoiling.with_wrong_citations(transcript.answers[-1]):
        if not any(spoilt in cited for cited in unsupported(answer, transcript.given)):
            yield f"it does not flag {spoilt}"
