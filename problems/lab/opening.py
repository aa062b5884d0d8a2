"""A problem in the lab, with its own equations and numbers. That gives its key away, so the caller decides when."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from problems.calculation import Calculation
from problems.cells.cell import Sizes
from problems.cells.network import Network
from problems.cells.notation import notation_of
from problems.convention import Convention
from problems.kinds.design_weights import DesignWeights
from problems.kinds.gradient_flow import GradientFlow
from problems.kinds.worksheet.compiling import drawing
from problems.kinds.worksheet.options import WorksheetOptions
from problems.lab.presets import cell_exhibit, lab_presets
from problems.lab.setup import Exhibit, Setup
from problems.problem import AnyProblem
from problems.stepwise import StepwiseProblem
from problems.text import Text
from problems.worksheet.arithmetic import as_value

_NUMBERS = {
    "inputs": Text("Input size", "输入维度"),
    "hidden": Text("Hidden size", "隐藏层维度"),
    "layers": Text("Layers", "层数"),
    "length": Text("Time steps", "时间步数"),
    "value": Text("Reading", "读数"),
    "later": Text("Later reading", "之后的读数"),
    "low": Text("Lowest reading", "最小读数"),
    "high": Text("Highest reading", "最大读数"),
    "weight": Text("Weight", "权重"),
    "bias": Text("Bias", "偏置"),
    "factor": Text("Factor of each step", "每一步的因子"),
    "near": Text("Shorter way back", "较短的回传距离"),
    "far": Text("Longer way back", "较长的回传距离"),
    "share": Text("Share to be left", "要保留的比例"),
    "steps": Text("Steps to keep it for", "要保持的步数"),
    "h": Text("Size of the state at step {time}", "第 {time} 步状态的绝对值"),
    "f": Text("Forget gate at step {time}", "第 {time} 步的遗忘门"),
}
"""What short calculations are given. One that ends in a number belongs to a step, counted from 0."""
_BITS = (1, 1), (0, 0), (0, 0), (0, 1), (1, 0), (0, 1), (0, 0), (1, 1)
"""Of control and data, by step."""


def _of_network(network: Network) -> Exhibit:
    chosen = network.chosen_cell()
    sheet = chosen.worksheet(network.sizes, network.steps, network.targeted)
    given = {name: as_value(rows, sheet.shape(name)) for name, rows in network.given_values(sheet.given).items()}
    return Exhibit(chosen.name, chosen.title, notation_of(chosen, sheet), given)


def _of_cell(name: str, convention: Convention) -> Exhibit:
    preset = lab_presets()["compare"]
    return replace(cell_exhibit(name, convention, preset, preset), featured=())


def _number_in_words(name: str) -> Text:
    stem = name.rstrip("0123456789")
    return _NUMBERS.get(stem, Text.same(name)).format(time=int(name.removeprefix(stem) or 0) + 1)


def _of_steps(problem: StepwiseProblem[Any, Any]) -> Exhibit:
    captions = {}
    if isinstance(problem, Calculation):
        captions = {name: _number_in_words(name) for name in problem.numbers()}
        captions |= {name: part.label for name, part in problem.parts.items()}
    return Exhibit("own", problem.heading, problem.task.notation, problem.given_values(), captions=captions)


def _of_design(problem: DesignWeights) -> Exhibit:
    """The model answer, on a few steps that set and clear each bit."""
    given = problem.given
    inputs = given.encoded(np.array(_BITS, dtype=bool)[..., None])[..., 0]
    sheet = given.unit.worksheet(Sizes(1, 2, 1), len(inputs))
    values = dict(zip(sheet.ids_of("x"), inputs, strict=True))
    for gate, row in given.model_answer.items():
        values |= {f"U_{gate}": row[0], f"W_{gate}": row[1:3], f"b_{gate}": row[3]}
    start = {name: np.reshape(values.get(name, 0.0), sheet.shape(name)) for name in sheet.given}
    return Exhibit(given.cell, given.unit.title, notation_of(given.unit, sheet), start)


def _of_options(problem: AnyProblem) -> Exhibit:
    """A worksheet that is to be written as code has no numbers of its own, so one variant is drawn."""
    made = drawing(WorksheetOptions.model_validate(problem.given.worksheet))
    variant = next(iter(made.sampler.variants(np.random.default_rng(0))))
    return Exhibit("own", problem.heading, made.compiled.task.notation, variant)


def _exhibits(problem: AnyProblem) -> list[Callable[[], Exhibit]]:
    """Not yet made, since every released problem on a page asks whether it has any."""
    given = problem.given
    cells: list[Callable[[], Exhibit]] = (
        [partial(_of_cell, given.cell, given.convention)] if hasattr(given, "cell") else []
    )
    if isinstance(problem, GradientFlow):
        cells = [partial(_of_cell, name, Convention(symbols=given.symbols)) for name in ("rnn", "lstm")]
    if isinstance(problem, Calculation):
        return [partial(_of_steps, problem), *cells]
    if isinstance(problem, StepwiseProblem):
        return [partial(_of_steps, problem)] if problem.task.sheet.steps else []
    if isinstance(problem, DesignWeights):
        return [partial(_of_design, problem)]
    if hasattr(given, "network"):
        return [partial(_of_network, given.network)]
    if getattr(given, "worksheet", None):
        return [partial(_of_options, problem)]
    return cells


def has_lab(problem: AnyProblem) -> bool:
    """A question in words, or with a lone number or formula for its key, has nothing to work out."""
    return bool(_exhibits(problem))


def setup_of_problem(problem: AnyProblem) -> Setup:
    return Setup(problem.heading, [make() for make in _exhibits(problem)], lists_values=True)
