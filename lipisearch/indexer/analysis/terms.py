"""Terms. Each is a 48-bit integer: four bits for its kind, then packed letters or a hash.

To *fold* letters is to drop some and to treat others as one, so that variant spellings of a word
give the same terms.

| kind | made from | `किताबें पढ़ो` |
|---|---|---|
| gram | a run of roughly folded letters, across word boundaries | `kitbe`, `itbep`, … |
| skeleton | a run of their consonants | `ktbp`, `tbpd` |
| prefix | in short queries only: all grams that start with these letters | `kit`, `itb`, … |
| sound | a word's lightly folded letters | `kitabe` |
| stem | the sound of its stem | `kitab` |
| short stem | a stem of one or two letters, which adds to a score but makes no hit | |
| title | the sound of a word in the title | `kitabe` |
| spelling | the word as written, English included, whatever its case and encoding | `किताबें` |
| English stem | the stem of a Roman word, taken for English | |
| variant | a native word without what its spellings differ in, such as the nukta | `किताबें` |
| pair | two neighbouring characters of a script without spaces, such as Chinese | |
| field | a metadata field's name, alone or with a word of its value | |
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.letters import DIGITS, LETTERS, NAMES, NUMBERS, letters_of
from lipisearch.text.normalization import plain_word, variant_keys
from lipisearch.text.scripts import script_of
from lipisearch.text.stems import english_stems, native_stems

GRAM, SKELETON, PREFIX, SOUND, STEM, SHORT_STEM, TITLE = range(7)
SPELLING, ENGLISH_STEM, VARIANT, PAIR, FIELD = range(7, 12)
KIND_SHIFT = 44
GRAM_SIZE, SKELETON_SIZE, PREFIX_SIZE = 5, 4, 3
SHORTEST_STEM = 3
"""Stems with fewer letters are shared by unrelated words, such as `माँ` and `में`."""
_LETTER_BITS = 6
_PAST_PREFIX = (GRAM_SIZE - PREFIX_SIZE) * _LETTER_BITS
_LAST_LETTERS = 24
LAST_DIGIT = NUMBERS[DIGITS[-1]]

# Letters of one group fold into its first; "?" drops them. The folds are the same for every
# language, so a document whose language was detected wrongly can still be found. Grams leave
# digits out, because a number that is nearly the same is no match.
_CONSONANTS = "n nn ny ng, s sh ss, b bh v, k kh, g gh, c ch, j jh, t th tt tth, d dh dd ddh, p ph"
_SILENT = "? 0 1 2 3 4 5 6 7 8 9 nasal a aa aw"
SOUND_GROUPS = "? nasal, a aa aw, i ii, u uu, n nn ny, s sh ss"
GRAM_GROUPS = f"{_SILENT}, o au, i ii, u uu, e ai, {_CONSONANTS}"
SKELETON_GROUPS = f"{_SILENT} o au i ii u uu e ai y h, {_CONSONANTS}"


def fold_table(groups: str) -> Array:
    """Maps a letter to its folded letter, ignoring the flags for word and line starts."""
    table = np.zeros(LETTERS, np.uint8)
    table[: len(NAMES)] = range(len(NAMES))
    for first, *others in map(str.split, groups.split(",")):
        table[[NUMBERS[name] for name in others]] = NUMBERS[first]
    return table[np.arange(256) % LETTERS]


SOUND_FOLD, GRAM_FOLD, SKELETON_FOLD = map(fold_table, (SOUND_GROUPS, GRAM_GROUPS, SKELETON_GROUPS))
if max(GRAM_FOLD.max(), SKELETON_FOLD.max()) >= 1 << _LETTER_BITS:
    raise ValueError("grams have six bits a letter, so later letters must fold into earlier ones")


@inner
def is_heard(folded: int, last: int) -> bool:
    """Whether a folded letter is kept after `last`. A doubled one is kept once, unless a digit."""
    return (folded != 0) & ((folded != last) | (folded <= LAST_DIGIT))


@inner
def fold(letters: Array, table: Array, out: Array) -> int:
    """Fold `letters` into `out`; return how many are left."""
    size, last = 0, 0
    for letter in letters:
        folded = out[size] = table[letter]
        size += is_heard(folded, last)
        last = folded
    return size


@inner
def grams(letters: Array, table: Array, n: int, kind: int, out: Array) -> int:
    """Write every n-gram of the folded letters to `out`, packed; return how many.

    `out` needs room for one per letter.
    """
    count, mask = fold(letters, table, out), (1 << n * _LETTER_BITS) - 1
    packed = 0
    for i in range(count):
        packed = (packed << _LETTER_BITS | out[i]) & mask
        if i >= n - 1:
            out[i - n + 1] = kind << KIND_SHIFT | packed
    return max(count - n + 1, 0)


def packed_terms(folded: Array, kind: int) -> Array:
    """Each row of folded letters as the term that `grams` makes of it."""
    shifts = _LETTER_BITS * np.arange(folded.shape[1])[::-1]
    terms: Array = (folded << shifts).sum(1) | kind << KIND_SHIFT
    return terms


@inner
def letter_terms(letters: Array, out: Array) -> int:
    """Write the grams and skeletons to `out`, which has room for two a letter; return how many."""
    size = grams(letters, GRAM_FOLD, GRAM_SIZE, GRAM, out)
    return size + grams(letters, SKELETON_FOLD, SKELETON_SIZE, SKELETON, out[size:])


@inner
def last_grams(letters: Array, out: Array) -> int:
    """Write padded grams for a text's last letters, so that prefixes match there; count them."""
    tail = _LAST_LETTERS
    while True:  # a long row of emoji or digits has no grams
        count = grams(letters[-tail:], GRAM_FOLD, PREFIX_SIZE, GRAM, out)
        if count >= GRAM_SIZE - PREFIX_SIZE or tail >= len(letters):
            break
        tail *= 2
    size = min(count, GRAM_SIZE - PREFIX_SIZE)
    for i in range(size):
        out[i] = out[count - size + i] << _PAST_PREFIX
    return size


@inner
def term_range(term: int) -> tuple[int, int]:
    """The half-open range of stored terms that a query's term matches."""
    if term >> KIND_SHIFT != PREFIX:
        return term, term + 1
    letters = term - (PREFIX << KIND_SHIFT)
    return letters << _PAST_PREFIX, letters + 1 << _PAST_PREFIX


def prefixes_of(terms: Array) -> Array:
    """The prefix term that matches each gram among the terms."""
    prefixes: Array = terms[terms >> KIND_SHIFT == GRAM] >> _PAST_PREFIX | PREFIX << KIND_SHIFT
    return prefixes


def as_tokens(terms: Array) -> list[str]:
    """Terms as strings of digits, which the analyzers of other engines leave as they are."""
    return list(map(str, terms.tolist()))


@inner
def term_of(digest: np.uint64, kind: int) -> int:
    return kind << KIND_SHIFT | int(digest >> np.uint64(64 - KIND_SHIFT))


@inner
def title_term(sound: int) -> int:
    return sound + (TITLE - SOUND << KIND_SHIFT)


@inner
def sound_term(letters: Array, kind: int, spare: Array) -> int:
    """A word's sound as a term, or 0 if it has no known letter."""
    size = fold(letters, SOUND_FOLD, spare)
    return term_of(hash_values(spare[:size], 0), kind) if size and letters[0] % LETTERS else 0


def spoken_forms(natives: list[str], lang: str | None) -> tuple[list[bytes], Array]:
    """Each native word's canonical letters, and its sound term and stem term."""
    stems = native_stems(natives, lang)
    distinct = list(dict.fromkeys(both := natives + stems))
    letters = list(map(dict(zip(distinct, letters_of(distinct), strict=True)).__getitem__, both))
    return letters[: len(natives)], _spoken_terms(*Ragged.of_bytes(letters))


@kernel
def _spoken_terms(letters: Array, starts: Array) -> Array:
    """The rows of letters are those of the words, and then those of their stems."""
    terms, spare = np.empty((len(starts) // 2, 2), np.int64), np.empty(len(letters), np.uint8)
    for row in range(len(starts) - 1):
        word, is_stem = letters[starts[row] : starts[row + 1]], row // len(terms)
        kind = (SHORT_STEM if len(word) < SHORTEST_STEM else STEM) if is_stem else SOUND
        terms[row % len(terms), is_stem] = sound_term(word, kind, spare)
    return terms


def string_terms(strings: list[str], kinds: int | list[int]) -> Array:
    """Each string as a term, or 0 if it is empty. They have one kind, or a kind each."""
    return _string_terms(*Ragged.of_strings(strings), np.full(len(strings), kinds, np.int64))


@kernel
def _string_terms(points: Array, starts: Array, kinds: Array) -> Array:
    terms = np.zeros(len(kinds), np.int64)
    for i in range(len(terms)):
        string = points[starts[i] : starts[i + 1]]
        terms[i] = term_of(hash_values(string, 0), kinds[i]) if len(string) else 0
    return terms


def written_terms(words: list[str]) -> Array:
    """Two terms for each word: its spelling, and then its English stem, variant or pair, or 0.

    In a script without spaces, a word is a character, a space and the next character, as
    `tokens.with_followers` gives it.
    """
    plain, strings, kinds = list(map(plain_word, words)), list[str](), list[int]()
    romans = [word for word in plain if word.isascii() and word[:1].isalpha()]
    natives = list(filter(script_of, plain))
    stems = dict(zip(romans, english_stems(romans), strict=True)) if romans else {}
    variants = dict(zip(natives, variant_keys(natives), strict=True)) if natives else {}
    for word in plain:
        stem, variant = stems.get(word), variants.get(word)
        strings += word.partition(" ")[0], stem or variant or word * (" " in word)
        kinds += SPELLING, ENGLISH_STEM if stem else VARIANT if variant else PAIR
    return string_terms(strings, kinds).reshape(-1, 2)
