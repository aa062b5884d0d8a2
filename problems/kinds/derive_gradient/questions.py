"""The gradients that can be asked of a cell, each as a sum over paths of derivatives within one step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from problems.cells.cell import Cell
from problems.kinds.derive_gradient.calculus import HIDDEN, LOSS, TARGET, before, equations_of, memory_of, now
from problems.worksheet.expression import Reference

Level = Literal["local", "one-step", "two-steps"]
_MANY_ROUTES = 3


class StepDerivative(NamedTuple):
    """The derivative of `of` by `by` through one step's equations."""

    of: Reference
    by: Reference
    time: int = 1


Path = tuple[StepDerivative, ...]


def id_of(name: Reference, time: int | None = None) -> str:
    """`c_prev` within one step, and `c1` at step 2 of two."""
    plain = "L" if name == LOSS else name.name
    if not name.index:
        return plain
    return plain + ("_prev" * bool(name.index.offset) if time is None else str(time + name.index.offset))


@dataclass(frozen=True, eq=False)
class Derivative:
    cell: Cell
    target: str
    """Its id within the cell, as in `dh2/dW_f`."""
    paths: tuple[Path, ...]
    omission: str | None = None
    """The mistake of following only one of the paths."""
    memory_path_only: bool = False
    """What flows through the other states between the steps is left out, and the statement says so."""

    @cached_property
    def links(self) -> Path:
        return tuple(dict.fromkeys(link for path in self.paths for link in path))

    @cached_property
    def times(self) -> tuple[int, ...]:
        return (1, 2) if any(link.time == 2 for link in self.links) else (1,)

    @property
    def level(self) -> Level:
        return "two-steps" if self.times[1:] else "one-step" if self.links[1:] else "local"

    @cached_property
    def is_drawn(self) -> bool:
        """One with a long link alone, or with two of them, is set only by its `target`."""
        long = sum(len(routes(self.cell, link.of, link.by)) >= _MANY_ROUTES for link in self.links)
        return long <= (self.level != "local")

    def part_id(self, link: StepDerivative) -> str:
        time = link.time if self.times[1:] else None
        return f"d{id_of(link.of, time)}_d{id_of(link.by, time)}"


@cache
def routes(cell: Cell, of: Reference, by: Reference) -> tuple[tuple[Reference, ...], ...]:
    """Each way from `of` back to `by` within a step, with both its ends."""
    if of == by:
        return ((by,),)
    formula = equations_of(cell).get(of)
    return tuple((of, *route) for name in (formula.references if formula else ()) for route in routes(cell, name, by))


def _chain(cell: Cell, of: Reference, by: Reference, time: int = 1) -> Path:
    """The links between the quantities that every route passes."""
    first, *others = routes(cell, of, by)
    passed = (name for name in first if all(name in route for route in others))
    return tuple(StepDerivative(*pair, time) for pair in pairwise(passed))


def _within_a_step(cell: Cell) -> Iterator[Derivative]:
    equations = equations_of(cell)
    names = dict.fromkeys(name for formula in equations.values() for name in formula.references if name != TARGET)
    for of in equations:
        for by in names:
            if of != by and routes(cell, of, by):
                yield Derivative(cell, f"d{id_of(of)}/d{id_of(by)}", (_chain(cell, of, by),))


def _over_two_steps(cell: Cell) -> Iterator[Derivative]:
    name = memory_of(cell)
    memory, others = now(name), [state for state in cell.states if state != name]
    if not (routes(cell, memory, before(name)) and routes(cell, HIDDEN, memory)):
        return
    back = StepDerivative(memory, before(name), 2)

    def question(target: str, *paths: Path, omission: str | None = None) -> Derivative:
        return Derivative(cell, target, paths, omission, memory_path_only=bool(others))

    for weight in map(Reference, cell.parameters):
        if routes(cell, memory, weight):  # It acts at step 2, and at step 1 through the state between them.
            paths = (StepDerivative(memory, weight, 2),), (back, StepDerivative(memory, weight))
            yield question(f"d{name}2/d{weight.name}", *paths, omission="one-step-only")
    for first in (before(name), now("x")):
        if routes(cell, memory, first):
            yield question(
                f"dh2/d{id_of(first, 1)}", (*_chain(cell, HIDDEN, memory, 2), back, StepDerivative(memory, first))
            )
    losses = _chain(cell, LOSS, memory), (*_chain(cell, LOSS, memory, 2), back)
    yield question(f"dL/d{name}1", *losses, omission="no-cell-carry" if others else "no-hidden-carry")
    across = [
        (StepDerivative(memory, before(state), 2), StepDerivative(now(state), memory))
        for state in others
        if routes(cell, memory, before(state)) and routes(cell, now(state), memory)
    ]
    if across:
        yield Derivative(cell, f"d{name}2/d{name}1", ((back,), *across), "no-hidden-carry")


@cache
def questions_of(cell: Cell) -> dict[str, Derivative]:
    return {question.target: question for question in (*_within_a_step(cell), *_over_two_steps(cell))}
