"""Searching across languages with the bundled tables, and questions inside pleas."""

import subprocess
import sys

import numpy as np
import pytest

from lipisearch import DFR, Index, Settings
from lipisearch.derom import modelfiles, translations
from lipisearch.queries.analysis import analyze
from lipisearch.queries.translation import subject
from lipisearch.retrieval.readings_in_hits import readings_in_hits
from lipisearch.text.languages import LANGUAGES

HINDI = {
    "people": "इस नगर की जनसंख्या पिछले दशक में बहुत बढ़ी।",
    "river": "नगर के पास से एक चौड़ी नदी बहती है।",
    "king": "युद्ध के बाद राजा की मौत हो गई और उसका बेटा गद्दी पर बैठा।",
    "shower": "आज शाम तेज़ बारिश हुई",
    "night": "बीती जाए रैन सुहानी",
    "gives": "वे सबको दान देते थे",
    "plea": "भाई कोई बता दो, जल्दी मदद करो यार, धन्यवाद",
    "seven": "किले में सात दरवाज़े हैं",
    "five": "किले में पाँच दरवाज़े हैं",
}
BENGALI = {
    "people": "এই শহরের জনসংখ্যা গত দশকে অনেক বেড়েছে।",
    "river": "শহরের পাশ দিয়ে একটি চওড়া নদী বয়ে গেছে।",
    "twice": "দলটি দুইবার ট্রফি জিতেছে",
    "thrice": "দলটি বহু বার ট্রফি জিতেছে",
}
ENGLISH = {
    "people": "The population of this town grew quickly in the last decade.",
    "river": "A wide river flows past the town.",
    "king": "The king died after the war, and his son took the throne.",
}


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    made = {}
    for name, docs in (("hi", HINDI), ("bn", BENGALI), ("en", ENGLISH)):
        made[name] = Index.create(tmp_path_factory.mktemp(name))
        made[name].add({"id": id, "text": text} for id, text in docs.items())
    return made


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("documents", "query", "expected", "word"),
    [
        ("hi", "population kitni thi", "people", "जनसंख्या"),
        ("hi", "death", "king", "मौत"),
        ("hi", "rivers", "river", "नदी"),
        ("hi", "Who came to the throne when the war was over?", "king", "युद्ध"),
        ("bn", "population koto chilo", "people", "জনসংখ্যা"),
        ("bn", "wide river", "river", "নদী"),
        ("en", "जनसंख्या", "people", "population"),
        ("en", "নদী", "river", "river"),
        ("en", "yuddh ke baad kya hua", "king", "war"),
        ("en", "ekhane jonosonkhya koto", "people", "population"),
    ],
)
def test_a_word_finds_and_highlights_its_translation(indexes, documents, query, expected, word):
    index = indexes[documents]
    for scorer in (None, DFR()):
        best = index.search(query, scorer=scorer)[0]
        assert best.id == expected and word in marked(best)
    assert all(word not in marked(hit) for hit in index.search(query, translate=False))


def test_a_word_in_a_line_is_still_a_sound(indexes):
    assert indexes["hi"].search("beeti jaye rain suhani")[0].id == "night"
    assert {hit.id for hit in indexes["hi"].search("rain")[:2]} == {"night", "shower"}
    quoted = indexes["hi"].search('"rain"')
    assert [hit.id for hit in quoted] == ["night"]


def test_numbers_find_their_names(indexes):
    assert indexes["hi"].search("kile me 7 darwaze")[0].id == "seven"
    assert indexes["hi"].search("kile me 5 darwaze")[0].id == "five"
    best = indexes["bn"].search("2 bar")
    assert "দুইবার" in marked(next(hit for hit in best if hit.id == "twice"))


def test_a_question_finds_native_synonyms(indexes):
    question, index = "उस समय किसकी मृत्यु का समाचार आया था", indexes["hi"]
    assert "मौत" in marked(index.search(question)[0])
    without = index.search(question, settings=Settings(native_synonym_weight=0))
    assert all("मौत" not in marked(hit) for hit in without)


def test_a_plea_does_not_outrank_the_subject(indexes):
    index = indexes["hi"]
    query = "bhai koi bata sakta hai nagar ki population kitni thi jaldi madad karo yaar"
    assert index.search(query)[0].id == "people"
    assert index.search(query, settings=Settings(topic_power=0))[0].id == "plea"
    weights = {word.text: word.weight for word in index.explain(query).words}
    assert weights["population"] > 0.9 and max(weights["bhai"], weights["yaar"]) < 0.3


def test_translations_are_explained_and_are_among_the_readings_in_hits(indexes):
    index, query = indexes["hi"], "raja ki death"
    explanation = index.explain(query)
    raja, _, death = explanation.words
    assert {"मृत्यु", "मौत"} <= death.translations.keys() and not raja.translations
    assert list(death.translations.values()) == sorted(death.translations.values(), reverse=True)
    assert "मौत" in readings_in_hits(explanation, index.search(query))[2]
    assert not any(word.translations for word in index.explain(query, translate=False).words)


def test_an_index_of_all_languages_answers_in_all(tmp_path):
    index, sides = Index.create(tmp_path), {"hi": HINDI, "bn": BENGALI, "en": ENGLISH}
    index.add({"id": f"{x}-{id}", "text": text} for x in sides for id, text in sides[x].items())
    found = {hit.id for hit in index.search("wide river", k=3)}
    assert found == {"hi-river", "bn-river", "en-river"}


def test_a_query_is_read_alike_in_any_batch(indexes):
    queries = [
        "",
        "rain",
        "chand ki raat",
        "2 bar",
        "???",
        "what was the population of the town",
        "北京",
    ]
    for index in indexes.values():
        together = [[(x.id, x.score) for x in hits] for hits in index.search_many(queries)]
        assert together == [[(x.id, x.score) for x in index.search_many([q])[0]] for q in queries]


def test_a_line_of_a_song_has_no_blend_and_reads_no_table(indexes):
    batch = analyze(["beeti jaye suhani raat", "बीती जाए रैन"], indexes["hi"]._snapshot, Settings())
    assert not len(batch.terms.blends.weights)
    program = (
        "import sys; sys.addaudithook(lambda event, args: event == 'open' and print(args[0]))\n"
        "from lipisearch import Index; Index(sys.argv[1]).search('beeti jaye suhani')[0].snippet"
    )
    opened = subprocess.check_output([sys.executable, "-c", program, indexes["hi"].path], text=True)
    assert "common.npz" in opened and "usage.npz" not in opened and "english.npz" not in opened


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_table_is_small(lang):
    files = list((modelfiles.BUNDLED / lang / translations.FOLDER).iterdir())
    most = 1_500_000 if lang in ("hi", "bn") else 600_000
    assert most / 3 < sum(path.stat().st_size for path in files) < most


@pytest.mark.parametrize("seed", range(10))
def test_topic_weights_follow_the_sum_over_all_runs(seed):
    rng = np.random.default_rng(seed)
    count, most = rng.integers(1, 30), subject.MOST_EVIDENCE
    chattiness, in_subject, found = rng.normal(0, 3, count), np.zeros(count), np.empty(count)
    nats = (chattiness - subject.SUBJECT_LEAD).clip(-most, most)
    talk = np.exp(nats - nats.clip(-subject.WEAK_EVIDENCE, subject.WEAK_EVIDENCE) / 2)
    cut = min(count / subject.EVEN_WORDS, 1) ** subject.LENGTH_POWER
    for first in range(count):
        for end in range(first + 1, count + 1):
            cuts = (first > 0) + int(end < count)
            in_subject[first:end] += talk[:first].prod() * talk[end:].prod() * cut**cuts
    subject.topic_weights(chattiness, found)
    sureness, least = in_subject / in_subject.max() / subject.SURE_ENOUGH, subject.LEAST_WEIGHT
    np.testing.assert_allclose(
        found, least + (1 - least) * sureness.clip(max=1) ** subject.FALL_POWER
    )


def test_a_very_long_plea_has_finite_weights():
    found = np.empty(5000)
    subject.topic_weights(np.full(len(found), 4.0), found)
    assert (found >= subject.LEAST_WEIGHT).all() and found.max() == 1


def test_a_rare_word_inside_a_plea_counts_for_less(indexes):
    query = "didi homework hai mujhe nahi pata tum batao na nagar ki population kitni thi"
    weights = {word.text: word.weight for word in indexes["hi"].explain(query).words}
    assert weights["homework"] < 0.5 and weights["population"] == 1


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("rain", "भारी वर्षा हुई", "इस वर्ष मेला लगा"),
        ("bird", "एक पक्षी उड़ा", "उसका पक्ष सुनो"),
        ("officer", "नया अधिकारी आया", "यह मेरा अधिकार है"),
    ],
)
def test_a_translation_does_not_find_another_word_with_its_stem(tmp_path, query, wanted, other):
    index = Index.create(tmp_path)
    index.add([{"id": "wanted", "text": wanted}, {"id": "other", "text": other}])
    assert [hit.id for hit in index.search(query)] == ["wanted"]


def test_a_word_that_is_listed_apart_has_its_own_translations():
    rain, years = map(dict, translations.load_translations("hi").to_english(["वर्षा", "वर्षों"]))
    assert "rain" in rain and not {"year", "years"} & rain.keys()
    assert {"year", "years"} & years.keys() and "rain" not in years


def test_an_unlikely_reading_of_a_name_is_not_marked(tmp_path):
    index = Index.create(tmp_path)
    index.add([{"id": "year", "text": "कई वर्षों से नगर की जनसंख्या बढ़ रही है"}])
    (hit,) = index.search("bhai koi batao warsaw ki population kitni thi please help")
    assert "जनसंख्या" in marked(hit) and "वर्षों" not in marked(hit)


def test_a_joined_number_stands_for_both_words(tmp_path):
    index = Index.create(tmp_path)
    index.add([{"id": "two", "text": "দুই কোটি"}, {"id": "twice", "text": "দিনে দুইবার ওষুধ খেতে হবে"}])
    found = index.search("2 bar")
    assert found[0].id == "twice" and found.total == 1 and found.is_close
