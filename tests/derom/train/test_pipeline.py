"""The `train` command, from a tiny data folder to models that work."""

import hashlib
import json
import shutil
from filecmp import cmp
from itertools import islice

import pytest

pytest.importorskip("torch")

import wordfreq

from lipisearch import Deromanizer, Labeller, LipisearchError
from lipisearch.cli.app import create_app
from lipisearch.derom import modelfiles
from lipisearch.derom.langid.detector import Detector
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.langid import labeller
from lipisearch.derom.train.neural import export
from lipisearch.derom.train.translit import multilingual, transliterators
from lipisearch.derom.translations import TranslationTable
from lipisearch.derom.translit.transliterator import METHODS
from lipisearch.text.languages import LANGUAGES


def train(data, output, *options):
    arguments = ["train", data, "--output", output, "--effort", "0.0003", *options]
    create_app()(list(map(str, arguments)), standalone_mode=False)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


@pytest.fixture(scope="module", autouse=True)
def small_models(lmplz, encoder):
    """`--effort` scales neither the word lists of `wordfreq`, nor the networks' size."""
    listed = wordfreq.get_frequency_dict
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wordfreq, "get_frequency_dict", lambda x: dict(islice(listed(x).items(), 99)))
        patch.setattr(export, "CALIBRATION_BATCHES", 2)
        for name, shape in multilingual.SHAPES.items():
            patch.setitem(multilingual.SHAPES, name, shape._replace(width=16, blocks=1))
        for name in transliterators.ATTENTION_SHAPES:
            patch.setitem(transliterators.ATTENTION_SHAPES, name, (16, 1))
        yield


@pytest.fixture(scope="module")
def models(data, tmp_path_factory):
    for name in labeller.OTHER_FILES:
        (data / name).parent.mkdir(exist_ok=True)
        if not (data / name).exists():
            shutil.copy(data / labeller.TASK_FILE, data / name)
    train(data, output := tmp_path_factory.mktemp("trained") / "models")
    return output


def test_train_writes_every_model(models):
    records = {"training.json", "hi/training.json", "bn/training.json"}
    others = tuple(f"{code}/" for code in LANGUAGES.keys() - {"hi", "bn", "mr"})
    bundled = {name for name in contents(modelfiles.BUNDLED) if not name.startswith(others)}
    assert contents(models).keys() == bundled | records
    assert Deromanizer("mr", models).deromanize(["ithe pani"], keep_english=False) == ["इथे पाणी"]
    assert bytes(modelfiles.BUNDLED.parent) not in (models / "hi/network.onnx").read_bytes()
    for method in set(METHODS) - {"attention"}:
        model = Deromanizer("hi", models, method=method)
        assert model.deromanize(["thanda pani"], keep_english=False) == ["ठंडा पानी"]
    assert Labeller(models).label(["pani ?"])[0][1] == "X"
    evidence = Detector(models, ["hi", "bn"]).scores(["yahan", "ekhane", "water"])
    assert evidence.argmax(1).tolist() == [0, 1, 2]


def test_the_record_has_the_settings_and_the_hash_of_every_data_file(data, models):
    record = json.loads((models / "training.json").read_text())
    assert record["effort"] == 0.0003
    table = json.loads((models / "hi/translation/training.json").read_text())
    hashes = {x: hashlib.sha256(y).hexdigest() for x, y in contents(data).items()}
    del hashes["parallel/ntrex/en-hi.tsv"]
    marathi = json.loads((models / "mr/training.json").read_text())
    assert record["data"] | table["data"] | marathi["data"] == hashes


def test_the_tables_can_be_built_alone(data, models, tmp_path):
    train(data, tmp_path, "--translations", "--lang", "hi", "--work", f"{models}.work")
    assert contents(tmp_path).keys() == {x for x in contents(models) if x.startswith("hi/transl")}
    table = TranslationTable(tmp_path / "hi/translation")
    assert table.from_english(["house"])[0][0][0] == "घर"
    assert table.usage(["water", "पानी", "unseen"])[1].tolist() == [True, True, False]


def test_one_language_needs_only_the_others_pairs_and_changes_no_other(data, models, tmp_path):
    """Training sees only the files that Hindi's record lists, and Bengali's models are damaged."""
    record = json.loads((models / "hi/training.json").read_text())
    for name in record["data"] | record["english"] | record["multilingual"]["data"]:
        assert not name.startswith("text/bn")
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(data / name, tmp_path / "data" / name)
    output = shutil.copytree(models, tmp_path / "m", ignore=shutil.ignore_patterns("hi"))
    (output / "english.npz").unlink()
    for path in (output / "bn").rglob("*.*"):
        path.write_text("damaged")
    before = contents(output)
    train(tmp_path / "data", output, "--lang", "hi", "--work", f"{models}.work")
    assert contents(output).keys() == contents(models).keys()
    assert contents(output).items() > before.items()
    assert cmp(output / "hi/detector.npz", models / "hi/detector.npz")
    assert cmp(output / "english.npz", modelfiles.BUNDLED / "english.npz")


def test_the_shared_step_changes_no_language(data, models, tmp_path):
    shutil.copytree(models / "hi", tmp_path / "hi")  # Bengali's decoder comes from the package
    before = contents(tmp_path)
    train(data, tmp_path, "--shared", "--work", f"{models}.work")
    assert contents(tmp_path).keys() == {x for x in contents(models) if x[:3] not in "bn/ mr/"}
    assert contents(tmp_path).items() > before.items()


def test_only_the_same_data_and_settings_resume_from_a_checkpoint(tmp_path):
    runs = [(1, "old"), (1, "old"), (1, "new"), (0.5, "old")]
    folders = [Job(tmp_path, tmp_path, effort).start("hi", data=x).work for effort, x in runs]
    assert folders[0] == folders[1] and len(set(folders)) == 3


def test_a_finished_stage_is_reused_until_its_inputs_change(tmp_path):
    built = []

    def build(job):
        built.append(job.folder.name)
        (job.folder / "lexicon.npz").write_text(job.folder.name)

    for name, network in (("first", "a"), ("again", "a"), ("changed", "b")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "network.onnx").write_text(network)
        Job(tmp_path / name, tmp_path / "work", 1).once("hi", {}, build)
    assert built == ["first", "changed"]
    assert (tmp_path / "again/lexicon.npz").read_text() == "first"


def test_no_language_teaches_a_word_that_another_holds_out(data, tmp_path):
    hindi, marathi = (Corpus(data, LANGUAGES[code]) for code in ("hi", "mr"))
    assert ("nadi", "नदी") in marathi.pairs("careful") and "नदी" in hindi.held_out
    rows = multilingual.Multilingual([hindi, marathi], Job(tmp_path, tmp_path, 1)).rows[1]
    taught = {"".join(marathi.alphabet[n - 1] for n in row if n) for row in rows.targets.tolist()}
    assert "पाणी" in taught and "नदी" not in taught


def test_a_folder_without_training_files_is_refused(tmp_path):
    with pytest.raises(LipisearchError, match="no language's training files"):
        train(tmp_path, tmp_path / "m")


def test_an_interrupted_training_leaves_the_old_models(data, tmp_path, monkeypatch):
    def interrupted(corpus, shared, job):
        (job.folder / "network.onnx").write_text("new")
        raise SystemExit

    monkeypatch.setattr(transliterators, "train_networks", interrupted)
    (tmp_path / "m/hi").mkdir(parents=True)
    (tmp_path / "m/hi/network.onnx").write_text("old")
    with pytest.raises(SystemExit):
        train(data, tmp_path / "m", "--lang", "hi")
    assert contents(tmp_path / "m") == {"hi/network.onnx": b"old"}
