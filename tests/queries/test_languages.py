"""The sentences are model-written."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lipisearch import Index, Settings
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.queries.languages import choice_of
from lipisearch.text.languages import LANGUAGES

TEXTS = {
    "bn": "নদীর ধারে ছোট নৌকো বাঁধা আছে",
    "gu": "વરસાદમાં મોર ટહુકો કરે છે",
    "hi": "बारिश में भीगी हुई सड़क चमकती है",
    "kn": "ಬೆಟ್ಟದ ಮೇಲೆ ಹಕ್ಕಿಗಳು ಹಾಡುತ್ತವೆ",
    "ml": "പുഴയുടെ തീരത്ത് കുട്ടികൾ കളിക്കുന്നു",
    "mr": "आमच्या अंगणात मोगरा फुलला आहे",
    "pa": "ਸਾਡੇ ਪਿੰਡ ਵਿੱਚ ਕਣਕ ਪੱਕ ਗਈ",
    "ta": "கடற்கரையில் குழந்தைகள் பந்து விளையாடுகிறார்கள்",
    "te": "మా ఊరి చెరువులో తామర పూలు పూశాయి",
    "ur": "دل کی کتاب میں تمہارا نام لکھا ہے",
    "roman-hi": "raat bhar jugnu mere aangan mein chamakte rahe",
    "roman-ta": "engal thottathil malligai pookkal malarnthirukkindrana",
}
SEARCH = """
import sys
from lipisearch import Index
index = Index.open(sys.argv[1])
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
for query in ("chand ki raat", "engal thottathil malligai", "আমার নৌকো", "चाँद की रात"):
    assert index.search(query)
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("ten") / "index")
    index.add({"id": id, "text": text} for id, text in TEXTS.items())
    return index


def read_in(query, **counts):
    """The languages that a query is read in, the likeliest first."""
    choice = choice_of(np.array([counts.get(code, 0) for code in (*LANGUAGES, "en")]))
    _, (odds,) = choice.probabilities(tokenize([query], choice.codes), Settings(), "en" in counts)
    return [list(LANGUAGES)[lang] for lang in np.argsort(-odds) if odds[lang]]


CASES = {
    "nodir dhare choto": "bn",
    "varsadma mor tahuko": "gu",
    "bheegi hui sadak": "hi",
    "bettada mele hakkigalu": "kn",
    "puzhayude theerathu": "ml",
    "amchya anganat mogra": "mr",
    "pind vich kanak": "pa",
    "kuzhanthaigal panthu": "ta",
    "cheruvulo tamara poolu": "te",
    "dil ki kitab": "ur",
    "दिल की किताब": "ur",
    "بھیگی ہوئی سڑک": "hi",
    "جگنو میرے آنگن": "roman-hi",
    "ਰਾਤ ਭਰ ਜੁਗਨੂੰ": "roman-hi",
    "மல்லிகை பூக்கள்": "roman-ta",
    "कुलंदैगल पंदु": "ta",
    "బెట్టద మేలె హక్కిగళు": "kn",
}


@pytest.mark.parametrize(("query", "id"), CASES.items())
def test_a_query_in_any_script_finds_a_document_in_any_other(index, query, id):
    hit = index.search(query)[0]
    assert hit.id == id and hit.highlights


def test_a_query_is_ranked_alike_in_a_batch_and_alone(index):
    def ranking(hits):
        return [(hit.id, hit.score) for hit in hits]

    together = list(map(ranking, index.search_many(CASES)))
    assert together == [ranking(index.search(query)) for query in CASES]


def test_only_the_languages_of_the_index_are_chosen_from():
    assert read_in("kuzhanthaigal vilaiyadugirargal", hi=100, ta=1) == ["ta"]
    assert read_in("kuzhanthaigal vilaiyadugirargal", hi=100) == ["hi"]
    assert read_in("मेरे आँगन में", hi=100, bn=100) == ["hi"]


@pytest.mark.parametrize("query", ["tumhare ghar ke samne", "तुम्हारे घर के सामने"])
def test_hindi_is_read_as_urdu_too_however_few_documents_are_urdu(query):
    assert read_in(query, hi=100_000, ur=1) == ["hi", "ur"]


def test_english_is_read_in_each_language():
    assert sorted(read_in("weather report", hi=500, ta=300, bn=200)) == ["bn", "hi", "ta"]


def test_a_query_to_english_documents_may_be_in_any_language():
    assert read_in("kuzhanthaigal vilaiyadugirargal", hi=100, en=90)[0] == "ta"
    assert read_in("kuzhanthaigal vilaiyadugirargal", hi=100, en=5) == ["hi"]


def test_a_name_that_fits_a_language_which_the_index_lacks_leaves_a_query_english():
    choice = choice_of(np.array([100 * (code in ("hi", "en")) for code in (*LANGUAGES, "en")]))
    texts = tokenize(["Ubuntu installer images for old machines"], choice.codes)
    (english,), _ = choice.probabilities(texts, Settings(), True)
    assert english > 0.7


def test_a_stray_document_makes_no_search_load_its_language(tmp_path):
    texts = [*["चाँद की रात", "আমার নৌকো"] * 150, TEXTS["roman-ta"]]
    index = Index.create(tmp_path / "index")
    index.add({"id": str(number), "text": text} for number, text in enumerate(texts))
    assert index.search("lang:ta")
    output = subprocess.check_output([sys.executable, "-c", SEARCH, tmp_path / "index"])
    paths = map(Path, os.fsdecode(output).splitlines())
    loaded = {x.parent.name for x in paths if x.suffix == ".npz" and x.parent.name in LANGUAGES}
    assert loaded == {"bn", "hi"}
