import pickle

import pytest

from lipisearch import DFR, LipisearchError, reciprocal_rank_fusion, weighted_fusion


def obvious(lists, gain):
    ids = {hit.id for hits in lists for hit in hits}
    gains = [{hit.id: gain(n, hits, hit) for hit in hits} for n, hits in enumerate(lists)]
    return sorted(((sum(x.get(id, 0) for x in gains), id) for id in ids), reverse=True)


def test_fusion_equals_the_obvious_version(sample_index, sample_queries):
    weights = [1, 0.5, 3, 0]
    for query, other in zip(sample_queries, sample_queries[::-1], strict=True):
        lists = [sample_index.search(query), [], sample_index.search(other, 3)]
        lists.append(sample_index.search(query, 20, scorer=DFR(), align=False))
        by_rank = obvious(lists, lambda n, hits, hit: 1 / (5 + hits.index(hit) + 1))
        by_score = obvious(lists, lambda n, hits, hit: weights[n] * (hit.score / hits[0].score))
        assert [(x.score, x.id) for x in reciprocal_rank_fusion(lists, 5)] == by_rank
        assert [(x.score, x.id) for x in weighted_fusion(lists, weights)] == by_score


def test_hits_of_two_indexes_are_fused_by_id_and_stay_as_they_were(index_of):
    lists = [index_of(*texts).search("raat") for texts in (["काली रात"], ["raat", "raat gayi"])]
    before = lists[0][0].score, dict(lists[0][0].parts)
    best, other = pickle.loads(pickle.dumps(reciprocal_rank_fusion(lists)))
    assert (best.snippet, best.parts) == ("काली रात", {"list 1": 1 / 61, "list 2": 1 / 61})
    assert (other.snippet, other.score) == ("raat gayi", 1 / 62)
    assert (lists[0][0].score, lists[0][0].parts) == before


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, float("nan")]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(LipisearchError, match="weight"):
        weighted_fusion([[], []], weights)
