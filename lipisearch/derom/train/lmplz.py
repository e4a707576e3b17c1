"""Estimating n-gram models of words, and of the letters within words, with KenLM's `lmplz`."""

import math
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

from lipisearch.derom.arpa import END, START, UNKNOWN, compile_ngrams, read_arpa
from lipisearch.derom.ngrams import Ngrams
from lipisearch.errors import LipisearchError

_MARKS = 4
"""Unigrams that no pruning removes, beside the words: `RARE`, and KenLM's three."""
RARE = "_"
"""Stands for the words outside the vocabulary. KenLM reserves `<unk>`."""


def find_lmplz() -> str:
    if path := shutil.which("lmplz"):
        return path
    raise LipisearchError("KenLM's lmplz is not on the PATH; docs/training.md says how to build it")


def word_model(
    sentences: Iterable[list[str]], most_words: int, most_ngrams: int, arpa: Path
) -> tuple[Ngrams, dict[str, int]]:
    """A trigram model of the distinct sentences, and each word's id in it.

    Queries are fragments, so the model has no sentence marks.
    """
    lines = list(dict.fromkeys(" ".join(words) for words in sentences if words))
    counts = Counter(word for line in lines for word in line.split())
    vocabulary, total = Counter(dict(counts.most_common(most_words))), counts.total()
    text = [[w if w in vocabulary else RARE for w in line.split()] for line in [*lines, RARE]]
    for step in count(1):  # rare trigrams go first, then rare bigrams, and so on in turn
        _estimate(text, [0, step // 2, (step + 1) // 2], arpa)
        if _ngram_count(arpa) <= max(most_ngrams, len(vocabulary) + _MARKS):
            break
    kept = {RARE: total - vocabulary.total() + 1, **vocabulary}
    marginals = {word: math.log(n / (total + 1)) for word, n in kept.items()}
    return compile_ngrams(read_arpa(arpa), marginals), {word: i for i, word in enumerate(kept)}


def _ngram_count(arpa: Path) -> int:
    """An ARPA file starts with a line such as `ngram 2=1500` for each order."""
    with arpa.open(encoding="utf-8") as lines:
        return sum(int(line.partition("=")[2]) for line in islice(lines, 1, 4))


def letter_model(
    words: Iterable[Sequence[str]], letters: Sequence[str], pruning: Sequence[int], arpa: Path
) -> Ngrams:
    """A model of the `letters`, numbered from 1. Number 0 starts and ends a word."""
    _estimate(words, pruning, arpa)
    entries = read_arpa(arpa)
    entries[START,] = entries.pop((END,))[0], entries[START,][1]
    renamed = {(*n[:-1], START) if n[-1] == END else n: logs for n, logs in entries.items()}
    unseen = {(letter,): entries[UNKNOWN,] for letter in letters}
    return compile_ngrams(unseen | renamed, dict.fromkeys([START, *letters], 0.0))


def _estimate(lines: Iterable[Iterable[str]], pruning: Sequence[int], arpa: Path) -> None:
    """Write a Kneser-Ney model. For each order, `pruning` gives the highest count to drop."""
    command = [find_lmplz(), "--order", str(len(pruning)), "--memory", "1G", "--discount_fallback"]
    command += ["--prune", *map(str, pruning), "--arpa", str(arpa)]
    text = "".join(" ".join(line) + "\n" for line in lines)
    result = subprocess.run(command, input=text, encoding="utf-8", capture_output=True, check=False)
    if result.returncode:
        raise LipisearchError(f"lmplz failed: {' '.join(result.stderr.split()[-40:])}")
