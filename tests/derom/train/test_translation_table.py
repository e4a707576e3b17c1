"""Building a table of translations from a tiny bitext and a made-up encoder."""

import numpy as np
import pytest

pytest.importorskip("torch")

from lipisearch.derom import modelfiles, translations
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.translation import vectors
from lipisearch.derom.train.translation.recipes import FULL
from lipisearch.derom.train.translation.sources import Bitext, TextPair
from lipisearch.derom.train.translation.table import train_table
from lipisearch.derom.train.translation.word_alignment import linked_counts
from lipisearch.text.languages import LANGUAGES


def test_alignment_finds_a_hidden_dictionary():
    rng = np.random.default_rng(0)
    hidden = rng.permutation(50)
    sentences = [rng.choice(50, 6, replace=False) for _ in range(200)]
    pairs = [(x, np.append(rng.permutation(hidden[x]), 50)) for x in sentences]
    counts = linked_counts(pairs, (50, 51)).toarray()
    assert (counts.argmax(1) == hidden).all() and counts[:, 50].sum() < 0.05 * counts.sum()


def test_the_nearest_words_are_those_of_an_exact_search():
    rng = np.random.default_rng(0)
    targets = rng.normal(0.5, 1, (3000, 32))
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)
    sources = targets[:300] + rng.normal(0, 0.05, (300, 32))
    cosines, found = sources @ targets.T, vectors.nearest(sources, targets)
    assert ((-cosines).argsort(1)[:, :5, None] == found.words[:, None]).any(2).all()
    np.testing.assert_allclose(
        found.cosines, np.take_along_axis(cosines, found.words, 1), atol=1e-5
    )


def test_a_table_has_what_the_encoder_or_the_bitext_knows(tmp_path):
    meanings = [("rivers", "नदियाँ"), ("two", "दो"), ("times", "बार"), ("house", "घर")]
    axis = {word: n for n, pair in enumerate(meanings) for word in pair} | {"दोबार": 4, "zzz": 5}
    pairs = [TextPair(["fort"], ["किला"], True), TextPair(["two"], ["दो"], True)]
    english, native = map(list, zip(*meanings, ("zzz", "दोबार"), strict=True))
    sides = train_table(
        english, native, pairs, lambda x: np.eye(6)[[*map(axis.get, x)]], FULL, "hi"
    )
    for side, name in zip(
        sides, (translations.ENGLISH_FILE, translations.NATIVE_FILE), strict=True
    ):
        modelfiles.save(side, tmp_path, name)
    table = translations.TranslationTable(tmp_path, "hi")
    forward = table.from_english(["rivers", "river", "fort", "zzz", "absent", "2"])
    assert [list(dict(row)) for row in forward] == [["नदियाँ"], ["नदियाँ"], ["किला"], [], [], ["दो"]]
    backward = table.to_english(["घर", "किला", "दो", "दोबार"])
    assert [set(dict(row)) for row in backward] == [{"house"}, {"fort"}, {"two", "2"}, {"2"}]
    assert forward[0][0][1] == pytest.approx(0.7, rel=0.15)


def test_an_interrupted_encoding_resumes(tmp_path, encoder, monkeypatch):
    words = [f"w{n}" * (1 + n % 3) for n in range(25)]
    expected = vectors.WordVectors(tmp_path / "whole")(words)
    monkeypatch.setattr(vectors, "_WORDS_PER_FILE", 10)
    encoder.left = 15
    with pytest.raises(SystemExit):
        vectors.WordVectors(tmp_path / "cut")(words)
    encoder.left = 15
    assert (vectors.WordVectors(tmp_path / "cut")(words) == expected).all() and encoder.left == 0


def test_the_bitext_is_found_by_name_and_leaves_out_the_test_set(data):
    bitext = Bitext(Corpus(data, LANGUAGES["hi"]))
    others = set(bitext.files()) - set(LANGUAGES["hi"].train["supplement"])
    assert others == {"dict/wiktionary/hi-en.jsonl", "parallel/tales/en-hi.tsv"}
    assert bitext.pairs == [
        (["house"], ["घर"], True),
        (["live"], ["घर"], True),
        (["the", "night", "water"], ["रात", "पानी"], False),
    ]


def test_a_compact_table_encodes_one_word_of_each_rare_stem():
    native, encoded = ["घर", "घरों", "किला", "लड़का", "लड़के", "लड़कों", "नदी"], []

    def encode(words):
        encoded.append(words)
        return np.eye(6)[: len(words)]

    recipe = FULL._replace(native=FULL.native._replace(encoded=3, encoded_forms=2))
    train_table(["house"], native, [], encode, recipe, "hi")
    assert encoded[1] == ["घर", "घरों", "लड़का"]
