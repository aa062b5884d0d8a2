"""Backpropagation through time by hand, from supplied forward values."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from typing import Annotated, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, StrictBool, model_validator

from problems.convention import Convention
from problems.engine.arithmetic import Value
from problems.engine.cells import Cell, cell, cell_of
from problems.engine.notation import Notation
from problems.engine.worksheet import worksheet
from problems.errors import BadProblemError
from problems.kinds._sheet import SheetGiven, SheetOptions, SheetProblem, Tolerance
from problems.kinds._sheet_drawing import Recipe, draw_networks, tenths
from problems.kinds._sheet_html import backward_equations, described, forward_table, worked
from problems.marking.mistakes import BACKWARD, TOO_FEW_DECIMALS
from problems.marking.paper import Paper
from problems.marking.rounding import gradient_allowances
from problems.marking.tolerance import Allowance
from problems.marking.variations import backward_variations
from problems.problem import Setting
from problems.text import Language, Text
from problems.typeset import markdown

LEAST_TOLERANCE = 0.0001
LEARNING_RATE = 0.5
"""Large enough that a step moves each weight by much more than the tolerance."""
MAX_GRADIENT = 1e9

_NO_TARGET = Text(
    "A backward problem needs a target for at least one step.", "反向传播题至少要有一个时间步给出目标值。"
)
_EXPLODES = Text("The gradient explodes: {name} is beyond {limit:g}.", "梯度爆炸：{name} 超过了 {limit:g}。")
_TASK = Text(
    "Backpropagate through time by hand in this @cell. Its forward pass is done for you.",
    "请对下面这个 @cell 手算随时间反向传播（BPTT）。前向传播的结果已经给出。",
)
_LOSS = Text(
    r"The loss is $L = \frac{1}{2} \sum_t \|OUTPUT_t - y^{*}_t\|^2$, over the steps that have a target $y^{*}_t$. "
    r"$\delta v$ stands for the total derivative $\partial L/\partial v$, "
    "along every path, later steps included.",
    r"损失为 $L = \frac{1}{2} \sum_t \|OUTPUT_t - y^{*}_t\|^2$，对所有给出目标值 $y^{*}_t$ 的时间步求和。"
    r"$\delta v$ 表示全导数 $\partial L/\partial v$，即经所有路径（包括之后的时间步）传回的梯度之和。",
)
_DELTAS = Text(
    r"$a$ is the weighted sum inside a $\sigma$ or $\tanh$, before the activation.",
    r"$a$ 表示 $\sigma$ 或 $\tanh$ 括号内的加权和，即激活之前的值。",
)
_HALVES = Text(
    "A matrix has two halves, as in $WHOLE = [ON_STATE, ON_INPUT]$: the first multiplies $h$, the second $x$.",
    "权重矩阵分为两半，例如 $WHOLE = [ON_STATE, ON_INPUT]$：前一半乘 $h$，后一半乘 $x$。",
)
_UPDATE = Text(
    r"Then take one step of gradient descent with the learning rate $\eta = @rate$.",
    r"最后以学习率 $\eta = @rate$ 做一步梯度下降。",
)
_ROUNDING = Text(
    "Keep four decimal places as you go, and two significant digits of any value below 0.001. "
    "If that turns a value into 0, work it out to more places. "
    "Each answer is allowed the error that such rounding can cause.",
    "计算过程中请保留四位小数；绝对值小于 0.001 的数，请保留两位有效数字；"
    "若因舍入而得到 0，请多保留几位重算。由此产生的舍入误差不会扣分。",
)


class BackwardOptions(SheetOptions):
    deltas: Annotated[
        StrictBool,
        Setting(
            Text("Ask for each gate's gradient", "考查各门的梯度"),
            Text("More parts, so that a slip at one gate costs only once.", "小题更多，某个门算错时只扣一次分。"),
        ),
    ] = False
    update: Annotated[StrictBool, Setting(Text("End with a gradient-descent step", "最后做一步梯度下降"))] = False
    tolerance: Annotated[
        Tolerance,
        Setting(
            Text("Least tolerance", "最小容差"),
            Text(
                "Each gradient is allowed the error of four-decimal work, or this if it is more.",
                "每个梯度的容差取四位小数计算可能产生的误差，且不低于此值。",
            ),
        ),
    ] = LEAST_TOLERANCE


class BackwardGiven(SheetGiven):
    deltas: StrictBool = False
    learning_rate: Annotated[float, Field(strict=True, gt=0, le=100)] | None = None
    tolerance: Tolerance = LEAST_TOLERANCE

    @model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not self.targeted:
            raise BadProblemError("targets", _NO_TARGET)
        return self


@lru_cache(maxsize=64)
def _paper(chosen: Cell, steps: int, targeted: tuple[int, ...], *, deltas: bool, update: bool) -> Paper:
    sheet = worksheet(chosen, steps, targeted, update=update)
    quantities = {*(f"d{state}" for state in chosen.states), *(f"da_{gate}" for gate in chosen.gates if deltas)}
    asked = {step.id for step in sheet.backward if step.time and step.quantity in quantities} | set(chosen.gradients)
    if update:
        # One gate shows the rule; the others would only repeat it.
        asked |= {f"new_{name}" for name in chosen.parameters if name.endswith(f"_{chosen.gates[0]}")}
    return Paper(sheet, sheet.backward, asked, backward_variations)


@cache
def _recipe(chosen: Cell, steps: int, hidden: int, inputs: int, *, deltas: bool, update: bool) -> Recipe:
    paper = _paper(chosen, steps, tuple(range(1, steps + 1)), deltas=deltas, update=update)
    # Large states, inputs and targets make large gradients.
    weights = tenths(3, 9) if hidden + inputs <= 3 else tenths(3, 7) if hidden + inputs <= 5 else tenths(1, 5)
    small, large = tenths(1, 5), tenths(4, 9)
    sizes = {"W": weights, "U": weights, "b": small, "bu": small, "P": small, "x": large, "h": large, "c": large}
    return Recipe(
        paper,
        hidden,
        inputs,
        hundredths={**sizes, "target": tenths(5, 20)},
        allowances=partial(gradient_allowances, paper),
        least_size=10,
        witness=lambda variation, _: variation,
        constants={"rate": LEARNING_RATE},
    )


class Backward(SheetProblem[BackwardGiven, BackwardOptions]):
    topic = "gradients"
    given_model = BackwardGiven
    options_model = BackwardOptions
    mistakes = (*BACKWARD, TOO_FEW_DECIMALS)
    key_decimals = 6

    def __init__(self, given: BackwardGiven) -> None:
        super().__init__(given)
        with np.errstate(all="ignore"):
            exploded = [
                step.id for step in self.paper.work if not self.arithmetic.largest(self.values[step.id]) <= MAX_GRADIENT
            ]
        if exploded:
            raise BadProblemError("weights", _EXPLODES.format(name=exploded[0], limit=MAX_GRADIENT))

    @classmethod
    def draw(cls, rng: Generator, options: BackwardOptions, convention: Convention, count: int) -> Sequence[Self]:
        sizes = options.steps, options.hidden, options.inputs
        recipe = _recipe(cell(cls.cell, convention), *sizes, deltas=options.deltas, update=options.update)
        extra = cls.marking_fields(options)
        if options.deltas:
            extra["deltas"] = True
        if options.update:
            extra["learning_rate"] = LEARNING_RATE
        networks = islice(draw_networks(recipe, rng), count)
        return [cls(BackwardGiven.model_construct(**fields, **extra)) for fields in networks]

    @cached_property
    def paper(self) -> Paper:
        given = self.given
        return _paper(
            cell_of(given), given.steps, given.targeted, deltas=given.deltas, update=bool(given.learning_rate)
        )

    def starting_values(self) -> dict[str, Value]:
        return {**super().starting_values(), "rate": self.given.learning_rate or 0.0}

    def allowances(self) -> Mapping[str, Allowance]:
        with np.errstate(all="ignore"):
            found = gradient_allowances(self.paper, self.values, self.arithmetic)
        least = self.given.tolerance
        return {name: Allowance(max(tolerance, least), *rest) for name, (tolerance, *rest) in found.items()}

    def statement(self, language: Language) -> Markup:
        sheet = self.paper.sheet
        return (
            markdown(_TASK.render(language), cell=self.cell.upper())
            + described(sheet, self.values, language)
            + forward_table(sheet, self.values, language)
            + markdown(self._instructions(language), rate=f"{self.values['rate']:g}")
            + markdown(_ROUNDING.render(language))
        )

    def _instructions(self, language: Language) -> str:
        notation = Notation(self.paper.sheet.cell)
        sentences = [_LOSS.render(language).replace("OUTPUT", " y" if self.given.readout else " h")]
        if self.given.deltas:
            sentences.append(_DELTAS.render(language))
        if notation.concatenated:
            halves = _HALVES.render(language)
            for place, role in (("WHOLE", "UW"), ("ON_STATE", "U"), ("ON_INPUT", "W")):
                halves = halves.replace(place, notation.parameter(f"{role}_{notation.cell.gates[0]}"))
            sentences.append(halves)
        if self.given.learning_rate:
            sentences.append(_UPDATE.render(language))
        return ("" if language == "zh" else " ").join(sentences)

    def solution(self, language: Language) -> Markup:
        sheet = self.paper.sheet
        return backward_equations(sheet.cell, language) + worked(sheet, self.paper.work, self.values, language)
