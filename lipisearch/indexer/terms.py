"""Terms, which are 48-bit integers, and the folds that make variant spellings share them.

| kind | made from | `सुन्दर` |
|---|---|---|
| gram | a run of roughly folded letters, across word boundaries | `sun`, `und`, `ndr`, `sundr` |
| sound | a word's lightly folded letters | `sundr` |
| spelling | the word as written, English included, whatever its case and encoding | `सुन्दर` |
| title | the sound of a word in the title | `sundr` |
"""

import numpy as np

from lipisearch.cache import BatchCache
from lipisearch.derom.letters import DIGITS, NAMES, NUMBERS, WORD_START
from lipisearch.derom.spelling import normalize, plain_native
from lipisearch.hashing import hash_strings, hash_values
from lipisearch.kernel import Array, inner, kernel
from lipisearch.ragged import Ragged

GRAM, SOUND, SPELLING, TITLE = range(4)
KIND_SHIFT = 46
SOUND_TO_TITLE = TITLE - SOUND << KIND_SHIFT
"""Added to a sound term, this gives the word's title term."""
LONGEST_GRAM = 6
_LETTER_BITS = 7
_LAST_DIGIT = NUMBERS[DIGITS[-1]]

# Letters of one group fold into its first; "?" drops them. The folds are the same for every
# language, so a document whose language was detected wrongly can still be found. Grams leave
# digits out, because a number that is nearly the same is no match.
SOUND_GROUPS = "? nasal, a aa aw, i ii, u uu, n nn ny, s sh ss"
GRAM_GROUPS = (
    "? 0 1 2 3 4 5 6 7 8 9 nasal a aa aw, o au, i ii, u uu, e ai, n nn ny ng, s sh ss, b bh v,"
    "k kh, g gh, c ch, j jh, t th tt tth, d dh dd ddh, p ph"
)


def fold_table(groups: str) -> Array:
    """The folded number of each letter, with or without its `WORD_START` bit."""
    table = np.zeros(WORD_START, np.uint8)
    table[: len(NAMES)] = range(len(NAMES))
    for first, *others in map(str.split, groups.split(",")):
        table[[NUMBERS[name] for name in others]] = NUMBERS[first]
    return np.tile(table, 2)


SOUND_FOLD, GRAM_FOLD = fold_table(SOUND_GROUPS), fold_table(GRAM_GROUPS)


@inner
def fold(letters: Array, table: Array, out: Array) -> int:
    """Fold `letters` into `out`, doubled letters counting once; return how many are left."""
    size, last = 0, 0
    for letter in letters:
        folded = out[size] = table[letter]
        size += (folded != 0) & ((folded != last) | (folded <= _LAST_DIGIT))
        last = folded
    return size


@inner
def grams(folded: Array, sizes: Array, out: Array) -> int:
    """Write every n-gram of the given sizes to `out`, letters packed; return how many."""
    size = 0
    for n in sizes:
        mask, packed = (1 << n * _LETTER_BITS) - 1, 0
        for i, letter in enumerate(folded):
            packed = (packed << _LETTER_BITS | letter) & mask
            if i >= n - 1:
                out[size] = packed
                size += 1
    return size


@kernel
def sound_terms(words: Ragged) -> Array:
    """Each word's sound term, or 0 if it has no known letter."""
    terms, folded = np.zeros(len(words.starts) - 1, np.int64), np.empty_like(words.values)
    for w in range(len(terms)):
        size = fold(words.values[words.starts[w] : words.starts[w + 1]], SOUND_FOLD, folded)
        if size:
            digest = hash_values(folded[:size], 0) >> np.uint64(64 - KIND_SHIFT)
            terms[w] = SOUND << KIND_SHIFT | np.int64(digest)
    return terms


@BatchCache
def spelling_terms(words: list[str]) -> list[int]:
    plain = [plain_native(normalize("NFKC", word).casefold()) for word in words]
    digests = hash_strings([word.replace("’", "'") for word in plain]) >> (64 - KIND_SHIFT)
    terms: list[int] = (digests | SPELLING << KIND_SHIFT).tolist()
    return terms
