"""Random networks for hand calculation."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

from problems.cells.cell import Cell, Sizes
from problems.marking.sampling import Sampler
from problems.marking.variant_checks import Batch
from problems.worksheet.arithmetic import Value
from problems.worksheet.graph import Worksheet
from problems.worksheet.values import Source

SAMPLE_SIZE = 1024
MOST_BATCHES = 12
SHORT = 2
"""The most steps of a pass that is not long."""
LEAST_KEPT = 1 / 50


def batch_sizes(sizes: Sizes) -> tuple[int, ...]:
    return (128, 128, 1024, 1024, 3072, 8192) if sizes.hidden == 1 else (48, 48, 512, 1024)


def tenths(least: int, greatest: int) -> range:
    """As hundredths."""
    return range(10 * least, 10 * greatest + 1, 10)


@cache
def _either_sign(hundredths: range) -> Value:
    return np.array([sign * magnitude / 100 for sign in (1, -1) for magnitude in hundredths])


def drawing(cell: Cell, sheet: Worksheet, hundredths: Mapping[str, range]) -> Callable[[Generator, int], Batch]:
    """`hundredths` has the magnitudes to draw from for each role (`W`, `x`, `h`...). Other states are drawn like c."""

    def source(quantity: str) -> Source:
        role = cell.parameters[quantity][0] if quantity in cell.parameters else quantity
        return Source(_either_sign(hundredths.get(role, hundredths["c"])), sheet.quantities[quantity].shape)

    sources = {name: source(quantity) for name, (quantity, _) in sheet.given.items() if name != "rate"}
    return lambda rng, count: {name: each.draw(rng, count) for name, each in sources.items()}


def networks(cell: Cell, sizes: Sizes, sampler: Sampler, rng: Generator) -> Iterator[dict[str, Any]]:
    """The fields of one checked network after another. It states its cell's choices, since books differ."""
    sheet, convention = sampler.task.sheet, cell.convention
    choices = {choice: getattr(convention, choice) for choice in cell.choices}
    choices |= convention.model_dump(include={"layout", "symbols"}, exclude_defaults=True)
    shapes = {name: cell.written_shape(quantity, sizes) for name, (quantity, _) in sheet.given.items()}
    times = range(1, sheet.length + 1)
    for variant in sampler.variants(rng):
        drawn = {name: value.reshape(shapes[name]).tolist() for name, value in variant.items()}
        fields: dict[str, Any] = {"cell": cell.name, "weights": {gate: {} for gate in cell.gates}}
        for name, (role, gate) in cell.parameters.items():
            (fields["weights"][gate] if gate else fields)[role if gate else "readout"] = drawn[name]
        fields |= {name: drawn[name] for name in ("h0", "c0") if name in drawn}
        if others := {state: drawn[f"{state}0"] for state in cell.states if f"{state}0" not in fields}:
            fields["states"] = others
        fields["x"] = [drawn[f"x{time}"] for time in times]
        if "target" in sheet.quantities:
            fields["targets"] = [drawn[f"target{time}"] for time in times]
        yield fields | {"convention": dict(choices)} if choices else fields
