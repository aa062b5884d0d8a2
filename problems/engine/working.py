"""A step written out as on paper: its formula, then with the numbers put in, then its value."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np
from sympy import Expr, Symbol, tanh

from problems.engine.arithmetic import Value
from problems.engine.names import at
from problems.engine.operators import Sigma
from problems.engine.printing import Style, write
from problems.engine.worksheet import Step, Worksheet, symbols_of

_MAX_WRITTEN_OUT = 4
"""Past this many rows or columns, the numbers put in would hide the formula."""

Show = Callable[[str, bool], str]
"""Writes the value of an id, and is told whether a negative number needs brackets there."""


def slot(symbol: str) -> str:
    """The `Style.symbol` of styles used with `written`, which fills the slots."""
    return f"{{{symbol}}}"


_template = cache(write)


def written(formula: Expr, times: Iterable[int], style: Style, show: Callable[[str, int], str]) -> str:
    """The formula summed over `times`, with `show(symbol, time)` for each symbol."""
    template, symbols = _template(formula, style), symbols_of(formula)
    return style.plus.join(template.format_map({symbol: show(symbol, time) for symbol in symbols}) for time in times)


def lines(sheet: Worksheet, steps: Iterable[Step]) -> Iterator[tuple[Step, list[Expr]]]:
    """Each step that gets a line, and the formulas to put numbers in. A gate shares a line with its weighted sum."""
    for step in steps:
        if step.quantity in sheet.cell.gates:
            total = f"a_{step.quantity}"
            inside = sheet.steps[at(total, step.times[0])].formula
            yield step, [_written_out(step.formula, total, inside), step.formula]
        elif not step.quantity.startswith("a_"):
            yield step, [step.formula]


@cache
def _written_out(formula: Expr, symbol: str, meaning: Expr) -> Expr:
    return formula.xreplace({Symbol(symbol): meaning})


@cache
def _enclosed(formula: Expr) -> set[str]:
    """Symbols that a function's own brackets enclose."""
    return {call.args[0].name for call in formula.atoms(Sigma, tanh) if call.args[0].is_Symbol}


def bulky(values: Mapping[str, Value]) -> frozenset[str]:
    """The ids of values that are too large to put into a formula."""
    arrays = ((name, value) for name, value in values.items() if isinstance(value, np.ndarray))
    return frozenset(name for name, array in arrays if max(array.shape, default=1) > _MAX_WRITTEN_OUT)


def is_negative(value: Value) -> bool:
    return bool(value < 0 if isinstance(value, float) else np.size(value) == 1 and value < 0)


def sides(step: Step, formulas: Sequence[Expr], style: Style, left_out: Collection[str], show: Show) -> list[str]:
    """Each formula with its numbers put in. None if that only repeats the result, or reads an id of `left_out`."""
    names = {at(symbol, step.times[0]) for symbol in symbols_of(formulas[0])}
    if not names or not names.isdisjoint(left_out):
        return []

    def put_in(formula: Expr, symbol: str, time: int) -> str:
        return show(at(symbol, time), symbol not in _enclosed(formula))

    useful = (formula for formula in formulas if not formula.is_Symbol or len(step.times) > 1)
    return [written(formula, step.times, style, partial(put_in, formula)) for formula in useful]


_TEXT = Style(
    symbol=slot,
    functions={
        "Sigma": "σ({})",
        "tanh": "tanh({})",
        "Dot": "{}·{}",
        "DotT": "{}ᵀ·{}",
        "Outer": "{}·{}ᵀ",
        "Inner": "{}ᵀ·{}",
    },
    times="⊙",
    scaled="·",
    power="{}^{}",
    infix=frozenset({"Dot", "DotT", "Outer", "Inner"}),
)
_SCALAR_TEXT = _TEXT.for_scalars("×")


def as_text(sheet: Worksheet, values: Mapping[str, Value], digits: int) -> Iterator[str]:
    """One line for each step, in the ids of the public format."""

    def nested(value: Value, places: int) -> str:
        if isinstance(value, list):
            return f"[{', '.join(nested(entry, places) for entry in value)}]"
        return f"{value:z.{places}g}"

    def show(name: str, in_formula: bool = False) -> str:
        value = np.asarray(values[name])
        text = nested(value.item() if value.size == 1 else value.tolist(), digits if name in sheet.steps else 15)
        return f"({text})" if in_formula and is_negative(value) else text

    left_out = bulky(values)
    scalar = all(np.size(values[name]) == 1 for name in sheet.cell.parameters)
    for step, formulas in lines(sheet, sheet.steps.values()):
        numbers = sides(step, formulas, _SCALAR_TEXT if scalar else _TEXT, left_out, show)
        symbols = written(formulas[0], step.times, _TEXT, at)
        yield " = ".join(dict.fromkeys((step.id, symbols, *numbers, show(step.id))))
