"""Two checks on the real collections: phrases find their own text, and a footer makes no copies."""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.query_sets import MEASURE, QUERY_SETS, Topics, build, documents_path, load
from benchmarks.report import print_table
from lipisearch import Index
from lipisearch.indexer.readers import read_documents
from lipisearch.limits import MAX_PHRASE
from lipisearch.retrieval.copies.signatures import are_copies, signatures_of
from lipisearch.text.tokens import WORD

RUNS, LONGEST_RUN = 10_000, 8
FOOTER = (
    "All rights reserved. These verses are the property of their respective owners, and are given "
    "here for study and personal listening only. Copying, printing or broadcasting them without "
    "the written permission of the publisher is not permitted."
)
"""It has 200 letters."""
EVERY = 10
_QUOTES = str.maketrans('"“”', "   ")


def missed_phrases(index: Index, runs: int) -> int:
    """How many random phrases, cut from a document at spaces, fail to find that document."""
    rng, documents, missed = random.Random(0), list(index.documents()), 0
    while runs:
        document = rng.choice(documents)
        field = document.title if rng.random() < 0.1 else document.text
        words = field.translate(_QUOTES).split()
        start = rng.randrange(len(words) or 1)
        phrase = " ".join(words[start : start + rng.randint(1, LONGEST_RUN)])
        if 0 < len(WORD.findall(phrase)) <= MAX_PHRASE:  # a list without spaces may have more
            hits = index.search(f'"{phrase}"', len(documents))
            runs, missed = runs - 1, missed + all(hit.id != document.id for hit in hits)
    return missed


def copy_pairs(index: Index, ids: list[str]) -> set[tuple[str, str]]:
    """Of all pairs of these documents, those that `collapse` takes for copies."""
    hits, wanted = index.search("-script:other", len(index)), set(ids)
    ranks = [rank for rank, hit in enumerate(hits) if hit.id in wanted]
    segments, candidates = hits[0].source.segments, hits[0].source.candidates
    signatures = signatures_of(segments, candidates[ranks])
    ones, others = map(np.copy, np.triu_indices(len(ranks), 1))
    found = are_copies(signatures, ones, others)
    names = [hits[rank].id for rank in ranks]
    pairs = ((names[a], names[b]) for a, b in zip(ones[found], others[found], strict=True))
    return {(min(pair), max(pair)) for pair in pairs}


def print_footer_effects(data: Path, sets: list[Topics], clean: Index, scratch: Path) -> None:
    documents = list(read_documents(documents_path(data, sets[0].collection)))
    texts = {d.id: d.text for d in documents[::EVERY]}
    marked = Index.create(scratch / "footer")
    marked.add(
        {"id": d.id, "title": d.title, "text": d.text + f"\n{FOOTER}" * (d.id in texts)}
        for d in documents
    )
    print_table(
        (MEASURE, "without", "with the footer"),
        ((s.name, *(f"{s.search(x).means[MEASURE]:.4f}" for x in (clean, marked))) for s in sets),
    )
    before, after = (copy_pairs(index, list(texts)) for index in (clean, marked))
    print(f"Copies among the {len(texts):,} songs: {len(before)} pairs without, {len(after)} with.")
    print(f"Copies only with the footer: {sorted(after - before)}")


def main(data: Path, split: str, runs: int, scratch: Path) -> None:
    sets = [load(data, query_set, split) for query_set in QUERY_SETS]
    indexes = build(data, sets, scratch)
    each = runs // len(indexes)
    rows = ((name, f"{each}", f"{missed_phrases(x, each)}") for name, x in indexes.items())
    print_table(("Phrases", "runs", "missed"), rows)
    songs = [topics for topics in sets if topics.collection == sets[0].collection]
    print_footer_effects(data, songs, indexes[sets[0].collection], scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.robustness", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--runs", type=int, default=RUNS, help="phrases, over all collections")
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
