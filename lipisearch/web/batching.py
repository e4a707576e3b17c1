"""Requests that come while others are worked on are then worked on together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from lipisearch.errors import LipisearchError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MOST_WAITING = 1000
_LARGEST_BATCH = 64
_PATIENCE = 0.1
"""Seconds after which the next batch starts beside a slow one."""
_MOST_BATCHES = 8


class Busy(LipisearchError):
    pass


class Batcher(Generic[_Item, _Result]):
    """`work` runs in a thread, and gives each item's result or error."""

    def __init__(self, work: Callable[[list[_Item]], Sequence[_Result | Exception]]) -> None:
        self._work, self._waiting = work, deque[tuple[_Item, asyncio.Future[_Result]]]()
        self._running: set[asyncio.Task[None]] = set()
        self._dispatcher: asyncio.Task[None] | None = None

    async def __call__(self, item: _Item) -> _Result:
        if len(self._waiting) >= MOST_WAITING:
            raise Busy(f"{MOST_WAITING:,} requests are waiting; try again soon")
        future: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._dispatcher is None or self._dispatcher.done():
            self._dispatcher = asyncio.create_task(self._dispatch())
        return await future

    async def _dispatch(self) -> None:
        while self._waiting:
            while len(self._running) >= _MOST_BATCHES:
                await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            size = min(len(self._waiting), _LARGEST_BATCH)
            batch = [self._waiting.popleft() for _ in range(size)]
            self._running.add(task := asyncio.create_task(self._run(batch)))
            task.add_done_callback(self._running.discard)
            await asyncio.wait([task], timeout=_PATIENCE)

    async def _run(self, batch: list[tuple[_Item, asyncio.Future[_Result]]]) -> None:
        try:
            results = await asyncio.to_thread(self._work, [item for item, _ in batch])
        except Exception as error:
            results = [error] * len(batch)
        for (_, future), result in zip(batch, results, strict=True):
            if future.cancelled():
                continue
            if isinstance(result, Exception):
                future.set_exception(result)
            else:
                future.set_result(result)
