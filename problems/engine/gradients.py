"""The chain rule over named equations.

SymPy differentiates elementwise steps as scalars. The matrix product has its one rule here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from sympy import Add, Dummy, Expr, Symbol

from problems.engine.names import is_parameter
from problems.engine.operators import Dot, DotT, Outer

Equations = Mapping[str, Expr]


def partials(formula: Expr, named: Mapping[Expr, Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Each symbol and matrix product in `formula`, with the elementwise derivative by it, in `named` quantities."""
    products = {product: Dummy() for product in formula.atoms(Dot)}
    restore = {dummy: product for product, dummy in products.items()}
    elementwise = formula.xreplace(products)
    for symbol in elementwise.free_symbols:
        yield restore.get(symbol, symbol), elementwise.diff(symbol).xreplace(restore).xreplace(named)


def _shares(formula: Expr, upstream: Expr, named: Mapping[Expr, Expr]) -> Iterator[tuple[str, Expr]]:
    """What each symbol in `formula` receives of the derivative `upstream`."""
    for operand, slope in partials(formula, named):
        share = upstream * slope
        if isinstance(operand, Dot):
            matrix, vector = operand.args
            yield matrix.name, Outer(share, vector)
            yield from _shares(vector, DotT(matrix, share), named)
        else:
            yield operand.name, share


def _one_step_later(formula: Expr) -> Expr:
    def later(name: str) -> str:
        return name.removesuffix("_prev") if name.endswith("_prev") else f"{name}_next"

    return formula.xreplace({s: Symbol(later(s.name)) for s in formula.free_symbols if not is_parameter(s.name)})


def chain_rule(forward: Equations, states: Collection[str], seeds: Equations) -> Equations:
    """`d<name>` for each state, pre-activation, input and parameter, given the loss's direct derivatives `seeds`.

    A gate's own derivative is folded into its pre-activation's, as textbooks do.
    """
    shares: defaultdict[str, list[Expr]] = defaultdict(list, {name: [seed] for name, seed in seeds.items()})
    kept = [name for name in reversed(list(forward)) if name in states or name.startswith("a_")]
    for name, formula in reversed(list(forward.items())):
        upstream = Symbol(f"d{name}") if name in kept else Add(*shares.pop(name))
        for source, share in _shares(formula, upstream, {formula: Symbol(name)}):
            shares[source].append(share)
    for state in states:
        shares[state] += map(_one_step_later, shares.pop(f"{state}_prev"))
    return {f"d{name}": Add(*shares[name]) for name in (*kept, *sorted(shares.keys() - kept))}
