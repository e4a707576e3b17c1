"""A user's synonyms: words and phrases, in any script, that should find each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lipisearch.derom.fingerprints import digest_of
from lipisearch.errors import LipisearchError, many
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import ENGLISH_STEM, KIND_SHIFT, STEM
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array
from lipisearch.queries.synonym_files import Rule, read_rules
from lipisearch.text.tokens import WORD

MAX_RULES, MAX_ENTRIES, MAX_WORDS = 200_000, 200, 16
"""The most lines in a file, entries in a line, and words in an entry."""


class Term(NamedTuple):
    """One word of an entry."""

    terms: frozenset[int]  # a word with any of these is that word, in some spelling or inflection
    sound: int
    rarity: float


class Match(NamedTuple):
    """A synonym of a query's words from `first` up to `end`."""

    first: int
    end: int
    text: str
    weight: float
    words: tuple[Term, ...]


class Synonyms:
    """Groups of words or phrases. Each one in a query also finds the others of its group.

    >>> index.search("tv", synonyms=Synonyms([["tv", "television", "दूरदर्शन"]]))  # doctest: +SKIP
    """

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        rows = (tuple(many(group)) for group in many(groups))
        self.rules = _checked(
            Rule(f"synonym group {n}", row, tuple((x, 1.0) for x in row))
            for n, row in enumerate(rows, 1)
        )
        self._by_language: dict[int, _Matcher] = {}

    @classmethod
    def read(cls, path: StrPath) -> "Synonyms":
        """From a file in Solr's form, or from a table with a group in each row."""
        synonyms = cls([])
        synonyms.rules = _checked(read_rules(path))
        return synonyms

    @cached_property
    def digest(self) -> str:
        """It changes with the rules, but not with the file's name or layout."""
        return digest_of([rule[1:] for rule in self.rules])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Synonyms) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Synonyms: {len(self.rules):,} rules, {self.digest}>"

    def __getstate__(self) -> dict[str, object]:
        return {"rules": self.rules, "_by_language": {}}

    def matches(self, analysis: Analysis, row: int) -> Iterator[Match]:
        """The synonyms of the words in one row of an analysis."""
        lang = int(analysis.langs[row])
        if lang not in self._by_language:
            self._by_language[lang] = _Matcher(self.rules, lang)
        words = _words(analysis, slice(*analysis.starts[row : row + 2]))
        return self._by_language[lang].matches([word.terms for word in words])


def _checked(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    checked: list[Rule] = []
    for rule in rules:
        origin, entries = rule.origin, {*rule.sources, *(text for text, _ in rule.targets)}
        if len(checked) == MAX_RULES:
            raise LipisearchError(f"{origin}: more than {MAX_RULES:,} lines of synonyms")
        if len(entries) > MAX_ENTRIES:
            raise LipisearchError(f"{origin}: more than {MAX_ENTRIES} synonyms of one word")
        for entry in entries:
            if not 1 <= len(WORD.findall(entry)) <= MAX_WORDS:
                raise LipisearchError(f"{origin}: {entry[:40]!r} must have 1 to {MAX_WORDS} words")
        checked.append(rule)
    return tuple(checked)


def _words(analysis: Analysis, span: slice) -> list[Term]:
    """A word is known by its best reading's stem and, if it is Roman, by its English stem. A word
    that has no sound, as in other scripts, is known by its spelling.
    """
    spoken: Array = analysis.spoken[analysis.readings[span, 0]]
    columns = analysis.written[span].tolist(), spoken.tolist(), analysis.rarities[span].tolist()
    words = []
    for (spelling, second), (sound, stem), rarity in zip(*columns, strict=True):
        terms = [(stem if stem >> KIND_SHIFT == STEM else sound) or spelling]
        terms += [second] * (second >> KIND_SHIFT == ENGLISH_STEM)
        words.append(Term(frozenset(terms), sound, rarity))
    return words


class _Matcher:
    """The rules as they read in one language."""

    def __init__(self, rules: Sequence[Rule], lang: int) -> None:
        texts = list({x for rule in rules for x in (*rule.sources, *dict(rule.targets))})
        analysis = read_in(tokenize(texts or [""]), [lang]).analysis
        words, starts = _words(analysis, slice(None)), analysis.starts.tolist()
        self._entries = {x: tuple(words[starts[n] : starts[n + 1]]) for n, x in enumerate(texts)}
        self._by_first_word = defaultdict[int, list[tuple[str, Rule]]](list)
        for rule in rules:
            for source in rule.sources:
                for term in self._entries[source][0].terms:
                    self._by_first_word[term].append((source, rule))

    def matches(self, words: list[frozenset[int]]) -> Iterator[Match]:
        """As in Solr, the longest entry wins, and the next one starts after it."""
        first = 0
        while first < len(words):
            found = [
                (len(entry), source, rule)
                for term in sorted(words[first])
                for source, rule in self._by_first_word.get(term, ())
                if len(entry := self._entries[source]) <= len(words) - first
                and all(x.terms & words[first + n] for n, x in enumerate(entry))
            ]
            longest, weights = max((size for size, *_ in found), default=1), dict[str, float]()
            for size, source, rule in found:
                for text, weight in rule.targets if size == longest else ():
                    if text != source:
                        weights[text] = max(weights.get(text, 0), weight)
            for text, weight in list(weights.items())[:MAX_ENTRIES]:
                yield Match(first, first + longest, text, weight, self._entries[text])
            first += longest
