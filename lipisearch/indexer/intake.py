"""Settling each document's language and id before it is analyzed, for every back end."""

import json
import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lipisearch.errors import LipisearchError, OnBad
from lipisearch.formats.messages import log
from lipisearch.indexer.document import UNKNOWN_FILE, Document, is_id
from lipisearch.indexer.store.segment import Segment, encoded
from lipisearch.text.languages import language

DETECT = "auto"
EARLIER = "an earlier document"


def in_language(documents: Iterable[Document], lang: str | None) -> Iterator[Document]:
    """Give the documents `lang`, if any. With `auto`, even stored ones are detected anew."""
    if not lang:
        return iter(documents)
    code = None if lang == DETECT else language(lang).code
    return (document._replace(lang=code) for document in documents)


def without_repeats(
    batch: list[Document], origins: dict[str, str], written: list[Segment], on_bad: OnBad
) -> list[Document]:
    """Leave out, as bad, each document whose id came earlier in the same input.

    Earlier ids are in the `written` segments, or else keys of `origins`, which gets the new ones.
    """
    ids, kept = encoded([document.id for document in batch]), []
    is_written = np.zeros(len(ids), bool)
    for segment in written:
        is_written |= segment.find(ids) >= 0
    for document, is_old in zip(batch, is_written.tolist(), strict=True):
        if is_old or document.id in origins:
            problem = f"the id {document.id!r} is also that of {origins.get(document.id, EARLIER)}"
            on_bad(LipisearchError(f"{document.origin}: {problem}"))
        else:
            origins[document.id] = document.origin
            kept.append(document)
    return kept


class _Identity(NamedTuple):
    """Digests that tell whether two documents are the same: of the file's path, of the record
    without its id, and of the title and text.
    """

    file: int
    record: int
    text: int

    @classmethod
    def of(cls, document: Document) -> "_Identity":
        parts = json.loads(document.stored) | {"id": ""}, [document.title, document.text]
        record, text = (xxh3_64_intdigest(json.dumps(part).encode()) for part in parts)
        return cls(document.file_digest, record, text)


class FileIds:
    """Gives documents that are named after their files ids that no other file has, in one command.

    A file replaces the document that came from the same path, or one with an identical record, as
    after a folder was moved. If another document has its id, the file gets a longer one, with as
    many of its folders as it takes. With `replace`, it takes its id from that document instead.

    `look_up` returns the stored documents that have any of the given ids.
    """

    def __init__(
        self, look_up: Callable[[list[str]], Iterable[Document]], replace: bool, on_bad: OnBad
    ) -> None:
        self._look_up, self._replace, self._on_bad = look_up, replace, on_bad
        self._taken: dict[str, _Identity] = {}
        self.vacated: set[str] = set()
        """The ids that files had before `replace` gave them others. The caller deletes these."""

    def assigned(self, batch: list[Document]) -> list[Document]:
        """The batch with its final ids and its file digests. A file given twice is kept once."""
        wanted = list({id for x in batch if x.path for id in _shorter_ids(x) + _longer_ids(x)})
        stored = {x.id: _Identity.of(x) for x in self._look_up(wanted)} if wanted else {}
        owners, kept = ChainMap(self._taken, stored), []
        for document in batch:
            try:
                named = self._assigned(document, owners) if document.path else document
            except LipisearchError as error:
                self._on_bad(error)
                continue
            if named:
                self.vacated.discard(named.id)
                kept.append(named)
        return kept

    def _assigned(self, document: Document, owners: Mapping[str, _Identity]) -> Document | None:
        # The name counts too, so that two links to one file stay two documents.
        path = os.fsencode(f"{document.path}\0{PurePath(document.id).name}")
        document = document._replace(file_digest=xxh3_64_intdigest(path))
        identity, ids = _Identity.of(document), _longer_ids(document)
        known = [id for id in ids + _shorter_ids(document) if id in owners]
        earlier = [id for id in known if owners[id].file == identity.file]
        if self._replace and self._taken.keys().isdisjoint([document.id, *earlier]):
            self.vacated.update(earlier)
            id = document.id
        else:
            same = (id for id in ids if id in owners and owners[id].record == identity.record)
            id = next(iter(earlier or same), None) or _free_id(document, identity, ids, owners)
        if id in self._taken:
            log.info(f"{document.origin}: the same as {id!r}, and indexed once.")
            return None
        self._taken[id] = identity
        if id == document.id:
            return document
        record = json.loads(document.stored) | {"id": id}
        return Document.again(record, document.origin, document.lang, document.file_digest)


def _free_id(
    document: Document, identity: _Identity, ids: list[str], owners: Mapping[str, _Identity]
) -> str:
    """The first of `ids` that a file can take without the loss of another document."""
    subject = f"{document.origin}: the id {document.id!r}"
    for id in ids:
        if (owner := owners.get(id)) is None:
            if id != document.id:
                log.warning(f"{subject} is another document's, so this one is {id!r}.")
            return id
        if owner.file == UNKNOWN_FILE and owner.text == identity.text:
            return id
        if owner.file == UNKNOWN_FILE and id == document.id:
            raise LipisearchError(
                f"{subject} has another text in the index, and the version that stored it did not "
                "note which file it came from. Use --replace to replace it. To keep both, first "
                "index its own file again"
            )
    raise LipisearchError(
        f"{subject} is another document's, and its folders give no other. Rename the file, or use "
        "--replace"
    )


def _longer_ids(document: Document) -> list[str]:
    """The document's id, and then that id with more and more of its parent folders before it."""
    ids = [document.id]
    for folder in reversed(PurePath(document.path).parts[1 : -document.id.count("/") - 1]):
        ids.append(f"{folder}/{ids[-1]}")
    return list(filter(is_id, ids))


def _shorter_ids(document: Document) -> list[str]:
    """The ids that the file would have got if one of its nearer folders had been indexed."""
    parts = document.id.split("/")
    return ["/".join(parts[first:]) for first in range(1, len(parts))]
