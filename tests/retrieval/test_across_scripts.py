"""Phrases, highlights, filters and copies in every script. The texts are model-written."""

from typing import NamedTuple

import pytest

from lipisearch import Index
from lipisearch.retrieval.filter import names
from lipisearch.text.languages import LANGUAGES


class Sample(NamedTuple):
    text: str
    phrase: str
    roman: str  # the phrase, as people type it
    lemma: str
    form: str  # of the lemma, in the text


def sample(text, rest):
    return Sample(text, *rest.split(" | "))


SAMPLES = {
    "gu": sample(
        "સવારે નદી કિનારે ઠંડો પવન વાય છે\nબાળકો પુસ્તકો વાંચે છે",
        "ઠંડો પવન | thando pavan | પુસ્તક | પુસ્તકો",
    ),
    "kn": sample(
        "ಬೆಳಗ್ಗೆ ನದಿಯ ಬಳಿ ತಂಪು ಗಾಳಿ ಬೀಸಿತು\nಮಕ್ಕಳು ಪುಸ್ತಕಗಳನ್ನು ಓದಿದರು",
        "ತಂಪು ಗಾಳಿ | tampu gaali | ಪುಸ್ತಕ | ಪುಸ್ತಕಗಳನ್ನು",
    ),
    "ml": sample(
        "രാവിലെ പുഴയിൽ തണുത്ത കാറ്റ് വീശി\nകുട്ടികൾ പുസ്തകങ്ങൾ വായിച്ചു",
        "തണുത്ത കാറ്റ് | thanutha kaattu | പുസ്തകം | പുസ്തകങ്ങൾ",
    ),
    "mr": sample(
        "सकाळी नदीकाठी गार वारा वाहत होता\nमुले पुस्तकांमध्ये रमली होती",
        "गार वारा | gaar vaara | पुस्तकाचा | पुस्तकांमध्ये",
    ),
    "pa": sample(
        "ਸਵੇਰੇ ਨਹਿਰ ਕੰਢੇ ਠੰਢੀ ਹਵਾ ਵਗਦੀ ਹੈ\nਬੱਚੇ ਕਿਤਾਬਾਂ ਪੜ੍ਹਦੇ ਹਨ",
        "ਠੰਢੀ ਹਵਾ | thandhi hava | ਕਿਤਾਬੋਂ | ਕਿਤਾਬਾਂ",
    ),
    "ta": sample(
        "காலையில் ஆற்றில் குளிர் காற்று வீசியது\nபிள்ளைகள் புத்தகங்கள் படித்தனர்",
        "குளிர் காற்று | kulir kaatru | புத்தகம் | புத்தகங்கள்",
    ),
    "te": sample(
        "ఉదయం నది దగ్గర చల్లని గాలి వీచింది\nపిల్లలు పుస్తకాలు చదివారు",
        "చల్లని గాలి | challani gaali | పుస్తకం | పుస్తకాలు",
    ),
    "ur": sample(
        "صبح دریا کنارے خاموش پرندے بیٹھے تھے\nبچے تصویریں بناتے رہے",
        "خاموش پرندے | khamosh parinde | تصویر | تصویریں",
    ),
}
ODIA = "ସକାଳେ ନଦୀ କୂଳରେ ଶୀତଳ ସମୀର ବହୁଛି"
GHAZAL = {
    "ur": "صبح دریا کنارے خاموش پرندے بیٹھے تھے\nبچے تصویریں بناتے رہے دِل خوش ہوا",
    "hi": "सुबह दरिया किनारे ख़ामोश परिंदे बैठे थे\nबच्चे तस्वीरें बनाते रहे दिल ख़ुश हुआ",
    "roman": "subah dariya kinare khamosh parinde baithe the\n"
    "bachche tasviren banate rahe dil khush hua",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("scripts"))
    index.add([{"id": lang, "text": x.text} for lang, x in SAMPLES.items()])
    index.add([{"id": "or", "text": ODIA}])
    return index


def ids(index, query):
    return {hit.id for hit in index.search(query, 20)}


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize("lang", SAMPLES)
def test_a_phrase_is_found_marked_and_excluded(index, lang):
    own = SAMPLES[lang]
    for phrase in own.phrase, own.roman:
        (hit,) = index.search(f'"{phrase}"')
        assert (hit.id, hit.snippet) == (lang, own.text.split("\n")[0])
        assert marked(hit) == own.phrase.split()
        assert ids(index, f'-"{phrase}"') == {*SAMPLES, "or"} - {lang}
        assert not ids(index, '"{1} {0}"'.format(*phrase.split()))


@pytest.mark.parametrize("lang", SAMPLES)
def test_another_form_of_a_word_is_found_and_marked(index, lang):
    (hit,) = index.search(f"{SAMPLES[lang].lemma} lang:{lang}")
    assert marked(hit) == [SAMPLES[lang].form]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("script:urdu", "ur"),
        ("script:Shahmukhi", "ur"),
        ("lang:urdu", "ur"),
        ("script:punjabi", "pa"),
        ("lang:ਪੰਜਾਬੀ", "pa"),
        ("lang:marathi", "mr"),
        ("script:odia", "or"),
        ("lang:odia", "or"),
        ("shital samir", "or"),
        ("शीतल समीर", "or"),
        ("ठंडो पवन", "gu"),
        ("ಚಲ್ಲನಿ ಗಾಲಿ", "te"),
        ("कुळिर काट्रु", "ta"),
    ],
)
def test_any_script_finds_any_other(index, query, found):
    assert index.search(query)[0].id == found
    assert ":" not in query or ids(index, query) == {found}


@pytest.mark.parametrize("phrase", ["دل خوش", "दिल ख़ुश", "dil khush"])
def test_a_phrase_finds_a_ghazals_copies_which_are_one_group(index_of, phrase):
    index = index_of(*({"id": id, "text": text} for id, text in GHAZAL.items()))
    hits = {hit.id: marked(hit) for hit in index.search(f'"{phrase}"')}
    assert hits == {"ur": ["دِل", "خوش"], "hi": ["दिल", "ख़ुश"], "roman": ["dil", "khush"]}
    (best,) = index.search(phrase, collapse=True)
    assert len(best.copies) == 2


def test_a_tamil_text_is_grouped_with_its_copy_in_a_script_that_has_voicing(index_of):
    index = index_of(
        "கணபதி தேவா கருணா சாகர\nபக்த ஜன பாலக தீன தயாள\nகௌரி நந்தன கஜ வதன குரு பர",
        "ಗಣಪತಿ ದೇವಾ ಕರುಣಾ ಸಾಗರ\nಭಕ್ತ ಜನ ಪಾಲಕ ದೀನ ದಯಾಳ\nಗೌರಿ ನಂದನ ಗಜ ವದನ ಗುರು ಪರ",
    )
    (best,) = index.search("ganapati deva karuna", collapse=True)
    assert len(best.copies) == 1


def test_within_one_script_a_phrase_goes_by_spelling(index_of):
    index = index_of("آپ کے لئے صدا", "آپ کے لیے سدا", "கடல் கரை", "கடல் கறை")
    assert ids(index, '"کے لیے"') == ids(index, '"کے لئے"') == {"0", "1"}
    assert (ids(index, '"لیے صدا"'), ids(index, '"கடல் கரை"')) == ({"0"}, {"2"})


def test_arabic_and_persian_are_found_by_their_own_words(index_of):
    index = index_of(
        "قرأ الولدُ الكتابَ في المدرسة", "كتب الوالد رسالة", "من کتاب\u200cها را می\u200cخوانم"
    )
    for query, found in {"الولد": "0", "الوالد": "1", "المدرسه": "0", "میخوانم": "2"}.items():
        assert index.search(query)[0].id == found
        assert ids(index, f'"{query}"') == {found}


def test_fields_are_filtered_in_any_script(index_of):
    note = "یہ ایک لمبی اور اداس غزل ہے جو کسی پرانی کتاب سے لی گئی ہے اور بہت مشہور ہے"
    index = index_of(
        {"id": "ur", "text": "غزل", "poet": "مرزا غالب", "note": note},
        {"id": "ta", "text": "பாடல்", "poet": "கண்ணதாசன்"},
        {"id": "hi", "text": "गीत", "poet": "गुलज़ार"},
    )
    filters = ["poet:ghalib", "poet:kannadasan", "poet:گلزار", "note:udaas", "note:उदास"]
    assert [ids(index, x) for x in filters] == [{"ur"}, {"ta"}, {"hi"}, {"ur"}, {"ur"}]


def test_a_filter_loads_only_the_models_of_its_fields_scripts(index_of, monkeypatch):
    index, langs, read_in = index_of({"id": "a", "text": "गीत", "poet": "गुलज़ार"}), [], names.read_in
    monkeypatch.setattr(names, "read_in", lambda *x: langs.extend(x[1]) or read_in(*x))
    assert ids(index, "poet:gulzar") == {"a"}
    assert [list(LANGUAGES)[lang] for lang in langs] == ["hi"]
