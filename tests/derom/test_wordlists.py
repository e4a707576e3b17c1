import pytest

from lipisearch import Deromanizer, LipisearchError, deromanize
from lipisearch.derom.wordlists import overrides, parse_rows
from lipisearch.formats.textfile import read_lines
from lipisearch.text.languages import LANGUAGES

HINDI = LANGUAGES["hi"]


@pytest.fixture
def read(tmp_path):
    def rows(content):
        (tmp_path / "f").write_text(content, encoding="utf-8")
        return [
            row[1:] for row in parse_rows(read_lines(tmp_path / "f"), str(tmp_path / "f"), HINDI)
        ]

    return rows


@pytest.mark.parametrize("count", ["1200", "1200.0", '"1,200"', "1\xa0200", "1.2E+03", "१२००"])
def test_counts_as_spreadsheets_write_them(read, count):
    assert read(f"dil,दिल,{count}\nTotal,,{count}\n") == [("dil", "दिल", 1200)]


def test_an_ambiguous_count_matters_only_where_counts_do(read, tmp_path):
    with pytest.raises(LipisearchError, match=r"f:1: the count 1\.200 is ambiguous"):
        read("dil;दिल;1.200\n")
    assert overrides(tmp_path / "f", HINDI) == {"dil": "दिल"}


@pytest.mark.parametrize(
    ("numbers", "counts"), [("123", [1, 1, 1]), ("012", [1, 1, 1]), ("923", [9, 2, 3])]
)
def test_serial_numbers_are_no_counts(read, numbers, counts):
    assert [row[2] for row in read("".join(f"{n},dil,दिल\n" for n in numbers))] == counts


@pytest.mark.parametrize("header", ["Roman\tहिन्दी", "en\thi"])
def test_a_header_is_no_entry(read, header):
    assert read(f"{header}\nenglish\tशब्द\n") == [("english", "शब्द", 1)]


def test_the_files_own_separator_comes_first(read):
    assert read("dil,दिल\nghar; chal,घर चल\n")[1] == ("ghar; chal", "घर चल", 1)


@pytest.mark.parametrize(
    "text",
    [
        "dil\tदिल्ली\nlaptop\tलैपटॉप\nghar\tghar\n",
        "\ufeffMy words\r\n\r\nRoman;Hindi\r\nDIL;दिल्ली\r\n;\r\nLaptop; लैपटॉप \r\nghar;EN\r\n",
        'मेरी सूची\n"दिल्ली","dil",\nलैपटॉप,laptop,3\n# a comment\nghar,Ghar',
        "1,दिल्ली,dil,a city\n2,लैपटॉप,laptop,\n3,ghar,en,my brand",
        "dil = दिल्ली\nlaptop   लैपटॉप\nghar en\ndil दिल्ली",
    ],
)
def test_a_word_list_overrides_the_models(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    model = Deromanizer("hi", words=tmp_path / "words")
    for keep_english in (True, False):
        written = model.deromanize(["mera Laptop Dil Ghar"], keep_english=keep_english)
        assert written == ["मेरा लैपटॉप दिल्ली Ghar"]
    assert model.label(["mera laptop ghar"]) == [["hi", "hi", "en"]]
    assert deromanize("dil", "hi") == "दिल"


def test_a_word_list_may_be_a_mapping_with_codes_and_phrases():
    model = Deromanizer("hi", words={"b4": "इससे पहले", "ghar": "en"})
    assert model.deromanize(["B4 ghar"]) == ["इससे पहले ghar"]
    assert model.transliterate(["b4"]) == [[("इससे पहले", 1.0)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dil\tदिल\nghar\n", ":2: expected a Roman spelling and its Hindi word"),
        ("dil\tदिल\nDil\tदाल\n", ":2: 'Dil' is already listed"),
        ("nai dilli\tनई दिल्ली\n", ":1: 'nai dilli' is not one word"),
        ("bari\tবাড়ি\n", "no Roman spelling with a word in Hindi script"),
    ],
)
def test_a_bad_word_list_names_its_line(tmp_path, text, message):
    (tmp_path / "words").write_bytes(text.encode())
    with pytest.raises(LipisearchError, match=message):
        Deromanizer("hi", words=tmp_path / "words")


@pytest.mark.parametrize(
    "content",
    [
        "dil\tدل\n",
        "دل، dil\n",
        "دل؛dil\n",
        "\u200fدل\u200f,\u200edil\u200e\n",
        "\u202bدل = \u2066dil\u2069\u202c\n",
        "اردو,Roman\nدل,dil\n",
    ],
)
def test_an_urdu_list_as_editors_and_keyboards_write_it(tmp_path, content):
    (tmp_path / "f").write_text(content, encoding="utf-8")
    assert overrides(tmp_path / "f", LANGUAGES["ur"]) == {"dil": "دل"}


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_a_header_may_name_the_language_in_its_own_script(tmp_path, language):
    name, *_, word = language.header_words
    (tmp_path / "f").write_text(f"Roman,{name}\nshabd,{word}\n", encoding="utf-8")
    assert overrides(tmp_path / "f", language) == {"shabd": word}
