"""The inputs that a student's functions are tried on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng

from problems.kinds.code.arrays import Data
from problems.kinds.code.interfaces import Function, FunctionLayout
from problems.kinds.code.options import Role
from problems.kinds.code.unit import Unit, Values, upstream
from problems.worksheet.arithmetic import Value

MAIN, OTHER, ONE_EXAMPLE, ONE_STEP = "main", "other-sizes", "one-example", "one-step"
MARKED = (MAIN, OTHER)
"""A failure on the others is only a warning."""
ABOVE, BELOW = "above", "below"
"""The main inputs, nudged each way. They show the slope of the student's own forward function.

After either may come more letters, for another direction. Only the plain one is sent, so the others are secret.
"""
WITHOUT = "without-"
"""Before a gate: the main inputs with that gate's parameters at zero. Before a state: with that state at zero."""

_BATCH_AND_LENGTH = {MAIN: (3, 4), OTHER: (2, 6), ONE_EXAMPLE: (1, 2), ONE_STEP: (3, 1)}
_NUDGE = 2.0**-8
_LARGE_UPSTREAM = 8
"""So that a gradient which is clipped is seen to be."""


def forward_of(role: Role) -> Role:
    return "step-forward" if role.startswith("step") else "forward"


def _signed(rng: Generator, shape: Sequence[int], largest: float) -> Value:
    numbers = rng.uniform(-0.9, 0.9, shape)
    return (numbers + np.copysign(0.1, numbers)) * largest


def _drawn(rng: Generator, unit: Unit, name: str, leading: tuple[int, ...], batch: int) -> Value:
    source = unit.sources.get(name)
    if not (source and source.choices.any()):
        return _signed(rng, (*leading, *unit.shape(name), batch), 0.7 if name in unit.parameters else 1.2)
    numbers = np.stack([source.draw(rng, batch) for _ in range(leading[0])]) if leading else source.draw(rng, batch)
    # Near the author's own values, since an equation may have none elsewhere.
    return numbers if unit.is_whole(name) else numbers * rng.uniform(0.8, 1, numbers.shape)


@dataclass(frozen=True, eq=False)
class Probe:
    name: str
    layout: FunctionLayout
    values: Values
    length: int
    """How many times the unit is run."""

    @property
    def batch(self) -> int:
        return int(max(each.shape[-1] for each in self.values.values()))


class Probes:
    """Those of one forward function and its backward one, drawn as they are needed."""

    def __init__(self, layouts: Sequence[FunctionLayout], role: Role, seed: str) -> None:
        self._layouts, self._role, self._seed = layouts, forward_of(role), seed
        self._found: dict[str, Probe] = {}
        unit = layouts[0].unit
        self._looped = self._role == "forward" and bool(unit.states)
        self._batched = any(isinstance(each, Data) and "N" in each.axes for each in self._forward(layouts[0]).inputs)
        self.edges = (ONE_EXAMPLE,) * self._batched + (ONE_STEP,) * self._looped
        self.silenced = tuple(WITHOUT + name for name in (*unit.gates, *unit.states[1:]) if unit.gates)

    def _forward(self, layout: FunctionLayout) -> Function:
        return layout.functions[self._role]

    def __getitem__(self, name: str) -> Probe:
        if name not in self._found:
            layout = self._layouts[-1 if name == OTHER else 0]
            values = self._fresh(name, layout) if name in _BATCH_AND_LENGTH else self._from_main(name, layout.unit)
            # Exact in float32, so that every library starts from the same numbers.
            values = {quantity: value.astype("f4").astype(float) for quantity, value in values.items()}
            _, length = _BATCH_AND_LENGTH.get(name, _BATCH_AND_LENGTH[MAIN])
            self._found[name] = Probe(name, layout, values, length if self._looped else 1)
        return self._found[name]

    def _rng(self, name: str) -> Generator:
        return default_rng(int.from_bytes(hashlib.sha256(f"{self._seed} {self._role} {name}".encode()).digest()))

    def _fresh(self, name: str, layout: FunctionLayout) -> Values:
        unit, rng, (batch, length) = layout.unit, self._rng(name), _BATCH_AND_LENGTH[name]
        functions = [each for role, each in layout.functions.items() if forward_of(role) == self._role]
        passed = {quantity for each in functions for array in each.inputs for quantity in array.quantities}
        values = {}
        for quantity, ids in unit.given.items():
            in_time = self._looped and quantity not in (*unit.parameters, *unit.states)
            leading = (length,) if in_time else (len(ids),) if ids[1:] else ()
            count = batch if self._batched and quantity not in unit.parameters else 1
            large = name == OTHER and quantity in map(upstream, unit.outputs)
            values[quantity] = _drawn(rng, unit, quantity, leading, count) * (quantity in passed)
            values[quantity] *= _LARGE_UPSTREAM if large else 1
        return values

    def _from_main(self, name: str, unit: Unit) -> Values:
        values = self[MAIN].values
        if name.startswith(WITHOUT):
            what = name.removeprefix(WITHOUT)
            return {n: 0 * value if what in (n, unit.gate_of(n)) else value for n, value in values.items()}
        rng, nudge = self._rng(name.replace(BELOW, ABOVE)), _NUDGE if name.startswith(ABOVE) else -_NUDGE
        moved = (each for each in unit.differentiated if values[each].any())
        return values | {each: values[each] + _signed(rng, values[each].shape, nudge) for each in moved}
