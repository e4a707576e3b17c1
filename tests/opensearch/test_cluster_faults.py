"""A real node, behind a proxy that refuses, fails and asks for credentials."""

import base64
import json
import logging
import socket
import ssl

import pytest
import trustme

from lipisearch import Index, LipisearchError, Unavailable, index_files
from lipisearch.cli.demo import SAMPLE
from lipisearch.indexer import batches
from lipisearch.opensearch import writer
from lipisearch.opensearch.cluster import CA_FILE, PASSWORD, USER
from lipisearch.parallel import threads

SECRET = "गुप्त-s3cret"


def refusing(status_of):
    """Handles bulk requests, failing each item for whose id `status_of` gives a status."""

    def handle(request, body, forward):
        if "_bulk" not in request.path:
            return forward(body)
        lines, items = body.splitlines(True), []
        for action, source in zip(lines[::2], lines[1::2], strict=True):
            key = json.loads(action)["index"]["_id"]
            error = {"type": "made_up", "reason": "by the test"}
            if status := status_of(key):
                items.append({"index": {"_id": key, "status": status, "error": error}})
            else:
                items += json.loads(forward(action + source)[1])["items"]
        return 200, {"items": items}

    return handle


def test_loads_are_streamed_and_retried_on_429(proxy, url, monkeypatch):
    monkeypatch.setattr(writer, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(batches, "BATCH_DOCS", 2)
    seen, read, read_at_request = set(), [], []
    by_item = refusing(lambda key: 429 * (key not in seen and not seen.add(key)))

    def handle(request, body, forward):
        if "_bulk" in request.path:
            read_at_request.append(len(read))
            if len(read_at_request) == 1:
                return 429, {"error": {"type": "rejected", "reason": "queue full"}}
        return by_item(request, body, forward)

    index = Index.create(f"{proxy(handle)}/{url.rpartition('/')[2]}")
    count = 8 * (threads() + 2)
    assert index.add(read.append(n) or {"id": n, "text": "dil"} for n in range(count)) == count
    assert len(Index.open(url)) == count and read_at_request[0] < count / 2


def test_each_failed_item_is_named(proxy, url, caplog):
    bad = {"hi-verse-02": 400, "bn-verse-01": 500}
    through, skipped = f"{proxy(refusing(bad.get))}/{url.rpartition('/')[2]}", []
    with pytest.raises(Unavailable, match="2 refused"):
        index_files([SAMPLE / "docs.jsonl"], through)
    assert "docs.jsonl:2: OpenSearch refused 'hi-verse-02': made_up: by the test" in caplog.text
    assert "'bn-verse-01'" in caplog.text and "98 documents" in caplog.text
    assert index_files([SAMPLE / "docs.jsonl"], through, on_bad=skipped.append) == 98
    assert len(skipped) == 2


def test_a_missing_shard_is_an_error(url, rest):
    """With room for one shard on the node, the other is never assigned."""
    Index.create(url + "-whole", shards=1)
    (whole,) = json.loads(rest(url + "-whole")[1]).values()
    rest(url + "-whole", "DELETE")
    settings = {"number_of_shards": 2, "routing.allocation.total_shards_per_node": 1}
    settings["similarity"] = whole["settings"]["index"]["similarity"]
    assert rest(f"{url}?timeout=3s", "PUT", {"settings": settings, "mappings": whole["mappings"]})
    with pytest.raises(Unavailable, match="1 of 2 shards failed"):
        Index.open(url)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"_shards": {"total": 3, "successful": 2, "failures": [{"reason": "disk"}]}}, "1 of 3"),
        ({"timed_out": True}, "timed out"),
        ({"error": {"type": "made_up", "reason": "by the test"}}, "by the test"),
    ],
)
def test_partial_results_are_errors(proxy, remote, change, message):
    def handle(request, body, forward):
        status, reply = forward(body)
        if b"should" in (body or b""):
            reply = {"responses": [x | change for x in json.loads(reply)["responses"]]}
        return status, reply

    with pytest.raises(Unavailable, match=message):
        Index.open(f"{proxy(handle)}/sample").search("chand ki raat")


def test_tls_is_verified_and_credentials_stay_secret(proxy, remote, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    token, requests = base64.b64encode(f"reader:{SECRET}".encode()).decode(), []

    def handle(request, body, forward):
        requests.append(request)
        return forward(body) if request.headers["authorization"] == f"Basic {token}" else (401, b"")

    def secured(name):
        authority.issue_cert(name).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        return f"{proxy(handle, tls)}/sample"

    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    url = secured("127.0.0.1")
    monkeypatch.setenv(USER, "reader")
    monkeypatch.setenv(PASSWORD, SECRET + "x")
    with pytest.raises(Unavailable, match="TLS failed"):
        Index.open(url)
    monkeypatch.setenv(CA_FILE, str(tmp_path / "ca.pem"))
    with pytest.raises(Unavailable, match="TLS failed"):
        Index.open(secured("other.example"))
    assert not requests
    with pytest.raises(Unavailable, match="access denied") as denied:
        Index.open(url)
    monkeypatch.setenv(PASSWORD, SECRET)
    assert Index.open(url).search("chand ki raat")
    assert all(x not in caplog.text + str(denied.value) for x in (SECRET, token[:16]))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        (f"http://reader:{SECRET}@127.0.0.1:9200/a", "not in the URL"),
        (f"http://127.0.0.1:9200/a?password={SECRET}", "lower-case"),
        ("http://127.0.0.1:9200", "host:port/name"),
        ("http://127.0.0.1:9200/*", "lower-case"),
        ("http://127.0.0.1:9200/_all", "lower-case"),
        ("http://cluster.invalid:9200/a", "only over https"),
    ],
)
def test_bad_addresses_are_refused_unasked(url, message, monkeypatch):
    monkeypatch.setenv(USER, "reader")
    monkeypatch.setenv(PASSWORD, SECRET)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it connected"))
    with pytest.raises(LipisearchError, match=message) as error:
        Index.open(url)
    assert SECRET not in str(error.value)


def test_no_cluster_is_one_line():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match=r"/a: cannot connect: .*refused"):
            Index.open(f"http://127.0.0.1:{closed.getsockname()[1]}/a")
