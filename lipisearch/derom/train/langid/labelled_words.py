"""Deciding which Roman words of the training data are Indic, and which are English."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.langid.background import BACKGROUND
from lipisearch.derom.langid.fire_labels import INDIC
from lipisearch.derom.langid.word_features import RAREST_ENGLISH
from lipisearch.derom.train.data.corpus import Corpus, native_counts
from lipisearch.derom.train.data.english import EnglishText
from lipisearch.derom.train.data.posts import ACRONYM, Utterance, read_posts, read_translated
from lipisearch.derom.train.langid.loanwords import Loans
from lipisearch.derom.translit.lexicon_builder import MAX_TRAINED_LETTERS, Pair
from lipisearch.derom.translit.spellings import spellings
from lipisearch.text.languages import ENGLISH
from lipisearch.text.normalization import plain_roman
from lipisearch.text.tokens import PROSE_TOKEN

MAX_LOAN_ODDS = -2.5
"""An English spelling counts as an Indic word if its log odds of being a loan are lower."""
INDIC_RATIO = 12.0
"""A word that is this many times more frequent in the language than in English, as `kumar` is,
counts as Indic unless its letters correspond as those of a loan do."""
LITERATURE_LOAN_ODDS = 3.0
"""The threshold for literature is higher, since it has few loans."""
CONTRADICTION = 6.0
"""An Indic label is dropped if the word's log frequency is this much higher in English. English
labels are wrong more often, so a third of that difference is enough to drop one."""
SHARED_WORDS = 0.85
"""Another language's post counts as one of this language if so many of its Indic words are common
spellings here too. Urdu has no labelled posts, but most of Hindi's could be Urdu."""
COMMON = 5e-6
"""The frequency from which a spelling is common."""
FEWEST_TYPED = 10_000
"""Posts with fewer words than this weigh less in the frequencies of spellings."""
LONGEST_ACRONYM = 4
SENTENCES, FEWER_SENTENCES = 50_000, 4_000
"""So many sentences of literature are romanized, for the large tagger and for the small one."""
TEMPERATURE = 1.5


def sampler(weights: dict[str, float], rng: random.Random) -> Callable[[], str]:
    items, cumulative = list(weights), list(accumulate(weights.values()))
    return lambda: rng.choices(items, cum_weights=cumulative)[0]


def _tagged(post: Utterance) -> Utterance:
    """The Roman words and the numbers of a post. Numbers are only context, and have no label."""
    tokens = ((token, label) for word, label in post for token in PROSE_TOKEN.findall(word))
    return [(t, "" if t.isdecimal() else x) for t, x in tokens if t.isdecimal() or plain_roman(t)]


def _with_acronyms(*sides: list[Utterance]) -> list[list[Utterance]]:
    """Label acronyms as English, since they stay as they are.

    The files label them in many ways, and `RT` mostly as Hindi. So a short word in capitals counts
    as one, unless it has an Indic label and is commoner without them, as a stressed word is.
    """
    counts = Counter(word for post in sides[0] for word, label in post if label in INDIC)

    def relabelled(word: str, label: str) -> str:
        is_short = 1 < len(word) <= LONGEST_ACRONYM
        is_stressed = label in INDIC and counts[word.lower()] >= counts[word]
        is_acronym = label == ACRONYM or (is_short and word.isupper() and not is_stressed)
        return ENGLISH if is_acronym else label

    def marked(post: Utterance) -> Utterance:
        shouts = 2 * sum(word.isupper() for word, _ in post) > len(post)
        return post if shouts else [(word, relabelled(word, label)) for word, label in post]

    return [[marked(post) for post in side] for side in sides]


class LabelledWords:
    """One language's Roman words and sentences, told apart from the English ones among them."""

    def __init__(self, corpus: Corpus, english: EnglishText, decoder: Decoder) -> None:
        self.corpus, self.english, self.decoder = corpus, english, decoder
        self.code = corpus.language.code
        self.is_large = self.code in BACKGROUND
        """Whether the language gets the large tagger, and the more data that it needs."""

    @cached_property
    def _all_posts(self) -> list[list[Utterance]]:
        """The training and tuning posts in any language, as the tagger sees them."""
        sides = read_posts(self.corpus.data, self.corpus.sources.get("labelled", []))
        return [[_tagged(post) for post in side] for side in _with_acronyms(*sides)]

    @cached_property
    def posts(self) -> list[list[Utterance]]:
        """The training and tuning posts that use the language. Only it and English are labelled."""
        training, tuning = (self._in_language(side) for side in self._all_posts)
        return [self._cleaned(training), tuning]

    @cached_property
    def translated(self) -> list[list[Utterance]]:
        """The same for sentences that people translated from English."""
        names = self.corpus.sources.get("translated", [])
        sides = read_translated(self.corpus.data, names, self.code)
        return [self._cleaned(self._in_language(list(map(_tagged, side)))) for side in sides]

    @cached_property
    def borrowed(self) -> tuple[list[Utterance], list[Utterance]]:
        """The training posts without the language, relabelled as if their Indic words were in it:
        those that could be in it, and the others, which only show how people mix in English.
        """
        alike: list[Utterance] = []
        others: list[Utterance] = []
        for post in self._all_posts[0]:
            if all(label != self.code for _, label in post):
                words = [plain_roman(word) for word, label in post if label in INDIC]
                shared = sum(self.spellings.get(word, 0) > COMMON for word in words)
                side = alike if len(words) > 2 and shared >= SHARED_WORDS * len(words) else others
                side.append([(w, self.code if x in INDIC else x) for w, x in post])
        return self._cleaned(self._in_language(alike)), others

    @cached_property
    def own_posts(self) -> list[Utterance]:
        """The training posts that are in the language, or could be."""
        return self.posts[0] + self.borrowed[0]

    def _in_language(self, posts: list[Utterance]) -> list[Utterance]:
        kept = ([(w, x if x in (ENGLISH, self.code) else "") for w, x in post] for post in posts)
        return [post for post in kept if any(label == self.code for _, label in post)]

    def _cleaned(self, posts: list[Utterance]) -> list[Utterance]:
        """Drop the labels that word frequencies contradict. Some files have many wrong labels."""
        words = sorted({plain_roman(word) for post in posts for word, _ in post})
        if not words:
            return posts
        native = self.decoder.lattice(words).readings["nativeness"].clip(RAREST_ENGLISH)
        rarest = math.exp(RAREST_ENGLISH)
        english = [math.log(self.english.frequencies.get(word, rarest)) for word in words]
        lead = dict(zip(words, (english - native).tolist(), strict=True))

        def checked(word: str, label: str) -> str:
            ahead = lead[plain_roman(word)]
            wrong = ahead < -CONTRADICTION / 3 if label == ENGLISH else ahead > CONTRADICTION
            return "" if wrong and not (label == ENGLISH and word.isupper()) else label

        return [[(word, checked(word, label)) for word, label in post] for post in posts]

    @cached_property
    def _votes(self) -> Counter[tuple[str, str]]:
        rows = (row for post in self.posts[0] for row in post if not row[0].isupper())
        return Counter((plain_roman(word), label) for word, label in rows)

    @cached_property
    def _loans(self) -> Loans:
        corpus = self.corpus
        pairs = corpus.pairs("careful") + corpus.pairs("typed") + corpus.running_pairs
        return Loans(pairs, self.english.frequencies)

    def _voted_indic(self, roman: str) -> bool:
        return 4 * self._votes[roman, self.code] > self._votes[roman, ENGLISH] + 1

    def voted_english(self, roman: str) -> bool:
        return self._votes[roman, ENGLISH] > 4 * (self._votes[roman, self.code] + 1)

    def is_indic(self, roman: str, native: str, threshold: float = MAX_LOAN_ODDS) -> bool:
        """False if the pair may be an English loan. Short, very frequent words never are."""
        english, frequency = self.english.frequencies, self.corpus.frequencies.get(native, 0)
        if roman not in english or self._voted_indic(roman):
            return True
        if len(roman) <= 3 and frequency > 5e-4:
            return True
        votes = math.log((self._votes[roman, ENGLISH] + 1) / (self._votes[roman, self.code] + 1))
        if frequency > INDIC_RATIO * english[roman]:
            threshold = max(threshold, 2.0)
        spelled_out = len(native) > len(roman) + 1  # as acronyms are
        return self._loans.odds((roman, native)) + votes < threshold and not spelled_out

    @cached_property
    def spellings(self) -> dict[str, float]:
        """Roughly how often each Roman spelling of the language is typed."""
        pairs = self.corpus.pairs("careful") + self.corpus.pairs("typed")
        totals = native_counts(pairs)
        found: dict[str, float] = defaultdict(float)
        for (roman, native), count in pairs.items():
            if self.is_indic(roman, native):
                found[roman] += self.corpus.frequencies.get(native, 1e-7) * count / totals[native]
        typed = [word for post in self.posts[0] for word, label in post if label == self.code]
        for word in typed:
            found[plain_roman(word)] += 0.5 / max(len(typed), FEWEST_TYPED)
        # The English list has Indian names and words too, which no pair may happen to cover.
        english = self.english.frequencies
        lattice = self.decoder.lattice(list(english))
        for roman, natives, readings in zip(english, *lattice, strict=True):
            frequency = math.exp(readings["nativeness"])
            if frequency > INDIC_RATIO * english[roman] and self.is_indic(roman, natives[0]):
                found[roman] = max(found[roman], frequency)
        return dict(found)

    @cached_property
    def typed_with_loans(self) -> list[Utterance]:
        """The typed sentences that have English loans, which show where a line takes them."""

        def label(roman: str, native: str) -> str:
            if self.is_indic(roman, native):
                return self.code
            is_loan = not self.is_indic(roman, native, LITERATURE_LOAN_ODDS)
            return ENGLISH if is_loan and self.is_keyword(roman) else ""

        labelled = ([(r, label(r, n)) for r, n in pairs] for pairs in self.corpus.running[0])
        return [rows for rows in labelled if any(x == ENGLISH for _, x in rows)]

    def indic_words(self, lines: list[list[Pair]], odds: float = MAX_LOAN_ODDS) -> list[list[str]]:
        kept = ([r for r, n in pairs if self.is_indic(r, n, odds)] for pairs in lines)
        return [words for words in kept if words]

    @cached_property
    def typed(self) -> list[list[str]]:
        """Sentences as people typed them, without their English words."""
        posts = [[w for w, label in post if label == self.code] for post in self.own_posts]
        return self.indic_words(self.corpus.running[0]) + [words for words in posts if words]

    @cached_property
    def literature(self) -> list[list[str]]:
        """Native sentences with sampled spellings, which show words like `bone` in context."""
        rng, sentences = random.Random(0), []
        names = self.corpus.sources.get("literature", [])
        for name in names:
            lines = [words[:20] for words in self.corpus.sentences(name) if words]
            wanted = (SENTENCES if self.is_large else FEWER_SENTENCES) // len(names)
            sentences += rng.sample(lines, min(len(lines), wanted))
        words = sorted({w for words in sentences for w in words if len(w) <= MAX_TRAINED_LETTERS})
        samplers = {
            word: sampler({r: math.exp(s / TEMPERATURE) for r, s in scores.items()}, rng)
            for word, scores in zip(words, spellings(self.decoder.models, words), strict=True)
            if scores
        }
        spelled = [[(samplers[w](), w) for w in words if w in samplers] for words in sentences]
        return self.indic_words(spelled, LITERATURE_LOAN_ODDS)

    def is_keyword(self, english: str) -> bool:
        """Whether a word of the English list is English when it stands among Indic words."""
        frequency = self.english.frequencies[english]
        is_rare = self.spellings.get(english, 0) < INDIC_RATIO * frequency
        return is_rare and not self._voted_indic(english)
