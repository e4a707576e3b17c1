"""All ten languages, and choosing each line's. The sentences are model-written."""

import pickle

import pytest

from lipisearch import Deromanizer, LipisearchError, deromanize, label
from lipisearch.derom import deromanizer
from lipisearch.derom.annotations import read_utterances

LINES = {
    "hi": ("mujhe aaj office jana hai", "मुझे आज office जाना है"),
    "bn": ("ami kal office jabo", "আমি কাল office যাবো"),
    "gu": ("mare aaje office javu chhe", "આજે office"),
    "kn": ("naanu indu office hoguttene", "ನಾನು ಇಂದು office"),
    "ml": ("njan innu office pokunnu", "ഞാൻ ഇന്ന് office"),
    "mr": ("mala aaj office madhye kaam aahe", "मला आज office मध्ये काम आहे"),
    "pa": ("asi ajj office vich kamm karde han", "ਅੱਜ office ਵਿੱਚ ਕੰਮ"),
    "ta": ("naan indru office poga vendum", "நான் இன்று office"),
    "te": ("nenu ippudu office vellali", "నేను ఇప్పుడు office"),
    "ur": ("mujhe aaj office jana hai", "مجھے آج office جانا ہے"),
}


@pytest.mark.parametrize("lang", LINES)
def test_each_language_is_converted_and_labelled(lang):
    roman, native = LINES[lang]
    assert native[:-1] in deromanize(roman, lang)
    assert label(roman, lang) == ["en" if word == "office" else lang for word in roman.split()]


def test_each_line_gets_its_own_language():
    langs = [lang for lang in LINES if lang != "ur"]  # Roman Urdu like this is Hindi too
    text = "\r\n".join(LINES[lang][0] for lang in langs) + "\n\nthe end"
    expected = [deromanize(LINES[lang][0], lang) for lang in langs]
    assert deromanize(text, "auto").splitlines() == [*expected, "", "the end"]
    (result,) = Deromanizer("auto").analyze([text])
    assert result.output == deromanize(text, "auto")
    assert all(text[token.start : token.end] == token.text for token in result.tokens)
    assert [token.label for token in result.tokens] == label(text, "auto")
    assert set(label(text, "auto")) == {*langs, "en"}


def test_only_the_named_languages_are_chosen_and_only_those_that_occur_are_loaded(monkeypatch):
    loaded, load = [], deromanizer.Converter.__init__

    def noted(self, language, *rest):
        loaded.append(language.code)
        load(self, language, *rest)

    monkeypatch.setattr(deromanizer.Converter, "__init__", noted)
    model = pickle.loads(pickle.dumps(Deromanizer("ur, ta,bn")))
    assert model.deromanize([LINES["hi"][0], ""]) == [LINES["ur"][1], ""]
    assert loaded == ["ur"]


def test_a_word_list_is_for_one_language():
    with pytest.raises(LipisearchError, match="for one language"):
        Deromanizer("auto", words={"dil": "दिल"})


def test_labels_that_fire_lacks_are_read_back():
    _, (utterance,) = read_utterances([(1, "ajj\\pa office\\E aaj\\ur")], "labels")
    assert utterance.labels == ["pa", "en", "ur"]
