"""Exact-match accuracy of deromanization and of language labels.

Run by itself, it prints the table of Dakshina's words and sentences, and nothing else.
"""

import argparse
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.report import Figure, print_table
from lipisearch import Deromanizer, Labeller
from lipisearch.derom import modelfiles
from lipisearch.derom.annotations import Utterance
from lipisearch.derom.train.data.corpus import TUNING_INTERVAL, Corpus
from lipisearch.derom.translit.lexicon_builder import Pair
from lipisearch.eval.gold import read_gold
from lipisearch.eval.words import Answer, answers, score, spellings
from lipisearch.kernels.batching import batches
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_native

LANGS = ("hi", "bn")
"""The languages that have FIRE queries, and the slower methods' models."""
SENTENCES = 1500
QUERY_WORDS = 6
GOALS: dict[str, dict[str, tuple[float | None, float | None]]] = {
    "FIRE queries, all tokens": {"hi": (84, 87), "bn": (82, 88)},
    "The same, ignoring nukta and nasal signs": {"hi": (None, 92), "bn": (None, 89)},
    "FIRE queries, language label": {"hi": (93, 96.5), "bn": (94, 96.5)},
    "Dakshina words": {"hi": (66, 75), "bn": (63, 76.5)},
    "The same, without words that the lexicon has pairs for": dict.fromkeys(LANGS, (None, None)),
    "Dakshina sentences": {"hi": (88, 92), "bn": (84, 89)},
}
INDICXLIT = {
    "gu": (62.0, 67.0),
    "kn": (77.2, 82.2),
    "ml": (63.6, 68.6),
    "mr": (64.9, 69.8),
    "pa": (47.2, 52.2),
    "ta": (68.1, 73.1),
    "te": (73.4, 78.4),
    "ur": (42.1, 47.1),
}
"""IndicXlit's top-1 accuracy on Dakshina's test words without re-ranking, and our target."""
FIRE_2015_TARGET = 91
_FIRE, _FIRE_LOOSE, _LABELS, _WORDS, _UNSEEN_WORDS, _SENTENCES = GOALS
_NORMALIZED = "The same, normalized"
_LOOSE = dict.fromkeys(map(ord, "\u093c\u09bc\u0901\u0981\u0902"))

Outcomes = list[list[bool]]
"""For each query, sentence or word, whether each of its tokens was right."""


class Golds(NamedTuple):
    queries: list[Utterance]
    """FIRE has no dev file. The dev split has the tuning sentences that people typed freely, cut
    to the length of queries. They have no labels, and their English words are in native script.
    """
    words: list[Utterance]
    sentences: list[Utterance]
    """Only tokens that consist of Roman letters are scored."""
    common: frozenset[str]
    """The native words whose pairs the lexicon keeps even though they are held out."""

    @classmethod
    def read(cls, data: Path, lang: str, split: str) -> "Golds":
        corpus, folder = Corpus(data, LANGUAGES[lang]), data / "translit"
        words, tokens = (
            next(folder.glob(f"dakshina/{lang}.{kind}.{split}.tsv*"))
            for kind in ("words", "tokens")
        )
        if split == "test":
            fire = read_gold(folder / f"fire2013/{lang}.queries.test.tsv") if lang in LANGS else []
            queries, sentences = list(map(_english_kept, fire)), read_gold(tokens)[:SENTENCES]
        else:
            tuning = {
                path: corpus.aligned(path)[::TUNING_INTERVAL]
                for path in map(data.joinpath, corpus.sources["running"])
            }
            sentences = list(map(_utterance, tuning.pop(tokens)))
            typed = (pairs for file in tuning.values() for pairs in file)
            cut = (part for pairs in typed for part in batches(pairs, max_items=QUERY_WORDS))
            queries = [_utterance(pairs) for pairs in cut if len(pairs) > 1]
        sentences = list(map(_letters_only, sentences))
        return cls(queries, read_gold(words), sentences, corpus.common_words())


def _utterance(pairs: list[Pair]) -> Utterance:
    romans, natives = map(list, zip(*pairs, strict=True))
    return Utterance("", "", romans, None, natives)


def _english_kept(query: Utterance) -> Utterance:
    rows = zip(query.labels or (), query.natives or (), strict=True)
    return query._replace(natives=["" if label == ENGLISH else native for label, native in rows])


def _letters_only(sentence: Utterance) -> Utterance:
    rows = zip(sentence.words, sentence.natives or (), strict=True)
    natives = [native if word.isascii() and word.isalpha() else "" for word, native in rows]
    return sentence._replace(labels=None, natives=natives)


def query_outputs(found: Iterable[Answer]) -> list[list[tuple[str, str]]]:
    """The expected and the actual output for each token of each query, numbers included."""
    return [
        [(n or w, x.output) for w, n, x in zip(gold.words, gold.natives or (), words, strict=True)]
        for gold, words in found
    ]


def measure(data: Path, split: str, models: Path | None = None) -> list[Figure]:
    """The targets are for `--accurate`; the default's figure stands beside it."""
    figures = []
    for lang in LANGS:
        golds = Golds.read(data, lang, split)
        default, accurate = (
            dict(_outcomes(golds, Deromanizer(lang, models, accurate=accurate)))
            for accurate in (False, True)
        )
        for name in filter(accurate.__contains__, GOALS):
            figure = _figure(f"{name}, {lang}", accurate[name], *GOALS[name][lang])
            figures.append(figure._replace(default=_figure("", default[name], None, None).value))
    if split == "test":
        gold, labeller = read_gold(data / "lid/fire2015/test.tsv"), Labeller(models)
        name = "FIRE 2015 labels, subtypes merged"
        figures.append(_figure(name, _labels(answers(gold, labeller)), None, FIRE_2015_TARGET))
        if labels := score(gold, labeller).labels:
            figures.append(Figure("The same, weighted F", 100 * labels.weighted_f))
    return figures


def trained_languages(models: Path | None) -> list[str]:
    known = dict.fromkeys([*LANGS, *LANGUAGES])
    return [lang for lang in known if (modelfiles.root(models) / lang).is_dir()]


def print_dakshina(
    data: Path, split: str, models: Path | None, langs: Sequence[str] = (), accurate: bool = False
) -> None:
    """One table of words and sentences: for `langs`, or for every language that has models.

    Unlisted words are those that the lexicon has no pairs for. Normalized figures ignore joiners
    and other encodings of the same letters, which the gold has and our output never does.
    """

    def row(lang: str) -> tuple[object, ...]:
        golds = Golds.read(data, lang, split)._replace(queries=[])
        found = _outcomes(golds, Deromanizer(lang, models, accurate=accurate))
        figures = (_figure(name, outcomes, None, None) for name, outcomes in found)
        shown = [
            f"{x.value:.1f} {x.note * (x.name in (_WORDS, _SENTENCES))}".strip() for x in figures
        ]
        peer, target = INDICXLIT.get(lang) or (None, GOALS[_WORDS][lang][1])
        return lang, peer, target, *shown

    columns = "IndicXlit", "target", "words", "unlisted", "normalized", "sentences", "normalized"
    print_table(
        (f"Dakshina {split}, top 1, %", *columns), map(row, langs or trained_languages(models))
    )


def _outcomes(golds: Golds, model: Deromanizer) -> Iterator[tuple[str, Outcomes]]:
    if golds.queries:
        found = list(answers(golds.queries, model))
        pairs = query_outputs(found)
        yield _FIRE, [[a == b for a, b in query] for query in pairs]
        yield _FIRE_LOOSE, [[_loose(a) == _loose(b) for a, b in query] for query in pairs]
        if golds.queries[0].labels:
            yield _LABELS, _labels(found)
    words = [row for answer in answers(golds.words, model) for row in spellings(*answer)]
    yield _WORDS, [[rank == 0] for _, _, rank in words]
    yield _UNSEEN_WORDS, [[rank == 0] for right, _, rank in words if right not in golds.common]
    yield _NORMALIZED, [[plain_native(a) == plain_native(b)] for a, b, _ in words]
    sentences = [list(spellings(*answer)) for answer in answers(golds.sentences, model)]
    yield _SENTENCES, [[rank == 0 for _, _, rank in rows] for rows in sentences]
    yield _NORMALIZED, [[plain_native(a) == plain_native(b) for a, b, _ in x] for x in sentences]


def _labels(found: Iterable[Answer]) -> Outcomes:
    return [
        [label == word.label for label, word in zip(gold.labels or (), words, strict=True)]
        for gold, words in found
    ]


def _loose(word: str) -> str:
    return unicodedata.normalize("NFD", word).translate(_LOOSE)


def _figure(
    name: str, outcomes: Outcomes, first_step: float | None, target: float | None
) -> Figure:
    """Accuracy, with a 95% bootstrap interval over whole queries, sentences or words."""
    counts = np.array([(sum(unit), len(unit)) for unit in outcomes])
    kinds, repeats = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(counts), repeats / len(counts), 10_000)
    resampled = draws @ kinds
    low, high = np.percentile(100 * resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    right, total = counts.sum(0).tolist()
    return Figure(name, 100 * right / total, first_step, target, f"({low:.1f} to {high:.1f})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--lang", choices=LANGUAGES, nargs="+", default=(), help="default: all")
    parser.add_argument("--models", type=Path, help="score these models instead")
    parser.add_argument("--accurate", action="store_true", help="as `derom --accurate`")
    args = parser.parse_args()
    print_dakshina(args.data, args.split, args.models, args.lang, args.accurate)


if __name__ == "__main__":
    main()
