"""The chain rule across a worksheet: it appends the backward steps to the same graph."""

from collections import defaultdict
from collections.abc import Collection

from problems.worksheet.calculus import shares
from problems.worksheet.entrywise import ACTIVATIONS, NEGATIVE, ONE, PLUS, applies
from problems.worksheet.expression import Apply, Expression, Reference
from problems.worksheet.graph import GradientOf, Quantity, Step, Term, Worksheet
from problems.worksheet.matrices import SOFTMAX


def weighted_sum(formula: Expression) -> Expression | None:
    """What an activation is applied to, if the formula is no more than that and the sum has no name of its own."""
    return formula.operands[0] if applies(formula, *ACTIVATIONS, SOFTMAX) and formula.operands[0].operands else None


def declare_gradient(sheet: Worksheet, gradient: GradientOf) -> Quantity:
    by = sheet.quantities[gradient.by]
    name = sheet.naming.gradient(gradient.loss, sheet.naming.inner(by.name) if gradient.inner else by.name)
    return sheet.quantities.setdefault(name, Quantity(name, by.shape, by.timed, gradient))


class _Backward:
    def __init__(self, sheet: Worksheet, loss: str, wanted: Collection[str]) -> None:
        self.sheet, self.loss, self.wanted = sheet, loss, wanted
        self.received: defaultdict[str, list[Term]] = defaultdict(list)
        self.leads_back = {name for name, given in sheet.given.items() if given.quantity in wanted}
        """The ids from which a wanted quantity can be reached. Others need no gradient."""
        for step in sheet.steps.values():
            if step.quantity in wanted or not self.leads_back.isdisjoint(step.inputs):
                self.leads_back.add(step.id)

    def emit(self, by: str, time: int | None, terms: list[Term], *, inner: bool = False) -> Reference:
        quantity = declare_gradient(self.sheet, GradientOf(self.loss, by, inner))
        terms.reverse()  # They came in from the last reader to the first.
        self.sheet.add(quantity.name, time, sorted(terms, key=lambda term: term.time))
        return quantity.now

    def upstream(self, step: Step) -> Expression | None:
        """The gradient by a step. Books fold a gate's into that of its weighted sum, and name no mere copy."""
        [(formula, now, _)] = step.terms
        terms = [Term(ONE, now, ())] if step.id == self.loss else self.received.pop(step.id, [])
        if step.quantity not in self.wanted and terms and all(term.time == now for term in terms):
            total = PLUS.simplified(*(term.formula for term in reversed(terms)))
            if weighted_sum(formula) or not (total.operands[0] if applies(total, NEGATIVE) else total).operands:
                return total
        return self.emit(step.quantity, step.time, terms) if terms or step.quantity in self.wanted else None

    def pass_through(self, step: Step, upstream: Expression) -> None:
        [(formula, now, _)] = step.terms
        output: Reference | None = self.sheet.quantities[step.quantity].now
        if (inside := weighted_sum(formula)) and isinstance(formula, Apply) and output:
            [(_, delta, _)] = shares(formula.operator(Reference("", None, inside.shape)), upstream, output)
            upstream = self.emit(step.quantity, step.time, [self.sheet.term(delta, now)], inner=True)
            formula, output = inside, None
        for receiver, share, times in reversed(shares(formula, upstream, output)):
            for time in reversed(times or (now,)):
                if (name := self.sheet.id_of(receiver, time)) in self.leads_back:
                    self.received[name].append(self.sheet.term(share, time))


def add_gradients(sheet: Worksheet, loss: str, wanted: Collection[str]) -> None:
    """Steps for the total derivative of `loss` by each wanted quantity. The sheet must be arranged."""
    backward = _Backward(sheet, loss, wanted)
    for step in reversed(list(sheet.steps.values())):
        upstream = backward.upstream(step) if step.id in backward.leads_back and not sheet.is_gradient(step) else None
        if upstream and not backward.leads_back.isdisjoint(step.inputs):
            backward.pass_through(step, upstream)
    by_time = sorted(sheet.given.items(), key=lambda each: (each[1].time is None, -(each[1].time or 0)))
    for name, (quantity, time) in by_time:
        if quantity in wanted:
            backward.emit(quantity, time, backward.received[name])
