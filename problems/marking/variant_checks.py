"""Which candidates of a batch suit a calculator and show each mistake. The last axis runs over the candidates."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from problems.marking.task import AskedStep, Route, Task, WrongRoute, follow
from problems.marking.tolerance import Tolerance
from problems.marking.variations import Variation
from problems.parts import Mistake
from problems.worksheet.arithmetic import BATCHES, Value
from problems.worksheet.entrywise import SIGMOID, TANH, Jump
from problems.worksheet.expression import Apply
from problems.worksheet.graph import Step

Batch = dict[str, Value]
Witness = Callable[[Variation, Step], Hashable | None]
"""Groups the places where a mistake can show; it must show at one place in each group. `None` is no group."""

_VISIBLE = 3
"""A mistake moves its part by this many tolerances."""
_APART = 2
"""It lies this many windows from any other mistake, so that no answer is within both."""
_VISIBLE_ONCE = 2
"""Made at one step alone, it moves its part by this many: rounding can take back only one."""
_NOISE = 1e-9
_TELLING_ENTRIES = 2
"""Two vectors that differ in their first entries differ; the rest need not be compared."""
_OFTEN = 0.08
"""A check that fails this share of candidates comes first, so that the rest is done on few."""
_UNSATURATED = {SIGMOID: (0.5, 0.4242), TANH: (0, 0.9469)}
"""The middle of each one's range, and how far from it a sum of 2.5 or 1.8 leads."""
_CLEAR_OF_AN_EDGE = 0.005
_MANY_VALUES = 5
_FEASIBLE = 0.9
_MOST_MECHANICAL = 24
"""Checks for each variant, of the mechanical mistakes that hide most often."""
_PLANNING_BUDGET = 8_000
"""Operations spent on finding those."""

largest = BATCHES.largest


def anywhere(variation: Variation, step: Step) -> Hashable:
    return variation


@dataclass(frozen=True, eq=False)
class _Way:
    """One wrong way to an asked value."""

    name: str
    mistake: Mistake
    route: Route


@dataclass(frozen=True)
class EvaluatedBatch:
    """Candidates that have been run."""

    values: Batch
    tolerances: Mapping[str, Tolerance]
    _wrong: dict[_Way, Value] = field(default_factory=dict)

    def taken(self, kept: Value) -> "EvaluatedBatch":
        def some(value: Value) -> Value:
            return value.take(kept, axis=-1) if np.ndim(value) and value.shape[-1] > 1 else value

        tolerances = {name: Tolerance(*map(some, each)) for name, each in self.tolerances.items()}
        return EvaluatedBatch({name: some(value) for name, value in self.values.items()}, tolerances)

    def wrong(self, way: _Way) -> Value:
        if way not in self._wrong:
            self._wrong[way] = follow(way.route, self.values, BATCHES)
        return self._wrong[way]

    def moved(self, way: _Way) -> Value:
        return largest(self.wrong(way) - self.values[way.name])


Check = Callable[[EvaluatedBatch], Value]


def _shows(ways: Iterable[_Way], margin: int, trial: EvaluatedBatch) -> Value:
    # What has no value at all is plain to see.
    return ~reduce(np.logical_and, (trial.moved(way) < margin * trial.tolerances[way.name].width for way in ways))


def _sizeable(name: str, least: int, trial: EvaluatedBatch) -> Value:
    size = largest(trial.values[name])
    return (size >= least * trial.tolerances[name].width) | (size == 0)


def _few_zeros(names: Sequence[str], trial: EvaluatedBatch) -> Value:
    return sum(largest(trial.values[name]) == 0 for name in names) <= len(names) / 4


def _unsaturated(name: str, middle: float, reach: float, trial: EvaluatedBatch) -> Value:
    return largest(trial.values[name] - middle) <= reach


def _clear(edge: Callable[..., Value], operands: Sequence[Step], trial: EvaluatedBatch) -> Value:
    gap = abs(edge(*(operand.evaluate(trial.values, BATCHES) for operand in operands)))
    return gap.reshape(-1, gap.shape[-1]).min(axis=0) >= _CLEAR_OF_AN_EDGE


def _all_different(names: Sequence[str], trial: EvaluatedBatch) -> Value:
    """Where two numbers are equal, or one is 0 or 1, many mistakes give the same answer."""
    sizes = np.sort(np.broadcast_arrays(0, 1, *(abs(trial.values[name]) for name in names)), axis=0)
    return (np.diff(sizes, axis=0) > 0).all(axis=0)


def _for_a_calculator(task: Task, least_size: int) -> Iterator[Check]:
    """No asked value is near 0, no gate saturates, and rounding decides no comparison."""
    sheet = task.sheet
    yield from (partial(_sizeable, name, least_size) for name in task.asked)
    yield partial(_few_zeros, list(task.asked))
    for step in sheet.needed_for(task.asked):
        for formula, time, _ in step.terms:
            if isinstance(formula, Apply) and formula.operator in _UNSATURATED:
                yield partial(_unsaturated, step.id, *_UNSATURATED[formula.operator])
            for node in formula.walk() if step in task.work else ():
                if isinstance(node, Apply) and isinstance(node.operator, Jump) and node.operator.edge:
                    terms = [sheet.term(operand, time) for operand in node.operands]
                    reads = [name for term in terms for name in term.reads]
                    if all(map(sheet.has, reads)) and any(name in sheet.steps for name in reads):
                        yield partial(_clear, node.operator.edge, [Step("", "", None, (term,)) for term in terms])


class _Rivalry(NamedTuple):
    """The ways to one value. The first so many are witnesses; the rest are only there to be told apart from."""

    ways: list[_Way]
    rivals: Value
    """For each witness, which of the ways belong to other mistakes."""

    @classmethod
    def of(cls, witnesses: list[_Way], others: list[_Way], sample: EvaluatedBatch) -> "_Rivalry":
        def differ(one: _Way, other: _Way) -> bool:
            return one.mistake != other.mistake and abs(few[one] - few[other]).max() > _NOISE

        ways = witnesses + others
        few = {way: sample.wrong(way)[..., :8] for way in ways}
        return cls(ways, np.array([[differ(own, way) for way in ways] for own in witnesses]))

    def recognisable(self, trial: EvaluatedBatch) -> Iterable[tuple[_Way, Value]]:
        """Whether each witness stands apart from the key and from every other mistake."""
        name, count = self.ways[0].name, len(self.rivals)
        right, *found = np.broadcast_arrays(trial.values[name], *map(trial.wrong, self.ways))
        right = right.reshape(-1, right.shape[-1])
        wrong = np.array(found).reshape(len(found), *right.shape)
        moved = (abs(wrong[:count] - right) >= _VISIBLE * trial.tolerances[name].width).any(axis=1)
        wrong = wrong[:, :_TELLING_ENTRIES]
        close = (abs(wrong[:count, None] - wrong) < _APART * trial.tolerances[name].window).all(axis=2)
        return zip(self.ways[:count], moved & ~(close & self.rivals[:, :, None]).any(axis=1), strict=True)


def _applying(
    asked: AskedStep, wrong_routes: Iterable[WrongRoute], sample: EvaluatedBatch
) -> Iterator[tuple[_Way, WrongRoute]]:
    """A mistake applies if it ever changes the value. At size 1, `reset-side` may not."""
    for wrong_route in wrong_routes:
        way = _Way(asked.step.id, wrong_route.mistake, wrong_route.route)
        if not (sample.moved(way) <= _NOISE).all():
            yield way, wrong_route


class Checks:
    """Planned once, on a `sample`. A check that no candidate there passes is dropped.

    In a long backward pass, asking every mistake to show at each gate of each step would leave no candidate. So the
    one-step mistakes are checked, the plainest first, as long as the share `least_kept` of the sample still passes.
    If that is 0, they are not checked, and the mechanical mistakes are.
    """

    def __init__(
        self, task: Task, sample: EvaluatedBatch, witness: Witness, least_size: int, least_kept: float
    ) -> None:
        self._sample = sample
        self._rivalries: list[_Rivalry] = []
        throughout, once = self._curated(task, witness)
        self._named = [ways for ways in throughout if _shows(ways, _VISIBLE, sample).any()]
        self._first = [check for check in _for_a_calculator(task, least_size) if self._failing(check) < 1]
        self._last: list[Check] = []
        shown = [partial(_shows, ways, _VISIBLE) for ways in self._named]
        self._first += [check for check in shown if self._failing(check) > _OFTEN]
        if least_kept:
            left = np.all(np.broadcast_arrays(*(check(sample) for check in shown)), axis=0)
            self._plan(
                [partial(_shows, ways, _VISIBLE_ONCE) for ways in once if ways not in throughout], left, least_kept
            )
        else:
            numbers = (name for name in task.sheet.given if not task.sheet.shape(name))
            varied = [name for name in numbers if len(np.unique(sample.values[name])) >= _MANY_VALUES]
            self._first += self._mechanical(task)
            if varied and self._failing(different := partial(_all_different, varied)) < _FEASIBLE:
                self._first.append(different)
        del self._sample

    def _failing(self, check: Check) -> float:
        return float(1 - np.mean(check(self._sample)))

    def _curated(self, task: Task, witness: Witness) -> tuple[list[tuple[_Way, ...]], list[tuple[_Way, ...]]]:
        throughout: dict[Hashable, dict[_Way, None]] = defaultdict(dict)
        once: dict[Hashable, dict[_Way, None]] = defaultdict(dict)
        for asked in task.asked.values():
            witnesses: list[_Way] = []
            others: list[_Way] = []
            for way, wrong_route in _applying(asked, asked.curated, self._sample):
                keys = [(each.once, key) for each in wrong_route.variations if (key := witness(each, asked.step))]
                for time, key in keys:
                    (once if time else throughout)[key][way] = None
                (others if all(time for time, _ in keys) else witnesses).append(way)
            if witnesses:
                self._rivalries.append(_Rivalry.of(witnesses, others, self._sample))
        return list(dict.fromkeys(map(tuple, throughout.values()))), list(dict.fromkeys(map(tuple, once.values())))

    def _plan(self, wanted: Sequence[Check], left: Value, least_kept: float) -> None:
        fewest = max(1, left.sum() * least_kept)
        for check in sorted(wanted, key=self._failing):
            if (left & (row := check(self._sample))).sum() >= fewest:
                left = left & row
                (self._first if self._failing(check) > _OFTEN else self._last).append(check)

    def _mechanical(self, task: Task) -> Sequence[Check]:
        """Each quantity is tried at its last step alone, which is enough for a mistake that is made throughout."""
        checks: list[Check] = []
        budget = _PLANNING_BUDGET
        for asked in {each.step.quantity: each for each in task.asked.values()}.values():
            if budget > 0:
                budget -= sum(step.cost for each in asked.mechanical for step in each.route)
                checks += (
                    partial(_shows, [way], _VISIBLE) for way, _ in _applying(asked, asked.mechanical, self._sample)
                )
        # Mistakes that hide in the same candidates need one check between them.
        rows = ((check(self._sample), check) for check in checks)
        different = {row.tobytes(): check for row, check in rows if row.any() and not row.all()}
        return sorted(different.values(), key=self._failing, reverse=True)[:_MOST_MECHANICAL]

    def quick_faults(self, trial: EvaluatedBatch) -> Value:
        """By the checks that refuse most candidates."""
        return len(self._first) - sum(check(trial) for check in self._first)

    def thorough_faults(self, trial: EvaluatedBatch) -> Value:
        clear = {way: row for rivalry in self._rivalries for way, row in rivalry.recognisable(trial)}
        rows = [reduce(np.logical_or, (clear[way] for way in ways)) for ways in self._named]
        rows += [check(trial) for check in self._last]
        return len(rows) - sum(rows)
