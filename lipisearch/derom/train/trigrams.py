"""Estimating the word trigram model with KenLM, and compiling its ARPA file to arrays."""

import math
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lipisearch.derom.trigrams import LOG_UNIT, Trigrams
from lipisearch.errors import LipisearchError
from lipisearch.textfile import read_lines

VOCABULARY = 60_000
RARE = "_"
"""Stands for the words outside the vocabulary. KenLM reserves `<unk>`."""
TOKENS_PER_PRUNED_COUNT = 4_000_000


def find_lmplz() -> str:
    if path := shutil.which("lmplz"):
        return path
    raise LipisearchError("KenLM's lmplz is not on the PATH; docs/training.md says how to build it")


def estimate(sentences: Iterable[list[str]], arpa: Path) -> Counter[str]:
    """Write a pruned Kneser-Ney model of the distinct sentences; return its words' counts."""
    lines = list(dict.fromkeys(" ".join(words) for words in sentences if words))
    counts = Counter(word for line in lines for word in line.split())
    vocabulary = Counter(dict(counts.most_common(VOCABULARY)))
    rare = counts.total() - vocabulary.total()
    text = "".join(
        " ".join(word if word in vocabulary else RARE for word in line.split()) + "\n"
        for line in [*lines, RARE]
    )
    # Pruning by count keeps the model near half a million n-grams whatever the corpus's size.
    threshold = counts.total() // TOKENS_PER_PRUNED_COUNT
    command = [find_lmplz(), "--order", "3", "--memory", "1G", "--discount_fallback"]
    command += ["--prune", "0", str(threshold), str(threshold + 1), "--arpa", str(arpa)]
    result = subprocess.run(command, input=text, encoding="utf-8", capture_output=True, check=False)
    if result.returncode:
        raise LipisearchError(f"lmplz failed: {' '.join(result.stderr.split()[-40:])}")
    return Counter({RARE: rare + 1, **vocabulary})


def compile_arpa(arpa: Path, counts: Counter[str]) -> tuple[Trigrams, dict[str, int]]:
    """The model, and its number for each word. Queries are fragments, so sentence marks go."""
    ids = {word: number for number, word in enumerate(counts)}
    entries: dict[tuple[int, ...], tuple[float, float]] = {}
    for _, line in read_lines(arpa):
        fields = line.rstrip("\n").split("\t")
        if len(fields) > 1 and all(word in ids for word in fields[1].split()):
            backoff = float(fields[2]) if len(fields) > 2 else 0.0
            entries[tuple(ids[word] for word in fields[1].split())] = float(fields[0]), backoff
    ngrams = sorted(entries, key=lambda ngram: (len(ngram), ngram))
    places = {ngram: place for place, ngram in enumerate(ngrams) if len(ngram) < 3}
    parents = [places[ngram[:-1]] for ngram in ngrams[len(ids) :]]
    logs = np.array([entries[ngram] for ngram in ngrams]) * math.log(10)
    log_probs, backoffs = np.rint(logs / LOG_UNIT).astype(np.int16).T
    marginals = np.log(np.array(list(counts.values())) / counts.total())
    model = Trigrams(
        words=np.array([ngram[-1] for ngram in ngrams], np.uint16),
        log_probs=log_probs.copy(),
        backoffs=backoffs[: len(places)].copy(),
        children=len(ids) + np.searchsorted(parents, np.arange(len(places) + 1)).astype(np.int32),
        marginals=np.rint(marginals / LOG_UNIT).astype(np.int16),
    )
    return model, ids
