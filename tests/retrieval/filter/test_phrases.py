"""Phrases and exclusions: their own text is always found, and other words are not."""

import random

import pytest

from lipisearch.indexer.analysis import cutting
from lipisearch.text.tokens import WORD

VOCABULARY = """
में एक हैं ऐसे यहाँ आओ माँ आ आई ईद कोई इधर हूँ ऊपर दिल लगा पक्का का कंकड़ हँस ॐ ऽ ं दुःख दु:ख अत: हाे
না আমি ইতি বাঁ আঁকা রং ঙ এ এই ও ওই দুঃখ ক’রে হঠাৎ তবু
mein ek yahan aao aa na main hain aaaah dil laga the a I don't zi.ndagii ṛṣi café x9 hmm
1 11 1,000 ०१ мир дом 北京 ภาษา ❤️ 👍🏽 🇮🇳
""".split()  # noqa: SIM905 (a table is easier to read)


def ids(index, query):
    return "".join(sorted(hit.id for hit in index.search(query, 99)))


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_words_finds_its_document_and_excludes_it(index_of, seed):
    rng, gaps = random.Random(seed), [" ", " ", " ", "\n", ", ", " - "]
    texts = [
        "".join(word + rng.choice(gaps) for word in rng.choices(VOCABULARY, k=25))
        for _ in range(30)
    ]
    index = index_of(*texts)
    for number, text in enumerate(texts * 4):
        words = rng.choice([WORD.findall(text), list(filter(WORD.search, text.split()))])
        start = rng.randrange(len(words))
        phrase = " ".join(words[start : start + rng.randint(1, 5)])
        having, others = ({h.id for h in index.search(f'{m}"{phrase}"', 99)} for m in ("", "-"))
        assert str(number % len(texts)) in having - others, phrase
        assert len(having | others) == len(having) + len(others) == len(texts)


@pytest.mark.parametrize("seed", range(4))
def test_passages_change_no_answer_wherever_they_are_cut(index_of, monkeypatch, seed):
    """The phrases are longer than the overlap, and some are longer than several passages."""
    rng, gaps = random.Random(seed), [" ", " ", "\n", ", ", " " * 60]
    words = [rng.choices(rng.sample(VOCABULARY, 20), k=rng.choice([4, 150])) for _ in range(12)]
    texts = ["".join(word + rng.choice(gaps) for word in text) for text in words]
    records = [{"id": i, "title": x[:9], "text": x[9:]} for i, x in enumerate(texts)]
    whole = index_of(*records)
    for name, value in {"LONG_TEXT": 99, "STRIDE": 25, "OVERLAP": rng.choice([2, 20])}.items():
        monkeypatch.setattr(cutting, name, value)
    cut = index_of(*records)
    for record in records * 5:
        words = WORD.findall(record["text"]) or ["x"]
        start = rng.randrange(len(words))
        phrase = " ".join(words[start : start + rng.choice([1, 2, 3, 5, 30])])
        for query in (f'"{phrase}"', f'-"{phrase}"', f'title:"{phrase}"'):
            assert ids(cut, query) == ids(whole, query), query
        assert (
            str(record["id"]) in [hit.id for hit in cut.search(f'"{phrase}"', 99)] or phrase == "x"
        )


@pytest.mark.parametrize(
    ("phrase", "same", "different"),
    [
        ("दिल में एक बात", ["दिल में एक बात है", "dil mein ek baat"], ["दिल में बात"]),
        ("yahan aao", ["yahan aao na", "यहाँ आओ"], ["yahan ho"]),
        ("दिल लगा", ["दिललगा", "दिल ❤️ लगा", "dil laga"], ["दिल गा"]),
        ("dillagi", ["दिल लगी", "दिल्लगी"], ["दिल"]),
        ("आ आ", ["आ आ जा"], ["आ जा"]),
        ("दिन", ["एक दिन", "ek din", "এক দিন"], ["दीन दयाल"]),
        ("कम", ["कम है", "kam hai"], ["काम है", "क्म"]),
        ("कम है", ["कम है"], ["काम है, kam"]),
        ("mera दिन", ["मेरा दिन", "mera din"], ["मेरा दीन", "mera दीन", "मेरादीन"]),
        ("कर्म फल", ["कर्मफल"], ["करम फल, कर्म"]),
        ("ज़मीन पर चाँद", ["जमीन पर चांद", "ज़मीं नहीं, ज़मीनपर चान्द"], ["ज़मीन पर चंद"]),
        ("सुन्दर नहीं", ["सुंदर नही"], ["सुंदर नहि"]),
        ("तेरे लिए नई", ["तेरे लिये नयी"], ["तेरे ले नई"]),
        ("imac getuserid", ["an iMac getUserId"], ["an inch"]),
        ("कहा", ["कहा"], ["कहाँ"]),
        ("নাড়ী", ["নাড়ি"], ["নারী"]),
        ("রানী মা", ["রাণী মা", "রানি মা", "রানীমা"], ["রানু মা"]),
        ("সব", ["সব"], ["শব"]),
        ("1 2", ["1, 2"], ["12"]),
        ("100000", ["1,00,000", "१००,०००"], ["100 000", "1000000"]),
        ("北京大学", ["他在北京大学读书"], ["大学在北京"]),
        ("दिल ❤", ["दिल ❤️"], ["दिल 💔", "दिल"]),
    ],
)
def test_what_a_phrase_takes_for_its_words(index_of, phrase, same, different):
    index, numbers = index_of(*same, *different), "0123456789"[: len(same) + len(different)]
    assert ids(index, f'"{phrase}"') == numbers[: len(same)]
    assert ids(index, f'-"{phrase}"') == numbers[len(same) :]


def test_an_excluded_word_and_a_title_go_by_spelling_too(index_of):
    titles = ["कम", "काम", "दुःख", "दीन"]
    index = index_of(*({"id": i, "title": x, "text": "रात"} for i, x in enumerate(titles)))
    queries = ["रात -कम", "रात -दु:ख", "title:दिन", "title:दीन"]
    assert [ids(index, query) for query in queries] == ["123", "013", "", "3"]


def test_a_long_stretch_without_spaces_is_a_phrase(index_of):
    text = "我明天去北京看朋友" * 40
    assert ids(index_of(text, text[:-9]), f'"{text}"') == "0"
