"""What forward and backward passes by hand share: a network, a paper on its worksheet, and their marking."""

from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
from markupsafe import Markup
from pydantic import Field, model_validator

from problems.answers.numbers import read_number, read_vector
from problems.engine.arithmetic import ARRAYS, FLOATS, Arithmetic, Value, rounded
from problems.engine.network import CellName, Network
from problems.errors import BadProblemError
from problems.kinds._sheet_html import echoed
from problems.kinds._sheet_parts import parts_of
from problems.marking.marker import Marker
from problems.marking.paper import BY_HAND, Detour, Paper, follow
from problems.marking.tolerance import Allowance, narrowed
from problems.marks import Mark
from problems.parts import Mistake, NumericKey, Part
from problems.problem import Model, Problem, Samples, Setting
from problems.text import Text

MAX_UNITS = 32
MAX_STEPS = 50

Tolerance = Annotated[float, Field(strict=True, ge=0.0001, le=0.1)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]

_TOO_LARGE = Text(
    "A problem has at most {limit} {unit}; this has {size}.", "一道题最多有 {limit} 个{unit}，这里有 {size} 个。"
)
_OTHER_CELL = Text("{kind} needs the cell {cell!r}, not {other!r}.", "{kind} 的单元须为 {cell!r}，而不是 {other!r}。")


class SheetOptions(Model):
    steps: Annotated[int, Field(strict=True, ge=1, le=BY_HAND), Setting(Text("Time steps", "时间步数"))] = 2
    hidden: Annotated[int, Field(strict=True, ge=1, le=4), Setting(Text("Hidden size", "隐藏层维度"))] = 1
    inputs: Annotated[int, Field(strict=True, ge=1, le=4), Setting(Text("Input size", "输入维度"))] = 1
    carried_credit: Annotated[
        Share,
        Setting(
            Text("Carried credit", "后续步骤得分比例"),
            Text(
                "The share of its marks that a step earns when it follows correctly from an earlier wrong answer.",
                "前面的答案有误、但本步据此计算正确时，本步可得的分数比例。",
            ),
        ),
    ] = 1


class SheetGiven(Network):
    carried_credit: Share = 1

    @model_validator(mode="after")
    def _fit_for_a_page(self) -> Self:
        for field, size, limit, unit in (
            ("weights", self.hidden, MAX_UNITS, Text("hidden units", "隐藏单元")),
            ("x", self.inputs, MAX_UNITS, Text("inputs", "输入")),
            ("x", self.steps, MAX_STEPS, Text("steps", "时间步")),
            ("readout", self.outputs, MAX_UNITS, Text("outputs", "输出")),
        ):
            if size > limit:
                raise BadProblemError(field, _TOO_LARGE.format(limit=limit, unit=unit, size=size))
        return self


def _as_typed(value: Value, decimals: int) -> str:
    """A value as a student would type it."""
    if isinstance(value, float):
        return rounded(value, decimals)
    rows = value if value.ndim == 2 and min(value.shape) > 1 else [value.ravel()]
    return "; ".join(", ".join(rounded(entry, decimals) for entry in row.tolist()) for row in rows)


def _entries(value: Value) -> list[float]:
    return [value] if isinstance(value, float) else value.ravel().tolist()


def _standing_apart(
    wrong: Sequence[tuple[Mistake, float]], key: float, gap: float
) -> tuple[tuple[Mistake, Decimal], ...]:
    """The values further than `gap` from the key and from other mistakes: another system matches that loosely."""
    ranked = sorted([(key, ""), *((value, mistake.id) for mistake, value in wrong)])
    values, owners = zip(*ranked, strict=True)
    apart = {
        (mistake.id, rounded(value, 6)): mistake
        for mistake, value in wrong
        if {*owners[bisect_left(values, value - gap) : bisect_right(values, value + gap)]} == {mistake.id}
    }
    return tuple((mistake, Decimal(value)) for (_, value), mistake in apart.items())


GivenT = TypeVar("GivenT", bound=SheetGiven)
OptionsT = TypeVar("OptionsT", bound=SheetOptions)


class SheetProblem(Problem[GivenT, OptionsT]):
    cell: ClassVar[CellName]
    key_decimals: ClassVar[int]
    correctable = ("tolerance", "carried_credit")

    def __init__(self, given: GivenT) -> None:
        if given.cell != self.cell:
            raise BadProblemError("cell", _OTHER_CELL.format(kind=self.kind, cell=self.cell, other=given.cell))
        super().__init__(given)

    @property
    @abstractmethod
    def paper(self) -> Paper: ...

    @abstractmethod
    def allowances(self) -> Mapping[str, Allowance]: ...

    @classmethod
    def marking_fields(cls, options: OptionsT) -> dict[str, Any]:
        """The options that a variant keeps, where they are not the defaults."""
        return options.model_dump(include=set(cls.correctable), exclude_defaults=True)

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return FLOATS if self.given.sizes == (1, 1, 1) else ARRAYS

    def starting_values(self) -> dict[str, Value]:
        return self.paper.sheet.given(self.given, self.arithmetic)

    @cached_property
    def values(self) -> dict[str, Value]:
        """Everything given, and the true value of every step."""
        return self.paper.run(self.starting_values(), self.arithmetic)

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.paper, self.arithmetic, self.values, self.allowances(), self.given.carried_credit)

    def ask(self) -> Sequence[Part]:
        return parts_of(self.paper, self.given.sizes)

    def key(self) -> dict[str, str]:
        return {name: _as_typed(self.values[name], self.key_decimals) for name in self.paper.questions}

    def read(self, part: Part, typed: str) -> Value:
        if self.arithmetic is FLOATS:
            return float(read_number(typed))
        right = self.values[part.id]
        entries = read_vector(typed, right.size, columns=right.shape[1] if right.ndim == 2 else 1)
        return np.array(entries, dtype=float).reshape(right.shape)

    def echo(self, part: Part, value: Value) -> Markup:
        return echoed(value)

    def mark(self, values: Mapping[str, Value]) -> Mapping[str, Mark]:
        return self.marker.mark(values)

    def public_data(self) -> dict[str, Any]:
        return self.given.model_dump(mode="json", exclude_unset=True, exclude=set(self.correctable))

    def samples(self) -> Samples:
        key = self.key()
        first, last = next(iter(key)), next(reversed(key))
        return Samples(
            right=[{name: f"≈ {text}".replace("-", "−") for name, text in key.items()}],
            wrong=[
                {**key, first: _as_typed(self.values[first] + 0.2, self.key_decimals)},
                {name: _as_typed(self.values[name] * 0, 1) for name in key},
            ],
            invalid=[{**key, last: "no idea"}, {first: "0.5.7"}],
        )

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        return {
            name: self._numeric_key(name, question.detours if mistakes else ())
            for name, question in self.paper.questions.items()
        }

    def _numeric_key(self, name: str, detours: Iterable[Detour]) -> list[NumericKey]:
        right = self.values[name]
        tolerance = narrowed(self.marker.allowances[name].tolerance, self.arithmetic.largest(right))
        wrong = [(each.mistake, _entries(follow(each.departure, self.values, self.arithmetic))) for each in detours]
        return [
            NumericKey(
                Decimal(rounded(entry, 6)),
                Decimal(f"{tolerance:.3g}"),
                _standing_apart([(mistake, entries[place]) for mistake, entries in wrong], entry, 2 * tolerance),
            )
            for place, entry in enumerate(_entries(right))
        ]
