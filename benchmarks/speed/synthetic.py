"""Collections of any size, made by recombining a real one's lines and varying their spellings."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lipisearch.eval.trec import Qrels
from lipisearch.indexer.readers import read_documents
from lipisearch.text.tokens import WORD

VARIED_LINES = 0.25
"""The fraction of lines that get one typo, so that the vocabulary grows with the collection."""
TITLE_WORDS = 4
_GROUPS = "a/aa/e i/ee/y/ii u/oo/o e/ai/ay o/au v/w/b j/z/jh s/sh k/q/kh/c t/th/tt d/dh/r n/nn/m"
_GROUPS += " h/hh/ l/ll r/rr/rh p/ph/f ि/ी ु/ू े/ै ो/ौ ा/ां/ ं/ँ/ न/ण/न्न स/श/ष ब/व ज/ज़ क/क़ त/थ द/ध"
_TYPOS = {old: new for old, *new in (group.split("/") for group in _GROUPS.split())}


def write_collection(source: Path, target: Path, documents: int, lines: int | None = None) -> int:
    """Each document has one script, and as many lines as a real one, or `lines`. Returns the
    number of words.
    """
    words = 0
    with target.open("w", encoding="utf-8") as file:
        for record, _ in _recombined(_lines(source), documents, lines):
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
            words += len(record["title"].split()) + len(record["text"].split())
    return words


def judgments(source: Path, qrels: Qrels, documents: int, lines: int | None = None) -> Qrels:
    """The real collection's `qrels`, for the one that `write_collection` makes of it.

    A document is relevant if it was given a line of a relevant real one.
    """
    real, topics_of = _lines(source), defaultdict(set)
    for topic, grades in qrels.items():
        for line in (line for id, grade in grades.items() if grade > 0 for line in real[id]):
            topics_of[line].add(topic)
    judged: Qrels = {}
    for record, chosen in _recombined(real, documents, lines):
        for topic in (topic for line in chosen for topic in topics_of.get(line, ())):
            judged.setdefault(topic, {})[record["id"]] = 1
    return judged


def _lines(source: Path) -> dict[str, list[str]]:
    return {d.id: list(filter(WORD.search, d.text.splitlines())) for d in read_documents(source)}


def _recombined(
    by_id: dict[str, list[str]], documents: int, lines: int | None
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each record, and the real lines that it was made of."""
    rng, real = random.Random(documents), list(by_id.values())
    pools = [[x for text in real for x in text if x.isascii() == roman] for roman in (False, True)]
    for number in rng.sample(range(documents), documents):
        model = rng.choice(real) or [""]
        chosen = rng.choices(pools[model[0].isascii()], k=lines or len(model))
        text = "\n".join(_varied(x, rng) if rng.random() < VARIED_LINES else x for x in chosen)
        title = " ".join(chosen[0].split()[:TITLE_WORDS])
        yield {"id": f"d{number}", "title": title, "text": text, "year": 1940 + number % 80}, chosen


def _varied(line: str, rng: random.Random) -> str:
    at = rng.randrange(len(line))
    return line[:at] + rng.choice(_TYPOS.get(line[at], [line[at]])) + line[at + 1 :]
