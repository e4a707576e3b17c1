"""How often the letter tables alone give one word the same terms in two scripts.

Two of Dakshina's training words are taken for one word if people typed both the same way in Roman
letters. Some such pairs are different words, so no table can reach 100%.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from lipisearch.formats.textfile import read_lines
from lipisearch.kernels.compiler import Array
from lipisearch.text.letters import letters_of

SHORTEST = 5
"""Shorter Roman spellings are shared by unrelated words."""


def words_by_spelling(data: Path, lang: str) -> dict[str, list[str]]:
    (path,) = (data / "translit/dakshina").glob(f"{lang}.words.train.tsv*")
    words = defaultdict(list)
    for _, line in read_lines(path):
        roman, native, _ = line.split("\t")
        if len(roman) >= SHORTEST:
            words[roman].append(native)
    return words


def folded(words: Iterable[str], fold: Array) -> dict[str, bytes]:
    """Each word's letters, as grams or skeletons have them."""
    distinct, table = sorted(set(words)), fold.tobytes()
    runs = (groupby(letters.translate(table)) for letters in letters_of(distinct))
    return {w: bytes(x for x, _ in run if x) for w, run in zip(distinct, runs, strict=True)}
