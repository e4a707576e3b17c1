"""The first stage against scoring every document of a table of frequencies."""

import numpy as np
import pytest

from lipisearch import BM25, DFR, Index
from lipisearch.backends.local.first_stage import LocalFirstStage
from lipisearch.indexer import batches
from lipisearch.indexer.analysis.terms import SPELLING, string_terms
from lipisearch.indexer.store import builder, unpacking
from lipisearch.kernels.ragged import Ragged, starts_of
from lipisearch.queries.blends import Blends
from lipisearch.queries.weights import WeightedTerms, with_terms
from lipisearch.retrieval.candidates import ids_of
from lipisearch.retrieval.lexical import maxscore
from lipisearch.retrieval.top_k import Room, floor_of, reached_score

WORDS, DOCS = 300, 3000
TERMS = string_terms([str(word) for word in range(WORDS)], SPELLING)


class Collection:
    """Numbers as words, with Zipf's frequencies, in documents of which many are equal."""

    def __init__(self, folder, seed):
        rng = np.random.default_rng(seed)
        rates = rng.choice([1, 2, 6], (DOCS // 2, 1)) / np.arange(1, WORDS + 1) ** 0.9
        self.counts = rng.poisson(rates)[rng.integers(0, DOCS // 2, DOCS)]
        self.counts[0, 3] = 300  # too many for a row
        texts = (" ".join(map(str, np.arange(WORDS).repeat(row))) for row in self.counts)
        index, records = (
            Index.create(folder),
            [{"id": f"{i:04}", "text": t} for i, t in enumerate(texts)],
        )
        index.add(records[i] for i in rng.permutation(DOCS))
        self.live = rng.random(DOCS) > 0.1 * (seed % 2)
        index.delete(f"{i:04}" for i in np.flatnonzero(~self.live))
        self.snapshot, self.lengths = index._snapshot, np.zeros(DOCS)
        for segment in self.snapshot.segments:
            self.lengths[segment.store.ids.astype(int)] = segment.postings.lengths

    def scores(self, words, weights, scorer):
        tf, lengths = self.counts[:, words], self.lengths / self.lengths[self.live].mean()
        df = np.count_nonzero(tf[self.live], axis=0)
        idf = np.log(1 + (self.live.sum() - df + 0.5) / (df + 0.5))
        norms = scorer.k1 * (1 - scorer.b + scorer.b * lengths[:, None])
        return tf / np.maximum(tf + norms, 1e-9) @ (idf * weights) * self.live


@pytest.fixture(scope="module", params=[(0, DOCS), (1, DOCS), (2, 700), (3, 1100)])
def collection(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "MAX_DOCS", request.param[1])
        patch.setattr(batches, "BATCH_DOCS", 100)
        return Collection(tmp_path_factory.mktemp("zipf"), request.param[0])


@pytest.mark.parametrize("seed", range(15))
def test_pruned_results_equal_exhaustive_ones(collection, seed, monkeypatch):
    rng, snapshot = np.random.default_rng(seed), collection.snapshot
    scorer = [BM25(), BM25(1.2, 0.75), BM25(0, 1)][seed % 3]
    k, kept = rng.choice([1, 10, 200, 5000]), rng.random(DOCS) < rng.choice([0.02, 0.5, 1, 1])
    words = [np.unique(rng.zipf(1.2, rng.integers(0, 40)) % WORDS) for _ in range(30)]
    weights = [rng.choice([0.1, 1, 1, 3], len(row)) for row in words]
    terms = WeightedTerms(TERMS[np.concatenate(words)], starts_of(words), np.concatenate(weights))
    allowed = [kept[s.store.ids.astype(int)] for s in snapshot.segments]

    def search():
        found = LocalFirstStage(snapshot, allowed, terms, scorer).best(k)
        rows = zip(ids_of(found, snapshot.segments), found["score"].tolist(), strict=True)
        return [list(zip(scores, map(int, ids), strict=False)) for ids, scores in rows]

    pruned = search()
    for prune_at in (0.99, 0.0):
        monkeypatch.setattr(maxscore, "PRUNE_AT", prune_at)
        assert search() == pruned
    monkeypatch.setattr(unpacking, "ROW_SHARE", 2)
    k, depth = DOCS, k
    for best, every, *query in zip(pruned, search(), words, weights, strict=True):
        assert best == every[:depth] and every == sorted(every, reverse=True)
        expected, found = collection.scores(*query, scorer) * kept, np.zeros(DOCS)
        found[[doc for _, doc in every]] = [score for score, _ in every]
        np.testing.assert_allclose(found, expected, rtol=1e-5)


def _random_blends(rng, queries):
    """Per query: its blends, each as its words, their probabilities and its weight."""
    sizes = [rng.integers(1, 9, rng.integers(0, 5)) for _ in range(queries)]
    words = [[np.unique(rng.zipf(1.2, size) % WORDS) for size in row] for row in sizes]
    return [[(x, rng.uniform(0.02, 1, len(x)), rng.choice([0.5, 3])) for x in row] for row in words]


def _with_blends(words, blends):
    flat = [blend for row in blends for blend in row]
    members, probabilities, weights = zip(*flat, strict=True)
    members = Ragged(TERMS[np.concatenate(members)], starts_of(members))
    fields = np.array(weights), members, np.concatenate(probabilities)
    blended = Blends(starts_of(blends), *fields, np.zeros((len(flat), 2), np.int64))
    plain = TERMS[np.concatenate(words)], starts_of(words), np.ones(sum(map(len, words)))
    by_query = Ragged(members.values, members.starts[blended.starts])
    return with_terms(WeightedTerms(*plain, blended), by_query, np.zeros(len(members.values)))


def _all_scores(collection, terms, scorer, k=DOCS):
    segments = collection.snapshot.segments
    allowed = [collection.live[s.store.ids.astype(int)] for s in segments]
    found = LocalFirstStage(collection.snapshot, allowed, terms, scorer).best(k)
    scores = np.zeros((len(found), DOCS))
    for row, ids, hits in zip(scores, ids_of(found, segments), found, strict=True):
        row[list(map(int, ids))] = hits["score"][: len(ids)]
    return scores


@pytest.mark.parametrize("seed", range(4))
def test_a_blend_scores_as_one_term_with_summed_frequencies(collection, seed):
    rng, scorer, live = np.random.default_rng(seed), BM25(1.2, 0.75), collection.live
    words = [np.unique(rng.zipf(1.2, rng.integers(0, 12)) % WORDS) for _ in range(20)]
    blends = _random_blends(rng, len(words))
    found = _all_scores(collection, terms := _with_blends(words, blends), scorer)
    norms = 1.2 * (0.25 + 0.75 * collection.lengths / collection.lengths[live].mean())
    for scores, plain, row in zip(found, words, blends, strict=True):
        expected = collection.scores(plain, 1, scorer)
        for members, p, weight in row:
            tf = collection.counts[:, members] @ p * live
            df = min(np.count_nonzero(collection.counts[live][:, members], axis=0) @ p, live.sum())
            expected += (
                weight * np.log(1 + (live.sum() - df + 0.5) / (df + 0.5)) * tf / (tf + norms)
            )
        np.testing.assert_allclose(scores, expected, rtol=2e-5)
    best = np.sort(_all_scores(collection, terms, scorer, 10))[:, -10:]
    assert (best == np.sort(found)[:, -10:]).all()


@pytest.mark.parametrize("scorer", [BM25(), DFR(), DFR(model="G")])
def test_a_blend_of_one_certain_member_is_that_term(collection, scorer):
    words, none = [np.array([word]) for word in (0, 3, 40, 250)], [np.zeros(0, int)] * 4
    blended = _with_blends(none, [[(x, np.ones(1), 1.0)] for x in words])
    plain = WeightedTerms(TERMS[np.concatenate(words)], starts_of(words), np.ones(4))
    found, expected = (_all_scores(collection, terms, scorer) for terms in (blended, plain))
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_pruning_leaves_documents_unscored(collection):
    """Without this, the test above could pass because nothing is ever pruned."""
    words, snapshot = np.array([0, 1, 2, 4, 5, 150, 200, 250, 290]), collection.snapshot
    terms = WeightedTerms(TERMS[words], np.array([0, len(words)]), np.where(words > 9, 1, 0.5))
    allowed = [np.ones(segment.doc_count, bool) for segment in snapshot.segments]
    stage = LocalFirstStage(snapshot, allowed, terms, BM25())
    entries, scored = stage._lists(unpacked=True).entries[0], []
    lengths, kinds = snapshot.segments[0]._float_lengths, (np.uint32, np.float32, bool, np.uint16)
    for prune_at in (0.6, 0.0):
        scores = np.zeros(len(lengths), np.float32)
        room = Room(scores, *(np.zeros(4096, kind) for kind in kinds))
        scoring = stage._scoring._replace(prune_at=prune_at)
        maxscore.score_segment(scoring, 0, entries, lengths, allowed[0], 1, np.float32(0), room)
        scored.append(np.count_nonzero(scores))
    assert scored[0] < scored[1] / 2


@pytest.mark.parametrize("seed", range(40))
def test_floors_are_reached_by_k(seed):
    rng = np.random.default_rng(seed)
    count, k = rng.choice([1, 255, 257, 5000]), rng.choice([1, 10, 200, 3000])
    keys = rng.permutation(count) * rng.choice([1, 1 << 40]) + 1
    assert np.count_nonzero(keys >= floor_of(keys, k, k)) == min(k, count)
    scores = rng.integers(0, rng.choice([2, 50, 10**6]), count).astype(np.float32) / 7
    allowed = rng.random(count) < rng.choice([0.01, 0.5, 1])
    floor = reached_score(scores, allowed, k, np.empty_like(scores))
    assert floor == 0 or np.count_nonzero(scores[allowed] >= floor) >= k
