"""A formula as a tree, as it was written. A `place` is an offset in the text, and no part of a node's equality."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Sign = Literal["*", "/", "@", "⊙"]


class Index(NamedTuple):
    """h[t-1] is ("t", -1), g[T+1] is ("T", 1) and h[2] is ("", 2)."""

    base: Literal["t", "T", ""]
    offset: int


@dataclass(frozen=True, slots=True)
class Numeral:
    digits: str


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    index: Index | None = None
    place: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Sum:
    terms: "tuple[tuple[bool, Expression], ...]"
    """Each with whether it is subtracted."""
    place: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Product:
    factors: "tuple[tuple[Sign, Expression], ...]"
    """Each with the sign before it. The first has "*", and so has one that was written with no sign."""
    place: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Power:
    base: "Expression"
    exponent: "Expression"
    place: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class FunctionCall:
    """A function, and also a transpose, a list in square brackets, a comparison, "and" and "or"."""

    function: str
    arguments: "tuple[Expression, ...]"
    place: int = field(default=0, compare=False)


Expression = Numeral | Symbol | Sum | Product | Power | FunctionCall


def walk(node: Expression) -> Iterator[Expression]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Sum):
            pending += (term for _, term in node.terms)
        elif isinstance(node, Product):
            pending += (factor for _, factor in node.factors)
        elif isinstance(node, Power):
            pending += node.base, node.exponent
        elif isinstance(node, FunctionCall):
            pending += node.arguments
