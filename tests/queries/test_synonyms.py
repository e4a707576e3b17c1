"""A user's synonyms: the files that people write, and what a search does with them."""

import pickle

import openpyxl
import pytest

from lipisearch import Index, LipisearchError
from lipisearch.queries.synonyms import MAX_ENTRIES, Synonyms

GROUPS = [["tv", "idiot box", "दूरदर्शन"], ["cycle", "সাইকেল"]]
FILES = {
    "solr.txt": "# television\n\ntv, idiot box, दूरदर्शन\ncycle,সাইকেল  # two wheels\n",
    "windows.csv": "\ufefftv,idiot box,दूरदर्शन\r\n,,\r\ncycle,সাইকেল,\r\n",
    "semicolons.csv": "sep=;\ntv;idiot box;दूरदर्शन\ncycle;সাইকেল;\n",
    "tabs.tsv": "tv\tidiot box\tदूरदर्शन\ncycle\tসাইকেল\n",
    "lists.tsv": "Word\tSynonyms\ntv\tidiot box, दूरदर्शन\ncycle\tসাইকেল\nunfilled\t\n",
    "quoted.csv": 'term,synonyms\ntv,"idiot box, दूरदर्शन"\n"cycle","সাইকেল"\n',
    "titled.csv": "Our words,,,\n\nS.No,English,Synonym 1,Synonym 2,Notes\n"
    "1,tv,idiot box,दूरदर्शन,slang\n2,cycle,সাইকেল\n",
    "colons.txt": "tv: idiot box, दूरदर्शन\n\ncycle: সাইকেল\n",
    "urdu-keyboard.txt": "\u200ftv، idiot box\u200e،दूरदर्शन\ncycle؛ সাইকেল\n",
    "typed.txt": "tv = idiot  box | दूरदर्शन\ncycle; সাইকেল\n",
}
DOCS = {
    "box": "Grandfather keeps the idiot box on all day.",
    "half": "The box is under the stairs.",
    "native": "शाम को दूरदर्शन पर समाचार आते हैं",
    "literal": "We sold the tv last winter.",
    "cart": "बाज़ार में ठेले पर आम बिकते हैं",
    "thela": "thela lekar woh gali mein aaya",
    "city": "Trains leave the maximum city at dawn.",
    "bombay": "Bombay was wet that year.",
    "beijing": "北京很大",
}


@pytest.fixture(scope="module")
def index(index_of):
    return index_of(*({"id": id, "text": text} for id, text in DOCS.items()))


def read(tmp_path, text, name="synonyms.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return Synonyms.read(tmp_path / name)


def search(index, query, synonyms):
    return index.search(query, synonyms=synonyms, translate=False)


def ids(index, query, synonyms):
    return [hit.id for hit in search(index, query, synonyms)]


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_groups(tmp_path, name):
    assert read(tmp_path, FILES[name], name) == Synonyms(GROUPS)


def test_workbooks_and_utf_16_give_them_too(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Word", "Synonym"], *GROUPS):
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    (tmp_path / "words.txt").write_text(FILES["tabs.tsv"], encoding="utf-16")
    assert {Synonyms.read(tmp_path / x) for x in ("words.xlsx", "words.txt")} == {Synonyms(GROUPS)}


@pytest.mark.parametrize(
    ("text", "sources", "targets"),
    [
        ("a, b c => d, e", ("a", "b c"), {"d": 1, "e": 1}),
        ("from,to\na,d", ("a",), {"d": 1}),
        ("car, vehicle|0.5", ("car", "vehicle"), {"car": 1, "vehicle": 0.5}),
        ("a\\,b => c", ("a,b",), {"c": 1}),
        ("lakh => 1,00,000", ("lakh",), {"1,00,000": 1}),
        ("Dhoom: 2, d2", ("Dhoom: 2", "d2"), {"Dhoom: 2": 1, "d2": 1}),
        ("2, do", ("2", "do"), {"2": 1, "do": 1}),
        ("hindi, हिंदी", ("hindi", "हिंदी"), {"hindi": 1, "हिंदी": 1}),
    ],
)
def test_rules(tmp_path, text, sources, targets):
    (rule,) = read(tmp_path, text).rules
    assert (rule.sources, dict(rule.targets)) == (sources, targets)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a, b\ncar gaadi\n", r"synonyms.txt:2: expected synonyms with commas"),
        ("car gaadi\nbus motor\n", r"synonyms.txt:\d: expected synonyms with commas"),
        ("word,synonym,Status\ntv,telly,done\n", r"synonyms.txt:1: .* column 'Status' holds"),
        ("# nothing\n", r"synonyms.txt: expected synonyms"),
        ("a, b\nc =>\n", r"synonyms.txt:2: a line may have one `=>`"),
        ("a => b => c\n", r"synonyms.txt:1: a line may have one `=>`"),
        ("a, b\nc,#N/A\n", r"synonyms.txt:2: a cell holds the spreadsheet error"),
        ("a, " + "word " * 20, r"synonyms.txt:1: .* must have 1 to 16 words"),
        (", ".join(f"w{n}" for n in range(MAX_ENTRIES + 1)), r"synonyms.txt:1: more than 200"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, message):
    with pytest.raises(LipisearchError, match=message):
        read(tmp_path, text)


def test_a_word_finds_its_synonyms_after_itself_and_they_are_highlighted(index):
    assert ids(index, "tv", None) == ["literal"]
    hits = search(index, "TV", Synonyms(GROUPS))
    assert hits[0].id == "literal" and {hit.id for hit in hits[1:3]} == {"box", "native"}
    marked = {hit.id: [hit.snippet[a:b] for a, b in hit.highlights] for hit in hits}
    assert (marked["box"], marked["native"]) == (["idiot", "box"], ["दूरदर्शन"])


def test_an_entry_stands_for_its_other_scripts_spellings_and_inflections(index):
    synonyms = Synonyms([["pushcart", "ठेला"]])
    assert set(ids(index, "pushcarts", synonyms)) == {"cart", "thela"}
    assert "literal" in ids(index, "doordarshan", Synonyms(GROUPS))
    assert ids(index, "peking", Synonyms([["peking", "北京"]]))[:1] == ["beijing"]


def test_a_phrase_needs_all_its_words_and_an_arrow_goes_one_way(index, tmp_path):
    synonyms = read(tmp_path, "maximum city => bombay")
    assert ids(index, "the maximum city", synonyms)[:2] == ["city", "bombay"]
    assert "bombay" not in ids(index, "city maximum", synonyms)
    assert "city" not in ids(index, "bombay", synonyms)


def test_a_weight_lowers_a_synonym(index, tmp_path):
    for light, heavy in (("bombay", "दूरदर्शन"), ("दूरदर्शन", "bombay")):
        hits = search(index, "zzz", read(tmp_path, f"zzz => {light}|0.2, {heavy}"))
        assert heavy in hits[0].snippet.lower() and light in hits[1].snippet.lower()


def test_synonyms_are_explained_and_pickle(index):
    synonyms = pickle.loads(pickle.dumps(Synonyms(GROUPS)))
    first, second = index.explain("idiot box", synonyms=synonyms, translate=False).words
    assert (first.translations, second.translations) == ({"tv": 1, "दूरदर्शन": 1}, {})


def test_a_preset_without_word_terms_refuses_them(tmp_path):
    index = Index.create(tmp_path, preset="fire-run2")
    index.add([{"id": "1", "text": "tv"}])
    with pytest.raises(LipisearchError, match="synonyms need the default preset"):
        index.search("tv", synonyms=Synonyms(GROUPS))
