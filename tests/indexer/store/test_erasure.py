"""Deleting, replacing and merging, against a fresh build of the documents that are left."""

import random

import pytest

from lipisearch import DamagedIndex, Index, check_index, reindex
from lipisearch.indexer import writer
from lipisearch.indexer.analysis import cutting
from lipisearch.indexer.store import arrayfile, rewriting
from lipisearch.indexer.store.manifest import Manifest


def segments(index):
    return Manifest.read(index.path).open(index.path)


def contents(index):
    return [path.read_bytes() for path in index.path.glob("segment-*")]


def random_record(rng, samples, id):
    text = rng.choice([rng.choice(samples)["text"], "", "la " * rng.choice([3, 9, 400])])
    fields = {"year": rng.randrange(3), f"rare {id}": "x", "sizes": [0.5, -2], "tag": f"t {id}"}
    metadata = dict(rng.sample(sorted(fields.items()), rng.randrange(4)))
    return {"id": id, "title": rng.choice(samples)["title"] * bool(text), "text": text} | metadata


@pytest.mark.parametrize("seed", range(25))
def test_a_rewritten_segment_is_the_file_of_a_fresh_build(
    seed, index_of, sample_records, tmp_path, monkeypatch
):
    rng = random.Random(seed)
    monkeypatch.setattr(rewriting, "CHUNK_WORDS", rng.choice([1, 50, 1 << 15]))
    monkeypatch.setattr(arrayfile, "BLOCK", rng.choice([64, 1024, 1 << 14]))
    monkeypatch.setattr(cutting, "LONG_TEXT", rng.choice([100, 1000, 8000]))
    monkeypatch.setattr(cutting, "STRIDE", 40)
    monkeypatch.setattr(cutting, "OVERLAP", 10)
    ids = [f"{n}{'ई' * rng.randrange(9)}" for n in range(rng.choice([2, 9, 65, 130]))]
    records = {id: random_record(rng, sample_records, id) for id in rng.sample(ids, len(ids))}
    index, parts = index_of(), rng.choice([1, 1, 2, 7])
    for part in range(parts):
        index.add(list(records.values())[part::parts])
    stored = [id.decode() for segment in segments(index) for id in segment.store.ids]
    gone = rng.sample(range(len(ids)), rng.choice([0, 1, len(ids) // 2, len(ids) - 1]))
    rewriting.rewrite(segments(index), tmp_path / "new", gone)
    fresh = index_of(*(records[id] for doc, id in enumerate(stored) if doc not in gone))
    assert [(tmp_path / "new").read_bytes()] == contents(fresh)


SECRET = {"id": "the-secret-id", "text": "kuchh gupt baatein", "secret field": 8675309.25}


def test_a_deleted_document_is_in_no_file(index_of, sample_records):
    index = index_of(*sample_records, SECRET)
    reader = Index.open(index.path)
    assert index.delete([SECRET["id"]]) == 1
    assert not any(b"secret" in path.read_bytes() for path in index.path.iterdir())
    assert contents(index) == contents(index_of(*sample_records))
    assert reader.get(SECRET["id"]) == SECRET


def test_the_old_version_of_a_replaced_document_is_in_no_file(index_of, sample_records):
    index, new = index_of(*sample_records, SECRET), {"id": SECRET["id"], "text": "naya geet"}
    index.add([new])
    assert sorted(contents(index)) == sorted(
        contents(index_of(*sample_records)) + contents(index_of(new))
    )


def test_deleting_and_merging_analyze_nothing(index_of, monkeypatch):
    index, analyzed, analyze = index_of(), [], writer.analyze

    def noting(analyzer, documents):
        analyzed.extend(document.id for document in documents)
        return analyze(analyzer, documents)

    monkeypatch.setattr(writer, "analyze", noting)
    for id in "abcdefgh":
        index.add([{"id": id, "text": "tumhari aankhen"}])
    index.delete(["c"])
    assert analyzed == list("abcdefgh")
    assert [segment.doc_count for segment in segments(index)] == [7]


@pytest.mark.parametrize("array", ["stream", "letters", "records", "value_numbers", "scripts"])
def test_a_damaged_segment_is_not_rewritten(array, index_of, sample_records, monkeypatch):
    monkeypatch.setattr(arrayfile, "BLOCK", 64)
    index = index_of(*sample_records, SECRET)
    (segment,) = segments(index)
    damaged = bytearray(segment.file.path.read_bytes())
    damaged[segment.file.block_offsets[segment.file.span(array)[0] // 64] + 3] ^= 1
    segment.file.path.write_bytes(damaged)
    with pytest.raises(DamagedIndex, match="reindex --skip-bad"):
        index.delete([SECRET["id"]])
    assert contents(index) == [damaged]
    reindex(index.path)
    index.delete([SECRET["id"]])
    assert check_index(index.path) == len(sample_records)
