"""Many routes, worked out together. The wrong ways to one step differ in little, and what they share is done once."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from operator import add

from problems.worksheet.arithmetic import FLOATS, Value
from problems.worksheet.expression import Apply, Constant, Expression
from problems.worksheet.graph import Step


class Routes:
    """Each distinct value has a numbered place. It is a constant, a name to read, or an operation on earlier places."""

    def __init__(self, routes: Sequence[Sequence[Step]]) -> None:
        self._constants: dict[int, Value] = {}
        self._names: dict[int, str] = {}
        self._operations: list[tuple[int, Callable[..., Value], tuple[int, ...]]] = []
        self._places: dict[Hashable, int] = {}
        self._ends = [self._of_route(route) for route in routes]
        self.steps = sum(map(len, routes))
        self._blank = [self._constants.get(place) for place in range(len(self._places))]
        self._places.clear()

    def follow(self, values: Mapping[str, Value]) -> list[Value]:
        """The value at the end of each."""
        found = self._blank.copy()
        for place, name in self._names.items():
            found[place] = values[name]
        at = found.__getitem__
        for place, operation, operands in self._operations:
            found[place] = operation(*map(at, operands))
        return list(map(at, self._ends))

    def _place(self, key: Hashable) -> int:
        return self._places.setdefault(key, len(self._places))

    def _of_route(self, route: Sequence[Step]) -> int:
        worked: dict[str, int] = {}
        for step in route:
            terms = []
            for formula, _, reads in step.terms:
                places = (worked[name] if name in worked else self._of_name(name) for name in reads)
                terms.append(self._of_formula(formula, dict(zip(formula.references, places, strict=True))))
            worked[step.id] = reduce(lambda *pair: self._of_operation(add, add, pair), terms)
        return worked[route[-1].id]

    def _of_name(self, name: str) -> int:
        self._names[place := self._place(name)] = name
        return place

    def _of_formula(self, node: Expression, references: Mapping[Expression, int]) -> int:
        if isinstance(node, Constant):
            self._constants[place := self._place(node)] = FLOATS.filled(node.digits, node.shape)
            return place
        if not isinstance(node, Apply):
            return references[node]
        if not (operation := node.operator.value(node, FLOATS)):
            return self._of_formula(node.expansion or node.operands[0], references)
        operands = tuple(self._of_formula(each, references) for each in node.operands)
        return self._of_operation((node.operator, node.shape), operation, operands)

    def _of_operation(self, kind: Hashable, operation: Callable[..., Value], operands: tuple[int, ...]) -> int:
        if (kind, operands) not in self._places:
            self._operations.append((self._place((kind, operands)), operation, operands))
        return self._places[kind, operands]
