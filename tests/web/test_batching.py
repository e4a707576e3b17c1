import asyncio
import threading

import pytest

from lipisearch.web import batching
from lipisearch.web.batching import Batcher, Busy
from lipisearch.web.replies import Replies
from lipisearch.web.schemas import Search


def run(coroutine):
    """In a thread, since Playwright keeps a loop running in the main one."""
    results = []
    thread = threading.Thread(target=lambda: results.append(asyncio.run(coroutine)))
    thread.start()
    thread.join()
    return results[0]


def test_requests_share_a_batch_and_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(batching, "MOST_WAITING", 5)
    batches = []
    batcher = Batcher(lambda items: batches.append(items) or [-item for item in items])

    async def ask():
        return await asyncio.gather(*map(batcher, range(6)), return_exceptions=True)

    *results, last = run(ask())
    assert results == [0, -1, -2, -3, -4] and isinstance(last, Busy) and len(batches) == 1


def test_a_slow_batch_holds_up_no_other():
    started, other_done = threading.Event(), threading.Event()

    def work(items):
        started.set()
        return [other_done.wait(60) if item == "slow" else other_done.set() for item in items]

    async def ask():
        slow = asyncio.create_task((batcher := Batcher(work))("slow"))
        await asyncio.to_thread(started.wait)
        await batcher("quick")
        return await slow

    assert run(ask()) is True


@pytest.mark.parametrize(("room", "is_kept"), [(10**6, True), (20_000, False)])
def test_replies_are_kept_within_their_room(sample_index, sample_queries, room, is_kept):
    replies, requests = Replies(sample_index, room), [Search(q=q) for q in sample_queries]
    first, again = replies(requests)[0], replies(requests[:1])[0]
    assert first == again and (first is again) == is_kept


def test_no_reply_outlives_a_change_by_the_same_index(index_of):
    replies = Replies(index := index_of("dil"))
    assert b'"id":"0"' in replies([Search(q="dil")])[0]
    index.delete(["0"])
    assert b'"hits":[]' in replies([Search(q="dil")])[0]
