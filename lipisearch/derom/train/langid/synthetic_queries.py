"""Generating labelled queries to train the taggers on. Posts are too unlike queries."""

import random
from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby, pairwise

from lipisearch.derom.train.data.posts import Utterance, cut
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.langid.labelled_words import COMMON, LabelledWords, sampler
from lipisearch.derom.translit.spellings import spellings
from lipisearch.text.languages import ENGLISH

STOP_WORDS = 60
"""This many of the commonest English words occur only within English phrases, never as keywords."""
LINKS = ("about", "and", "at", "by", "for", "from", "in", "near", "of", "on", "to", "with")
"""English words that join the parts of a query."""
HOMOGRAPH_RATE = 0.3
"""So many phrases hold a homograph: a spelling that is common in both languages, as `log` is."""
QUERIES, FEWER_QUERIES = 150_000, 25_000
"""For the large tagger and for the small one."""
RESPELLED_USES = 200
"""A homograph with fewer uses also takes the place of its word's usual spelling, if people have
typed it in posts, and it is commoner as that word than in English."""
ENOUGH_POSTS = 1_000
"""A language with fewer posts makes up the difference with those of other languages."""

_ACRONYM = "acronym"
_Occurrence = tuple[list[str], int]


def tagger_sources(labelled: LabelledWords, job: Job) -> list[tuple[list[Utterance], float]]:
    """A tagger's training data: lists of utterances, each with its fraction of a batch."""
    maker, posts = QueryMaker(labelled), labelled.own_posts
    literature = labelled.literature or labelled.typed
    kinds = (literature, literature if labelled.is_large else labelled.typed, labelled.typed)
    queries = [
        maker.query(kinds[i % len(kinds)], labelled.code, (maker.endings, labelled.code))
        for i in range(job.scaled(QUERIES if labelled.is_large else FEWER_QUERIES))
    ]
    others = labelled.borrowed[1]
    refilled = [maker.refilled(post, kinds[i % len(kinds)]) for i, post in enumerate(others)]
    own = 0.8 * min(1, len(posts) / ENOUGH_POSTS)
    sources = [(queries, 0.75), (cut(labelled.typed_with_loans, 8), 0.03)]
    sources.append((maker.with_homographs(posts + labelled.translated[0]), 0.02))
    for real, fraction in ((posts, own), (refilled, 1 - own), (labelled.translated[0], 0.3)):
        sources += [(real, 0.08 * fraction), (cut(real, 3) + cut(real, 6), 0.17 * fraction)]
    return [(utterances, fraction) for utterances, fraction in sources if utterances and fraction]


class QueryMaker:
    """Makes short random mixes of Indic phrases with English keywords and phrases."""

    def __init__(self, labelled: LabelledWords, seed: int = 0) -> None:
        self.rng = rng = random.Random(seed)
        self._labelled, english = labelled, labelled.english.frequencies
        self.english, self.endings = english, labelled.corpus.language.endings
        keywords = [word for word in list(english)[STOP_WORDS:] if labelled.is_keyword(word)]
        self._stop_words = set(list(english)[:STOP_WORDS])
        indic = labelled.spellings
        self._homographs = {w for w, p in english.items() if min(p, indic.get(w, 0)) > COMMON}
        self._uses: dict[int, tuple[list[list[str]], list[_Occurrence]]] = {}
        self.keyword = sampler({word: english[word] ** 0.75 for word in keywords}, rng)
        self._short_word = sampler({w: p**0.5 for w, p in indic.items() if len(w) < 4}, rng)
        self.indic_word = sampler({word: p**0.5 for word, p in indic.items()}, rng)

    def query(
        self, sentences: list[list[str]], label: str, mixed: tuple[list[str], str]
    ) -> Utterance:
        """One query, whose Indic words come from `sentences` and get `label`.

        `mixed` has the Indic endings that an English stem may take, and the label of such words.
        """
        rng, (endings, mixed_label) = self.rng, mixed

        def indic(longest: int, as_words: float = 0.3) -> Utterance:
            if label == self._labelled.code and rng.random() < as_words:
                return [(self.indic_word(), label) for _ in range(rng.randint(1, 3))]
            return [(word, label) for word in self._phrase(sentences, longest)]

        if rng.random() < 0.3:
            rows: Utterance = []
            replaced = rng.choice((0, 0.3))
            for row in self._english_phrase(8):
                is_content = row[0].lower() not in self._stop_words
                rows += indic(3, 0.8) if is_content and rng.random() < replaced else [row]
            return self._recased(rows)
        rows = indic(8)
        for _ in range(rng.choice((0, 1, 1, 2))):
            at = rng.choice((0, len(rows), len(rows), rng.randint(0, len(rows))))
            rows[at:at] = self._english_part()
        if rng.random() < 0.08:
            rows.append((rng.choice(LINKS), ENGLISH))
            rows += indic(2) if rng.random() < 0.5 else self._english_part()
        if endings and rng.random() < 0.08:
            joint = rng.choice(("", "", "-")) if mixed_label != label else ""
            word = self.keyword() + joint + rng.choice(endings)
            if len(word) > 5 and word not in self.english:
                rows.insert(rng.randint(0, len(rows)), (word, mixed_label))
        if label == self._labelled.code and rng.random() < 0.05:
            rows.insert(rng.randint(0, len(rows)), (str(int(3000 ** rng.random())), ""))
        return self._recased(rows)

    def refilled(self, post: Utterance, sentences: list[list[str]]) -> Utterance:
        """Another language's post, with phrases from `sentences` in place of its Indic words."""
        rows: Utterance = []
        for label, run in groupby(post, lambda row: row[1]):
            words = [word for word, _ in run]
            if label == self._labelled.code:
                words = self._phrase(sentences, len(words), len(words))
            rows += [(word, label) for word in words]
        return rows

    def with_homographs(self, posts: list[Utterance]) -> list[Utterance]:
        """The stretches of `posts` where English ends, each with a homograph that stands at another
        such place. They show which places take English, such as that before `karo`.
        """
        places = [
            (post, at)
            for post in posts
            for at, ((word, label), (_, following)) in enumerate(pairwise(post))
            if (label, following) == (ENGLISH, self._labelled.code)
            and len(word) > 2
            and word.islower()
            and word not in self._stop_words
        ]
        uses = Counter(word for post, at in places if (word := post[at][0]) in self._homographs)
        draw = sampler({word: count**0.5 for word, count in uses.items()}, self.rng)
        return [
            [*post[max(0, at - 3) : at], (draw(), ENGLISH), *post[at + 1 : at + 4]]
            for post, at in (places if uses else ())
        ]

    def is_english(self, word: str) -> bool:
        """Whether the word is common in English and, by the posts or pairs, rare as Indic."""
        frequency, indic = self.english.get(word, 0), self._labelled.spellings.get(word, 0)
        is_only_english = frequency > 10 * indic or self._labelled.voted_english(word)
        return frequency > 10 * COMMON and is_only_english

    def _english_part(self) -> Utterance:
        rng, pick = self.rng, self.rng.random()
        if pick < 0.01:  # an acronym may spell a word, as AAP does
            return [(self._short_word(), _ACRONYM)]
        if pick < 0.05:
            return [("".join(self.keyword()[0] for _ in range(rng.randint(2, 4))), _ACRONYM)]
        if pick < 0.8:
            return [(self.keyword(), ENGLISH) for _ in range(rng.choice((1, 1, 2, 2, 3)))]
        return self._english_phrase(4)

    def _english_phrase(self, longest: int) -> Utterance:
        return [(w, ENGLISH) for w in self._phrase(self._labelled.english.sentences, longest)]

    def _phrase(self, sentences: list[list[str]], longest: int, shortest: int = 2) -> list[str]:
        """Consecutive words of a sentence. Homographs are few, so they are oversampled."""
        rng, uses = self.rng, self._occurrences(sentences)
        length = rng.randint(shortest, longest)
        if uses and length > 2 and rng.random() < HOMOGRAPH_RATE:
            words, at = rng.choice(uses)
            start = max(0, at - rng.randrange(length))
        else:
            words = rng.choice(sentences)
            start = rng.randint(0, max(0, len(words) - length))
        return words[start : start + length]

    @cached_property
    def _twins(self) -> dict[str, list[str]]:
        """By a word's usual spelling, the others that are homographs: `pass` for `paas`."""
        labelled, decoder = self._labelled, self._labelled.decoder
        typed = {word for post in labelled.own_posts for word, x in post if x == labelled.code}
        homographs = sorted(
            word
            for word in self._homographs & typed
            if len(word) > 2 and labelled.spellings[word] > self.english[word]
        )
        natives = [readings[0] for readings in decoder.lattice(homographs).natives]
        twins = defaultdict(list)
        for homograph, scores in zip(homographs, spellings(decoder.models, natives), strict=True):
            if (usual := max(scores, key=scores.__getitem__, default=homograph)) != homograph:
                twins[usual].append(homograph)
        return twins

    def _occurrences(self, sentences: list[list[str]]) -> list[_Occurrence]:
        """Sampled occurrences of homographs, more of those that the other language uses more."""
        if id(sentences) not in self._uses:
            is_english = sentences is self._labelled.english.sentences
            occurrences, twins = defaultdict(list), {} if is_english else self._twins
            for words in sentences:
                for at, word in enumerate(map(str.lower, words)):
                    if word in self._homographs:
                        occurrences[word].append((words, at))
                    for twin in twins.get(word, ()):
                        if len(occurrences[twin]) < RESPELLED_USES:
                            occurrences[twin].append(([*words[:at], twin, *words[at + 1 :]], at))
            other = self._labelled.spellings if is_english else self.english
            sample = []
            for word, found in occurrences.items():
                count = round(1000 * (other[word] * len(found) ** 0.5) ** 0.5)
                sample += self.rng.choices(found, k=count)
            self._uses[id(sentences)] = sentences, sample
        return self._uses[id(sentences)][1]

    def _recased(self, rows: Utterance) -> Utterance:
        rng = self.rng
        case = rng.choices((str.lower, str.title, str.upper), (0.85, 0.1, 0.05))[0]
        cased: Utterance = []
        for word, label in rows:
            if label == _ACRONYM:
                cased.append((word.upper(), "" if case is str.upper else ENGLISH))
            elif rng.random() < (0.03 if cased else 0.2):
                is_stressed = len(word) > 3 and rng.random() < 0.15  # shorter ones are acronyms
                cased.append((word.upper() if is_stressed else word.title(), label))
            else:
                cased.append((case(word), label))
        return cased
