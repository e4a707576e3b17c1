"""An index, in a folder or on OpenSearch: adding documents to it, and searching it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import cached_property
from threading import RLock
from typing import Any, Literal, Unpack, cast

from lipisearch.backends.locations import location_of
from lipisearch.backends.protocol import Backend, LiveBackend
from lipisearch.errors import LipisearchError, NotErased, many, refuse
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.document import Document
from lipisearch.indexer.fields.catalog import FieldInfo
from lipisearch.indexer.fields.choices import Choices
from lipisearch.indexer.inspection import Summary
from lipisearch.indexer.vectors.encoder import encoder_of
from lipisearch.queries.explanation import Explanation, explain
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.browse.listing import Listing
from lipisearch.retrieval.browse.options import (
    FACET_SIZE,
    MatchingOptions,
    ReadingOptions,
    SearchOptions,
    check_options,
)
from lipisearch.retrieval.browse.pages import pages_of
from lipisearch.retrieval.browse.plan import Plan
from lipisearch.retrieval.browse.results import FacetValue, Results
from lipisearch.retrieval.browse.similar import similar_to
from lipisearch.retrieval.browse.suggestions import suggested
from lipisearch.retrieval.filter.validation import read_queries
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.views import View, view_of


class Index:
    """An open index. It sees the commit that was current at opening, and its own changes.

    Any number of threads may use it at once. Its `path` is a folder, or a URL on OpenSearch.
    It pickles as that path, and a copy opens the last commit when it is first used.

    >>> index = Index.create("songs.idx")
    >>> index.add([{"id": "1", "title": "चाँद की रात", "text": "फिर आई चाँद की रात"}])
    1
    >>> index.search("chand ki raat")[0].title
    'चाँद की रात'
    """

    def __init__(self, path: StrPath) -> None:
        self.__setstate__({"path": path})
        self._snapshot = self._location.open()

    def __getstate__(self) -> dict[str, StrPath]:
        return {"path": self.path}

    def __setstate__(self, state: dict[str, StrPath]) -> None:
        """Opens nothing: an error in unpickling would kill a pool's worker, or hang the pool."""
        self._location, self._lock = location_of(state["path"]), RLock()
        self.path = self._location.path
        self.generation = 0  # it rises whenever results may have changed, as a key for caches

    @cached_property
    def _snapshot(self) -> Backend:
        return self._location.open()

    @classmethod
    def open(cls, path: StrPath) -> "Index":
        return cls(path)

    @classmethod
    def create(
        cls,
        path: StrPath,
        *,
        preset: str = DEFAULT,
        encoder: StrPath | None = None,
        shards: int | None = None,
        replicas: int | None = None,
    ) -> "Index":
        """Make an empty index: in a folder that is new or empty, or with `shards` on a cluster.

        `encoder` is the name or the folder of a sentence-transformers model, to search by meaning.
        """
        location_of(path, shards, replicas, encoder).create(preset)
        return cls(path)

    def __len__(self) -> int:
        return self._backend().doc_count

    def _backend(self) -> Backend:
        """The back end to search. A cluster has no snapshots, so its statistics are refreshed."""
        if not self._location.has_snapshots:
            self.refresh()
        return self._snapshot

    @property
    def preset(self) -> str:
        return self._snapshot.preset

    @property
    def encoder(self) -> str | None:
        """The name or the folder of the model that makes its vectors, if it has any."""
        return self._snapshot.encoder.name if self._snapshot.encoder else None

    def load_encoder(self) -> None:
        """Load the index's encoder, if any, now and not in the first search that needs it."""
        if self._snapshot.encoder:
            encoder_of(self._snapshot.encoder).try_out()

    @property
    def scorer(self) -> Scorer:
        """The scorer that a search uses unless it names another."""
        return self._snapshot.scorer

    def refresh(self) -> bool:
        """See the last commit from now on. Returns whether that may change any result."""
        # Snapshots must be stored in order. A cluster is asked anew on each call, so a late answer
        # does no harm there, and no thread need wait for another's request.
        with self._lock if self._location.has_snapshots else nullcontext():
            before = self._snapshot
            if (latest := before.latest()) is before:
                return False
            with self._lock:
                self._snapshot = latest
                self.generation += 1
            return True

    def summary(self) -> Summary:
        return self._backend().summary

    @property
    def digest(self) -> str:
        """A digest of what is stored, which changes with any document."""
        return self._backend().digest

    def fields(self, limit: int | None = None) -> list[FieldInfo]:
        """The metadata fields with their types, commonest first. At most 200 are listed."""
        return self._backend().fields.describe()[:limit]

    def set_fields(
        self,
        *,
        types: Mapping[str, str] | None = None,
        weights: Mapping[str, float | str] | None = None,
        search: Iterable[str] | None = None,
    ) -> None:
        """Set fields' `types`, their `weights` in plain queries, or the only ones that those
        `search`. The value "auto" takes a choice back. Nothing is analyzed again.
        """
        self._location.choose_fields(Choices.of(types, weights, search))
        self._reopen()

    def values_in(self, metadata: Mapping[str, Any]) -> list[tuple[str, str, str]]:
        """Each single value of a document's metadata, with its key and its field before it."""
        return self._snapshot.fields.values_in(metadata)

    def add(self, records: Iterable[Mapping[str, Any]], *, lang: str | None = None) -> int:
        """Add all `records` or, on an error, none; return their number.

        A record has `id`, `text` and perhaps `title`; its other fields are kept as metadata.
        It replaces any document with its id. Without `lang`, each one's language is detected.
        """
        documents = (Document.of(record, f"record {n}") for n, record in enumerate(records, 1))
        count = self._location.add(documents, lang, None, None, refuse)
        self._reopen()
        return count

    def delete(self, ids: Iterable[str], *, missing_ok: bool = False) -> int:
        """Delete all these documents or, on an error, none; return their number.

        In a folder, nothing of them is then left in any file. If another program keeps such a file
        from being removed, the documents are deleted all the same, and the error says so.
        """
        try:
            count = self._location.delete(list(map(str, many(ids))), missing_ok)
        except NotErased:
            self._reopen()
            raise
        self._reopen()
        return count

    def _reopen(self) -> None:
        with self._lock:
            self._snapshot = self._location.open()
            self.generation += 1

    def get(self, id: str) -> dict[str, Any] | None:
        """The record with this id, as it was added."""
        found = self._snapshot.find(str(id))
        return found[0].record(found[1]) if found else None

    def view(
        self,
        id: str,
        script: Literal["original", "native", "roman"],
        *,
        start: int = 0,
        end: int | None = None,
        lang: str | None = None,
    ) -> View | None:
        """The document with this id, with its Indic words in their own script or in Roman.

        `lang` chooses the native script. Of a long text, `start` and `end` choose a part.
        """
        found = self._snapshot.find(str(id))
        return view_of(*found, script, start, end, lang) if found else None

    def documents(self) -> Iterator[Document]:
        """All documents, each with the language that it was read in."""
        return self._snapshot.documents()

    def search(self, query: str, k: int = 10, **options: Unpack[SearchOptions]) -> Results:
        """The best `k` hits, as a list that also has their `total` and `facets`.

        A blank query lists every document, unless `list_all` is false.
        """
        options.setdefault("list_all", True)
        return self.search_many([query], k, **options)[0]

    def search_many(
        self, queries: Iterable[str], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[Results]:
        """`search` for each query, faster than one by one.

        Here a blank query finds nothing, unless `list_all` is true: it may be an empty topic.
        """
        check_options(k, options, SearchOptions)
        texts = many(queries)
        if self._location.has_snapshots:
            return _pages(self._snapshot, texts, k, options)
        # A cluster has seldom changed, so that is checked along with the search. If it has, the
        # search starts again, and needs its options again.
        kept = {name: list(x) if isinstance(x, Iterator) else x for name, x in options.items()}
        found = cast(LiveBackend, self._snapshot).if_latest(lambda x: _pages(x, texts, k, kept))
        return _pages(self._backend(), texts, k, kept) if found is None else found

    def suggest(
        self,
        field: str,
        typed: str = "",
        k: int = 10,
        *,
        query: str = "",
        **options: Unpack[MatchingOptions],
    ) -> list[FacetValue]:
        """The commonest values of a field that start as `typed`, among the matches of `query`."""
        check_options(k, options, MatchingOptions)
        given = {"list_all": True, "facets": [field], **options}
        plan, (parsed,) = _planned(self._backend(), [query], given)
        return suggested(Listing(plan, parsed).found, plan.facets[0], typed, k)

    def similar(
        self, id: str, k: int = 10, *, filters: Iterable[str] = (), copies: bool = True
    ) -> Results:
        """Other documents like this one. Its copies are first or, without `copies`, left out."""
        check_options(k, {}, SearchOptions)
        plan, _ = _planned(self._backend(), [], {"filters": filters})
        if not (found := cast(Backend, plan.retriever.index).find(str(id))):
            raise LipisearchError(f"no document has the id {str(id)[:60]!r}")
        return similar_to(plan.retriever, plan.filters, *found, k, copies)

    def explain(self, query: str, **options: Unpack[ReadingOptions]) -> Explanation:
        """How `search` reads the query. Each hit's `query_parts` and `parts` explain the rest."""
        check_options(1, options, ReadingOptions)
        plan, (parsed,) = _planned(self._backend(), [query], options)
        retriever = plan.retriever
        return explain(retriever.index, parsed, retriever.settings, retriever.synonyms)


def _pages(backend: Backend, texts: list[str], k: int, options: Mapping[str, Any]) -> list[Results]:
    size = options.get("facet_size") or FACET_SIZE
    return pages_of(*_planned(backend, texts, options), options.get("offset") or 0, k, size)


def _planned(
    backend: Backend, texts: list[str], given: Mapping[str, Any]
) -> tuple[Plan, list[Query]]:
    options = cast(SearchOptions, given)
    backend.check(scorer := options.get("scorer") or backend.scorer)
    plain, prefix = options.get("plain", False), options.get("prefix", False)
    return Plan.of(backend, scorer, options), read_queries(backend, texts, (), plain, prefix)
