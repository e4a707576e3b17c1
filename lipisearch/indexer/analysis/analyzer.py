"""The analyzer, which turns documents and queries alike into canonical letters and terms.

To *read* a text is to find the native words that its words may stand for in one language. Each
such word is a *reading*: in Hindi, `kal` has the readings `कल` and `काल`.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from lipisearch.derom.decode.expansions import load_expansions
from lipisearch.derom.decode.lattice import MARGIN
from lipisearch.derom.decode.precomputed import load_common_decoder
from lipisearch.derom.fingerprints import digest_of, language_fingerprint, shared_fingerprint
from lipisearch.derom.langid.detector import trained_languages
from lipisearch.derom.ngrams import LOG_UNIT
from lipisearch.derom.translit.transliterator import MAX_NBEST
from lipisearch.errors import LipisearchError, many
from lipisearch.indexer.analysis import terms
from lipisearch.indexer.analysis.document_languages import languages_of
from lipisearch.indexer.analysis.presets import DEFAULT, PRESETS
from lipisearch.indexer.analysis.readings import Analysis, best_letters
from lipisearch.indexer.analysis.tokenized import Texts, tokenize
from lipisearch.kernels.batch_cache import BatchCache, packed, unpacked
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.threads import in_batches
from lipisearch.text.languages import LANGUAGES, language
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import Tokens

VERSION = 7
"""Raise this when a change to the code alters the letters, terms or passages of any text."""
_PAIR = np.dtype("V16")


class Reading(NamedTuple):
    analysis: Analysis
    natives: list[str]
    """Each of the analysis's forms, written in native script."""


@cache
def _form_cache(lang: str) -> BatchCache[tuple[bytes, bytes]]:
    return BatchCache(partial(_spoken_forms, lang))


def _spoken_forms(lang: str, natives: list[str]) -> list[tuple[bytes, bytes]]:
    """Each native word's canonical letters, and its sound and stem terms as bytes."""
    letters, spoken = terms.spoken_forms(natives, lang)
    return list(zip(letters, packed(spoken.view(_PAIR).ravel()), strict=True))


@kernel
def _words(
    tokens: tuple[Array, Array, Array],
    choices: Array,
    readings: Array,
    marginals: Array,
    width: int,
    first_form: int,
) -> tuple[tuple[Array, ...], Array]:
    """Keep up to `width` readings of each word: the decoder's choice, then the likeliest others.

    `tokens` holds the word ids, where each text starts, and each distinct word's written terms.
    The first result is each text's number of words, followed by `Analysis`'s per-word arrays. The
    second says which distinct word, and which of its readings, each new form is.
    """
    (ids, starts, written), count = tokens, 0
    for word in ids:
        count += word != 0
    counts, terms = np.zeros(len(starts) - 1, np.int64), np.empty((count, 2), np.int64)
    line_starts, rarities = np.empty(count, np.bool_), np.empty(count)
    options, costs = np.full((count, width), -1), np.zeros((count, width), np.float32)
    numbers, size, w = np.full((len(readings), MAX_NBEST), -1, np.int32), 0, 0
    forms = np.empty((min(numbers.size, options.size), 2), np.int64)
    for text in range(len(counts)):
        for t in range(starts[text], starts[text + 1]):
            word, r, taken = ids[t], choices[t], 0
            if word == 0:
                continue
            here, known = readings[word], readings[word].ids[r]
            terms[w, 0], terms[w, 1] = written[word, 0], written[word, 1]
            line_starts[w] = t == 0 or ids[t - 1] == 0
            rarities[w] = -LOG_UNIT * marginals[known] if known else np.inf
            for rank in range(width):
                r = _likeliest(here, taken) if rank else r
                cost = max(here.scores[choices[t]] - here.scores[r], 0)
                if r < 0 or cost > MARGIN:
                    break
                if numbers[word, r] < 0:
                    numbers[word, r], forms[size, 0], forms[size, 1] = size, word, r
                    size += 1
                options[w, rank], costs[w, rank] = first_form + numbers[word, r], cost
                taken |= 1 << r
            counts[text], w = counts[text] + 1, w + 1
    return (counts, terms, line_starts, rarities, options, costs), forms[:size]


@inline
def _likeliest(word: np.void, taken: int) -> int:
    """The likeliest reading whose bit is not set in `taken`, or -1 if none is left."""
    best = -1
    for r in range(word["count"]):
        if not taken >> r & 1 and (best < 0 or word["scores"][r] > word["scores"][best]):
            best = r
    return best


def read(texts: Texts, wanted: Array, width: int = 1, expand: bool = False) -> Reading:
    """Read texts in the languages that `wanted`, a mask by (text, language), marks for them.

    Each word keeps up to `width` readings. With `expand` these are its query expansions, and
    otherwise the candidates that the decoder chose among.
    """
    natives: list[str] = []
    forms: list[tuple[bytes, bytes]] = []
    parts = []
    for column, (code, count) in enumerate(zip(LANGUAGES, wanted.sum(0).tolist(), strict=True)):
        if count == len(wanted):
            parts.append(_read(texts.tokens, texts.written, code, width, expand, natives))
        elif count:
            tokens, used = texts.tokens.select(wanted[:, column])
            parts.append(_read(tokens, texts.written[used], code, width, expand, natives))
        if count:
            forms += _form_cache(code)(natives[len(forms) :])
    counts, *by_word = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
    langs, text_ids = wanted.T.nonzero()
    starts = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=starts[1:])
    letters, spoken = Ragged.of_bytes([x for x, _ in forms]), unpacked([x for _, x in forms], _PAIR)
    fields = text_ids.copy(), langs.copy(), starts, *by_word, letters
    return Reading(Analysis._make((*fields, spoken.view(np.int64).reshape(-1, 2))), natives)


def _read(
    tokens: Tokens, written: Array, lang: str, width: int, expand: bool, natives: list[str]
) -> tuple[Array, ...]:
    """Read texts in one language, and append the new forms to `natives`."""
    decoder = load_common_decoder(lang)
    source = load_expansions(lang) if expand else decoder
    spelled, readings = lattice = source.lattice(tokens.words)
    if all(map(script_of, tokens.words[1:])):  # a native word leaves the decoder no choice
        choices = np.zeros(len(tokens.ids), np.int64)
    else:
        choices = decoder.choose(decoder.lattice(tokens.words) if expand else lattice, tokens.ids)
    words, marginals = (tokens.ids, tokens.starts, written), decoder.models.words.ngrams.marginals
    columns, forms = _words(words, choices, readings, marginals, width, len(natives))
    natives += [spelled[word][r] for word, r in zip(*forms.T.tolist(), strict=True)]
    return columns


def read_in(texts: Texts, langs: Iterable[int], width: int = 1) -> Reading:
    """Read every text in each of `langs`, which are indexes into `LANGUAGES`."""
    wanted = np.zeros((len(texts.scripts), len(LANGUAGES)), bool)
    wanted[:, list(langs)] = True
    return read(texts, wanted, width)


def read_each(texts: Texts, langs: Sequence[str | None]) -> Reading:
    """Read each text in the language with its code, or in its likeliest one if that is None."""
    chosen = languages_of(texts, langs)
    return read(texts, chosen[:, None] == np.arange(len(LANGUAGES)))


class Analyzer:
    """Turns texts into the terms of a preset.

    Every Roman word is read as an Indic word, and by default keeps its spelling as a term as well.
    So English needs no label: `doctor` finds both `doctor` and `डॉक्टर`. The result for a text never
    depends on the other texts or on an index.
    """

    def __init__(self, preset: str = DEFAULT, lang: str | None = None) -> None:
        """Without `lang`, calling it or `many` detects each text's language."""
        if preset not in PRESETS:
            names = ", ".join(PRESETS)
            raise LipisearchError(f"unknown preset {preset!r}; choose one of {names}")
        self.preset, self.lang = preset, lang and language(lang).code

    def __call__(self, text: str) -> list[str]:
        """The terms of a document or a query, as strings of digits, for any other engine."""
        return self.tokens([text], [self.lang])[0]

    def many(self, texts: Iterable[str]) -> list[list[str]]:
        """The terms of each text. This is faster than analyzing them one by one."""
        return list(in_batches(lambda x: self.tokens(x, [self.lang] * len(x)), many(texts)))

    def tokens(self, texts: list[str], langs: Sequence[str | None]) -> list[list[str]]:
        """The terms of each text in one batch, given each text's language or None."""
        reading = read_each(tokenize(texts, trained_languages()), langs)
        found = PRESETS[self.preset].terms(*reading)
        return [terms.as_tokens(found.row(row)) for row in reading.analysis.texts.argsort()]

    def fingerprint(self) -> str:
        """A digest of what decides a text's letters and terms, whichever language it is in."""
        folds = terms.GRAM_GROUPS, terms.SKELETON_GROUPS, terms.SOUND_GROUPS
        return digest_of([VERSION, self.preset, folds, shared_fingerprint()])

    def letters_and_terms(self, reading: Reading, title_words: Array) -> tuple[Ragged, Ragged]:
        """Each row's canonical letters and terms. Its first `title_words` words are a title."""
        letters = best_letters(reading.analysis)
        return letters, PRESETS[self.preset].make_terms(*reading, letters, title_words)


def check_installed(codes: Iterable[str]) -> None:
    """Refuse stored documents that were read in a language which is not installed."""
    if missing := sorted(set(codes) - LANGUAGES.keys()):
        raise LipisearchError(
            f"the index has documents in the language {missing[0][:20]!r}, which is not installed. "
            "Install it, or have them read in another with `lipisearch reindex --lang auto`"
        )


def language_fingerprints(codes: Collection[str]) -> dict[str, str]:
    """A digest of the rules and models of each of these languages. No other language is read."""
    check_installed(codes)
    return {code: language_fingerprint(code) for code in sorted(codes)}
