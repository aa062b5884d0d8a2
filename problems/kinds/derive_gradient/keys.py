"""A question's keys and known wrong answers, worked out once for every student who draws it."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from problems.kinds.derive_gradient.calculus import LOSS, Slip, derivative, equations_of, slips_in
from problems.kinds.derive_gradient.names import names_of
from problems.kinds.derive_gradient.questions import Derivative, StepDerivative
from problems.marking.equivalence import Key
from problems.worksheet.entrywise import PLUS, TIMES
from problems.worksheet.expression import Expression


class Keys:
    def __init__(self, question: Derivative) -> None:
        self.question = question
        self.names = names_of(question.cell, question.times, any(link.of == LOSS for link in question.links))
        self.box = self.names.box

    @cached_property
    def links(self) -> dict[StepDerivative, Key]:
        equations = equations_of(self.question.cell)
        return {
            link: Key(self.names.at(derivative(equations, link.of, link.by), link.time), self.box.space)
            for link in self.question.links
        }

    @cached_property
    def whole(self) -> Key:
        return Key(self.chained({}), self.box.space)

    @cached_property
    def slips(self) -> dict[StepDerivative, list[Slip]]:
        return {
            link: [(name, self.names.at(each, link.time)) for name, each in slips_in(self.question.cell, *link[:2])]
            for link in self.question.links
        }

    def chained(self, own: Mapping[StepDerivative, Expression], only: int | None = None) -> Expression:
        """The chain rule, along all paths or `only` one, with `own` formulas in place of the keys of some links."""
        paths = self.question.paths if only is None else [self.question.paths[only]]
        products = (_product([own.get(link) or self.links[link].formula for link in path]) for path in paths)
        first, *others = products
        return PLUS(first, *others) if others else first

    def slips_of_whole(self, own: Mapping[StepDerivative, Expression]) -> Iterator[Slip]:
        """A mistake in one link or in all that allow it, or a path left out."""
        everywhere: dict[str, dict[StepDerivative, Expression]] = {}
        for link, slips in self.slips.items():
            for mistake, wrong in slips:
                everywhere.setdefault(mistake, {})[link] = wrong
                yield mistake, self.chained({**own, link: wrong})
        for mistake, wrongs in everywhere.items():
            if len(wrongs) > 1:
                yield mistake, self.chained({**own, **wrongs})
        if omission := self.question.omission:
            # Either step's share is "one step only"; a carry that is left out leaves the first path.
            for only in range(2 if omission == "one-step-only" else 1):
                yield omission, self.chained(own, only)

    @cached_property
    def usual_slips(self) -> list[Slip]:
        return list(self.slips_of_whole({}))


def _product(factors: list[Expression]) -> Expression:
    return TIMES(*factors) if factors[1:] else factors[0]


keys_of = cache(Keys)
