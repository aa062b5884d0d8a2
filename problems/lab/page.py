"""All that a lab's page needs, in one language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from problems.convention import Convention
from problems.errors import BadProblemError
from problems.lab.opening import setup_of_problem
from problems.lab.panels import Panel
from problems.lab.presets import LabChoices, setup_of_preset
from problems.lab.program import MAX_WORK, BrowserProgram
from problems.lab.setup import Setup
from problems.lab.sliders import SliderGroup, controls_of
from problems.lab.tracing import MAX_OPERATIONS, TooLargeError
from problems.problem import AnyProblem
from problems.text import Language, Text
from problems.worksheet.rounding import DECIMALS

MAX_SLIDERS = 600
_PRESET_DECIMALS = 2
"""Enough to read from the back of a room, and too few to answer homework with."""

_TOO_LARGE = Text(
    f"This problem is too large for the lab, which works out up to {MAX_OPERATIONS:,} operations on numbers in one "
    f"equation, and {MAX_WORK:,} in all.",
    f"这道题太大，无法在实验室中打开：单个方程最多 {MAX_OPERATIONS:,} 次数值运算，总共最多 {MAX_WORK:,} 次。",
)


@dataclass(frozen=True)
class Lab:
    title: str
    tasks: Sequence[str]
    panels: Sequence[Panel]
    controls: Sequence[Sequence[SliderGroup]]
    """For each panel. Inputs that they share are with the first."""
    has_every_slider: bool
    program: dict[str, Any]
    decimals: int
    lists_values: bool

    @property
    def steps(self) -> int:
        return max(panel.steps for panel in self.panels)


def _lab(setup: Setup, language: Language, decimals: int) -> Lab:
    try:
        program = BrowserProgram(setup.exhibits)
    except TooLargeError:
        raise BadProblemError("", _TOO_LARGE) from None
    panels = [Panel(exhibit, addresses, language) for exhibit, addresses in program.addresses.items()]
    controls, taken, complete = [list[SliderGroup]() for _ in panels], set[int](), True
    for kept, (exhibit, addresses) in zip(controls, program.addresses.items(), strict=True):
        for control in controls_of(exhibit, addresses, language):
            new = {slider.address for slider in control.sliders} - taken
            if len(taken) + len(new) > MAX_SLIDERS:
                complete = False
            elif new:
                kept.append(control)
                taken |= new
    title, *tasks = (text.render(language) for text in (setup.title, *setup.tasks))
    return Lab(title, tasks, panels, controls, complete, program.to_json(), decimals, setup.lists_values)


def lab_of_preset(name: str, convention: Convention, language: Language, choices: LabChoices | None = None) -> Lab:
    return _lab(setup_of_preset(name, convention, choices), language, _PRESET_DECIMALS)


def lab_of_problem(problem: AnyProblem, language: Language) -> Lab:
    """For one that `has_lab`. It shows the key. Raises `BadProblemError` if the problem is too large."""
    return _lab(setup_of_problem(problem), language, DECIMALS)
