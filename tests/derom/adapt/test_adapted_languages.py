"""Adapting, and word lists, in the languages that have the smaller models."""

import pytest

from lipisearch import Deromanizer, LipisearchError, adapt, deromanize

# A made-up name in each, which the models would not read so.
NAMES = {
    "gu": "ઝૂમ્રિકૂ",
    "kn": "ಝೂಮ್ರಿಕೂ",
    "ml": "ഝൂമ്രിക്കൂ",
    "mr": "झूम्रिकू",
    "pa": "ਝੂੰਮਰਿਕੂ",
    "ta": "ஜூம்றிக்கூ",
    "te": "ఝూమ్రికూ",
    "ur": "ژومرقو",
}


@pytest.mark.parametrize("lang", NAMES)
def test_a_word_list_overrides_the_models(lang):
    assert deromanize("jumriku", lang) != NAMES[lang]
    assert Deromanizer(lang, words={"jumriku": NAMES[lang]}).deromanize(["jumriku"]) == [
        NAMES[lang]
    ]


@pytest.mark.parametrize("lang", ["ta", "ur"])
def test_adapted_models_know_a_pair(tmp_path, lang):
    (pairs := tmp_path / "pairs.tsv").write_text(f"jumriku\t{NAMES[lang]}\n", encoding="utf-8")
    adapt([pairs], lang, tmp_path / "m")
    model = Deromanizer(lang, tmp_path / "m")
    assert model.deromanize(["jumriku"], keep_english=False) == [NAMES[lang]]


def test_a_list_in_another_script_is_refused(tmp_path):
    (pairs := tmp_path / "pairs.tsv").write_text(f"jumriku\t{NAMES['te']}\n", encoding="utf-8")
    with pytest.raises(LipisearchError, match="no Roman spelling with a word in Kannada script"):
        adapt([pairs], "kn", tmp_path / "m")
