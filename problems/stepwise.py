"""The base of every kind that is a worksheet: its parts, key, marking and worked solution follow from the graph."""

import math
from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Annotated, ClassVar

import numpy as np
from markupsafe import Markup
from pydantic import Field

from problems.advice import advice, in_a_row
from problems.answers.numbers import read_number, read_vector
from problems.errors import UnreadableError
from problems.hints import EQUATION, NUMBERS, VALUE, steps_along, written_out
from problems.marking.marker import Marker
from problems.marking.task import AskedStep, Task, WrongRoute, follow
from problems.marking.tolerance import Tolerance, narrowed
from problems.marks import WRONG, Mark
from problems.parts import Hint, Mistake, NumericKey, Part
from problems.problem import GivenT, OptionsT, Problem, Samples, Setting
from problems.text import Language, Text
from problems.worksheet.arithmetic import FLOATS, Value, rounded
from problems.worksheet.diagram import diagram
from problems.worksheet.graph import run
from problems.worksheet.rounding import DECIMALS
from problems.worksheet.typesetting import as_given, as_worked, echoed, worked

CarriedCredit = Annotated[
    float,
    Field(strict=True, ge=0, le=1),
    Setting(
        Text("Carried credit", "后续步骤得分比例"),
        Text(
            "The share of its marks that a step earns when it follows correctly from an earlier wrong answer.",
            "前面的答案有误、但本步据此计算正确时，本步可得的分数比例。",
        ),
    ),
]
LeastTolerance = Annotated[float, Field(strict=True, ge=0.0001, le=0.1)]

ROUNDING = Text(
    "Keep four decimal places as you go, and two significant digits of any value below 0.001. "
    "If that turns a value into 0, work it out to more places. "
    "Each answer is allowed the error that such rounding can cause.",
    "计算过程中请保留四位小数；绝对值小于 0.001 的数，请保留两位有效数字；"
    "若因舍入而得到 0，请多保留几位重算。由此产生的舍入误差不会扣分。",
)
_VECTOR_HELP = Text("{size} numbers, with commas between them", "{size} 个数，用逗号分隔")
_MATRIX_HELP = Text(
    "{rows} × {columns} numbers, row by row; end a row with a semicolon",
    "{rows} × {columns} 个数，逐行填写，行间用分号",
)
_FILL_IN_FIRST = Text(
    "This is worked out from your own answers. First fill in: {parts}.", "这一步要用到你自己的答案。请先填写：{parts}。"
)
_NO_VALUE = Text(
    "Your earlier answers lead to no value here. Check them.", "按你前面的答案，这一步算不出结果。请先检查。"
)
_MOST_EXPORTED = 60
"""Mechanical mistakes tried for one exported part."""


def as_typed(value: Value, decimals: int) -> str:
    """A value as a student would type it."""
    rows = value.tolist() if value.ndim == 2 else [value.ravel().tolist()]
    return "; ".join(", ".join(f"{e:z.0f}" if e.is_integer() else rounded(e, decimals) for e in row) for row in rows)


@lru_cache(maxsize=128)
def parts_of(task: Task) -> list[Part]:
    def part(name: str) -> Part:
        step, shape, notation = task.sheet.steps[name], task.sheet.shape(name), task.notation
        words = Text.same(f"${notation.of_id(name)}$"), notation.spoken(step), notation.heading(step)
        colour = notation.colour(step.quantity)
        if not shape:
            return Part(name, "number", *words, colour=colour)
        size = math.prod(shape)
        hint = (
            _MATRIX_HELP.format(rows=shape[0], columns=shape[-1])
            if size > max(shape)
            else _VECTOR_HELP.format(size=size)
        )
        return Part(name, "vector", *words, hint, shape=shape, colour=colour)

    return [part(name) for name in task.asked]


@lru_cache(maxsize=128)
def _hint_steps(task: Task) -> dict[str, tuple[int, ...]]:
    return {name: steps_along(asked.route) for name, asked in task.asked.items()}


def _standing_apart(
    wrong: Sequence[tuple[Mistake, float]], key: float, gap: float
) -> tuple[tuple[Mistake, Decimal], ...]:
    """The values further than `gap` from the key and from other mistakes: another system matches that loosely."""
    wrong = [(mistake, value) for mistake, value in wrong if math.isfinite(value)]
    ranked = sorted([(key, ""), *((value, mistake.id) for mistake, value in wrong)])
    values, owners = zip(*ranked, strict=True)
    apart = {
        (mistake.id, rounded(value, 6)): mistake
        for mistake, value in reversed(wrong)
        if {*owners[bisect_left(values, value - gap) : bisect_right(values, value + gap)]} == {mistake.id}
    }
    return tuple((mistake, Decimal(value)) for (_, value), mistake in reversed(apart.items()))


class StepwiseProblem(Problem[GivenT, OptionsT]):
    key_decimals: ClassVar[int] = DECIMALS

    @property
    @abstractmethod
    def task(self) -> Task: ...

    @abstractmethod
    def given_values(self) -> Mapping[str, Value]:
        """For each id of `task.sheet.given`."""

    @abstractmethod
    def tolerances(self) -> Mapping[str, Tolerance]: ...

    def least_width(self, name: str, size: float) -> float:
        """No more than the part's tolerance. A kind whose tolerances are slow to find can spare most sheets that."""
        return 0

    def is_count(self, name: str) -> bool:
        """Whether a comma in this part's answer sets off thousands."""
        return False

    @cached_property
    def values(self) -> dict[str, Value]:
        """Everything given, and the true value of every step."""
        with np.errstate(all="ignore"):
            return self.task.sheet.run(self.given_values())

    @cached_property
    def marker(self) -> Marker:
        return Marker(
            self.task, self.values, self.tolerances, getattr(self.given, "carried_credit", 1), self.least_width
        )

    def ask(self) -> Sequence[Part]:
        return parts_of(self.task)

    def key(self) -> dict[str, str]:
        return {name: as_typed(self.values[name], self.key_decimals) for name in self.task.asked}

    def read(self, part: Part, typed: str) -> Value:
        if part.entry == "number":
            return np.float64(read_number(typed, count=self.is_count(part.id)))
        right = self.values[part.id]
        entries = read_vector(typed, right.size, columns=right.shape[1] if right.ndim == 2 else 1)
        return np.array(entries, dtype=float).reshape(right.shape)

    def echo(self, part: Part, value: Value) -> Markup | None:
        return echoed(value)

    def mark(self, values: Mapping[str, Value]) -> Mapping[str, Mark]:
        return self.advised(self.marker.mark(values), values)

    @property
    def shows_equations(self) -> bool:
        """Otherwise knowing them, and so what each step reads, is part of the question."""
        return True

    def called(self, name: str) -> Text:
        """A part, in plain text."""
        return self.parts[name].spoken

    def advised(self, marks: Mapping[str, Mark], answers: Mapping[str, Value]) -> dict[str, Mark]:
        """With advice for each wrong part whose mistake has no name."""

        def advised(name: str) -> Mark:
            asked, answer, key = self.task.asked[name], answers[name], self.values[name]
            # After a wrong input the key is no guide, and whole numbers could be guessed one by one from the count.
            sound = all(marks[each].status == "correct" for each in asked.sources if each in marks)
            off = np.sum(abs(answer - key) > self.marker.tolerances[name].width) if sound and np.any(key % 1) else 0
            called = self.called if self.shows_equations else None
            return Mark("wrong", 0, feedback=advice(asked, answer, int(off), marks, called))

        return {name: advised(name) if mark is WRONG else mark for name, mark in marks.items()}

    def hint_steps(self) -> Mapping[str, Sequence[int]]:
        return _hint_steps(self.task)

    def hint(self, part: str, step: int, answers: Mapping[str, str], language: Language, *, in_full: bool) -> Hint:
        asked, obstacle = self.task.asked[part], None
        own: dict[str, Value] = {}
        sources = self.sources_of(asked) if step > EQUATION else ()
        for name in sources:
            with suppress(UnreadableError):
                own |= {name: self.read(self.parts[name], answers[name])} if answers.get(name, "").strip() else {}
        if lacking := [name for name in sources if name not in own]:
            obstacle = _FILL_IN_FIRST.format(parts=in_a_row(map(self.called, lacking)))
        elif step == VALUE:
            worked_out = self.worked_from(asked, own)
            if all(np.isfinite(value).all() for value in worked_out.values()):
                known = own | (worked_out if in_full else {part: worked_out[part]})
                return Hint(self.hinted(asked, VALUE, known, language, in_full=in_full))
            obstacle = _NO_VALUE
        depth = max((each for each in self.hint_steps()[part] if each <= min(step, NUMBERS)), default=None)
        return Hint(self.hinted(asked, depth, own, language, in_full=False) if depth else Markup(), obstacle)

    def sources_of(self, asked: AskedStep) -> Collection[str]:
        """The earlier answers that its hints read."""
        return asked.sources

    def worked_from(self, asked: AskedStep, own: Mapping[str, Value]) -> dict[str, Value]:
        with np.errstate(all="ignore"):
            values = run(asked.route, {**self.values, **own})
        return {step.id: values[step.id] for step in asked.route}

    def stated(self) -> Mapping[str, Value]:
        """The values that a hint may put in, as the student has them from the statement."""
        return self.printed()

    def hinted(
        self, asked: AskedStep, depth: int, known: Mapping[str, Value], language: Language, *, in_full: bool
    ) -> Markup:
        """`known` holds the student's own answers, and any value that the hint gives."""
        task, stated = self.task, self.stated()

        def write(name: str, entry: float) -> str:
            if name == asked.step.id:
                return as_typed(np.float64(entry), self.key_decimals)
            return as_given(entry) if name in task.sheet.given or name in task.asked else as_worked(entry)

        in_full = in_full and all(name in stated for name in asked.givens)
        values = {**task.sheet.start({}), **stated, **known}
        return written_out(task.notation, asked.route, depth, values, write, in_full=in_full)

    def solution(self, language: Language) -> Markup:
        return worked(self.task.notation, self.task.work, self.values, language)

    def printed(self) -> Mapping[str, Value]:
        """The values that the statement shows."""
        return {name: self.values[name] for name in (*self.task.sheet.given, *self.task.supplied)}

    def figure(self, language: Language, answers: Mapping[str, str]) -> Markup | None:
        task = self.task
        if not self.shows_equations:
            return None
        return diagram(task.notation, task.work, task.asked, self.printed(), answers, language)

    def samples(self) -> Samples:
        key = self.key()
        first, last = next(iter(self.task.asked)), next(reversed(self.task.asked))
        slipped = self.values[first] + 0.2 + FLOATS.largest(self.values[first]) / 7
        return Samples(
            right=[key | {name: f"≈ {key[name]}".replace("-", "−") for name in self.task.asked}],
            wrong=[
                {**key, first: as_typed(slipped, self.key_decimals)},
                {name: as_typed(self.values[name] * 0, 1) for name in self.task.asked},
            ],
            invalid=[{**key, last: "no idea"}, {first: "0.5.7"}],
        )

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        with np.errstate(all="ignore"):
            return {
                name: self._numeric_key(name, (asked.curated or asked.mechanical[:_MOST_EXPORTED]) if mistakes else ())
                for name, asked in self.task.asked.items()
            }

    def _numeric_key(self, name: str, wrong_routes: Iterable[WrongRoute]) -> list[NumericKey]:
        right = self.values[name]
        width = narrowed(self.marker.tolerances[name].width, FLOATS.largest(right))
        wrong = [
            (each.worded(self.task.notation), follow(each.route, self.values).ravel().tolist()) for each in wrong_routes
        ]
        return [
            NumericKey(
                Decimal(rounded(entry, 6)),
                Decimal(f"{width:.3g}"),
                _standing_apart([(mistake, entries[place]) for mistake, entries in wrong], entry, 2 * width),
            )
            for place, entry in enumerate(right.ravel().tolist())
        ]
