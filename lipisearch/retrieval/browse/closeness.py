"""Whether a query's best hit matches it closely, or is only the least bad.

A line or a name is found if the hit is similar to nearly all of it. A question is similar to
nothing, and is taken to be answered if the hit has some of its words that few documents have.
`python -m benchmarks.closeness` measures both, with the wanted documents present and removed.
"""

import math

import numpy as np

from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.queries.languages import choice_of
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.browse import best_hit
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.searchable import Searchable
from lipisearch.retrieval.searcher import Retriever
from lipisearch.text.tokens import WORD

CLOSE_SIMILARITY = 0.8
LEFT_OUT_COST = 0.6
"""The similarity loses this, times the fraction of the query's letters that the hit leaves out.
Ranking forgives such words, but they may well be the rest of a line that is not there. Words that
look English are free, since those tend to say what is wanted, as `lyrics` does."""
LEFT_OUT_COST_OF_NAMES = 0.25
"""The same beside names alone, or beside a whole title that is at least half of the query."""
CLOSE_IN_TRANSLATION = 0.7
"""An answer lacks some words of its question, such as `how many`."""
KEYWORDS = 2
"""So few words need not be a line, so it is enough that the hit has them all."""
QUESTION_WORDS = 5
"""A shorter query is taken for a topic only if the hit has all its words."""
RARE_NATS, WORD_NATS, TELLING_NATS = 3.3, 2.0, 2.7
"""A word tells as much as its idf exceeds the first, up to the second. Together the words must
reach the third, so one is never enough."""
_WHOLE_TITLE = 0.95
_ENGLISH_NATS = -0.2
"""A word looks English if its evidence for that is at most this far below that for any language."""


def is_close(best: Hit, query: Query, retriever: Retriever) -> bool:
    words = WORD.findall(query.text)
    is_aligned = len(best_hit.aligned_words(best)) == len(words)
    if is_aligned and max(best.source.candidates[0]["similarities"].tolist()) >= CLOSE_SIMILARITY:
        return True  # the commonest case, in which nothing has to be looked up
    if best.nearness.is_close or best.translated_similarity >= CLOSE_IN_TRANSLATION:
        return True
    langs = choice_of(retriever.index.lang_counts).codes
    if best.similarity >= CLOSE_SIMILARITY and _strictly(best, words, langs) >= CLOSE_SIMILARITY:
        return True
    held = best_hit.terms_held(best, best_hit.word_terms(best, query, retriever.settings))
    named = best_hit.named_words(best, best_hit.names_of(best))
    if len(named.union(held)) == len(words) <= KEYWORDS:
        return True
    is_topical = len(words) >= QUESTION_WORDS or len(held) == len(words)
    return is_topical and _telling(held, retriever.index) >= TELLING_NATS


def _strictly(best: Hit, words: list[str], langs: tuple[str, ...]) -> float:
    """The hit's similarity, less the cost of the words that it leaves out."""
    aligned = best_hit.aligned_words(best)
    explained = aligned | best_hit.named_words(best, best_hit.names_of(best))
    if not (others := [word for i, word in enumerate(words) if i not in explained]):
        return best.similarity
    scores = tokenize(others, langs).scores
    is_indic = scores[:, -1] - scores[:, :-1].max(1) < _ENGLISH_NATS
    fraction = float(is_indic @ np.array(list(map(len, others)))) / sum(map(len, words))
    is_title = best.source.candidates[0]["title_coverage"] >= _WHOLE_TITLE and fraction <= 0.5
    cost = LEFT_OUT_COST if aligned and not is_title else LEFT_OUT_COST_OF_NAMES
    return best.similarity - cost * fraction


def _telling(held: dict[int, list[int]], index: Searchable) -> float:
    """How much some words tell a hit from other documents, in nats, given its terms for each."""
    terms = sorted({term for some in held.values() for term in some})
    counts = index.term_statistics(np.array(terms, np.int64))[0].tolist() if terms else []
    df, most = dict(zip(terms, counts, strict=True)), math.log(index.doc_count)
    rare = min(RARE_NATS, most - WORD_NATS)  # in a small index, no word has a high idf
    distinct = {frozenset(some) for some in held.values()}
    idfs = (most - math.log(max(1, *map(df.__getitem__, some))) for some in distinct)
    return sum(min(max(idf - rare, 0), WORD_NATS) for idf in idfs)
