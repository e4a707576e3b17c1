import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipisearch import LipisearchError, Romanizer, deromanize, romanize
from lipisearch.derom import modelfiles
from lipisearch.derom.langid.detector import trained_languages
from lipisearch.text.scripts import SCRIPTS


def needs_models(*codes):
    trained = all((modelfiles.BUNDLED / code / "roman-choices.npz").exists() for code in codes)
    return pytest.mark.skipif(not trained, reason=f"no models for {codes}")


@pytest.mark.parametrize(
    ("native", "roman"),
    [
        ("कमल कहाँ", "kamal kahan"),
        ("धड़कन", "dhadkan"),
        ("ध\u095cकन", "dhadkan"),
        ("আমার গান", "amar gan"),
        ("रक्\u200dषा", "raksha"),
        ("  घर,\tHome १९४२ ১৯৪২।\r\n", "  ghar,\tHome 1942 1942.\r\n"),
        # No sound is lost or added.
        ("ख़ुदा सीने लखनऊ", "khuda seene lakhnau"),
        ("ভোরের ভীরু মেঘ", "bhorer bhiru megh"),
        # Only the vowels that are sounded are written.
        ("तुमने ज़िंदगी धड़कनें", "tumne zindagi dhadkanen"),
        ("গেল মন গন্ধ", "gelo mon gondho"),
        # These sound like English words or letters, and are none.
        ("पी सीटी में पे चीज़ मान", "pi seeti mein pe cheez maan"),
        ("এল এস বুকের কোল", "elo eso buker kol"),
        # These are.
        ("डॉक्टर स्कूलों बीजेपी", "doctor schoolon BJP"),
        ("স্কুল স্টেশনে", "school station-e"),
    ],
)
def test_romanize(native, roman):
    assert romanize(native) == roman


def test_an_ending_is_heard_after_a_loan():
    assert romanize("অফিসে") in ("ofise", "office-e")


def test_loans_can_be_spelled_by_sound():
    assert romanize("डॉक्टर बीजेपी", english=False) == "doktar beejepi"


@pytest.mark.parametrize(
    ("native", "roman"),
    [
        ("ନଦୀ ପାଣି ୧୨।", "nadi pani 12."),  # Odia has no models
        ("মোৰ ঘৰ", "mor ghor"),  # nor has Assamese
        ("നാട് അവൻ ൧൨", "naadu avan 12"),
        ("నది మనసు ౧౨", "nadi manasu 12"),
        ("ನದಿ ಮನೆ ೧೨", "nadi mane 12"),
        ("மழை நிலா ௧௨", "mazhai nilaa 12"),
        ("ਅੱਖ ਪਿੰਡ ੧੨", "akkh pind 12"),
        ("પાણી ઘર ૧૨", "pani ghar 12"),
        ("رات، آگ؟ ۱۲ ٤٢۔\u200f", "raat, aag? 12 42."),
    ],
)
def test_other_scripts(native, roman):
    assert romanize(native) == roman


@needs_models("ur")
def test_urdu_gets_its_unwritten_vowels_from_any_keyboard():
    assert romanize("دل کتاب كتاب دلِ محبت") == "dil kitab kitab dil-e mohabbat"


@needs_models("mr")
def test_devanagari_is_hindi_or_marathi():
    hindi, marathi, both = "यह ज्ञान की बात है", "हे ज्ञान माझ्या गावात आहे", "ज्ञान"
    assert "gyaan" in romanize(hindi) and "dnyaan" in romanize(marathi)
    assert (romanize(both, "hi"), romanize(both, "mr")) == ("gyaan", "dnyaan")
    for around, spelled in (hindi, "gyaan"), (marathi, "dnyaan"):
        assert Romanizer().romanize_lines([both, around, "", around, both])[::4] == [spelled] * 2


def test_a_language_leaves_other_scripts_their_own():
    assert romanize("घर ঘর", "bn") == "ghar ghor"


@pytest.mark.parametrize("kept", ["🙂 мир 北京", "https://example.com/घर", "ऽ", ""], ids=len)
def test_all_else_stays(kept):
    assert romanize(f"घर {kept}") == f"ghar {kept}"


def test_a_word_of_any_length():
    assert romanize("लाला" * 5000) == "lala" * 5000


def spellings(letters, romans):
    return dict(zip(letters, romans.split(), strict=True))


HINDI = spellings(
    "कखगघचछजझटठडढतथदधनपबभमरलवशसह",
    "k kh g gh ch chh [jz] jh t th d dh t th d dh n p b bh m r l v sh s h",
)
BENGALI = spellings(
    "কখগঘচজঝটঠডতথদধনপফবভমরলশসহ", "k kh g gh ch j jh t th d t th d dh n p f b bh m r l sh s h"
)


@settings(derandomize=True, deadline=None)
@given(st.data(), st.sampled_from([(HINDI, "ािीुेो"), (BENGALI, "ািীুেো")]))
def test_a_word_keeps_its_consonants_in_one_spelling_each(data, script):
    consonants, signs = script
    syllable = st.tuples(st.sampled_from(sorted(consonants)), st.sampled_from(["", *signs]))
    syllables = data.draw(st.lists(syllable, min_size=1, max_size=6))
    pattern = "".join(consonants[c] + ("[aeiou]+" if sign else "[ao]?") for c, sign in syllables)
    assert re.fullmatch(pattern, romanize("".join(map("".join, syllables)), english=False))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data(), st.sampled_from(sorted(SCRIPTS)))
def test_a_word_has_one_spelling_whatever_comes_with_it(data, name):
    word = st.from_regex(f"[{SCRIPTS[name].characters}]{{1,8}}", fullmatch=True)
    words = data.draw(st.lists(word, min_size=1, max_size=5))
    romanizer = Romanizer(lang=SCRIPTS[name].language or "auto")
    assert romanizer.romanize([" ".join(words)]) == [" ".join(romanizer.romanize(words))]


@pytest.mark.parametrize(
    ("lang", "text"),
    [("hi", "हम कल सुबह खेत से शहर जा रहे हैं"), ("bn", "ঘরে ভোরের আলো আর আকাশে মেঘ")],
)
def test_a_sentence_comes_back(lang, text):
    assert deromanize(romanize(text), lang) == text


def test_models_without_the_romanizers_files_take_the_bundled_ones(tmp_path):
    ignored = shutil.ignore_patterns("roman-*", "translation", "*attention*", "typist*")
    shutil.copytree(modelfiles.BUNDLED / "hi", tmp_path / "hi", ignore=ignored)
    assert Romanizer(tmp_path, "hi").romanize(["डॉक्टर तुमने গান"]) == ["doctor tumne gan"]


def test_bad_arguments(tmp_path):
    assert not trained_languages(tmp_path)
    with pytest.raises(LipisearchError, match="no language has a folder"):
        Romanizer(tmp_path)
    with pytest.raises(LipisearchError, match="unknown language 'xx'"):
        romanize("घर", "xx")
