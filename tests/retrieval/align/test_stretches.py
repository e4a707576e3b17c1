import numpy as np
import pytest

from lipisearch import Index
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.store import arrayfile
from lipisearch.retrieval.align.stretches import Round, StoredLetters
from lipisearch.retrieval.candidates import TEXT, no_candidates
from lipisearch.text.letters import LINE_START


@pytest.mark.parametrize("located", [False, True])
def test_stretches_are_the_documents_letters(tmp_path, sample_records, monkeypatch, located):
    monkeypatch.setattr(arrayfile, "BLOCK", 64)  # so that each stretch has blocks to load
    index = Index.create(tmp_path / "i")
    index.add(sample_records[:-2])
    index.add(sample_records[-2:])
    segments, rng, found = (
        Snapshot(index.path).segments,
        np.random.default_rng(0),
        no_candidates(3, 9),
    )
    assert len(segments) == 2
    for hit in found[:, :-1].flat:
        hit["segment"] = number = rng.integers(2)
        hit["doc"] = rng.integers(segments[number].doc_count)
        hit["similarities"][TEXT] = rng.integers(2)
    work = Round(np.array([2, 0]), 1, 9)
    letters, bounds = StoredLetters(segments).stretches(work, found, located)
    for hit, fields in zip(found[[2, 0], 1:].flat, bounds.reshape(-1, 2).tolist(), strict=True):
        if hit["doc"] < 0 or (located and not hit["similarities"][TEXT]):
            assert fields == [(0, 0, 0)] * 2
            continue
        segment, doc = segments[hit["segment"]], hit["doc"]
        first, last = segment.letters.letter_starts[doc : doc + 2]
        stored = [*segment.file.copy_of("letters"), LINE_START][first:]
        cuts = 0, segment.letters.title_lengths[doc], last - first
        for (start, end, origin), low, high in zip(fields, cuts, cuts[1:], strict=False):
            assert (
                start - origin == low and list(letters[start : end + 1]) == stored[low : high + 1]
            )
