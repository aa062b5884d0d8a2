"""One student's answers to a worksheet, worked through again from their own values."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from problems.marking.task import Task
from problems.marking.tolerance import Tolerance, within
from problems.worksheet.arithmetic import FLOATS, Value

FAINT = 5
"""A value within this many tolerances of 0 is next to nothing."""
WITNESSES = 2
"""So many answers that agree on a value show that the student had it."""
_BUDGET = 15_000
"""Steps worked to find what went wrong on one sheet. Past it, a wrong part gets no name."""

largest = FLOATS.largest


class StudentWork:
    """`off_key` lists the answers that miss the key, in order."""

    def __init__(
        self,
        task: Task,
        key: Mapping[str, Value],
        tolerances: Mapping[str, Tolerance],
        answers: Mapping[str, Value],
        off_key: Sequence[str],
    ) -> None:
        self.task, self.key, self.tolerances = task, key, tolerances
        self.answers, self.off_key, self.budget = answers, off_key, _BUDGET
        self.rework({})

    def rework(self, miscopied: Mapping[str, Value]) -> None:
        """Each step from the student's own values. A blank is filled in, so a slip carries across it."""
        own, self.expected = {**self.key, **miscopied, **self.answers}, {}
        off_key, moved = set(self.off_key), {*miscopied, *self.answers}
        for step in self.task.work:
            name = step.id
            if moved.isdisjoint(step.inputs):
                self.expected[name] = self.key[name]
            elif name in off_key or name not in self.answers:
                self.expected[name] = step.evaluate(own)
                own[name] = self.answers.get(name, self.expected[name])
                moved.add(name)
        self.own = own
        self.spoiled = [name for name in self.off_key if not self.follows(name, self.expected[name])]
        """The parts that are wrong in themselves."""

    def width(self, name: str, expected: Value) -> float:
        width, _, drift, in_decimals = self.tolerances[name]
        if not in_decimals:
            return float(drift * largest(expected))
        return float(width + drift * largest(expected - self.key[name]) if drift else width)

    def window(self, name: str) -> float:
        _, window, drift, in_decimals = self.tolerances[name]
        if not in_decimals:
            return float(drift / 2 * max(largest(self.answers[name]), np.finfo(float).tiny))
        return float(window + drift * largest(self.answers[name] - self.key[name]) if drift else window)

    def is_near(self, name: str, expected: Value) -> bool:
        return bool(within(largest(self.answers[name] - expected), self.width(name, expected)))

    def follows(self, name: str, expected: Value) -> bool:
        return self.is_near(name, expected) and not self._is_constant and self._shows_work(name, expected)

    def _shows_work(self, name: str, expected: Value) -> bool:
        """Next to nothing follows from next to nothing, so a value near 0 must then be right for its size."""
        sizes = {name: self.key[name], **{source: self.own[source] for source in self.task.asked[name].sources}}
        if all(largest(value) > FAINT * self.tolerances[each].width for each, value in sizes.items()):
            return True
        answer = self.answers[name]
        return bool((largest(answer) or self._has_right_work) and largest(answer - expected) <= largest(expected) / 2)

    @cached_property
    def _is_constant(self) -> bool:
        """One number typed everywhere follows from itself under many rules."""
        first, *others = self.answers.values()
        return bool(others) and all(np.all(each == first.flat[0]) for each in (*others, first))

    @cached_property
    def _has_right_work(self) -> bool:
        return any(largest(answer) for name, answer in self.answers.items() if name not in self.off_key)
