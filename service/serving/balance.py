"""Evens out the web processes. The kernel deals connections at random, and each stays with the process that got it."""

from collections.abc import Iterator
from contextlib import contextmanager
from mmap import mmap

_NEARLY_IDLE = 1
_LONG_QUEUE = 4
"""Both count requests that are being answered or that wait their turn."""


class Load:
    """One process's share. `board` has a byte for each process, in memory that they all see."""

    def __init__(self, board: mmap | None = None, own: int = 0) -> None:
        self._board, self._own, self._requests = board or bytearray(1), own, 0

    def _add(self, change: int) -> None:
        self._requests += change
        self._board[self._own] = min(self._requests, _LONG_QUEUE)

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    @property
    def is_lopsided(self) -> bool:
        """Requests queue here while another process has little to do."""
        return self._requests >= _LONG_QUEUE and min(self._board[:]) <= _NEARLY_IDLE
