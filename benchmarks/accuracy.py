"""Exact-match accuracy of deromanization and of language labels."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.report import Figure
from lipisearch import Deromanizer
from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.derom.train.corpus import TUNING_SHARE, Corpus, read_blocks

SENTENCES = 1500
GOALS: dict[str, dict[str, tuple[float | None, float | None]]] = {
    "FIRE queries, all tokens": {"hi": (84, 87), "bn": (82, 88)},
    "The same, ignoring nukta and nasal signs": {"hi": (None, 92), "bn": (None, 89)},
    "FIRE queries, language label": {"hi": (93, 96.5), "bn": (94, 96.5)},
    "Dakshina words": {"hi": (66, 75), "bn": (63, 73)},
    "The same, without words that the lexicon has pairs for": {
        "hi": (None, None),
        "bn": (None, None),
    },
    "Dakshina sentences": {"hi": (88, 92), "bn": (84, 89)},
}
_FIRE, _FIRE_LOOSE, _LABELS, _WORDS, _UNSEEN_WORDS, _SENTENCES = GOALS
_LOOSE = dict.fromkeys(map(ord, "\u093c\u09bc\u0901\u0981\u0902"))

Outcomes = list[list[bool]]
"""Per query, sentence or word: whether each token was right."""


def measure(data: Path, split: str, models: Path | None = None) -> list[Figure]:
    """The FIRE queries have no dev file, so they are scored only in the test split."""
    figures = []
    for lang in ("hi", "bn"):
        for name, outcomes in _outcomes(data, split, Deromanizer(lang, models)):
            figures.append(_figure(f"{name}, {lang}", outcomes, *GOALS[name][lang]))
    return figures


def _outcomes(data: Path, split: str, deromanizer: Deromanizer) -> Iterator[tuple[str, Outcomes]]:
    lang = deromanizer.lang

    def convert(
        blocks: list[list[list[str]]], keep_english: bool
    ) -> list[list[tuple[list[str], str]]]:
        lines = ["\t".join(row[0] for row in block) for block in blocks]
        written = deromanizer.deromanize(lines, keep_english=keep_english)
        return [
            list(zip(b, line.split("\t"), strict=True))
            for b, line in zip(blocks, written, strict=True)
        ]

    if split == "test":
        queries = read_blocks(data / f"translit/fire2013/{lang}.queries.test.tsv")
        pairs = [
            [(row[0] if row[1] == ENGLISH else row[2], word) for row, word in query]
            for query in convert(queries, True)
        ]
        yield _FIRE, [[gold == word for gold, word in query] for query in pairs]
        yield (
            _FIRE_LOOSE,
            [[_loose(gold) == _loose(word) for gold, word in query] for query in pairs],
        )
        labels = deromanizer.label(" ".join(row[0] for row in query) for query in queries)
        yield (
            _LABELS,
            [
                [row[1] == label for row, label in zip(query, found, strict=True)]
                for query, found in zip(queries, labels, strict=True)
            ],
        )

    (rows,) = read_blocks(data / f"translit/dakshina/{lang}.words.{split}.tsv")
    words = [(row[1], word) for ((row, word),) in convert([[row] for row in rows], False)]
    common = Corpus(data, LANGUAGES[lang]).common_words()
    yield _WORDS, [[gold == word] for gold, word in words]
    yield _UNSEEN_WORDS, [[gold == word] for gold, word in words if gold not in common]

    sentences = read_blocks(data / f"translit/dakshina/{lang}.tokens.{split}.tsv")
    sentences = sentences[:SENTENCES] if split == "test" else sentences[::TUNING_SHARE]
    yield (
        _SENTENCES,
        [
            [row[2] == word for row, word in sentence if row[0].isascii() and row[0].isalpha()]
            for sentence in convert(sentences, False)
        ],
    )


def _loose(word: str) -> str:
    return unicodedata.normalize("NFD", word).translate(_LOOSE)


def _figure(
    name: str, outcomes: Outcomes, first_step: float | None, target: float | None
) -> Figure:
    """With a 95% interval from resampling whole queries, sentences or words."""
    counts = np.array([(sum(unit), len(unit)) for unit in outcomes])
    rng = np.random.default_rng(0)
    resampled = np.array([rng.choice(counts, len(counts)).sum(0) for _ in range(1000)])
    low, high = np.percentile(100 * resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    right, total = counts.sum(0).tolist()
    return Figure(name, 100 * right / total, first_step, target, f"({low:.1f} to {high:.1f})")
