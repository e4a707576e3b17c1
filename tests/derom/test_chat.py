"""Chat as people type it. The lines are model-written."""

import numpy as np
import pytest

from lipisearch import Deromanizer, deromanize, label
from lipisearch.derom import modelfiles
from lipisearch.derom.decode.chat import load_chat
from lipisearch.derom.decode.decoder import load_decoder


@pytest.mark.parametrize(
    ("lang", "roman", "native"),
    [
        ("hi", "kaisa h bhai", "कैसा है भाई"),
        ("hi", "vo kon hai", "वो कौन है"),
        ("hi", "thk hai", "ठीक है"),
        ("hi", "khana kha lo", "खाना खा लो"),
        ("hi", "tu q ni aaya", "तू क्यों नहीं आया"),
        ("hi", "wo b bht khush h", "वो भी बहुत खुश है"),
        ("hi", "mere or tere bich", "मेरे और तेरे बीच"),
        ("hi", "uski or dekho", "उसकी ओर देखो"),
        ("bn", "tmk kmn lagche", "তোমাকে কেমন লাগছে"),
        ("hi", "RT ye khabar sach hai", "RT ये खबर सच है"),
        ("hi", "AAP ki sarkar", "AAP की सरकार"),
        ("hi", "AAP KAISE HO", "आप कैसे हो"),
        ("hi", "kal 9 am tak aana", "कल 9 am तक आना"),
    ],
)
def test_chat_is_read(lang, roman, native):
    assert deromanize(roman, lang) == native


def test_a_short_form_that_is_also_a_word_has_both_readings():
    (found,) = Deromanizer("hi").analyze(["kha ho tum"])
    assert {"खा", "कहाँ"} <= {candidate.text for candidate in found.tokens[0].candidates}


def test_initials_are_still_letters():
    assert deromanize("H B Sharma", "hi", keep_english=False) == "एच बी शर्मा"


@pytest.mark.parametrize(
    ("word", "indic", "english"),
    [
        ("had", "had ho gayi", "yaar i had no idea"),
        ("had", "had hai yaar", "we had lunch wahan"),
        ("main", "main ghar pe hu", "main road"),
        ("bad", "uske bad aana", "bad idea hai"),
        ("are", "are bhai ruko", "bhai how are you"),
        ("pass", "mere pass paise nahi hai", "bhai please pass the salt"),
        ("main", "kal main aaunga", "bhai the main road is closed"),
        ("use", "maine use kal dekha tha", "iska use karo"),
        ("bus", "bus itna hi kehna tha", "school bus kab aayegi"),
    ],
)
def test_a_homograph_goes_by_its_line(word, indic, english):
    assert label(indic, "hi")[indic.split().index(word)] == "hi"
    assert label(english, "hi")[english.split().index(word)] == "en"


@pytest.mark.parametrize("lang", ["hi", "bn"])
def test_chat_readings_leave_a_distribution(lang):
    folder = modelfiles.BUNDLED / lang
    chat = load_chat(folder)
    rows = np.flatnonzero(chat.shares > 0.1)[::10]
    romans = chat.romans[rows].tolist()
    natives, readings = load_decoder(folder).lattice(romans)
    for row, record, native in zip(natives, readings, chat.natives[rows].tolist(), strict=True):
        scores = record["scores"][: record["listed"]]
        assert native in row and len(set(row)) == len(row) == len(scores)
        assert (np.diff(scores) <= 0).all() and 0.5 < np.exp(scores).sum() < 1.001


def test_a_single_model_reads_no_chat():
    assert Deromanizer("hi", method="joint").deromanize(["h"], keep_english=False) != ["है"]


@pytest.mark.parametrize(
    ("roman", "native"),
    [("uThta", "उठता"), ("laDka", "लड़का"), ("chhoTi", "छोटी"), ("laDakI", "लड़की")],
)
def test_capitals_for_consonants_alone_leave_vowel_lengths_open(roman, native):
    assert deromanize(roman, "hi") == native


@pytest.mark.parametrize(
    ("roman", "native"),
    [
        ("dard-e-dil", "دردِ دل"),
        ("Shab-E-Ġham", "شبِ غم"),
        ("dil-e nadan", "دلِ نادان"),
        ("darya-e-sindh", "دریائے سندھ"),
        ("nala-e-bulbul", "نالۂ بلبل"),
        ("jaan-o-dil", "جان و دل"),
        ("please use-e-mail now", "please use-e-mail now"),
    ],
)
def test_urdus_linking_vowels_are_written_as_urdu_writes_them(roman, native):
    assert deromanize(roman, "ur") == native.replace("\u06c2", "\u06c1\u0654")
