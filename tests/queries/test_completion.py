import random

import pytest

from lipisearch.text.tokens import WORD


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("zind", "ज़िंदगी"),
        ("ज़िं", "zindagi"),
        ("baa", "बात"),
        ("bhalob", "ভালোবাসা"),
        ("বৃ", "brishti"),
        ("compu", "computer"),
        ("jhum", "झुमरीतलैया"),
        ("taj", "ताजमहल"),
    ],
)
def test_the_start_of_a_word_finds_it(index_of, typed, word):
    index = index_of(word, "एक दो तीन", "ek dui tin")
    (hit,) = index.search(typed, prefix=True)
    assert (hit.id, hit.highlights) == ("0", [(0, len(word))])


def test_a_finished_word_is_no_prefix(index_of):
    index = index_of("बात")
    assert index.search("baa") == index.search("baa ", prefix=True) == []
    assert index.search('"baa"', prefix=True) == index.search("", prefix=True, list_all=False) == []


def test_the_word_itself_comes_before_longer_ones(index_of):
    assert [hit.id for hit in index_of("dil", "dilbar").search("dil", prefix=True)] == ["0", "1"]


def test_the_start_of_every_line_finds_it(sample_index, sample_records):
    rng, found = random.Random(0), []
    for record in sample_records:
        third = list(WORD.finditer(record["text"]))[2]
        typed = record["text"][: rng.randint(third.start() + 1, third.end())]
        hits = sample_index.search(typed, 3, prefix=True, plain=True)
        found.append(record["id"] in [hit.id for hit in hits])
    assert sum(found) >= 98
