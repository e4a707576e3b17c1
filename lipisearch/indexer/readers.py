"""Reading documents: JSON Lines, TREC/FIRE `<DOC>` files, text files, and folders of them."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from lipisearch import sgml
from lipisearch.errors import LipisearchError
from lipisearch.indexer import manifest
from lipisearch.indexer.document import Document
from lipisearch.textfile import OPENERS, StrPath, read_lines

Lines = Iterable[tuple[int, str]]

_JSON_LINES = {".jsonl", ".ndjson", ".json"}
_TEXT = {".txt", ".text", ".utf8", ".md", ""}
_TITLE_TAGS = ("title", "headline")


def read_documents(source: StrPath) -> Iterator[Document]:
    """The documents of a file, or of every file under a folder that is not hidden."""
    root = Path(source)
    if not root.exists():
        raise LipisearchError(f"{root}: no such file or folder")
    return _documents(root)


def _documents(root: Path) -> Iterator[Document]:
    base, paths = (root, _files(root)) if root.is_dir() else (root.parent, iter([root]))
    document = None
    for path in paths:
        for document in _read(path, path.relative_to(base).as_posix()):
            yield document
    if document is None:
        raise LipisearchError(f"{root}: no documents")


def _files(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise LipisearchError(f"{error.filename}: {error.strerror}")

    for folder, folders, files in os.walk(root, onerror=refuse):
        if manifest.LOCK_FILE in files or manifest.FILE in files:  # an index among its sources
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))


def _read(path: Path, name: str) -> Iterator[Document]:
    """FIRE names its `<DOC>` files in any way, so the content decides before the name does."""
    suffix = Path(path.stem).suffix if path.suffix.lower() in OPENERS else path.suffix
    lines, head = read_lines(path), []
    for numbered in lines:
        head.append(numbered)
        if numbered[1].strip():
            break
    first = head[-1][1].lstrip() if head else ""
    whole = chain(head, lines)
    if suffix.lower() in _JSON_LINES or first.startswith('{"'):
        yield from _json_lines(whole, path)
    elif first.startswith("<") and (
        suffix.lower() not in _TEXT or first[:4].lower() in {"<doc", "<?xm"}
    ):
        yield from _trec(whole, path)
    elif suffix.lower() in _TEXT:
        yield Document.of({"id": name, "text": "".join(line for _, line in whole)}, str(path))
    else:
        raise LipisearchError(f"{path}: not JSON Lines, a <DOC> file or a .txt file")


def _json_lines(lines: Lines, path: Path) -> Iterator[Document]:
    for number, line in lines:
        if line.strip():
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                place = f"{path}:{number}:{error.pos + 1}"
                raise LipisearchError(
                    f"{place}: bad JSON: {error.msg.removesuffix(' at')}"
                ) from error
            except (ValueError, RecursionError) as error:
                raise LipisearchError(f"{path}:{number}: bad JSON: {error}") from error
            yield Document.of(record, f"{path}:{number}")


def _trec(lines: Lines, path: Path) -> Iterator[Document]:
    for number, body in sgml.records(lines, "DOC", path):
        identifier, body = sgml.take(body, "docno")
        if not identifier:
            raise LipisearchError(f"{path}:{number}: this <DOC> has no <DOCNO>")
        title, body = sgml.take(body, "|".join(_TITLE_TAGS))
        record = {"id": identifier, "title": title, "text": sgml.plain(body)}
        yield Document.of(record, f"{path}:{number}")
