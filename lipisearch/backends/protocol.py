"""What `Index` needs from a back end, whether that is a folder or a cluster."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from lipisearch.indexer.document import Document
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.inspection import Summary
from lipisearch.indexer.store.segment import Segment
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.searchable import Searchable

_T = TypeVar("_T")


class Backend(Searchable, Protocol):
    scorer: Scorer  # the one that a search uses unless it names another

    @property
    def fields(self) -> FieldCatalog: ...

    @property
    def summary(self) -> Summary: ...

    @property
    def digest(self) -> str:
        """A cheap digest of what is stored. It changes with any document."""

    def latest(self) -> "Backend":
        """The index as it is now. Returns itself if nothing has changed."""

    def check(self, scorer: Scorer) -> None:
        """Raise an error if the back end does not support this scorer."""

    def find(self, id: str) -> tuple[Segment, int] | None: ...

    def documents(self) -> Iterator[Document]: ...


class LiveBackend(Backend, Protocol):
    """The back end of a location without snapshots, for which `latest` takes a request."""

    def if_latest(self, work: Callable[[Backend], _T]) -> _T | None:
        """What `work` returns, or None unless its requests show that nothing has changed."""
