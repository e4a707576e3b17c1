"""Other sites' pages calling the API, in Chromium. Each site is a server on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from lipisearch.errors import LipisearchError
from lipisearch.web.origins import origin_of

pytest_plugins = ["web_fixtures"]
CALL = """async ([url, options]) => {
  try {
    const reply = await fetch(url, options);
    return [reply.status, await reply.json()];
  } catch {
    return "blocked";
  }
}"""


@pytest.fixture
def port(tmp_path_factory):
    """Of a site with an empty page. By number and by name, it is two origins."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path_factory.mktemp("site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site.server_port
        site.shutdown()


def test_only_a_named_site_can_read_replies(browser, serving, served, sample_index, port):
    named, other = f"http://localhost:{port}", f"http://127.0.0.1:{port}"
    search = "/api/search?q=chand+ki+raat&filter=script:roman"
    with (
        serving("serve", "--index", sample_index.path, "--allow-origin", f"{named}/") as url,
        browser.new_page() as page,
    ):
        page.goto(named)
        for options in ({}, {"headers": {"content-type": "application/json"}}):  # a preflight
            status, reply = page.evaluate(CALL, [url + search, options])
            assert (status, reply["hits"][0]["id"]) == (200, "hi-verse-11")
        status, reply = page.evaluate(CALL, [f"{url}/api/search?q=a&limit=0", {}])
        assert status == 422 and "limit" in reply["error"]
        assert page.evaluate(CALL, [url + search, {"credentials": "include"}]) == "blocked"
        assert page.evaluate(CALL, [served(sample_index) + search, {}]) == "blocked"
        page.goto(other)
        assert page.evaluate(CALL, [url + search, {}]) == "blocked"


@pytest.mark.parametrize("method", ["GET", "OPTIONS"])
def test_a_named_site_does_not_get_past_the_host_check(served, sample_index, method):
    url = served(sample_index, origins=["https://songs.example"]) + "/api/health"
    headers = {"Origin": "https://songs.example", "Access-Control-Request-Method": "GET"}
    with urlopen(Request(url, headers=headers, method=method)) as reply:
        assert reply.headers["access-control-allow-origin"] == "https://songs.example"
        assert "Origin" in reply.headers["vary"]
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(url, headers=headers | {"Host": "songs.example"}, method=method))
    with refusal.value as reply:
        assert reply.status == 400 and "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(
    ("site", "origin"),
    [
        ("HTTPS://Songs.Example:443/", "https://songs.example"),
        ("http://localhost:3000", "http://localhost:3000"),
        ("http://[::1]:80", "http://[::1]"),
        ("https://गीत.example", f"https://{'गीत'.encode('idna').decode()}.example"),
        ("*", "*"),
    ],
)
def test_a_site_is_written_as_browsers_write_it(site, origin):
    assert origin_of(site) == origin


@pytest.mark.parametrize(
    "site",
    [
        "",
        "null",
        "songs.example",
        "localhost:3000",
        "https://*.example",
        "https://songs.example/lyrics",
        "https://a.example,b.example",
        "https://me@songs.example",
        "file:///",
    ],
)
def test_what_is_no_origin_is_refused(site):
    with pytest.raises(LipisearchError, match="scheme and host"):
        origin_of(site)
