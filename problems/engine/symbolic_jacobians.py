"""The derivative of one named quantity by another, by the chain rule over a cell's equations.

A result is a matrix, made of `Diag`, the weights and `Dot`. For a cell of size 1, `as_scalar` makes it a number.
"""

from collections.abc import Mapping

from sympy import Add, Expr, Function, S, Symbol

from problems.engine.cells import Cell
from problems.engine.gradients import Equations, partials
from problems.engine.names import is_parameter
from problems.engine.operators import Dot, scalar

Diag = Function("Diag")
"""The diagonal matrix of a vector."""
IDENTITY = Diag(1)


def jacobian(equations: Equations, of: str, by: str) -> Expr:
    """Along every path through `equations`. Whatever they do not define is held fixed."""
    known = {Symbol(by): IDENTITY}
    for name, formula in equations.items():
        if name != by:
            known[Symbol(name)] = _pushed(formula, known, {formula: Symbol(name)})
    return known[Symbol(of)]


def through_one_step(cell: Cell, of: str, by: str) -> Expr:
    """The total derivative by an input of the step. An LSTM's `c_prev` also acts through the `h_prev` made from it."""
    within = jacobian(cell.forward, of, by)
    if by != "c_prev":
        return within
    to_hidden = jacobian(cell.forward, "h", "c")
    earlier = {symbol: Symbol(f"{symbol}_prev") for symbol in to_hidden.free_symbols if not is_parameter(symbol.name)}
    return within + _times(jacobian(cell.forward, of, "h_prev"), to_hidden.xreplace(earlier))


def as_scalar(formula: Expr) -> Expr:
    return scalar(formula).replace(Diag, lambda vector: vector)


def _pushed(formula: Expr, known: Mapping[Expr, Expr], named: Mapping[Expr, Expr]) -> Expr:
    """The derivative of `formula`, given those of its symbols."""
    if formula.is_Symbol:
        return known.get(formula, S.Zero)
    if isinstance(formula, Dot):
        matrix, vector = formula.args
        return _times(matrix, _pushed(vector, known, named))
    terms = ((slope, _pushed(operand, known, named)) for operand, slope in partials(formula, named))
    return Add(*(_times(Diag(slope), inner) for slope, inner in terms if inner != 0))


def _times(left: Expr, right: Expr) -> Expr:
    """The matrix product, with neighbouring diagonals merged."""
    if IDENTITY in (left, right):
        return right if left == IDENTITY else left
    if left.func == right.func == Diag:
        return Diag(left.args[0] * right.args[0])
    if left.func == Diag and isinstance(right, Dot):
        return Dot(_times(left, right.args[0]), right.args[1])
    return Dot(left, right)
