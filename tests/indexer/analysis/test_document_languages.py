"""The sentences are model-written."""

import pytest

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis.detection import LABELS, lang_counts
from lipisearch.indexer.analysis.document_languages import labels_of, languages_of
from lipisearch.indexer.analysis.tokenized import tokenize

URDU = "hukoomat ne is silsile mein mazeed iqdamat ka elaan kya hai taham awam mutmain nahi"
PUNJABI = "ajj saade ghar vich bahut lok aaye han is layi mainu ohna naal rehna painda"
TAMIL = "indru engal veettukku niraiya per vanthirukkiraargal"


def detected(text, given=None):
    texts = tokenize([text], trained_languages())
    langs = languages_of(texts, [given])
    return LABELS[langs[0]], LABELS[labels_of(texts, langs)[0]]


@pytest.mark.parametrize(
    ("text", "read_in", "label"),
    [
        ("tere ishq ki mehfil mein dil beqarar hai sanam", "hi", "hi"),
        ("mahi ve soniye tere bina dil nahi lagta", "hi", "hi"),
        (URDU, "hi", "ur"),
        (PUNJABI, "hi", "pa"),
        (TAMIL, "ta", "ta"),
        ("the ferry leaves at seven in the morning", "hi", "en"),
        ("आज हमारे घर बहुत लोग आए हैं", "hi", "hi"),
        ("आज आमच्या घरी खूप लोक आले आहेत", "mr", "mr"),
        ("மழை", "ta", "ta"),
        ("بارش", "ur", "ur"),
        ("ਮੀਂਹ", "pa", "pa"),
        ("মই আজি ঘৰলৈ যাম", "bn", "bn"),
        ("ମୁଁ ଆଜି ଘରକୁ ଯିବି", "hi", "other"),
        ("今天下雨", "hi", "other"),
        ("", "hi", "other"),
    ],
)
def test_the_language_that_a_text_is_read_in_and_its_label(text, read_in, label):
    assert detected(text) == (read_in, label)
    assert detected(text, read_in) == (read_in, label)  # as when it is analyzed again


def test_nepali_is_read_in_a_language_of_its_script():
    assert detected("म आज घर जान्छु र भोलि आउँछु")[0] in ("hi", "mr")


@pytest.mark.parametrize(
    ("text", "given", "read_in"),
    [
        (URDU, "ur", "ur"),
        (TAMIL, "ml", "ml"),
        ("आज आमच्या घरी खूप लोक आले आहेत", "hi", "hi"),
        ("இன்று மழை பெய்கிறது", "hi", "ta"),
        ("आज आमच्या घरी खूप लोक आले आहेत", "bn", "mr"),
    ],
)
def test_a_given_language_yields_only_to_another_script(text, given, read_in):
    assert detected(text, given) == (read_in, read_in)


@pytest.mark.parametrize(
    ("langs", "scripts", "counted"),
    [
        ({"hi": 997, "ta": 3}, ["roman"], {"hi": 1000}),
        ({"hi": 990, "ta": 10}, ["roman"], {"hi": 990, "ta": 10}),
        ({"hi": 997, "ta": 3}, ["roman", "tamil"], {"hi": 997, "ta": 3}),
        ({"hi": 998, "mr": 2}, ["devanagari"], {"hi": 1000}),
        ({"bn": 998, "mr": 2}, ["bengali", "devanagari"], {"bn": 998, "mr": 2}),
        ({}, [], {}),
    ],
)
def test_a_language_with_hardly_any_documents_counts_only_for_its_script(langs, scripts, counted):
    counts = lang_counts(langs, {}, dict.fromkeys(scripts, 1))
    assert {code: n for code, n in zip(LABELS, counts, strict=False) if n} == counted
