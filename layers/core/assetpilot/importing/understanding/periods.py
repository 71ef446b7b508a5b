"""Finds the columns of a period, such as From and To."""

from collections.abc import Sequence

from assetpilot.importing.headers.words import words_of

# Alone, most of these mean nothing, so they are not in the vocabulary.
_STARTS_AND_ENDS = (
    ({"from", "start", "out"}, {"to", "until", "till", "end", "in"}),
    ({"du", "debut"}, {"au", "fin"}),
    ({"von", "beginn"}, {"bis", "ende"}),
    ({"desde", "inicio"}, {"hasta", "fin"}),
)
_BESIDE_A_PERIOD = {"date", "loan", "de", "datum", "fecha"}


def periods_in(header: Sequence[str]) -> list[tuple[list[int], list[int]]]:
    """For each language, the places of the columns that could start a period, and of those that could end it."""
    words = [" ".join(word for word in words_of(title) if word not in _BESIDE_A_PERIOD) for title in header]
    return [
        ([at for at, word in enumerate(words) if word in starts], [at for at, word in enumerate(words) if word in ends])
        for starts, ends in _STARTS_AND_ENDS
    ]
