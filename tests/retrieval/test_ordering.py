"""The order of keys, against sorting scores and ids."""

import numpy as np
import pytest

from lipisearch import Index
from lipisearch.indexer import batches
from lipisearch.indexer.store import builder
from lipisearch.retrieval.candidates import candidates_of, ids_of
from lipisearch.retrieval.ordering import best_keys


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    """Ids of several lengths, some of which start others."""
    rng, index = np.random.default_rng(0), Index.create(tmp_path_factory.mktemp("ids"))
    ids = {"".join(rng.choice(list("abक"), rng.integers(1, 8))) for _ in range(900)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "MAX_DOCS", 120)
        patch.setattr(batches, "BATCH_DOCS", 30)
        index.add({"id": id, "text": "1"} for id in sorted(sorted(ids), key=len))
    assert len({x.store.ids.itemsize for x in index._snapshot.segments}) > 1
    return index._snapshot.segments


@pytest.mark.parametrize("seed", range(30))
def test_keys_go_by_falling_score_and_then_by_falling_id(segments, seed):
    rng, every = np.random.default_rng(seed), list(enumerate(segments))
    ids = {n << 16 | doc: id for n, x in every for doc, id in enumerate(x.store.ids.tolist())}
    addresses = rng.permutation(list(ids))[: rng.choice([1, 7, 300, len(ids)])]
    scores = (1 + rng.integers(0, rng.choice([1, 5, 10**6]), len(addresses))) / np.float32(7)
    keys = scores.astype(np.float32).view(np.int32).astype(np.int64) << 32 | addresses
    keys[rng.random(len(keys)) < 0.2], k = 0, int(rng.choice([1, 10, 1000]))
    expected = sorted(((x >> 32, ids[x & 0xFFFFFFFF]) for x in keys.tolist() if x), reverse=True)
    (found,) = ids_of(candidates_of(best_keys(keys[None], segments, k)), segments)
    assert found == [id.decode() for _, id in expected[:k]]
