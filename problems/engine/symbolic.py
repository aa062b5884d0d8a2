"""Every gradient of a cell in named quantities, as SymPy, text, LaTeX and MathML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup

from problems.convention import Convention
from problems.engine.names import is_parameter
from problems.engine.network import GATES, CellName
from problems.errors import BadProblemError, one_of
from problems.typeset import mathml

if TYPE_CHECKING:
    from sympy import Expr

    from problems.engine.notation import Notation

Section = Literal["local", "through-time", "loss"]

_PLAIN_SPELLINGS = (
    (r"\\tilde\{(.)\}", "\\1\u0303"),
    (r"\\hat\{(.)\}", "\\1\u0302"),
    (r"\\(?:operatorname\{(diag)\}|(tanh))", r"\1\2"),
    (r"\^\{\\top\}", "ᵀ"),
    (r"\^\{2\}", "²"),
    (r"\^\{\*\}", "*"),
    (r"_\{(\w+)\}", r"_\1"),
    (r"_\{([^{}]*)\}", r"_<\1>"),
    (r"[{}]", ""),
    (r"<(.*?)>", r"{\1}"),
    *((rf"\\{name} ?", sign) for name, sign in (("partial", "∂"), ("delta", "δ"), ("sigma", "σ"), ("sum", "Σ"))),
    (r"\\odot", "⊙"),
    (r" \\cdot ", "·"),
)


@dataclass(frozen=True)
class Gradient:
    id: str
    section: Section
    expression: "Expr"
    """In the symbols of the cell's equations. For a parameter it is one step's share of the sum over time."""
    latex: str
    """The whole equation, in the course's notation."""

    @property
    def text(self) -> str:
        text = self.latex
        for pattern, plain in _PLAIN_SPELLINGS:
            text = re.sub(pattern, plain, text)
        return text

    @property
    def mathml(self) -> Markup:
        return mathml(self.latex)

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def derive(
    cell: CellName, convention: Convention | None = None, *, readout: bool = False, scalar: bool = False
) -> dict[str, Gradient]:
    """Local derivatives, each state by the step before, and the loss by everything.

    With `scalar`, they are written for a cell of size 1, in ordinary products.
    """
    from problems.engine import cells
    from problems.engine.notation import Notation
    from problems.engine.printing import write
    from problems.engine.symbolic_jacobians import IDENTITY, as_scalar

    if cell not in GATES:
        raise BadProblemError("cell", one_of(GATES))
    chosen = cells.cell(cell, convention or Convention(), readout=readout)
    notation = Notation(chosen, r" \cdot ") if scalar else Notation(chosen)
    style = notation.style(notation.symbol)
    style = replace(style, functions={**style.functions, "Diag": r"\operatorname{{diag}}({})"})
    gradients = {}
    for name, section, left, formula in (*_jacobians(notation), *_of_loss(notation)):
        expression = as_scalar(formula) if scalar else formula
        right = "I" if expression == IDENTITY else write(expression, style)
        gradients[name] = Gradient(name, section, expression, left + right)
    return gradients


def _jacobians(notation: "Notation") -> Iterator[tuple[str, Section, str, "Expr"]]:
    from problems.engine.symbolic_jacobians import jacobian, through_one_step

    def left(of: str, by: str) -> str:
        return rf"\partial {notation.symbol(of)}/\partial {notation.symbol(by)} = "

    cell = notation.cell
    earlier = [f"{state}_prev" for state in cell.states]
    for of, formula in cell.forward.items():
        for by in sorted(symbol.name for symbol in formula.free_symbols):
            if by[0] not in "WUV":  # By a matrix it would have three axes; textbooks go straight to the loss.
                direct = ":direct" if of in cell.states and by in earlier else ""
                yield f"d{of}/d{by}{direct}", "local", left(of, by), jacobian({of: formula}, of, by)
    for of in cell.states:
        for by in (*earlier, "x"):
            yield f"d{of}/d{by}:total", "through-time", left(of, by), through_one_step(cell, of, by)


def _of_loss(notation: "Notation") -> Iterator[tuple[str, Section, str, "Expr"]]:
    for name, formula in {**notation.cell.backward, **notation.cell.gradients}.items():
        over_time = r"\sum_{t} " if is_parameter(name[1:]) else ""
        yield name, "loss", f"{notation.symbol(name)} = {over_time}", formula
