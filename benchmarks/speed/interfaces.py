"""Each way in which users search, delete and convert text, and each kind of query."""

import compileall
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import lipisearch
from benchmarks.catalogue import FACETS
from benchmarks.query_sets import QUERY_SETS, QuerySet, build, documents_path, load
from benchmarks.report import Figure, print_table
from benchmarks.speed import timing
from benchmarks.speed.engines import WARM_UP
from lipisearch import DFR, Index, index_files
from lipisearch.formats.textfile import read_lines
from lipisearch.indexer.readers import read_documents

COLLECTIONS = {"hi": "hi-songs", "bn": "bn-songs"}
DEPENDENCIES = (
    "cramjam, filelock, numba, numpy, onnxruntime, pydantic.type_adapter, pydantic.types, regex, "
    "rich.console, Stemmer, typer, xxhash"
)
"""What a `search` imports. Typer loads pydantic when it reads the arguments."""
SAMPLE, STARTS, DELETIONS = 300, 9, 9
PARAGRAPH_WORDS = 80
REPEATS = 20
"""Of Dakshina's sentences, in the files for `derom` and `romanize`."""


class Kind(NamedTuple):
    """A kind of query: the test topics of one query set, and the fields to count for each."""

    queries: QuerySet
    facets: tuple[str, ...] = ()


KINDS = {
    "names": Kind(QuerySet("hi-catalogue", "names")),
    "names, with facets": Kind(QuerySet("hi-catalogue", "names"), FACETS),
    "a line and a name": Kind(QuerySet("hi-catalogue", "line-and-name")),
    "a line and spare words": Kind(QuerySet("hi-catalogue", "line-and-wish")),
    "a question in Hindi": Kind(QuerySet("hi-qa", "questions")),
    "a question in Hinglish": Kind(QuerySet("hi-qa", "hinglish")),
    "a question in English": Kind(QuerySet("hi-qa", "english")),
    "Roman Tamil, among ten languages": Kind(QuerySet("indic-songs", "ta")),
    "Roman Urdu, among ten languages": Kind(QuerySet("indic-songs", "ur")),
    "Devanagari for Urdu": Kind(QuerySet("indic-songs", "devanagari-to-urdu")),
    "native scripts for Roman": Kind(QuerySet("indic-songs", "native-to-roman")),
}
WARM_UP_TOPICS = 20
"""Dev topics of the same kind, which load the models of its languages."""


def _shown(index: Index, query: str) -> object:
    return [hit.to_dict() for hit in index.search(query)]


SINGLY: dict[str, Callable[[Index, str], object]] = {
    "one query": Index.search,
    "its first word alone": lambda index, query: index.search(query.split()[0]),
    "with ten highlighted hits": _shown,
    "as a phrase": lambda index, query: index.search(f'"{query}"'),
    "two words as a phrase": lambda index, x: index.search(f'"{" ".join(x.split()[:2])}"'),
    "with a word excluded": lambda index, query: index.search(f"{query} -{query.split()[-1]}"),
    "with a filter": lambda index, query: index.search(f"{query} -script:roman"),
    "with copies grouped": lambda index, query: index.search(query, collapse=True),
    "with DFR": lambda index, query: index.search(query, scorer=DFR()),
}


def _opened(folder: Path) -> Index:
    index = Index.open(folder)
    for call in SINGLY.values():
        for query in WARM_UP:
            call(index, query)
    return index


def _each(name: str, folder: Path, queries: list[str]) -> float:
    index = _opened(folder)
    return 1000 * median(timing.timed(SINGLY[name], index, query)[0] for query in queries)


def single_searches(folder: Path, queries: list[str]) -> dict[str, float]:
    """The median ms of each way to search, in a process of its own."""
    return {name: timing.apart(_each, name, folder, queries) for name in SINGLY}


def _batched(folder: Path, queries: list[str]) -> float:
    return 1000 * timing.timed(_opened(folder).search_many, queries)[0] / len(queries)


def _of_kind(kind: Kind, data: Path, index: Index, singly: bool) -> float:
    """The mean ms of a query."""

    def search(queries: list[str]) -> object:
        found = index.search_many(queries, plain=True, facets=kind.facets)
        return [results.facets and results.total for results in found]

    dev, test = (list(load(data, kind.queries, x).queries.values()) for x in ("dev", "test"))
    search(dev[:: len(dev) // WARM_UP_TOPICS])
    calls = [[query] for query in test] if singly else [test]
    return 1000 * sum(timing.timed(search, queries)[0] for queries in calls) / len(test)


def _print_kinds(data: Path, scratch: Path) -> None:
    indexes = build(data, (load(data, x.queries, "test") for x in KINDS.values()), scratch)
    rows = []
    for name, kind in KINDS.items():
        index = indexes[kind.queries.collection]
        times = (timing.apart(_of_kind, kind, data, index, singly) for singly in (True, False))
        rows.append((name, kind.queries.collection, *map(timing.rounded, times)))
    print_table(("mean ms", "collection", "singly", "in a batch"), rows)


def _deleting(folder: Path, ids: list[str]) -> float:
    """The first deletion also loads the kernels, and is not counted."""
    index = Index.open(folder)
    seconds = [timing.timed(index.delete, [id])[0] for id in ids]
    return 1000 * median(seconds[1:])


def _python(*arguments: object) -> float:
    """Seconds, for a new process."""
    command = [sys.executable, *map(str, arguments)]
    return timing.timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def _command(*arguments: object) -> float:
    return _python("-m", "lipisearch", *arguments)


def _column(data: Path, lang: str, scratch: Path) -> tuple[dict[str, float], float]:
    """By interface, its ms; and the time of a cold search over that of the imports."""
    source, folder = documents_path(data, COLLECTIONS[lang]), scratch / f"interfaces-{lang}"
    index_files([source], folder)
    sets = [load(data, s, "test") for s in QUERY_SETS if s.collection == COLLECTIONS[lang]]
    queries = [query for topics in sets for query in topics.queries.values()]
    some = queries[:: len(queries) // SAMPLE]
    texts = (document.text.split() for document in read_documents(source))
    long = [" ".join(words[:PARAGRAPH_WORDS]) for words in texts if len(words) >= PARAGRAPH_WORDS]
    long = long[:: len(long) // SAMPLE]
    times = single_searches(folder, some)
    times[f"one of {PARAGRAPH_WORDS} words"] = timing.apart(_each, "one query", folder, long)
    times["a query of a batch"] = timing.apart(_batched, folder, queries)

    topics, text = scratch / "topics.tsv", scratch / "sentences.txt"
    topics.write_text("".join(f"{i}\t{query}\n" for i, query in enumerate(queries)), "utf-8")
    seconds = _command("run", topics, "--index", folder, "-k", 1000, "--output", scratch / "run")
    times["a topic of `run -k 1000`"] = 1000 * seconds / len(queries)
    sentences = read_lines(data / "translit" / "dakshina" / f"{lang}.sentences.test.tsv")
    sides = zip(*(line.split("\t")[:2] for _, line in sentences), strict=True)
    for command, lines in zip(("derom", "romanize"), sides, strict=True):
        text.write_text(f"{lines[0]}\n", "utf-8")
        seconds = median(_command(command, text, "--lang", lang) for _ in range(3))
        times[f"one sentence of `{command}`"] = 1000 * seconds
        text.write_text("".join(f"{line}\n" for line in lines) * REPEATS, "utf-8")
        words = REPEATS * sum(len(line.split()) for line in lines)
        times[f"1,000 words of `{command}`"] = 1e6 * _command(command, text, "--lang", lang) / words

    starts = [
        (_command("search", "--index", folder, "--", x), _python("-c", f"import {DEPENDENCIES}"))
        for x in islice(some, 0, None, SAMPLE // STARTS)
    ]
    cold, imports = (1000 * median(column) for column in zip(*starts, strict=True))
    times["`search`, from a cold process"], times["importing its dependencies"] = cold, imports
    times["`--help`"] = 1000 * median(_command("--help") for _ in range(3))

    last, *ids = (x.id for x in islice(read_documents(source), 0, DELETIONS * SAMPLE, SAMPLE))
    times["deleting one document"] = timing.apart(_deleting, folder, ids)
    times["`delete`, from a cold process"] = 1000 * _command("delete", last, "--index", folder)
    return times, cold / imports


def measure(data: Path, scratch: Path, threads: int) -> list[Figure]:
    """The median ms of each, every query being new to its process."""
    compileall.compile_dir(lipisearch.__path__[0], quiet=1)  # as pip does
    with timing.cores(threads):
        columns = {lang: _column(data, lang, scratch) for lang in COLLECTIONS}
        _print_kinds(data, scratch)
    times = [column for column, _ in columns.values()]
    rows = ((name, *(timing.rounded(column[name]) for column in times)) for name in times[0])
    print_table(("ms", *COLLECTIONS.values()), rows)
    return [
        Figure(f"twice the imports over a cold `search`, {lang}", 2 / ratio, None, 1)
        for lang, (_, ratio) in columns.items()
    ]
