import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from lipisearch import BM25, DFR, Index, LipisearchError, index_files
from lipisearch.indexer import builder, manifest


def results(index, queries, **options):
    found = index.search_many(queries, 20, **options)
    return [[(hit.id, hit.score, hit.snippet) for hit in hits] for hits in found]


def files(path):
    return sorted(p.relative_to(path) for p in path.rglob("*"))


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_adding_and_replacing_scores_as_one_build(
    seed, index_of, sample_records, sample_queries
):
    rng = random.Random(seed)
    index, current = index_of(), {}
    for _ in range(5):
        records = [{**rng.choice(sample_records), "id": str(i)} for i in rng.sample(range(150), 60)]
        index.add(records)
        current |= {record["id"]: record for record in records}
    fresh = index_of(*current.values())
    assert len(index) == len(current)
    assert all(index.get(key) == record for key, record in current.items())
    for options in ({}, {"scorer": DFR(), "align": False}, {"scorer": BM25(), "align": False}):
        assert results(index, sample_queries, **options) == results(
            fresh, sample_queries, **options
        )


def test_a_build_past_the_memory_bound_writes_several_segments(
    monkeypatch, index_of, sample_index, sample_records, sample_queries
):
    monkeypatch.setattr(builder, "MAX_BYTES", 30_000)
    monkeypatch.setattr(builder, "BATCH_CHARACTERS", 500)
    index = index_of(*sample_records)
    assert len(manifest.Manifest.read(index.path).segments) > 3
    assert results(index, sample_queries) == results(sample_index, sample_queries)
    with pytest.raises(LipisearchError, match=r"record 101: the id .* an earlier document"):
        index.add([*sample_records, sample_records[0]])


def test_adding_one_by_one_keeps_segments_few(
    index_of, sample_index, sample_records, sample_queries
):
    index = index_of()
    for record in sample_records:
        index.add([{**record, "text": "बदलेगा"}])
        index.add([record])
    assert len(list(index.path.glob("segment-*"))) < 20
    assert results(index, sample_queries) == results(sample_index, sample_queries)


def test_merging_keeps_a_named_language(index_of):
    index = index_of()
    for n in range(8):
        index.add([{"id": str(n), "text": "tumhari aankhen"}], lang="bn")
    assert len(list(index.path.glob("segment-*"))) == 1
    assert [hit.lang for hit in index.search("tumhari aankhen")] == ["bn"] * 8


@pytest.mark.parametrize("share", [0, 0.3, 0.95])
def test_a_truncated_segment_is_refused(index_of, share):
    (path,) = index_of("गीत").path.glob("segment-*")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(LipisearchError, match="missing or damaged"):
        Index.open(path.parent)


def test_more_documents_than_a_segment_can_number(index_of):
    index = index_of(*(f"{n}" for n in range(66_000)))
    assert len(index) == 66_000
    assert [index.search(str(n))[0].id for n in (0, 65_535, 65_999)] == ["0", "65535", "65999"]


def test_the_original_is_stored_untouched(index_of):
    record = {"id": "007", "text": "গা\u09dcি\r\n\u200d", "tags": ["x", 1], "year": None}
    index = Index.open(index_of(record).path)
    assert index.get("007") == index.search("gari")[0].document == record
    assert index.get("7") is None


def test_a_failed_add_changes_nothing(monkeypatch, index_of):
    monkeypatch.setattr(builder, "MAX_DOCS", 1)
    index = index_of("पहला गीत")
    before = files(index.path)
    with pytest.raises(LipisearchError, match='record 3: no "text"'):
        index.add([{"id": "0", "text": "दूसरा"}, {"id": "1", "text": "तीसरा"}, {"id": "2"}])
    assert files(index.path) == before
    assert Index.open(index.path).get("0")["text"] == "पहला गीत"


def test_an_id_given_twice_is_refused(index_of):
    with pytest.raises(LipisearchError, match="record 2: the id 'a' is also that of record 1"):
        index_of({"id": "a", "text": "ami tomar"}, {"id": "a", "text": "आमि"})
    with pytest.raises(LipisearchError, match="record 2: the id 'a' is also that of record 1"):
        index_of({"id": "a", "text": "आमि"}, {"id": "a", "text": "ami tomar"})


def test_a_reader_keeps_its_commit_and_replaced_segments_go(index_of):
    reader = index_of("पुराना गीत")
    Index.open(reader.path).add([{"id": "0", "text": "नया गीत"}])
    assert len(list(reader.path.glob("segment-*"))) == 1
    assert reader.search("geet")[0].snippet == "पुराना गीत"
    assert Index.open(reader.path).search("geet")[0].snippet == "नया गीत"


def test_writers_at_once_lose_nothing(tmp_path):
    for n in range(6):
        (tmp_path / f"{n}.txt").write_text("geet")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: index_files([tmp_path / f"{n}.txt"], tmp_path / "i"), range(6)))
    assert len(Index.open(tmp_path / "i")) == 6


def test_an_index_inside_its_source_folder_is_not_read(tmp_path):
    (tmp_path / "a.txt").write_text("geet")
    assert [index_files([tmp_path], tmp_path / "i") for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "index format 99"),
        ({"segments": {"segment-gone": []}}, "missing or damaged"),
        ({"surprise": 1}, "damaged"),
    ],
)
def test_an_index_that_cannot_be_read_rightly_is_refused(index_of, change, message):
    folder = index_of("गीत").path
    path = folder / manifest.FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    before = files(folder)
    with pytest.raises(LipisearchError, match=message):
        Index.open(folder)
    with pytest.raises(LipisearchError, match=message):
        index_files([], folder)
    assert files(folder) == before


def test_create_refuses_an_index_and_a_folder_in_use(index_of, tmp_path):
    with pytest.raises(LipisearchError, match="already an index"):
        Index.create(index_of().path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LipisearchError, match="not an index"):
        Index.create(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
