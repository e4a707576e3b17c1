"""Candidates: the records that the stages of a search fill in, one for each document found.

A batch's candidates are one array, indexed by query and then by rank, and usually called `found`.
"""

from itertools import islice

import numpy as np

from lipisearch.indexer.store.segment import Segment, encoded_ids, id_table
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.retrieval.ordering import rank_keys, room_to_sort
from lipisearch.retrieval.top_k import address_in, key_of, score_of

PARTS = ("terms", "alignment", "title", "names", "spelling", "copy")
TERMS_PART, ALIGNMENT_PART, TITLE_PART, NAMES_PART, SPELLING_PART, COPY_PART = range(len(PARTS))
TITLE, TEXT, NAMES = range(3)
"""What may explain a query: the title or the text, each with the names; or the names alone."""
CANDIDATE = np.dtype(
    [
        ("segment", np.int32),
        ("doc", np.int32),  # -1 if no document has this rank
        ("score", np.float32),  # trec_eval uses float32 too, and so sees the same ties
        # The fraction of the query's words, weighted by idf, that the document has:
        ("word_coverage", np.float32),  # in any spelling or inflection
        ("spelling_coverage", np.float32),  # exactly as typed
        ("variant_coverage", np.float32),  # native words only, unweighted, in any variant spelling
        ("names", np.int64),  # a bit for each of the query's names that the document has
        ("name_weight", np.float32),  # the mean weight of the fields whose names explain words
        ("row", np.int32),  # of the query's analysis, in the document's language
        ("window", np.int32, 2),  # the letters of a long text to align with; zeros for all
        # The best match that alignment found for `TITLE`, `TEXT` and `NAMES`:
        ("similarities", np.float32, 3),  # 1 if it explains exactly the query, 0 if none of it
        ("words", np.uint8, (3, 2)),  # the first and the end of the query's words that a span has
        ("spans", np.int32, (2, 2)),  # a span's start and end among the document's letters
        ("title_coverage", np.float32),  # the fraction of the title that the span takes up
        ("native_coverage", np.float32),  # of the query's native words, letter for letter in a span
        ("parts", np.float32, len(PARTS)),  # what the final score is the sum of
        ("script", np.uint8),  # the index in `SCRIPTS`; alignment sets it if a passage has not
        ("ends_inside", np.bool_),  # whether a span ends inside a word
        ("is_rescored", np.bool_),  # whether it ranked within the depth, and so may get bonuses
    ],
    align=True,
)


def no_candidates(queries: int, ranks: int) -> Array:
    found = np.zeros((queries, ranks), CANDIDATE)
    found["doc"] = -1
    return found


def joined(*parts: Array) -> Array:
    """Join each query's rows. NumPy copies plain bytes faster than records."""
    return np.hstack([np.ascontiguousarray(x).view(np.uint8) for x in parts]).view(CANDIDATE)


def ids_of(found: Array, segments: list[Segment]) -> list[list[str]]:
    """The ids of each query's candidates, which must be `ranked`."""
    filled = found["doc"] >= 0
    encoded = encoded_ids(segments, found["segment"][filled], found["doc"][filled])
    ids = map(bytes.decode, encoded.tolist())
    return [list(islice(ids, size)) for size in filled.sum(1).tolist()]


def ranked(found: Array, segments: list[Segment], k: int) -> Array:
    """The best `k` of each row, in order."""
    return _ranked(found, id_table(segments), k)


@kernel
def candidates_of(keys: Array) -> Array:
    found = np.zeros(keys.shape, CANDIDATE)
    for query in range(len(found)):
        for rank in range(keys.shape[1]):
            set_key(found[query, rank], keys[query, rank])
    return found


@inline
def set_key(hit: np.void, key: int) -> None:
    segment, doc = address_in(key)
    hit["segment"], hit["doc"], hit["score"] = segment, doc if key else -1, score_of(key)


@kernel
def keys_of(found: Array) -> Array:
    keys = np.zeros(found.shape, np.int64)
    for query in range(len(found)):
        for rank in range(found.shape[1]):
            hit = found[query, rank]
            if hit.doc >= 0:
                keys[query, rank] = max(key_of(hit.score, hit.segment, hit.doc), 1)
    return keys


@kernel
def _ranked(found: Array, ids: Array, k: int) -> Array:
    keys, room = keys_of(found), room_to_sort(found.shape[1])
    best = np.empty((len(found), min(k, found.shape[1])), found.dtype)
    for query in range(len(best)):
        rank_keys(keys[query], ids, 0, k, room)
        for rank in range(best.shape[1]):
            best[query, rank] = found[query, room[0, rank]]
    return best
