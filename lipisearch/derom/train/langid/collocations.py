"""Counting which English words go together, for the homographs of `derom/langid/homographs.py`."""

from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from lipisearch.derom.langid.homographs import Collocations, pair_keys
from lipisearch.derom.train.data.english import SENTENCE_FILES
from lipisearch.derom.train.translation.sources import is_held_out
from lipisearch.formats.textfile import read_lines
from lipisearch.text.tokens import WORD

FEWEST_USES, LEAST_SCORE = 2, 1.0
SMOOTHING = 0.05
"""Added to a pair's count and to its expected count, so that rare words do not score highest."""


def sentence_files(data: Path) -> list[str]:
    """The files that have an English sentence at the start of each line."""
    parallel = (path.relative_to(data).as_posix() for path in data.glob("parallel/*/en-*.tsv*"))
    return [*SENTENCE_FILES, *sorted(name for name in parallel if not is_held_out(name))]


def train_collocations(data: Path) -> Collocations:
    lines = (line for name in sentence_files(data) for _, line in read_lines(data / name))
    distinct = dict.fromkeys(line.partition("\t")[0].strip().lower() for line in lines)
    sentences = list(map(WORD.findall, distinct))
    words, pairs = Counter(chain(*sentences)), Counter(chain(*map(pairwise, sentences)))
    used = [pair for pair, count in pairs.items() if count >= FEWEST_USES]
    expected = np.array([words[first] * words[second] for first, second in used]) / words.total()
    scores = np.log((np.array([pairs[pair] for pair in used]) + SMOOTHING) / (expected + SMOOTHING))
    keys = pair_keys(list(map(" ".join, used)))
    order = keys.argsort(kind="stable")
    order = order[scores[order] >= LEAST_SCORE]
    return Collocations(keys[order], (np.round(2 * scores[order]) / 2).astype(np.float16))
