"""Checking that an index has not changed, in a request that a search sends anyway."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from lipisearch.backends.opensearch.transport import Json
from lipisearch.errors import LipisearchError, Unavailable

_T = TypeVar("_T")
_CURRENT = ContextVar["Precondition | None"]("precondition", default=None)


class _Failed(Exception):
    """This ends the work whose precondition does not hold."""


@dataclass
class Precondition:
    """A search of the whole index, and a test of its answer."""

    body: Json
    holds: Callable[[Json], bool]
    is_confirmed: bool = False

    def result_of(self, work: Callable[[], _T]) -> _T | None:
        """What `work` returns, or None unless one of its searches has confirmed this.

        A user's error counts only then too, since a field that was unknown may be there by now.
        """
        token = _CURRENT.set(self)
        try:
            result = work()
        except _Failed:
            return None
        except LipisearchError as error:
            if self.is_confirmed or isinstance(error, Unavailable):
                raise
            return None
        finally:
            _CURRENT.reset(token)
        return result if self.is_confirmed else None

    def confirm(self, reply: Json) -> None:
        if not self.holds(reply):
            raise _Failed
        self.is_confirmed = True


def unconfirmed() -> Precondition | None:
    """The precondition that the next search has to take along, if there is one."""
    return found if (found := _CURRENT.get()) and not found.is_confirmed else None
