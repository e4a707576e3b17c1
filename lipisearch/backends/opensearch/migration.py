"""Bringing an index of another format or analyzer up to date, in place.

Each document's stamps say what analyzed it, so no one has to keep track of how far a migration
has come. Whoever opens the index analyzes the documents that are still stale, and writes each back
only if it has not changed meanwhile. So a migration may be interrupted, may run in two clients at
once, and undoes no one's change. The same mends whatever OpenSearch's `_reindex` has copied in.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.bulk_loading import load
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.counts import Counts
from lipisearch.backends.opensearch.mapping import Mapping
from lipisearch.backends.opensearch.mending import mend
from lipisearch.backends.opensearch.stored_documents import Versions, stored_documents
from lipisearch.backends.opensearch.transport import Denied
from lipisearch.errors import OnBad, Unavailable
from lipisearch.formats.messages import log
from lipisearch.indexer.analysis.analyzer import check_installed
from lipisearch.indexer.batches import in_batches
from lipisearch.text.languages import LANGUAGES

_PASSES = 3
"""A document that another tool rewrites during a pass stays stale, and needs another pass."""
_MOST_NAMED = 10


def up_to_date(cluster: Cluster, mapping: Mapping) -> tuple[Mapping, Counts]:
    """Migrate the index if it needs that. Raises `Denied`, with nothing changed, if we may not."""
    counts = Counts.take(cluster, mapping.preset)
    check_installed(counts.outdated.values())
    # Without this check, two versions would keep taking the index from each other.
    if not _our_stamps(mapping, counts).isdisjoint(mapping.superseded):
        raise Unavailable(
            f"{cluster.url}: another version of lipisearch has analyzed it since this one did. "
            f"Use that version, or take it back with `lipisearch reindex --index {cluster.url}`"
        )
    if not mapping.is_current or counts.outdated.keys() - mapping.superseded:
        mapping, counts = claimed(cluster, mapping, counts), Counts.take(cluster, mapping.preset)
    if counts.stale:
        _analyze_again(cluster, mapping, counts)
    elif not counts.balance:
        return mapping, counts
    # Searches leave stale passages out, so a client that may not write can go on without this.
    with leaving_out() as on_bad, suppress(Denied):
        mend(cluster, mapping.preset, on_bad)
    return mapping, Counts.take(cluster, mapping.preset)


def _analyze_again(cluster: Cluster, mapping: Mapping, counts: Counts) -> None:
    stale = ~counts.searched
    with leaving_out() as on_bad:
        for number in range(_PASSES):
            versions: Versions = {}
            batches = in_batches(stored_documents(cluster, on_bad, stale, versions))
            if not (first := list(islice(batches, 1))):
                break
            if not number:
                _check_access(cluster)
                log.info(
                    "The index has %s documents of another version. Analyzing them again.",
                    f"{counts.stale:,}",
                )
            loaded = load(cluster, chain(first, batches), mapping.preset, None, on_bad, versions)
            if not loaded.overtaken:
                break


def claimed(cluster: Cluster, mapping: Mapping, counts: Counts) -> Mapping:
    """Give the index to this version, and return its new mapping. Earlier ones then refuse it."""
    _check_access(cluster)
    cluster.refresh()
    earlier = {*mapping.superseded, mapping.stamp, *counts.outdated} - {""}
    return mapping.claim(cluster, earlier - _our_stamps(mapping, counts))


def _our_stamps(mapping: Mapping, counts: Counts) -> set[str]:
    """The stamps that this version would put on the stale documents."""
    codes = LANGUAGES.keys() & counts.outdated.values()
    return {layout.stamp_of(mapping.preset), *map(layout.language_stamp, codes)}


@contextmanager
def leaving_out() -> Iterator[OnBad]:
    """Gives an `on_bad` that lets the other documents be searched, and warns of the first few."""
    problems: dict[str, None] = {}
    yield lambda error: problems.setdefault(str(error))
    for problem in islice(problems, _MOST_NAMED):
        log.warning("Not searched: %s", problem)
    if len(problems) > _MOST_NAMED:
        log.warning("Not searched: %s more documents.", f"{len(problems) - _MOST_NAMED:,}")


def _check_access(cluster: Cluster) -> None:
    """Try a write that cannot succeed, which is a conflict for a client that may write.

    An index that is blocked for writes would still let its mapping be changed.
    """
    action = {"_id": "lipisearch", "if_seq_no": 1 << 62, "if_primary_term": 1}
    cluster.bulk([[{"index": action}, {}]])
