"""Cutting a text into the *sentences* that get a vector each.

A question is mostly about one sentence, and the vector of a whole paragraph blurs it. A sentence
in this sense is also a line of verse. Short ones are joined, since they say too little alone.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

Span = tuple[int, int]

SHORTEST = 80
"""In characters. A text's last sentence may be half as long."""
_LONGEST = 4000
"""No model is shown more characters than this at once."""
_END = re.compile(r"\n|[.?!۔؟]\s|[।॥。？！]")
_SPACE = re.compile(r"\s")


class Sentence(NamedTuple):
    owner: int  # the index of the text that it is from
    span: Span  # in that text
    text: str  # as the model gets it
    tokens: int


def fitted(
    texts: Sequence[str],
    spans: list[tuple[int, Span]],
    rewritten: Callable[[list[str]], list[str]],
    lengths: Callable[[list[str]], list[int | None]],
) -> list[Sentence]:
    """These spans of the `texts` in their order, each halved until the model can take all of it.

    The model gets them `rewritten`. `lengths` counts their tokens, and gives None for too many.
    """
    done = []
    while spans:
        shown = rewritten([texts[owner][start:end] for owner, (start, end) in spans])
        rows, spans = zip(spans, shown, lengths(shown), strict=True), []
        for (owner, span), text, tokens in rows:
            if tokens is None and span[1] - span[0] > 1:
                spans += [(owner, half) for half in _halves(texts[owner], span)]
            else:
                done.append(Sentence(owner, span, text, tokens or _LONGEST))
    return sorted(done)


def sentences_in(text: str) -> list[Span]:
    """Each sentence's start and end. Together they hold all of the text but its white space."""
    spans: list[Span] = []
    start = 0
    while start < len(text):
        found = _END.search(text, start + SHORTEST, start + _LONGEST)
        found = found or _SPACE.search(text, start + _LONGEST // 2, start + _LONGEST)
        end = min(len(text), start + _LONGEST)
        if found and (found.re is _END or end < len(text)):
            end = found.end()
        if len(text) - end < SHORTEST // 2:
            end = len(text)
        spans += _trimmed(text, start, end)
        start = end
    return spans


def _halves(text: str, span: Span) -> list[Span]:
    """The two halves of a sentence that is too long for a model, cut between words if possible."""
    start, end = span
    middle = (start + end) // 2
    space = _SPACE.search(text, middle, (middle + end) // 2)
    cut = space.start() if space else middle
    return _trimmed(text, start, cut) + _trimmed(text, cut, end)


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    """The span without the white space around it, or nothing if that is all."""
    stretch = text[start:end].lstrip()
    return [(end - len(stretch), end - len(stretch) + len(stretch.rstrip()))] if stretch else []
