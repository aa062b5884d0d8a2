"""From what was typed to what it means, which depends on the shapes: beside a matrix, `*` is the matrix product."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from problems.answers import expression as syntax
from problems.text import Text
from problems.worksheet import entrywise, matrices
from problems.worksheet.entrywise import (
    BOTH,
    DIVIDE,
    EITHER,
    EXP,
    LARGER,
    NEGATIVE,
    ONE,
    PLUS,
    SIGMOID,
    SMALLER,
    TIMES,
    TO_THE,
    Entrywise,
    applies,
)
from problems.worksheet.expression import Constant, Expression, Operator, ShapeError
from problems.worksheet.matrices import (
    CONCAT,
    DOT,
    MATMUL,
    MATRIX_POWER,
    PICK,
    ROW_SOFTMAX,
    SOFTMAX,
    TRANSPOSE,
    TURN,
    is_row,
    over_time,
    repeated,
    rows,
)

MAX_DEPTH = 80

_FUNCTIONS = entrywise.FUNCTIONS | matrices.FUNCTIONS
_OF_TWO = {"max": LARGER, "min": SMALLER, "and": BOTH, "or": EITHER}
_ARGUMENTS = Text(
    "{name} takes {count} in its brackets; this has {found}.", "{name} 需要 {count} 个参数，这里有 {found} 个。"
)
_NO_STEPS = Text(
    "{name} runs over the steps, and there are none here.", "{name} 是对各时间步运算的，但这里没有时间步。"
)
_TOO_DEEP = Text(f"This has more than {MAX_DEPTH} operations inside one another.", f"运算的嵌套超过了 {MAX_DEPTH} 层。")
_NO_RANGE = Text(
    "pick(v, i, j) takes entries i to j of a vector, and needs two whole numbers within its length.",
    "pick(v, i, j) 取向量的第 i 至第 j 个元素，i 和 j 须是不超过其长度的整数。",
)
_WHICH_POWER = Text(
    "A power of a square matrix has two readings. Write W @ W for the matrix product, or W ⊙ W for each entry.",
    "方阵的乘方有两种理解。矩阵相乘请写成 W @ W，逐元素相乘请写成 W ⊙ W。",
)
_NO_INVERSE = Text(
    "A worksheet cannot invert a matrix. Give the inverse among the values.",
    "计算表不能对矩阵求逆。请把逆矩阵作为给定的值。",
)
_NESTED_LIST = Text(
    "Give a matrix among the values, or make one from its rows with concat(u^T, v^T).",
    "矩阵请作为给定的值写出，或用 concat(u^T, v^T) 由各行拼成。",
)


@dataclass(frozen=True)
class Scope:
    look_up: Callable[[syntax.Symbol], Expression]
    """What a name stands for. It may raise `ShapeError`."""
    steps: int = 0
    as_arrays: bool = False
    """Vectors are also rows where only that fits, as in NumPy's `x @ W + b`. Otherwise they are columns alone."""
    power_of_t: Callable[[Expression], Expression | None] = lambda _: None
    """The exponent T, if `^T` on this number means a power."""

    def meaning(self, node: syntax.Expression) -> Expression:
        """Raises `ShapeError`."""
        found = self._of(node, "")
        depth, level = 0, {id(found): found}
        while level := {id(operand): operand for each in level.values() for operand in each.operands}:
            if (depth := depth + 1) > MAX_DEPTH:
                raise ShapeError(_TOO_DEEP, 0)
        return found

    def _of(self, node: syntax.Expression, inside: str) -> Expression:
        if isinstance(node, syntax.Numeral):
            return Constant(node.digits)
        try:
            if isinstance(node, syntax.Symbol):
                return self.look_up(node)
            if isinstance(node, syntax.Sum):
                terms = [self._of(term, inside) for _, term in node.terms]
                signed = [NEGATIVE(t) if minus else t for (minus, _), t in zip(node.terms, terms, strict=True)]
                return self._entrywise(PLUS, *signed) if signed[1:] else signed[0]
            if isinstance(node, syntax.Product):
                return self._product([(sign, self._of(factor, "product")) for sign, factor in node.factors])
            if isinstance(node, syntax.Power):
                return self._power(self._of(node.base, ""), self._of(node.exponent, ""), inside)
            return self._call(node.function, [self._of(argument, node.function) for argument in node.arguments])
        except ShapeError as error:
            raise ShapeError(error.cause, node.place if error.place is None else error.place) from None

    def _entrywise(self, operator: Operator, *operands: Expression) -> Expression:
        if self.as_arrays and any(len(each.shape) == 1 for each in operands):
            operands = tuple(TURN(each) if is_row(each) else each for each in operands)
        elif self.as_arrays and (batch := next(filter(_is_matrix, operands), None)):
            height, width = batch.shape
            operands = tuple(repeated(height)(each) if each.shape == (1, width) else each for each in operands)
        return operator(*operands)

    def _times(self, left: Expression, right: Expression) -> Expression:
        product = self._entrywise(TIMES, left, right)
        first, second = product.operands
        return TIMES(*first.operands, second) if applies(first, TIMES) else product

    def _product(self, factors: Sequence[tuple[str, Expression]]) -> Expression:
        """Matrix products come before ⊙, as in books."""
        runs: list[list[tuple[str, Expression]]] = []
        for sign, factor in factors:
            if sign == "⊙" or not runs:
                runs.append([])
            runs[-1].append((sign, factor))
        return reduce(self._times, map(self._run, runs))

    def _run(self, factors: Sequence[tuple[str, Expression]]) -> Expression:
        left = factors[0][1]
        for place, (sign, right) in enumerate(factors[1:], 1):
            if sign == "/":
                left = (self.as_arrays and _as_sigmoid(left, right)) or self._entrywise(DIVIDE, left, right)
            elif sign == "*" and len(left.shape) == 1 and _is_matrix(right) and place + 1 < len(factors):
                return self._pair(left, sign, self._run(factors[place:]))  # r * U @ h gates the product.
            else:
                left = self._pair(left, sign, right)
        return left

    def _pair(self, left: Expression, sign: str, right: Expression) -> Expression:
        if not (left.shape and right.shape):
            return self._times(left, right)
        if left.shape == right.shape and not _is_matrix(left):
            return DOT(left, right) if sign == "@" else self._times(left, right)
        if self.as_arrays and len(left.shape) == 1 and _is_matrix(right) and left.shape[0] == right.shape[0]:
            return TURN(MATMUL(TURN(left), right))
        return MATMUL(left, right)

    def _power(self, base: Expression, exponent: Expression, inside: str) -> Expression:
        if not _is_matrix(base) or base.shape[0] != base.shape[1] or (self.as_arrays and inside in ("sum", "mean")):
            return self._entrywise(TO_THE, base, exponent)
        if self.as_arrays and applies(exponent, NEGATIVE):
            raise ShapeError(_NO_INVERSE)
        if self.as_arrays and inside != "product":
            raise ShapeError(_WHICH_POWER)
        return MATRIX_POWER(base, exponent)

    def _call(self, name: str, operands: Sequence[Expression]) -> Expression:
        if name not in ("sum_t", "prod_t"):
            operator = _OF_TWO[name] if name in _OF_TWO and len(operands) > 1 else _FUNCTIONS[name]
        elif self.steps:
            operator = over_time(name, tuple(range(1, self.steps + 1)))
        else:
            raise ShapeError(_NO_STEPS.format(name=name))
        if operator in _OF_TWO.values():
            return reduce(lambda a, b: self._entrywise(operator, a, b), operands)
        if operator is PICK and len(operands) == 3:
            return _entry_or_range(*operands)
        if len(operands) not in operator.arity:
            raise ShapeError(_ARGUMENTS.format(name=name, count=operator.arity[0], found=len(operands)))
        if self.as_arrays and operator is SOFTMAX and _is_matrix(operands[0]):
            return ROW_SOFTMAX(*operands)
        if self.as_arrays and operator is CONCAT and all(applies(each, CONCAT) for each in operands):
            raise ShapeError(_NESTED_LIST)
        if operator is TRANSPOSE and not operands[0].shape and (exponent := self.power_of_t(operands[0])):
            return TO_THE(operands[0], exponent)
        return self._entrywise(operator, *operands) if isinstance(operator, Entrywise) else operator(*operands)


def _entry_or_range(array: Expression, first: Expression, second: Expression) -> Expression:
    """pick(M, i, j) is one entry of a matrix, and pick(v, i, j) is entries i to j of a vector."""
    if _is_matrix(array):
        return PICK(PICK(array, first), second)
    ends = [int(end.digits) for end in (first, second) if isinstance(end, Constant) and end.digits.isdecimal()]
    if len(ends) < 2 or not 1 <= ends[0] <= ends[1] <= max(array.shape, default=0):
        raise ShapeError(_NO_RANGE)
    return rows(ends[0] - 1, ends[1])(TURN(array) if is_row(array) else array)


def _as_sigmoid(above: Expression, below: Expression) -> Expression | None:
    """Students differentiate 1/(1 + exp(-a)) as the sigmoid that it is, from its output."""
    if above == ONE and applies(below, PLUS) and len(below.operands) == 2 and below.operands[0] == ONE:
        power = below.operands[1]
        if applies(power, EXP) and applies(power.operands[0], NEGATIVE):
            return SIGMOID(*power.operands[0].operands)
    return None


def _is_matrix(node: Expression) -> bool:
    return len(node.shape) == 2 and not is_row(node)
