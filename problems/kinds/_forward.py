"""A forward pass by hand: every gate and state of every step."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Annotated, Self

from markupsafe import Markup
from numpy.random import Generator

from problems.convention import Convention
from problems.engine.cells import Cell, cell, cell_of
from problems.engine.worksheet import worksheet
from problems.kinds._cell_diagram import diagrams
from problems.kinds._sheet import SheetGiven, SheetOptions, SheetProblem, Tolerance
from problems.kinds._sheet_drawing import Recipe, draw_networks, tenths
from problems.kinds._sheet_html import described, worked
from problems.marking.mistakes import FORWARD, TOO_FEW_DECIMALS
from problems.marking.paper import Paper, Question
from problems.marking.rounding import forward_allowance
from problems.marking.tolerance import DECIMALS, Allowance
from problems.marking.variations import Variation, forward_variations
from problems.problem import Setting
from problems.text import Language, Text
from problems.typeset import markdown

TOLERANCE = 0.001

_TASK = Text(
    "Run this @cell forward by hand, and give every value that its equations define at each time step.",
    "请手算下面这个 @cell 的前向传播，写出每个时间步中各公式的值。",
)
_ROUNDING = Text(
    "Keep @places decimal places as you go. An answer within @tolerance of the true value is right; "
    "give a value smaller than that to two significant digits, and with more places if rounding turns it into 0.",
    "计算过程中请保留@places位小数。与真实值相差不超过 @tolerance 即为正确；"
    "绝对值比它还小的数，请保留两位有效数字；若因舍入而得到 0，请多保留几位重算。",
)


class ForwardOptions(SheetOptions):
    tolerance: Annotated[
        Tolerance,
        Setting(
            Text("Tolerance", "容差"), Text("How far an answer may be from the key.", "答案与标准答案之间允许的误差。")
        ),
    ] = TOLERANCE


class ForwardGiven(SheetGiven):
    tolerance: Tolerance = TOLERANCE


@lru_cache(maxsize=256)
def _paper(chosen: Cell, steps: int) -> Paper:
    sheet = worksheet(chosen, steps)
    asked = {step.id for step in sheet.forward if step.quantity in chosen.textbook}
    return Paper(sheet, sheet.forward, asked, forward_variations)


@lru_cache(maxsize=256)
def _allowances(paper: Paper, hidden: int, tolerance: float) -> dict[str, Allowance]:
    return {name: forward_allowance(question, hidden, tolerance) for name, question in paper.questions.items()}


def _each_value(variation: Variation, question: Question) -> tuple[Variation, str] | None:
    """A mistake must show in each value that it touches; one made throughout, at the first step where it can be."""
    first = 2 if variation.when == "later" else 1
    return (variation, question.step.id) if question.step.time == (variation.once or first) else None


@cache
def _recipe(chosen: Cell, steps: int, hidden: int, inputs: int) -> Recipe:
    paper = _paper(chosen, steps)
    # Longer sums get smaller terms, or most draws would saturate.
    weights = tenths(2, 9) if hidden + inputs == 2 else tenths(1, 7) if hidden + inputs <= 4 else tenths(1, 4)
    # On a coarser grid, here or for h, two mistakes would too often give the same sum.
    biases = {"b": range(10, 81, 5), "bu": range(10, 41)}
    sizes = {
        "W": weights,
        "U": weights,
        **biases,
        "P": tenths(1, 5),
        "x": tenths(2, 9),
        "h": range(20, 81),
        "c": tenths(4, 9),
    }
    return Recipe(
        paper,
        hidden,
        inputs,
        hundredths=sizes,
        allowances=lambda *_: _allowances(paper, hidden, TOLERANCE),
        least_size=20,
        witness=_each_value,
        constants={},
    )


class Forward(SheetProblem[ForwardGiven, ForwardOptions]):
    topic = "forward"
    given_model = ForwardGiven
    options_model = ForwardOptions
    mistakes = (*FORWARD, TOO_FEW_DECIMALS)
    key_decimals = DECIMALS

    @classmethod
    def draw(cls, rng: Generator, options: ForwardOptions, convention: Convention, count: int) -> Sequence[Self]:
        recipe = _recipe(cell(cls.cell, convention), options.steps, options.hidden, options.inputs)
        marking = cls.marking_fields(options)
        networks = islice(draw_networks(recipe, rng), count)
        return [cls(ForwardGiven.model_construct(**fields, **marking)) for fields in networks]

    @cached_property
    def paper(self) -> Paper:
        return _paper(cell_of(self.given), self.given.steps)

    def allowances(self) -> Mapping[str, Allowance]:
        return _allowances(self.paper, self.given.hidden, self.given.tolerance)

    def statement(self, language: Language) -> Markup:
        # Four places can leave honest work outside a tighter tolerance.
        places = Text("four", "四") if self.given.tolerance >= TOLERANCE else Text("six", "六")
        return (
            markdown(_TASK.render(language), cell=self.cell.upper())
            + described(self.paper.sheet, self.starting_values(), language)
            + markdown(
                _ROUNDING.render(language), places=places.render(language), tolerance=f"{self.given.tolerance:g}"
            )
        )

    def solution(self, language: Language) -> Markup:
        return worked(self.paper.sheet, self.paper.work, self.values, language)

    def figure(self, language: Language, answers: Mapping[str, str]) -> Markup:
        return diagrams(self.paper.sheet, self.given, answers, language)
