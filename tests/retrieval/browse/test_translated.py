"""Closeness and totals of hits that match in translation."""

import pytest

TEXTS = {
    "both": "युद्ध में राजा की मृत्यु हो गई",
    "king": "राजा ने एक किला बनवाया",
    "warsaw": "वारसॉ पोलैंड का नगर है",
    "years": "कई वर्षों से मेला लगता है",
}


@pytest.fixture(scope="module")
def translated(index_of):
    return index_of(*({"id": id, "text": text} for id, text in TEXTS.items()))


def test_a_short_mixed_query_with_all_its_words_is_close(translated):
    assert translated.search("raja ki death").is_close
    assert not translated.search("raja ki population aur economy").is_close


def test_the_total_leaves_out_unlikely_readings_of_a_name(translated):
    assert translated.search("warsaw").total == 1
