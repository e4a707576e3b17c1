"""The options of a search."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypedDict, get_args

from lipisearch.errors import LipisearchError
from lipisearch.limits import MAX_GROUPS, MAX_K
from lipisearch.queries.synonyms import Synonyms
from lipisearch.retrieval.feedback import Feedback
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.settings import Settings

FACET_SIZE = 10
MAX_FACETS, MAX_FACET_SIZE = 100, 10_000
_DEFAULTS = Settings()
_CLASSES = {"settings": (Settings,), "synonyms": (Synonyms,), "feedback": get_args(Feedback)}


class ReadingOptions(TypedDict, total=False):
    """How a query is read."""

    plain: bool  # quotes, colons and minus signs mean nothing
    prefix: bool  # the last word may be unfinished
    translate: bool  # whether words are searched by their translations too, as they are by default
    synonyms: Synonyms | None
    settings: Settings | None


class MatchingOptions(ReadingOptions, total=False):
    """Which documents match a query."""

    encoder: bool  # whether the vectors of an index that has them are used, as they are by default
    filters: Iterable[str]  # each is `field:value` or `-field:value`
    among: Iterable[str] | None  # the ids of the documents to rank; each of them is a hit
    min_similarity: float | None  # the least `similarity` of a hit
    list_all: bool  # whether a blank query matches every document, or none
    scorer: Scorer | None  # by default, that of the index's preset
    align: (
        bool | None
    )  # without it the hits are the scorer's, however weak; by default as the preset
    feedback: Feedback | None


class SearchOptions(MatchingOptions, total=False):
    """All options of a search, with those that say how its hits are ordered and counted."""

    offset: int  # so many hits are skipped
    collapse: bool  # a hit's copies move into its `copies`
    sort: str | None  # a field, as in `year`, `-year` or `year:desc`
    boost: str | None  # a field with numbers, which lift a hit among others that are nearly as good
    facets: Iterable[str] | None  # the fields whose values are counted
    facet_size: int  # the most values of each


def check_options(k: int, options: Mapping[str, Any], known: Any) -> None:
    """Refuse a keyword that the class `known` lacks, and a value of a wrong type or size."""
    for name in options.keys() - known.__optional_keys__:
        likely = "".join(
            f"; try {x!r}" for x in get_close_matches(name, known.__optional_keys__, 1)
        )
        raise TypeError(f"unexpected keyword argument {name!r}{likely}")
    for name, classes in _CLASSES.items():
        if (given := options.get(name)) is not None and not isinstance(given, classes):
            expected = " or ".join(f"{x.__name__}(...)" for x in classes)
            raise TypeError(f"expected {expected}, not a {type(given).__name__}")
    if not 1 <= k <= MAX_K:
        raise LipisearchError(f"k must be at least 1 and at most {MAX_K:,}, not {k}")
    if options.get("collapse") and k > MAX_GROUPS:
        raise LipisearchError(f"with collapse, k is at most {MAX_GROUPS:,}, not {k:,}")
    for name, kind, low, high in (
        ("offset", Integral, 0, MAX_K),
        ("facet_size", Integral, 1, MAX_FACET_SIZE),
        ("min_similarity", Real, 0, 1),
    ):
        value: Any = options.get(name)
        is_number = isinstance(value, kind)
        if value is not None and not (is_number and low <= value <= high):
            wanted = f"a {'whole ' * (kind is Integral)}number from {low} to {high:,}"
            raise LipisearchError(f"{name} must be {wanted}, not {value!r}")


def settings_of(options: MatchingOptions) -> Settings:
    settings = given.checked() if (given := options.get("settings")) else _DEFAULTS
    if not options.get("encoder", True):
        settings = settings._replace(dense_weight=0.0)
    if options.get("translate", True):
        return settings
    return settings._replace(translation_weight=0.0, native_synonym_weight=0.0)
