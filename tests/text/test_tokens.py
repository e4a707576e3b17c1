import pickle
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.text.letters import NAMES, letters_of
from lipisearch.text.normalization import plain_roman
from lipisearch.text.tokens import PROSE_TOKEN, WORD, Tokens


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("किताब पढ़ो", ["किताब", "पढ़ो"]),
        ("আমার সোনার বাংলা", ["আমার", "সোনার", "বাংলা"]),
        ("रक्\u200dषा रक्\u200cषा", ["रक्\u200dषा", "रक्\u200cषा"]),
        ("चलो।घर॥", ["चलो", "घर"]),
        ("चलो|घर||", ["चलो", "घर"]),
        ("চলো\u09f7ঘর\u09f7", ["চলো", "ঘর"]),
        ("ক’রে 'quoted' don't", ["ক’রে", "quoted", "don't"]),
        ("postটা y90 १९४२में", ["post", "টা", "y", "90", "१९४२", "में"]),
        ("zindagi\u0304 தமிழ் мир 🙂", ["zindagi\u0304", "தமிழ்", "мир", "🙂"]),
        ("दु:ख अत: लता:जाऊँ मन: নি:শেষ", ["दु:ख", "अत:", "लता", "जाऊँ", "मन", "নি:শেষ"]),
        ("me.n chaa.Nd la.Dakii ga~Ngaa", ["me.n", "chaa.Nd", "la.Dakii", "ga~Ngaa"]),
        ("U.N. I.D A.Nkh kahA.N", ["U", "N", "I", "D", "A.Nkh", "kahA.N"]),
        ("101,102 acha~nahi pa~ncha", ["101", "102", "acha", "nahi", "pa~ncha"]),
        ("hai.nahi tha.Dost ho.nhi", ["hai", "nahi", "tha", "Dost", "ho", "nhi"]),
        (
            "1,00,000 12,345, 1,2,300 1960,1961",
            ["1,00,000", "12,345", "1", "2", "300", "1960", "1961"],
        ),
        ("北京a น้ำ ©👨\u200d👩\u200d👧🇮🇳", ["北", "京", "a", "น้", "ำ", "👨\u200d👩\u200d👧", "🇮🇳"]),
    ],
)
def test_words(text, words):
    assert [text[slice(*match.span())] for match in WORD.finditer(text)] == words


@given(st.text())
def test_every_letter_is_in_a_word_and_every_word_has_letters(text):
    assert not any(unicodedata.category(c) in {"Ll", "Lu", "Nd"} for c in WORD.sub("", text))
    assert all(letters_of(WORD.findall(text)))
    assert "".join(PROSE_TOKEN.split(text)) == text


@pytest.mark.parametrize(
    ("word", "plain"),
    [("MERA", "mera"), ("zindagī", "zindagi"), ("pyaaaaar", "pyaar"), ("straße", ""), ("दिल", "")],
)
def test_plain_roman(word, plain):
    assert plain_roman(word) == plain


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        ("किताब", "k i t aa b"),
        ("सुंदर", "s u n d r"),
        ("सुन्दर", "s u n d r"),
        ("संबंध", "s m b n dh"),
        ("গা\u09dcি", "g aa r i"),
        ("গা\u09a1\u09bcি", "g aa r i"),
        ("বৌ", "b o u"),
        ("যায়", "j aa y"),
        ("১৯", "1 9"),
    ],
)
def test_canonical_letters(word, letters):
    assert [NAMES[number] for number in letters_of([word])[0]] == letters.split()


def test_words_of_other_scripts_have_letters_of_their_own():
    capital, small, other = letters_of(["Мир", "мир", "дом"])
    assert capital == small != other


@given(st.lists(st.text("अंपकङ्ृঅ্যা়ডেৌ1м\u200d'", min_size=1, max_size=5)))
def test_words_do_not_affect_each_others_letters(words):
    assert letters_of(words) == [letters_of([word])[0] for word in words]


@given(st.lists(st.tuples(st.lists(st.sampled_from("abc\n")), st.booleans()), min_size=1))
def test_selecting_texts_keeps_their_tokens(texts):
    tokens, _ = Tokens.of(text for text, _ in texts).select(np.array([keep for _, keep in texts]))
    rows = np.split(tokens.ids, tokens.starts[1:])[:-1]
    assert [[tokens.words[i] for i in row] for row in rows] == [
        [*text, "\n"] for text, keep in texts if keep
    ]


def test_a_pattern_can_be_sent_to_another_process():
    assert WORD.findall("a b") == pickle.loads(pickle.dumps(WORD)).findall("a b") == ["a", "b"]
