"""A web process with a queue lets its connections go, but only to one that has room."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from mmap import mmap
from threading import Event

import pytest

from service.serving.balance import Load
from service.serving.gateway import Gateway


def connections_closed(requests, load):
    """Of so many requests that arrive at once."""
    closed, all_here = [], Event()

    def app(_environ, start_response):
        all_here.wait()
        start_response("200 OK", [])
        return []

    async def receive():
        return {"type": "http.request", "body": b"", "more_body": False}

    async def send(message):
        closed.extend(value for name, value in message.get("headers", ()) if name == b"connection")

    async def let_go():
        all_here.set()

    async def all_at_once():
        gateway = Gateway(app, load=load)
        scope = {"method": "GET", "path": "/", "headers": [], "query_string": b"", "http_version": "1.1"}
        await asyncio.gather(*(gateway(scope, receive, send) for _ in range(requests)), let_go())

    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, all_at_once()).result()
    return closed.count(b"close")


@pytest.mark.parametrize(
    ("here", "elsewhere", "closed"), [(10, 0, 6), (10, 1, 6), (10, 2, 0), (4, 0, 0), (300, 300, 0)]
)
def test_connections_are_closed_while_a_queue_stands_beside_an_idle_process(here, elsewhere, closed):
    with mmap(-1, 2) as board, ExitStack() as others:
        other = Load(board, 1)
        for _ in range(elsewhere):
            others.enter_context(other.one_more())
        assert connections_closed(here, Load(board, 0)) == closed


def test_a_lone_process_keeps_its_connections():
    assert connections_closed(10, Load()) == 0
