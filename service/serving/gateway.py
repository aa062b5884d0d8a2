"""The application as ASGI, with threads that never wait for a browser.

WSGI servers and the usual adapters read a body in the thread that answers, so four phones on a bad network would stop
them. Here each request is gathered whole, and its reply is sent, outside the threads.
"""

import asyncio
import logging
import math
import re
import time
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple
from wsgiref.types import WSGIApplication

from a2wsgi.wsgi import build_environ
from werkzeug.test import run_wsgi_app

from service.platform.web.context import ARRIVED
from service.serving.balance import Load
from service.serving.turns import Turns

THREADS = 4
MOST_GATHERED_BYTES = 16 * 1024 * 1024
"""Above the limit of every route, so the application refuses whatever is cut off here."""
BODY_SECONDS = 300
_GIVES_WAY = re.compile(r"/problems/\d+/(code/|pages$)")
"""Programs and photos cost many autosaves each, so they join the queue one at a time, and the rest go between."""
_REST_RATIO, _LONGEST_REST_SECONDS, _IN_USE_SECONDS = 4, 0.1, 10
"""While others use the site, each of those is followed by a rest, so that most autosaves find nothing ahead of them."""
_IN_MEMORY_BYTES = 256 * 1024

log = logging.getLogger(__name__)


class _Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    content: bytes


def _refusal(status: int, cause: str) -> _Reply:
    return _Reply(status, [(b"content-type", b"text/plain")], cause.encode())


async def _gather(receive: Any, body: IO[bytes]) -> bool:
    """False if the sender has gone. What is past the limit is read and dropped, so that the sender hears why."""
    async with asyncio.timeout(BODY_SECONDS):
        while (message := await receive())["type"] != "http.disconnect":
            if body.tell() <= MOST_GATHERED_BYTES:
                body.write(message["body"])
            if not message["more_body"]:
                return True
    return False


def _answer(app: WSGIApplication, scope: Any, body: IO[bytes], arrived: float) -> _Reply:
    environ: Any = build_environ(scope, body)  # type: ignore[arg-type]
    environ[ARRIVED] = arrived
    # A chunked request states no length, but by now it has one.
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    environ.setdefault("CONTENT_LENGTH", str(body.tell()))
    body.seek(0)
    pieces, status, headers = run_wsgi_app(app, environ, buffered=True)
    encoded = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
    return _Reply(int(status[:3]), encoded, b"".join(pieces))


class Gateway:
    def __init__(self, app: WSGIApplication, at_once: int = 1, load: Load | None = None) -> None:
        self._app, self._load = app, load or Load()
        self._side_queue = asyncio.Lock()
        self._last_used = -math.inf
        self._turns = Turns[_Reply](THREADS, at_once)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        # A sender that asks first is told at once that its body is too large.
        refused_unsent = b"expect" in headers and int(headers.get(b"content-length", 0)) > MOST_GATHERED_BYTES
        try:
            with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
                if not (refused_unsent or await _gather(receive, body)):
                    return
                reply = await self._answer_in_turn(scope, body)
        except TimeoutError:
            reply = _refusal(408, f"The body of a request has {BODY_SECONDS} seconds to arrive.")
        except OSError:
            log.exception("a large request could not be kept in the temporary folder")
            reply = _refusal(503, "The server cannot store anything just now. Try again in a moment.")
        if self._load.is_lopsided:
            # The sender's next connection may be dealt to another process.
            reply.headers.append((b"connection", b"close"))
        await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
        await send({"type": "http.response.body", "body": reply.content})

    async def _answer_in_turn(self, scope: Any, body: IO[bytes]) -> _Reply:
        answer = partial(_answer, self._app, scope, body, arrived=time.monotonic())
        if not _GIVES_WAY.search(scope["path"]):
            self._last_used = time.monotonic()
            with self._load.one_more():
                return await self._turns.submit(answer)
        await self._side_queue.acquire()
        began = time.monotonic()
        try:
            return await self._turns.submit(answer)
        finally:
            rest = min(_REST_RATIO * (time.monotonic() - began), _LONGEST_REST_SECONDS)
            is_in_use = began - self._last_used < _IN_USE_SECONDS
            asyncio.get_running_loop().call_later(rest if is_in_use else 0, self._side_queue.release)
