"""What translation and the weighing of a question's words add to nDCG@10, and what they cost."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.query_sets import MEASURE, K, QuerySet, Topics, build, load
from benchmarks.question_sets import build_parallel, parallel_sets, question_sets
from benchmarks.report import print_table
from benchmarks.speed.timing import apart, cores
from lipisearch import Index, Settings
from lipisearch.derom.translations import Translation, TranslationTable
from lipisearch.queries.translation.entries import Entries, load_entries
from lipisearch.text.languages import LANGUAGES

OFF = Settings(translation_weight=0, native_synonym_weight=0, topic_power=0)
VARIANTS = {
    "default": Settings(),
    "all off": OFF,
    "no translations": Settings(translation_weight=0),
    "no native synonyms": Settings(native_synonym_weight=0),
    "no topic weights": Settings(topic_power=0),
}
TIMED = [
    QuerySet("hi-songs", "roman-to-native"),
    QuerySet("hi-songs", "native-to-roman"),
    QuerySet("bn-songs", "song-titles"),
    *(QuerySet("hi-qa", name) for name in ("questions", "hinglish", "english")),
]
_REPEATS, _WARM_UP, _MOST_QUERIES = 3, 20, 200


@contextmanager
def _replaced(owner: type, name: str, function: Callable[..., Any]) -> Iterator[None]:
    load_entries.cache_clear()
    try:
        with patch.object(owner, name, function):
            yield
    finally:
        load_entries.cache_clear()


def _keeping(
    keep: Callable[[list[Translation]], list[Translation]],
) -> AbstractContextManager[None]:
    """Keep only some of each word's alternatives."""
    entries = Entries._entries

    def fewer(self: Entries, words: list[str], rows: list[list[Translation]], usage: Any) -> Any:
        kept = [keep(row) if x else [] for x, row in zip(words, rows, strict=True)]
        return entries(self, words, kept, usage)

    return _replaced(Entries, "_entries", fewer)


PARTS: dict[str, Callable[[], AbstractContextManager[None]]] = {
    "no number words": lambda: _keeping(lambda row: [x for x in row if not x[0].isdecimal()]),
    "no unlisted inflections": lambda: _replaced(TranslationTable, "_inflection", lambda *_: -1),
    "only the best translation": lambda: _keeping(lambda row: row[:1]),
}
"""Each turns one finer part off while it is entered."""


def _is_measured(column: str, topics: Topics) -> bool:
    """Pleas are there to test topic weights, and the finer parts are tested on bare questions."""
    if topics.name.endswith("wrapped"):
        return column in ("default", "no topic weights")
    return topics.collection == "hi-qa" or column in ("default", "all off")


def accuracy(data: Path, split: str, scratch: Path, only_default: bool) -> None:
    sets = question_sets(data, split)
    indexes = build_parallel(data, scratch) | build(data, sets[:1], scratch)

    def score(topics: Topics, settings: Settings) -> str:
        return f"{topics.search(indexes[topics.collection], settings=settings).means[MEASURE]:.3f}"

    def column(name: str, settings: Settings) -> list[str]:
        return [score(x, settings) if _is_measured(name, x) else "" for x in sets]

    variants = list(VARIANTS.items())[: 1 if only_default else None]
    columns = {name: column(name, settings) for name, settings in variants}
    for name, without in () if only_default else PARTS.items():
        with without():
            columns[name] = column(name, Settings())
    names = [f"{topics.collection}: {topics.name}" for topics in sets]
    print_table((MEASURE, *columns), zip(names, *columns.values(), strict=True))


def languages(data: Path, split: str, scratch: Path, langs: list[str]) -> None:
    """Each language's queries across languages, without translation and with it."""
    indexes, rows = build_parallel(data, scratch, langs), []
    for lang in langs:
        _, *sets = parallel_sets(data, lang, split)
        runs = (
            [x.search(indexes[x.collection], settings=y) for y in (OFF, Settings())] for x in sets
        )
        rows.append([lang, *(" / ".join(f"{x.means[MEASURE]:.3f}" for x in two) for two in runs)])
    kinds = "mixed", "English", "native, to English", "Roman, to English"
    print_table((f"{MEASURE}, off / on", *kinds), rows)


def _seconds(path: Path, topics: Topics, settings: Settings) -> list[float]:
    """Processor time for the queries when their words are new; then in a batch, and singly."""
    index, queries = Index(path), list(topics.queries.values())[:_MOST_QUERIES]

    def seconds(batches: list[list[str]]) -> float:
        start = time.process_time()
        for batch in batches:
            index.search_many(batch, K, plain=True, settings=settings)
        return time.process_time() - start

    seconds([queries[:_WARM_UP], ["what is the population of this city in the year 2"]])
    runs = [queries], [[query] for query in queries]
    return [
        seconds([queries[_WARM_UP:]]),
        *(min(seconds(x) for _ in range(_REPEATS)) for x in runs),
    ]


def speed(data: Path, split: str, scratch: Path) -> None:
    sets, rows = [load(data, query_set, split) for query_set in TIMED], []
    indexes = build(data, sets, scratch)
    for topics in sets:
        with cores(1):
            path = Path(indexes[topics.collection].path)
            off, on = (apart(_seconds, path, topics, x) for x in (OFF, Settings()))
        ratios = (f"{a / b:.2f}" for a, b in zip(on, off, strict=True))
        rows.append((f"{topics.collection}: {topics.name}", *ratios))
    print_table(("Time, over that with all off", "new words", "in a batch", "singly"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.translation", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only", choices=("default", "accuracy", "languages", "speed"))
    parser.add_argument("--lang", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--indexes", type=Path, help="keep the indexes here, and reuse them")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = args.indexes or Path(temporary)
        if args.only in (None, "default", "accuracy"):
            accuracy(args.data, args.split, scratch, args.only == "default")
        if args.only in (None, "languages"):
            languages(args.data, args.split, scratch, args.lang)
        if args.only in (None, "speed"):
            speed(args.data, args.split, scratch)


if __name__ == "__main__":
    main()
