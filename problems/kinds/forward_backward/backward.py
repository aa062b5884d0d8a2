"""Backpropagation through time by hand, from supplied forward values."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from typing import Annotated, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, StrictBool, model_validator

from problems.cells.cell import Cell, Sizes
from problems.cells.mistakes import cell_variations
from problems.cells.notation import notation_of
from problems.cells.pages import backward_equations, backward_notation, described
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.kinds.forward_backward.base import Pass, PassGiven, PassOptions
from problems.kinds.forward_backward.networks import (
    LEAST_KEPT,
    MOST_BATCHES,
    SAMPLE_SIZE,
    SHORT,
    batch_sizes,
    drawing,
    networks,
    tenths,
)
from problems.marking.mechanical_words import MECHANICAL
from problems.marking.mistakes import BACKWARD, TOO_FEW_DECIMALS
from problems.marking.sampling import Sampler
from problems.marking.task import Task
from problems.marking.tolerance import LEAST_DERIVED, Tolerance, derived_tolerances
from problems.problem import Setting
from problems.stepwise import ROUNDING, LeastTolerance
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet import typesetting
from problems.worksheet.arithmetic import BATCHES, FLOATS, Arithmetic, Value

LEAST_TOLERANCE = 0.0001
LEARNING_RATE = 0.5
"""Large enough that a step moves each weight by much more than the tolerance."""
MAX_GRADIENT = 1e9
_LEAST_KEPT_WHEN_LONG = 1 / 16

_NO_TARGET = Text(
    "A backward problem needs a target for at least one step.", "反向传播题至少要有一个时间步给出目标值。"
)
_EXPLODES = Text("The gradient explodes: {name} is beyond {limit:g}.", "梯度爆炸：{name} 超过了 {limit:g}。")
_TASK = Text(
    "Backpropagate through time by hand in this @cell. Its forward pass is done for you.",
    "请对下面这个 @cell 手算随时间反向传播（BPTT）。前向传播的结果已经给出。",
)
_LOSS = Text(
    r"The loss is $L = \frac{1}{2} \sum_t \|<OUTPUT[t]> - <target[t]>\|^2$, "
    r"over the steps that have a target $<target[t]>$. "
    r"$\delta v$ stands for the total derivative $\partial L/\partial v$, "
    "along every path, later steps included.",
    r"损失为 $L = \frac{1}{2} \sum_t \|<OUTPUT[t]> - <target[t]>\|^2$，对所有给出目标值 $<target[t]>$ 的时间步求和。"
    r"$\delta v$ 表示全导数 $\partial L/\partial v$，即经所有路径（包括之后的时间步）传回的梯度之和。",
)
_DELTAS = Text(
    r"$<net>$ is the weighted sum inside an activation such as $\sigma$ or $\tanh$, before it is applied.",
    r"$<net>$ 表示 $\sigma$、$\tanh$ 等激活函数括号内的加权和，即激活之前的值。",
)
_HALVES = Text(
    "A matrix has two halves, as in $<UW_{gate}> = [<U_{gate}>, <W_{gate}>]$: "
    "the first multiplies $<h>$, the second $<x>$.",
    "权重矩阵分为两半，例如 $<UW_{gate}> = [<U_{gate}>, <W_{gate}>]$：前一半乘 $<h>$，后一半乘 $<x>$。",
)
_UPDATE = Text(
    r"Then take one step of gradient descent with the learning rate $\eta = @rate$.",
    r"最后以学习率 $\eta = @rate$ 做一步梯度下降。",
)
_FORWARD = Text("Forward values", "前向传播的结果")
_RULES = Text(
    "The chain rule gives these equations, where $<net>$ is the weighted sum inside an activation. "
    "A term is zero if it lies after the last step, and so is the error $e$ of a step with no target.",
    "由链式法则得到下列公式，其中 $<net>$ 表示激活函数内的加权和。"
    "最后一步之后的项都为零；没有目标值的时间步，误差 $e$ 也为零。",
)


class BackwardOptions(PassOptions):
    deltas: Annotated[
        StrictBool,
        Setting(
            Text("Ask for each gate's gradient", "考查各门的梯度"),
            Text("More parts, so that a slip at one gate costs only once.", "小题更多，某个门算错时只扣一次分。"),
        ),
    ] = False
    update: Annotated[StrictBool, Setting(Text("End with a gradient-descent step", "最后做一步梯度下降"))] = False
    tolerance: Annotated[
        LeastTolerance,
        Setting(
            Text("Least tolerance", "最小容差"),
            Text(
                "Each gradient is allowed the error of four-decimal work, or this if it is more.",
                "每个梯度的容差取四位小数计算可能产生的误差，且不低于此值。",
            ),
        ),
    ] = LEAST_TOLERANCE


class BackwardGiven(PassGiven):
    deltas: StrictBool = False
    learning_rate: Annotated[float, Field(strict=True, gt=0, le=100)] | None = None
    tolerance: LeastTolerance = LEAST_TOLERANCE

    @model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not self.targeted:
            raise BadProblemError("targets", _NO_TARGET)
        return self


@lru_cache(maxsize=64)
def _task(cell: Cell, sizes: Sizes, steps: int, targeted: tuple[int, ...], *, deltas: bool, update: bool) -> Task:
    sheet = cell.worksheet(sizes, steps, targeted, update=update)
    quantities = [f"d{name}" for name in (*cell.states, *cell.parameters)]
    quantities += [f"da_{gate}" for gate in cell.gates if deltas]
    # One gate shows the rule of an update; the others would only repeat it.
    quantities += [f"new_{name}" for name, (_, gate) in cell.parameters.items() if update and gate == cell.gates[0]]
    asked = {name for quantity in quantities if quantity in sheet.quantities for name in sheet.ids_of(quantity)}
    supplied = [name for quantity in cell.quantities for name in sheet.ids_of(quantity)]
    return Task(notation_of(cell, sheet), asked, supplied, partial(cell_variations, cell, sizes, sheet), search="step")


def _tolerances(task: Task, values: Mapping[str, Value], arithmetic: Arithmetic) -> dict[str, Tolerance]:
    """An updated weight is mostly the old one, which is exact."""
    updated = [name for name, asked in task.asked.items() if "rate" in asked.givens]
    return derived_tolerances(task, values, arithmetic, mostly_exact=updated)


@cache
def _sampler(cell: Cell, sizes: Sizes, steps: int, *, deltas: bool, update: bool) -> Sampler:
    task, terms = _task(cell, sizes, steps, tuple(range(1, steps + 1)), deltas=deltas, update=update), sum(sizes[:2])
    # Large states, inputs and targets make large gradients. A target stays within the reach of a tanh.
    weights = tenths(3, 9) if terms <= 3 else tenths(3, 7) if terms <= 5 else tenths(1, 5)
    small, large = dict.fromkeys(("b", "bu", "P"), tenths(1, 5)), dict.fromkeys("xhcV", tenths(4, 9))
    draw = drawing(cell, task.sheet, {"W": weights, "U": weights, "target": tenths(5, 9), **small, **large})
    return Sampler(
        task,
        lambda rng, count: draw(rng, count) | {"rate": np.array([LEARNING_RATE])},
        lambda values: _tolerances(task, values, BATCHES),
        typical=False,
        batch_sizes=batch_sizes(sizes),
        most_batches=MOST_BATCHES,
        sample_size=SAMPLE_SIZE,
        least_kept=_LEAST_KEPT_WHEN_LONG if steps > SHORT else LEAST_KEPT,
    )


@cache
def _rules(cell: Cell, language: Language) -> Markup:
    pairs = [(left, right) for left, right in backward_equations(cell) if left.index and left.name != "dx"]
    notation = backward_notation(cell)
    return markdown(notation.filled(_RULES).render(language)) + typesetting.equations(notation, pairs)


class Backward(Pass[BackwardGiven, BackwardOptions]):
    title = Text("{cell} backward pass", "{cell} 反向传播")
    summary = Text("Carry the gradient back through time and into the weights.", "沿时间把梯度传回，求出各参数的梯度。")
    topic = "gradients"
    given_model = BackwardGiven
    options_model = BackwardOptions
    mistakes = (*BACKWARD, TOO_FEW_DECIMALS, *MECHANICAL)
    key_decimals = 6

    def __init__(self, given: BackwardGiven, *, checked: bool = False) -> None:
        super().__init__(given)
        for step in () if checked else self.task.work:
            if not FLOATS.largest(self.values[step.id]) <= MAX_GRADIENT:
                raise BadProblemError("weights", _EXPLODES.format(name=step.id, limit=MAX_GRADIENT))

    @classmethod
    def draw(cls, rng: Generator, options: BackwardOptions, convention: Convention, count: int) -> Sequence[Self]:
        cell, extra = cls.cell_for(options, convention), cls.marking_fields(options)
        sampler = _sampler(cell, options.sizes, options.steps, deltas=options.deltas, update=options.update)
        if options.deltas:
            extra["deltas"] = True
        if options.update:
            extra["learning_rate"] = LEARNING_RATE
        drawn = islice(networks(cell, options.sizes, sampler, rng), count)
        return [cls(BackwardGiven.model_construct(**fields, **extra), checked=True) for fields in drawn]

    @cached_property
    def task(self) -> Task:
        given, update = self.given, bool(self.given.learning_rate)
        return _task(given.chosen_cell(), given.sizes, given.steps, given.targeted, deltas=given.deltas, update=update)

    def given_values(self) -> dict[str, Value]:
        return super().given_values() | {"rate": np.float64(self.given.learning_rate or 0)}

    def least_width(self, name: str, size: float) -> float:
        return float(LEAST_DERIVED)

    def tolerances(self) -> Mapping[str, Tolerance]:
        found, least = _tolerances(self.task, self.values, FLOATS), self.given.tolerance
        return {name: tolerance.at_least(least) for name, tolerance in found.items()}

    def statement(self, language: Language) -> Markup:
        notation = self.notation
        return (
            markdown(_TASK.render(language), cell=notation.cell.title.render(language))
            + described(notation, self.values, language)
            + typesetting.heading(_FORWARD, language)
            + typesetting.table(notation, notation.cell.quantities, self.values, language)
            + markdown(self._instructions(language), rate=f"{self.values['rate']:g}")
            + markdown(ROUNDING.render(language))
        )

    def _instructions(self, language: Language) -> str:
        notation = self.notation
        sentences = [Text(*(words.replace("OUTPUT", "y" if self.given.readout else "h") for words in _LOSS))]
        if self.given.deltas:
            sentences.append(_DELTAS)
        if notation.joined:
            sentences.append(_HALVES.format(gate=notation.joined[0]))
        if self.given.learning_rate:
            sentences.append(_UPDATE)
        return ("" if language == "zh" else " ").join(notation.filled(each).render(language) for each in sentences)

    def solution(self, language: Language) -> Markup:
        return _rules(self.notation.cell, language) + super().solution(language)
