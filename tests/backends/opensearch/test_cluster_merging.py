"""The merge of a real cluster's segments after a load."""

import pytest

from lipisearch import Index
from lipisearch.backends.opensearch import merging


@pytest.fixture(autouse=True)
def small_loads(monkeypatch):
    monkeypatch.setattr(merging, "FEWEST_WRITTEN", 4)


def test_only_a_large_load_leaves_one_segment_a_shard(url, ask, sample_records):
    def segments_after(records):
        index.add(records)
        return ask(f"{url}/_stats/segments")["_all"]["primaries"]["segments"]["count"]

    index = Index.create(url, shards=2, replicas=0)
    assert segments_after(sample_records[:30]) == 2
    assert segments_after(sample_records[30:35]) > 2
    assert segments_after(sample_records[35:]) == 2 and len(index) == 100


def test_a_client_that_may_not_merge_is_warned(url, proxy, sample_records, caplog):
    def handle(request, body, forward):
        return (403, b"") if "_forcemerge" in request.path else forward(body)

    index = Index.create(proxy(handle, index=url))
    assert index.add(sample_records) == 100 and "was not merged" in caplog.text
    assert {hit.id for hit in index.search("chand ki raat", 2)} == {"hi-verse-01", "hi-verse-11"}
