"""What happens to documents before they are analyzed, wherever they are to be stored."""

from collections.abc import Iterable, Iterator

import numpy as np

from lipisearch.derom.languages import language
from lipisearch.errors import LipisearchError, OnBad
from lipisearch.indexer.document import Document
from lipisearch.indexer.segment import Segment, encoded

DETECT = "auto"
EARLIER = "an earlier document"


def in_language(
    documents: Iterable[Document], lang: str | None, again: bool = False
) -> Iterator[Document]:
    """Stored documents that are analyzed `again` may also have theirs detected anew."""
    if not lang:
        return iter(documents)
    code = None if again and lang == DETECT else language(lang).code
    return (document._replace(lang=code) for document in documents)


def without_repeats(
    batch: list[Document], origins: dict[str, str], written: list[Segment], on_bad: OnBad
) -> list[Document]:
    """One document would silently replace another of the same input. `origins` has those that are
    not `written` yet, by id, and grows.
    """
    ids, kept = encoded([document.id for document in batch]), []
    is_written = np.zeros(len(ids), bool)
    for segment in written:
        is_written |= segment.find(ids) >= 0
    for document, is_old in zip(batch, is_written.tolist(), strict=True):
        if is_old or document.id in origins:
            problem = f"the id {document.id!r} is also that of {origins.get(document.id, EARLIER)}"
            on_bad(LipisearchError(f"{document.origin}: {problem}"))
        else:
            origins[document.id] = document.origin
            kept.append(document)
    return kept
