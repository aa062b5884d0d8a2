"""What one step of a cell comes to when some gates are exactly 0 or 1. All of it follows from the cell's equations."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import combinations, islice, product

import numpy as np

from problems.answers.choices import MAX_CHOICES
from problems.answers.expression import Index
from problems.cells.cell import ANY_SIZE, Cell, Sizes
from problems.cells.mistakes import variation_of
from problems.cells.notation import notation_of
from problems.worksheet.arithmetic import Value
from problems.worksheet.entrywise import NEGATIVE, PLUS, applies, widened
from problems.worksheet.expression import Apply, Constant, Expression, Reference

Forced = tuple[tuple[str, int], ...]
Equations = Mapping[str, Expression]

ONE_UNIT = Sizes(1, 1, 1)


def key_of(reference: Reference) -> str:
    """As a `given` names it."""
    return f"{reference.name}_prev" if reference.index == Index("t", -1) else reference.name


def evaluated(formula: Expression, values: Mapping[str, Value]) -> Value:
    with np.errstate(all="ignore"):
        return formula.compiled()([values[key_of(each)] for each in formula.references])


def _put_in(known: Equations, node: Expression) -> Expression:
    """Without what cancels, and with 0 or 1 for whatever comes to that."""
    if not isinstance(node, Apply):
        return known.get(key_of(node), node) if isinstance(node, Reference) else node
    made = node.operator.simplified(*(_put_in(known, operand) for operand in node.operands))
    if applies(made, PLUS):
        terms: list[Expression] = []
        for term in made.operands:
            if (opposite := NEGATIVE.simplified(term)) in terms:
                terms.remove(opposite)
            else:
                terms.append(term)
        made = PLUS.simplified(Constant("0", made.shape), *terms)
    levels = () if made.references else (0, 1)
    return next((Constant(str(level), made.shape) for level in levels if np.all(evaluated(made, {}) == level)), made)


def _settings(switches: Collection[str]) -> Iterator[Forced]:
    return (tuple(zip(sorted(switches), levels, strict=True)) for levels in product((0, 1), repeat=len(switches)))


class Reasoning:
    """Get it from `reasoning`. Its `switches` are the gates, or in a cell that has none the weights of one unit."""

    def __init__(self, cell: Cell, sizes: Sizes) -> None:
        self.cell, self._sizes, self._sheet = cell, sizes, cell.worksheet(sizes, 1)
        self.notation = notation_of(cell, self._sheet)
        self.equations = {step.quantity: step.terms[0].formula for step in self._sheet.steps.values()}
        self.gates = tuple(name for name in cell.sigmoids if name not in cell.states)
        self.switches = self.gates or tuple(name for name, (role, _) in cell.parameters.items() if role in ("U", "W"))
        self.sources = ("x", *(f"{state}_prev" for state in cell.states))
        self.references = {name: self._sheet.quantities[name].now for name in ("x", *self.equations, *cell.parameters)}
        for state in cell.states:
            self.references[f"{state}_prev"] = Reference(state, Index("t", -1), self.references[state].shape)
        self.moved = self.downstream_of({*self.switches, *cell.states})
        """The states, and whatever else a switch or a new state goes into, but for the gates."""

    def downstream_of(self, names: Collection[str]) -> list[str]:
        """Those of them that have an equation and what is made from them, in order. It stops at a gate."""
        found: list[str] = []
        for name, formula in self.equations.items():
            read = {name, *map(key_of, formula.references)}
            if name not in self.gates and not read.isdisjoint((*names, *found)):
                found.append(name)
        return found

    def behind(self, asked: str, among: Collection[str]) -> list[str]:
        """Those whose equations lead to `asked`, in order."""
        needed = {asked}
        for name in reversed(self.equations):
            if name in needed and name in among:
                needed.update(map(key_of, self.equations[name].references))
        return [name for name in self.equations if name in needed and name in among]

    @cached_property
    def readings(self) -> dict[str | None, Equations]:
        """The equations as they are, under `None`, and as each known mistake misreads them."""
        found: dict[str | None, Equations] = {None: self.equations}
        for rule in (rule for rule in self.cell.file.mistakes if rule.misreading):
            wrong = variation_of(rule, self.cell, self._sizes, self._sheet)
            steps = (step for step in self._sheet.steps.values() if step.quantity in wrong.quantities)
            found[rule.id] = self.equations | {step.quantity: wrong.rewrite(step, step.terms[0]) for step in steps}
        return found

    @cache  # noqa: B019 - an instance lasts as long as its cell
    def left(self, asked: str, forced: Forced, reading: str | None = None, *, whole: bool = False) -> Expression:
        """What remains of `asked`. Unless it is written out `whole`, what no switch moves keeps its name."""
        known = {name: widened(Constant(str(level)), self.references[name].shape) for name, level in forced}
        for name, formula in self.readings[reading].items():
            if name not in known and (whole or name in self.moved):
                known[name] = _put_in(known, formula)
        return known.get(asked, self.references[asked])

    @cached_property
    def _any_numbers(self) -> dict[str, Value]:
        rng = np.random.default_rng(0)
        return {name: rng.uniform(0.1, 0.9, each.shape) for name, each in self.references.items()}

    @cache  # noqa: B019
    def likeness(self, formula: Expression) -> str:
        """Equal for formulas that are equal, however they are written."""
        return str((np.round(evaluated(formula, self._any_numbers), 7) + 0).tolist())

    @cache  # noqa: B019
    def outcomes(self, asked: str) -> list[tuple[Expression, list[Forced]]]:
        """Each formula that forcing every switch can leave, and the settings that leave it. Zero is always offered."""
        zero = Constant("0", self.references[asked].shape)
        found: dict[str, tuple[Expression, list[Forced]]] = {self.likeness(zero): (zero, [])}
        for setting in _settings(self.switches):
            left = self.left(asked, setting)
            found.setdefault(self.likeness(left), (left, []))[1].append(setting)
        return list(islice(found.values(), MAX_CHOICES))

    def reached(self, asked: str, forced: Forced, reading: str | None = None) -> tuple[int, ...]:
        """The places of the sources that can still affect it."""
        read = set(map(key_of, self.left(asked, forced, reading, whole=True).references))
        return tuple(place for place, source in enumerate(self.sources) if source in read)

    @cached_property
    def by_reach(self) -> list[list[tuple[str, Forced]]]:
        """Questions on one or two switches, grouped by their answer, so that no answer is a good guess."""
        groups: dict[tuple[int, ...], list[tuple[str, Forced]]] = {}
        few = [each for count in (1, 2) for each in combinations(sorted(self.switches), count)]
        for asked, switches in product(self.moved, few):
            for setting in _settings(switches):
                groups.setdefault(self.reached(asked, setting), []).append((asked, setting))
        return list(groups.values())

    @cached_property
    def state_steps(self) -> list[str]:
        """The new states, and what lies between them. Without gates, all that the weights go into."""
        after = self.downstream_of(self.cell.states) if self.gates else self.moved
        needed = {name for state in self.cell.states for name in self.behind(state, after)}
        return [name for name in after if name in needed]

    @cached_property
    def state_inputs(self) -> list[str]:
        """What those read: gates first, then the step's other values, then the rest."""
        read = {key_of(each) for name in self.state_steps for each in self.equations[name].references}
        listed = dict.fromkeys((*self.gates, *self.equations, *self.cell.parameters, *self.sources))
        return [name for name in listed if name in read and name not in self.state_steps]

    @cache  # noqa: B019
    def latex(self, name: str) -> str:
        return self.notation.of_reference(self.references[name])

    @cache  # noqa: B019
    def formula_latex(self, formula: Expression) -> str:
        return self.notation.formula_latex(formula)

    def equation_latex(self, name: str) -> str:
        return f"{self.latex(name)} = {self.formula_latex(self.equations[name])}"


@cache
def reasoning(cell: Cell, *, one_unit: bool = False) -> Reasoning:
    return Reasoning(cell, ANY_SIZE if {*cell.sigmoids} - {*cell.states} and not one_unit else ONE_UNIT)
