"""A result's *record*: the version, the settings and the hashes of the inputs that made it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lipisearch.formats.atomic import is_stream, reported_as
from lipisearch.formats.textfile import STDIN, StrPath, expanded, name_of

if TYPE_CHECKING:
    from lipisearch.index import Index

Record = dict[str, Any]
"""Anything that JSON can hold."""


def record_of(command: str, inputs: Record, **settings: object) -> Record:
    from importlib import metadata  # slow to import

    versions = {"lipisearch": metadata.version("lipisearch")}
    if "measures" in settings:
        versions["ir-measures"] = metadata.version("ir-measures")
    return {"command": command, "versions": versions, "inputs": inputs, **settings}


def input_record(given: StrPath | Mapping[str, object], content: Mapping[str, object]) -> Record:
    """A file's path and hash. A pipe, or a mapping given in Python, has that of its `content`."""
    if not isinstance(given, Mapping) and str(given) != STDIN and not is_stream(expanded(given)):
        return file_record(given)
    digest = hashlib.sha256()
    for key in sorted(content):
        digest.update(json.dumps([key, content[key]], sort_keys=True, default=float).encode())
    path = None if isinstance(given, Mapping) else name_of(given)
    return {"path": path, "content_sha256": digest.hexdigest()}


def file_record(path: StrPath) -> Record:
    """A file's hash is `sha256sum`'s. A folder's covers the names and hashes of all its files."""
    root = expanded(path)
    with reported_as(path):
        if not root.is_dir():
            return {"path": str(path), "sha256": _sha256(root) if root.is_file() else None}
        digest = hashlib.sha256()
        for file in sorted(filter(Path.is_file, root.rglob("*"))):
            digest.update(json.dumps([file.relative_to(root).as_posix(), _sha256(file)]).encode())
    return {"path": str(path), "sha256": digest.hexdigest()}


def index_record(index: "Index") -> Record:
    """A folder has only its own name here, since a record may be published with a paper."""
    name = index.path.name if isinstance(index.path, Path) else str(index.path)
    record: Record = {"name": name, "documents": len(index), "digest": index.digest}
    return record | ({"encoder": Path(index.encoder).name} if index.encoder else {})


def as_json(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False, indent=2, default=float) + "\n"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
