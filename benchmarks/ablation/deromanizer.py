"""What each part of the deromanizer adds, beside Phonetisaurus and Sequitur."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.accuracy import LANGS, Golds, query_outputs
from benchmarks.g2p import Peer, Phonetisaurus, Sequitur
from benchmarks.report import print_table
from lipisearch import Deromanizer
from lipisearch.derom import modelfiles
from lipisearch.derom.annotating import Word, read_words
from lipisearch.derom.annotations import Utterance
from lipisearch.derom.decode.decoder import Tuning
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.transliterator import MAX_NBEST
from lipisearch.eval.words import Answer, answers, spellings
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.normalization import plain_roman

COLUMNS = ("words, top 1", "words, top 10", "sentences", "FIRE queries")

System = Callable[[list[Utterance]], Iterator[Answer]]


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


def main(data: Path, work: Path, sequitur: Path | None) -> None:
    accuracies = []
    with tempfile.TemporaryDirectory() as scratch:
        for lang in LANGS:
            corpus, golds = Corpus(data, LANGUAGES[lang]), Golds.read(data, lang, "test")
            peers: list[Peer] = [Phonetisaurus(corpus, work)]
            peers += [Sequitur(corpus, work, sequitur)] if sequitur else []
            systems = _systems(lang, peers, Path(scratch))
            accuracies.append({name: _accuracies(s, golds) for name, s in systems.items()})
    hindi, bengali = accuracies
    rows = ((x, *map("{:.1f} / {:.1f}".format, hindi[x], bengali[x])) for x in hindi)
    print_table(("Accuracy, %, hi / bn", *COLUMNS), rows)
