"""A server in this process, and Chromium. `SCREENSHOTS=DIR` keeps a picture of each test's end."""

import os
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from lipisearch import Index
from lipisearch.web import sockets
from lipisearch.web.app import create_app
from lipisearch.web.warm_up import warm_up

expect.set_options(timeout=30_000)


@pytest.fixture
def served():
    """Serves an index until the test ends, as a reader of its own. Gives the address."""
    with ExitStack() as stack:

        def serve(index, **options):
            own = Index.open(index.path)
            warm_up(own)
            listener = stack.enter_context(sockets.listening("127.0.0.1", 0))
            app = create_app(own, **options)
            config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1)
            running = uvicorn.Server(config)
            (thread := threading.Thread(target=running.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, running, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield serve


@pytest.fixture(scope="module")
def browser(need):
    path = need(os.environ.get("CHROMIUM") or shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, request):
    """No page may fail in a script, break its content policy, or ask another host."""
    pages, faults = [], []

    def open_page(address, **options):
        page, origin = browser.new_page(**options), "/".join(address.split("/")[:3]) + "/"
        page.on("pageerror", faults.append)
        page.on("console", lambda x: "Security Policy" in x.text and faults.append(x.text))
        page.on("request", lambda x: x.url.startswith(origin) or faults.append(x.url))
        pages.append(page)
        page.goto(address)
        return page

    yield open_page
    for number, page in enumerate(pages):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{request.node.name}-{number}.png")
        page.close()
    assert faults == []


class Held:
    """Keeps a page's requests to one route of the API from the server, until they are let go."""

    def __init__(self, page, route):
        self._page, self._pattern, self.requests = page, f"**/api/{route}?*", []
        page.route(self._pattern, lambda request: self.requests.append(request))

    def next(self):
        """The oldest one that has not been given out yet, once there is one."""
        for _ in range(3000):
            if self.requests:
                return self.requests.pop(0)
            self._page.wait_for_timeout(10)
        pytest.fail("the page made no request")

    def end(self):
        """Later requests reach the server at once."""
        self._page.unroute(self._pattern)


@pytest.fixture
def hold():
    return Held


@pytest.fixture
def compose():
    """Shows text as an input method's candidate or, with `commit`, accepts it."""

    def compose(page, text, commit=False):
        session = page.context.new_cdp_session(page)
        if commit:
            session.send("Input.insertText", {"text": text})
        else:
            caret = {"selectionStart": len(text), "selectionEnd": len(text)}
            session.send("Input.imeSetComposition", {"text": text, **caret})

    return compose
