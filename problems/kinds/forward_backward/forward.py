"""A forward pass by hand: every gate and state of every step."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from typing import Annotated, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from problems.cells.cell import Cell, Sizes
from problems.cells.mistakes import cell_variations
from problems.cells.notation import notation_of
from problems.cells.pages import described
from problems.convention import Convention
from problems.kinds.forward_backward.base import Pass, PassGiven, PassOptions
from problems.kinds.forward_backward.drawn_diagrams import DRAWN, diagrams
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
from problems.marking.mistakes import FORWARD, TOO_FEW_DECIMALS
from problems.marking.sampling import Sampler
from problems.marking.task import Task
from problems.marking.tolerance import Tolerance
from problems.marking.variant_checks import Batch
from problems.marking.variations import Variation
from problems.problem import Setting
from problems.stepwise import LeastTolerance
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet.graph import Step
from problems.worksheet.rounding import HALF_UNIT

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


class ForwardOptions(PassOptions):
    tolerance: Annotated[
        LeastTolerance,
        Setting(
            Text("Tolerance", "容差"), Text("How far an answer may be from the key.", "答案与标准答案之间允许的误差。")
        ),
    ] = TOLERANCE


class ForwardGiven(PassGiven):
    tolerance: LeastTolerance = TOLERANCE


@lru_cache(maxsize=256)
def forward_task(cell: Cell, sizes: Sizes, steps: int) -> Task:
    sheet = cell.worksheet(sizes, steps)
    return Task(
        notation_of(cell, sheet), sheet.steps, curated=partial(cell_variations, cell, sizes, sheet), search="step"
    )


@lru_cache(maxsize=256)
def _tolerances(task: Task, hidden: int, width: float) -> dict[str, Tolerance]:
    """Rounding may enter once for the sum, once for the result, and once through each earlier answer."""
    windows = {name: HALF_UNIT * (2 + len(asked.sources)) * hidden for name, asked in task.asked.items()}
    return {name: Tolerance(width, min(window, width)) for name, window in windows.items()}


def _each_value(variation: Variation, step: Step) -> tuple[Variation, str] | None:
    """A mistake must show in each value that it touches; one made throughout, at the first step where it can be."""
    first = 2 if variation.mistake.id == "stale-state" else 1
    return (variation, step.id) if step.time == (variation.once or first) else None


@cache
def _sampler(cell: Cell, sizes: Sizes, steps: int) -> Sampler:
    task, terms = forward_task(cell, sizes, steps), sizes.hidden + sizes.inputs
    # Longer sums get smaller terms, or most draws would saturate.
    weights = tenths(2, 9) if terms == 2 else tenths(1, 7) if terms <= 4 else tenths(1, 4)
    # On a coarser grid, for the biases or for h, two mistakes would too often give the same sum.
    fine = {"b": range(10, 81, 5), "bu": range(10, 41), "h": range(20, 81)}
    coarse = {"W": weights, "U": weights, "V": tenths(3, 9), "P": tenths(1, 5), "x": tenths(2, 9), "c": tenths(4, 9)}
    independent = drawing(cell, task.sheet, fine | coarse)

    def draw(rng: Generator, count: int) -> Batch:
        batch = independent(rng, count)
        # Changes of sign would swing a long pass through 0, where tanh does nothing and mistakes hide.
        for time in range(2, steps + 1) if steps > SHORT else ():
            batch[f"x{time}"] = np.copysign(batch[f"x{time}"], batch["x1"])
        return batch

    return Sampler(
        task,
        draw,
        lambda _: _tolerances(task, sizes.hidden, TOLERANCE),
        typical=False,
        least_size=20,
        witness=_each_value,
        batch_sizes=batch_sizes(sizes),
        most_batches=MOST_BATCHES,
        sample_size=SAMPLE_SIZE,
        least_kept=LEAST_KEPT,
    )


class Forward(Pass[ForwardGiven, ForwardOptions]):
    title = Text("{cell} forward pass", "{cell} 前向传播")
    summary = Text("Work out every value of the cell, step by step.", "逐步算出单元中的每一个量。")
    topic = "forward"
    given_model = ForwardGiven
    options_model = ForwardOptions
    mistakes = (*FORWARD, TOO_FEW_DECIMALS, *MECHANICAL)

    @classmethod
    def draw(cls, rng: Generator, options: ForwardOptions, convention: Convention, count: int) -> Sequence[Self]:
        cell, marking = cls.cell_for(options, convention), cls.marking_fields(options)
        drawn = networks(cell, options.sizes, _sampler(cell, options.sizes, options.steps), rng)
        return [cls(ForwardGiven.model_construct(**fields, **marking)) for fields in islice(drawn, count)]

    @cached_property
    def task(self) -> Task:
        return forward_task(self.given.chosen_cell(), self.given.sizes, self.given.steps)

    def tolerances(self) -> Mapping[str, Tolerance]:
        return _tolerances(self.task, self.given.hidden, self.given.tolerance)

    def statement(self, language: Language) -> Markup:
        # Four places can leave honest work outside a tighter tolerance.
        places = Text("four", "四") if self.given.tolerance >= TOLERANCE else Text("six", "六")
        return (
            markdown(_TASK.render(language), cell=self.notation.cell.title.render(language))
            + described(self.notation, self.given_values(), language)
            + markdown(
                _ROUNDING.render(language), places=places.render(language), tolerance=f"{self.given.tolerance:g}"
            )
        )

    def figure(self, language: Language, answers: Mapping[str, str]) -> Markup | None:
        if self.cell not in DRAWN:
            return super().figure(language, answers)
        return diagrams(self.notation.cell, self.task.sheet, self.given, answers, language)
