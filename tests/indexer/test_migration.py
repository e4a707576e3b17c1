"""Indexes that released versions wrote open whole, with the results of a fresh build."""

import json
import os
import shutil
from pathlib import Path

import pytest

from lipisearch import Index, LipisearchError, check_index, index_files, index_info, reindex
from lipisearch.indexer.analysis import analyzer
from lipisearch.indexer.store import builder, manifest

FROZEN = Path(__file__).parent / "frozen"
FORMATS = sorted(path.name for path in FROZEN.glob("format-*"))
HINDI = [
    {"id": "007", "title": "चाँद की रात", "text": "छत पर अकेले बैठे हैं", "year": 1961},
    {"id": "c", "text": "where the river bends"},
]
BENGALI = {"id": "b", "title": "Brishti", "text": "amar janalay brishti pore", "tags": ["rain"]}
QUERIES = ["chand ki raat", "বৃষ্টি পড়ে", "river", "replaced"]


@pytest.fixture(params=FORMATS)
def old(request, tmp_path, monkeypatch):
    """An index that this version takes for another's, even if it is of the current format."""
    monkeypatch.setattr(analyzer, "VERSION", -1)
    return Path(shutil.copytree(FROZEN / request.param, tmp_path / "old"))


def contents(folder):
    return {p.name: p.read_bytes() for p in folder.iterdir() if p.name != manifest.LOCK_FILE}


def assert_whole(index, tmp_path):
    fresh = Index.create(tmp_path / "fresh")
    fresh.add(HINDI, lang="hi")
    fresh.add([BENGALI], lang="bn")
    found, expected = (
        [[(h.id, h.score, h.lang, h.document) for h in hits] for hits in i.search_many(QUERIES)]
        for i in (index, fresh)
    )
    assert found == expected
    assert [hits[0][0] if hits else None for hits in found] == ["007", "b", "c", None]
    assert len(index) == 3


def test_opening_migrates_once(old, tmp_path):
    before = contents(old)
    assert_whole(Index.open(old), tmp_path)
    after = contents(old)
    assert before.keys() & after.keys() == {manifest.FILE}
    Index.open(old)
    assert contents(old) == after


def test_adding_migrates_in_the_same_commit(old, tmp_path):
    (tmp_path / "new.jsonl").write_text(json.dumps(HINDI[1]))
    index_files([tmp_path / "new.jsonl"], old)
    assert manifest.Manifest.read(old).is_current()
    assert_whole(Index.open(old), tmp_path)


def test_info_changes_nothing_and_reindex_migrates(old, tmp_path):
    before = contents(old)
    assert (index_info(old).current, index_info(old).documents) == (False, 3)
    assert contents(old) == before
    assert reindex(old) == check_index(old) == 3 and index_info(old).current
    assert_whole(Index.open(old), tmp_path)


def test_format_1_cannot_pass_a_check():
    with pytest.raises(LipisearchError, match="has no checksums; `lipisearch reindex"):
        check_index(FROZEN / "format-1")


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_opens_whole_as_this_version_finds_it(name, tmp_path):
    assert_whole(Index.open(shutil.copytree(FROZEN / name, tmp_path / "old")), tmp_path)


def test_old_metadata_becomes_searchable(old):
    index = Index.open(old)
    assert [[hit.id for hit in hits] for hits in index.search_many(["1961", "tags:rain"])] == [
        ["007"],
        ["b"],
    ]


def test_tamil_and_urdu_documents_of_release_0_4_0_become_searchable(tmp_path):
    """That release knew neither script, and stored Hindi as their language."""
    index = Index.open(shutil.copytree(FROZEN / "tamil-and-urdu", tmp_path / "old"))
    fresh = Index.create(tmp_path / "fresh")
    fresh.add(index.get(id) for id in ("ta", "ur", "hi"))
    queries = ["kulir kaatru", "khamosh parinde", "ख़ामोश परिंदे", "poet:kavitha", "akele baithe hain"]
    found, expected = (
        [[(h.id, h.lang, h.script, h.score) for h in hits] for hits in i.search_many(queries)]
        for i in (index, fresh)
    )
    assert found == expected
    tamil, urdu = ("ta", "ta", "tamil"), ("ur", "ur", "arabic")
    best = [tamil, urdu, urdu, tamil, ("hi", "hi", "devanagari")]
    assert [hits[0][:3] for hits in found] == best


def test_the_types_that_a_user_has_set_survive(tmp_path, monkeypatch):
    monkeypatch.setattr(analyzer, "VERSION", -1)
    index = Index.open(shutil.copytree(FROZEN / "format-5", tmp_path / "old"))
    assert [(x.name, x.type) for x in index.fields() if x.chosen] == [("tags", "code")]


def test_the_current_format_is_frozen():
    assert check_index(FROZEN / f"format-{manifest.FORMAT}") == 3


def test_a_read_only_index_is_searched_and_left_alone(old, tmp_path, monkeypatch, caplog):
    before, access = contents(old), os.access
    # Permission bits do not stop root.
    monkeypatch.setattr(os, "access", lambda path, *a, **k: path != old and access(path, *a, **k))
    assert_whole(Index.open(old), tmp_path)
    assert contents(old) == before and f"lipisearch reindex --index {old}" in caplog.text


def test_a_failed_migration_changes_nothing(old, monkeypatch):
    before, write = contents(old), builder.SegmentBuilder.write

    def fail(self, path):
        write(self, path)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(builder.SegmentBuilder, "write", fail)
    with pytest.raises(LipisearchError, match="No space"):
        Index.open(old)
    assert contents(old) == before
