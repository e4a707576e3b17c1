"""Words transliterated per second of CPU time, beside Phonetisaurus, in each language.

The words are the distinct ones of Dakshina's test list. Loading the models is not timed.
"""

import argparse
import os
import resource
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.accuracy import trained_languages
from benchmarks.g2p import Phonetisaurus
from benchmarks.report import print_table
from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.derom.translit.transliterator import METHODS, Discriminative, methods_of
from lipisearch.text.languages import LANGUAGES

TARGET = 5
PEER = "Phonetisaurus"


def _seconds(work: Callable[[], object]) -> float:
    """The CPU time of this process, and of those that it starts."""

    def now() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = now()
    work()
    return now() - start


def rates(models: ModelSet, peer: Phonetisaurus, words: list[str], rounds: int) -> dict[str, float]:
    """By method, the median rate. The peer gives one reading a word, and the methods ten."""
    times = []
    for _ in range(rounds):
        loading = _seconds(partial(peer.nbest, ["a"], 1))
        seconds = {PEER: _seconds(partial(peer.nbest, words, 1)) - loading}
        for name, method in methods_of(models.folder).items():
            Decoder(models, method).lattice(["warming", "up"])
            seconds[name] = _seconds(partial(Decoder(models, method).lattice, words))
        times.append(seconds)
    return {name: len(words) / median(x[name] for x in times) for name in times[0]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.words", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--work", type=Path, required=True, help="where the peer's models are kept")
    parser.add_argument("--lang", choices=LANGUAGES, nargs="+", help="default: all")
    parser.add_argument("--models", type=Path, help="time these models instead")
    parser.add_argument("--sample", type=int, help="the peer learns to align from so many pairs")
    parser.add_argument("--words", type=int, default=2000, help="time at most this many words")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    def row(lang: str) -> tuple[str, ...]:
        corpus = Corpus(args.data, LANGUAGES[lang])
        (listed,) = (name for name in corpus.sources["held_out"] if ".test." in name)
        words = sorted({roman for roman, _ in corpus.word_pairs(listed)})
        peer = Phonetisaurus(corpus, args.work, args.sample)
        models = ModelSet(modelfiles.root(args.models) / lang)
        found = rates(models, peer, words[:: 1 + len(words) // args.words], args.rounds)
        shown = (f"{found[name]:,.0f}" if name in found else "" for name in (PEER, *METHODS))
        ratio = found[Discriminative.name] / found[PEER]
        return lang, *shown, f"{ratio:.1f}" + " MISSED" * (ratio < TARGET)

    header = "Words/s", PEER, *METHODS, f"default over {PEER} (target {TARGET})"
    print_table(header, map(row, args.lang or trained_languages(args.models)))


if __name__ == "__main__":
    main()
