"""The routes. None of them changes the index."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from typing import Annotated, TypeVar

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lipisearch.derom.deromanizer import AUTO, Deromanizer
from lipisearch.errors import DamagedIndex, LipisearchError, Unavailable, many
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.kernels.cancellation import Stopped
from lipisearch.text.languages import language
from lipisearch.web import schemas
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.origins import origin_of
from lipisearch.web.replies import KEPT_BYTES, Replies, batch_key, not_found
from lipisearch.web.routing import ModelRoute
from lipisearch.web.scheduler import Busy, Scheduler, Work
from lipisearch.web.static_files import static_file
from lipisearch.web.time_sharing import QUICK, Abandoned, TooCostly

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),
]
_Item = TypeVar("_Item")
_CALLING = Work[Callable[[], BaseModel], bytes](
    lambda functions: [function().model_dump_json().encode() for function in functions]
)
"""For the routes that do not search: the item is a function that makes the reply."""


def create_app(
    index: Index,
    hosts: Iterable[str] = LOOPBACK,
    kept_bytes: int = KEPT_BYTES,
    *,
    origins: Iterable[str] = (),
    defaults: Defaults = NO_DEFAULTS,
) -> FastAPI:
    """The ASGI app. It caches up to `kept_bytes` of search replies, until the index changes.

    It answers only requests whose Host is in `hosts`, which stops DNS rebinding. `*` allows any.
    Browsers let the pages of `origins`, and of no other site, read its replies.
    """
    app = FastAPI(
        title="lipisearch",
        version=metadata.version("lipisearch"),
        summary="Search text in ten Indic languages, across their own scripts and Roman.",
        docs_url=None,  # these two load scripts from other sites
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # queries are private
        responses={code: {"model": schemas.Problem} for code in ("4XX", 503)},
    )
    app.router.route_class = ModelRoute
    replies, scheduler = Replies(index, kept_bytes, defaults), Scheduler()
    searching = Work(replies, batch_key, has_time_limit=True)
    deromanizer_of = cache(Deromanizer)  # a language is loaded when it is first asked for

    async def answer(request: Request, work: Work[_Item, bytes], item: _Item) -> Response:
        body = await _unless_hung_up(request, scheduler.submit(work, item))
        return Response(body, media_type="application/json")

    @app.get("/api/search", response_model=schemas.Results)
    async def search(request: Request, asked: Annotated[schemas.Search, Query()]) -> Response:
        """A page of the best documents, each with its matching line, and the facets."""
        return await answer(request, searching, asked)

    @app.get("/api/suggest", response_model=schemas.Suggestions)
    async def suggest(request: Request, asked: Annotated[schemas.Suggest, Query()]) -> Response:
        """A field's values for what has been typed, counted among the matches of a query."""
        return await answer(request, searching, asked)

    @app.get("/api/similar", response_model=schemas.Hits)
    async def similar(request: Request, asked: Annotated[schemas.Similar, Query()]) -> Response:
        """The documents that are most like one."""
        return await answer(request, searching, asked)

    @app.get("/api/document", response_model=schemas.Document)
    async def document(request: Request, asked: Annotated[schemas.Fetch, Query()]) -> Response:
        """A document or a part of a long one: as it was added, in native script, or in Roman."""

        def reply() -> BaseModel:
            view = replies.refresh().view(
                asked.id, asked.script, start=asked.start, end=asked.end, lang=asked.lang
            )
            if view is None:
                raise not_found(asked.id)
            links = replies.site().links.of(view.metadata) if asked.links else {}
            return schemas.Document.model_validate(view._asdict() | {"links": links})

        return await answer(request, _CALLING, reply)

    @app.get("/api/deromanize", response_model=schemas.Deromanized)
    async def deromanize(
        request: Request, asked: Annotated[schemas.Deromanize, Query()]
    ) -> Response:
        """Roman text in its language's own script."""

        def reply() -> BaseModel:
            model = deromanizer_of(AUTO if asked.lang == AUTO else language(asked.lang).code)
            (line,) = model.analyze([asked.text], keep_english=not asked.all)
            return schemas.Deromanized.model_validate(line.as_dict())

        return await answer(request, _CALLING, reply)

    @app.get("/api/fields", response_model=schemas.Fields)
    async def fields(request: Request) -> Response:
        """The fields of the metadata, with their types."""

        def reply() -> BaseModel:
            described = [field._asdict() for field in replies.site().fields]
            return schemas.Fields.model_validate({"fields": described})

        return await answer(request, _CALLING, reply)

    @app.get("/api/health", response_model=schemas.Health)
    async def health(request: Request) -> Response:
        """Whether the index can be read, and what it holds."""

        def reply() -> BaseModel:
            summary = replies.refresh().summary()
            total, counts = sum(summary.scripts.values()), summary._asdict()
            return schemas.Health(status="ok", documents=total, preset=index.preset, **counts)

        return await answer(request, _CALLING, reply)

    for name, path in {"index": "/", "docs": "/docs", "static": "/static/{name}"}.items():
        app.add_api_route(path, static_file, name=name, include_in_schema=False)
    for kind in (LipisearchError, Stopped, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _problem)
    if allowed := [origin_of(site) for site in many(origins)]:
        app.add_middleware(CORSMiddleware, allow_origins=allowed, expose_headers=["retry-after"])
    # The last one added runs first, so the Host is checked whatever the origin is.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts), www_redirect=False)
    app.add_middleware(_with_headers)
    return app


async def _unless_hung_up(request: Request, result: asyncio.Future[bytes]) -> bytes:
    """Waits for the result, and gives it up if the client hangs up first.

    Most results come so soon that it is not worth a task to watch for that.
    """

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        if not result.done():
            result.set_exception(Abandoned())

    loop, watchers = asyncio.get_running_loop(), list[asyncio.Task[None]]()
    timer = loop.call_later(QUICK, lambda: watchers.append(loop.create_task(hang_up())))
    try:
        return await result
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()


async def _problem(_: Request, error: Exception) -> Response:
    """An error as JSON. The index's own errors name paths or hosts, so only the log has them."""
    status, message, headers = 400, str(error), None
    if isinstance(error, RequestValidationError):
        causes = (f"{str(each['loc'][0])[:60]}: {each['msg']}" for each in error.errors()[:5])
        status, message = 422, "; ".join(causes)
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, TooCostly):
        status = 422
    elif isinstance(error, Busy):
        status, headers = 429, {"retry-after": "1"}
    elif isinstance(error, DamagedIndex | Unavailable):
        log.error(message)
        status, message = 503, "the index cannot be read; the server's log says why"
    return JSONResponse({"error": message}, status, headers)


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await app(scope, receive, sending)

    return guarded
