"""Loading and compiling all that a request may need, before the first one comes.

An index may gain long documents, fields and languages while it is served. So every kind of request
is first rehearsed on a small scratch index that has them.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from lipisearch.derom.deromanizer import AUTO, deromanize
from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.indexer.address import is_url
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.replies import Replies
from lipisearch.web.schemas import MAX_TEXT, OFFERED_FACETS, Search, Similar, Suggest

_AS_THE_PAGE_ASKS: dict[str, Any] = dict.fromkeys(("prefix", "collapse", "explain", "links"), True)
_NAMES = "name", "names"
_LINE, _NATIVE_LINE = "dil ki baat suno chandni raat mein", "दिल की बात सुनो चाँदनी रात में"
_VERSE = (
    "barish ke baad galiyon mein kagaz ki kashti tairti rahi\n"
    "purane darakht ke neeche bachche der tak khelte rahe\n"
    "shaam dhale mandir ki ghantiyan door se sunai deti rahin"
)
"""It is long enough for its copies to be recognized."""
_QUERIES = (
    *("", "di", _LINE, _NATIVE_LINE, "ekdoteen amartomaar bhalo", "amar band dil ki baat lyrics"),
    *("how many people live in the city", "kahani sheher", "title:dil", f'"{_LINE}"'),
    *('"dil ki" baat -raat', "दिल", "kagaz ki kashti"),
)
_FILTERS = "singer:amar year:>1990 note:baat code:A-1 date:2000-01 lang:hi"
_OPTIONS: tuple[dict[str, Any], ...] = (
    {"facets": ("singer", "year", "date", "lang"), "filter": ("year:>1990",)},
    {"min_similarity": 0.5, "boost": "year"},
    {"sort": "singer"},
    {"sort": "title"},
)
_AS_IF_LARGE = Settings(depth=1, postings_budget=1e-6)
"""Only a part of a large index is read, and checked for phrases."""
_COPIES = 4
"""Of each text, so that there are far more documents than that depth."""


def warm_up(index: Index, defaults: Defaults = NO_DEFAULTS) -> None:
    """Compile the kernels, and load the models and the names of this index."""
    if defaults.encoder:
        index.load_encoder()
    try:
        _rehearse_preset(index.preset)
        if defaults.encoder and index.encoder and not len(index):
            # Naming the encoder anew might download another revision of it.
            _rehearse(lambda folder: Index.open(copytree(index.path, folder, dirs_exist_ok=True)))
    except (OSError, LipisearchError) as error:
        log.warning("The first requests may be slow, since no scratch index was made: %s", error)
    if is_url(index.path):
        from lipisearch.backends.opensearch.rehearsal import rehearse_fetching

        rehearse_fetching()
    hits = [hit for lang in LABELS for hit in index.search(f"lang:{lang}", 1)]
    if not hits:
        return
    words, replies = [_first_words(hit.snippet) for hit in hits], Replies(index, 0, defaults)
    fields = [x for x in replies.site().fields if x.weight and x.examples and x.type in _NAMES][:1]
    names = [f"{words[0]} {_first_words(field.examples[0])}" for field in fields]
    for query in (*_QUERIES, *words, *(f'"{phrase}"' for phrase in words), *names):
        replies([Search(q=query[:MAX_TEXT], facets=(OFFERED_FACETS,), **_AS_THE_PAGE_ASKS)])
    replies([Similar(id=hits[0].id, copies=False)])
    for field in fields:
        with suppress(LipisearchError):  # not every field's name can be written in a filter
            replies([Suggest(field=field.name, text=field.examples[0][:4])])
            replies([Search(q=_LINE, sort=field.name, filter=(f"{field.name}:dil",))])


def _first_words(text: str) -> str:
    return " ".join(WORD.findall(text)[:3])


@cache
def _rehearse_preset(preset: str) -> None:
    _rehearse(partial(Index.create, preset=preset))
    deromanize("kal meeting hai ekdoteen", lang=AUTO)


def _rehearse(create: Callable[[str], Index]) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = create(folder)
        index.add(_records(), lang="hi")
        index.add([{"id": "long", "text": f"{_LINE} sheher mein kahani\n" * 200}], lang="hi")
        replies = Replies(index, 0)
        for query in (*_QUERIES, _FILTERS):
            for options in (_AS_THE_PAGE_ASKS, *_OPTIONS):
                with suppress(LipisearchError):  # not every preset has every feature
                    replies([Search(q=query, **options)])
            for k in (1, len(index)):
                with suppress(LipisearchError):
                    index.search(query, k, settings=_AS_IF_LARGE)
        for id in ("0", "1", "long"):
            with suppress(LipisearchError):
                replies([Similar(id=id, copies=False)])
            index.view(id, "roman", end=0)
        replies([Suggest(field="singer", text="ama")])


def _records() -> Iterator[dict[str, Any]]:
    texts = _LINE, _NATIVE_LINE, f"{_LINE}\n{_VERSE}", _VERSE, "ekdoteen", "शहर की कहानी", "लोग"
    for number, text in enumerate(texts * _COPIES):
        yield {
            "id": number,
            "title": _first_words(text),
            "text": text,
            "singer": ["Ek Do Teen Band", "Amar Band"],
            "year": 2000 + number,
            "date": "2000-01-31",
            "code": f"A-{number}",
            "note": f"{_LINE} {_NATIVE_LINE}",
        }
