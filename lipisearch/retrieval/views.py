"""A whole document, in the script that a reader wants."""

from typing import Any, NamedTuple

import lipisearch  # for `deromanize`, whose modules a search need not wait for
from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.romanizer import romanize
from lipisearch.errors import LipisearchError
from lipisearch.indexer.document import searchable
from lipisearch.indexer.metadata import metadata_of
from lipisearch.indexer.segment import Segment
from lipisearch.indexer.traits import LABELS, SCRIPTS
from lipisearch.limits import MAX_CONVERTED


class View(NamedTuple):
    id: str
    title: str
    text: str
    """Its lines are those of the original."""
    lang: str
    script: str
    """Of the original."""
    metadata: dict[str, Any]


def view_of(segment: Segment, doc: int, script: str) -> View:
    """English words stay as they are, and so does all of an English document."""
    if script not in ("original", "native", "roman"):
        raise LipisearchError(f"unknown script {script!r}; choose original, native or roman")
    record, lang = segment.record(doc), LABELS[segment.traits.labels.item(doc)]
    title, text = searchable(record)
    if script != "original" and len(title) + len(text) > MAX_CONVERTED:
        raise LipisearchError(f"only documents of up to {MAX_CONVERTED:,} characters are converted")
    if script == "roman":
        title, text = romanize(title), romanize(text)
    elif script == "native" and lang in LANGUAGES:
        title, text = (lipisearch.deromanize(part, lang) for part in (title, text))
    own = SCRIPTS[segment.traits.scripts.item(doc)]
    return View(str(record["id"]), title, text, lang, own, metadata_of(record))
