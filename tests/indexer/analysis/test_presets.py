"""The paper's four runs, against its worked examples and an obvious version on strings."""

import unicodedata
from collections import Counter

import numpy as np
import pytest

from lipisearch import DFR, Index, LipisearchError, deromanize, index_files
from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis.analyzer import Analyzer, read_each
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.text.stems import native_stems
from lipisearch.text.tokens import WORD

VOWELS = dict(zip("ािीुूृेैोौॉॅািীুূৃেৈোৌ", "आइईउऊऋएऐओऔऑऍআইঈউঊঋএঐওঔ", strict=True))


def terms_of(preset, texts, lang="hi"):
    tokens = tokenize(texts, trained_languages())
    reading = read_each(tokens, [lang] * len(texts))
    _, terms = Analyzer(preset).letters_and_terms(reading, np.zeros(len(texts), int))
    return [terms.row(row).tolist() for row in reading.analysis.texts.argsort()]


def obvious(preset, text):
    words = WORD.findall(unicodedata.normalize("NFC", text))
    letters = "".join(words)
    units, sizes = {
        "fire-run1": (native_stems(words), [1]),
        "fire-run2": ([c for c in letters if c not in VOWELS], range(2, 7)),
        "fire-run3": ([VOWELS.get(c, c) for c in letters], range(2, 7)),
        "fire-run4": (native_stems(words), range(2, 7)),
    }[preset]
    return [tuple(units[i : i + n]) for n in sizes for i in range(len(units) - n + 1)]


@pytest.mark.parametrize("preset", ["fire-run1", "fire-run2", "fire-run3", "fire-run4"])
def test_terms_stand_for_the_papers_strings(preset, sample_records):
    texts = [
        r["text"] for r in sample_records if not any(map(str.isascii, WORD.findall(r["text"])))
    ]
    pairs = {
        pair
        for text, terms in zip(texts, terms_of(preset, texts), strict=True)
        for pair in zip(terms, obvious(preset, text), strict=True)
    }
    assert len(pairs) == len(dict(pairs)) == len({string for _, string in pairs}) > 300


@pytest.mark.parametrize(
    ("preset", "one", "other", "same"),
    [
        ("fire-run1", "खरीदारों", "खरीदार", True),
        ("fire-run2", "बॉलीवुड", "बल वड", True),
        ("fire-run2", "दुखी", "देखो", True),
        ("fire-run3", "दुखी", "देखो", False),
        ("fire-run3", "दुखी देखो", "दउखईदएखओ", True),
        ("fire-run4", "लड़के खेलते", "लड़का खेलता", True),
        ("fire-run4", "लड़के खेलते", "खेलते लड़के", False),
        ("plain", "Dil", "dil", True),
        ("plain", "dil", "दिल", False),
    ],
)
def test_worked_examples(preset, one, other, same):
    ours, theirs = map(Counter, terms_of(preset, [one, other]))
    assert ours and (ours == theirs) == same


@pytest.mark.parametrize(
    ("lang", "text"), [("hi", "kal office meeting hai"), ("bn", "ami bus e jabo")]
)
def test_every_roman_word_is_deromanized(lang, text):
    roman, native = terms_of("fire-run3", [text, deromanize(text, lang, keep_english=False)], lang)
    assert roman == native


@pytest.mark.parametrize(
    "forms",
    [
        "মানুষ মানুষের মানুষকে মানুষেরা মানুষগুলো মানুষগুলোর মানুষটি মানুষদের মানুষই মানুষটাকেও",
        "নদী নদীর নদীতে নদীটির নদীগুলিতে",
        "বাংলা বাংলায় বাংলার বাংলাতে",
        "বাজার বাজারে বাজারের",
        "রাত রাতে রাতের",
        "ভারত ভারতে ভারতের",
        "বই বইটি বইয়ের বইগুলো",
        "করছি করছে করলাম করেছিলেন",
        "किताब किताबें किताबों",
    ],
)
def test_inflections_share_a_stem(forms):
    assert len(set(native_stems(forms.split()))) == 1


def test_stems_keep_words_apart():
    words = ["মা", "মাটি", "মন", "মান", "রাত", "রাজা", "কে", "train", "১৯"]
    assert len(set(native_stems(words))) == len(words)


def test_an_index_keeps_its_preset_and_its_defaults(tmp_path):
    (tmp_path / "a.txt").write_text("चाँद की रात", encoding="utf-8")
    (tmp_path / "b.txt").write_text("chand ki baat")
    index_files([tmp_path / "a.txt"], tmp_path / "i", preset="fire-run3")
    index_files([tmp_path / "b.txt"], tmp_path / "i")
    index = Index.open(tmp_path / "i")
    hits = index.search("chand ki raat")
    assert (index.preset, [hit.id for hit in hits]) == ("fire-run3", ["a.txt", "b.txt"])
    assert hits[0].score == index.search("chand ki raat", scorer=DFR(), align=False)[0].score
    assert len(hits[0].highlights) == 3
    assert [hit.id for hit in index.search("chand -baat", align=True)] == ["a.txt"]
    assert len(index.search("kis desh mein chand nahin dikhta", align=True)) == 2
    with pytest.raises(LipisearchError, match="has the preset fire-run3, not fire-run1"):
        index_files([tmp_path / "b.txt"], tmp_path / "i", preset="fire-run1")
    with pytest.raises(LipisearchError, match="unknown preset 'run3'; choose one of default, fire"):
        Index.create(tmp_path / "j", preset="run3")
