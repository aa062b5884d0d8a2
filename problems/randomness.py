"""Random choices, as plain Python values that can be stored."""

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def pick(rng: Generator, among: Sequence[T]) -> T:
    return among[int(rng.integers(len(among)))]


def shuffled(rng: Generator, count: int) -> list[int]:
    return [int(place) for place in rng.permutation(count)]


def hundredths(rng: Generator, low: float, high: float) -> float:
    return int(rng.integers(round(low * 100), round(high * 100), endpoint=True)) / 100
