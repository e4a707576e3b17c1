"""Ten times hi-songs, and a million short documents, beside tantivy on the same terms."""

import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks.query_sets import MEASURE, QUERY_SETS, documents_path, load
from benchmarks.report import Figure, print_table
from benchmarks.speed import timing
from benchmarks.speed.comparison import COLLECTION
from benchmarks.speed.engines import Default
from benchmarks.speed.peers import Tantivy
from benchmarks.speed.synthetic import judgments, write_collection
from benchmarks.speed.workload import Workload
from lipisearch import Index, Settings
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.snapshot import Snapshot

MEMORY_LIMIT_MB = 2000
QUERIES = 1000


class Size(NamedTuple):
    name: str
    documents: int
    lines: int | None
    targets: tuple[float, float, float] = (1, 1, 1)  # over tantivy: a batch, singly, the build


SIZES = (Size("10× hi-songs", 219_560, None), Size("a million", 1_000_000, 6, (5, 3, 2)))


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


def measure(data: Path, real: Workload, threads: int) -> list[Figure]:
    """Linearity is judged against a tenth of each collection."""
    rows, accuracy, figures = [], [], []
    for size in SIZES:
        name, documents, lines, _ = size
        small, few_words = _made(real, documents // 10, lines)
        with timing.cores(threads):
            tenth = timing.build(Default(small, DEFAULT, threads))
        work, words = _made(real, documents, lines)
        timing.apart(work.write_documents, [DEFAULT])
        engines = Default(work, DEFAULT, threads), Tantivy(work, DEFAULT, threads)
        with timing.cores(threads):
            ours, theirs = built = [timing.build(engine) for engine in engines]
            searched = [timing.search(engine, QUERIES)[0] for engine in engines]
            opening, read = timing.apart(_opening, engines[0].folder)
        accuracy += timing.apart(_accuracy, data, size, engines[0].folder)
        for engine, build, search in zip(engines, built, searched, strict=True):
            rows.append((f"{name}, {engine.name}", *timing.cells(build, search)))
        print(f"{name}: {documents:,} documents, {words:,} words.", end=" ")
        letters = sum(len(x.letters.letters) for x in Snapshot(engines[0].folder).segments) / 1e6
        print(f"Opening takes {opening:.0f} ms and reads {read:.1f} MB.", end=" ")
        print(f"The letters for alignment take {letters:.0f} MB.\n")
        ratios = {
            "build time a word, a tenth's over the whole's": (
                tenth.seconds / few_words / (ours.seconds / words)
            ),
            f"{MEMORY_LIMIT_MB:,} MB over the build's peak": MEMORY_LIMIT_MB / ours.memory,
            "default search over tantivy": searched[0].batched / searched[1].batched,
            "the same, one query at a time": searched[0].singly / searched[1].singly,
            "default build over tantivy": theirs.seconds / ours.seconds,
            "tantivy's size over ours": theirs.size / ours.size,
        }
        targets = (1, 1, *size.targets, 1)
        for (what, ratio), target in zip(ratios.items(), targets, strict=True):
            figures.append(Figure(f"{name}: {what}", ratio, None, target))
    print_table(("Default terms", *timing.COLUMNS), rows)
    print_table((MEASURE, "default", "exact first stage"), accuracy)
    return figures
