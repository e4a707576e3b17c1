"""Seeing and choosing fields, as a user does."""

import json

import pytest

from lipisearch import LipisearchError
from lipisearch.cli.app import create_app

SONGS = """id,text,Film,Music Director,Take
a,raat,Toofan,"Mira, Tara",1.1
b,dil,Barsha\x1b,Mira,1.10
"""


@pytest.fixture
def lipisearch(tmp_path, monkeypatch, capsys):
    """Runs a command on the index `songs.idx`, and returns its lines with single spaces."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "songs.csv").write_text(SONGS)

    def run(*arguments):
        create_app(arguments)([*arguments, "--index", "songs.idx"], standalone_mode=False)
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_fields_are_chosen_at_indexing_or_later(lipisearch):
    lipisearch("index", "songs.csv", "--field-type", "Take=code", "--search-fields", "film")
    shown = lipisearch("info")
    assert shown[-2:] == [
        "music_director names 2 no Mira · Tara",
        "take code (set) 2 no 1.1 · 1.10",
    ]
    assert shown[-3].startswith("film name 2 yes Barsha") and "\x1b" not in shown[-3]
    shown = lipisearch("fields", "--field-weight", "Music Director=2", "--field-type", "take=auto")
    assert shown[-2:] == ["music_director names 2 ×2 Mira · Tara", "take number 2 no 1.1 · 1.10"]
    fields = json.loads(*lipisearch("fields", "--search-fields", "none", "--json"))["fields"]
    assert [field["weight"] for field in fields] == [0, 0, 0]
    assert json.loads(*lipisearch("info", "--json"))["field_types"] == fields


@pytest.mark.parametrize(
    ("choice", "message"), [("flim=name", "did you mean 'film'"), ("film", "a field's name, = and")]
)
def test_a_bad_choice_leaves_no_index(lipisearch, tmp_path, choice, message):
    with pytest.raises(LipisearchError, match=message):
        lipisearch("index", "songs.csv", "--field-type", choice)
    assert not (tmp_path / "songs.idx").exists()
