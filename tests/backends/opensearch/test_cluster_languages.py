"""All ten languages on a real cluster, beside a folder with the same documents."""

import json
from pathlib import Path

import pytest

from lipisearch import Index, index_files
from lipisearch.cli.demo import COLLECTIONS
from lipisearch.queries.topics import read_topics

FILES = [x / "docs.jsonl" for x in COLLECTIONS]
TOPICS = read_topics(COLLECTIONS[1] / "topics.tsv")


@pytest.fixture(scope="module")
def both(node, tmp_path_factory):
    index_files(FILES, url := f"{node}/languages", shards=2, replicas=0)
    index_files(FILES, folder := tmp_path_factory.mktemp("languages"))
    return Index.open(url), Index.open(folder)


def ids(index, query, k=50):
    return {hit.id for hit in index.search(query, k)}


def test_languages_and_scripts_are_detected_and_counted_alike(both):
    remote, local = both
    assert remote.summary() == local.summary() and len(remote.summary().languages) == 11


@pytest.mark.parametrize("qid", TOPICS)
def test_a_topic_has_the_same_best_hit_and_highlights(both, qid):
    remote, local = (index.search(TOPICS[qid], 1)[0] for index in both)
    assert remote.id[:2] == qid[:2]
    assert (remote.id, remote.snippet) == (local.id, local.snippet)
    assert remote.highlights == local.highlights != []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("script:arabic", "ur-verse-01 ur-post-01"),
        ("lang:ta kind:verse", "ta-verse-01 ta-verse-02"),
        ("lang:marathi script:devanagari", "mr-verse-01 mr-post-01"),
        ('"چائے کی دو پیالیاں"', "ur-verse-01 ur-verse-02 ur-verse-03"),
        ('"pind de pippal" -script:roman', "pa-verse-01"),
        ("singer:thooral", "ta-verse-01 ta-verse-02"),
    ],
)
def test_filters_and_phrases(both, query, expected):
    assert [ids(index, query) for index in both] == [set(expected.split())] * 2


def test_copies_and_views_across_scripts(both):
    remote, local = both
    best = remote.search(TOPICS["ur-1"], collapse=True)[0]
    assert {x.script for x in (best, *best.copies)} == {"arabic", "devanagari", "roman"}
    for id, script in (("ur-verse-01", "roman"), ("ta-verse-02", "native")):
        assert remote.view(id, script) == local.view(id, script)


def test_tamil_and_urdu_become_searchable_when_format_1_migrates(url, frozen, tmp_path):
    stored = json.loads((Path(__file__).parent / "frozen/format-1-scripts.json").read_bytes())
    (fresh := Index.create(tmp_path)).add(
        json.loads(x["record"]) for x in stored["documents"].values()
    )
    migrated = Index.open(frozen(url, "1-scripts"))
    assert migrated.summary() == fresh.summary()
    for query, id in {
        "jannal oram mazhai": "ta",
        "khidki mein chiragh": "ur",
        "rain": "ta",
    }.items():
        assert id in ids(migrated, query, 2)
    assert [ids(migrated, f"lang:{code}") for code in ("ta", "ur")] == [{"ta"}, {"ur"}]
