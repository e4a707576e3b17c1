import random
from functools import cache
from itertools import product

import numpy as np
import pytest

from lipisearch.retrieval.names import distance as costs
from lipisearch.retrieval.names.lookup import NameIndex

SINGERS = {
    "Rafi": 30,
    "Mohd. Rafi": 1,
    "Mohammed Aziz": 9,
    "Kishor": 5,
    "Kishore Kumar": 2,
    "Kumar": 1,
    "Kumar Sanu": 8,
    "Raj Kumar": 3,
    "Rajkumari": 3,
    "R. D. Burman": 4,
    "S D Burman": 4,
    "A.R. Rahman": 2,
    "Rajinder Krishan": 2,
    "কাজী নজরুল ইসলাম": 2,
    "?": 1,
}
FILMS = {
    "Aandhi": 1,
    "Anaadi": 1,
    "Dil": 9,
    "Dil Se": 2,
    "Amar": 8,
    "Amir": 1,
    "Amar Prem": 1,
    "No. 44": 1,
    "Dream Girl": 1,
}


def matching(names, text):
    texts = list(names)
    return {texts[i] for i in NameIndex(texts, np.array(list(names.values()), int)).matching(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rafi", {"Rafi", "Mohd. Rafi"}),
        ("mohammed rafi", {"Rafi", "Mohd. Rafi"}),
        ("rafi mohammad", {"Rafi", "Mohd. Rafi"}),
        ("मोहम्मद रफ़ी", {"Rafi", "Mohd. Rafi"}),
        ("kishore kumar", {"Kishor", "Kishore Kumar"}),
        ("kumar sanu", {"Kumar Sanu"}),
        ("rajkumar", {"Raj Kumar"}),
        ("rd burman", {"R. D. Burman"}),
        ("आर डी बर्मन", {"R. D. Burman"}),
        ("burman", {"R. D. Burman", "S D Burman"}),
        ("AR Rehman", {"A.R. Rahman"}),
        ("ए आर रहमान", {"A.R. Rahman"}),
        ("rajendra krishan", {"Rajinder Krishan"}),
        ("nojrul", {"কাজী নজরুল ইসলাম"}),
        ("mukesh", set()),
        ("?", set()),
        ("mukesh " * 500, set()),
    ],
)
def test_people(text, expected):
    assert matching(SINGERS, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dil se", {"Dil Se"}),
        ("andhi", {"Aandhi"}),
        ("amar amar", set()),
        ("amar prem", {"Amar Prem"}),
        ("amar", {"Amar", "Amar Prem"}),
        ("no 44", {"No. 44"}),
        ("no 45", set()),
        ("ड्रीम गर्ल", {"Dream Girl"}),
    ],
)
def test_a_title_is_not_short_for_a_longer_one(text, expected):
    assert matching(FILMS, text) == expected


def test_no_names():
    assert matching({}, "rafi") == set()


def test_every_name_matches_itself_and_each_of_its_words():
    rng = random.Random(0)
    syllables = [c + v for c in [*"bdgklmnprstv", "sh", "ch"] for v in ("a", "i", "u", "aa", "")]

    def word():
        return "".join(rng.choices(syllables, k=rng.randint(1, 4)))

    names = sorted({" ".join(word() for _ in range(rng.randint(1, 20))) for _ in range(200)})
    index = NameIndex(names, np.ones(len(names), int))
    for i, name in enumerate(names):
        assert i in index.matching(name)
        assert i in index.matching(rng.choice(name.split()))


def obvious_distance(first, second):
    @cache
    def between(i, j):
        ways = [between(i - 1, j) + costs._gap(first, i - 1)] if i else []
        ways += [between(i, j - 1) + costs._gap(second, j - 1)] if j else []
        if i and j:
            emphasis = max(costs._emphasis(first, i - 1), costs._emphasis(second, j - 1))
            changed = costs.SUBSTITUTIONS[first[i - 1], second[j - 1]] * emphasis
            ways.append(between(i - 1, j - 1) + changed)
        return min(ways, default=0)

    return between(len(first), len(second))


def test_distance_equals_the_recursion():
    rng, spare = random.Random(0), np.empty((4, 20), np.float32)
    for _ in range(600):
        a, b = (
            np.uint8([*rng.choices(b"aeiobvnrdk_.QW* ", k=rng.randint(1, 9)), 32]) for _ in "ab"
        )
        expected = obvious_distance(a, b)
        costs.prepare(b, spare)
        assert costs.least_distance(costs.sound_set(a), costs.sound_set(b)) <= expected
        assert costs.distance(a, b, 99.0, spare) == pytest.approx(expected, abs=1e-4)
        assert (costs.distance(a, b, 2.001, spare) <= 2.001) == (expected <= 2.001)


def test_the_lower_bound_holds_for_every_change_of_one_sound():
    sounds = [b"", *(bytes([x]) for x in b"aeiou_.bcdfghjklmnprstvyBDGJK")]
    for old, new in product(sounds, sounds):
        a, b = (np.uint8(list(b"oa" + x + b"ao ")) for x in (old, new))
        assert costs.least_distance(costs.sound_set(a), costs.sound_set(b)) <= obvious_distance(
            a, b
        )


@pytest.mark.parametrize(
    "names",
    [
        ["Dhoom", "Dhoom 2", "Dhoom 3"],
        ["Rocky II", "Rocky III"],
        ["Funk", "Punk"],
        ["Amit Kumar", "Amita Kumar"],
        ["Austen", "Austin"],
        ["Pixel 8", "Pixel 8a"],
        ["1 kg", "1.5 kg", "5 kg"],
    ],
)
def test_the_last_of_these_names_means_only_itself(names):
    assert matching(dict.fromkeys(names, 1), names[-1]) == {names[-1]}
    assert matching(dict.fromkeys(names[-2:], 1), names[-2]) == {names[-2]}


IN_OTHER_SCRIPTS = {
    "Ilaiyaraaja": "இளையராஜா",
    "Kannadasan": "கண்ணதாசன்",
    "Mohan": "மோகன்",
    "Krishnamurthy": "கிருஷ்ணமூர்த்தி",
    "Azhagappan": "அழகப்பன்",
    "Yesudas": "യേശുദാസ്",
    "Balasubrahmanyam": "బాలసుబ్రహ్మణ్యం",
    "Rajkumar": "ರಾಜ್‌ಕುಮಾರ್",
    "Gurdas Maan": "ਗੁਰਦਾਸ ਮਾਨ",
    "Narsinh": "નરસિંહ",
    "Mirza Ghalib": "مرزا غالب",
    "Faiz Ahmed Faiz": "فیض احمد فیض",
    "Parveen Shakir": "پروین شاکر",
    "Yuvraj Singh": "یوراج سنگھ",
    "गुलज़ार": "گلزار",
    "गणेश": "கணேஷ்",
}


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_is_found_in_any_script(order):
    sought, stored = [list(IN_OTHER_SCRIPTS), list(IN_OTHER_SCRIPTS.values())][::order]
    index = NameIndex(stored, np.ones(len(stored), int))
    assert [[stored[i] for i in index.matching(name)] for name in sought] == [[x] for x in stored]
