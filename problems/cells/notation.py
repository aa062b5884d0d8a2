"""The course's symbols and words for a cell's quantities."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from problems.answers.equations import Label
from problems.answers.spelling import GREEK
from problems.cells.books import as_label, book_for
from problems.cells.cell import ANY_SIZE, Cell
from problems.cells.files import shared
from problems.text import Text
from problems.worksheet.arithmetic import Value, plain_shape
from problems.worksheet.entrywise import PLUS, TIMES, applies
from problems.worksheet.expression import Expression, Reference
from problems.worksheet.graph import GradientOf, Step, Worksheet
from problems.worksheet.matrices import CONCAT, MATMUL, rows_and_columns
from problems.worksheet.notation import STEP, Notation

_ROLES = {
    "U": Text("recurrent weights of the {gate}", "{gate}的循环权重"),
    "W": Text("input weights of the {gate}", "{gate}的输入权重"),
    "b": Text("bias of the {gate}", "{gate}的偏置"),
    "bu": Text("recurrent bias of the {gate}", "{gate}的循环偏置"),
    "P": Text("peephole weights of the {gate}", "{gate}的窥孔权重"),
}
_MARKED = re.compile(r"<(\w+)(?:\[([\w+-]+)\])?>")
_LONE_LETTER = re.compile(r"(?<![\w'’])[a-z](?!\w)", re.ASCII)
_INNER = Text("pre-activation of the {gate}", "{gate}的加权和")
_GRADIENT = Text("gradient for the {what}", "{what}的梯度")
_UPDATED = Text("updated {what}", "更新后的{what}")
_ERRORS = Text("Errors", "误差")
_TOTALS = Text("Summed over time", "对时间步求和")
_UPDATE = Text("Update", "参数更新")


def weighted(total: Expression, gate: str) -> dict[str, tuple[Expression, Expression, Expression]]:
    """For `U` and `W`, where they multiply something in this sum: the term, the matrix and what it multiplies."""
    found: dict[str, tuple[Expression, Expression, Expression]] = {}
    for term in total.operands if applies(total, PLUS) else ():
        if applies(term, MATMUL, TIMES) and isinstance(matrix := term.operands[0], Reference):
            for role in "UW":
                if matrix.name == f"{role}_{gate}":
                    found[role] = term, matrix, TIMES.simplified(*term.operands[1:])
    return found


class CellNotation(Notation):
    """Under one matrix on [h, x], that matrix is `UW_f`, and `U_f` and `W_f` are its halves W_fh and W_fx."""

    def __init__(self, cell: Cell, sheet: Worksheet) -> None:
        self.cell = cell
        book = book_for(cell.convention.symbols, cell.name, cell.quantities)
        self.time_above, concatenated = book.time_above, cell.convention.layout == "concatenated"
        self.joined = [gate for gate in cell.gates if concatenated and {"U", "W"} <= {*cell.roles[gate]}]
        spelled = cell.reader(ANY_SIZE).labels
        labels = {"net": as_label(book.parameters["a"])} | spelled | {n: as_label(s) for n, s in book.symbols.items()}
        words = {name: Text.of(wording) for name, wording in (shared().names | cell.file.names).items()}

        def of_gate(role: str, gate: str) -> Label:
            forms = book.parameters | book.halves if gate in self.joined else book.parameters
            return as_label(forms[role], book.subscripts.get(gate, ",".join(filter(None, spelled[gate]))))

        for name, (role, gate) in cell.parameters.items():
            if gate:
                labels[name] = of_gate(role, gate)
                words[name] = _ROLES[role].format(gate=words.get(gate, gate))
            old = self.placed(labels[name], "")
            labels[f"new_{name}"] = Label((f"{{{old}}}" if "^" in old else old) + r"^{\text{new}}", "")
            words[f"new_{name}"] = _UPDATED.format(what=words[name])
        labels |= {f"UW_{gate}": of_gate("UW", gate) for gate in self.joined}
        labels |= {f"a_{gate}": of_gate("a", gate) for gate in cell.quantities}
        super().__init__(sheet, {"y": Label("y", "")} | labels, words)

    def filled(self, text: Text) -> Text:
        """With LaTeX for each `<h[t-1]>` or `<b_f>`. `<net>` is the letter of a weighted sum."""
        return Text(*(_MARKED.sub(lambda each: self.latex(each[1], each[2] or ""), words) for words in text))

    def respelled(self, text: Text) -> Text:
        """Plain text that names the cell's quantities, in the book's letters."""
        if self.cell.convention.symbols == "course":
            return text
        names = {*self.cell.quantities, "x"} - {"a"}
        return Text(*(_LONE_LETTER.sub(lambda m: self.plain(m[0]) if m[0] in names else m[0], each) for each in text))

    def gradient_latex(self, gradient: GradientOf, time: str) -> str:
        by = self.latex(f"a_{gradient.by}" if gradient.inner else gradient.by, time)
        return rf"\partial L/\partial {by}" if gradient.by in self.cell.parameters else rf"\delta {by}"

    def colour(self, name: str) -> str | None:
        """A gate's weights share its colour. The output and the error, which not every sheet has, get none."""
        role, _, gate = name.removeprefix("new_").partition("_")
        if gate in self.cell.gates and role in (*_ROLES, "UW"):
            return super().colour(gate)
        return None if name in ("y", "e") else super().colour(name)

    def plain(self, name: str, time: str = "") -> str:
        return plain_text(self.latex(name, time))

    def arranged(self, formula: Expression) -> Expression:
        """Each U·h + W·x as one matrix on [h, x]."""

        def join(total: Expression) -> Expression | None:
            for gate in self.joined:
                if len(found := weighted(total, gate)) == 2:
                    terms, _, vectors = zip(found["U"], found["W"], strict=True)
                    both = CONCAT(*vectors)
                    matrix = Reference(f"UW_{gate}", None, plain_shape(rows_and_columns(total.shape)[0], *both.shape))
                    return PLUS.simplified(MATMUL(matrix, both), *(t for t in total.operands if t not in terms))
            return None

        return formula.rewritten(join)

    def parameter(self, name: str, values: Mapping[str, Value]) -> Value:
        """As it is printed."""
        if name in values:
            return values[name]
        hidden = rows_and_columns(values["h0"].shape)[0]
        return np.concatenate([values[role + name.removeprefix("UW")].reshape(hidden, -1) for role in "UW"], axis=1)

    def in_words(self, name: str) -> Text:
        if gradient := self.sheet.quantities[name].gradient:
            what = self.in_words(gradient.by)
            return _GRADIENT.format(what=_INNER.format(gate=what) if gradient.inner else what)
        return super().in_words(name)

    def heading(self, step: Step) -> Text:
        if step.time is not None:
            return _ERRORS if step.quantity == "e" else STEP.format(time=step.time)
        return _UPDATE if "rate" in step.inputs else _TOTALS


_PLAIN_SPELLINGS = (
    (r"\\tilde\{(.)\}", "\\1\u0303"),
    (r"\\hat\{(.)\}", "\\1\u0302"),
    (r"\\(?:operatorname|mathrm|text)\{(\w+)\}|\\(tanh)", r"\1\2"),
    (r"\^\{\\top\}", "ᵀ"),
    (r"\\mathbb\{1\}", "𝟙"),
    (r"\^\{2\}", "²"),
    (r"\^\{\*\}", "*"),
    (r"_\{(\w+)\}", r"_\1"),
    (r"_\{([^{}]*)\}", r"_<\1>"),
    (r"[{}]", ""),
    (r"<(.*?)>", r"{\1}"),
    (r"\\partial ?", "∂"),
    (r"\\sum ?", "Σ"),
    (r"\\langle (.*?) \\rangle", r"⟨\1⟩"),
    (r"\\odot", "⊙"),
    (r" \\cdot ", "·"),
)


@lru_cache(maxsize=4096)
def plain_text(latex: str) -> str:
    """The LaTeX of our own notation, in Unicode."""
    for pattern, plain in _PLAIN_SPELLINGS:
        latex = re.sub(pattern, plain, latex)
    return re.sub(r"\\([A-Za-z]+) ?", lambda command: GREEK.get(command[1], command[0]), latex)


@lru_cache(maxsize=256)
def notation_of(cell: Cell, sheet: Worksheet) -> CellNotation:
    return CellNotation(cell, sheet)
