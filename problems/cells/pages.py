"""A cell's equations and a network's numbers, as a statement prints them."""

from collections.abc import Mapping
from functools import cache, lru_cache

from markupsafe import Markup

from problems.answers.expression import Index
from problems.cells.cell import ANY_SIZE, Cell, Equations
from problems.cells.notation import CellNotation, notation_of
from problems.text import Language, Text
from problems.worksheet import typesetting
from problems.worksheet.arithmetic import Value
from problems.worksheet.entrywise import PLUS
from problems.worksheet.expression import Expression, Reference
from problems.worksheet.graph import Step
from problems.worksheet.typesetting import Maths, heading, legend, listed, named, symbol

_WEIGHTS = Text("Weights", "参数")
_START = Text("Initial state and inputs", "初始状态与输入")
_TARGETS = Text("Targets", "目标值")
_MIDDLE = 2


def general_notation(cell: Cell) -> CellNotation:
    """For equations that hold at any size and any step. It needs no gradient."""
    return notation_of(cell, cell.worksheet(ANY_SIZE, 1))


def backward_notation(cell: Cell) -> CellNotation:
    return notation_of(cell, cell.worksheet(ANY_SIZE, 3, (1, 2, 3)))


def _in_t(step: Step) -> Expression:
    """The formula of a step in the middle of the sequence, for any t."""

    def relative(node: Expression) -> Expression | None:
        if isinstance(node, Reference) and node.index:
            return Reference(node.name, Index("t", node.index.offset - _MIDDLE), node.shape)
        return None

    terms = (term for term in step.terms if step.time or term.time == _MIDDLE)
    return PLUS.simplified(*(term.formula.at(term.time).rewritten(relative) for term in terms))


@cache
def backward_equations(cell: Cell) -> Equations:
    """The error, then each gradient for any t. A parameter's is one step's share of the sum over time."""
    sheet = backward_notation(cell).sheet
    steps = (step for step in sheet.steps.values() if sheet.is_gradient(step) or step.quantity == "e")
    return [(sheet.quantities[step.quantity].now, _in_t(step)) for step in steps if step.time in (None, _MIDDLE)]


@cache
def equations(cell: Cell, language: Language) -> Markup:
    pairs = cell.equations(ANY_SIZE)
    return typesetting.equations(general_notation(cell), pairs) + legend((right for _, right in pairs), language)


SymbolRow = list[tuple[Maths, str]]
"""Symbols, each with the name of its value."""


@cache
def _parameter_rows(cell: Cell) -> list[SymbolRow]:
    """For each gate, the parameters that its printed equation names."""
    notation = general_notation(cell)
    printed = {*cell.parameters, *(f"UW_{gate}" for gate in notation.joined)}
    formulas = (notation.arranged(right) for _, right in cell.equations(ANY_SIZE))
    found = ([each.name for each in formula.references if each.name in printed] for formula in formulas)
    return [[(symbol(notation.latex(name), notation.colour(name)), name) for name in row] for row in found if row]


@lru_cache(maxsize=256)
def _sections(notation: CellNotation, language: Language) -> list[tuple[Markup, list[SymbolRow]]]:
    """All of a statement but its numbers."""

    def row_of(*quantities: str) -> SymbolRow:
        given = notation.sheet.given.items()
        return [(named(notation, name), name) for name, (quantity, _) in given if quantity in quantities]

    cell, targets = notation.cell, row_of("target")
    return [
        (equations(cell, language) + heading(_WEIGHTS, language), _parameter_rows(cell)),
        (heading(_START, language), [row_of(*cell.states, "x")]),
        *([(heading(_TARGETS, language), [targets])] if targets else []),
    ]


def described(notation: CellNotation, values: Mapping[str, Value], language: Language) -> Markup:
    """The cell's equations, and every number that is given."""
    html = []
    for opening, rows in _sections(notation, language):
        html += [opening, *(listed((left, notation.parameter(name, values)) for left, name in row) for row in rows)]
    return Markup(f'<div class="mb-3">{"".join(html)}</div>')  # noqa: S704 - each piece is Markup
