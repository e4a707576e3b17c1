import lzma
import math
import random
import subprocess
import sys

import kenlm
import numpy as np
import pycrfsuite
import pytest

from lipisearch import Deromanizer
from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.detector import Detector
from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.tagger import Tagger, WordFeatures
from lipisearch.derom.tokens import WORD, Tokens, script_of
from lipisearch.derom.train import labelled
from lipisearch.derom.train.corpus import STYLES, Corpus
from lipisearch.derom.train.identification import crfsuite_items, train_crf
from lipisearch.derom.train.lexicon import known_pairs
from lipisearch.derom.train.trigrams import RARE, compile_arpa, estimate
from lipisearch.derom.trigrams import LOG_UNIT, advance

PAIRS = {
    "hi": "mera मेरा ghar घर yahan यहाँ hai है pani पानी thanda ठंडा raat रात lambi लंबी",
    "bn": "amar আমার bari বাড়ি ekhane এখানে ache আছে jol জল thanda ঠান্ডা raat রাত boro বড়",
}
HELD_OUT = {"hi": "nadi\tनदी\t1\nmera\tमेरा\t1\n", "bn": "nodi\tনদী\t1\namar\tআমার\t1\n"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A tiny data folder with every file that training reads."""
    folder, files = tmp_path_factory.mktemp("data"), {}
    for code, language in LANGUAGES.items():
        words, names, rng = PAIRS[code].split(), language.train, random.Random(0)
        pairs = list(zip(words[::2], words[1::2], strict=True))
        sentences = [rng.sample(pairs, 4) for _ in range(60)]
        listed = "".join(f"{r}\t{n}\t2\n" for r, n in pairs) + HELD_OUT[code]
        files |= dict.fromkeys([name for style in STYLES for name in names[style]], listed)
        files |= dict.fromkeys(names["held_out"], HELD_OUT[code])
        sides = [[" ".join(side) for side in zip(*s, strict=True)] for s in sentences]
        tokens = "".join("".join(f"{r}\t{code}\t{n}\n" for r, n in s) + "\n" for s in sentences)
        for name in names["running"] + names["running_unsplit"]:
            files[name] = "\n".join(map("\t".join, sides)) if ".sentences." in name else tokens
        for name in names["labelled"]:
            files[name] = files.get(name, "") + tokens.replace("\n\n", "\nphone\ten\n\n")
        for name in set(names["text"]) - {"wordfreq"}:
            files[name] = f"{words[1]}\t5\n" if ".tsv" in name else "\n".join(n for _, n in sides)
    files |= dict.fromkeys(labelled.ENGLISH_SENTENCES, "The water is cold.\n")
    files[labelled.ENGLISH_COUNTS] = "water\t5\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = text.encode()
        (folder / name).write_bytes(lzma.compress(content) if name.endswith(".xz") else content)
    return folder


def test_train_writes_every_model(data, tmp_path):
    command = [sys.executable, "-m", "lipisearch", "train", data, "--output", tmp_path / "m"]
    subprocess.run([*command, "--effort", "0.0003"], check=True)
    assert sorted(p.relative_to(tmp_path / "m") for p in (tmp_path / "m").rglob("*.*")) == sorted(
        p.relative_to(modelfiles.BUNDLED) for p in modelfiles.BUNDLED.rglob("*.*")
    )
    assert str(tmp_path).encode() not in (tmp_path / "m/hi/network.onnx").read_bytes()
    assert Deromanizer("hi", tmp_path / "m").deromanize(["thanda pani"]) == ["ठंडा पानी"]


def test_held_out_words_stay_out_except_common_ones_in_the_lexicon(data):
    corpus = Corpus(data, LANGUAGES["hi"])
    trained = {native for style in STYLES for _, native in corpus.pairs(style)}
    listed = {native for pairs in known_pairs(corpus) for _, native in pairs}
    assert "घर" in trained and not trained & {"नदी", "मेरा"}
    assert "मेरा" in listed and "नदी" not in listed


def test_the_trigram_arrays_score_as_kenlm_does(sample_records, tmp_path):
    lines = [WORD.findall(line) for r in sample_records for line in r["text"].splitlines()]
    lines = [words for words in lines if words and all(map(script_of, words))]
    counts = estimate(lines + [words[1:] for words in lines[::2]], tmp_path / "m.arpa")
    model, ids = compile_arpa(tmp_path / "m.arpa", counts)
    oracle, orders = kenlm.Model(str(tmp_path / "m.arpa")), set()
    for words in lines + [[*words[::-1], RARE, *words] for words in lines]:
        last = bigram = -1
        expected = oracle.full_scores(" ".join(words), bos=False, eos=False)
        for word, (log10, order, _) in zip(words, expected, strict=True):
            log_prob, bigram = advance(model, last, bigram, ids[word])
            assert log_prob == pytest.approx(log10 * math.log(10), abs=1.5 * LOG_UNIT)
            last = ids[word]
            orders.add(order)
    assert orders == {1, 2, 3}


def test_the_tagger_gives_crfsuites_marginals(sample_records, tmp_path):
    lines = [
        [(word.lower(), record["id"].startswith("en")) for word in WORD.findall(record["text"])]
        for record in sample_records
    ]
    rows = [row for line in lines for row in line if row[0].isascii() and row[0].isalpha()]
    pieces = [rows[i : i + 3] + rows[-i - 3 : -i - 1] for i in range(0, len(rows) - 3, 3)]
    models = modelfiles.BUNDLED
    features = WordFeatures(models, "hi", Decoder(models / "hi"), Detector(models))
    crf = train_crf(pieces, features, 30, tmp_path / "crf")
    oracle, expected = pycrfsuite.Tagger(), []
    oracle.open(str(tmp_path / "crf"))
    for items in crfsuite_items(pieces, features):
        oracle.set(items)
        expected += [oracle.marginal("en", t) for t in range(len(items))]
    tokens = Tokens.of([word for word, _ in piece] for piece in pieces)
    found = Tagger(crf, features).english(tokens)[tokens.ids > 0]
    assert np.ptp(found) > 0.5
    assert found == pytest.approx(expected, abs=1e-3)
