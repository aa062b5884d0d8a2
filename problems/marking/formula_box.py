"""A box for a formula: what is typed in it gets its meaning from the shapes of the names, and then a mark."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from problems.answers import expression as syntax
from problems.answers.formulas import read_formula
from problems.answers.grammar import NO_COMMAS
from problems.answers.names import Vocabulary
from problems.errors import UnreadableError
from problems.marking.equivalence import Key
from problems.marking.space import Space
from problems.marks import CORRECT, Mark
from problems.text import Text
from problems.typeset import mathml
from problems.worksheet.arithmetic import Shape
from problems.worksheet.entrywise import ZERO, widened
from problems.worksheet.expression import ATOM, SUM, Apply, Expression, Reference, ShapeError, shape_in_words
from problems.worksheet.matrices import MATMUL, MATRIX_POWER, MAX_MATRIX_POWER
from problems.worksheet.meaning import Scope
from problems.worksheet.writing import LATEX, TEXT, Writer

MAX_WORK = 3000
"""Operations on single numbers in one evaluation. The longest formula of plain numbers has half as many."""
_PRODUCTS_FOR_ONE = 8
"""So many multiplications cost as much as one function."""

NO_VALUE = Text(
    "This has no real value that can be computed. Look for a division by zero, a root or logarithm of a negative "
    "number, or a number that is far too large.",
    "这个式子算不出实数值。请检查是否除以零、对负数开方或取对数，或者数值过大。",
)
TOO_MUCH_WORK = Text(
    f"The formula is too large: the limit is {MAX_WORK:,} operations on the entries of its vectors and matrices.",
    f"公式过大：对向量和矩阵各元素的运算最多 {MAX_WORK:,} 次。",
)
_OTHER_SHAPE = Text(
    "Your formula is {found}, but the answer is {wanted}.", "你的公式的结果是{found}，而答案应是{wanted}。"
)
_CONSTANT_LABELS = {"pi": r"\pi", "e": "e"}


@dataclass(frozen=True)
class TypedFormula:
    tree: syntax.Expression
    formula: Expression
    """With a `misfit`, it serves only to show what was typed."""
    misfit: Text | None = None
    """Why the shapes do not fit. That is a wrong answer, not an unreadable one."""


class FormulaBox:
    """`as_arrays` is for names from a worksheet, whose own equations may take a vector as a row."""

    def __init__(self, vocabulary: Vocabulary, space: Space, *, as_arrays: bool = False) -> None:
        self.vocabulary, self.space, self._as_arrays = vocabulary, space, as_arrays
        self.labels = _CONSTANT_LABELS | vocabulary.labels

    def read(self, typed: str, key: Key | None = None) -> TypedFormula:
        reading = self.meaning(read_formula(typed, self.vocabulary))
        if not reading.misfit and not self.space.has_value(reading.formula):
            raise UnreadableError(NO_VALUE, 0)
        if key and not (self._has_arrays or key.formula.shape) and (reading.misfit or reading.formula.shape):
            raise UnreadableError(NO_COMMAS, 0)  # [a, b] is two answers.
        return reading

    def key(self, tree: syntax.Expression) -> Key:
        reading = self.meaning(tree)
        if reading.misfit:
            raise UnreadableError(reading.misfit)
        return Key(reading.formula, self.space)

    def meaning(self, tree: syntax.Expression) -> TypedFormula:
        try:
            formula = self._under(self.space.shapes, tree)
        except ShapeError as error:
            # Square matrices fit every product. What fails with them, and with numbers too, is malformed.
            for wide in ((2, 2), (2,), ()) if self._has_arrays else ():
                with suppress(ShapeError):
                    shapes = {name: shape and wide for name, shape in self.space.shapes.items()}
                    return TypedFormula(tree, self._under(shapes, tree), error.cause)
            raise UnreadableError(error.cause, error.place or 0) from None
        if _work(formula) > MAX_WORK:
            raise UnreadableError(TOO_MUCH_WORK, 0)
        return TypedFormula(tree, formula)

    def mark(self, key: Key, reading: TypedFormula) -> Mark:
        formula = widened(ZERO, key.formula.shape) if reading.formula == ZERO else reading.formula  # 0 has any shape.
        if reading.misfit:
            return Mark("wrong", 0, feedback=reading.misfit)
        if formula.shape != key.formula.shape:
            found, wanted = shape_in_words(formula.shape), shape_in_words(key.formula.shape)
            return Mark("wrong", 0, feedback=_OTHER_SHAPE.format(found=found, wanted=wanted))
        if not (difference := key.difference(formula)):
            return CORRECT
        used = {each.name for each in (*formula.references, *key.formula.references)}
        return Mark("wrong", 0, reveal=difference.explain(filter(used.__contains__, self.vocabulary.labels)))

    def echo(self, formula: Expression) -> Markup:
        return mathml(self.latex(formula))

    def latex(self, formula: Expression) -> str:
        return Writer(LATEX, lambda reference: (self.labels[reference.name], ATOM)).operand(formula, SUM)

    def text(self, formula: Expression) -> str:
        """As it could be typed."""
        return Writer(TEXT, lambda reference: (reference.name, ATOM)).operand(formula, SUM)

    def gist(self, reading: TypedFormula) -> str:
        return self.text(reading.formula) if reading.misfit else self.space.fingerprint(reading.formula)

    @cached_property
    def _has_arrays(self) -> bool:
        return any(self.space.shapes.values())

    def _under(self, shapes: Mapping[str, Shape], tree: syntax.Expression) -> Expression:
        steps = Reference("T") if "T" in shapes else None
        arrays = {name for name, shape in shapes.items() if shape}
        return Scope(
            lambda symbol: Reference(symbol.name, None, shapes[symbol.name]),
            as_arrays=self._as_arrays,
            power_of_t=lambda base: steps if arrays.isdisjoint(each.name for each in base.references) else None,
        ).meaning(tree)


def _work(formula: Expression) -> float:
    """Counted before anything is computed, so that no formula can take long or much memory."""
    work, pending = 0.0, [formula]
    while pending and work <= MAX_WORK:
        if not isinstance(node := pending.pop(), Apply):
            continue
        entries = math.prod(node.shape)
        if node.expansion:
            pending.append(node.expansion)
            continue
        pending += node.operands
        work += max(entries * (len(node.operands) - 1), entries)
        if node.operator is MATMUL:
            work += (
                entries
                * math.prod(node.operands[1].shape[:1] if node.operands[0].shape[1:] else ())
                / _PRODUCTS_FOR_ONE
            )
        elif node.operator is MATRIX_POWER:
            work += MAX_MATRIX_POWER * entries * node.shape[0] / _PRODUCTS_FOR_ONE
    return work
