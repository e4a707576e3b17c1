"""Loading and compiling all that a request may need, before the first one comes."""

from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

from lipisearch.errors import LipisearchError
from lipisearch.index import Index
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.text.tokens import WORD
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.replies import Replies
from lipisearch.web.schemas import MAX_TEXT, OFFERED_FACETS, Search, Similar, Suggest

_WARM_UP = '"dil ki" baat -raat', "ekdoteen amartomaar bhalo", "दिल की बात", "আমার তোমার"
_TRANSLATED = "how many people live in the city"
_METADATA = {"singer": ["Ek Do Teen Band", "Amar Tomar Band"], "year": 2000}
_NAMES = "name", "names"
_AS_THE_PAGE_ASKS: dict[str, Any] = dict.fromkeys(("prefix", "collapse", "explain", "links"), True)


def warm_up(index: Index, defaults: Defaults = NO_DEFAULTS) -> None:
    """Load the models and kernels, or compile them, before that counts towards a search's time."""
    if defaults.encoder:
        index.load_encoder()
    if not len(index):  # its searches end before they reach any kernel
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = Index.create(folder)
            scratch.add({"id": n, "text": text, **_METADATA} for n, text in enumerate(_WARM_UP))
            warm_up(scratch)
        return
    hits = [hit for lang in LABELS for hit in index.search(f"lang:{lang}", 1)]
    words = [_first_words(hit.snippet) for hit in hits]
    replies = Replies(index, 0, defaults)
    fields = [x for x in replies.site().fields if x.weight and x.examples and x.type in _NAMES][:1]
    names = [f"{words[0]} {_first_words(field.examples[0])}" for field in fields]
    for query in ("", *_WARM_UP, _TRANSLATED, *words, *(f'"{phrase}"' for phrase in words), *names):
        replies([Search(q=query[:MAX_TEXT], facets=(OFFERED_FACETS,), **_AS_THE_PAGE_ASKS)])
    replies([Similar(id=hits[0].id, copies=False)])
    for field in fields:
        with suppress(LipisearchError):  # not every field's name can be written in a filter
            replies([Suggest(field=field.name, text=field.examples[0][:4])])
            replies([Search(q=_WARM_UP[1], sort=field.name, filter=(f"{field.name}:dil",))])


def _first_words(text: str) -> str:
    return " ".join(WORD.findall(text)[:3])
