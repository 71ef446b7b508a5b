"""What an answer cites without support."""

from collections.abc import Iterable

from assetpilot.domain.grounding.figures import unknown_figures
from assetpilot.domain.grounding.given import Exchange, Given
from assetpilot.domain.grounding.names import unknown_identifiers, unknown_names
from assetpilot.domain.grounding.passages import passages_of
from assetpilot.domain.grounding.tokens import tokens_in
from assetpilot.domain.grounding.vocabulary import ENGLISH, OTHER_LANGUAGES


def unsupported(answer: str, exchanges: Iterable[Exchange]) -> list[str]:
    """Each tag, name, amount and date that is in none of the exchanges, once, as the answer writes it."""
    given = Given(exchanges)
    passages = [(passage, list(tokens_in(passage.text))) for passage in passages_of(answer)]
    keys = [token.key for _, tokens in passages for token in tokens]
    english, other = sum(key in ENGLISH for key in keys), sum(key in OTHER_LANGUAGES for key in keys)
    is_english = english > other or (other == 0 and "".join(keys).isascii())
    cited = []
    for passage, tokens in passages:
        spans = list(unknown_identifiers(tokens, given, is_english))
        if passage.place != "code":
            spans += unknown_names(tokens, passage, given, is_english)
            spans += unknown_figures(tokens, passage, given)
        end = -1
        for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
            if first > end:
                cited.append(" ".join(token.text for token in tokens[first : last + 1]))
                end = last
    return list(dict.fromkeys(cited))
