"""How an index and its documents look on the cluster.

| field | holds | is |
|---|---|---|
| `terms`, `prefixes` | the preset's terms, and its grams' prefixes | ranked, by BM25 or in `.dfr` |
| `fields`, `numbers`, `names` | the metadata's terms, numbers and field names | filtered |
| `id`, `lang`, `script`, `label` | the id, and places in the lists of their names | both |
| `letters`, `title_length`, `words`, `record` | what alignment and hits need | fetched |
"""

import struct
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
from xxhash import xxh3_128_hexdigest

from lipisearch.derom.languages import LANGUAGES
from lipisearch.errors import Unavailable
from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.batches import Batch
from lipisearch.indexer.builder import SegmentBuilder
from lipisearch.indexer.document import Document
from lipisearch.indexer.manifest import Manifest
from lipisearch.indexer.segment import Segment, parsed
from lipisearch.indexer.terms import KIND_SHIFT, as_tokens, prefixes_of
from lipisearch.indexer.traits import LABELS, SCRIPTS
from lipisearch.kernel import Array
from lipisearch.opensearch.cluster import Json
from lipisearch.ragged import Ragged
from lipisearch.retrieval.scorers import BM25, DFR, default_scorer
from lipisearch.retrieval.shares import NO_SHARE, SHARES

FORMAT = 1
META = "lipisearch"
DFR_G = DFR(model="G")
_UNSTORED = ["terms", "prefixes", "fields", "numbers", "names"]
_COLUMNS = ("title_length", "lang", "script", "label")
_LONGEST_ID = 512
"""Bytes."""


def bm25_of(preset: str) -> BM25:
    return own if isinstance(own := default_scorer(preset), BM25) else BM25()


def meta_of(preset: str) -> Json:
    fields = asdict(replace(Manifest.new(preset), format=FORMAT))
    return {name: value for name, value in fields.items() if name != "segments"}


def definition(preset: str, shards: int | None, replicas: int | None) -> Json:
    dfr = {"type": "DFR", "basic_model": "g", "after_effect": "l", "normalization": "h3"}
    similarity = {
        "lipisearch_bm25": {"type": "BM25", **asdict(bm25_of(preset))},
        "lipisearch_dfr": dfr | {"normalization.h3.c": DFR_G.mu},
    }
    text = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
    also = {"dfr": text | {"similarity": "lipisearch_dfr"}}
    kinds: list[tuple[str, Json]] = [
        ("terms prefixes", text | {"similarity": "lipisearch_bm25", "fields": also}),
        ("fields numbers", {"type": "keyword", "doc_values": False}),
        ("id names lang script label", {"type": "keyword"}),
        ("letters words title_length record", {"type": "object", "enabled": False}),
    ]
    counts = {"number_of_shards": shards, "number_of_replicas": replicas}
    return {
        "settings": {"similarity": similarity} | {k: n for k, n in counts.items() if n is not None},
        "mappings": {
            "_meta": {META: meta_of(preset)},
            "_source": {"excludes": _UNSTORED},
            "dynamic": "strict",
            "properties": {name: kind for names, kind in kinds for name in names.split()},
        },
    }


def key_of(id: str) -> str:
    """A document's `_id`."""
    raw = id.encode(errors="backslashreplace")
    return raw.decode() if 0 < len(raw) <= _LONGEST_ID else xxh3_128_hexdigest(raw)


def number_key(field: int, number: float) -> str:
    """A string that sorts by the field's term, and then as the number does."""
    (bits,) = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    return f"{field:012x}{bits ^ ((1 << 64) - 1 if bits >> 63 else 1 << 63):016x}"


def sources_of(batch: Batch, documents: list[Document], preset: str) -> Iterator[Json]:
    numbers = defaultdict[int, list[str]](list)
    for field, number, row in batch.numbers.tolist():
        numbers[int(row)].append(number_key(int(field), number))
    names = {document.id: list({name for name, _ in document.fields}) for document in documents}
    for row, id in enumerate(batch.ids):
        terms = batch.terms.row(row)
        is_default = preset == DEFAULT
        words = terms[SHARES[terms >> KIND_SHIFT] != NO_SHARE] if is_default else terms
        yield {
            "id": id,
            "terms": " ".join(as_tokens(terms)),
            "prefixes": " ".join(as_tokens(prefixes_of(terms))) if is_default else "",
            "fields": as_tokens(np.unique(batch.field_terms.row(row))),
            "numbers": numbers[row],
            "names": names[id],
            "letters": _text(batch.letters.row(row)),
            "words": _text(np.unique(words).astype("<i8")),
            "record": batch.records[row].decode(),
        } | dict(zip(_COLUMNS, batch.columns[1:, row].tolist(), strict=True))


def _text(array: Array) -> str:
    return b64encode(array.tobytes()).decode()


def document_of(source: Json) -> Document:
    return Document.again(parsed(source["record"]), source["id"], list(LANGUAGES)[source["lang"]])


def segment_of(sources: list[Json]) -> Segment:
    """Fetched documents as the searcher takes them. Their postings have only their words.

    Kernels do not check bounds, so what they index by is checked here.
    """
    try:
        letters = Ragged.of_bytes([b64decode(source["letters"]) for source in sources])
        words, starts = Ragged.of_bytes([b64decode(source["words"]) for source in sources])
        terms = Ragged(words.view("<i8"), starts // 8)
        columns = np.array([[source[name] for source in sources] for name in _COLUMNS], np.int64)
        records = [source["record"].encode() for source in sources]
        ends = np.diff(letters.starts) + 1, len(LANGUAGES), len(SCRIPTS), len(LABELS)
        if any(((own < 0) | (own >= end)).any() for own, end in zip(columns, ends, strict=True)):
            raise ValueError("out of range")
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise Unavailable("the cluster has a document that lipisearch did not write") from error
    ids, none = [source["id"] for source in sources], Ragged(terms.values[:0], 0 * starts)
    columns = np.vstack([np.diff(terms.starts), columns])
    builder = SegmentBuilder()
    builder.add(Batch(ids, records, letters, terms, none, np.zeros((0, 3)), set(), columns))
    return builder.in_memory()
