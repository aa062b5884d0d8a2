"""What a worksheet's quantities are called: in LaTeX, in plain text and in words."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import cycle

from problems.answers.equations import Label
from problems.answers.expression import Index
from problems.text import Text
from problems.worksheet.expression import ATOM, Expression, Reference
from problems.worksheet.graph import GradientOf, Step, Worksheet
from problems.worksheet.writing import LATEX, TEXT, Writer

STEP = Text("Step {time}", "第 {time} 步")
_AT_STEP = Text("{what}, step {time}", "第 {time} 步的{what}")
_GRADIENT = Text("gradient of {loss} by {what}", "{loss} 对 {what} 的梯度")
_GRADIENTS = Text("Gradients", "梯度")
_GRADIENTS_AT = Text("Gradients at step {time}", "第 {time} 步的梯度")
_OTHERS = Text("Values", "数值")
_USUAL_COLOURS = {
    **{gate: f"gate-{gate}" for gate in "figozr"},
    **dict.fromkeys(("n", "c_tilde", "h_tilde"), "gate-g"),
    **{state: f"state-{state}" for state in "ch"},
}
"""Both cells' candidates share one."""
SERIES = ("state-h", "gate-g", "gate-i", "gate-o", "gate-f", "state-c", "gate-r", "gate-z")
"""The colour that the pages give `series-1`, `series-2` and so on."""


def index_text(index: Index | None) -> str:
    """`t-1`, `T` or `2`."""
    if not index:
        return ""
    return f"{index.base}{index.offset:+}".removesuffix("+0") if index.base else str(index.offset)


class Notation:
    time_above = ""
    """A format for books that put the step in a superscript."""

    def __init__(self, sheet: Worksheet, labels: Mapping[str, Label], words: Mapping[str, Text]) -> None:
        self.sheet, self.labels, self.words = sheet, labels, words

    def latex(self, name: str, time: str = "") -> str:
        """A quantity at a time, which may be a number or such as `t-1`."""
        quantity = self.sheet.quantities.get(name)
        if quantity and quantity.gradient:
            return self.gradient_latex(quantity.gradient, time)
        return time if name == "t" and name not in self.labels else self.placed(self.labels[name], time)

    def placed(self, label: Label, time: str) -> str:
        above = self.time_above % time if time and self.time_above else ""
        subscript = ",".join(filter(None, (label.subscript, "" if above else time)))
        stem = f"{{{label.stem}}}" if "^" in label.stem and above else label.stem
        return stem + (f"_{{{subscript}}}" if subscript else "") + above

    def gradient_latex(self, gradient: GradientOf, time: str) -> str:
        by = self.latex(gradient.by, time)
        by = rf"\operatorname{{net}}({by})" if gradient.inner else by
        return rf"\dfrac{{\partial {self.of_id(gradient.loss)}}}{{\partial {by}}}"

    def of_id(self, name: str) -> str:
        quantity, time = self.sheet.place(name)
        return self.latex(quantity, "" if time is None else str(time))

    def of_reference(self, reference: Reference) -> str:
        time = "t" if reference.name == "t" and reference.index == Index("t", 0) else index_text(reference.index)
        return self.latex(reference.name, time)

    @cached_property
    def _colours(self) -> dict[str, str]:
        defined = dict.fromkeys(left.name for left, _ in self.sheet.equations if left.index or not self.sheet.length)
        usual = {name: _USUAL_COLOURS[name.lower()] for name in defined if name.lower() in _USUAL_COLOURS}
        spare = [f"series-{place}" for place, colour in enumerate(SERIES, 1) if colour not in usual.values()]
        return usual | dict(zip((name for name in defined if name not in usual), cycle(spare), strict=False))

    @cached_property
    def _owners(self) -> dict[str, str]:
        """Of each weight that serves one quantity at every step."""
        readers = defaultdict(set)
        for left, formula in self.sheet.equations:
            for read in formula.references:
                if left.index and not read.index:
                    readers[read.name].add(left.name)
        return {name: found.pop() for name, found in readers.items() if len(found) == 1}

    def colour(self, name: str) -> str | None:
        """The CSS class of a quantity that is worked out, of its weights or of a gradient by one, such as `gate-f`."""
        quantity = self.sheet.quantities.get(name)
        if quantity and quantity.gradient:
            return self.colour(quantity.gradient.by)
        return self.colour(self._owners[name]) if name in self._owners else self._colours.get(name)

    def colour_of_id(self, name: str) -> str | None:
        return self.colour(self.sheet.place(name).quantity)

    def arranged(self, formula: Expression) -> Expression:
        """The formula as this book prints it."""
        return formula

    def formula_latex(self, formula: Expression) -> str:
        return Writer(LATEX, lambda reference: (self.of_reference(reference), ATOM))(self.arranged(formula))

    def plain(self, name: str, time: str = "") -> str:
        """For feedback, which is plain text."""
        return f"{name}[{time}]" if time and name != "t" else name

    def formula_text(self, formula: Expression) -> str:
        return Writer(TEXT, lambda each: (self.plain(each.name, index_text(each.index)), ATOM))(formula)

    def in_words(self, name: str) -> Text:
        if gradient := self.sheet.quantities[name].gradient:
            return _GRADIENT.format(loss=gradient.loss, what=self.in_words(gradient.by))
        return self.words.get(name) or Text.same(name)

    def spoken(self, step: Step) -> Text:
        """For screen readers, spreadsheets and plots."""
        what = self.in_words(step.quantity)
        return what if step.time is None else _AT_STEP.format(what=what, time=step.time)

    def heading(self, step: Step) -> Text:
        """Neighbouring steps with one heading are shown together."""
        if self.sheet.is_gradient(step):
            return _GRADIENTS if step.time is None else _GRADIENTS_AT.format(time=step.time)
        return _OTHERS if step.time is None else STEP.format(time=step.time)
