"""How well a line is found in a book, and what a search costs as a document grows."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.query_sets import FRAGMENTS, MEASURE, QUERY_SETS, K, Topics, documents_path, load
from benchmarks.report import Figure, print_figures, print_table
from lipisearch import Index
from lipisearch.indexer.readers import read_documents
from lipisearch.limits import MAX_DOCUMENT
from lipisearch.text.tokens import WORD

SONGS, WORDS, TARGET = 300, 3, 0.97
LAYOUTS: dict[str, Callable[[str], str]] = {
    "lines": str,
    "one line": lambda text: " ".join(text.split()),
    "a word a line": lambda text: "\n".join(text.split()),
}
Record = dict[str, str]


def records_of(data: Path, collection: str) -> list[Record]:
    documents = read_documents(documents_path(data, collection))
    return [{"id": x.id, "title": x.title, "text": x.text} for x in documents]


def index_of(records: Iterable[Record], scratch: Path) -> Index:
    index = Index.create(tempfile.mkdtemp(dir=scratch))
    index.add(records)
    return index


def bound(records: list[Record], books: list[list[str]], layout: str) -> list[Record]:
    """The records, with those that a book lists joined into it, without their titles."""
    texts = {record["id"]: record["text"] for record in records}
    joined = (LAYOUTS[layout]("\n\n".join(map(texts.pop, ids))) for ids in books)
    made = [{"id": f"book {number}", "text": text} for number, text in enumerate(joined)]
    return made + [record for record in records if record["id"] in texts]


def judged_by_book(topics: Topics, books: list[list[str]]) -> Topics:
    """A book is relevant if it holds a relevant document."""
    names = {id: f"book {number}" for number, ids in enumerate(books) for id in ids}
    qrels = {
        qid: {names.get(id, id): grade for id, grade in sorted(judged.items(), key=lambda x: x[1])}
        for qid, judged in topics.qrels.items()
    }
    return topics._replace(qrels=qrels)


def in_books(topics: Topics, ids: Iterable[str]) -> Topics:
    """The topics that have a relevant document among these."""
    inside = set(ids)
    qrels = {qid: judged for qid, judged in topics.qrels.items() if not inside.isdisjoint(judged)}
    return topics._replace(queries={qid: topics.queries[qid] for qid in qrels}, qrels=qrels)


def quoted_lines(songs: list[Record], rng: random.Random) -> Topics:
    """For each song, three words in a row from one of its lines. Only that song is relevant."""
    queries = {}
    for song in songs:
        lines = [words for x in song["text"].splitlines() if len(words := WORD.findall(x)) >= WORDS]
        if lines:
            start = rng.randrange(len(words := rng.choice(lines)) - WORDS + 1)
            queries[song["id"]] = " ".join(words[start : start + WORDS])
    return Topics("hi-songs", "three words of a line", queries, {id: {id: 1} for id in queries})


def compared(
    name: str, topics: Topics, apart: Index, index: Index, books: list[list[str]]
) -> Figure:
    before = topics.search(apart).means[MEASURE]
    after = judged_by_book(topics, books).search(index).means[MEASURE]
    note = f"({after:.3f} / {before:.3f}, {len(topics.queries)} queries)"
    return Figure(f"{name}: {topics.name}", after / before, TARGET, note=note)


def song_figures(data: Path, split: str, scratch: Path, sizes: list[int]) -> list[Figure]:
    """The songs are drawn from those that the split's topics ask for, so the splits share none.

    Titles count on neither side, since a book has none for its songs.
    """
    rng, sets = random.Random(0), [load(data, query_set, split) for query_set in FRAGMENTS]
    records = records_of(data, "hi-songs")
    ids = rng.sample(sorted({id for x in sets for j in x.qrels.values() for id in j}), SONGS)
    records = [x | {"title": ""} if x["id"] in ids else x for x in records]
    lines = quoted_lines([record for record in records if record["id"] in ids], rng)
    topics, apart = [lines, *(in_books(x, ids) for x in sets)], index_of(records, scratch)
    others = [in_books(x, {record["id"] for record in records} - {*ids}) for x in sets]
    figures = []
    for size in sizes:
        books = [ids[start : start + size] for start in range(0, SONGS, size)]
        for layout in ["lines", "one line"] if size == SONGS else ["lines"]:
            index, name = (
                index_of(bound(records, books, layout), scratch),
                f"{size} songs, {layout}",
            )
            figures += [compared(name, x, apart, index, books) for x in topics]
            if layout == "lines":
                figures += [compared("  the other songs", x, apart, index, books) for x in others]
                print(f"{name}: the snippet is in the song for {_located(lines, apart, index):.1%}")
    return figures


def _located(topics: Topics, apart: Index, index: Index) -> float:
    """Of the queries whose first hit is a book, the fraction whose position is in the song."""
    found = zip(topics.queries, index.search_many(topics.queries.values(), K), strict=True)
    first = [(id, hits[0]) for id, hits in found if hits and hits[0].id.startswith("book ")]
    inside = 0
    for id, hit in first:
        song = (apart.get(id) or {})["text"]
        inside += 0 <= hit.position.start - hit.document["text"].find(song) < len(song)
    return inside / len(first)


def question_figures(data: Path, split: str, scratch: Path) -> list[Figure]:
    """Topical search, with each of 100 answers bound with 39 other passages.

    Then each answer is cut into runs of five words, which are scattered among those passages.
    """
    rng, topics = random.Random(0), load(data, QUERY_SETS[-1], split)
    records = records_of(data, topics.collection)
    texts = {record["id"]: record["text"] for record in records}
    asked = sorted({id for judged in topics.qrels.values() for id in judged})
    rest = rng.sample(sorted(texts.keys() - asked), 100 * 39)
    books = [rng.sample([id, *rest[i::100]], 40) for i, id in enumerate(asked[:100])]
    topics, apart = in_books(topics, asked[:100]), index_of(records, scratch)
    whole = bound(records, books, "lines")
    scattered = [dict(record) for record in whole]
    for record, ids, answer in zip(scattered, books, asked, strict=False):
        words = texts[answer].split()
        parts = [" ".join(words[i : i + 5]) for i in range(0, len(words), 5)]
        parts += (texts[id] for id in ids if id != answer)
        record["text"] = "\n".join(rng.sample(parts, len(parts)))
    return [
        compared("40 passages", topics, apart, index_of(whole, scratch), books),
        compared(
            "the same, scattered", topics, apart, index_of(scattered, scratch), books
        )._replace(first_step=None),
    ]


def print_costs(data: Path, split: str, scratch: Path) -> None:
    """One text among the first 2,000 songs, and the same text as separate songs."""
    records = records_of(data, "hi-songs")
    songs, size = [], 0
    for record in records[2000:]:
        if (size := size + len(record["text"]) + 2) < MAX_DOCUMENT - 100:
            songs.append(record | {"title": ""})
    quoted = list(quoted_lines(songs[:100], random.Random(split)).queries.values())
    cases = [(len(songs), "apart"), (100, "lines"), (1000, "lines")]
    rows = []
    for count, layout in [*cases, *((len(songs), layout) for layout in LAYOUTS)]:
        some, start = [*records[:2000], *songs[:count]], time.process_time()
        if layout != "apart":
            some = bound(some, [[song["id"] for song in songs[:count]]], layout)
        index = index_of(some, scratch)
        build, size = time.process_time() - start, sum(len(x["text"]) + 2 for x in songs[:count])
        costs = [_cost(partial(_shown, index, *kind), quoted) for kind in _KINDS.values()]
        megabytes = sum(path.stat().st_size for path in Path(index.path).iterdir()) / 1e6
        rows.append([f"{size:,}, {layout}", *costs, f"{build:.1f}", f"{megabytes:.1f}"])
    print_table(["CPU ms, by characters", *_KINDS, "build, s", "MB"], rows)


_KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "search": ("{}", {}),
    "phrase": ('"{}"', {}),
    "excluding a short word": ("{} -zuzu", {}),
    "collapse": ("{}", {"collapse": True}),
    "no align": ("{}", {"align": False}),
}


def _shown(index: Index, form: str, options: dict[str, Any], query: str) -> None:
    for hit in index.search(form.format(query), K, **options):
        hit.to_dict()


def _cost(search: Callable[[str], None], queries: list[str]) -> str:
    """The mean of the best of three rounds, after one that fills the caches."""
    rounds = []
    for _ in range(4):
        start = time.process_time()
        for query in queries:
            search(query)
        rounds.append(time.process_time() - start)
    return f"{1000 * min(rounds[1:]) / len(queries):.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.books", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only", choices=("songs", "questions", "costs"))
    parser.add_argument("--songs", type=int, nargs="+", default=[SONGS], help="songs in a book")
    args = parser.parse_args()
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        given = args.data, args.split, Path(scratch)
        if args.only in (None, "songs"):
            figures += song_figures(*given, args.songs)
        if args.only in (None, "questions"):
            figures += question_figures(*given)
        if figures:
            print_figures(f"{MEASURE} in a book, over that when apart", figures, 3)
        if args.only in (None, "costs"):
            print_costs(*given)
    return any(figure.missed for figure in figures)


if __name__ == "__main__":
    sys.exit(main())
