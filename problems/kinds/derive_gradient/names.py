"""What the quantities of a question are called in print, and in every way that a student may type them."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from problems.answers.equations import Label
from problems.answers.names import Vocabulary
from problems.answers.spelling import with_greek
from problems.answers.textbook_names import Role, Weight, textbook_names
from problems.cells.books import book_for
from problems.cells.cell import IDS, Cell
from problems.cells.notation import notation_of
from problems.kinds.derive_gradient.calculus import LOSS, SCALAR, TARGET, equations_of, now, replaced
from problems.marking.formula_box import FormulaBox
from problems.marking.space import Space, Variable
from problems.worksheet.expression import NOW, Expression, Reference
from problems.worksheet.gradients import weighted_sum
from problems.worksheet.notation import index_text

_DRESS = re.compile(r"\\(?:operatorname|mathrm|text)|\W")
_ROLES: dict[str, Role] = {"W": "input", "U": "state", "b": "bias"}
_IN_OTHER_BOOKS = {"z": ("u",), "n": ("c",)}
"""Further letters for a gate: Ng's update gate is u, and his candidate c."""


class QuantityNames:
    """For a cell that runs for one step, which is then called t, or for two."""

    def __init__(self, cell: Cell, times: tuple[int, ...], has_loss: bool) -> None:
        self.cell, self.times = cell, times
        self.notation = notation_of(cell, cell.worksheet(SCALAR, 1))
        self._book = book_for(cell.convention.symbols, cell.name, cell.quantities)
        self.equations = {name: each for name, each in equations_of(cell).items() if has_loss or name != LOSS}
        steps = {name: each for name, each in self.equations.items() if name != LOSS}
        sums = {_sum_in(name): inside for name, each in steps.items() if (inside := weighted_sum(each))}
        read = dict.fromkeys(name for each in self.equations.values() for name in each.references if name != LOSS)
        listed = sorted((*steps, *sums, *read), key=lambda name: not name.index)
        self._sources = {self.typed(name, time): (name, time) for name in listed for time in times}
        defined = {self.typed(n, time): self.at(each, time) for time in times for n, each in (steps | sums).items()}
        # Real runs of the cell: weights, inputs and the first state are free, and the rest follows.
        space = Space({name: Variable() for name in self._sources if name not in defined}, list(defined.items()))
        self.box = FormulaBox(self._vocabulary(sums), space)
        self.box.labels |= {typed: self.latex(*source) for typed, source in self._sources.items()}

    def printed(self, name: Reference) -> list[tuple[Reference, Expression]]:
        """Its equation, after that of the weighted sum in it."""
        formula = self.equations[name]
        if not (inside := weighted_sum(formula)):
            return [(name, formula)]
        return [(_sum_in(name), inside), (name, replaced(formula, {inside: _sum_in(name)}))]

    def latex(self, name: Reference, time: int | None) -> str:
        """With no `time`, it is in t."""
        return self.notation.placed(self._label(name), self._step(name, time))

    def colour(self, name: Reference) -> str | None:
        """A weighted sum has that of its gate."""
        return self.notation.colour(name.name.removeprefix(IDS.inner("")))

    @property
    def colours(self) -> dict[str, str | None]:
        """By the LaTeX of each name, at its step and in t."""
        return {self.latex(name, at): self.colour(name) for name, time in self._sources.values() for at in (time, None)}

    def typed(self, name: Reference, time: int) -> str:
        stem, subscript = self._label(name)
        stem, _, above = re.sub(r"\\(tilde|hat|bar)\{(.+?)\}", r"\2\1", stem).partition("^")
        stem, subscript = (_DRESS.sub("", each) for each in (stem, above + subscript))
        stem, subscript = with_greek(stem), subscript + self._step(name, time)
        return stem + (f"_{subscript}" if subscript.isalnum() else subscript and f"_{{{subscript}}}")

    def at(self, formula: Expression, time: int) -> Expression:
        """A formula of the cell's equations, in the names that are typed."""
        return replaced(formula, {name: Reference(self.typed(name, time)) for name in formula.references})

    def _label(self, name: Reference) -> Label:
        return Label("y", "") if name == TARGET else self.notation.labels[name.name]  # y* would be typed as a product.

    def _step(self, name: Reference, time: int | None) -> str:
        if not name.index or (name == LOSS and len(self.times) == 1):
            return ""
        return str(time + name.index.offset) if time and self.times[1:] else index_text(name.index)

    def _vocabulary(self, sums: Collection[Reference]) -> Vocabulary:
        """The course's own book outranks every other spelling."""
        own = {_flat(typed) for typed in self._sources}
        aliases = dict(self._aliases(sums))
        aliases |= textbook_names(self._weights(), aliases)
        on_input = self._book.parameters["W"][0]  # Goodfellow's U is on the input.
        aliases = {a: typed for a, typed in aliases.items() if _flat(a) not in own and not a[0] == on_input == "U"}
        states = (self.typed(now(state), 1) for state in self.cell.states if len(self.times) == 1)
        bare = {typed.removesuffix("_t").lower(): typed for typed in states}
        return Vocabulary(self._sources, aliases, bare, superscripts="^" in self._book.parameters["W"])

    def _aliases(self, sums: Collection[Reference]) -> Iterator[tuple[str, str]]:
        """A gate goes by its name in the cell's file too, as g for C̃, and in one step a_f and Γ_f need no t."""
        for typed, (name, time) in self._sources.items():
            _, gate = self.cell.parameters.get(name.name, ("", ""))
            if name.name in self.cell.gates and name.name not in self.cell.states:
                yield f"{name.name}_{self._step(name, time)}", typed
            if len(self.times) == 1 and name.index == NOW and (name in sums or self._label(name).subscript):
                yield typed.removesuffix("t").rstrip("_"), typed
            if self.cell.convention.symbols == "course" and self._book.subscripts.get(gate):
                yield name.name, typed

    def _weights(self) -> Iterator[Weight]:
        cell = self.cell
        subscripts = {gate: self._book.subscripts.get(gate, gate) for gate in cell.gates}
        for name, (role, gate) in cell.parameters.items():
            if role in _ROLES:
                others = {gate, *_IN_OTHER_BOOKS.get(gate, ())} - {*subscripts.values()}
                letters = (*filter(None, [subscripts[gate]]), *sorted(others))
                if letters or len(cell.gates) == 1:
                    yield Weight(self.typed(Reference(name), 1), _ROLES[role], letters if cell.gates[1:] else ())


def _flat(name: str) -> str:
    return name.lower().replace("_", "")


def _sum_in(name: Reference) -> Reference:
    return Reference(IDS.inner(name.name), name.index)


names_of = cache(QuantityNames)
