"""What each part of the deromanizer adds, and its speed, beside Phonetisaurus and Sequitur."""

import gc
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import starmap
from pathlib import Path
from statistics import mean, median
from timeit import timeit

import numpy as np

from benchmarks.accuracy import LANGS, Golds, query_outputs
from benchmarks.g2p import Peer, Phonetisaurus, Sequitur
from benchmarks.report import Figure, print_figures, print_table
from lipisearch import Deromanizer
from lipisearch.derom import modelfiles
from lipisearch.derom.annotating import Word, read_words
from lipisearch.derom.annotations import Utterance
from lipisearch.derom.decode.decoder import Decoder, Tuning
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.modelset import load_models
from lipisearch.derom.translit.transliterator import MAX_NBEST, METHODS
from lipisearch.eval.words import Answer, answers, spellings
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_roman

ROUNDS = 3
COLUMNS = ("words, top 1", "words, top 10", "sentences", "FIRE queries")

System = Callable[[list[Utterance]], Iterator[Answer]]
_seconds = partial(timeit, setup=gc.enable, number=1)


def _without_context(lang: str, folder: Path) -> Path:
    """A copy of the bundled models in which the word model has no weight."""
    modelfiles.copy(modelfiles.BUNDLED, folder)
    modelfiles.save(Tuning(np.array(0.0)), folder / lang)
    return folder


def _peer_answers(peer: Peer, lang: str, gold: list[Utterance]) -> Iterator[Answer]:
    """The peer's readings, word by word, of the words that lipisearch does not label English."""
    romans = {plain_roman(word) for utterance in gold for word in utterance.words} - {""}
    found = peer.nbest(sorted(romans), MAX_NBEST)
    for utterance, words in read_words(gold, Deromanizer(lang), True, 0):
        read = []
        for text, word in zip(utterance.words, words, strict=True):
            kept = bool(utterance.labels) and word.label == ENGLISH
            natives = [text] if kept else found.get(plain_roman(text), [text])
            read.append(Word(word.label, natives[0], natives))
        yield utterance, read


def _systems(lang: str, peers: list[Peer], scratch: Path) -> dict[str, System]:
    def ours(method: str, models: Path | None = None, keep_english: bool = True) -> System:
        model = Deromanizer(lang, models, method=method)
        return partial(answers, system=model, keep_english=keep_english)

    return {
        **{type(peer).__name__: partial(_peer_answers, peer, lang) for peer in peers},
        "joint": ours("joint"),
        "attention": ours("attention"),
        "discriminative (the default)": ours("discriminative"),
        "pooled (`--accurate`)": ours("pooled"),
        "pooled, without context": ours("pooled", _without_context(lang, scratch / lang)),
        "pooled, without language identification": ours("pooled", keep_english=False),
    }


def _accuracies(system: System, golds: Golds) -> list[float]:
    words, sentences = (
        [rank for answer in system(gold) for _, _, rank in spellings(*answer)]
        for gold in (golds.words, golds.sentences)
    )
    tokens = [a == b for query in query_outputs(system(golds.queries)) for a, b in query]
    hits = [r == 0 for r in words], [r is not None for r in words], [r == 0 for r in sentences]
    return [100 * mean(column) for column in (*hits, tokens)]


def _rates(lang: str, peer: Peer, golds: Golds) -> dict[str, float]:
    """Distinct unseen words transliterated per second, not counting the time to load models."""
    words = sorted({plain_roman(utterance.words[0]) for utterance in golds.words} - {""})
    models = load_models(modelfiles.BUNDLED / lang)
    rounds = []
    for _ in range(ROUNDS):
        loading = _seconds(partial(peer.nbest, ["a"], 1))
        seconds = {
            f"Phonetisaurus, top {n}": _seconds(partial(peer.nbest, words, n)) - loading
            for n in (1, MAX_NBEST)
        }
        for name, method in METHODS.items():
            Decoder(models, method).lattice(["warming", "up"])
            seconds[name] = _seconds(partial(Decoder(models, method).lattice, words))
        rounds.append(seconds)
    return {name: len(words) / median(times[name] for times in rounds) for name in rounds[0]}


def main(data: Path, work: Path, sequitur: Path | None, speed_only: bool) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    accuracies, timings = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for lang in LANGS:
            corpus, golds = Corpus(data, LANGUAGES[lang]), Golds.read(data, lang, "test")
            peers: list[Peer] = [Phonetisaurus(corpus, work)]
            peers += [Sequitur(corpus, work, sequitur)] if sequitur else []
            systems = {} if speed_only else _systems(lang, peers, Path(scratch))
            accuracies.append({name: _accuracies(s, golds) for name, s in systems.items()})
            timings.append((lang, peers[0], golds))
    hindi, bengali = accuracies
    if not speed_only:
        rows = ((x, *map("{:.1f} / {:.1f}".format, hindi[x], bengali[x])) for x in hindi)
        print_table(("Accuracy, %, hi / bn", *COLUMNS), rows)
    rates = list(starmap(_rates, timings))
    print_table(("Words/s", *LANGS), ((n, *(f"{r[n]:,.0f}" for r in rates)) for n in rates[0]))
    ratios = [
        Figure(f"{method}, {lang}", rate[method] / rate["Phonetisaurus, top 1"], None, target)
        for method, target in (("discriminative", 5), ("pooled", 0.5))
        for lang, rate in zip(LANGS, rates, strict=True)
    ]
    print_figures("Over Phonetisaurus's top-1 rate", ratios, 1)
