"""Storing vectors, keeping them through changes, and finding their model."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lipisearch
from lipisearch import DamagedIndex, Index, LipisearchError, check_index, index_info, reindex
from lipisearch.eval.experiments import experiment
from lipisearch.indexer.store import manifest
from lipisearch.indexer.vectors import encoder, model_files
from lipisearch.indexer.vectors.cutting import fitted, sentences_in
from lipisearch.text.scripts import script_of


def contents(index):
    return sorted(path.read_bytes() for path in index.path.glob("segment-*"))


def found(index, query="αετός"):
    return Index.open(index.path).search(query)[0].id


@pytest.fixture
def movable(model, tmp_path):
    """A copy of the model that a test may change."""
    return shutil.copytree(model, tmp_path / "model")


@given(st.lists(st.sampled_from(["ab", "नदी", " ", "\n", ". ", "।", "x" * 90, "y " * 1100])))
def test_sentences_fit_the_model_and_lose_nothing(pieces):
    text = "".join(pieces)
    spans = [(0, span) for span in sentences_in(text)]
    sentences = fitted(
        [text], spans, list, lambda xs: [len(x) if len(x) <= 60 else None for x in xs]
    )
    assert "".join("".join(x.text for x in sentences).split()) == "".join(text.split())
    assert all(0 < len(x.text) <= 60 and x.text == text[slice(*x.span)] for x in sentences)


def test_the_end_of_a_sentence_above_the_models_limit_is_encoded(dense_of, records):
    assert (
        found(dense_of([*records, {"id": "long", "text": "क " * 35 + "बाज़ार"}]), "αγορά") == "long"
    )


def test_merges_and_deletes_give_a_fresh_build_and_encode_nothing(dense_of, records, encoded):
    index = dense_of(*([{"id": str(n), "text": f"पतंग {n}"}] for n in range(8)))
    assert len(encoded) == 8 and index_info(index.path).segments == 1
    index.delete(["3"])
    assert len(encoded) == 8
    rest = [{"id": str(n), "text": f"पतंग {n}"} for n in range(8) if n != 3]
    assert contents(index) == contents(dense_of(rest))
    index = dense_of(records)
    index.add([{"id": "kite", "text": "बाज़ार"}])
    assert found(index, "αγορά") == "kite" and not index.search("αετός", min_similarity=0.5)


def test_a_migration_or_rebuild_needs_no_model(dense_of, records, movable, encoded, monkeypatch):
    index = dense_of(records, encoder=movable)
    before, names = contents(index), set(index.path.iterdir())
    shutil.rmtree(movable)
    monkeypatch.setattr(manifest.Analyzer, "fingerprint", lambda _: "another")
    assert Index.open(index.path).encoder == str(movable) and names != set(index.path.iterdir())
    assert reindex(index.path) == len(records) and contents(index) == before
    assert index.delete(["kite"]) == 1


def test_another_language_encodes_its_documents_again(dense_of, records, encoded):
    index = dense_of([*records, {"id": "typed", "text": "tomar amar"}])
    assert "তোমার আমার" in encoded
    encoded.clear()
    reindex(index.path, lang="hi")
    assert list(map(script_of, encoded)) == ["devanagari"]


def test_an_encoder_is_put_on_and_taken_off(index_of, dense_of, records, model):
    index, counts = index_of(*records), []
    before = contents(index)
    assert b"encoder" not in (index.path / manifest.FILE).read_bytes()
    reindex(index.path, encoder=model, progress=counts.append)
    assert contents(index) == contents(dense_of(records)) and found(index) == "kite"
    assert sum(counts) == len(records) and len(set(counts)) > 2
    reindex(index.path, encoder=False)
    assert contents(index) == before and Index.open(index.path).encoder is None


def test_an_error_in_encoding_changes_nothing(dense_of, records, monkeypatch):
    index = dense_of(records)
    before = {path.name: path.read_bytes() for path in index.path.iterdir()}

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(encoder.Encoder, "_encoded", interrupt)
    with pytest.raises(KeyboardInterrupt):
        index.add([{"id": "kite", "text": "नाव"}])
    assert {path.name: path.read_bytes() for path in index.path.iterdir()} == before


def test_damaged_vectors_are_noticed_and_repaired(dense_of, sample_records, records, tmp_path):
    index = dense_of([*sample_records, *records])
    lipisearch.backup(index.path, to=tmp_path / "backup")
    before, (segment,) = contents(index), index._snapshot.segments
    with segment.file.path.open("r+b") as file:
        file.seek(sum(segment.file.span("vectors")) // 2)
        file.write(b"damage" * 9)
    for use in (check_index, lambda _: found(index)):
        with pytest.raises(DamagedIndex):
            use(index.path)
    reindex(index.path)
    assert contents(index) == before and found(Index.open(tmp_path / "backup")) == found(index)


def test_the_encoder_outlasts_a_lost_manifest(dense_of, records):
    index = dense_of(records)
    (index.path / manifest.FILE).unlink()
    reindex(index.path, on_bad=print)
    assert found(index) == "kite"


def test_a_moved_model_is_named_again_without_encoding(dense_of, records, movable, encoded):
    index = dense_of(records, encoder=movable)
    moved = movable.rename(movable.with_name("moved"))
    for use in (lambda: index.search("αετός"), lambda: index.add([{"id": "1", "text": "नाव"}])):
        with pytest.raises(LipisearchError, match=r"not on this machine.*--no-encoder"):
            use()
    assert index.search("patang", encoder=False)[0].id == "kite"
    encoded.clear()
    reindex(index.path, encoder=moved)
    assert found(index) == "kite" and not encoded


def test_other_weights_under_the_same_name_are_refused(
    dense_of, records, movable, make_model, tmp_path
):
    index = dense_of(records, encoder=movable)
    shutil.copy(make_model(tmp_path / "other", seed=1) / "model.safetensors", movable)
    with pytest.raises(LipisearchError, match="its files have changed"):
        index.search("αετός")
    (tmp_path / "more.jsonl").write_text('{"id": "1", "text": "x"}')
    with pytest.raises(LipisearchError, match="has other vectors"):
        lipisearch.index_files([tmp_path / "more.jsonl"], index.path, encoder=movable)
    before = contents(index)
    reindex(index.path, encoder=movable)
    assert found(index) == "kite" and contents(index) != before


def test_the_model_that_an_index_names_is_never_downloaded(dense_of, records, monkeypatch):
    index = dense_of(records)
    last = manifest.Manifest.read(index.path)
    theirs = last.encoder._replace(name="somebody/model")
    manifest.commit(index.path, last.preset, last.open(index.path), last.choices, theirs)
    monkeypatch.setattr(encoder, "_loaded", lambda *_, **__: pytest.fail("it was loaded"))
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the hub was asked"))
    with pytest.raises(LipisearchError, match="'somebody/model', but it is not on this machine"):
        found(index)


def test_a_models_own_code_is_not_run(movable, tmp_path):
    (movable / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: ...")
    modules = json.loads((movable / "modules.json").read_text())
    modules[0]["type"] = "custom.Module"
    (movable / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(LipisearchError, match="code of its own"):
        Index.create(tmp_path / "index", encoder=movable)
    assert list(tmp_path.iterdir()) == [movable]


def test_bad_choices_are_refused_before_anything_is_written(model, index_of, tmp_path, monkeypatch):
    (empty := tmp_path / "empty").mkdir()
    for options, message in (
        ({"encoder": "./no/such/folder"}, "neither a folder nor a model's name"),
        ({"encoder": ""}, "neither a folder nor a model's name"),
        ({"encoder": empty}, "cannot load the encoder"),
        ({"encoder": model, "preset": "plain"}, "needs the default preset"),
    ):
        with pytest.raises(LipisearchError, match=message):
            Index.create(tmp_path / "index", **options)
    with pytest.raises(LipisearchError, match="has no encoder; `reindex --encoder`"):
        lipisearch.index_files([], index_of("x").path, encoder=model)
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a cluster was asked"))
    with pytest.raises(LipisearchError, match="not on OpenSearch"):
        Index.create("http://127.0.0.1:9200/songs", encoder=model)
    monkeypatch.setattr(model_files, "find_spec", lambda _: None)
    with pytest.raises(LipisearchError, match=r"pip install .*\[dense\]"):
        Index.create(tmp_path / "index", encoder=model)
    assert list(tmp_path.iterdir()) == [empty]


def test_a_search_that_encodes_nothing_imports_no_torch(dense_of, records):
    code = (
        f"import sys, lipisearch; index = lipisearch.Index({str(dense_of(records).path)!r})\n"
        "assert index.search('chhat par patang') and not index.search('αετός', encoder=False)\n"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_experiment_compares_other_presets_with_an_index_that_has_vectors(dense_of, records):
    specs = ["plain", "default,no-encoder", "default"]
    result = experiment(dense_of(records).path, {"1": "αετός"}, {"1": {"kite": 1}}, specs)
    assert [bool(result.runs[name].get("1")) for name in specs] == [False, False, True]
