"""A worksheet: named steps, each a formula of other names, in an order in which they can be worked."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from problems.answers.expression import Index
from problems.worksheet.arithmetic import FLOATS, Arithmetic, Shape, Value
from problems.worksheet.entrywise import PLUS
from problems.worksheet.expression import NOW, Constant, Expression, Reference


@dataclass(frozen=True)
class Naming:
    """How ids are made. Nothing reads them back."""

    step: Callable[[str, int], str] = "{}[{}]".format
    gradient: Callable[[str, str], str] = "d{}/d{}".format
    """Of a loss, by a quantity."""
    inner: Callable[[str], str] = "net({})".format
    """The weighted sum inside a quantity's activation."""

    def id(self, name: str, time: int | None) -> str:
        return name if time is None else self.step(name, time)


class GradientOf(NamedTuple):
    loss: str
    """The id of a step that is one number."""
    by: str
    inner: bool = False
    """It is by the sum inside that quantity's activation."""


class Quantity(NamedTuple):
    name: str
    shape: Shape
    timed: bool
    gradient: GradientOf | None = None

    @property
    def now(self) -> Reference:
        return Reference(self.name, NOW if self.timed else None, self.shape)


class GivenValue(NamedTuple):
    """A value that the steps start from."""

    quantity: str
    time: int | None


class Term(NamedTuple):
    formula: Expression
    time: int
    """What t is in the formula."""
    reads: tuple[str, ...]
    """The id of each of the formula's references."""


@dataclass(frozen=True, eq=False)
class Step:
    id: str
    quantity: str
    time: int | None
    terms: tuple[Term, ...]
    """Its value is their sum. A gradient has one for each place where its quantity is read; other steps have one."""

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name in term.reads))

    @cached_property
    def formula(self) -> Expression:
        """The terms as one formula, in which t has its value."""
        terms = [term.formula.at(term.time) for term in self.terms]
        return PLUS.simplified(*terms) if terms[1:] else terms[0]

    @cached_property
    def cost(self) -> int:
        return sum(1 + term.formula.cost for term in self.terms)

    def evaluate(self, values: Mapping[str, Value], arithmetic: Arithmetic = FLOATS) -> Value:
        total = None
        for formula, _, reads in self.terms:
            term = formula.compiled(arithmetic)([values[name] for name in reads])
            total = term if total is None else total + term
        return total


def run(steps: Iterable[Step], given: Mapping[str, Value], arithmetic: Arithmetic = FLOATS) -> dict[str, Value]:
    """The given values and those of every step. Call it under `np.errstate` unless all is known to be finite."""
    values = dict(given)
    for step in steps:
        values[step.id] = step.evaluate(values, arithmetic)
    return values


class CircleError(ValueError):
    def __init__(self, circle: Sequence[Step]) -> None:
        super().__init__(" → ".join(step.id for step in (*circle, circle[0])))
        self.circle = circle


class Worksheet:
    """Built once, by `give`, `define` and `gradients.add_gradients`; then `arrange` puts the steps in order."""

    def __init__(self, length: int, naming: Naming | None = None) -> None:
        self.length = length
        self.naming = naming or Naming()
        self.quantities: dict[str, Quantity] = {}
        self.given: dict[str, GivenValue] = {}
        self.steps: dict[str, Step] = {}
        self.equations: list[tuple[Reference, Expression]] = []
        """As they were written, with t in them."""
        self.constants: dict[str, float] = {}
        """Values that are the same in every variant and that nobody is given: t, T, π."""

    def give(self, name: str, shape: Shape, time: int | None = None) -> str:
        self.quantities.setdefault(name, Quantity(name, shape, time is not None))
        self.given[made := self.naming.id(name, time)] = GivenValue(name, time)
        return made

    def define(self, left: Reference, formula: Expression, times: Iterable[int] | None = None) -> list[Step]:
        """An equation in t holds at each step, or at `times`."""
        self.quantities.setdefault(left.name, Quantity(left.name, formula.shape, left.index is not None))
        self.equations.append((left, formula))
        if times is None:
            times = range(1, self.length + 1) if left.index and left.index.base == "t" else [self._fixed(left.index)]
        return [self.add(left.name, left.time(time, self.length), [self.term(formula, time)]) for time in times]

    def _fixed(self, index: Index | None) -> int:
        return Reference("", index).time(0, self.length) or 0

    def add(self, quantity: str, time: int | None, terms: Sequence[Term]) -> Step:
        """With no terms, it is zero."""
        terms = terms or [Term(Constant("0", self.quantities[quantity].shape), 0, ())]
        step = self.steps[self.naming.id(quantity, time)] = Step(
            self.naming.id(quantity, time), quantity, time, tuple(terms)
        )
        return step

    def id_of(self, reference: Reference, now: int = 0) -> str:
        return self.naming.id(reference.name, reference.time(now, self.length))

    def term(self, formula: Expression, time: int) -> Term:
        return Term(formula, time, tuple(self.id_of(reference, time) for reference in formula.references))

    def has(self, name: str) -> bool:
        return name in self.steps or name in self.given or name in self.constants

    def place(self, name: str) -> GivenValue:
        """The quantity and the time of an id."""
        return self.given.get(name) or GivenValue(self.steps[name].quantity, self.steps[name].time)

    def shape(self, name: str) -> Shape:
        return self.quantities[self.place(name).quantity].shape

    def ids_of(self, quantity: str) -> list[str]:
        """From step 1 to the last; not the ends of a recurrence."""
        if not self.quantities[quantity].timed:
            return [quantity]
        ids = (self.naming.step(quantity, time) for time in range(1, self.length + 1))
        return [name for name in ids if self.has(name)]

    def is_gradient(self, step: Step) -> bool:
        return self.quantities[step.quantity].gradient is not None

    def arrange(self) -> None:
        """Time by time and as written, wherever what a step reads allows it. Raises `CircleError`."""
        steps = list(self.steps.values())
        waiting = {step.id: sum(name in self.steps for name in step.inputs) for step in steps}
        readers: dict[str, list[int]] = {name: [] for name in self.steps}
        for place, step in enumerate(steps):
            for name in step.inputs:
                readers.get(name, []).append(place)

        def turn(place: int) -> tuple[bool, int, int]:
            step = steps[place]
            # Gradients were added in the order in which they are worked.
            return (True, 0, place) if self.is_gradient(step) else (False, step.time or 0, place)

        ready = sorted(turn(place) for place, step in enumerate(steps) if not waiting[step.id])
        arranged: dict[str, Step] = {}
        while ready:
            step = steps[heapq.heappop(ready)[-1]]
            arranged[step.id] = step
            for place in readers[step.id]:
                waiting[steps[place].id] -= 1
                if not waiting[steps[place].id]:
                    heapq.heappush(ready, turn(place))
        if len(arranged) < len(steps):
            raise CircleError(self._circle({step.id: step for step in steps if step.id not in arranged}))
        self.steps = arranged

    @staticmethod
    def _circle(stuck: Mapping[str, Step]) -> list[Step]:
        path, step = list[Step](), next(iter(stuck.values()))
        while step not in path:
            path.append(step)
            step = next(stuck[name] for name in step.inputs if name in stuck)
        return path[path.index(step) :]

    def needed_for(self, names: Iterable[str]) -> list[Step]:
        """These steps and all that they read, in order."""
        needed = set(names)
        for step in reversed(self.steps.values()):
            if step.id in needed:
                needed.update(step.inputs)
        return [step for step in self.steps.values() if step.id in needed]

    def start(self, given: Mapping[str, Value], arithmetic: Arithmetic = FLOATS) -> dict[str, Value]:
        return {name: arithmetic.filled(repr(value), ()) for name, value in self.constants.items()} | dict(given)

    def run(self, given: Mapping[str, Value], arithmetic: Arithmetic = FLOATS) -> dict[str, Value]:
        return run(self.steps.values(), self.start(given, arithmetic), arithmetic)
