"""Extra terms for a query whose last word is still being typed.

Once that word has three folded letters, prefix terms find it. To find it sooner, the commonest
words that start with it are searched too.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lipisearch.derom.decode.expansions import load_native_table
from lipisearch.derom.decode.precomputed import load_common_decoder
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.readings import is_likely
from lipisearch.indexer.analysis.terms import GRAM_FOLD, PREFIX, PREFIX_SIZE, fold, packed_terms
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged, starts_of
from lipisearch.queries.weights import WeightedTerms, with_terms
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.tokens import WORD

_READINGS = 2
_FOLDED = np.trim_zeros(np.unique(GRAM_FOLD))


def with_completions(
    terms: WeightedTerms,
    texts: Sequence[str],
    letters: Ragged,
    rows: Array,
    languages: Array,
    settings: Settings,
) -> WeightedTerms:
    """Each query's terms, and the completions of its last word that are not among them."""
    all_terms, fallbacks = [], []
    for query, (text, probabilities) in enumerate(zip(texts, languages.tolist(), strict=True)):
        word, values = WORD.findall(text)[-1], []
        for lang in np.flatnonzero(probabilities).tolist():
            words = completions(word, lang, settings.completions)
            added = np.append(words, _longer_prefixes(letters.row(rows[query, lang])))
            values.append(added)
            fallbacks.append(np.full(len(added), -probabilities[lang] * settings.completion_weight))
        all_terms.append(np.concatenate(values))
    rows_added = Ragged(np.concatenate(all_terms), starts_of(all_terms))
    return with_terms(terms, rows_added, np.concatenate(fallbacks))


@lru_cache(4096)
def completions(word: str, lang: int, count: int) -> Array:
    """The sound terms of the commonest words of a language that start with `word`."""
    code, roman = list(LANGUAGES)[lang], plain_roman(word)
    if not roman and not LANGUAGES[code].writes(word):
        return np.zeros(0, np.int64)
    decoder = load_common_decoder(code)
    table = decoder.table if roman else load_native_table(code)
    words, ids = table.starting(roman or plain_native(word))
    _, distinct = np.unique(np.where(ids > 0, ids, -1 - np.arange(len(ids))), return_index=True)
    best = distinct[decoder.rarities(ids[distinct]).argsort(kind="stable")[:count]]
    tokens = tokenize([b"\n".join(words[i] for i in best).decode()])
    analysis = read_in(tokens, [lang], _READINGS).analysis
    likely = analysis.readings[is_likely(analysis)]
    return np.trim_zeros(np.unique(analysis.spoken[likely, 0]))


def _longer_prefixes(letters: Array) -> Array:
    """If a query is one folded letter short of a prefix term, all that one more could make."""
    folded = np.empty(len(letters), np.uint8)
    if fold(letters, GRAM_FOLD, folded) != PREFIX_SIZE - 1:
        return np.zeros(0, np.int64)
    known = np.tile(folded[: PREFIX_SIZE - 1], (len(_FOLDED), 1))
    return packed_terms(np.column_stack([known, _FOLDED]), PREFIX)
