"""Phrases, exclusions and filters."""

import random
from functools import partial

import numpy as np
import pytest

from lipisearch.backends.local import first_stage
from lipisearch.backends.local.scope import LocalScope
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.filter import phrases, rare_languages
from lipisearch.text.tokens import WORD

SONGS = [
    {
        "id": "a",
        "title": "दिल की बात",
        "text": "रात भर जागे",
        "year": 1961,
        "singer": "Mohammed Rafi",
    },
    {
        "id": "b",
        "title": "Raat",
        "text": "dil ki baat suno",
        "year": "1969",
        "singer": ["Lata", "Rafi"],
    },
    {"id": "c", "text": "बात दिल की है, रात की नहीं", "year": "1940s", "Singer": "मोहम्मद रफ़ी"},
    {"id": "d", "text": "দিল কি বাত, এই রাত", "year": 1970.0, "info": {"Music Director": "Salil"}},
    {"id": "e", "text": "the night we talked about the heart", "year": None, "rating": 4.5},
    {"id": "f", "text": "вечерний звон", "year": [1827, 1965], "live": True},
]


@pytest.fixture
def found(index_of):
    index = index_of(*SONGS[:3])
    index.add(SONGS[3:])
    search = partial(index.search, translate=False)  # or dil would find the English heart
    return lambda query, **options: "".join(sorted(h.id for h in search(query, **options)))


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ('"dil ki baat"', "abd"),
        ('"दिल की बात"', "abd"),
        ('"baat dil"', "c"),
        ('"baat raat"', ""),
        ('"dil baat"', ""),
        ('"il ki"', ""),
        ('"dilki baat" suno', "abd"),
        ('"talked about"', "e"),
        ('"about talked"', ""),
        ('"вечерний звон"', "f"),
        ('"звон вечерний"', ""),
        ("title:dil", "a"),
        ("title:रात", "b"),
        ('title:"ki baat" jaage', "a"),
        ("raat -title:raat", "acd"),
        ("dil -suno", "acd"),
        ("dil -सुनो -jaage", "cd"),
        ('raat -"dil ki baat"', "c"),
        ("-dil", "ef"),
        ("year:1960..1969", "abf"),
        ("dil year:1960..1969", "ab"),
        ("year:1969..", "bd"),
        ("year:..1960", "f"),
        ("year:1900..1950", ""),
        ("year:1940s..1950s", ""),
        ("year:1940s", "c"),
        ("year:1970", "d"),
        ("year:१९६१", "a"),
        ("rating:4", ""),
        ("rating:4.5", "e"),
        ("singer:rafi", "abc"),
        ("singer:रफ़ी", "abc"),
        ('singer:"rafi mohammed"', "abc"),
        ("SINGER:LATA singer:rafi", "b"),
        ("dil -singer:lata", "acd"),
        ("singer:salil", ""),
        ("info.music_director:salil", "d"),
        ("live:true", "f"),
        ("script:roman", "be"),
        ("dil script:Latin", "b"),
        ("script:devanagari", "ac"),
        ("script:bengali", "d"),
        ("lang:hi", "abc"),
        ("lang:bengali", "d"),
        ("lang:en", "e"),
        ("night year:1961", ""),
        ("film:dil", "abcd"),
    ],
)
def test_what_passes(found, query, ids):
    assert found(query) == ids


def test_plain_queries_have_no_syntax(found):
    assert found('"baat dil" -suno', plain=True) == found("baat dil suno") == "abcd"


def test_conditions_hold_without_alignment(found):
    assert found('"dil ki baat" year:..1969', align=False) == "ab"


def test_a_phrase_may_be_split_or_joined(index_of):
    index = index_of("तुमको देखा", "tum ko dekha", "तुम ही को देखा")
    for query in ('"tumko dekha"', '"तुम को देखा"'):
        assert {hit.id for hit in index.search(query)} == {"0", "1"}


def test_english_words_are_matched_by_spelling(index_of):
    index = index_of("the sheep is in the field", "the ship is in the harbour")
    assert [hit.id for hit in index.search('"the ship"')] == ["1"]
    assert [hit.id for hit in index.search("the -ship")] == ["0"]


def test_a_documents_own_language_field_overrules_detection(index_of):
    index = index_of({"id": "a", "text": "दिल", "lang": "Marathi"}, {"id": "b", "text": "दिल"})
    assert [[h.id for h in index.search(q)] for q in ("lang:marathi", "lang:hi")] == [["a"], ["b"]]


def test_a_field_goes_with_its_last_document(index_of):
    index = index_of({"id": "a", "text": "raat", "mood": "sad"}, "dil")
    assert index.search("mood:dil") == []
    index.add([{"id": "a", "text": "raat"}])
    assert [hit.id for hit in index.search("mood:dil")] == ["1"]


def test_a_filter_reaches_past_the_candidates_and_keeps_their_order(index_of):
    index = index_of(
        *({"id": f"{n:04}", "text": "दिल " + "और " * (n // 9), "n": n} for n in range(900))
    )
    order = [hit.id for hit in index.search("dil", 900)]
    assert [hit.id for hit in index.search("dil n:880..", 50)] == [x for x in order if x >= "0880"]
    assert len(index.search('"dil aur"', 900)) == 891


def test_every_run_of_a_documents_words_is_a_phrase_of_it(sample_index, sample_records):
    rng = random.Random(0)
    for record in sample_records:
        words = WORD.findall(record["text"])
        start = rng.randrange(len(words))
        phrase = " ".join(words[start : start + rng.randint(1, 6)])
        having, others = (
            {h.id for h in sample_index.search(f'{m}"{phrase}"', 999)} for m in ("", "-")
        )
        assert record["id"] in having
        assert len(having | others) == len(having) + len(others) == len(sample_records)


@pytest.mark.parametrize("seed", range(4))
def test_reading_only_some_documents_for_a_phrase_changes_nothing(index_of, seed, monkeypatch):
    """The syllables are few and alike, so that consonants double within and across words."""
    rng, syllables = random.Random(seed), ["क", "ख", "कं", "क्", "का", "त", "थि", "न", "ह", "म", "७"]
    syllables += ["ई", "को", "में"] * (seed % 2)
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(40)]
    texts = [" ".join(rng.choices(words, k=12)) for _ in range(400)]
    index = index_of(*texts[:300])
    index.add({"id": f"b{n}", "text": text} for n, text in enumerate(texts[300:]))
    queries = []
    for text in texts[:25]:
        first, *phrase = text.split()[: rng.randint(2, 5)]
        queries += [f'{first} {minus}"{" ".join(phrase)}"' for minus in ("", "-")]

    def search():
        found = index.search_many(queries, 3, align=False) + index.search_many(queries, 20)
        return [[(hit.id, hit.score) for hit in hits] for hits in found]

    lazy = search()
    monkeypatch.setattr(first_stage, "_DEEPER", 10**6)
    monkeypatch.setattr(phrases.PhraseMatcher, "_clauses", lambda *_: [])
    assert sum(map(bool, lazy)) > 90 and lazy == search()


def test_skeletons_rule_documents_out_unread(sample_index):
    scope = LocalScope(sample_index._snapshot, Query("", (Phrase("chand ki raat hai"),)))
    assert 0 < scope.pending.count < 10


@pytest.mark.parametrize("phrase", ["dil hai", "दिल है"])
def test_grams_rule_documents_out_where_a_phrase_has_few_consonants(sample_index, phrase):
    scope = LocalScope(sample_index._snapshot, Query("", (Phrase(phrase),)))
    assert scope.pending.count < len(sample_index) / 4


@pytest.mark.parametrize("end", ["", " 😭" * 30, " 0123456789" * 9])
def test_a_phrase_too_short_for_a_gram_is_found_at_the_end_of_a_text(index_of, end):
    index = index_of(f"को मे{end}", f"आज रात को मे{end}", "मे को", lang="hi")
    assert sorted(hit.id for hit in index.search('"को मे"')) == ["0", "1"]


STRAYS = {
    "bn": ["amar janalay brishti pore", "দিল কি বাত, এই রাত"],
    "ta": ["kulir kaatru veesum raat", "குளிர் காற்று வீசும்"],
    "te": ["nuvvu naaku nachavu dil se"],
    "mr": ["माझ्या मनाची रात", "mazya manachi baat"],
    "ur": ["چاند کی رات ہے"],
}


@pytest.mark.parametrize("seed", range(3))
def test_shortcuts_for_rare_languages_and_single_words_change_nothing(
    index_of, sample_records, seed, monkeypatch
):
    rng, texts = random.Random(seed), [x["text"] for x in sample_records[:40]]
    strays = [text for own in STRAYS.values() for text in own]
    index = index_of(*texts, "where the ship and the sheep meet")
    for lang, own in STRAYS.items():
        index.add([{"id": f"{lang}{n}", "text": text} for n, text in enumerate(own)], lang=lang)
    others = ["kulir katru", "कुलिर काट्रु", "dil ki bat", "चाँद की रात", "मनाची", "sheep", "दिल से"]
    queries = []
    for text in rng.choices(strays + others, k=40) + rng.choices(texts, k=15):
        words = WORD.findall(text)
        phrase = " ".join(words[rng.randrange(len(words)) :][: rng.randint(1, 3)])
        queries += [f'raat {minus}"{phrase}"' for minus in ("", "-")]

    def search():
        return [[(hit.id, hit.score) for hit in index.search(query, 50)] for query in queries]

    monkeypatch.setattr(rare_languages, "LARGEST_SHARE", 0.1)
    found = search()
    index.add([{"id": "x", "text": "x"}])  # a new snapshot counts its languages again
    index.delete(["x"])
    monkeypatch.setattr(rare_languages, "LARGEST_SHARE", 0)
    monkeypatch.setattr(
        phrases.PhraseMatcher, "surely_having", lambda _, x, __: np.zeros(x.doc_count, bool)
    )
    assert found == search()
    assert sum(id[:2] in STRAYS for hits in found[::2] for id, _ in hits) > 15


def test_a_rare_language_is_read_only_if_a_document_of_it_may_match(index_of, monkeypatch):
    index = index_of(*(f"चाँद की रात {n}" for n in range(200)), lang="hi")
    index.add([{"id": "te", "text": "nuvvu naaku nachavu"}], lang="te")
    read, options = [], phrases._read
    monkeypatch.setattr(phrases, "_read", lambda *x: read.append(x[1]) or options(*x))
    assert len(index.search('"चाँद की रात"')) == len(index.search("चाँद -barish")) == 10
    assert len(set(read)) == 1
    assert [hit.id for hit in index.search('"nuvvu naaku"')] == ["te"] and len(set(read)) == 2
