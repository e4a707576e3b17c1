"""Giving a batch of documents their vectors."""

from collections.abc import Callable, Iterator
from functools import partial

from lipisearch.indexer.analysis.detection import CODES, LABELS
from lipisearch.indexer.batches import Batch
from lipisearch.indexer.document import Document, Vectors
from lipisearch.indexer.vectors import rows
from lipisearch.indexer.vectors.cutting import Sentence, fitted, sentences_in
from lipisearch.indexer.vectors.encoder import Encoder, deromanized, encoder_of
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.text.languages import ENGLISH


def vectors_of(
    batch: Batch, documents: list[Document], encoder: EncoderId, progress: Callable[[int], object]
) -> list[bytes]:
    """The rows of each of the `documents`, in the order of the `batch` that was made of them.

    One that has rows from the same encoder and language keeps them, so a rebuild needs no model.
    """
    by_id, (langs, _, labels) = {x.id: x for x in documents}, batch.columns[2:].tolist()
    found: dict[str, bytes] = {}
    wanted: dict[str | None, list[Document]] = {}
    for id, number, label in zip(batch.ids, langs, labels, strict=True):
        old, lang = by_id[id].vectors, CODES["langs"][number]
        if old and old == Vectors(encoder.fingerprint, lang, old.rows):
            found[id] = old.rows
        else:
            wanted.setdefault(None if LABELS[label] == ENGLISH else lang, []).append(by_id[id])
    progress(len(found))
    for read_in, some in wanted.items():
        found.update(_encoded(encoder_of(encoder), some, read_in, progress))
    return [found[id] for id in batch.ids]


def _encoded(
    encoder: Encoder, documents: list[Document], lang: str | None, progress: Callable[[int], object]
) -> Iterator[tuple[str, bytes]]:
    """Sentences are encoded by length, so progress is the documents' share of the work done."""
    sentences = _sentences(encoder, documents, lang)
    lengths = {sentence.text: sentence.tokens for sentence in sentences}
    packed: dict[str, bytes] = {}
    total, done, reported = sum(lengths.values()), 0, 0
    for texts, vectors in encoder.documents(lengths):
        packed.update(zip(texts, rows.packed(vectors), strict=True))
        done += sum(map(lengths.__getitem__, texts))
        progress((share := len(documents) * done // total) - reported)
        reported = share
    progress(len(documents) - reported)
    own: list[list[bytes]] = [[] for _ in documents]
    for owner, span, text, _ in sentences:
        doc, is_text = divmod(owner, 2)
        own[doc].append(rows.row(span if is_text else rows.IN_TITLE, packed[text]))
    return zip((x.id for x in documents), map(b"".join, own), strict=True)


def _sentences(encoder: Encoder, documents: list[Document], lang: str | None) -> list[Sentence]:
    """The owners are each document's title and then its text."""
    texts = [text for document in documents for text in (document.title, document.text)]
    spans = [(owner, span) for owner, text in enumerate(texts) for span in sentences_in(text)]
    lengths = partial(encoder.lengths, role="document")
    return fitted(texts, spans, partial(deromanized, lang=lang), lengths)
