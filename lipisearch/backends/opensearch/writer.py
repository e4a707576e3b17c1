"""Opening and changing an index on OpenSearch."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from lipisearch.backends.opensearch import layout, migration
from lipisearch.backends.opensearch.backend import OpenSearch, open_index
from lipisearch.backends.opensearch.bulk_loading import load
from lipisearch.backends.opensearch.cluster import Cluster, NoSuchIndex
from lipisearch.backends.opensearch.counts import Counts
from lipisearch.backends.opensearch.erasure import erase
from lipisearch.backends.opensearch.mapping import Mapping, definition
from lipisearch.backends.opensearch.mending import mend
from lipisearch.backends.opensearch.stored_choices import update_choices
from lipisearch.backends.opensearch.stored_documents import (
    Unreadable,
    Versions,
    documents_with,
    stored_documents,
)
from lipisearch.backends.opensearch.transport import Refused, reason
from lipisearch.backends.opensearch.value_lists import ValueLists
from lipisearch.backends.protocol import Backend
from lipisearch.errors import LipisearchError, OnBad, Unavailable, refuse
from lipisearch.formats.messages import log
from lipisearch.indexer.analysis.analyzer import check_installed
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.batches import in_batches
from lipisearch.indexer.document import Document
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.choices import NO_CHOICES, Choices
from lipisearch.indexer.inspection import Info
from lipisearch.indexer.intake import EARLIER, FileIds, in_language, without_repeats
from lipisearch.indexer.writer import Progress
from lipisearch.limits import MAX_FIELDS


class Remote:
    """The location of an index on OpenSearch. `shards` and `replicas` apply only to a new one."""

    has_snapshots = False

    def __init__(self, url: str, shards: int | None, replicas: int | None) -> None:
        self._cluster, self._counts = Cluster(url), (shards, replicas)
        self.path = self._cluster.url
        self._lists = ValueLists(self._cluster)

    def open(self) -> Backend:
        return open_index(self._cluster, self._lists)

    def info(self) -> Info:
        """Nothing is migrated. The sizes are of the primary shards, with their passages."""
        cluster, mapping = self._cluster, Mapping.read(self._cluster)
        index = OpenSearch(cluster, mapping, Counts.take(cluster, mapping.preset), self._lists)
        sizes = cluster.request("GET", "/_stats/docs,segments,store")["_all"]["primaries"]
        return Info(
            mapping.format,
            mapping.preset,
            mapping.is_current and not index.counts.outdated,
            index.doc_count + index.counts.stale,
            sizes["docs"]["deleted"],
            sizes["segments"]["count"],
            sizes["store"]["size_in_bytes"],
            *index.summary,
            index.fields.describe(),
        )

    def create(self, preset: str) -> None:
        if self._mapping():
            raise LipisearchError(f"{self.path}: already an index; use Index.open")
        self._checked(self._created(preset), preset)

    def choose_fields(self, choices: Choices) -> None:
        if choices != NO_CHOICES:
            if (index := self.open()).doc_count:
                index.fields.check(choices)
            update_choices(self._cluster, choices)

    def add(
        self,
        documents: Iterable[Document],
        lang: str | None,
        preset: str | None,
        progress: Progress | None,
        on_bad: OnBad,
        replace: bool = False,
        choices: Choices = NO_CHOICES,
    ) -> int:
        """The first batch is read before the index is made, so a bad file leaves no empty index."""
        cluster, mapping = self._cluster, self._mapping()
        batches = in_batches(in_language(documents, lang))
        first = list(islice(batches, 1))
        if mapping and self._counts != (None, None):
            log.info("The index exists, and keeps its shards and replicas.")
        mapping = self._checked(mapping or self._created(preset or DEFAULT), preset)
        before = OpenSearch(cluster, *migration.up_to_date(cluster, mapping), self._lists)
        file_ids = FileIds(partial(documents_with, cluster), replace, on_bad)
        named = _within_limit(map(file_ids.assigned, chain(first, batches)), before.fields)
        loaded = load(cluster, _distinct(named, on_bad), mapping.preset, progress, on_bad)
        if file_ids.vacated:
            self._delete(list(map(layout.key_of, file_ids.vacated)))
        mend(cluster, mapping.preset, on_bad)
        self.choose_fields(choices)
        return loaded.written

    def rebuild(
        self,
        preset: str | None,
        lang: str | None,
        progress: Progress | None,
        on_bad: OnBad = refuse,
    ) -> int:
        """A document that another client changes or deletes meanwhile stays as that one left it.

        One that cannot be read, and that `on_bad` lets go, stays stored but is no longer searched.
        """
        cluster, versions = self._cluster, Versions()

        def leave_out(error: LipisearchError) -> None:
            on_bad(error)
            if isinstance(error, Unreadable):
                self._unstamp(error.key)

        mapping = self._checked(Mapping.read(cluster), preset)
        counts = Counts.take(cluster, mapping.preset)
        check_installed([] if lang else counts.outdated.values())
        migration.claimed(cluster, mapping, counts)
        stored = stored_documents(cluster, leave_out, versions=versions)
        batches = in_batches(in_language(stored, lang))
        (newest,) = cluster.pages([{"sort": [{"_seq_no": "desc"}], "_source": False}], 1)
        loaded = load(cluster, batches, mapping.preset, progress, on_bad, versions)
        mend(cluster, mapping.preset, on_bad)
        erase(cluster, max((hit["sort"][0] for hit in newest.hits), default=-1))
        return sum(loaded)

    def delete(self, ids: list[str], missing_ok: bool) -> int:
        cluster, keys = self._cluster, {layout.key_of(id): id for id in ids}
        preset = Mapping.read(cluster).preset
        hits = cluster.get([key for key in keys if not layout.is_part_key(key)], [])
        found = {hit["_id"]: hit["_seq_no"] for hit in hits}
        if not missing_ok and (missing := [id for key, id in keys.items() if key not in found]):
            problem = f"no document has the id {missing[0][:100]!r}; nothing was deleted"
            raise LipisearchError(f"{self.path}: {problem}")
        if found:
            self._delete(list(found))
            with migration.leaving_out() as on_bad:
                erase(cluster, max(*found.values(), mend(cluster, preset, on_bad)))
        return len(found)

    def _delete(self, keys: list[str]) -> None:
        items = self._cluster.bulk([[{"delete": {"_id": key}}] for key in keys])
        self._cluster.refresh()
        failures = [(key, x["error"]) for key, x in zip(keys, items, strict=True) if "error" in x]
        for key, error in failures:
            log.warning(f"{key!r} was not deleted: {reason(error)}")
        if failures:
            raise Unavailable(f"{self.path}: {len(failures):,} of {len(keys):,} were not deleted")

    def _unstamp(self, key: str) -> None:
        """Take a document out of searches. One that lipisearch did not write is not touched."""
        if any(hit.get("_source") for hit in self._cluster.get([key], ["analysis.stamp"])):
            self._cluster.bulk([[{"update": {"_id": key}}, {"doc": {"analysis": None}}]])

    def _mapping(self) -> Mapping | None:
        try:
            return Mapping.read(self._cluster)
        except NoSuchIndex:
            return None

    def _created(self, preset: str) -> Mapping:
        """Another client may make the index first, and so may an earlier try of this request."""
        try:
            self._cluster.request("PUT", "", definition(preset, *self._counts))
        except Refused as error:
            if error.kind != "resource_already_exists_exception":
                raise
        return Mapping.read(self._cluster)

    def _checked(self, mapping: Mapping, preset: str | None) -> Mapping:
        if preset not in (None, mapping.preset):
            problem = f"has the preset {mapping.preset}; use a new name for {preset}"
            raise LipisearchError(f"{self.path}: {problem}")
        return mapping


def _within_limit(
    batches: Iterable[list[Document]], before: FieldCatalog
) -> Iterator[list[Document]]:
    """Stop at the batch that would give the index too many fields, as nothing is taken back."""
    names = set(before.counts)
    for batch in batches:
        known = len(names)
        for document in batch:
            names.update(name for name, *_ in document.fields)
            if len(names) > max(MAX_FIELDS, known):
                problem = f"an index has at most {MAX_FIELDS:,} metadata fields"
                raise LipisearchError(f"{document.origin}: {problem}, and this record adds more")
        yield batch


def _distinct(batches: Iterable[list[Document]], on_bad: OnBad) -> Iterator[list[Document]]:
    """Leave out repeated ids. Of earlier batches only the ids are kept, to save memory."""
    origins: dict[str, str] = {}
    for batch in batches:
        if kept := without_repeats(batch, origins, [], on_bad):
            origins.update((document.id, EARLIER) for document in kept)
            yield kept
