import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import deromanize, romanize


@pytest.mark.parametrize(
    ("native", "roman"),
    [
        ("कमल कहाँ", "kamal kahan"),
        ("धड़कन", "dhadkan"),
        ("ध\u095cकन", "dhadkan"),
        ("আমার গান", "amar gan"),
        ("रक्\u200dषा", "raksha"),
        ("  घर,\tHome १९४२ ১৯৪২।\r\n", "  ghar,\tHome 1942 1942.\r\n"),
    ],
)
def test_romanize(native, roman):
    assert romanize(native) == roman


@pytest.mark.parametrize(
    "kept", ["🙂 мир 北京", "https://example.com/घर", ""], ids=len
)
def test_all_else_stays(kept):
    assert romanize(f"घर {kept}") == f"ghar {kept}"


@given(st.lists(st.from_regex("([क-नप-रल][ािीुेो]?){1,6}", fullmatch=True), max_size=5))
def test_every_word_becomes_one_roman_word(words):
    spelled = romanize(" ".join(words)).split()
    assert len(spelled) == len(words) and all(w.isascii() and w.isalpha() for w in spelled)


def test_a_sentence_comes_back():
    text = "हम कल सुबह खेत से शहर जा रहे हैं"
    assert deromanize(romanize(text), "hi") == text
