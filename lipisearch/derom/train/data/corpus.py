"""One language's training data. The words of the test and dev lists are held out of it."""

import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

import regex

from lipisearch.derom.train.sizes import SIZES
from lipisearch.derom.translit.lexicon_builder import MAX_TRAINED_LETTERS, MIN_FREQUENCY, Pair
from lipisearch.errors import LipisearchError
from lipisearch.formats.textfile import read_lines
from lipisearch.text.languages import Language
from lipisearch.text.normalization import plain_native, plain_roman

STYLES = ("careful", "typed", "mined")
"""The kinds of pair file: spelled on request, typed freely, or mined from text by a program."""
PAIR_KINDS = (*STYLES, "running", "running_unsplit", "held_out")
"""The kinds of file that decide which pairs are trained on."""
TUNING_INTERVAL = 5
"""One romanized sentence in this many is kept aside for tuning."""
COMMON_COUNT = 10
"""A held-out word seen this often in running text keeps its spellings in the lexicon."""

_RANK_OFFSET = 3
_EDGE_PUNCTUATION = regex.compile(r"^[\p{P}\p{S}]+|[\p{P}\p{S}]+$")


def read_blocks(path: Path) -> list[list[list[str]]]:
    """The rows of a tab-separated file, in the blocks that blank lines separate."""
    rows = (line.rstrip("\r\n").split("\t") for _, line in read_lines(path))
    return [list(block) for filled, block in groupby(rows, lambda row: len(row) > 1) if filled]


def read_counts(path: Path) -> Iterator[tuple[list[str], int]]:
    """The rows of a tab-separated file whose last column is a count."""
    for number, line in read_lines(path):
        *fields, count = line.strip().split("\t")
        if fields and count.isdecimal():
            yield fields, int(count)
        elif line.strip():
            raise LipisearchError(f"{path}:{number}: expected tab-separated words and a count")


def native_counts(pairs: Counter[Pair]) -> Counter[str]:
    """Each native word's count, summed over its spellings."""
    return Counter(native for _, native in pairs.elements())


def sample_words(
    frequencies: dict[str, float], held_out: set[str], count: int, invented: float
) -> list[str]:
    """Random words. The fraction `invented` are made of two words that share a letter pair.

    A network that sees only real words memorizes them, and turns unseen words into known ones.
    """
    rng = random.Random(0)
    known = [word for word in frequencies if word not in held_out]
    weights = [frequencies[word] ** 0.25 for word in known]  # flattened, to draw rare words too
    words, endings = rng.choices(known, weights, k=count), defaultdict(list)
    for word in known:
        for i in range(len(word) - 1):
            endings[word[i : i + 2]].append(word[i:])
    for n, word in enumerate(words[: round(invented * count)]):
        if len(word) > 2:
            i = rng.randrange(1, len(word) - 1)
            made = word[:i] + rng.choice(endings[word[i : i + 2]])
            words[n] = word if made in held_out or len(made) > MAX_TRAINED_LETTERS else made
    return words


class Corpus:
    """The files that a language's `[train]` table names, under one data folder."""

    def __init__(self, data: Path, language: Language) -> None:
        self.data, self.language, self.sources = data, language, dict(language.train)
        self.size = SIZES[self.sources.pop("size", "small")]
        self._word = regex.compile(rf"[{language.characters}\u200c\u200d]+")
        self._plain, self._counts = cache(plain_native), cache(self._count)
        self._word_pairs: dict[str, Counter[Pair]] = {}

    def files(self, kinds: Iterable[str] = ()) -> set[str]:
        """The names of the language's files of these kinds, or of all kinds."""
        listed = (self.sources[kind] for kind in kinds or self.sources)
        groups = ([names] if isinstance(names, str) else names for names in listed)
        return {name for names in groups for name in names} - {"wordfreq", "running"}

    def pair(self, roman: str, native: str) -> Pair | None:
        """The pair in normal form, if each side is one word in its script."""
        roman = plain_roman(_EDGE_PUNCTUATION.sub("", roman))
        native = self._plain(_EDGE_PUNCTUATION.sub("", native))
        return (roman, native) if roman and self._is_word(native) else None

    def word_pairs(self, name: str) -> Counter[Pair]:
        """The pairs of a `roman, native, count` file."""
        if name not in self._word_pairs:
            pairs: Counter[Pair] = Counter()
            for fields, count in read_counts(self.data / name):
                if pair := self.pair(fields[0], fields[-1]):
                    pairs[pair] += count
            self._word_pairs[name] = pairs
        return self._word_pairs[name].copy()

    @cached_property
    def held_out(self) -> set[str]:
        """Native words of the test and dev word lists."""
        return {native for name in self.sources["held_out"] for _, native in self.word_pairs(name)}

    @cached_property
    def running(self) -> tuple[list[list[Pair]], list[list[Pair]]]:
        """Romanized sentences: those to train on, and those to tune on."""
        training: list[list[Pair]] = []
        tuning: list[list[Pair]] = []
        for name in self.sources["running"]:
            for i, sentence in enumerate(self.aligned(self.data / name)):
                (training if i % TUNING_INTERVAL else tuning).append(sentence)
        for name in self.sources["running_unsplit"]:
            training += self.aligned(self.data / name)
        return training, tuning

    @cached_property
    def running_pairs(self) -> Counter[Pair]:
        """How often each pair occurs in the training sentences."""
        return Counter(pair for sentence in self.running[0] for pair in sentence)

    def pairs(self, style: str, keep: frozenset[str] = frozenset()) -> Counter[Pair]:
        """Training pairs of one style, without the held-out words that are not in `keep`."""
        pairs = self.running_pairs.copy() if style == "typed" else Counter[Pair]()
        for name in self.sources[style]:
            pairs.update(self.word_pairs(name))
        dropped = self.held_out - keep
        return Counter({pair: n for pair, n in pairs.items() if pair[1] not in dropped})

    def distinct_pairs(self) -> list[Pair]:
        """The training pairs of all styles, without their counts."""
        return [pair for style in STYLES for pair in self.pairs(style)]

    @cached_property
    def alphabet(self) -> str:
        """The letters of the training pairs. No model could learn to read any other."""
        return "".join(sorted(set().union(*(native for _, native in self.distinct_pairs()))))

    def common_words(self) -> frozenset[str]:
        """Native words that are frequent in the training sentences."""
        counts = native_counts(self.running_pairs)
        return frozenset(word for word, count in counts.items() if count >= COMMON_COUNT)

    def sentences(self, name: str) -> Iterator[list[str]]:
        """The native words of each line of a file, whatever else the line holds."""
        for _, line in read_lines(self.data / name):
            yield [word for found in self._word.findall(line) if (word := self._plain(found))]

    @cached_property
    def frequencies(self) -> dict[str, float]:
        mixture, letters = self.mixture(self.sources["text"]), set(self.alphabet)
        return {w: p for w, p in mixture.items() if p >= MIN_FREQUENCY and letters.issuperset(w)}

    def mixture(self, weights: dict[str, float]) -> dict[str, float]:
        """Relative frequencies of native words, interpolated between the weighted sources."""
        mixture: dict[str, float] = defaultdict(float)
        for name, weight in weights.items():
            counts = self._counts(name)
            total = sum(counts.values())
            for word, count in counts.items():
                mixture[word] += weight * count / total
        return dict(mixture)

    def _count(self, name: str) -> dict[str, float]:
        """A source's words and their counts. Ranks become counts by Zipf's law."""
        listed: Iterable[tuple[str, float]]
        if name == "wordfreq":
            import wordfreq

            listed = wordfreq.get_frequency_dict(self.language.code).items()
        elif name == "running":
            listed = native_counts(self.running_pairs).items()
        elif name.startswith("text/") and ".tsv" in name:
            rows, is_ranked = read_counts(self.data / name), "-rank." in name
            listed = ((row[0], 1 / (n + _RANK_OFFSET) if is_ranked else n) for row, n in rows)
        else:
            listed = Counter(word for words in self.sentences(name) for word in words).items()
        counts: dict[str, float] = defaultdict(float)
        for word, count in listed:
            counts[self._plain(word)] += count
        return {word: count for word, count in counts.items() if self._is_word(word)}

    def _is_word(self, word: str) -> bool:
        fits = len(word) <= MAX_TRAINED_LETTERS and self._word.fullmatch(word) is not None
        return fits and unicodedata.category(word[0]) == "Lo"

    def aligned(self, path: Path) -> list[list[Pair]]:
        """A file's sentences as word pairs. Sentences whose sides differ in length are dropped."""
        blocks = read_blocks(path)
        if ".sentences." in path.name:
            split = ((row[0].split(), row[1].split()) for block in blocks for row in block)
            blocks = [list(map(list, zip(a, b, strict=True))) for a, b in split if len(a) == len(b)]
        sentences = ([p for row in rows if (p := self.pair(row[0], row[-1]))] for rows in blocks)
        return [sentence for sentence in sentences if sentence]
