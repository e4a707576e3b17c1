"""nDCG@10 of the default search with each of its parts turned off, and with each option on."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import encoder, translation
from benchmarks.query_sets import MEASURE, QuerySet, Topics, build, load
from benchmarks.question_sets import build_parallel, question_sets
from benchmarks.report import print_table
from lipisearch import RM3, Bo1, Index, Settings
from lipisearch.eval.comparison import compared
from lipisearch.eval.measures import Evaluation

SONGS = [
    QuerySet("hi-songs", "roman-to-native"),
    QuerySet("bn-songs", "poem-titles"),
    *(QuerySet("hi-catalogue", name) for name in ("line-and-name", "line-and-wish", "names")),
]
QUESTIONS = {
    "hi-qa": ("questions", "hinglish", "hinglish, wrapped", "english"),
    "ntrex-bn": ("bn-mixed",),
    "ntrex-en": ("hi",),
}
"""The names, by collection, of those `question_sets` that the table has."""
WITH_ENCODER, ENCODED = "with an encoder (MiniLM)", "hi-qa"
"""This row needs the `dense` extra. It is empty for the other collections, which take too long to
encode; `benchmarks.encoder` says what an encoder can change in them."""


class Variant(NamedTuple):
    options: Mapping[str, Any] = {}
    """Those of a search."""
    context: Callable[[], AbstractContextManager[None]] = nullcontext
    """It is entered for the searches, and turns off a part that has no setting."""

    def search(self, sets: list[Topics], indexes: Mapping[str, Index]) -> list[Evaluation]:
        with self.context():
            return [topics.search(indexes[topics.collection], **self.options) for topics in sets]


def _with(**settings: Any) -> Variant:
    return Variant({"settings": Settings(**settings)})


VARIANTS = {
    "default": Variant(),
    "no names": _with(name_weight=0),
    "no spare words": _with(max_spare_words=0),
    "no translations": _with(translation_weight=0),
    **{name: Variant(context=context) for name, context in translation.PARTS.items()},
    "no native synonyms": _with(native_synonym_weight=0),
    "no topic weights": _with(topic_power=0),
    "with RM3": Variant({"feedback": RM3()}),
    "with Bo1": Variant({"feedback": Bo1()}),
}


def _column(results: dict[str, Evaluation]) -> list[str]:
    """The default's mean, and then each variant's difference from it, starred if significant."""
    default, *others = (figures[MEASURE] for figures in compared(results).figures.values())
    differences = (f"{round(x.difference, 3) + 0:+.3f}" + "*" * bool(x.mark) for x in others)
    return [f"{default.mean:.3f}", *differences]


def main(data: Path, split: str, scratch: Path) -> None:
    sets = [load(data, query_set, split) for query_set in SONGS]
    sets += [x for x in question_sets(data, split) if x.name in QUESTIONS.get(x.collection, ())]
    indexes = build_parallel(data, scratch)
    indexes |= build(data, [x for x in sets if x.collection not in indexes], scratch)
    rows = [variant.search(sets, indexes) for variant in VARIANTS.values()]
    results = [dict(zip(VARIANTS, x, strict=True)) for x in zip(*rows, strict=True)]
    if find_spec("sentence_transformers"):
        index = encoder.encoded(data, ENCODED, scratch, encoder.MINILM)
        for topics, column in zip(sets, results, strict=True):
            if topics.collection == ENCODED:
                column[WITH_ENCODER] = topics.search(index)
    header = MEASURE, *(f"{topics.collection} {topics.name}" for topics in sets)
    print_table(header, zip_longest([*VARIANTS, WITH_ENCODER], *map(_column, results)))
