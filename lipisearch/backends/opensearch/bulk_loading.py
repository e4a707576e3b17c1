"""Analyzing documents and sending them. A cluster has no commits: what was sent stays."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.cluster import CONFLICT, Cluster
from lipisearch.backends.opensearch.merging import merge_after_load
from lipisearch.backends.opensearch.sources import sources_of
from lipisearch.backends.opensearch.stored_documents import Versions
from lipisearch.backends.opensearch.transport import Refused, reason
from lipisearch.errors import LipisearchError, OnBad, Unavailable, refuse
from lipisearch.formats.messages import log
from lipisearch.indexer.document import Document
from lipisearch.indexer.writer import Progress
from lipisearch.kernels.threads import ahead


class Loaded(NamedTuple):
    written: int
    overtaken: int
    """The documents that another client has changed or deleted since they were read."""


def load(
    cluster: Cluster,
    batches: Iterable[list[Document]],
    preset: str,
    progress: Progress | None,
    on_bad: OnBad,
    versions: Versions | None = None,
) -> Loaded:
    """A thread analyzes and sends each batch. Every refused document is named, before any error.

    With `versions`, which it uses up, a document is written only if it is still as it was read.
    """

    def send(batch: list[Document]) -> tuple[Loaded, list[str]]:
        sources = sources_of(batch, preset)
        actions = [
            [{"index": {"_id": key} | (versions.pop(key) if versions else {})}, source.document]
            for key, source in sources.items()
        ]
        items = dict(zip(sources, cluster.bulk(actions), strict=True))
        # Passages go to their document's shard, and only once that has been accepted.
        passages = [
            [{"index": {"_id": part, "routing": key}}, source]
            for key, item in items.items()
            if "error" not in item
            for part, source in sources[key].passages.items()
        ]
        for action, item in zip(passages, cluster.bulk(passages), strict=True):
            if "error" in item:
                items[action[0]["index"]["routing"]] = item
        overtaken, problems = 0, []
        for document in batch:
            item = items[layout.key_of(document.id)]
            if item["status"] == CONFLICT:
                overtaken += 1
            elif "error" in item:
                problem = f"OpenSearch refused {document.id!r}: {reason(item['error'])}"
                problems.append(f"{document.origin}: {problem}")
        return Loaded(len(batch) - len(problems) - overtaken, overtaken), problems

    total, failed = Loaded(0, 0), list[str]()
    try:
        for loaded, problems in ahead(send, takewhile(lambda _: not failed, batches)):
            total = Loaded(total.written + loaded.written, total.overtaken + loaded.overtaken)
            if on_bad is refuse:
                failed.extend(problems)
            else:
                for problem in problems:
                    on_bad(LipisearchError(problem))
            if progress:
                progress(sum(loaded))
        if failed:
            for problem in failed[1:]:
                log.warning(problem)
            others = f"; {len(failed) - 1:,} more are listed above" if failed[1:] else ""
            raise Refused(failed[0] + others)
    except LipisearchError as error:
        if total.written:
            log.warning("The %s documents that were loaded by then stay.", f"{total.written:,}")
        if total.written or not isinstance(error, Unavailable):
            with suppress(Unavailable):
                cluster.refresh()
        raise
    cluster.refresh()
    merge_after_load(cluster, total.written)
    return total
