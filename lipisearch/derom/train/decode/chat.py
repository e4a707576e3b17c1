"""Finding what the spellings of chat stand for, from posts that have no native text.

Each Roman word of the posts hides a native one. Its candidates are its usual readings, and the
common words that it may shorten. Expectation maximization then moves their probabilities towards
those under which the posts read best by the word model: a Hindi `h` stands where है does, and not
where the letter एच would.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from heapq import nlargest
from typing import NamedTuple

import numpy as np
import regex

from lipisearch.derom.decode.chat import Chat
from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.decode.viterbi import context_scores
from lipisearch.derom.langid.background import softmax
from lipisearch.derom.train.data.corpus import Corpus, native_counts
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.translation.usage import TALK_SOURCES
from lipisearch.derom.translit.candidates import letter_numbers, roman_letters
from lipisearch.derom.translit.spellings import spellings
from lipisearch.kernels.compiler import Array
from lipisearch.text.normalization import plain_roman, variant_keys
from lipisearch.text.tokens import Tokens

SHORTENED_WORDS = 5_000
"""Only so many of the commonest words are taken to have short forms."""
SHORTENED = 0.3
"""The probability that a very common word is typed in haste, and so may lose letters."""
VERY_COMMON = 1e-3
DROPPED = {
    r"(?<=(.))\1": 0.6,  # the second of two like letters
    r"(?<=[^aeiou])a(?=[^aeiou])": 0.7,
    r"(?<=.)[ou]+n?$": 0.01,
    r"(?<=.)[aeiou](?=.)|(?<=a)i$": 0.3,
    r"(?<=.)[ae]$|(?<=.)[hy](?=.)": 0.08,
    r"^[aeiou]|i$": 0.02,
}
"""The probability that a word typed in haste loses a letter, by the first pattern that it fits."""
NASAL_DROPPED = 0.7
"""The same for a final `n` that stands for a nasal sign."""
LETTER_NAMES = {"b": "bi", "c": "si", "d": "di", "g": "ji", "p": "pi", "q": "kyu", "v": "vi"}
"""The letters that stand for the sound of their English names."""
NAMED = 0.3
USUAL_SPELLING = 0.01
"""Only the spellings that a word has this often are shortened."""
RAREST = 2e-8
"""Short forms that would be less frequent than this are not tried."""
UNLISTED = 2e-7
"""The frequency of a reading that the texts lack."""
UNSEEN_FORMS = 3_000
"""So many of the likeliest short forms are listed even if no post has them."""
USUAL, CANDIDATES = 6, 12
"""How many of a spelling's candidates are its usual readings, and how many it has in all."""
PRIOR_USES = 2.0
"""What is believed about a spelling before the posts are read weighs as much as so many uses."""
PRIOR_WORDS = 20_000
"""The same for how frequent a spelling is, in words of posts."""
SENTENCE_WEIGHT = 0.2
"""Translated and typed sentences count for less than posts, since few of them are chat."""
CHAT_ODDS = 3.0
"""The odds that a Roman text is chat, and not written out with care."""
ENGLISH_WEIGHT = 0.1
PLAUSIBLE = 0.05
"""A reading can gain if it may be shortened to the spelling, if somebody typed it so, or if the
reverse model spells it so this often."""
MISALIGNED = 1e-5
"""A typed pair that the reverse model finds less likely is not believed."""
WEIGHED = 0.1
"""A second reading to which the transliterator gives this much gains only as a short form."""
MISSPELLED = 20
"""A word is a misspelling of one that is so much commoner, and only has more nasal signs."""
ROUNDS = 5
"""More would follow the word model too far, which knows little chat."""
SMALL_GAIN, LARGE_GAIN = 0.01, 0.18
"""What a reading must gain to be listed: if it is a likely short form that the transliterator all
but lacks, and if not. Smaller gains mostly show which words the word model likes anywhere."""

_NASALS = regex.compile(r"(?V1)[\p{InSC=Bindu}\u06ba]")
_CONSONANT = regex.compile(r"\p{InSC=Consonant}")
_DROPPED = [(regex.compile(pattern), rate) for pattern, rate in DROPPED.items()]


class _Candidates(NamedTuple):
    """Every array is by spelling and candidate."""

    natives: Array
    usual: Array
    """The candidate's probability by the transliterator."""
    frequencies: Array
    """The pair's frequency in chat, as estimated without the posts."""
    known: Array
    """How often the typed sentences have the pair."""
    may_gain: Array
    outside: Array
    """By spelling alone: its frequency outside chat."""


def shortenings(roman: str, native: str, least: float) -> dict[str, float]:
    """The ways to type `roman` in haste that have a probability of `least` or more."""
    forms = {"": 1.0}
    for i, letter in enumerate(roman):
        rate = next((rate for pattern, rate in _DROPPED if pattern.match(roman, i)), 0)
        if roman[i:] == "n" and _NASALS.match(native[-1]):
            rate = NASAL_DROPPED
        longer: dict[str, float] = defaultdict(float)
        for form, p in forms.items():
            longer[form + letter] += p * (1 - rate)
            longer[form] += p * rate
        forms = {form: p for form, p in longer.items() if p >= least}
    for letter, name in LETTER_NAMES.items():
        named = [(x, p) for x, p in forms.items() if x.startswith(name)]
        for form, p in named:
            short = letter + form.removeprefix(name)
            forms[short] = max(forms.get(short, 0), NAMED * p)
    return {form: p for form, p in forms.items() if form not in ("", roman)}


def train_chat(labelled: LabelledWords) -> Chat:
    """The readings that are clearly likelier in chat than the transliterator has them."""
    decoder, translated = Decoder(labelled.decoder.models), labelled.translated[0]
    posts = labelled.own_posts + translated
    tokens = Tokens.of([plain_roman(word) or word for word, _ in post] for post in posts)
    weights = np.array([x == labelled.code for post in posts for _, x in [*post, ("", "")]], float)
    weights[tokens.starts[len(posts) - len(translated)] :] *= SENTENCE_WEIGHT
    talk = _talk(labelled.corpus)
    common = nlargest(SHORTENED_WORDS, talk, talk.__getitem__)
    short = _short_forms({word: talk[word] for word in common}, labelled)
    used = [tokens.words[i] for i in np.unique(tokens.ids[weights > 0]).tolist()]
    unseen = nlargest(UNSEEN_FORMS, short, lambda form: sum(short[form].values()))
    romans = list(dict.fromkeys(used + unseen))
    found = _candidates(romans, short, talk, labelled, decoder)
    numbers = {roman: number for number, roman in enumerate(romans)}
    rows = np.array([numbers.get(word, 0) for word in tokens.words])[tokens.ids[weights > 0]]
    in_chat, uses = _decipher(found, rows, tokens, weights, decoder)
    mixed = CHAT_ODDS * in_chat + found.outside[:, None] * found.usual
    mixed /= mixed.sum(1, keepdims=True)
    is_expected = found.frequencies > 2 * SMALL_GAIN * found.frequencies.sum(1, keepdims=True)
    least = np.where(is_expected & (found.usual < SMALL_GAIN), SMALL_GAIN, LARGE_GAIN)
    gains = (mixed - found.usual > least) & (mixed > 2 * found.usual / (1 + found.usual))
    gains &= found.may_gain & np.isin(found.natives, common)
    rest = (mixed * ~gains).sum(1) / (found.usual * ~gains).sum(1).clip(1e-9)
    shares = mixed - rest.clip(max=1)[:, None] * found.usual
    return Chat(
        np.array(romans)[gains.nonzero()[0]],
        found.natives[gains],
        np.floor(999 * shares[gains]).astype(np.float32) / 1000,
        uses[gains].round().astype(np.uint16),
    )


def _talk(corpus: Corpus) -> dict[str, float]:
    """Word frequencies in chat: the mean of those in all text, in talk, and in typed sentences.

    A word's commonest spelling stands for its variants.
    """
    names = corpus.sources["text"]
    spoken = {x: weight for x in names for part, weight in TALK_SOURCES.items() if part in x}
    typed = native_counts(corpus.running_pairs)
    sources: list[Mapping[str, float]] = [corpus.frequencies, corpus.mixture(spoken), typed]
    totals = [(counts, total) for counts in sources if (total := sum(counts.values()))]
    words = sorted(corpus.frequencies, key=lambda word: -corpus.frequencies[word])
    commonest: dict[str, str] = {}
    talk: dict[str, float] = defaultdict(float)
    for word, key in zip(words, variant_keys(words), strict=True):
        mean = sum(counts.get(word, 0) / total for counts, total in totals) / len(totals)
        talk[commonest.setdefault(key, word)] += mean
    return dict(talk)


def _short_forms(talk: dict[str, float], labelled: LabelledWords) -> dict[str, dict[str, float]]:
    """By short form and word of `talk`: how frequent the pair would be."""
    short: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    typed: dict[str, Counter[str]] = defaultdict(Counter)
    for (roman, word), count in labelled.corpus.running_pairs.items():
        typed[word][roman] = count
    for word, scores in zip(talk, spellings(labelled.decoder.models, list(talk)), strict=True):
        hasty = talk[word] * SHORTENED * min(1, talk[word] / VERY_COMMON) ** 0.25
        total = np.logaddexp.reduce([-np.inf, *scores.values()])
        probs = {roman: math.exp(score - total) for roman, score in scores.items()}
        for roman, count in typed[word].items():
            probs[roman] = max(probs.get(roman, 0), count / (typed[word].total() + 10))
        for roman, p in probs.items():
            if p > USUAL_SPELLING and hasty * p > RAREST:
                for form, rate in shortenings(roman, word, RAREST / (hasty * p)).items():
                    short[form][word] += hasty * p * rate
    return dict(short)


def _candidates(
    romans: list[str],
    short: dict[str, dict[str, float]],
    talk: dict[str, float],
    labelled: LabelledWords,
    decoder: Decoder,
) -> _Candidates:
    models, (readings, records) = decoder.models, decoder.lattice(romans)
    table, (usual, hasty) = [], np.zeros((2, len(romans), CANDIDATES))
    for i, roman in enumerate(romans):
        first, meant = readings[i][:USUAL], short.get(roman, {})
        row = list(dict.fromkeys([*first, *sorted(meant, key=lambda word: -meant[word])]))
        table.append((row + [""] * CANDIDATES)[:CANDIDATES])
        usual[i, : len(first)] = np.exp(records["scores"][i, : len(first)])
        hasty[i] = [meant.get(word, 0) for word in table[-1]]
    natives = np.array(table)
    listed = labelled.corpus.frequencies
    written, spoken = (
        np.array([[counts.get(word, UNLISTED) for word in row] for row in table])
        for counts in (listed, listed | talk)
    )
    owners, slots = (usual > 1e-4).nonzero()
    letters = letter_numbers(natives[owners, slots].tolist(), models.alphabet)
    typed = np.zeros(usual.shape)
    typed[owners, slots] = np.exp(
        models.channel.likelihoods(letters, roman_letters(romans), owners)
    )
    pairs, rows = labelled.corpus.running_pairs, zip(romans, table, strict=True)
    known = np.array([[pairs[roman, word] for word in row] for roman, row in rows])
    is_known = (known > 0) & (typed > MISALIGNED)
    typed = np.maximum(typed, USUAL_SPELLING * is_known)
    total = (typed * written).sum(1, keepdims=True) + 1e-10
    in_chat = (total * usual * spoken / written + typed * spoken) / 2 + hasty
    standard = _standard(natives, written)
    plausible = (typed > PLAUSIBLE) | (hasty > 0) | is_known
    in_chat *= np.where(standard & plausible | (usual == usual.max(1, keepdims=True)), 1, 0.01)
    english = np.array([labelled.english.frequencies.get(roman, 0) for roman in romans])
    outside = np.maximum(total[:, 0], known.sum(1) / pairs.total()) + ENGLISH_WEIGHT * english
    # Typists also give a word's synonym, as पर for `pe`. Only haste explains a missing consonant.
    consonants = np.array([[len(_CONSONANT.findall(word)) for word in row] for row in table])
    is_respelling = (usual < WEIGHED) & (consonants <= consonants[:, :1])
    may_gain = standard & plausible & (is_respelling | (2 * hasty > in_chat))
    return _Candidates(natives, usual, in_chat + 1e-30, known, may_gain, outside)


def _standard(natives: Array, frequencies: Array) -> Array:
    """Which candidates are no variant of an earlier one, and no misspelling of any."""
    listed = variant_keys(natives.ravel().tolist())
    keys, oral = (
        np.unique(x, return_inverse=True)[1].reshape(natives.shape)
        for x in (listed, [_NASALS.sub("", key) for key in listed])
    )
    is_variant = np.tril(keys[:, :, None] == keys[:, None], -1)
    lengths = np.char.str_len(natives)
    is_rarer = MISSPELLED * frequencies[:, :, None] < frequencies[:, None]
    is_rarer &= lengths[:, :, None] < lengths[:, None]
    standard: Array = ~(is_variant | (oral[:, :, None] == oral[:, None]) & is_rarer).any(2)
    return standard


def _decipher(
    found: _Candidates, rows: Array, tokens: Tokens, weights: Array, decoder: Decoder
) -> tuple[Array, Array]:
    """By spelling and candidate: the pair's frequency in chat, and its expected count in the posts.

    `rows` has the spelling of each token with a weight.
    """
    models, positions = decoder.models, weights.nonzero()[0]
    ids = models.lexicon.word_ids(found.natives.ravel().tolist()).reshape(-1, CANDIDATES)[rows]
    lattice = decoder.lattice(tokens.words)
    path = lattice.readings["ids"][tokens.ids, decoder.choose(lattice, tokens.ids)]
    expected = found.frequencies.sum(1, keepdims=True)
    believed = PRIOR_USES * found.frequencies / expected + SENTENCE_WEIGHT * found.known
    probs = found.frequencies / expected
    for _ in range(ROUNDS):
        context = context_scores(tokens.ids, path, models.words, positions, ids)
        meant = softmax(np.log(probs[rows] + 1e-300) + decoder.tuning.context * context)
        path[positions] = ids[np.arange(len(ids)), meant.argmax(1)]
        uses = np.zeros(probs.shape)
        np.add.at(uses, rows, meant * weights[positions, None])
        probs = uses + believed
        probs /= probs.sum(1, keepdims=True)
    seen = (uses.sum(1, keepdims=True) + PRIOR_WORDS * expected) / (weights.sum() + PRIOR_WORDS)
    return seen * probs, uses
