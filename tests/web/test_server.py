"""What the server does with connections, in this process, where its work can be watched."""

import http.client
import json
import mimetypes
import socket
import threading
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from lipisearch import Index
from lipisearch.kernels.cancellation import checking, checkpoint
from lipisearch.retrieval import views
from lipisearch.web import sockets, time_sharing
from lipisearch.web.replies import Replies
from lipisearch.web.static_files import FOLDER

pytest_plugins = ["web_fixtures"]
PATIENCE = 60
"""Seconds after which a test that waits for an event has failed."""


class Endless:
    """Work that goes on until a checkpoint stops it."""

    def __init__(self):
        self.started, self.stopped = threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, *_, **options):
        self.started.release()
        try:
            while True:
                checkpoint()
        finally:
            self.stopped.release()


@pytest.fixture
def endless(monkeypatch):
    """Every query that starts with `endless` is."""
    work, search_many = Endless(), Index.search_many

    def search(index, queries, *arguments, **options):
        if any(query.startswith("endless") for query in queries):
            work()
        return search_many(index, queries, *arguments, **options)

    monkeypatch.setattr(Index, "search_many", search)
    return work


def sent(url, path):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
    connection.request("GET", path)
    return connection


def get(url, path):
    with closing(sent(url, path)) as connection:
        reply = connection.getresponse()
        return reply.status, reply.headers["content-type"], reply.read()


def test_replies_are_sent_without_waiting_for_acknowledgements():
    with (
        sockets.listening("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_slow_searches_hold_up_no_other_and_end_when_their_clients_hang_up(
    served, sample_index, endless, monkeypatch
):
    monkeypatch.setattr(time_sharing, "TIME_LIMIT", float("inf"))
    url = served(sample_index)
    clients = [sent(url, f"/api/search?q=endless{n}&limit=100") for n in range(12)]
    assert all(endless.started.acquire(timeout=PATIENCE) for _ in clients)
    status, _, body = get(url, "/api/search?q=chand+ki+raat")
    assert status == 200 and b"hi-verse-01" in body
    assert not endless.stopped.acquire(blocking=False)
    for client in clients:
        client.close()
    assert all(endless.stopped.acquire(timeout=PATIENCE) for _ in clients)


def test_a_conversion_ends_when_its_client_hangs_up(served, sample_index, monkeypatch):
    monkeypatch.setattr(views, "romanize", work := Endless())
    with closing(sent(served(sample_index), "/api/document?id=hi-verse-01&script=roman")):
        assert work.started.acquire(timeout=PATIENCE)
    assert work.stopped.acquire(timeout=PATIENCE)


def test_hanging_up_during_a_refresh_is_no_fault_of_the_index(sample_index, monkeypatch):
    def hung_up():
        raise time_sharing.Abandoned

    monkeypatch.setattr(Index, "refresh", lambda _: checkpoint())  # as on a cluster
    with checking(hung_up), pytest.raises(time_sharing.Abandoned):
        Replies(sample_index).refresh()


def test_a_search_past_the_time_limit_says_so(served, sample_index, endless, monkeypatch):
    url = served(sample_index)
    monkeypatch.setattr(time_sharing, "TIME_LIMIT", 0.05)
    status, _, body = get(url, "/api/search?q=endless")
    assert status == 422 and "stopped after 0.05 seconds" in json.loads(body)["error"]


def test_content_types_do_not_come_from_the_system(served, sample_index, monkeypatch):
    types = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
    types[".svg"] = "image/svg+xml"
    mimetypes.init()
    for suffix in types:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    url = served(sample_index)
    paths = {f"/static/{file.name}": file.suffix for file in FOLDER.iterdir()}
    for path, suffix in (paths | {"/": ".html", "/docs": ".html"}).items():
        assert get(url, path)[1].partition(";")[0] == types[suffix]


def test_a_long_document_is_converted_in_pieces_as_it_is_whole(index_of, monkeypatch):
    index = index_of("kal raat\n\nchand nikla tha\nआज बादल हैं\n" * 5)
    whole = [index.view("0", script) for script in ("native", "roman")]
    monkeypatch.setattr(views, "_PIECE_CHARACTERS", 10)
    assert [index.view("0", script) for script in ("native", "roman")] == whole
    assert whole[0].text.startswith("कल रात\n\n") and whole[1].text.isascii()
    assert whole[0].original_text == index.get("0")["text"]
    assert index.view("0", "original").original_text is None
