"""Creating, opening and changing an index, given its path or its URL."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lipisearch.backends.local.backend import LocalBackend
from lipisearch.errors import LipisearchError, needing
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer import writer
from lipisearch.indexer.address import folder_of, is_url
from lipisearch.indexer.inspection import Info, folder_info
from lipisearch.indexer.vectors.choice import EncoderChoice

if TYPE_CHECKING:
    from lipisearch.backends.opensearch.writer import Remote


class Folder:
    """An index in a folder. `Remote` has the same methods for one on OpenSearch."""

    has_snapshots = True  # what `open` returns stays as it is when the index changes

    def __init__(self, path: Path, encoder: EncoderChoice = None) -> None:
        self.path, self.open = path, partial(LocalBackend, path)
        self.info = partial(folder_info, path)
        self.create = partial(writer.create, path, encoder=encoder)
        self.add = partial(writer.add, path, encoder=encoder)
        self.choose_fields = partial(writer.choose_fields, path)
        self.delete = partial(writer.delete, path)
        self.rebuild = partial(writer.rebuild, path, path, encoder=encoder)


def location_of(
    path: StrPath,
    shards: int | None = None,
    replicas: int | None = None,
    encoder: EncoderChoice = None,
) -> "Folder | Remote":
    """The other arguments are for what is then written there."""
    if is_url(path):
        if encoder not in (None, False):
            raise LipisearchError("an encoder is for an index in a folder, and not on OpenSearch")
        with needing("opensearch"):
            from lipisearch.backends.opensearch.writer import Remote
        return Remote(str(path), shards, replicas)
    if (shards, replicas) != (None, None):
        raise LipisearchError("shards and replicas are for an index on OpenSearch")
    return Folder(folder_of(path), encoder)


def index_info(path: StrPath) -> Info:
    return location_of(path).info()
