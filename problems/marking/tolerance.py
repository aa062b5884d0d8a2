"""How far from a value an answer may lie."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from problems.worksheet.arithmetic import FLOATS, Arithmetic, Value
from problems.worksheet.expression import Noise
from problems.worksheet.rounding import four_places, or_two_digits, variances

if TYPE_CHECKING:
    from problems.marking.task import Task

_NOISE = 1e-12
"""A smaller difference is binary noise: 0.501 is exactly 0.001 from 0.5."""
_DEVIATIONS = 5
_NAMING_DEVIATIONS = 2.2
"""Enough, because a mistake is followed from the student's own answers, which removes the error before them."""
_SHARE_OF_SIZE = 0.001
"""Forgives a large value that is kept to four significant digits."""
_UNDER_HALF = 0.4
LEAST_DERIVED = _DEVIATIONS * four_places(1, 0) ** 0.5
"""Every answer is rounded once, so no derived tolerance is narrower."""


class Tolerance(NamedTuple):
    width: Value
    """An answer this near the key is right."""
    window: Value
    """An answer this near a mistake's value shows that mistake."""
    drift: float = 0
    """How both grow with the distance from the key of a value that follows from the student's own.

    Where the statement asks for no decimals, it is the share of any value that is allowed.
    """
    in_decimals: bool = True
    """The statement asks for decimal places, not for significant digits or a count."""

    def at_least(self, width: Value) -> "Tolerance":
        return Tolerance(np.maximum(self.width, width), self.window, self.drift, self.in_decimals)

    def of_a_count(self) -> "Tolerance":
        """However large it is, the next whole number is wrong."""
        return Tolerance(np.minimum(self.width, _UNDER_HALF), np.minimum(self.window, _UNDER_HALF))


def within(gap: Value, width: float) -> Value:
    return gap <= width + (min(_NOISE / 2, width / 1000) if width else _NOISE)


def narrowed(width: float, size: float) -> float:
    """The tolerance for a value whose largest entry is `size`: never so wide that 0 passes for it."""
    # An entry that is mere noise is printed as 0, so 0 must pass for it.
    return max(size / 2, _NOISE) if within(size, width) and not within(size, 0) else width


def _deviations(task: "Task", key: Mapping[str, Value], arithmetic: Arithmetic, noise: Noise) -> dict[str, Value]:
    with np.errstate(all="ignore"):
        found = variances(task.work, task.supplied, key, arithmetic, noise)
        return {name: np.nan_to_num(arithmetic.largest(found[name]) ** 0.5, posinf=0) for name in task.asked}


def honest_errors(task: "Task", key: Mapping[str, Value]) -> dict[str, float]:
    """The most that work goes wrong by if it keeps two significant digits of tiny values, as statements ask."""
    return {name: _DEVIATIONS * each for name, each in _deviations(task, key, FLOATS, or_two_digits).items()}


def derived_tolerances(
    task: "Task", key: Mapping[str, Value], arithmetic: Arithmetic = FLOATS, mostly_exact: Collection[str] = ()
) -> dict[str, Tolerance]:
    """From the error of work that keeps `DECIMALS` places. The `mostly_exact` parts get no share of their size."""
    tolerances = {}
    for name, found in _deviations(task, key, arithmetic, four_places).items():
        # None is found where the error overflows.
        deviation = np.maximum(found, LEAST_DERIVED / _DEVIATIONS)
        share = 0 if name in mostly_exact else _SHARE_OF_SIZE * arithmetic.largest(key[name])
        tolerances[name] = Tolerance(_DEVIATIONS * deviation + share, _NAMING_DEVIATIONS * deviation, _SHARE_OF_SIZE)
    return tolerances
