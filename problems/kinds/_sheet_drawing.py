"""Drawing networks for hand calculation, in batches, and keeping those that tell right from wrong.

The last axis of every array here runs over the candidates: NumPy is quick along it, and the others are tiny.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from problems.engine.arithmetic import ARRAYS, FLOATS, Arithmetic, Value
from problems.engine.cells import Cell
from problems.engine.names import shape
from problems.kinds._sheet_checks import Batch, Checks, Trial, Witness
from problems.marking.paper import Paper
from problems.marking.tolerance import Allowance

_SATURATED = {"sigmoid": 2.5, "tanh": 1.8}
"""Pre-activations beyond these give 0.92 and 0.95."""
_SAMPLE = 1024
_PROBES = 8
"""In one alone, a state can lie so near 0 that a mistake seems not to apply."""
_SHORT = 2
"""The most steps of a pass that is not long."""
_SPARED, _SPARED_IN_LONG_BACKWARD = 1 / 50, 1 / 16
_BATCH_SIZES = {"scalar": (128, 128, 3072, 8192), "vector": (48, 48, 512, 1024)}
"""The last is repeated. Fixed, so that a variant does not depend on how many are drawn after it."""


def _largest(values: Value) -> Value:
    return abs(values) if values.ndim == 1 else abs(values).max(axis=tuple(range(values.ndim - 1)))


_dot = partial(np.einsum, "ijb,jb->ib")
_FLOAT_BATCHES = FLOATS._replace(sigma=ARRAYS.sigma, tanh=np.tanh, largest=_largest)
_ARRAY_BATCHES = _FLOAT_BATCHES._replace(
    dot=_dot,
    dot_t=partial(np.einsum, "jib,jb->ib"),
    outer=lambda column, row: column[:, None] * row,
    crossed=lambda u, w, h, x: _dot(np.concatenate((u, w), axis=1), np.concatenate((x, h))),
)


def tenths(least: int, greatest: int) -> range:
    """As hundredths."""
    return range(10 * least, 10 * greatest + 1, 10)


@cache
def _either_sign(hundredths: range) -> Value:
    return np.array([sign * magnitude / 100 for sign in (1, -1) for magnitude in hundredths])


@dataclass(frozen=True, eq=False)
class Recipe:
    """What to draw, and what a draw must satisfy."""

    paper: Paper
    hidden: int
    inputs: int
    hundredths: Mapping[str, range]
    """For each role (`W`, `x`, `h`...), the magnitudes to draw from."""
    allowances: Callable[[Batch, Arithmetic], Mapping[str, Allowance]]
    least_size: int
    """In tolerances, of every asked value."""
    witness: Witness
    constants: Mapping[str, float]

    @property
    def arithmetic(self) -> Arithmetic:
        return _FLOAT_BATCHES if self.hidden == self.inputs == 1 else _ARRAY_BATCHES

    @cached_property
    def drawn(self) -> dict[str, tuple[Value, tuple[int, ...]]]:
        """For each id, the numbers to choose from and its shape."""
        return {
            name: (
                _either_sign(self.hundredths[quantity.partition("_")[0]]),
                shape(quantity, self.hidden, self.inputs, self.hidden),
            )
            for name, quantity in self.paper.sheet.given_quantities().items()
        }

    def candidates(self, rng: Generator, count: int) -> Batch:
        batch = {}
        for name, (choices, form) in self.drawn.items():
            size = count if self.arithmetic is _FLOAT_BATCHES else (*form, count)
            batch[name] = choices[(rng.random(size) * len(choices)).astype(int)]
        if self.paper.sheet.length > _SHORT and not self.paper.supplied:
            # Changes of sign would swing a long forward pass through 0, where tanh does nothing and mistakes hide.
            for time in range(2, self.paper.sheet.length + 1):
                batch[f"x{time}"] = np.copysign(batch[f"x{time}"], batch["x1"])
        return batch

    def run(self, candidates: Batch) -> Trial:
        values = self.paper.run({**self.constants, **candidates}, self.arithmetic)
        return Trial(values, self.allowances(values, self.arithmetic), self.arithmetic)

    @cached_property
    def checks(self) -> Checks:
        rng = default_rng(0)
        probe = {name: value + rng.random(value.shape) / 10 for name, value in self.candidates(rng, _PROBES).items()}
        spared = _SPARED_IN_LONG_BACKWARD if self.paper.supplied and self.paper.sheet.length > _SHORT else _SPARED
        return Checks(self.paper, self.witness, self.run(probe), self.run(self.candidates(rng, _SAMPLE)), spared)


def _sizeable(recipe: Recipe, trial: Trial) -> list[Value]:
    """No gate saturates, and no asked value is near 0."""
    sheet, (values, allowances, _) = recipe.paper.sheet, trial
    limits = {gate: _SATURATED["sigmoid" if gate in sheet.cell.sigmoids else "tanh"] for gate in sheet.cell.gates}
    times = range(1, sheet.length + 1)
    lively = [_largest(values[f"a_{gate}{time}"]) <= limit for gate, limit in limits.items() for time in times]
    large = [_largest(values[name]) >= recipe.least_size * allowed.tolerance for name, allowed in allowances.items()]
    return lively + large


def _accepted(recipe: Recipe, rng: Generator, count: int) -> Batch:
    trial = recipe.run(recipe.candidates(rng, count))
    keep = np.flatnonzero(np.all(_sizeable(recipe, trial) + recipe.checks.quick(trial), axis=0))

    def kept(value: Value) -> Value:
        return value.take(keep, axis=-1) if isinstance(value, np.ndarray) else value

    values = {name: kept(value) for name, value in trial.values.items()}
    allowances = {name: Allowance(*map(kept, allowed)) for name, allowed in trial.allowances.items()}
    final = np.flatnonzero(np.all(recipe.checks.thorough(Trial(values, allowances, trial.arithmetic)), axis=0))
    return {name: values[name][..., final].reshape(*form, len(final)) for name, (_, form) in recipe.drawn.items()}


def _choices(cell: Cell) -> dict[str, str]:
    """A GRU states its convention even when it is the default, since books differ."""
    convention = cell.convention
    choices: dict[str, str] = {"update": convention.update, "reset": convention.reset} if cell.name == "gru" else {}
    return choices if convention.layout == "concatenated" else {**choices, "layout": convention.layout}


def draw_networks(recipe: Recipe, rng: Generator) -> Iterator[dict[str, Any]]:
    """The fields of one checked network after another."""
    sheet = recipe.paper.sheet
    cell, times = sheet.cell, range(1, sheet.length + 1)
    choices = _choices(cell)
    slots = [(name, *name.split("_")) for name in cell.parameters]
    *first, last = _BATCH_SIZES["scalar" if recipe.hidden == 1 else "vector"]
    for size in chain(first, repeat(last)):
        batch = _accepted(recipe, rng, size)
        arrays = {name: batch[name] for name in (*cell.parameters, *(f"{state}0" for state in cell.states))}
        arrays["x"] = np.array([batch[f"x{time}"] for time in times])
        if sheet.targeted:
            arrays["targets"] = np.array([batch[f"target{time}"] for time in times])
        for row in zip(*(np.moveaxis(array, -1, 0) for array in arrays.values()), strict=True):
            fields = dict(zip(arrays, map(np.ndarray.tolist, row), strict=True))
            weights: dict[str, dict[str, Value]] = {gate: {} for gate in cell.gates}
            for name, role, gate in slots:
                weights[gate][role] = fields.pop(name)
            if choices:
                fields["convention"] = dict(choices)
            yield {"cell": cell.name, "weights": weights, **fields}
