"""The API, through a real server."""

import http.client
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest

from lipisearch import Index, index_files
from lipisearch.cli.demo import SAMPLE


def request(url, path, method="GET", headers=None, **parameters):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=300)
    connection.request(method, f"{path}?{urlencode(parameters, True)}", headers=headers or {})
    with connection.getresponse() as reply:
        body = reply.read()
    connection.close()
    is_json = reply.headers["content-type"] == "application/json"
    return reply.status, json.loads(body) if is_json else body.decode(), reply.headers


def get(url, path, **parameters):
    status, body, _ = request(url, f"/api/{path}", **parameters)
    assert status == 200, body
    return body


def ids(url, **parameters):
    return [hit["id"] for hit in get(url, "search", **parameters)["hits"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    index_files([SAMPLE / "docs.jsonl"], folder := tmp_path_factory.mktemp("served"))
    return folder


@pytest.fixture(scope="module")
def url(serving, folder):
    with serving("serve", "--index", folder, "--allow-host", "songs.example") as address:
        yield address


def test_hits_are_the_librarys(url, sample_index):
    for options in ({}, {"collapse": True}, {"prefix": True}, {"plain": True}):
        hits = [hit.to_dict() for hit in sample_index.search("-barish chand ki ra", **options)]
        assert get(url, "search", q="-barish chand ki ra", **options)["hits"] == json.loads(
            json.dumps(hits)
        )


@pytest.mark.parametrize("collapse", [False, True])
def test_pages_add_up(url, collapse):
    paged, offset = [], 0
    while offset is not None:
        reply = get(url, "search", q="hai", limit=7, offset=offset, collapse=collapse)
        paged, offset = paged + [hit["id"] for hit in reply["hits"]], reply["next_offset"]
    assert len(paged) > 14 and paged == ids(url, q="hai", limit=100, collapse=collapse)


def test_filters_and_explanations(url):
    hits = get(url, "search", q="raat", filter=["script:roman", "-year:..2016"])["hits"]
    assert hits and all(x["script"] == "roman" for x in hits)
    assert all(x["metadata"].get("year", 2017) > 2016 for x in hits)
    typed = '🙂 -raat title:"chand ki" raat'
    reading = get(url, "search", q=typed, explain=True)["query"]
    assert [typed[a:b] for a, b in reading["spans"]] == ["🙂", "chand", "ki", "raat"]
    assert reading["spans"][-1][1] == len(typed) and "रात" in reading["words"][3]["readings"]


def test_documents_in_each_script(url):
    roman, native = (get(url, "document", id=f"hi-verse-{n}") for n in ("11", "01"))
    assert (roman["title"], roman["metadata"]["year"]) == ("Chaand ki raat", 2017)
    assert get(url, "document", id="hi-verse-11", script="native")["title"].endswith("की रात")
    converted = get(url, "document", id="hi-verse-01", script="roman")["text"]
    assert converted.isascii() and converted.count("\n") == native["text"].count("\n")


def test_deromanize_and_health(url):
    assert get(url, "deromanize", text="kal meeting hai", lang="hi")["output"] == "कल meeting है"
    assert "நாங்க" in get(url, "deromanize", text="naanga romba nalla", lang="auto")["output"]
    health = get(url, "health")
    assert (health["status"], health["documents"], health["fields"]["kind"]) == ("ok", 100, 100)


@pytest.mark.parametrize(
    ("path", "parameters", "status", "cause"),
    [
        ("suggest", {}, 422, "field: Field required"),
        ("suggest", {"field": "singr"}, 400, "'singer'"),
        ("similar", {"id": "nothing"}, 404, "'nothing'"),
        ("search", {"facets": "albun"}, 400, "'album'"),
        ("search", {"facets": ",".join(map(str, range(21)))}, 422, "at most 20"),
        ("search", {"sort": "-yeer"}, 400, "'year'"),
        ("search", {"q": "a", "boost": "singer"}, 400, "'singer'"),
        ("search", {"min_similarity": 1.5}, 422, "min_similarity:"),
        ("search", {"min_similarity": "nan"}, 422, "min_similarity:"),
        ("search", {"filter": "year:long ago"}, 400, "long ago"),
        ("search", {"select": "-kind:verse"}, 400, "select"),
        ("document", {"id": "hi-verse-11", "script": "native", "lang": "xx"}, 400, "'xx'"),
        ("document", {"id": "hi-verse-11", "start": -1}, 422, "start:"),
        ("search", {"q": "a", "limit": 0}, 422, "limit:"),
        ("search", {"q": "a", "offset": "ten"}, 422, "offset:"),
        ("search", {"q": "a", "offset": 10**9}, 422, "offset:"),
        ("search", {"q": "a", "page": 2}, 422, "page:"),
        ("search", {"q": "क" * 2001}, 422, "2000 characters"),
        ("search", {"q": "a", "filter": ["kind:a"] * 33}, 422, "filter:"),
        ("search", {"q": "a", "filter": "poet:rafi"}, 400, "'poet'"),
        ("search", {"q": "a", "filter": "verse"}, 400, "field:value"),
        ("search", {"q": f'"{"a " * 101}"'}, 400, "100 words"),
        ("document", {"id": "../nothing"}, 404, "'../nothing'"),
        ("document", {"id": "a", "script": "greek"}, 422, "script:"),
        ("deromanize", {"text": "a", "lang": "xx"}, 400, "'xx'"),
        ("nothing", {}, 404, "Not Found"),
    ],
)
def test_bad_parameters_are_named(url, path, parameters, status, cause):
    found, body, _ = request(url, f"/api/{path}", **parameters)
    assert found == status and cause in body["error"]


def test_one_bad_query_fails_no_other(url):
    queries = [f'"{"a " * 101}"' if n % 8 == 0 else f"raat {n}" for n in range(64)]
    with ThreadPoolExecutor(32) as pool:
        statuses = pool.map(lambda q: request(url, "/api/search", q=q)[0], queries)
    assert list(statuses) == [200 if n % 8 else 400 for n in range(64)]


def test_it_is_read_only_and_private(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    paths = request(url, "/openapi.json")[1]["paths"]
    assert len(paths) == 7 and all(list(methods) == ["get"] for methods in paths.values())
    origin = {"Origin": "https://other.example", "Access-Control-Request-Method": "GET"}
    for method in ("GET", "OPTIONS", "POST", "DELETE"):
        status, _, headers = request(url, "/api/health", method, origin)
        assert status == (200 if method == "GET" else 405)
        assert not any(name.lower().startswith("access-control") for name in headers)
    assert request(url, "/static/../app.py")[0] == 404


def test_a_file_that_the_browser_has_is_not_sent_again(url):
    tags = [request(url, path)[2]["etag"] for path in ("/static/page.js", "/")]
    statuses = [request(url, "/static/page.js", headers={"If-None-Match": x})[0] for x in tags]
    assert statuses == [304, 200]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]:80", 200), ("songs.example", 200), ("other.example", 400)],
)
def test_the_host_is_checked(url, host, status):
    for path in ("/", "/api/health"):
        assert request(url, path, headers={"Host": host})[0] == status


def test_commits_are_picked_up_and_faults_are_not_told(serving, tmp_path):
    index = Index.create(folder := tmp_path / "index")
    with serving("serve", "--index", folder) as url:
        assert ids(url, q="patang") == []
        index.add([{"id": "a/b", "text": "नीली पतंग"}, *({"id": n, "text": "dil"} for n in "123")])
        assert ids(url, q="patang") == ["a/b"] and get(url, "document", id="a/b")
        index.delete(["a/b"])
        assert ids(url, q="patang") == [] and get(url, "health")["documents"] == 3
        folder.rename(tmp_path / "moved")
        status, body, _ = request(url, "/api/search", q="dil")
        assert status == 503 and str(tmp_path) not in body["error"]
        (tmp_path / "moved").rename(folder)
        assert len(ids(url, q="dil")) == 3


@pytest.mark.parametrize("start", [b"GET /api/search?q=", b"GET / HTTP/1.1\r\nCookie: "])
def test_a_request_that_never_ends_is_refused(url, start):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), 300) as connection:
        connection.sendall(start.ljust((1 << 16) + 1, b"a"))
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_a_port_in_use_is_one_line(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "lipisearch", "serve", "--index", folder, "--port", port]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and port in result.stderr
