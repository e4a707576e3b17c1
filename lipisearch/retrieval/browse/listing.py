"""One query's hits in the order that was asked for, and its matches."""

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.queries.syntax import Ids, Phrase, Query
from lipisearch.retrieval.browse import free_text
from lipisearch.retrieval.browse.boost import BOOST_PART, MAX_BOOST, boosted
from lipisearch.retrieval.browse.closeness import is_close
from lipisearch.retrieval.browse.filtered import FilteredMatches
from lipisearch.retrieval.browse.plan import Plan
from lipisearch.retrieval.browse.ranking import Ranking, hits_with
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.lazy import lazy
from lipisearch.retrieval.matches import Matching, Order
from lipisearch.text.tokens import WORD


class Listing:
    """Each thing is worked out when it is first needed, so a plain search pays only for hits."""

    def __init__(self, plan: Plan, typed: Query) -> None:
        self._plan, self._typed, self._settings = plan, typed, plan.retriever.settings
        has_filters = plan.filters.required or plan.filters.excluded
        self._query = typed.with_filters(plan.filters, typed.prefix) if has_filters else typed
        self._has_words, self.notes = bool(WORD.search(typed.text)), typed.notes
        self.ranking = Ranking(plan.retriever, self._query)

    @lazy
    def is_free(self) -> bool:
        """Whether the query has words outside its phrases."""
        return any(free_text.free_words(self._query))

    @lazy
    def unfiltered(self) -> Ranking:
        """The hits that decide what a match is. A click on a facet must not change them."""
        required, excluded = (
            tuple(x for x in some if isinstance(x, Phrase))
            for some in (self._query.required, self._query.excluded)
        )
        query = self._query._replace(required=required, excluded=excluded)
        return self.ranking if query == self._query else Ranking(self._plan.retriever, query)

    @lazy
    def found(self) -> FilteredMatches:
        plan = self._plan
        return FilteredMatches(plan.retriever.index, self._typed, plan.filters, self._matching())

    def _matching(self) -> Matching:
        query, retriever = self._query, self._plan.retriever
        if not self._has_words:
            return Matching() if query.matches_all or self._lists_all else free_text.NOTHING
        if self._plan.min_similarity:
            ids = (hit.id for x in (self.unfiltered, self.ranking) for hit in self._similar_in(x))
            return (self._by_names or free_text.NOTHING)._replace(ids=tuple(dict.fromkeys(ids)))
        is_given = any(isinstance(x, Ids) for x in query.required)
        if is_given or not self.is_free:
            return Matching()
        if retriever.align and PRESETS[retriever.index.preset].has_word_terms:
            return free_text.by_words(query, self.unfiltered, self._settings)
        if query.matches_all:
            return Matching()
        best = self.unfiltered.first(1)
        return free_text.by_any_term(best[0]) if best else free_text.NOTHING

    @property
    def _lists_all(self) -> bool:
        return self._plan.list_all and not self._query.text.strip()

    @property
    def is_sorted(self) -> bool:
        """Whether the hits are the matches in some order, and not a ranking."""
        if self._has_words:
            return self._plan.order is not None
        is_listed = self._lists_all and not self._query.matches_all
        return bool(self._plan.order or self._plan.boost or is_listed)

    def hits(self, start: int, end: int) -> list[Hit]:
        """A stretch of the hits, before their copies are grouped."""
        plan = self._plan
        if self.is_sorted:
            ids = self.found.matches.first(end, plan.order or self._by_boost)
            known = self.unfiltered.aligned(free_text.MOST_CLOSE) if self.is_free else []
            return hits_with(plan.retriever, self._query, ids[start:], known)
        if not (self._has_words and (plan.boost or plan.min_similarity)):
            return self.ranking.first(end)[start:]
        return self._reranked(end)[start:end]

    @property
    def _by_boost(self) -> Order | None:
        return Order(self._plan.boost, descending=True) if self._plan.boost else None

    def _reranked(self, k: int) -> list[Hit]:
        plan, depth = self._plan, self._settings.depth
        hits = self._similar_in(self.ranking) if plan.min_similarity else self.ranking.first(depth)
        top = max((hit.score for hit in hits), default=0)
        if plan.boost:
            hits = boosted(hits, plan.retriever.index.fields, plan.boost, k)
        if not plan.min_similarity:
            hits = hits + self.ranking.first(k)[depth:]
        if not (hits and self._by_names):
            return hits
        # Thousands may have a name, and all match equally, so those that rank are an arbitrary few.
        ids = self.found.having(self._by_names).first(k, self._by_boost)
        if not plan.boost:
            ranked = {hit.id for hit in hits}
            return hits + hits_with(
                plan.retriever, self._query, [x for x in ids if x not in ranked]
            )
        named = hits_with(plan.retriever, self._query, ids, self.ranking.aligned(depth))
        parts, listed = {"names": top, BOOST_PART: MAX_BOOST * top}, set(ids)
        return [x.with_parts(x.parts | parts) for x in named] + [
            x for x in hits if x.id not in listed
        ]

    @lazy
    def _by_names(self) -> Matching | None:
        best = self.unfiltered.first(1)
        is_enough = best and best[0].similarity >= self._plan.min_similarity
        return free_text.by_names(best[0]) if is_enough else None

    def _similar_in(self, ranking: Ranking) -> list[Hit]:
        least = self._plan.min_similarity
        return [hit for hit in ranking.first(self._settings.depth) if hit.similarity >= least]

    @property
    def is_crowded(self) -> bool:
        """Whether so many of the aligned hits reach `min_similarity` that later ones may too."""
        if not (self._has_words and self._plan.min_similarity) or self._by_names:
            return False
        depth = self._settings.depth
        has_more = len(self.ranking.first(depth + 1)) > depth
        return has_more and 2 * len(self._similar_in(self.ranking)) >= depth

    @property
    def has_phrases(self) -> bool:
        return any(isinstance(x, Phrase) for x, _ in self._query.conditions())

    @lazy
    def is_close(self) -> bool:
        if not self.is_free:
            return bool(self.hits(0, 1))
        best, retriever = self.ranking.first(1), self._plan.retriever
        return bool(best) and (not retriever.align or is_close(best[0], self._query, retriever))
