"""Ten times hi-songs, and a million short documents, beside tantivy on the same terms."""

import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks.query_sets import MEASURE, QUERY_SETS, documents_path, load
from benchmarks.report import Figure, print_table, ratio_of
from benchmarks.speed import timing
from benchmarks.speed.comparison import COLLECTION, median_of
from benchmarks.speed.engines import Default
from benchmarks.speed.interfaces import single_searches
from benchmarks.speed.peers import Tantivy
from benchmarks.speed.synthetic import judgments, write_collection
from benchmarks.speed.workload import Workload
from lipisearch import Index, Settings
from lipisearch.indexer.analysis.presets import DEFAULT

MAX_MB = 2000
QUERIES, ROUNDS, SAMPLE = 1000, 3, 100


class Size(NamedTuple):
    name: str
    documents: int
    lines: int | None
    targets: tuple[float, float, float] = (1, 1, 1)  # over tantivy: a batch, singly, the build


def short_documents(count: int) -> Size:
    return Size(f"{count:,} short documents", count, 6, (5, 3, 2))


SIZES = (Size("10× hi-songs", 219_560, None), short_documents(1_000_000))


def _opening(folder: Path) -> tuple[float, float]:
    """The ms that opening an index takes, and the MB of files that it maps into memory."""
    before = timing.memory("RssFile")
    seconds, index = timing.timed(Index.open, folder)
    assert len(index)
    return 1000 * seconds, timing.memory("RssFile") - before


def _made(real: Workload, documents: int, lines: int | None) -> tuple[Workload, int]:
    work = Workload(real.folder / "scale", real.folder / "scale" / "docs.jsonl")
    shutil.rmtree(work.folder, ignore_errors=True)
    work.folder.mkdir()
    for split in ("dev", "test"):
        shutil.copy(real.folder / f"{split}.json", work.folder)
    return work, write_collection(real.source, work.source, documents, lines)


def _accuracy(data: Path, size: Size, folder: Path) -> list[tuple[str, ...]]:
    """Rows of nDCG on the real test topics, by the default first stage and by the exact one."""
    rows, index, exact = [], Index.open(folder), Settings(postings_budget=0.0)
    sets = [load(data, x, "test") for x in QUERY_SETS if x.collection == COLLECTION]
    real = {f"{x.name} {qid}": grades for x in sets for qid, grades in x.qrels.items()}
    judged = judgments(documents_path(data, COLLECTION), real, size.documents, size.lines)
    for topics in sets:
        qrels = {qid: x for qid in topics.queries if (x := judged.get(f"{topics.name} {qid}"))}
        topics = topics._replace(queries={qid: topics.queries[qid] for qid in qrels}, qrels=qrels)
        means = (topics.search(index, settings=x).means[MEASURE] for x in (Settings(), exact))
        rows.append((f"{size.name}, {topics.name}", *(f"{mean:.4f}" for mean in means)))
    return rows


def _measure(data: Path, real: Workload, threads: int, size: Size) -> list[Figure]:
    """Each engine builds once. Linearity is judged against a tenth of the collection."""
    name, documents, lines, (in_batch, singly, building) = size
    small, few_words = _made(real, documents // 10, lines)
    with timing.cores(threads):
        tenth = timing.build(Default(small, DEFAULT, threads))
    work, words = _made(real, documents, lines)
    timing.apart(work.write_documents, [DEFAULT])
    engines = Default(work, DEFAULT, threads), Tantivy(work, DEFAULT, threads)
    with timing.cores(threads):
        ours, theirs = built = [timing.build(engine) for engine in engines]
        rounds = [[timing.search(x, QUERIES)[0] for x in engines] for _ in range(ROUNDS)]
        opening, read = timing.apart(_opening, engines[0].folder)
        queries = [query.text for query in work.queries("test")]
        ways = single_searches(engines[0].folder, queries[:: len(queries) // SAMPLE])
    searched = [list(own) for own in zip(*rounds, strict=True)]
    sides = zip(engines, built, searched, strict=True)
    rows = ((x.name, *timing.cells(build, median_of(own))) for x, build, own in sides)
    print_table((name, *timing.COLUMNS), rows)
    print(f"There are {words:,} words. Opening takes {opening:.0f} ms and reads {read:.1f} MB.")
    print(f"The index's size over tantivy's is {ours.size / theirs.size:.3f}.\n")
    print_table((name, "ms"), ((way, timing.rounded(ms)) for way, ms in ways.items()))
    accuracy = timing.apart(_accuracy, data, size, engines[0].folder)
    print_table((MEASURE, "default", "exact first stage"), accuracy)
    batched = [[x.batched for x in own] for own in searched]
    single = [[x.singly for x in own] for own in searched]
    linearity = tenth.seconds / few_words / (ours.seconds / words)
    figures = (
        ratio_of("default search over tantivy", batched[0], batched[1], in_batch),
        ratio_of("the same, one query at a time", single[0], single[1], singly),
        ratio_of("default build over tantivy", [theirs.seconds], [ours.seconds], building),
        Figure("tantivy's size over ours", theirs.size / ours.size, None, 1),
        Figure("build time a word, a tenth's over the whole's", linearity, None, 1),
        Figure(f"{MAX_MB:,} MB over the build's peak", MAX_MB / ours.memory, None, 1),
    )
    return [figure._replace(name=f"{name}: {figure.name}") for figure in figures]


def measure(data: Path, real: Workload, threads: int, documents: int | None) -> list[Figure]:
    """Given a number of `documents`, only a collection of so many short ones is measured."""
    sizes = [short_documents(documents)] if documents else SIZES
    return [figure for size in sizes for figure in _measure(data, real, threads, size)]
