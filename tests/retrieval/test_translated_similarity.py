"""The similarity of hits that match in translation."""

import pytest

TEXTS = {
    "both": "युद्ध में राजा की मृत्यु हो गई",
    "king": "राजा ने एक किला बनवाया",
    "years": "कई वर्षों से मेला लगता है",
    "apart": "सुहानी सुबह आई और रात बीती",
}


@pytest.fixture(scope="module")
def translated(index_of):
    return index_of(*({"id": id, "text": text} for id, text in TEXTS.items()))


def test_similarity_is_the_fraction_of_the_words_that_a_hit_has(translated):
    both, king = translated.search("king death")[:2]
    assert (both.id, king.id) == ("both", "king")
    assert both.similarity > 0.95 and 0.3 < king.similarity < 0.7


def test_min_similarity_keeps_translations(translated):
    found = translated.search("king death", min_similarity=0.8)
    assert [hit.id for hit in found] == ["both"] and found.total == 1 and found.is_close


def test_scattered_words_without_a_translation_gain_no_similarity(translated):
    assert translated.search("suhani beeti subah raat")[0].similarity < 0.8
