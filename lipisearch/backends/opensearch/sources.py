"""Analyzing documents into the `_source`s that `layout` describes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_128_hexdigest, xxh32_intdigest

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.keywords import (
    TITLE_PREFIX,
    partition_of,
    shape_keyword,
    value_keyword,
)
from lipisearch.backends.opensearch.numeric_terms import number_keyword, number_terms
from lipisearch.backends.opensearch.packing import (
    PackedDocument,
    PackedPassage,
    deflate,
    term_bytes,
)
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.analysis.analyzer import Analyzer
from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.analysis.passages import Passages
from lipisearch.indexer.analysis.presets import PRESETS, Preset
from lipisearch.indexer.analysis.terms import KIND_SHIFT, as_tokens, prefixes_of
from lipisearch.indexer.batches import analyze
from lipisearch.indexer.document import NO_FILE, Document
from lipisearch.indexer.fields.analysis import AnalyzedFields
from lipisearch.indexer.store.stored_passages import OPENING_LETTERS
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.lexical.coverage import MEASURES, NONE
from lipisearch.retrieval.matches import sort_key

_MOST_REPEATED = 256
"""A passage repeats its document's field terms only if there are at most this many."""
_MOST_OPENING = 16
"""The most passages that an opening has, however few letters they hold."""
_BALANCES = 1 << 20
"""The cluster adds up doubles, which hold the sum of 2**33 numbers below this exactly."""


class Sources(NamedTuple):
    document: Json
    passages: dict[str, Json]
    """By their `_id`s."""


def sources_of(documents: list[Document], preset: str) -> dict[str, Sources]:
    """Analyze the documents, and return the sources of each by its `_id`."""
    batch, stamp = analyze(Analyzer(preset), documents), layout.stamp_of(preset)
    by_id, sources = {document.id: document for document in documents}, {}
    for row, id in enumerate(batch.ids):
        document, terms = by_id[id], batch.terms.row(row)
        title_length, *indexes = batch.columns[1:, row].tolist()
        lang, script, label = (x[i] for x, i in zip(CODES.values(), indexes, strict=True))
        names = term_bytes(np.unique(batch.fields.terms.row(row)))
        is_long = batch.passages is not None and row in batch.passages.docs
        words = b"" if is_long else _words(terms, PRESETS[preset])
        arrays = batch.letters.row(row).tobytes(), words + names
        packed = PackedDocument(id, title_length, tuple(indexes), deflate(document.stored), *arrays)
        source: Json = {"record": document.stored.decode(), "language": lang}
        if document.file_digest != NO_FILE:
            source["file"] = f"{document.file_digest:#x}"
        source["analysis"] = analysis = {
            **_ranked(terms, PRESETS[preset]),
            **_metadata(batch.fields, row, document.title),
            "script": script,
            "label": label,
            "order": layout.order_of(id),
            "stamp": stamp,
            "models": layout.language_stamp(lang),
        }
        passages: dict[str, Json] = {}
        if batch.passages and is_long:
            packed = _split(source, packed, batch.passages, row, PRESETS[preset], passages)
        analysis["packed"] = packed.pack()
        analysis["checksum"] = xxh32_intdigest(analysis["packed"].encode())
        sources[layout.key_of(id)] = Sources(source, passages)
    return sources


def _ranked(terms: Array, preset: Preset) -> Json:
    """Positions are not indexed, and sorted terms take less room once they are compressed."""
    terms = np.sort(terms)
    prefixes = " ".join(as_tokens(prefixes_of(terms))) if preset.completes else ""
    return {"terms": " ".join(as_tokens(terms)), "prefixes": prefixes}


def word_terms(terms: Array, preset: Preset) -> Array:
    """The distinct terms that fetched segments keep of these."""
    return np.unique(
        terms[MEASURES[terms >> KIND_SHIFT] != NONE] if preset.has_word_terms else terms
    )


def _words(terms: Array, preset: Preset) -> bytes:
    return term_bytes(word_terms(terms, preset))


def _metadata(fields: AnalyzedFields, row: int, title: str) -> Json:
    values, numbers = fields.values(row), fields.numbers(row)
    keywords = {value_keyword(x.field, False, x.text) for x in values}
    keywords |= {value_keyword(x.field, True, part) for x in values for part in x.parts}
    titles = [TITLE_PREFIX + key] if (key := sort_key(title)) else []
    numeric = {term for number in numbers for term in number_terms(*number)}
    return {
        "fields": as_tokens(np.unique(fields.terms.row(row))) + sorted(numeric),
        "values": sorted(keywords),
        "partitions": sorted(set(map(partition_of, keywords))),
        "shapes": sorted(shape_keyword(field, int(shape)) for field, shape in fields.shapes(row)),
        "sorted": sorted(number_keyword(*number) for number in numbers) + titles,
    }


def _split(
    source: Json,
    whole: PackedDocument,
    passages: Passages,
    row: int,
    preset: Preset,
    out: dict[str, Json],
) -> PackedDocument:
    """Put a long document's passages in `out`, and complete its source. Returns its opening."""
    analysis, rows = source["analysis"], np.flatnonzero(passages.docs == row).tolist()
    record, stamps = whole.record, f"{analysis['stamp']} {analysis['models']} ".encode()
    version, bounds = "v" + xxh3_128_hexdigest(stamps + record), passages.bounds[rows]
    weight = 1 + xxh32_intdigest(version.encode()) % _BALANCES
    words = [_words(passages.terms.row(i), preset) for i in rows]
    packed = list(_packed(record, whole.letters, bounds, words))
    fields = (
        analysis["fields"] if len(analysis["fields"]) <= _MOST_REPEATED else [layout.UNFILTERED]
    )
    shared = {name: analysis[name] for name in ("script", "label", "order")} | {"version": version}
    starts, ends = bounds["consonants"].T
    is_thin = [*(ends[:-1] - starts[1:] < layout.SURE_OVERLAP).tolist(), False]
    for i, passage in zip(rows, packed, strict=True):
        alone = PackedDocument(
            whole.id, 0, whole.codes, deflate(b""), b"", b"", version, (passage,)
        )
        own = {"packed": alone.pack(), "number": passage.number, "balance": -weight}
        own["fields"] = fields + [layout.THIN] * is_thin[passage.number]
        out[layout.part_key(version, passage.number)] = {
            "part": layout.PASSAGE,
            "language": source["language"],
            "analysis": _ranked(passages.terms.row(i), preset) | shared | own,
        }
    without_text = record[: bounds["bytes"][0, 0]] + record[bounds["bytes"][-1, 1] :]
    title = whole.letters[: bounds["letters"][0, 0]]
    head = whole._replace(deflated_record=deflate(without_text), letters=title, version=version)
    head = head._replace(text_length=len(whole.letters) - len(title))
    packed[1:] = (x._replace(words=b"") for x in packed[1:])  # the first has the title's
    analysis["whole"] = head.with_passages(packed).pack()
    analysis |= {"version": version, "balance": weight * len(packed)}
    opening = 1 + int(bounds["letters"][:, 1].searchsorted(len(title) + OPENING_LETTERS))
    return head.with_passages(packed[: min(opening, _MOST_OPENING)])


def _packed(
    record: bytes, letters: bytes, bounds: Array, words: list[bytes]
) -> Iterator[PackedPassage]:
    for number, (x, its_words) in enumerate(zip(bounds, words, strict=True)):
        text, its_letters = record[slice(*x["bytes"])], letters[slice(*x["letters"])]
        yield PackedPassage(number, x.tobytes(), text, its_letters, its_words)
