import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import Deromanizer, LipisearchError, deromanize, label
from lipisearch.cache import BatchCache
from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder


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
    ],
)
def test_deromanize(lang, roman, native):
    assert deromanize(roman, lang) == native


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
        "🙂 мир தமிழ்",
        "a" * 10_000,
        "क" + "\u093c\u094d" * 100_000,
    ],
    ids=lambda kept: kept[:20],
)
def test_what_is_not_language_stays(kept):
    assert deromanize(f"dekho {kept} abhi", "hi", keep_english=False) == f"देखो {kept} अभी"


def test_one_label_per_whitespace_token():
    assert label("kal meeting hai, दोस्त ... 42", "hi") == ["hi", "en", "hi", "hi", "en", "en"]
    assert label("ami office jabo", "bn") == ["bn", "en", "bn"]


@given(st.lists(st.text("aeikmnrt दि1.\n", max_size=30), max_size=6))
def test_texts_do_not_affect_each_other(texts):
    deromanizer = Deromanizer("hi")
    assert deromanizer.deromanize(texts) == [deromanize(text, "hi") for text in texts]
    assert list(map(len, deromanizer.label(texts))) == [len(text.split()) for text in texts]


def test_the_network_reads_a_word_alike_in_any_batch(sample_records):
    words = sorted({word for record in sample_records for word in record["text"].split()})
    together = Decoder(modelfiles.BUNDLED / "bn").lattice(words)
    decoder = Decoder(modelfiles.BUNDLED / "bn")
    alone = [decoder.lattice([word]) for word in words]
    assert [lattice.natives[0] for lattice in alone] == together.natives
    assert b"".join(lattice.readings.tobytes() for lattice in alone) == together.readings.tobytes()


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
    assert cache(list("af")) == list("AF")
    assert calls == [list("ab"), list("cdef"), ["a"]]


def test_one_string_is_not_a_batch():
    with pytest.raises(TypeError, match="expected a list"):
        Deromanizer("hi").deromanize("mera ghar")


def test_unknown_language_or_models(tmp_path):
    with pytest.raises(LipisearchError, match="'ta'; choose bn or hi"):
        deromanize("vanakkam", "ta")
    with pytest.raises(LipisearchError, match="no model"):
        Deromanizer("hi", tmp_path)
