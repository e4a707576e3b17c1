"""The steps that train the romanizer: one for each language, and one that they all share."""

from collections import Counter, defaultdict
from functools import cache, partial
from itertools import islice

from lipisearch.derom import modelfiles
from lipisearch.derom.roman import speller
from lipisearch.derom.roman.conventions import convention_of
from lipisearch.derom.roman.english import EnglishList, EnglishWords
from lipisearch.derom.roman.loans import LoanFinder
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.data.english import EnglishText
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.roman.choosing import fit_choices
from lipisearch.derom.train.roman.loans import LITERARY_FREQUENCY, LoanExamples, fit_loans
from lipisearch.derom.translit.candidates import ROMAN
from lipisearch.derom.translit.lexicon_builder import Pair, build_lexicon, keyed
from lipisearch.derom.translit.modelset import ModelSet

STYLE_WEIGHTS = {"careful": 0.6, "typed": 0.5}
MINED_WEIGHT, MINED_PAIRS = 0.3, 60_000
"""Mined pairs spell many silent vowels, so they only teach which words are loans."""
LITERARY_RATIO = 0.6
"""A word is literary if its frequency in literature is at least this much of its usual one."""
_COMMON_IN_LITERATURE = 8e-5
"""So is any word this common there. Its pairs count twice, since songs have such words."""


@cache
def english_words(text: EnglishText) -> EnglishWords:
    """The English words that a loan may be written as."""
    word = next(iter(text.frequencies))
    pair = keyed(Counter([(word, word)]))  # a lexicon has at least one
    trie = build_lexicon(ROMAN, text.frequencies, pair, Counter(), {})
    return EnglishWords(trie.letters, trie.children, trie.costs)


def train_english_words(text: EnglishText, job: Job) -> None:
    modelfiles.save(english_words(text), job.folder, speller.ENGLISH_FILE)


def train_romanizer(corpus: Corpus, text: EnglishText, models: ModelSet, job: Job) -> None:
    """The model of choices and that of loans, for a language whose transliterators are trained."""
    convention = convention_of(corpus.language.scripts[0], corpus.language.code)
    pairs: dict[Pair, float] = defaultdict(float)
    for style, weight in STYLE_WEIGHTS.items():
        for pair, count in corpus.pairs(style).items():
            pairs[pair] += weight * count**0.5
    literature = _literature(corpus)
    boosts = {x: min(p / _COMMON_IN_LITERATURE, 1) ** 0.5 for x, p in literature.items()}
    weights = fit_choices(convention, {x: n * (1 + boosts.get(x[1], 0)) for x, n in pairs.items()})
    modelfiles.save(speller.ChoiceWeights(weights), job.folder, speller.CHOICES_FILE)

    mined = corpus.pairs("mined")
    for pair in islice(mined, 0, None, 1 + len(mined) // job.scaled(MINED_PAIRS)):
        pairs[pair] += MINED_WEIGHT
    listed = EnglishList(english_words(text), models.lexicon)
    spell = partial(speller.by_sound, convention, weights)
    examples = LoanExamples(pairs, literature, convention, spell, listed)
    careful = list(dict.fromkeys(native for _, native in corpus.pairs("careful")))
    finder = partial(LoanFinder, convention=convention, models=models, listed=listed)
    loans = fit_loans(examples, careful, finder, models, job.scaled)
    modelfiles.save(loans, job.folder, speller.LOANS_FILE)


def _literature(corpus: Corpus) -> dict[str, float]:
    """The literary words, with their frequencies in literature."""
    names = corpus.sources["literature"]
    return {
        word: p
        for word, p in corpus.mixture({name: 1 / len(names) for name in names}).items()
        if p >= LITERARY_FREQUENCY
        and p >= min(LITERARY_RATIO * corpus.frequencies.get(word, 0), _COMMON_IN_LITERATURE)
    }
