"""Threads that answer so many requests `at_once`, until a slow one lets the next begin.

More would only fight over the GIL. The first threads do nearly all the work, so the others cost little memory.
"""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

Result = TypeVar("Result")

_TURN_SECONDS = 0.15
_LOOK_SECONDS = 0.05


class Turns(Generic[Result]):
    def __init__(self, threads: int, at_once: int) -> None:
        self._at_once = at_once
        self._waiting: SimpleQueue[tuple[Callable[[], Result], asyncio.Future[Result]]] = SimpleQueue()
        self._busy_since = [math.inf] * threads
        for rank in range(threads):
            threading.Thread(target=self._work, args=[rank], name=f"web-{rank}", daemon=True).start()

    def submit(self, job: Callable[[], Result]) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.put((job, future))
        return future

    def _work(self, rank: int) -> None:
        while True:
            ready_or_quick = sum(time.monotonic() - since <= _TURN_SECONDS for since in self._busy_since[:rank])
            if ready_or_quick < self._at_once:
                self._take_turn(rank)
            else:
                time.sleep(_LOOK_SECONDS)

    def _take_turn(self, rank: int) -> None:
        try:
            job, future = self._waiting.get(timeout=_LOOK_SECONDS if rank >= self._at_once else None)
        except Empty:
            return
        if future.cancelled():
            return
        self._busy_since[rank] = time.monotonic()
        try:
            settle = partial(future.set_result, job())
        except Exception as error:  # noqa: BLE001 - it is raised where the result is awaited
            settle = partial(future.set_exception, error)
        self._busy_since[rank] = math.inf
        # The loop is closed if the server stopped meanwhile.
        with suppress(RuntimeError):
            future.get_loop().call_soon_threadsafe(lambda: future.cancelled() or settle())
