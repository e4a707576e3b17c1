"""Packing and unpacking, against counting in a dictionary."""

import ctypes
import io
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT, PREFIX
from lipisearch.indexer.store import manifest, unpacking
from lipisearch.indexer.store.arrayfile import ArrayFile, Content, write_arrays
from lipisearch.indexer.store.inverted import InvertedIndex
from lipisearch.indexer.store.postings import DOC_BITS, blocks_of, invert, keys_between, look_up
from lipisearch.indexer.store.probing import probe


def occurrences(rng, docs):
    """Rows of a term and a document. Terms are few or many, near or far, common or rare."""
    pool = rng.integers(
        0, rng.choice([40, 1 << 14, 10 << KIND_SHIFT]), rng.choice([1, 16, 17, 900])
    )
    pool = pool[pool >> KIND_SHIFT != PREFIX]
    count = rng.choice([0, 1, 300, 30_000]) if len(pool) else 0
    terms = pool[rng.zipf(1.3, count) % max(len(pool), 1)]
    rows = np.column_stack([terms, rng.integers(0, docs, count) // rng.choice([1, 1, 50])])
    return np.vstack([rows, rows[:3].repeat(rng.choice([0, 5, 100]), 0)])


def unpacked(lists, docs):
    for entry in lists.entries:
        if entry["is_row"]:
            row = np.frombuffer(ctypes.string_at(int(entry["at"]), docs), np.uint8)
            found = {doc: row[doc] for doc in np.flatnonzero(row)}
        else:
            postings = np.frombuffer(ctypes.string_at(int(entry["at"]), 4 * entry["df"]), "u4")
            found = dict(zip(postings & 0xFFFF, postings >> DOC_BITS, strict=True))
        assert (entry["df"], entry["cf"]) == (len(found), sum(map(int, found.values())))
        yield list(found.items())


@pytest.mark.parametrize("seed", range(60))
def test_postings_come_back_whole(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(unpacking, "_LEAST_ROOM", 128)  # so that it runs out
    docs = int(rng.choice([1, 2, 63, 64, 65, 1000, 65_535, 65_536]))
    rows = occurrences(rng, docs)
    keys = np.sort((rows[:, 0] << DOC_BITS | rows[:, 1]).astype(np.uint64))
    postings = invert(keys, np.zeros(docs, np.int32))
    expected = defaultdict(Counter)
    for term, doc in rows.tolist():
        expected[term][doc] += 1
        if term >> KIND_SHIFT == 0:
            expected[PREFIX << KIND_SHIFT | term >> 12][doc] += 1
    asked = [*expected, *(term + 1 for term in expected), 0, (10 << KIND_SHIFT) - 1]
    digest = write_arrays(file := io.BytesIO(), postings._asdict())
    index = InvertedIndex(ArrayFile(Path("memory"), digest, Content(file.getvalue())))
    for as_rows in (True, False, True):
        terms = rng.choice(asked, 200)
        lists = index.lists(terms, as_rows)
        assert list(unpacked(lists, docs)) == [sorted(expected[x].items()) for x in terms.tolist()]
        assert as_rows or not lists.entries["is_row"].any()


@pytest.mark.parametrize("seed", range(60))
def test_a_probe_finds_each_frequency(seed):
    rng = np.random.default_rng(seed)
    docs = int(rng.choice([1, 2, 63, 64, 65, 1000, 65_535, 65_536]))
    rows = occurrences(rng, docs)
    keys = np.sort((rows[:, 0] << DOC_BITS | rows[:, 1]).astype(np.uint64))
    postings, terms = invert(keys, np.zeros(docs, np.int32)), np.unique(rows[:, 0])
    for found in look_up(postings, terms, blocks_of(postings, terms)[0]).values[-40:]:
        counts = np.bincount(rows[rows[:, 0] == found["term"], 1], minlength=docs)
        some = rng.choice(counts.nonzero()[0], 5), rng.integers(0, docs, rng.choice([1, 300]))
        asked = np.unique([0, docs - 1, *some[0], *some[1]])
        spare, out = np.empty((2, len(asked)), np.int64), np.empty(len(asked), np.uint16)
        probe(postings, tuple(int(found[x]) for x in ("at", "df", "cf")), asked, spare, out)
        assert out.tolist() == counts[asked].tolist()


def test_the_longest_entries_come_back_whole():
    """A huge gap among tiny ones, before a term that has every document and many repeats."""
    docs, terms = 1 << DOC_BITS, np.array([*range(15), (12 << KIND_SHIFT) - 1])
    last = terms[-1] << DOC_BITS | np.arange(docs).repeat(9)
    keys = np.append(terms[:-1] << DOC_BITS, last).astype(np.uint64)
    postings = invert(keys, np.zeros(docs, np.int32))
    assert np.array_equal(keys_between(postings, 0, 1 << 48, np.arange(docs, dtype=np.int32)), keys)


def test_the_postings_of_a_frozen_index_are_read_as_they_were_written():
    folder = Path(__file__).parents[1] / "frozen" / f"format-{manifest.FORMAT}"
    for segment in manifest.Manifest.read(folder).open(folder):
        postings, docs = segment.all_postings(), np.arange(segment.doc_count, dtype=np.int32)
        keys = keys_between(postings, 0, FIELD << KIND_SHIFT, docs)
        assert np.bincount(keys.astype(np.uint16)).tolist() == postings.lengths.tolist()
