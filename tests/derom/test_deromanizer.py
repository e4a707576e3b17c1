from itertools import islice, repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import Deromanizer, Labeller, LipisearchError, deromanize, label
from lipisearch.derom import modelfiles
from lipisearch.derom.annotating import deromanized
from lipisearch.derom.annotations import Utterance
from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.translit.modelset import load_models
from lipisearch.derom.translit.transliterator import METHODS
from lipisearch.kernels.batch_cache import BatchCache

MODES = pytest.mark.parametrize("accurate", [False, True])


@pytest.mark.parametrize(
    ("lang", "roman", "native"),
    [
        ("hi", "kal meeting hai", "कल meeting है"),
        ("hi", "mera laptop 2 din", "मेरा laptop 2 दिन"),
        ("hi", "Mera MERA", "मेरा मेरा"),
        ("hi", "  tum\tkaun ho?!\r\n\r\nghar...", "  तुम\tकौन हो?!\r\n\r\nघर..."),
        ("hi", "mera नाम", "मेरा नाम"),
        ("hi", "where is the station", "where is the station"),
        ("bn", "amar phone kothay", "আমার phone কোথায়"),
        ("bn", "apni kemon achen", "আপনি কেমন আছেন"),
        ("hi", "", ""),
        ("hi", "nhi", "नहीं"),
        ("hi", "kyu", "क्यों"),
        ("hi", "wo kyu nhi aaya", "वो क्यों नहीं आया"),
        ("hi", "pyaaaaar", "प्यार"),
        ("bn", "amdr", "আমাদের"),
        ("bn", "valo", "ভালো"),
        ("bn", "amdr bari khub valo", "আমাদের বাড়ি খুব ভালো"),
        ("hi", "purani filmon ke gaane", "पुरानी फिल्मों के गाने"),
        ("bn", "officer-er gari", "officer-এর গাড়ি"),
        ("hi", "<b>bahut</b> accha:D", "<b>बहुत</b> अच्छा:D"),
        ("hi", "dheere2 chalo, 10baje aana", "धीरे-धीरे चलो, 10बजे आना"),
        ("bn", "aste2 5ta boi dao", "আস্তে আস্তে 5টা বই দাও"),
        ("bn", "phone-ta dao", "phone-টা দাও"),
    ],
)
@MODES
def test_deromanize(lang, roman, native, accurate):
    assert deromanize(roman, lang, accurate=accurate) == native


def test_english_can_be_converted_too():
    assert deromanize("doctor ki meeting", "hi", keep_english=False) == "डॉक्टर की मीटिंग"


def test_context_picks_the_reading():
    assert deromanize("usne kaha ki ghar ki chabi", "hi").split()[2::2] == ["कि", "की"]


@pytest.mark.parametrize(
    "kept",
    [
        "https://example.com/mera-ghar?q=dil",
        "www.example.org/dil",
        "example.com/dil",
        "mera.naam@example.com",
        "@dost #dilse",
        "mp3 2nd 3.14 :D",
        "RT @dost: 9:15 pm",
        '<b> </b> <a href="dil" id=mera> <br/> &amp; [b] {naam} `dil`',
        ":-P T_T :smile: dil.jpg",
        "Dhoom2 covid2 9am 5kg 2day b4",
        "🙂 мир தமிழ்",
        "a" * 10_000,
        "क" + "\u093c\u094d" * 100_000,
    ],
    ids=lambda kept: kept[:20],
)
@MODES
def test_what_is_not_language_stays(kept, accurate):
    written = deromanize(f"dekho {kept} abhi", "hi", keep_english=False, accurate=accurate)
    assert written == f"देखो {kept} अभी"


@pytest.mark.parametrize(
    ("word", "indic", "english"),
    [
        ("main", "main ghar ja raha hun", "the main door was open"),
        ("to", "wo to kal aayega", "mujhe back to school jana hai"),
        ("do", "mujhe do roti chahiye", "what do you want"),
        ("is", "is saal barish kam hui", "ye phone is very good"),
        ("bar", "ek bar phir se bolo", "they met at the bar last night"),
    ],
)
def test_context_decides_a_word_of_both_languages(word, indic, english):
    assert label(indic, "hi")[indic.split().index(word)] == "hi"
    assert label(english, "hi")[english.split().index(word)] == "en"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("lang", "roman", "native"), [("hi", "kitab", "किताब"), ("bn", "akash", "আকাশ")]
)
def test_each_transliterator_gives_scored_lists(method, lang, roman, native):
    found, nothing, longest = Deromanizer(lang, method=method).transliterate(
        [roman, "42", "kh" * 20]
    )
    probabilities = [candidate.probability for candidate in found]
    assert native in [candidate.text for candidate in found[:2]] and nothing == []
    assert len({candidate.text for candidate in found}) == len(found) > 5
    assert probabilities == sorted(probabilities, reverse=True) and 0.8 < sum(probabilities) < 1.001
    assert all(len(candidate.text) <= 40 for candidate in longest)


@given(st.text("aeikmnrt दि1.-@🙂\n", max_size=40), st.booleans(), st.booleans())
def test_the_analysis_rebuilds_the_output(text, keep_english, accurate):
    model = Deromanizer("bn", accurate=accurate)
    (result,) = model.analyze([text], keep_english=keep_english, nbest=3)
    rebuilt = text
    for token in reversed(result.tokens):
        assert text[token.start : token.end] == token.text and 0.5 <= token.probability <= 1
        assert token.output in (token.text, *(c.text for c in token.candidates[:1]))
        probabilities = [candidate.probability for candidate in token.candidates]
        assert probabilities == sorted(probabilities, reverse=True) and len(probabilities) <= 3
        rebuilt = rebuilt[: token.start] + token.output + rebuilt[token.end :]
    assert [rebuilt] == [result.output] == model.deromanize([text], keep_english=keep_english)


def test_a_stream_is_read_as_it_is_needed():
    lines = Deromanizer("hi").stream(repeat("mera ghar\n"))
    assert set(islice(lines, 30_000)) == {"मेरा घर\n"}


def test_no_texts():
    model = Deromanizer("hi")
    assert model.deromanize([]) == model.analyze([]) == model.label([]) == []
    assert model.transliterate([]) == []


def test_one_label_per_whitespace_token():
    assert label("kal meeting hai, दोस्त ... 42", "hi") == ["hi", "en", "hi", "hi", "en", "en"]
    assert label("ami office jabo", "bn") == ["bn", "en", "bn"]


@given(st.lists(st.text("aeikmnrt दि1.\n", max_size=30), max_size=6))
def test_texts_do_not_affect_each_other(texts):
    deromanizer = Deromanizer("hi")
    assert deromanizer.deromanize(texts) == [deromanize(text, "hi") for text in texts]
    assert list(map(len, deromanizer.label(texts))) == [len(text.split()) for text in texts]


@pytest.mark.parametrize("method", METHODS)
def test_a_word_is_read_alike_in_any_batch(sample_records, method):
    words = sorted({word for record in sample_records for word in record["text"].split()})
    models = load_models(modelfiles.BUNDLED / "bn")
    together, decoder = (
        Decoder(models, METHODS[method]).lattice(words),
        Decoder(models, METHODS[method]),
    )
    alone = [decoder.lattice([word]) for word in words]
    assert [lattice.natives[0] for lattice in alone] == together.natives
    scores = np.concatenate([lattice.readings["scores"] for lattice in alone])
    # Padding changes the order in which attention sums.
    exact = method in ("discriminative", "joint")
    assert scores == pytest.approx(together.readings["scores"], abs=0 if exact else 1e-3)


def test_a_line_of_thousands_of_words():
    assert deromanize("mera ghar " * 2000, "hi") == "मेरा घर " * 2000


def test_the_cache_computes_each_distinct_word_once_and_is_bounded():
    calls = []

    def compute(words):
        calls.append(words)
        return [word.upper() for word in words]

    cache = BatchCache(compute, limit=4)
    assert cache(list("abab")) == list("ABAB")
    assert cache(list("bcdef")) == list("BCDEF")
    assert cache(list("fghij")) == list("FGHIJ")
    assert cache(list("af")) == list("AF")
    assert calls == [list("ab"), list("cdef"), list("ghij"), ["a"]]


@pytest.mark.parametrize("missing", [float("nan"), None, 7])
def test_a_row_that_is_no_text_is_named(missing):
    model, rows = Deromanizer("hi"), ["ghar", "dil", missing]
    for call in (model.deromanize, model.analyze, model.label, model.stream, Labeller().label):
        with pytest.raises(LipisearchError, match=rf"row 2 .* is {missing}"):
            list(call(rows))


def test_markup_with_spaces_keeps_one_label_for_each_of_its_parts():
    line = 'RT @dost: <a href="x">mera ghar</a> 9:15 pm'
    assert label(line, "hi") == ["en", "en", "en", "hi", "hi", "en", "en"]
    (result,) = deromanized([Utterance("1", "", line.split())], Deromanizer("hi"))
    assert result.natives == ["", "", "", 'href="x">मेरा', "घर</a>", "", ""]


def test_one_string_is_not_a_batch():
    with pytest.raises(TypeError, match="expected a list"):
        Deromanizer("hi").deromanize("mera ghar")


def test_unknown_language_or_models(tmp_path):
    with pytest.raises(LipisearchError, match="'fr'; choose one of bn, gu"):
        deromanize("bonjour", "fr")
    with pytest.raises(LipisearchError, match="no model"):
        Deromanizer("hi", tmp_path)
