"""The encoder as users meet it: on the command line, in the server, and with a real model."""

import json
from importlib.util import find_spec

import pytest
from starlette.testclient import TestClient

from lipisearch import Index, LipisearchError
from lipisearch.cli.app import create_app
from lipisearch.web import app
from lipisearch.web.defaults import Defaults

REAL_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
STORIES = {
    "flood": "तीन दिन की मूसलाधार वर्षा से नदी उफन पड़ी और पूरा गाँव पानी में डूब गया।",
    "illness": "mere pitaji bahut bimar hain aur unhe kal aspatal le jana pada",
    "match": "आख़िरी गेंद पर छक्का लगाकर कप्तान ने अपनी टीम को जिता दिया।",
    "kitchen": "आटा गूँधकर गोल रोटियाँ बेलो और गरम तवे पर सेंक लो।",
    "sky": "रात को दूरबीन से देखने पर शनि के छल्ले साफ़ नज़र आते हैं।",
    "shop": "दुकानदार ने चीनी और तेल के दाम फिर बढ़ा दिए हैं।",
}


def test_the_commands(model, records, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "topics.tsv").write_text("1\tαετός\n", encoding="utf-8")

    def run(command):
        capsys.readouterr()
        create_app()([*command.split(), "--index", "songs.idx"], standalone_mode=False)
        return capsys.readouterr().out

    run(f"index docs.jsonl --encoder {model}")
    run(f"index docs.jsonl --encoder {model}")
    assert str(model) in run("info")
    assert "पतंग" in (shown := run("search αετός --explain")) and "= dense" in shown
    assert run("run topics.tsv").startswith("1 Q0 kite 1 ")
    assert not run("run topics.tsv --no-encoder") + run("search αετός --no-encoder --json")
    with pytest.raises(LipisearchError, match="not both"):
        run(f"reindex --encoder {model} --no-encoder")
    run("reindex --no-encoder")
    assert "encoder" not in run("info") and not run("run topics.tsv")
    run(f"reindex --encoder {model}")
    assert run("run topics.tsv").startswith("1 Q0 kite 1 ")


def test_the_server_uses_the_vectors_unless_told_not_to(dense_of, records):
    def first(defaults, **parameters):
        with TestClient(app.create_app(index, ["*"], defaults=defaults)) as client:
            reply = client.get("/api/search", params={"q": "αετός", **parameters}).json()
        return [hit["id"] for hit in reply["hits"][:1]]

    index = dense_of(records)
    assert first(Defaults()) == ["kite"]
    assert first(Defaults(), encoder=0) == first(Defaults(encoder=False), encoder=1) == []


@pytest.fixture(scope="module")
def stories(need, tmp_path_factory):
    need(find_spec("sentence_transformers"), "the dense extra")
    try:
        index = Index.create(tmp_path_factory.mktemp("stories"), encoder=REAL_MODEL)
    except LipisearchError as error:
        need(False, f"{REAL_MODEL}: {error}")
    index.add({"id": id, "text": text} for id, text in STORIES.items())
    return index


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("flooding disaster", "flood"),
        ("dad needs medical treatment", "illness"),
        ("cricket mein kaun winner bana", "match"),
        ("khagol vigyan aur grah", "sky"),
        ("rising prices", "shop"),
    ],
)
def test_a_real_model_finds_what_a_query_means(stories, query, wanted):
    hit = stories.search(query)[0]
    assert hit.id == wanted and hit.parts["dense"] > 0 and hit.snippet == STORIES[wanted]


def test_a_real_models_vectors_do_not_depend_on_the_batch(stories, sample_records, tmp_path):
    records = [x | {"text": x["text"][:90]} for x in sample_records[:24]]
    together, apart = (Index.create(tmp_path / name, encoder=REAL_MODEL) for name in "ab")
    together.add(records)
    for part in range(3):
        apart.add(records[part::3])
    one, other = (x.search("sadness of a lonely traveller", 24) for x in (together, apart))
    assert [(x.id, x.score) for x in one] == [(x.id, x.score) for x in other] != []
