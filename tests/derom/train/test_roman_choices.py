import numpy as np

from lipisearch.derom.roman.conventions import convention_of
from lipisearch.derom.roman.speller import by_sound
from lipisearch.derom.train.roman.choosing import fit_choices

HINDI = convention_of("devanagari")


def test_choices_are_learned_from_spellings_outside_the_convention():
    assert by_sound(HINDI, np.zeros(1, np.int8), ["चलता"]) == ["chalata"]
    pairs = {("chaltaa", "चलता"): 9.0, ("boltaa", "बोलता"): 9.0, ("miltaa", "मिलता"): 9.0}
    assert by_sound(HINDI, fit_choices(HINDI, pairs), ["जलता"]) == ["jalta"]


def test_one_typist_who_drops_a_vowel_outweighs_two_who_write_it():
    pairs = {("chalta", "चलता"): 3.0, ("chalata", "चलता"): 6.0}
    assert by_sound(HINDI, fit_choices(HINDI, pairs), ["चलता"]) == ["chalta"]
