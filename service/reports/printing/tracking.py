from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class ProgressTracker(Protocol):
    """Passes items through, showing progress if it likes. `iter` shows none."""

    def __call__(self, items: Sequence[T], /) -> Iterable[T]: ...
