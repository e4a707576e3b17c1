"""`search` and `similar`, run in this process."""

import json
import logging

import pytest
from typer.testing import CliRunner

from lipisearch.cli.app import create_app


@pytest.fixture
def run(songs, caplog):
    """Gives the lines of standard output, and the messages."""
    caplog.set_level(logging.INFO, "lipisearch")

    def invoke(*arguments, index=songs):
        caplog.clear()
        arguments = [*arguments, "--index", str(index.path)]
        result = CliRunner().invoke(create_app(arguments), arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout.splitlines(), [x for x in caplog.messages if "Compiling" not in x]

    return invoke


def test_search_shows_matched_values_facets_and_the_total(run):
    options = "--facets", "film,year", "--filter", 'film:="Kinara"', "--sort", "-plays", "-k", "1"
    lines, messages = run("search", "kishore", *options)
    assert lines == [
        " 1. नदी की धार  [4]",
        "    नदी की धार बहे",
        "    singer: *Kishor Kumar*, Lata · plays: 1200",
        "",
        "film",
        '* 2  Kinara     film:="Kinara"',
        '  1  Naya Ghar  film:="Naya Ghar"',
        "",
        "year",
        "  1  1985  year:1985",
    ]
    assert messages == ["2 documents match. For more, add --offset 1."]


def test_search_without_a_query_lists_a_page(run):
    lines, messages = run("search", "--boost", "plays", "--offset", "7")
    assert (lines[0], messages) == (" 8. बरसात  [5]", ["8 documents match."])
    assert run("search", "--offset", "8") == ([], ["No more hits."])


def test_search_says_what_matches_only_in_part_or_not_closely(run):
    assert run("search", "chand ki raat", "-k", "3")[1][0].startswith(
        "2 documents match. 1 of these hits has only a part of the query."
    )
    assert "Nothing matches closely." in run("search", "kesariya tera ishq ki piya")[1]
    assert "OR was searched as a word" in run("search", "chand OR raat")[1][0]


def test_explain_shows_the_parts_of_the_query(run):
    lines, _ = run("search", "dil ki baat naya ghar lyrics", "--explain", "-k", "1")
    assert "    dil ki baat → title | naya ghar → film Naya Ghar | lyrics → nothing" in lines


def test_synonyms_are_searched_explained_and_counted(run, tmp_path):
    (file := tmp_path / "synonyms.txt").write_text("dariya, नदी\n", "utf-8")
    lines, messages = run("search", "dariya", "--synonyms", str(file), "--explain", "--sort", "id")
    assert "means नदी" in lines[0] and "[4]" in lines[2] and messages == ["1 document matches."]


def test_json_has_a_line_for_the_total_only_if_asked(run):
    hits = list(map(json.loads, run("search", "lata", "--json", "--explain")[0]))
    assert [hit["query_parts"][0]["field"] for hit in hits] == ["singer"] * 2
    *hits, last = map(json.loads, run("search", "lata", "--json", "--facets", "film")[0])
    assert [hit["is_match"] for hit in hits] == [True, True] and last["total"] == 2
    kinara = {"value": "Kinara", "count": 1, "filter": 'film:="Kinara"', "selected": False}
    assert last["facets"]["film"][0] == kinara
    assert json.loads(*run("search", "qqq", "--json", "--total")[0])["total"] == 0


def test_control_characters_in_values_are_not_printed(run, index_of):
    index = index_of({"id": "1", "text": "gana", "singer": "Lata \x1b[2J"})
    lines, _ = run("search", "lata", "--facets", "singer", "--explain", index=index)
    assert "2J" in "".join(lines) and "\x1b" not in "".join(lines)


def test_similar_sets_copies_apart(run, index_of):
    verse = "नीले पर्वत के पीछे सूरज सोता है\nठंडी हवा चुपके से खिड़की खोलती है"
    index = index_of({"id": "-3", "text": verse}, verse, "पर्वत पर सूरज")
    lines, _ = run("similar", "-3", index=index)
    assert [x[:7] for x in lines if x[:4] != "    "] == [
        "Copies",
        " 1. [1]",
        "",
        "Others",
        " 2. [2]",
    ]
    hits = map(json.loads, run("similar", "-3", "--json", "--no-copies", index=index)[0])
    assert [(hit["id"], hit["is_copy"]) for hit in hits] == [("2", False)]
