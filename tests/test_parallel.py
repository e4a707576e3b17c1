import threading

import numba
import pytest

from lipisearch import Index
from lipisearch.indexer import batches
from lipisearch.parallel import ahead
from lipisearch.retrieval import searcher


@pytest.fixture(params=[1, 4])
def threads(request, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", request.param)
    return request.param


def test_work_is_shared_and_comes_back_in_order(threads):
    everyone, before = threading.Barrier(threads, timeout=60), threading.active_count()

    def work(item):
        everyone.wait()
        return -item

    assert list(ahead(work, range(12))) == [-item for item in range(12)]
    assert threading.active_count() == before


def test_it_reads_little_ahead(threads):
    items = iter(range(100))
    assert next(ahead(str, items)) == "0"
    assert next(items) <= threads + 1


@pytest.mark.parametrize(("items", "error"), [("210x", ZeroDivisionError), ("21x0", ValueError)])
def test_the_first_error_comes_after_the_results_before_it(threads, items, error):
    results = []
    with pytest.raises(error):
        for result in ahead(lambda number: 2 // number, map(int, items)):
            results.append(result)
    assert results == [1, 2]


def test_threads_change_no_byte_and_no_result(
    threads, monkeypatch, index_of, sample_records, sample_queries
):
    whole = index_of(*sample_records)
    expected = [whole.search(query) for query in sample_queries]
    monkeypatch.setattr(batches, "BATCH_DOCS", 3)
    monkeypatch.setattr(searcher, "CANDIDATES_PER_BATCH", 500)
    index = Index.open(index_of(*sample_records).path)
    assert index._snapshot.segments[0].digest == whole._snapshot.segments[0].digest
    assert [[(h.id, h.score) for h in hits] for hits in index.search_many(sample_queries)] == [
        [(h.id, h.score) for h in hits] for hits in expected
    ]
