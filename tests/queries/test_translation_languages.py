"""Translation in the languages that have compact tables. The sentences are model-written."""

import subprocess
import sys

import pytest

from lipisearch import Index

ENGLISH = {
    "river": "The rivers were full of water.",
    "library": "A new library opened in our village.",
    "king": "The king died after the war.",
}
# For each language: a sentence about a book, one about a king, and the word for a library.
TEXTS = {
    "gu": ("આ પુસ્તકમાં ચિત્રો છે", "રાજાએ મહેલ બાંધ્યો", "પુસ્તકાલય"),
    "kn": ("ಈ ಪುಸ್ತಕದಲ್ಲಿ ಚಿತ್ರಗಳಿವೆ", "ರಾಜನು ಅರಮನೆ ಕಟ್ಟಿದನು", "ಗ್ರಂಥಾಲಯ"),
    "ml": ("ഈ പുസ്തകത്തിൽ ചിത്രങ്ങൾ ഉണ്ട്", "രാജാവ് കൊട്ടാരം പണിതു", "ഗ്രന്ഥശാല"),
    "mr": ("या पुस्तकात खूप चित्रे आहेत", "राजाने मोठा वाडा बांधला आहे", "आमच्या गावातील ग्रंथालय"),
    "pa": ("ਇਹਨਾਂ ਕਿਤਾਬਾਂ ਵਿੱਚ ਤਸਵੀਰਾਂ ਹਨ", "ਰਾਜੇ ਨੇ ਮਹਿਲ ਬਣਾਇਆ", "ਲਾਇਬ੍ਰੇਰੀ"),
    "ta": ("இந்தப் புத்தகத்தில் படங்கள் உள்ளன", "அரசன் மாளிகை கட்டினான்", "நூலகம்"),
    "te": ("ఈ పుస్తకంలో బొమ్మలు ఉన్నాయి", "రాజు కోట కట్టాడు", "గ్రంథాలయం"),
    "ur": ("ان کتابوں میں تصویریں ہیں", "بادشاہ نے محل بنایا", "لائبریری"),
}


def index_of(folder, texts):
    (index := Index.create(folder)).add({"id": id, "text": text} for id, text in texts.items())
    return index


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("en"), ENGLISH)


@pytest.mark.parametrize("lang", TEXTS)
def test_english_finds_an_inflected_translation(tmp_path, lang):
    index = index_of(tmp_path, dict(zip(("book", "king"), TEXTS[lang], strict=False)))
    for word in ("book", "king"):
        hit = index.search(word)[0]
        assert hit.id == word and len(hit.highlights) == 1


@pytest.mark.parametrize("lang", TEXTS)
def test_a_native_word_finds_english(english, lang):
    assert english.search(TEXTS[lang][2])[0].id == "library"


def test_a_word_with_unknown_endings_is_translated_by_its_start(english):
    assert english.search("ಗ್ರಂಥಾಲಯದಲ್ಲಿರುವವರಿಗೂ")[0].id == "library"


def test_english_reaches_every_language_of_an_index(tmp_path):
    texts = {f"{lang}-{n}": x for lang, some in TEXTS.items() for n, x in enumerate(some[:2])}
    found = index_of(tmp_path, texts).search("book", len(TEXTS))
    assert {hit.id for hit in found} == {f"{lang}-0" for lang in TEXTS}


def tables_read(index, query):
    program = """
import sys
from pathlib import Path
from lipisearch import Index
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(Path(str(args[0]))))
assert Index.open(sys.argv[1]).search(sys.argv[2])[0].highlights
print(*{x.parts[-3] for x in opened if x.suffix == ".npz" and x.parent.name == "translation"})
"""
    command = [sys.executable, "-c", program, index.path, query]
    return set(subprocess.check_output(command, text=True).split())


def test_only_the_tables_of_the_index_and_the_query_are_read(tmp_path, english):
    assert tables_read(index_of(tmp_path, dict(enumerate(TEXTS["mr"]))), "book") == {"mr"}
    assert tables_read(english, "நூலகம்") == {"ta"}
