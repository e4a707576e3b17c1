"""Several workers, as real processes. Linux's /proc lists them and their connections."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest

from lipisearch.errors import LipisearchError
from lipisearch.web.sockets import listening

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
PATIENCE = 300
"""Seconds after which a test that waits for an event has failed."""


def eventually(function):
    end = time.monotonic() + PATIENCE
    while not (result := function()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return result


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    with suppress(FileNotFoundError, ProcessLookupError):
        return {
            int(x) for x in children if b"spawn_main" in Path(f"/proc/{x}/cmdline").read_bytes()
        }
    return set()


@contextmanager
def started(index, *options):
    """Yields the process and its port."""
    command = [sys.executable, "-m", "lipisearch", "serve", "--index", index.path, *options]
    command += ["--port", "0", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            found = (re.search(r"Serving .*:(\d+)/", line) for line in process.stderr)
            yield process, int(next(filter(None, found))[1])
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def get(connection, path, **headers):
    connection.request("GET", path, headers=headers)
    reply = connection.getresponse()
    assert reply.status == 200
    return json.load(reply), reply.headers


def holds(worker, connection):
    client = f":{connection.sock.getsockname()[1]:04X}"
    rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    inodes = {f"socket:[{row[9]}]" for row in rows if row[2].endswith(client)}
    for descriptor in Path(f"/proc/{worker}/fd").iterdir():
        with suppress(FileNotFoundError):
            if str(descriptor.readlink()) in inodes:
                return True
    return False


def only(worker, port):
    """A connection to this worker."""

    def connect():
        get(connection := http.client.HTTPConnection("127.0.0.1", port, PATIENCE), "/api/health")
        return connection if holds(worker, connection) else connection.close()

    return closing(eventually(connect))


def ids(connection, query):
    return [hit["id"] for hit in get(connection, f"/api/search?q={query}")[0]["hits"]]


def test_each_worker_has_clients_and_options_sees_commits_and_is_replaced(songs, tmp_path):
    (synonyms := tmp_path / "synonyms.txt").write_text("zzyzx, gulmohar\n")
    site = {"Host": "songs.example", "Origin": "https://songs.example"}
    options = "--allow-host", site["Host"], "--allow-origin", site["Origin"], "--facets", "kind"
    with started(songs, *options, "--synonyms", synonyms) as (process, port):
        first, second = workers = workers_of(process)
        with ExitStack() as stack:
            burst = [http.client.HTTPConnection("127.0.0.1", port, PATIENCE) for _ in range(48)]
            for connection in burst:
                stack.enter_context(closing(connection)).connect()
            shares = [get(x, "/api/health") and holds(first, x) for x in burst]
            assert 4 < sum(shares) < 44  # by chance, it would fail once in a billion runs
        with pytest.raises(LipisearchError, match="in use"):
            listening("127.0.0.1", port)

        songs.add([{"id": "new", "text": "gulmohar ke neeche"}])
        for worker in workers:
            with only(worker, port) as connection:
                reply, headers = get(connection, "/api/search?q=zzyzx", **site)
                assert reply["hits"][0]["id"] == "new" and list(reply["facets"]) == ["kind"]
                assert headers["access-control-allow-origin"] == site["Origin"]

        os.kill(first, signal.SIGKILL)
        (third,) = eventually(lambda: workers_of(process) - workers)
        songs.delete(["new"])
        for worker in (third, second):
            with only(worker, port) as connection:
                assert "new" not in ids(connection, "zzyzx") and ids(connection, "chand")

        os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
        assert process.wait(PATIENCE) == 0 and "Traceback" not in process.stderr.read()
        assert not any(map(is_running, (second, third)))


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_server(sample_index, sent):
    with started(sample_index) as (process, port):
        workers = workers_of(process)
        process.send_signal(sent)
        assert process.wait(PATIENCE) == (0 if sent == signal.SIGTERM else -sent)
        assert len(workers) == 2 and eventually(lambda: not any(map(is_running, workers)))
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_a_worker_that_cannot_start_ends_the_server(songs, tmp_path):
    with started(songs) as (process, _):
        Path(songs.path).rename(tmp_path / "moved")
        os.kill(min(workers_of(process)), signal.SIGKILL)
        assert process.wait(PATIENCE) == 1
        assert "no such index" in (told := process.stderr.read()) and "Traceback" not in told


NO_DELAY = """
import socket, sys
from pathlib import Path
from lipisearch.web import processes, sockets

async def app(scope, receive, send):
    for descriptor in Path("/proc/self/fd").iterdir():
        try:
            with socket.fromfd(int(descriptor.name), socket.AF_INET, socket.SOCK_STREAM) as own:
                if own.getpeername() == tuple(scope.get("client", ())):
                    print(own.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY), flush=True)
        except OSError:
            pass
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})

def make_app():
    return app

if __name__ == "__main__":
    listener = sockets.listening("127.0.0.1", 0)
    port = listener.getsockname()[1]
    processes.run(make_app, listener, 2, lambda: print(port, flush=True))
"""


def test_a_workers_replies_are_sent_without_waiting_for_acknowledgements(tmp_path):
    (script := tmp_path / "script.py").write_text(NO_DELAY)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as process:
        try:
            port = int(process.stdout.readline())
            with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
                connection.request("GET", "/")
                assert connection.getresponse().status == 204 and int(process.stdout.readline())
        finally:
            process.terminate()
