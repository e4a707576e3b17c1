"""A document or a part of a long one, in the script that a reader wants."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from lipisearch.derom.romanizer import romanize
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis.cutting import cut_after
from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.indexer.document import searchable
from lipisearch.indexer.schema import metadata_of
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.limits import MAX_CONVERTED
from lipisearch.text.languages import LANGUAGES, language

_PIECE_CHARACTERS = 2000


class View(NamedTuple):
    id: str
    title: str
    text: str  # it has the same lines as the original
    lang: str
    script: str  # of the original
    metadata: dict[str, Any]
    original_text: str | None  # the text as it was added, or None if `text` is unchanged
    # Those two texts are the part from `start` up to `end` of an original with this `length`.
    start: int
    end: int
    length: int
    line: int  # the number of the line in which the part starts, from 1


def view_of(
    segment: Segment,
    doc: int,
    script: str,
    start: int = 0,
    end: int | None = None,
    lang: str | None = None,
) -> View:
    """English words stay as they are. So does all of an English document, unless `lang` says in
    which language to read it.

    A short text comes whole. Of a long one comes the part between `start` and `end`, widened to the
    nearest cuts. So the `end` of one view, as a `start`, gives the part that follows it.
    """
    if script not in ("original", "native", "roman"):
        raise LipisearchError(f"unknown script {script!r}; choose original, native or roman")
    head, label = segment.head(doc), LABELS[segment.detected.labels.item(doc)]
    lang, (title, text) = label if lang is None else language(lang).code, searchable(head)
    original, start, length, line = _part(segment, doc, start, end) or (text, 0, len(text), 1)
    if script != "original" and len(title) + len(original) > MAX_CONVERTED:
        raise LipisearchError(
            f"at most {MAX_CONVERTED:,} characters are converted at once; "
            "ask for a smaller part with start and end"
        )
    text = original
    if script == "roman":
        to_roman = partial(romanize, lang=lang if lang in LANGUAGES else "auto")
        title, text = (_converted(part, to_roman) for part in (title, text))
    elif script == "native" and lang in LANGUAGES:
        from lipisearch.derom.deromanizer import deromanize  # slow, and a search never needs it

        to_native = partial(deromanize, lang=lang)
        title, text = (_converted(part, to_native) for part in (title, text))
    detected = SCRIPTS[segment.detected.scripts.item(doc)]
    shown = str(head["id"]), title, text, label, detected, metadata_of(head)
    replaced = None if text == original else original
    return View(*shown, replaced, start, start + len(original), length, line)


def _part(
    segment: Segment, doc: int, start: int, end: int | None
) -> tuple[str, int, int, int] | None:
    """A part of a long text, its start, the whole text's length, and the part's first line."""
    if (bounds := segment.bounds_of(doc)) is None:
        return None
    cuts, length = bounds["characters"][:, 0], bounds["characters"].item(-1, 1)
    first = max(bisect_right(cuts, min(max(start, 0), length)) - 1, 0)
    past = max(bisect_left(cuts, length if end is None else min(max(end, 0), length)), first + 1)
    start, end = cuts.item(first), cuts.item(past) if past < len(cuts) else length
    text = segment.text_in(doc, bounds[first:past])[: end - start]
    return text, start, length, bounds["line"].item(first)


def _converted(text: str, convert: Callable[[str], str]) -> str:
    """Convert a few lines or sentences at a time, so the work can be cancelled."""
    pieces, start = [], 0
    while start < len(text):
        checkpoint()
        end = cut_after(text, start, _PIECE_CHARACTERS)
        pieces.append(convert(text[start:end]))
        start = end
    return "".join(pieces)
