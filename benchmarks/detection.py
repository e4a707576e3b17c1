"""How often the language of a document or of a short query is detected."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.dakshina_queries import NATIVE, ROMAN, fragments, sentences, written
from benchmarks.query_sets import read_documents
from benchmarks.report import print_table
from lipisearch import Settings
from lipisearch.derom.langid.detector import trained_languages
from lipisearch.derom.langid.fire_labels import INDIC
from lipisearch.derom.train.data.posts import read_posts
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.indexer.analysis.document_languages import labels_of, languages_of
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.queries.languages import choice_of
from lipisearch.text.languages import LANGUAGES

SENTENCES_PER_DOCUMENT = 5
FEWEST_WORDS = 5
"""A post counts if it has so many Indic words, all in one language."""
COLLECTIONS = ("hi-songs", "bn-songs", "bn-posts", "hi-qa", "indic-songs")


def detected(documents: list[str]) -> tuple[list[str], list[str]]:
    """The language that each document would be read in, and its label."""
    texts = tokenize(documents, trained_languages())
    langs = languages_of(texts, [None] * len(documents))
    labels = labels_of(texts, langs)
    return [LABELS[x] for x in langs], [LABELS[x] for x in labels]


def labelled(code: str, documents: list[str]) -> str:
    return f"{100 * detected(documents)[1].count(code) / len(documents):.1f}" if documents else ""


def as_queries(code: str, queries: list[str]) -> tuple[str, str, str]:
    """In an index with equally many documents in each language: how often `code` is the likeliest,
    how often the query is read in it, and in how many languages that is on average.
    """
    choice = choice_of(np.array([1] * len(LANGUAGES) + [0]))
    _, odds = choice.probabilities(tokenize(queries, choice.codes), Settings(), False)
    own = odds[:, LABELS.index(code)]
    rates = (own == odds.max(1)).mean(), (own > 0).mean()
    return f"{100 * rates[0]:.1f}", f"{100 * rates[1]:.1f}", f"{(odds > 0).sum(1).mean():.1f}"


def posts(data: Path, split: str) -> dict[str, list[str]]:
    """FIRE 2015's posts by language: the test ones, or those that training keeps aside."""
    name = "test" if split == "test" else "train"
    training, tuning = read_posts(data, [f"lid/fire2015/{name}.tsv"])
    found: dict[str, list[str]] = {code: [] for code in LANGUAGES}
    for post in tuning + training * (split == "test"):
        labels = [label for _, label in post if label in INDIC]
        if len(labels) >= FEWEST_WORDS and len(set(labels)) == 1:
            found[labels[0]].append(" ".join(word for word, _ in post))
    return found


def main(data: Path, split: str) -> None:
    columns, chat = {}, posts(data, split)
    for code in LANGUAGES:
        whole, size = sentences(data, code, split), SENTENCES_PER_DOCUMENT
        romans = [written(pairs, ROMAN) for pairs in whole]
        columns[code] = (
            labelled(code, [" ".join(romans[i : i + size]) for i in range(0, len(romans), size)]),
            labelled(code, romans),
            labelled(code, [written(pairs, NATIVE) for pairs in whole]),
            labelled(code, chat[code]),
            len(chat[code]),
            *as_queries(code, [written(pairs, ROMAN) for pairs in fragments(whole)]),
        )
    names = (
        *("five Roman sentences", "one Roman sentence", "one native sentence"),
        *("a Roman post", "number of posts"),
        *("2 to 4 Roman words: likeliest", "read in it", "languages read in"),
    )
    print_table(("Detected, %", *columns), zip(names, *columns.values(), strict=True))
    rows = []
    for name in COLLECTIONS:
        found = detected([f"{x.get('title', '')}\n{x['text']}" for x in read_documents(data, name)])
        counts = (Counter(codes).most_common() for codes in found)
        rows.append((name, *(", ".join(f"{code} {n:,}" for code, n in x) for x in counts)))
    print_table(("Documents", "read in", "labelled"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    main(**vars(parser.parse_args()))
