"""Training data for language identification: labelled posts, and queries made from other data."""

import math
import random
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

from lipisearch.derom.languages import ENGLISH
from lipisearch.derom.spelling import plain_roman
from lipisearch.derom.tokens import WORD
from lipisearch.derom.train.corpus import TUNING_SHARE, Corpus, Pair, read_blocks, read_counts
from lipisearch.derom.train.loans import loan_odds
from lipisearch.textfile import read_lines

Utterance = list[tuple[str, bool]]
"""Roman words, each with whether it is English."""

ENGLISH_WORDS = 60_000
NO_LOAN = -2.5
"""Log odds of being a loan below which an English spelling counts as an Indic word."""
STOP_WORDS = 60
"""The commonest English words come only within English phrases, never as keywords."""
ENGLISH_SENTENCES = ("text/en/tatoeba.txt.xz", "text/en/common-voice.txt.xz")
ENGLISH_COUNTS = "text/en/opensubtitles-freq.tsv.xz"
_ALIASES = {"E": ENGLISH, "H": "hi"}


def english_frequencies(data: Path) -> dict[str, float]:
    """The commonest English words, from written sources and from subtitles."""
    import wordfreq

    spoken = {fields[0]: count for fields, count in read_counts(data / ENGLISH_COUNTS)}
    total = sum(spoken.values())
    mixture: dict[str, float] = defaultdict(float)
    for source, share in ((wordfreq.get_frequency_dict(ENGLISH), 0.8), (spoken, 0.2 / total)):
        for word, weight in source.items():
            if roman := plain_roman(word):
                mixture[roman] += share * weight
    return dict(sorted(mixture.items(), key=lambda item: -item[1])[:ENGLISH_WORDS])


class Labelled:
    """One language's utterances."""

    def __init__(self, corpus: Corpus, english: dict[str, float]) -> None:
        self.corpus, self._english = corpus, english

    @cached_property
    def posts(self) -> tuple[list[Utterance], list[Utterance]]:
        """Distinct posts with a word of the language: those to train on, and those to tune on.

        Names, symbols and words of other languages are left out.
        """
        labels = {ENGLISH: True, self.corpus.language.code: False}
        posts: dict[tuple[str, ...], Utterance] = {}
        for name in self.corpus.language.train["labelled"]:
            for block in read_blocks(self.corpus.data / name):
                rows = ((plain_roman(row[0]), _ALIASES.get(row[1], row[1])) for row in block)
                post = [(word, labels[label]) for word, label in rows if word and label in labels]
                if not all(english for _, english in post):
                    posts.setdefault(tuple(word for word, _ in post), post)
        distinct = list(posts.values())
        return [post for i, post in enumerate(distinct) if i % TUNING_SHARE], distinct[
            ::TUNING_SHARE
        ]

    @cached_property
    def _votes(self) -> Counter[tuple[str, bool]]:
        return Counter(row for post in self.posts[0] for row in post)

    @cached_property
    def _loan_odds(self) -> dict[Pair, float]:
        corpus = self.corpus
        pairs = corpus.pairs("careful") + corpus.pairs("typed") + corpus.running_pairs
        return loan_odds(pairs, self._english)

    def _voted_indic(self, roman: str) -> bool:
        return 4 * self._votes[roman, False] > self._votes[roman, True] + 1

    def is_indic(self, roman: str, native: str) -> bool:
        """False if the pair may be an English loan. Short, very frequent words never are."""
        votes = math.log((self._votes[roman, True] + 1) / (self._votes[roman, False] + 1))
        spelled_out = len(native) > len(roman) + 1  # as acronyms are
        return (
            roman not in self._english
            or (self._loan_odds[roman, native] + votes < NO_LOAN and not spelled_out)
            or self._voted_indic(roman)
            or (len(roman) <= 3 and self.corpus.frequencies.get(native, 0) > 5e-4)
        )

    def queries(self, count: int, spellings: dict[str, float]) -> list[Utterance]:
        """Short mixes of Indic and English phrases and keywords, which posts are unlike."""
        rng = random.Random(0)
        indic = [[p[0] for p in pairs if self.is_indic(*p)] for pairs in self.corpus.running[0]]
        indic += [[word for word, english in post if not english] for post in self.posts[0]]
        english = [
            [roman for word in WORD.findall(line) if (roman := plain_roman(word))]
            for name in ENGLISH_SENTENCES
            for _, line in read_lines(self.corpus.data / name)
        ]
        keywords = [
            word for word in list(self._english)[STOP_WORDS:] if not self._voted_indic(word)
        ]
        keywords = rng.choices(keywords, [self._english[w] ** 0.75 for w in keywords], k=count)
        others = rng.choices(list(spellings), [p**0.5 for p in spellings.values()], k=4 * count)

        def phrase(sentences: list[list[str]], shortest: int, longest: int) -> list[str]:
            words, length = rng.choice(sentences), rng.randint(shortest, longest)
            start = rng.randint(0, max(0, len(words) - length))
            return words[start : start + length]

        def query() -> Utterance:
            ours = [
                word if rng.random() < 0.6 else rng.choice(others) for word in phrase(indic, 1, 6)
            ]
            cut = rng.randint(0, len(ours)) if rng.random() < 0.3 else 0
            parts = [[(word, False) for word in part] for part in (ours[:cut], ours[cut:]) if part]
            for _ in range(rng.choice((0, 1, 1, 2))):
                pick = rng.random() < 0.7
                words = (
                    rng.choices(keywords, k=rng.randint(1, 2)) if pick else phrase(english, 2, 4)
                )
                parts.insert(rng.randint(0, len(parts)), [(word, True) for word in words])
            return [row for part in parts for row in part]

        return [made for _ in range(count) if (made := query())]
