"""The same documents and queries, in the form that each engine takes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis.analyzer import Analyzer, Reading, read_each
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.batches import in_batches
from lipisearch.indexer.document import Document
from lipisearch.indexer.readers import read_documents
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.threads import ahead
from lipisearch.text.tokens import WORD

GRAMS = "fire-run3"
"""The preset whose terms are 2- to 6-grams."""
TERMS = {GRAMS: "2–6-grams", DEFAULT: "default terms"}
_TERM_BYTES = 6

_Analyzed = tuple[Iterable[str], dict[str, list[str]]]


class Query(NamedTuple):
    text: str
    native: str  # the text deromanized
    terms: dict[str, list[str]]  # for each preset


class Workload(NamedTuple):
    folder: Path
    source: Path  # the documents as users have them

    @property
    def native(self) -> Path:
        """The documents deromanized, without their metadata."""
        return self.folder / "native.jsonl"

    def lines(self, preset: str) -> Iterator[str]:
        """Each document's terms, in hexadecimal."""
        with (self.folder / f"{preset}.txt").open() as file:
            yield from file

    def ids(self) -> list[str]:
        return (self.folder / "ids.txt").read_text().splitlines()

    def queries(self, split: str) -> list[Query]:
        return [Query(*row) for row in json.loads((self.folder / f"{split}.json").read_text())]

    def write_queries(self, split: str, texts: Sequence[str]) -> None:
        natives, terms = _analyzed([(text, "") for text in texts], list(TERMS))
        lists = ({preset: terms[preset][i].split() for preset in TERMS} for i in range(len(texts)))
        rows = list(zip(texts, natives, lists, strict=True))
        (self.folder / f"{split}.json").write_text(json.dumps(rows))

    def write_documents(self, presets: Sequence[str]) -> None:
        documents = read_documents(self.source)
        for path in (self.native, *(self.folder / f"{x}.txt" for x in ("ids", *presets))):
            path.unlink(missing_ok=True)

        def analyzed(batch: list[Document]) -> tuple[list[Document], _Analyzed]:
            return batch, _analyzed([(d.title, d.text) for d in batch], presets)

        for batch, (natives, terms) in ahead(analyzed, in_batches(documents)):
            records = ({"id": d.id, "text": x} for d, x in zip(batch, natives, strict=False))
            _append(self.native, (json.dumps(record, ensure_ascii=False) for record in records))
            _append(self.folder / "ids.txt", (document.id for document in batch))
            for preset, lines in terms.items():
                _append(self.folder / f"{preset}.txt", lines)


def _append(path: Path, lines: Iterable[str]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _analyzed(texts: list[tuple[str, str]], presets: Sequence[str]) -> _Analyzed:
    """Each (title, text) pair in native script, and its line of terms for each preset."""
    tokens = tokenize((f"{title}\n{text}" for title, text in texts), trained_languages())
    reading = read_each(tokens, [None] * len(texts))
    analysis, rows = reading.analysis, reading.analysis.texts.argsort().tolist()
    titles = np.array([len(WORD.findall(texts[i][0])) for i in analysis.texts])
    natives = (_native(reading, row) for row in rows if GRAMS in presets)
    terms = {preset: Analyzer(preset).letters_and_terms(reading, titles)[1] for preset in presets}
    return natives, {x: [_hexadecimal(terms[x].row(row)) for row in rows] for x in presets}


def _native(reading: Reading, row: int) -> str:
    analysis, natives = reading
    span = slice(*analysis.starts[row : row + 2])
    words = zip(
        analysis.line_starts[span].tolist(), analysis.readings[span, 0].tolist(), strict=True
    )
    return "".join(" \n"[starts_line] + natives[form] for starts_line, form in words)


def _hexadecimal(terms: Array) -> str:
    low_bytes = terms.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -_TERM_BYTES:]
    return low_bytes.tobytes().hex(" ", _TERM_BYTES)
