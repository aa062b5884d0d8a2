"""A cell of one unit, set to a memory task: its inputs, weights that solve it, and what any weights make it do."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from problems.convention import Convention
from problems.engine.arithmetic import ARRAYS
from problems.engine.cells import Cell, cell
from problems.engine.worksheet import worksheet
from problems.errors import BadProblemError
from problems.kinds._cell_choice import GatedName
from problems.kinds._memory_tasks import TASKS, WIDE_OPEN, Bits, Row, TaskName
from problems.problem import Model
from problems.text import Text

Array = NDArray[np.float64]
Weights = Mapping[str, Array]
"""For each gate: on the previous state, on each input, and the bias."""
Steps = Annotated[int, Field(strict=True, ge=8, le=50)]
Levels = tuple[Annotated[int, Field(ge=-10, le=10)], Annotated[int, Field(ge=-10, le=10)]]

ON, OFF = 0.6, 0.2
# The weights are the same for every sequence, so one matrix product serves the whole batch.
_SHARED_WEIGHTS = ARRAYS._replace(dot=lambda weights, rows: rows.dot(weights.T))


class Given(Model):
    cell: GatedName
    task: TaskName
    steps: Steps = 16
    control: Literal["u", "v"] = "u"
    """The input that carries the control bit; the other carries the data."""
    control_levels: Levels = (0, 1)
    """The input's value when its bit is clear, and when it is set."""
    data_levels: Levels = (0, 1)
    convention: Convention = Convention()

    @model_validator(mode="after")
    def _two_levels(self) -> Self:
        for field, (clear, set_) in (("control_levels", self.control_levels), ("data_levels", self.data_levels)):
            if clear == set_:
                raise BadProblemError(field, Text("The two values must differ.", "这两个值不能相同。"))
        return self


def failures(outputs: Array, wanted: Bits) -> Bits:
    return np.where(wanted, outputs < ON, outputs > OFF)


@dataclass(frozen=True)
class MemoryCell:
    given: Given

    @cached_property
    def cell(self) -> Cell:
        """Gates need a bias to stay open or shut by themselves; a second bias and peepholes would go unused."""
        return cell(self.given.cell, self.given.convention.model_copy(update={"biases": 1, "peepholes": False}))

    @cached_property
    def _order(self) -> list[int]:
        """From (control, data) to (u, v)."""
        return [0, 1] if self.given.control == "u" else [1, 0]

    @cached_property
    def levels(self) -> Array:
        """The clear values of u and v, then their set values."""
        levels = self.given.control_levels, self.given.data_levels
        return np.array([levels[place] for place in self._order], dtype=np.float64).T

    def encoded(self, bits: Bits) -> Array:
        return np.asarray(np.where(bits[..., self._order], self.levels[1], self.levels[0]), dtype=np.float64)

    @cached_property
    def model_answer(self) -> Weights:
        def for_levels(row: Row) -> Array:
            clear, set_ = self.levels
            on_inputs = np.array(row[1:3])[self._order] / (set_ - clear)
            return np.array([row[0], *on_inputs, row[3] - on_inputs @ clear])

        task = TASKS[self.given.task]
        write, content, always = map(for_levels, (task.write, task.content, WIDE_OPEN))
        if self.given.cell == "lstm":
            return {"f": -write, "i": write, "g": content, "o": always}
        return {"z": -write if self.given.convention.update == "keeps-old" else write, "r": always, "n": content}

    def outputs(self, weights: Weights, inputs: Array) -> Array:
        """The hidden state, by step and sequence."""
        given = {f"{state}0": np.zeros((inputs.shape[1], 1)) for state in self.cell.states}
        given |= {f"x{time}": step for time, step in enumerate(inputs, 1)}
        for gate, row in weights.items():
            given |= {f"U_{gate}": row[None, :1], f"W_{gate}": row[None, 1:3], f"b_{gate}": row[3:]}
        values = worksheet(self.cell, len(inputs)).run(given, _SHARED_WEIGHTS)
        return np.array([values[f"h{time}"][:, 0] for time in range(1, len(inputs) + 1)])
