"""Look-alike encodings, and words in ITRANS, IAST or ISO 15919."""

import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import Deromanizer, deromanize, romanize
from lipisearch.text.normalization import normalized, plain_native, plain_roman
from lipisearch.text.schemes import disagreement, in_iso, literal_reading
from lipisearch.text.tokens import WORD

LUCENE = [Path(f"/usr/share/java/lucene-{x}-4.10.4.jar") for x in ("core", "analyzers-common")]


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("क\u093e\u0947", "को"),
        ("क\u0947\u093e", "को"),
        ("अ\u093e\u0948र", "और"),
        ("गर\u094dइ", "गई"),
        ("लड\u0947\u093c", "लड़े"),
        ("ह\u0949\u0902", "हाँ"),
        ("म\u0902\u0947", "में"),
        ("मे\u0947रा", "मेरा"),
        ("ख\u094d\u093eत", "खत"),
        ("दु:ख", "दुःख"),
        ("पुन:", "पुनः"),
        ("ক\u09be\u09c7ন", "কোন"),
        ("চ\u0981\u09beদ", "চাঁদ"),
        ("হঠাত\u09cd\u200d", "হঠাৎ"),
        ("দু:খ", "দুঃখ"),
    ],
)
def test_a_look_alike_is_its_usual_encoding(typed, usual):
    assert plain_native(typed) == plain_native(usual)
    assert romanize(typed) == romanize(usual) and romanize(usual).isalpha()


def test_whatever_lucene_composes_is_one_word_here_too(need):
    need(shutil.which("javac") and all(jar.exists() for jar in LUCENE), "a JDK and Lucene 4.10")
    words = []
    for block in range(0x900, 0xD80, 0x80):
        letters = [x for x in map(chr, range(block, block + 0x64)) if x.isprintable()]
        thirds = ["", "\u200d", *([*letters[-40:], "इ"] if block < 0xA00 else [])]
        words += map("".join, product(letters, letters, thirds))
    command = [
        "java",
        "-cp",
        ":".join(map(str, LUCENE)),
        Path(__file__).parent / "IndicNormal.java",
    ]
    lucene = subprocess.run(
        command, input="\n".join(words), capture_output=True, encoding="utf-8", check=True
    )
    pairs = zip(words, lucene.stdout.splitlines(), strict=True)
    real = ("సు", "సా", "వు", "వా", "వూ", "\u0a41\u0a41")  # syllables, and a key pressed twice
    whole = [(word, letter) for word, letter in pairs if len(letter) == 1 and word not in real]
    assert len(whole) > 70
    assert [pair for pair in whole if len(set(map(plain_native, pair))) > 1] == []


@given(st.lists(st.text("अआएकर\u093e\u0947\u0948\u093c\u0902\u094d\u200dइত\u09cd:", max_size=6)))
def test_words_are_normalized_alike_alone_and_together(words):
    assert normalized("NFC", words) == list(map(plain_native, words))


@pytest.mark.parametrize(
    ("lang", "roman", "native"),
    [
        ("hi", "zi.ndagii", "ज़िंदगी"),
        ("hi", "chaa.Nd", "चाँद"),
        ("hi", "dil me.n", "दिल में"),
        ("hi", "pa.Dhanaa", "पढ़ना"),
        ("hi", "A.Nkh", "आँख"),
        ("hi", "Mai.n", "मैं"),
        ("hi", "kapṛā", "कपड़ा"),
        ("hi", "lakṛī", "लकड़ी"),
        ("hi", "kHana naHi", "खाना नहीं"),
        ("hi", "kahAnI", "कहानी"),
        ("hi", "ṛṣi", "ऋषि"),
        ("hi", "kṛṣṇa", "कृष्ण"),
        ("hi", "saṛak", "सड़क"),
        ("hi", "laṛkī", "लड़की"),
        ("hi", "lar\u0323ki\u0304", "लड़की"),
        ("hi", "cām̐d", "चाँद"),
        ("hi", "Rāma", "राम"),
        ("bn", "br̥ṣṭi", "বৃষ্টি"),
        ("bn", "āmāke", "আমাকে"),
        ("hi", "ḳhudā jā.egā", "ख़ुदा जाएगा"),
    ],
)
def test_a_word_in_a_scheme_is_read_by_its_marks(lang, roman, native):
    assert plain_native(deromanize(roman, lang)) == plain_native(native)


@pytest.mark.parametrize(
    ("roman", "everyday", "native"),
    [
        ("tamiḻ", "tamizh", "தமிழ்"),
        ("veṟṟi", "vetri", "வெற்றி"),
        ("kōvil", "kovil", "கோவில்"),
        ("avaḷ", "aval", "അവൾ"),
        ("kēraḷam", "keralam", "കേരളം"),
        ("beṅgaḷūru", "bengaluru", "ಬೆಙ್ಗಳೂರು"),
        ("ḳhudā", "khudaa", "ख़ुदा"),
        ("ġhazal", "ghazal", "ग़ज़ल"),
        ("jā.egā", "jaaegaa", "जाएगा"),
    ],
)
def test_the_marks_of_southern_scripts_and_of_rekhta(roman, everyday, native):
    iso = in_iso(roman)
    assert WORD.findall(roman) == [roman] and plain_roman(roman) == everyday
    assert plain_native(literal_reading(iso, native[0])) == plain_native(native)
    assert disagreement(iso, native) == 0


def test_marks_tell_near_letters_apart_but_say_nothing_of_urdu():
    for iso, right, wrong in ("paḷam", "பளம்", "பழம்"), ("koṭu", "கொடு", "கோடு"):
        assert disagreement(iso, right) == 0 < disagreement(iso, wrong)
    assert (literal_reading("dīn", "د"), disagreement("dīn", "دن")) == ("", 0)


def test_a_dot_between_vowels_is_in_a_word_only_as_rekhta_sets_it():
    words = WORD.findall("jaa.e ga.i ta.alluq gaya.ab tha.aur na.ami i.e co.in")
    assert " ".join(map(plain_roman, words)) == "jaaye gai taalluq gaya ab tha aur na ami i e co in"


def test_other_accents_capitals_and_full_stops_are_no_marks():
    english = "my café is on iTunes, an iMac and asp.net"
    assert deromanize(english, "hi") == english
    assert deromanize("wo ghar gaya tha.nahi aaya", "hi").count(".") == 1


@given(st.text("aeiouāīūṛṣṭṃmnkhcyvAIDNTR.~^\u0310\u0325", min_size=1, max_size=12))
def test_any_marks_give_candidates_whose_chances_add_up(word):
    (candidates,) = Deromanizer("bn").transliterate([word])
    assert sum(candidate.probability for candidate in candidates) < 1.001
