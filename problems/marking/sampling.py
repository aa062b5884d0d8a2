"""Drawing variants in batches, and keeping those that tell right from wrong. The last axis runs over the candidates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from numpy.random import Generator, default_rng

from problems.errors import BadProblemError
from problems.marking.task import Task
from problems.marking.tolerance import Tolerance
from problems.marking.variant_checks import Batch, Checks, EvaluatedBatch, Witness, anywhere
from problems.text import Text
from problems.worksheet.arithmetic import BATCHES, Value
from problems.worksheet.graph import Step, run

LARGEST_VALUE = 1e12
_BUDGET = 4_000_000
"""Numbers made for one batch."""
_MANY = 1000
"""A fault that the quick checks find outweighs all the others."""
_ROUNDS = 6
"""Of batches, each larger than the last, in search of draws that meet the conditions."""

NEVER_MET = Text("No draw meets this condition.", "没有任何一组随机取值满足这个条件。")
_NEVER_TOGETHER = Text("No draw meets all the conditions at once.", "没有任何一组随机取值同时满足所有条件。")
NO_VALUE = Text(
    f"{{name}} has no real value, or one beyond {LARGEST_VALUE:g}, with these numbers.",
    f"用这些数算不出 {{name}} 的实数值，或其绝对值超过了 {LARGEST_VALUE:g}。",
)


def taken(batch: Mapping[str, Value], kept: Value) -> Batch:
    return {name: value.take(kept, axis=-1) if value.shape[-1] > 1 else value for name, value in batch.items()}


def holds(condition: Step, values: Mapping[str, Value]) -> Value:
    """For each candidate. A condition on a vector holds for every entry."""
    met = condition.evaluate(values, BATCHES)
    return (abs(met) > 0).reshape(-1, met.shape[-1]).all(axis=0)


@dataclass(frozen=True, eq=False)
class Sampler:
    task: Task
    draw: Callable[[Generator, int], Batch]
    tolerances: Callable[[Batch], Mapping[str, Tolerance]]
    conditions: Sequence[Step] = ()
    """Each has the field that states it for its id."""
    typical: bool = True
    """The tolerances that are typical of the worksheet serve for every candidate, which is quicker."""
    least_size: int = 10
    """In tolerances, of every asked value that is not exactly 0."""
    witness: Witness = anywhere
    batch_sizes: Sequence[int] = (40,)
    """The last is repeated. Fixed, so that a variant does not depend on how many are drawn after it."""
    most_batches: int = 0
    """Batches with no faultless candidate, after which the best is taken."""
    sample_size: int = 128
    least_kept: float = 0
    """See `Checks`."""

    @cached_property
    def _most(self) -> int:
        steps = self.task.sheet.steps.values()
        return max(4, _BUDGET // sum((term.formula.entries for step in steps for term in step.terms), 1))

    @cached_property
    def _before_conditions(self) -> list[Step]:
        return self.task.sheet.needed_for(name for condition in self.conditions for name in condition.inputs)

    def _meeting_conditions(self, rng: Generator, wanted: int) -> tuple[Batch, int]:
        """Up to so many draws. A rare condition takes larger batches, within a bound."""
        sheet, count = self.task.sheet, min(wanted, self._most)
        if not self.conditions:
            return self.draw(rng, count), count
        for attempt in range(1, _ROUNDS + 1):
            count = min(wanted * 4**attempt, self._most)
            values = run(self._before_conditions, sheet.start(given := self.draw(rng, count), BATCHES), BATCHES)
            met = [np.broadcast_to(holds(condition, values), count) for condition in self.conditions]
            kept = np.flatnonzero(np.all(met, axis=0))[:wanted]
            if len(kept) * 4 >= wanted:
                break
        if not len(kept) and "checks" not in vars(self):
            never = [condition.id for condition, row in zip(self.conditions, met, strict=True) if not row.any()]
            raise BadProblemError(never[0], NEVER_MET) if never else BadProblemError("where", _NEVER_TOGETHER)
        return taken(given, kept), len(kept)

    def _run(self, rng: Generator, wanted: int) -> tuple[Batch, Value]:
        """Every value of a batch, and which candidates have a finite key."""
        given, count = self._meeting_conditions(rng, wanted)
        values = self.task.sheet.run(given, BATCHES)
        total = sum((BATCHES.largest(values[name]) for name in self.task.sheet.steps), np.zeros(count))
        return values, total <= LARGEST_VALUE

    def _sample(self) -> Batch:
        """Draws that can be set, from a seed of their own. Kept, they would hold up to 32 MB for each worksheet."""
        values, finite = self._run(default_rng(0), self.sample_size)
        if not finite.any():
            lost = (name for name in self.task.sheet.steps if not BATCHES.largest(values[name]).max() <= LARGEST_VALUE)
            raise BadProblemError("equations", NO_VALUE.format(name=next(lost, "")))
        return taken(values, np.flatnonzero(finite))

    @cached_property
    def _typical(self) -> dict[str, Tolerance]:
        found = self.tolerances(self._sample())
        return {name: Tolerance(1.5 * np.median(each.width), np.median(each.window)) for name, each in found.items()}

    def trial(self, values: Batch) -> EvaluatedBatch:
        return EvaluatedBatch(values, self._typical if self.typical else self.tolerances(values))

    @cached_property
    def checks(self) -> Checks:
        with np.errstate(all="ignore"):
            return Checks(self.task, self.trial(self._sample()), self.witness, self.least_size, self.least_kept)

    def _best(self, rng: Generator, size: int, *, settle: bool) -> tuple[Batch, Value]:
        """A batch and its faultless candidates. To `settle` is to take the least faulty if there are none."""
        values, finite = self._run(rng, size)
        if not finite.any():
            return self._sample(), rng.integers(self.sample_size, size=1)
        trial = self.trial(values)
        faults = np.where(finite, self.checks.quick_faults(trial), np.inf)
        if len(kept := np.flatnonzero(faults == 0)):
            faults[kept] = self.checks.thorough_faults(trial.taken(kept)) / _MANY
        best = np.flatnonzero(faults == 0)
        return values, best if len(best) or not settle else faults.argmin(0, keepdims=True)

    def variants(self, rng: Generator) -> Iterator[dict[str, Value]]:
        """The given values of one variant after another. Raises `BadProblemError` if no draw can be set."""
        sheet, barren, _ = self.task.sheet, 0, self.checks
        for size in chain(self.batch_sizes, repeat(self.batch_sizes[-1])):
            with np.errstate(all="ignore"):
                values, best = self._best(rng, size, settle=barren >= self.most_batches)
            barren = 0 if len(best) > 1 else barren + 1
            for place in best.tolist():
                yield {name: values[name][..., place % values[name].shape[-1]] for name in sheet.given}
