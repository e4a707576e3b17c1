"""Saving the documents of a damaged index, and naming those that are lost."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from lipisearch import DamagedIndex, Index, check_index, index_files, reindex
from lipisearch.indexer.store import arrayfile, manifest, openfile
from lipisearch.indexer.store.manifest import Manifest

FROZEN = Path(__file__).parent / "frozen"


@pytest.fixture
def index(index_of, sample_records, monkeypatch):
    """Its blocks are small, so that each array has several."""
    monkeypatch.setattr(arrayfile, "BLOCK", 512)
    return index_of(*sample_records, lang="bn")


def only_segment(index):
    (segment,) = Manifest.read(index.path).open(index.path)
    return segment


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def flip(path, place, mask=4):
    overwrite(path, place, bytes([path.read_bytes()[place] ^ mask]))


def documents(folder):
    return {x.id: (x.stored, x.lang, x.file_digest) for x in Index.open(folder).documents()}


def salvaged(folder):
    """The documents after `reindex --skip-bad`, and its messages."""
    errors = []
    assert reindex(folder, on_bad=errors.append) == check_index(folder)
    return documents(folder), list(map(str, errors))


def test_one_destroyed_record_costs_only_itself(index):
    before, path = documents(index.path), only_segment(index).file.path
    overwrite(path, path.read_bytes().index(b'{"id": "hi-verse-01"') + 40, b"xyz")
    damaged = path.read_bytes()
    assert Index.open(index.path).get("hi-verse-02")["id"] == "hi-verse-02"
    with pytest.raises(DamagedIndex, match="altered in the record of 'hi-verse-01'"):
        Index.open(index.path).get("hi-verse-01")
    with pytest.raises(DamagedIndex, match=r"'hi-verse-01' is destroyed.*reindex --skip-bad"):
        reindex(index.path)
    assert [x.read_bytes() for x in index.path.glob("segment-*")] == [damaged]
    del before["hi-verse-01"]
    assert salvaged(index.path) == (before, [f"{path}: the document 'hi-verse-01' is destroyed"])


@pytest.mark.parametrize("name", ["records", "record_starts", "ids", "langs", "stream"])
def test_a_flipped_bit_costs_nothing(name, index):
    before, file = documents(index.path), only_segment(index).file
    flip(file.path, file.block_offsets[sum(file.span(name)) // 2 // arrayfile.BLOCK] + 9)
    assert reindex(index.path) == len(before)
    assert documents(index.path) == before


@pytest.mark.parametrize("seed", range(30))
def test_only_records_that_are_hit_are_lost_and_all_are_accounted_for(seed, index):
    rng, before, segment = random.Random(seed), documents(index.path), only_segment(index)
    path, size, (first, _) = (
        segment.file.path,
        segment.file.source.size,
        segment.file.span("records"),
    )
    starts, ids = (first + segment.store.record_starts).tolist(), sorted(before)
    whole = path.read_bytes()
    for _ in range(rng.choice([1, 3])):
        place = rng.choice([rng.randrange(size), rng.randrange(first, size), size - 2000])
        overwrite(path, place, rng.choice([bytes, rng.randbytes])(rng.choice([5, 300, 4096])))
    if rng.random() < 0.3:
        os.truncate(path, rng.randrange(first, size))
    damaged = path.read_bytes()
    spans = zip(ids, map(slice, starts, starts[1:]), strict=True)
    lost = [id for id, span in spans if whole[span] != damaged[span]]
    after, errors = salvaged(index.path)
    assert after == {id: before[id] for id in ids if id not in lost}
    if errors != [f"{path}: the document {id!r} is destroyed" for id in lost]:
        (error,) = errors
        assert f"{len(lost)} of its 100 documents are lost with their ids" in error


def test_a_record_that_is_lost_with_its_id_is_placed_between_its_neighbours(index_of):
    file = only_segment(index := index_of("ek", "do", "teen", "chaar")).file
    overwrite(file.path, file.path.read_bytes().index(b"teen"), b"????")
    os.truncate(file.path, file.span("records")[1])
    after, (error,) = salvaged(index.path)
    assert list(after) == ["0", "1", "3"] and "between '1' and '3'" in error


def test_an_object_inside_a_destroyed_record_is_no_document(index_of):
    index = index_of("ek", {"id": "outer", "text": "abcd", "part": {"id": "inner", "text": "x"}})
    path = only_segment(index).file.path
    overwrite(path, path.read_bytes().index(b"abcd"), b"\0\0")
    assert list(salvaged(index.path)[0]) == ["0"]


def test_sectors_that_the_disk_cannot_read_cost_only_their_records(index, monkeypatch):
    segment, read = only_segment(index), openfile.OpenFile.read
    sector = sum(segment.file.span("records")) // 2 // 4096 * 4096
    starts = segment.file.span("records")[0] + segment.store.record_starts
    hit = (starts[:-1] < sector + 4096) & (starts[1:] > sector)

    def failing(file, start, end):
        if file.is_at(segment.file.path) and start < sector + 4096 and end > sector:
            raise OSError(5, "Input/output error")
        return read(file, start, end)

    monkeypatch.setattr(openfile.OpenFile, "read", failing)
    with pytest.raises(DamagedIndex, match="Input/output error"):
        check_index(index.path)
    assert sorted(salvaged(index.path)[0]) == [x.decode() for x in segment.store.ids[~hit]]


def test_a_missing_segment_costs_only_its_documents(index):
    path = only_segment(index).file.path
    index.add([{"id": "new", "text": "naya geet"}])
    path.unlink()
    after, errors = salvaged(index.path)
    assert list(after) == ["new"]
    assert errors == [f"{path}: 100 of its 100 documents are lost with their ids"]


@pytest.mark.parametrize("kept_bytes", [None, 0, 60])
def test_an_index_is_rebuilt_without_its_manifest(kept_bytes, index, caplog):
    reindex(index.path, preset="plain")
    index.add([{"id": "hi-verse-01", "text": "naya geet"}])
    index.delete(["hi-verse-02"])
    before, path = documents(index.path), index.path / manifest.FILE
    path.unlink() if kept_bytes is None else os.truncate(path, kept_bytes)
    files = set(index.path.iterdir())
    for attempt in (Index.open, check_index, reindex, lambda folder: index_files([], folder)):
        with pytest.raises(DamagedIndex, match=r"lipisearch\.json.*reindex --skip-bad"):
            attempt(index.path)
    assert set(index.path.iterdir()) == files
    assert salvaged(index.path) == (before, [])
    preset = "plain" if kept_bytes else "default"
    assert Index.open(index.path).preset == preset and f"taken to be {preset}" in caplog.text


def test_segments_that_are_newer_than_their_manifest_are_kept_and_used(index, caplog):
    """A plain copy that is made during a commit can have the old manifest and the new segment."""
    outdated = (index.path / manifest.FILE).read_bytes()
    index.delete(["hi-verse-02"])
    before = documents(index.path)
    (index.path / manifest.FILE).write_bytes(outdated)
    for attempt in (reindex, lambda folder: index_files([], folder)):
        with pytest.raises(DamagedIndex, match="missing"):
            attempt(index.path)
    assert salvaged(index.path) == (before, [])
    assert "with 100 documents. The manifest may be outdated" in caplog.text


def test_an_interrupted_repair_leaves_the_damaged_files(index, monkeypatch):
    (index.path / manifest.FILE).unlink()
    files = set(index.path.iterdir())

    def fail(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(manifest, "commit", fail)
    with pytest.raises(KeyboardInterrupt):
        reindex(index.path, on_bad=print)
    assert set(index.path.iterdir()) == files


@pytest.mark.parametrize("place", [0, 11, 40, 200, -5])
def test_a_flipped_bit_in_the_manifest_costs_nothing(place, index_of):
    folder = index_of("ek", "do").path
    path = folder / manifest.FILE
    flip(path, place % path.stat().st_size, 2)
    with pytest.raises(DamagedIndex):
        Index.open(folder)
    assert reindex(folder) == 2


def damaged_copy(name, tmp_path, word):
    """An index of an older format, and the file and the place where a record has this word."""
    folder = Path(shutil.copytree(FROZEN / name, tmp_path / name))
    (path,) = (path for path in folder.glob("segment-*") if word in path.read_bytes())
    return folder, path, path.read_bytes().index(word)


@pytest.mark.parametrize("name", ["format-2", "format-3"])
def test_an_older_index_with_a_flipped_bit_opens_whole(name, tmp_path):
    folder, path, place = damaged_copy(name, tmp_path, b"river")
    flip(path, place)
    assert documents(folder) == documents(shutil.copytree(FROZEN / name, tmp_path / "whole"))


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_an_older_index_keeps_the_neighbours_of_a_destroyed_record(name, tmp_path, caplog):
    folder, path, place = damaged_copy(name, tmp_path, b"river")
    overwrite(path, place, bytes(5))
    with pytest.raises(DamagedIndex, match="reindex --skip-bad"):
        Index.open(folder)
    after, errors = salvaged(folder)
    assert sorted(after) == ["007", "b"] and json.loads(after["b"][0])["title"] == "Brishti"
    if name != "format-1":
        assert errors == [f"{path}: the document 'c' is destroyed"]
        assert "may be altered in '007'. These are kept" in caplog.text
