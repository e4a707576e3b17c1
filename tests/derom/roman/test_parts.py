import unicodedata
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipisearch.derom.roman import english
from lipisearch.derom.roman.choosing import likely_spellings
from lipisearch.derom.roman.conventions import convention_of, loosely
from lipisearch.derom.roman.distance import TYPING, nearest
from lipisearch.derom.roman.speller import by_sound
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import plain_native
from lipisearch.text.scripts import script_of

HINDI = convention_of("devanagari")
WORDS = st.from_regex("([कजफमल][ािं]?){1,3}", fullmatch=True)


def allowed(convention, word):
    rows = [convention.spellings[row] for row in convention.choices([word]).rows]
    return {path: "".join(map(list.__getitem__, rows, path))
            for path in product(*(range(len(row)) for row in rows))}  # fmt: skip


def edit_distance(wanted, typed):
    if not wanted or not typed:
        return 4 * len(wanted + typed)
    replaced = TYPING.replaced[ord(wanted[0]), ord(typed[0])]
    rests = (wanted[1:], typed[1:]), (wanted[1:], typed), (wanted, typed[1:])
    return min(cost + edit_distance(*x) for cost, x in zip((replaced, 4, 4), rests, strict=True))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(WORDS, st.text("akmlfz", max_size=4))
def test_nearest_finds_the_least_edit_distance(word, typed):
    romans = Ragged.of_bytes([typed.encode()])
    (distance,), path = nearest(HINDI.choices([word]), np.array([0]), romans, TYPING)
    distances = {x: edit_distance(roman, typed) for x, roman in allowed(HINDI, word).items()}
    assert distance == min(distances.values()) == distances[tuple(path)]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(WORDS)
def test_the_beam_holds_allowed_spellings_with_probabilities(word):
    weights = np.random.default_rng(0).integers(-2, 3, 1000).astype(np.int8)
    found = likely_spellings(HINDI.choices([word]), weights)
    assert set(found.strings()) <= set(allowed(HINDI, word).values())
    assert 0 < np.exp(found.scores).sum() < 1.001


@pytest.mark.parametrize("lang", [x for x in LANGUAGES if x != "ur"])
def test_every_letter_of_a_script_has_a_sound(lang):
    script = LANGUAGES[lang].scripts[0]
    convention = convention_of(script, lang)
    letters = [x for x in map(chr, range(0x900, 0xD80)) if script_of(x) == script]
    letters = [x for x in letters if " LETTER " in unicodedata.name(x, "") and x.isalpha()]
    usual = [plain_native(x).translate(convention.stand_ins) for x in letters]
    romans = by_sound(convention, np.zeros(1, np.int8), usual)
    assert {x for x, roman in zip(letters, romans, strict=True) if not roman} <= {"ॽ", "ৼ"}


@pytest.mark.parametrize(
    ("native", "roman", "fits"),
    [
        ("डॉक्टर", "doctor", True),
        ("स्टेशन", "station", True),
        ("लाइट", "light", True),
        ("टैक्सी", "taxi", True),
        ("लखनऊ", "lucknow", False),  # no aspirate
        ("रुत", "ruth", False),  # one too many
        ("ऑफिसें", "office", False),
        ("टेबल", "tablecloth", False),
    ],
)
def test_a_loan_has_the_words_sounds(native, roman, fits):
    assert (english.distances(HINDI, [native], [roman])[0] <= english.MAX_DISTANCE) == fits


@pytest.mark.parametrize(
    ("word", "letters"),
    [("बीबीसी", "bbc"), ("एसएमएस", "sms"), ("एसी", "ac"), ("पी", ""), ("बीबीन", "")],
)
def test_acronyms(word, letters):
    assert english.acronym(HINDI.sounds([word])[0]) == letters


def test_conventions_do_not_count_as_sounds():
    assert loosely("bhaalo") == loosely("valo") != loosely("balo")
