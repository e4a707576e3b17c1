"""Running the requests' work in threads, so that no request waits long for another.

A *job* is one thread's work: a single request, or a batch of small ones that came while others
were being worked on. Jobs start one after another, but the next one starts beside a job that takes
longer than expected. From then on `time_sharing` may pause or stop them at their checkpoints.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from lipisearch.errors import LipisearchError, Unavailable
from lipisearch.kernels.cancellation import checking, checkpoint
from lipisearch.web.time_sharing import MOST_SLOW, Crowded, Job, TimeSharing

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Outcome = Sequence[object] | Exception

MOST_WAITING = 1000
_LARGEST_BATCH = 64
_PATIENCE = 0.01
"""The next job starts once the running one has taken this many seconds per request."""
_LONGEST_PATIENCE = 0.1
_THREADS = 4 * MOST_SLOW
_MOST_RESTARTED = 4
"""Jobs that were stopped as `Crowded` are run again from the start, this many at a time, so that
some threads stay free for quick jobs."""


class Busy(LipisearchError):
    """Too many other requests are unanswered."""


@dataclass(frozen=True)
class Work(Generic[_Item, _Result]):
    """What is done for one kind of request."""

    function: Callable[[list[_Item]], Sequence[_Result]]
    """Gives a result for each item of a batch."""
    batch_key: Callable[[_Item], Hashable | None] = lambda _: None
    """Items with the same key may share a batch, unless that key is None."""
    has_time_limit: bool = False


@dataclass(eq=False)
class _Request:
    work: Work[Any, Any]
    item: object
    batch_key: Hashable | None
    result: asyncio.Future[Any]


class Scheduler:
    """It works by callbacks, since a task for each job would cost a tenth of a search."""

    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self._unanswered: set[asyncio.Future[Any]] = set()
        self._next_start: asyncio.Handle | None = None
        """It starts the next job, unless the newest one ends first. None while there is no work."""
        self._threads, self._sharing = ThreadPoolExecutor(_THREADS), TimeSharing()
        self._crowded_out, self._restarted = deque[list[_Request]](), 0

    def submit(self, work: Work[_Item, _Result], item: _Item) -> asyncio.Future[_Result]:
        """A future for the item's result. If the caller completes it first, the work is stopped."""
        if len(self._unanswered) >= MOST_WAITING:
            raise Busy(f"{MOST_WAITING:,} requests are waiting; try again soon")
        result: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._unanswered.add(result)
        result.add_done_callback(self._unanswered.discard)
        self._enqueue(_Request(work, item, work.batch_key(item), result))
        return result

    def _enqueue(self, request: _Request) -> None:
        self._waiting.append(request)
        if self._next_start is None:  # soon, so that requests which came together share a batch
            self._next_start = asyncio.get_running_loop().call_soon(self._start_next)

    def _start_next(self) -> None:
        self._next_start = None
        if batch := self._next_batch():
            patience = min(_PATIENCE * len(batch), _LONGEST_PATIENCE)
            self._next_start = asyncio.get_running_loop().call_later(patience, self._start_next)
            self._threads.submit(self._run, batch, self._next_start)

    def _next_batch(self) -> list[_Request]:
        """The oldest request that is still wanted, and those that can be worked on with it."""
        waiting = [request for request in self._waiting if not request.result.done()]
        batch = waiting[:1]
        if batch and (first := batch[0]).batch_key is not None:
            alike = (x for x in waiting if x.work is first.work and x.batch_key == first.batch_key)
            batch = list(alike)[:_LARGEST_BATCH]
        taken = set(batch)
        self._waiting = [request for request in waiting if request not in taken]
        return batch

    def _run(self, batch: list[_Request], timer: asyncio.Handle | None) -> None:
        """A job's thread. One that is run again has no `timer`, since no other waits for it."""
        try:
            outcome: _Outcome = self._work_on(batch, timer is None)
        except Exception as error:
            outcome = error
        batch[0].result.get_loop().call_soon_threadsafe(self._end, batch, timer, outcome)

    def _end(self, batch: list[_Request], timer: asyncio.Handle | None, outcome: _Outcome) -> None:
        self._restarted -= timer is None
        if isinstance(outcome, Crowded):
            self._crowded_out.append(batch)
        else:
            self._answer(batch, outcome)
        if timer and timer is self._next_start:
            timer.cancel()
            self._start_next()
        while self._crowded_out and self._restarted < _MOST_RESTARTED:
            self._restarted += 1
            self._threads.submit(self._run, self._crowded_out.popleft(), None)

    def _answer(self, batch: list[_Request], outcome: _Outcome) -> None:
        for i, request in enumerate(batch):
            if request.result.done():
                continue
            if not isinstance(outcome, Exception):
                request.result.set_result(outcome[i])
            elif len(batch) == 1 or isinstance(outcome, Unavailable):
                request.result.set_exception(outcome)
            else:  # one request may have failed the whole batch, so each is tried alone
                request.batch_key = None
                self._enqueue(request)

    def _work_on(self, batch: list[_Request], is_admitted: bool) -> Sequence[object]:
        def is_abandoned() -> bool:
            return all(request.result.done() for request in batch)

        work = batch[0].work
        job = Job(len(batch), is_abandoned, work.has_time_limit, is_admitted)
        with self._sharing.running(job) as check, checking(check):
            checkpoint()
            return work.function([request.item for request in batch])
