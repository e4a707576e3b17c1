"""From queries to pages of results, with their facets and totals."""

from functools import partial

from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.garbage import collecting_rarely
from lipisearch.limits import MAX_GROUPED, MAX_GROUPS, MAX_K
from lipisearch.queries.syntax import Query
from lipisearch.retrieval.browse.collapse import collapsed, first_depth
from lipisearch.retrieval.browse.facets import facets_of
from lipisearch.retrieval.browse.free_text import MOST_CLOSE
from lipisearch.retrieval.browse.listing import Listing
from lipisearch.retrieval.browse.plan import Plan
from lipisearch.retrieval.browse.ranking import Ranking
from lipisearch.retrieval.browse.results import Results
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.lazy import lazy


@collecting_rarely()
def pages_of(
    plan: Plan, queries: list[Query], offset: int, k: int, facet_size: int
) -> list[Results]:
    """For each query, its `k` hits after the first `offset`."""
    listings = [Listing(plan, query) for query in queries]
    rankings, depth = [x.ranking for x in listings if not x.is_sorted], _depth(plan, offset + k)
    Ranking.fetch(plan.retriever, rankings, depth)
    if plan.order or plan.facets or plan.boost:
        # In one batch with the others, these would start threads even for a single query.
        others = (x for x in listings if x.is_sorted or x.unfiltered is not x.ranking)
        depth = depth if plan.min_similarity else MOST_CLOSE
        Ranking.fetch(plan.retriever, [x.unfiltered for x in others if x.is_free], depth)
    results = []
    for listing in listings:
        checkpoint()
        page = _Page(plan, listing, offset, offset + k)
        facets = facets_of(listing.found, plan.facets, facet_size) if plan.facets else {}
        results.append(Results(page.hits, facets, page))
    return results


def _depth(plan: Plan, end: int) -> int:
    """How many ranked hits a page that ends here is likely to need."""
    if plan.order:
        return plan.retriever.settings.depth + 1 if plan.min_similarity else MOST_CLOSE
    depth = first_depth(min(end, MAX_GROUPS)) if plan.collapse else min(end, MAX_K)
    if plan.boost or plan.min_similarity:
        return max(depth, plan.retriever.settings.depth) + 1
    return max(depth + 1, MOST_CLOSE) if plan.facets else depth


class _Page:
    """The `Source` of one page's results."""

    def __init__(self, plan: Plan, listing: Listing, start: int, end: int) -> None:
        self._plan, self._listing = plan, listing
        self._limit = MAX_GROUPS if plan.collapse else MAX_K
        self._start, self._end = min(start, self._limit), min(end, self._limit)
        self._has_more, self._is_cut_off = False, False
        self.hits = self._groups() if plan.collapse else listing.hits(self._start, self._end)

    def _groups(self) -> list[Hit]:
        first = partial(self._listing.hits, 0)
        groups, self._has_more, self._is_cut_off = collapsed(first, self._end)
        return groups[self._start :]

    @lazy
    def _goes_on(self) -> bool:
        """Whether there are hits past this page, even if a limit keeps them out of reach."""
        if self._plan.collapse or len(self.hits) < self._end - self._start:
            return self._has_more
        if self._listing.is_sorted:
            return self.total > self._end
        return bool(self._listing.hits(self._end, self._end + 1))

    @property
    def has_more(self) -> bool:
        return self._end < self._limit and self._goes_on

    @property
    def stopped_short(self) -> str | None:
        if self.has_more:
            return None
        if self._goes_on:
            what = "groups of copies" if self._plan.collapse else "hits"
            return f"Only the first {self._limit:,} {what} are listed. A filter narrows the search."
        if self._is_cut_off:
            return f"Only the first {MAX_GROUPED:,} hits are grouped. A filter narrows the search."
        if self._listing.is_crowded:
            return (
                f"Only the best {self._plan.retriever.settings.depth:,} hits were tested for "
                "min_similarity. The setting depth raises that number."
            )
        if self._listing.has_phrases and not self._listing.found.matches.is_exact:
            return "Too many documents had to be checked for the phrase, so some may be missing."
        return None

    @property
    def total(self) -> int:
        return self._listing.found.matches.total

    @property
    def total_is_exact(self) -> bool:
        return self._listing.found.matches.is_exact and not self._listing.is_crowded

    @property
    def is_close(self) -> bool:
        return self._listing.is_close

    @property
    def notes(self) -> list[str]:
        return list(self._listing.notes)

    def are_matches(self, ids: list[str]) -> list[bool]:
        return self._listing.found.matches.among(ids) if ids else []
