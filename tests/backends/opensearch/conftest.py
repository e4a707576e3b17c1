"""`OPENSEARCH_DIR` is a folder for `scripts/opensearch`, which starts these tests' real nodes."""

import json
import os
import socket
import subprocess
import threading
import time
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import rmtree
from urllib.error import HTTPError

import pytest

from lipisearch import Index, index_files
from lipisearch.backends.opensearch import erasure, transport
from lipisearch.cli.demo import SAMPLE

SCRIPT = Path(__file__).parents[3] / "scripts" / "opensearch"


def send(url, method="GET", body=None):
    """The status and the body."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    request = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    try:
        with urllib.request.urlopen(request) as reply:
            return reply.status, reply.read()
    except HTTPError as error:
        return error.code, error.read()


def free_port():
    """A node takes the one 100 above it as well."""
    for port in range(19200, 19300):
        with suppress(OSError), ExitStack() as stack:
            for each in (port, port + 100):
                stack.enter_context(socket.create_server(("127.0.0.1", each)))
            return port
    raise OSError("no free port")


@pytest.fixture(scope="session")
def start_node(need):
    folder = need(os.environ.get("OPENSEARCH_DIR"), "OPENSEARCH_DIR")

    @contextmanager
    def start(seed=None):
        port = free_port()
        rmtree(Path(folder) / f"node-{port}", ignore_errors=True)
        seeds, url = [seed.rpartition(":")[2]] if seed else [], f"http://127.0.0.1:{port}"
        with subprocess.Popen([SCRIPT, folder, str(port), *seeds]) as process:
            try:
                deadline, status = time.monotonic() + 600, None
                while status != 200:
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.5)
                    with suppress(OSError):
                        status = send(f"{url}/_cluster/health?wait_for_nodes={1 + len(seeds)}")[0]
                yield url, process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="package")
def node(start_node):
    with start_node() as (url, _):
        yield url


@pytest.fixture(scope="session")
def rest():
    return send


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """No test sleeps for a busy cluster, or until it may erase, unless it asks to."""
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(erasure, "PATIENCE", 0)


@pytest.fixture
def url(node):
    """That of an index which is not there yet. Indexes whose names start with its name go too."""
    yield (own := f"{node}/test-{uuid.uuid4().hex}")
    send(f"{own}*", "DELETE")


@pytest.fixture(scope="session")
def ask():
    """Sends a request that must succeed, and gives its answer."""

    def ask(url, method="GET", body=None):
        status, reply = send(url, method, body)
        assert status in (200, 201), reply
        assert not json.loads(reply).get("failures"), reply
        return json.loads(reply)

    return ask


@pytest.fixture
def copy(node, ask):
    """Copies one index into another with OpenSearch's `_reindex`, and gives the other's URL."""

    def copy(source, target):
        names = [{"index": x.rpartition("/")[2]} for x in (source, target)]
        ask(f"{node}/_reindex?refresh", "POST", {"source": names[0], "dest": names[1]})
        return target

    return copy


@pytest.fixture
def frozen(ask):
    """Makes the index of an earlier format from its file, and gives its URL."""

    def frozen(url, format):
        stored = json.loads((Path(__file__).parent / f"frozen/format-{format}.json").read_bytes())
        ask(url, "PUT", stored["definition"])
        pairs = (({"index": {"_id": key}}, x) for key, x in stored["documents"].items())
        body = "".join(json.dumps(line) + "\n" for pair in pairs for line in pair).encode()
        assert not ask(f"{url}/_bulk?refresh", "POST", body)["errors"]
        return url

    return frozen


@pytest.fixture(scope="package")
def remote(node):
    index_files([SAMPLE / "docs.jsonl"], f"{node}/sample", shards=3, replicas=0)
    return Index.open(f"{node}/sample")


@pytest.fixture
def proxy(node):
    """Starts a proxy for the node, perhaps with TLS. `handle(request, body, forward)` answers.

    It gives its own address or, for the URL of an index, the URL of that index behind the proxy.
    """
    servers = []

    def start(handle, tls=None, index=node):
        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0))) or None
                status, reply = handle(
                    self, body, lambda x: send(node + self.path, self.command, x)
                )
                reply = json.dumps(reply).encode() if isinstance(reply, dict) else reply
                with suppress(ConnectionError):  # the client has given up
                    self.send_response(status)
                    self.send_header("content-type", "application/json")
                    self.end_headers()
                    self.wfile.write(reply)

            do_GET = do_POST = do_PUT = answer

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        return address + index.removeprefix(node)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
