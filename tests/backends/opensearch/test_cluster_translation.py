"""Words that are searched by several terms at once, on a real cluster and in a folder."""

import pytest

from lipisearch import Index
from lipisearch.queries.synonyms import Synonyms

SYNONYMS = Synonyms([["glider", "पतंग", "कनकौआ", "गुड्डी"], ["tint", "नीली"]])
TEXTS = {
    "common": "छत पर पतंग",
    "rare": "छत पर कनकौआ",
    "three synonyms": "पतंग कनकौआ गुड्डी",
    "both words": "छत नीली पतंग",
    "people": "शहर की जनसंख्या",
    **{f"other {n}": f"छत {'पतंग' if n < 8 else 'चाय'} लाल" for n in range(30)},
}


@pytest.fixture
def both(url, tmp_path):
    indexes = Index.create(url, shards=2), Index.create(tmp_path / "index")
    for index in indexes:
        index.add({"id": id, "text": text} for id, text in TEXTS.items())
    return indexes


def scores(index, query):
    return {hit.id: hit.score for hit in index.search(query, 50, synonyms=SYNONYMS, align=False)}


def test_a_rare_synonym_counts_as_a_common_one_does(both):
    ours, theirs = (scores(index, "glider") for index in both)
    assert ours.keys() == theirs.keys() and len(ours) == 12
    assert ours["rare"] / ours["common"] == pytest.approx(1, rel=0.1)
    assert ours == pytest.approx(theirs, rel=0.2)


def test_synonyms_of_one_word_do_not_pass_for_two_words(both):
    for index in both:
        found = scores(index, "tint glider")
        assert max(found, key=found.get) == "both words" and "three synonyms" in found


def test_a_translation_is_found_counted_and_highlighted(both):
    ours, theirs = (index.search("shahar ki population") for index in both)
    assert ours[0].id == "people" and ours.total == theirs.total == 1
    assert ours[0].highlights == theirs[0].highlights and len(ours[0].highlights) == 3
    assert [hit.id for hit in both[0].search("population")] == ["people"]
    assert not both[0].search("population", translate=False)
