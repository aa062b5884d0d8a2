"""One gradient of a worksheet, asked as a formula in the sheet's own names."""

from collections.abc import Mapping
from functools import cache, lru_cache

from problems.answers.formulas import MAX_FORMULA_LENGTH, formula_help
from problems.answers.names import Vocabulary
from problems.answers.symbols import Domain
from problems.errors import UnreadableError
from problems.marking.equivalence import Key
from problems.marking.formula_box import FormulaBox, TypedFormula
from problems.marking.space import Space, Variable
from problems.marks import CORRECT, Mark
from problems.text import Text
from problems.worksheet.arithmetic import Value
from problems.worksheet.entrywise import applies, constant
from problems.worksheet.expression import Apply, Expression, Reference
from problems.worksheet.graph import Step, Worksheet
from problems.worksheet.matrices import PICK
from problems.worksheet.notation import Notation

MAX_ENTRIES = 10_000
"""Numbers read and made in one run of the sheet, since it is run to many digits when an answer is in doubt."""
_LONGEST_KEY = 500
"""Operations. Without names on the way, each step that is read twice would double them."""

NOT_A_GRADIENT = Text(
    "Only the gradient of one number, such as dL/dW, can be asked as a formula.",
    "只有某个数的梯度（如 dL/dW）才能要求写成公式。",
)
CANNOT_BE_TYPED = Text(
    "This gradient has no formula that a student could type. Ask for its value instead.",
    "这个梯度无法写成学生能输入的公式。请改为要求计算它的数值。",
)
TOO_LARGE = Text(
    f"A gradient can be asked as a formula only on a sheet that reads and makes at most {MAX_ENTRIES:,} numbers.",
    f"只有运算涉及的数不超过 {MAX_ENTRIES:,} 个的计算表，才能要求把梯度写成公式。",
)
TOO_LONG = Text(
    "This gradient is too long to type. Ask for the gradients that lead to it too, so that it can use their names.",
    "这个梯度的公式太长。请同时要求通向它的各个梯度，这样公式中就可以使用它们的名称。",
)
_GRADIENT_NAME = Text("`{name}` (for {gradient})", "`{name}`（表示 {gradient}）")


class GradientFormula:
    """An answer may use every value and forward step, and as δq each gradient by a step q that leads to this one.

    It is compared on random runs of the sheet, in which each given value has its domain in `kinds`, or stays the number
    there. Get it from `gradient_formula`.
    """

    def __init__(self, sheet: Worksheet, notation: Notation, asked: str, kinds: tuple[Domain | float, ...]) -> None:
        self._sheet, self._notation = sheet, notation
        step = sheet.steps[asked]
        gradient = sheet.quantities[step.quantity].gradient
        if not gradient or sheet.shape(gradient.loss):
            raise UnreadableError(NOT_A_GRADIENT)
        if sum(term.formula.entries for each in sheet.steps.values() for term in each.terms) > MAX_ENTRIES:
            raise UnreadableError(TOO_LARGE)
        self._formula = cache(self._written_out)
        written = {left.name for left, _ in sheet.equations}
        forward = [each for each in sheet.steps.values() if each.quantity in written]
        earlier = [each for each in sheet.needed_for([asked]) if each is not step and self._has_a_name(each)]
        known = {*sheet.given, *sheet.constants}
        steps = []
        for each in dict.fromkeys((*forward, *earlier)):
            # A step that reads a gradient, as an update does, could give this one away.
            if sheet.is_gradient(each) or known.issuperset(each.inputs):
                known.add(each.id)
                steps.append(each)
        self._names = {name: self._typed(name) for name in (*sheet.given, *(each.id for each in steps))}
        self.box = self._box(steps, kinds)
        self._key = Key(self._formula(step), self.box.space)
        self.key = self.box.text(self._key.formula)
        if len(self.key) > MAX_FORMULA_LENGTH:
            raise UnreadableError(TOO_LONG)
        self.help = self._help(steps)
        try:
            typeable = self.mark(self.read(self.key)) is CORRECT
        except UnreadableError:
            typeable = False
        if not typeable:
            raise UnreadableError(CANNOT_BE_TYPED)

    @property
    def formula(self) -> Expression:
        """The key, for `box.echo`."""
        return self._key.formula

    def read(self, typed: str) -> TypedFormula:
        return self.box.read(typed, self._key)

    def mark(self, answer: TypedFormula) -> Mark:
        return self.box.mark(self._key, answer)

    def _has_a_name(self, step: Step) -> bool:
        gradient = self._sheet.quantities[step.quantity].gradient
        return bool(gradient and not gradient.inner and gradient.by in self._notation.labels)

    def _typed(self, name: str) -> str:
        quantity, time = self._sheet.place(name)
        if gradient := self._sheet.quantities[quantity].gradient:
            quantity = f"δ{gradient.by}"
        return quantity if time is None else f"{quantity}_{time}"

    def _written_out(self, step: Step) -> Expression:
        """In the names that are typed. What has none is written out."""

        def named(node: Expression) -> Expression | None:
            if isinstance(node, Apply) and node.operator.times and node.expansion:
                return node.expansion.rewritten(named)
            if not isinstance(node, Reference):
                return None
            name = self._sheet.id_of(node)
            if name in self._sheet.constants:
                return constant(int(self._sheet.constants[name])) if node.name in ("t", "T") else Reference(name)
            if name in self._names:
                return Reference(self._names[name], None, node.shape)
            return self._formula(self._sheet.steps[name])

        formula = step.formula.rewritten(named)
        if formula.cost > _LONGEST_KEY and self._sheet.is_gradient(step):
            raise UnreadableError(TOO_LONG)
        return formula

    def _box(self, steps: list[Step], kinds: tuple[Domain | float, ...]) -> FormulaBox:
        sheet = self._sheet
        defined = [(self._names[step.id], self._formula(step)) for step in steps]
        free, fixed = {}, {} if "T" in sheet.quantities or not sheet.length else {"T": float(sheet.length)}
        for name, kind in zip(sheet.given, kinds, strict=True):
            if isinstance(kind, str):
                free[self._names[name]] = Variable(sheet.shape(name), kind)
            else:
                fixed[self._names[name]] = kind
        names = dict.fromkeys((*self._names.values(), *fixed))
        deltas = {f"d{name[1:]}": name for step in steps if sheet.is_gradient(step) and (name := self._names[step.id])}
        # Beside a symbol d, dh is a product.
        aliases = (
            {} if "d" in sheet.quantities else {alias: name for alias, name in deltas.items() if alias not in names}
        )
        box = FormulaBox(Vocabulary(names, aliases), Space(free, defined, fixed), as_arrays=True)
        box.labels |= {typed: self._notation.of_id(name) for name, typed in self._names.items()}
        return box

    def _help(self, steps: list[Step]) -> Text:
        gradients = {self._names[step.id] for step in steps if self._sheet.is_gradient(step)}
        listed = (
            _GRADIENT_NAME.format(name=name, gradient=f"${self.box.labels[name]}$") if name in gradients else name
            for name in self._names.values()
        )
        return formula_help(tuple(listed), arrays=any(self.box.space.shapes.values()))


_made = lru_cache(maxsize=128)(GradientFormula)


def gradient_formula(sheet: Worksheet, notation: Notation, asked: str, given: Mapping[str, Value]) -> GradientFormula:
    """For a variant with these values. Raises `UnreadableError` for a gradient that cannot be asked."""
    places = _places(sheet)
    kinds = (_kind(given[name], is_place=quantity in places) for name, (quantity, _) in sheet.given.items())
    return _made(sheet, notation, asked, tuple(kinds))


@lru_cache(maxsize=128)
def _places(sheet: Worksheet) -> set[str]:
    """The quantities that say where to pick."""
    picks = (node for _, formula in sheet.equations for node in formula.walk() if applies(node, PICK))
    return {name.name for node in picks for name in node.operands[1].references}


def _kind(value: Value, *, is_place: bool) -> Domain | float:
    """Probabilities and one-hot targets must still add up to 1, or p - y would not be the gradient of a softmax."""
    if value.ndim == 1 and value.min() >= 0 and abs(value.sum() - 1) < 1e-9:
        return "distribution"
    return float(value) if is_place and not value.ndim else "real"
