"""The routes. None of them changes the index."""

import logging
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lipisearch.derom.deromanizer import Deromanizer
from lipisearch.derom.languages import LANGUAGES, language
from lipisearch.errors import DamagedIndex, LipisearchError, Unavailable
from lipisearch.index import Index
from lipisearch.inert import inert
from lipisearch.web import schemas
from lipisearch.web.batching import Batcher, Busy
from lipisearch.web.replies import KEPT_BYTES, Replies

log = logging.getLogger(__name__)

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_STATIC = Path(__file__).parent / "static"
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),
]


def create_app(
    index: Index, hosts: Iterable[str] = LOOPBACK, kept_bytes: int = KEPT_BYTES
) -> FastAPI:
    """It answers only to these `hosts`, so that no other site's name can be pointed at it.

    `*` is any. It keeps `kept_bytes` of replies to searches, until the index changes.
    """
    app = FastAPI(
        title="lipisearch",
        version=metadata.version("lipisearch"),
        summary="Search Hindi and Bengali text across scripts.",
        docs_url=None,  # these two load scripts from other sites
        redoc_url=None,
        responses={code: {"model": schemas.Problem} for code in ("4XX", 503)},
    )
    replies = Replies(index, kept_bytes)
    searches = Batcher[schemas.Search, bytes](replies)
    deromanizers = {code: Deromanizer(code) for code in LANGUAGES}

    @app.get("/api/search", response_model=schemas.Results)
    async def search(asked: Annotated[schemas.Search, Query()]) -> Response:
        """A page of the best documents, each with its matching line."""
        return Response(await searches(asked), media_type="application/json")

    @app.get("/api/document", response_model=schemas.Document)
    def document(asked: Annotated[schemas.Fetch, Query()]) -> Any:
        """A whole document: as it was added, in native script, or in Roman letters."""
        if (view := replies.refresh().view(asked.id, asked.script)) is None:
            raise HTTPException(404, f"no document has the id {asked.id!r}")
        return view._asdict()

    @app.get("/api/deromanize", response_model=schemas.Deromanized)
    def deromanize(asked: Annotated[schemas.Deromanize, Query()]) -> Any:
        """Roman Hindi or Bengali in its own script."""
        model = deromanizers[language(asked.lang).code]
        return model.analyze([asked.text], keep_english=not asked.all)[0].as_dict()

    @app.get("/api/health", response_model=schemas.Health)
    def health() -> Any:
        """Whether the index can be read, and what it holds."""
        counts = replies.refresh().summary()._asdict()
        return {"status": "ok", "documents": len(index), "preset": index.preset, **counts}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(_STATIC / "docs.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (LipisearchError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _problem)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts), www_redirect=False)
    app.add_middleware(_with_headers)
    return app


async def _problem(_: Request, error: Exception) -> Response:
    """A fault of the index is told to the log alone, since it names paths or hosts."""
    status, message, headers = 400, str(error), None
    if isinstance(error, RequestValidationError):
        causes = (f"{str(each['loc'][1])[:60]}: {each['msg']}" for each in error.errors()[:5])
        status, message = 422, "; ".join(causes)
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, Busy):
        status, headers = 429, {"retry-after": "1"}
    elif isinstance(error, DamagedIndex | Unavailable):
        log.error("%s", inert(message))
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
