"""Queries made from Dakshina's sentences, each of which a person typed in Roman letters."""

import random
from pathlib import Path

from benchmarks.query_sets import Topics
from lipisearch.derom.train.data.corpus import TUNING_INTERVAL, Corpus
from lipisearch.derom.translit.lexicon_builder import Pair
from lipisearch.text.languages import LANGUAGES

TOPICS, FEWEST_LETTERS = 400, 12
ROMAN, NATIVE = range(2)


def sentences(data: Path, code: str, split: str) -> list[list[Pair]]:
    """The test sentences or, for `dev`, the fifth of the dev ones that training keeps aside."""
    (path,) = (data / "translit/dakshina").glob(f"{code}.tokens.{split}.tsv*")
    return Corpus(data, LANGUAGES[code]).aligned(path)[:: TUNING_INTERVAL if split == "dev" else 1]


def written(pairs: list[Pair], side: int) -> str:
    return " ".join(pair[side] for pair in pairs)


def fragments(whole: list[list[Pair]]) -> list[list[Pair]]:
    """Two to four consecutive words of each sentence that has so many."""
    rng, found = random.Random(0), []
    for pairs in whole:
        if (size := rng.randint(2, 4)) <= len(pairs):
            start = rng.randint(0, len(pairs) - size)
            found.append(pairs[start : start + size])
    return found


def collection(data: Path, code: str, split: str) -> tuple[list[dict[str, str]], Topics]:
    """The native sentences of both splits as documents, and Roman fragments of one as topics.

    Every sentence that has a fragment's native words in a row is relevant to it.
    """
    natives = (written(x, NATIVE) for part in ("dev", "test") for x in sentences(data, code, part))
    texts = {f"{code}-{number}": text for number, text in enumerate(dict.fromkeys(natives))}
    cut = fragments(sentences(data, code, split))
    chosen = [x for x in cut if sum(len(roman) for roman, _ in x) >= FEWEST_LETTERS]
    queries, qrels = {}, {}
    for number, pairs in enumerate(random.Random(0).sample(chosen, TOPICS)):
        queries[str(number)], words = written(pairs, ROMAN), f" {written(pairs, NATIVE)} "
        qrels[str(number)] = {id: 1 for id, text in texts.items() if words in f" {text} "}
    documents = [{"id": id, "text": text} for id, text in texts.items()]
    return documents, Topics("Dakshina", code, queries, qrels)
