"""From the text of equations to a worksheet. A fault is reported with its field and its column."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from problems.answers import expression as syntax
from problems.answers.equations import NO_EQUALS, Label, Names, left_side, read_expression, read_right_side
from problems.answers.expression import Index, Symbol
from problems.errors import BadProblemError, UnreadableError
from problems.text import Text
from problems.worksheet.arithmetic import Shape
from problems.worksheet.entrywise import unlike, widened
from problems.worksheet.expression import NOW, Expression, Reference, ShapeError, shape_in_words
from problems.worksheet.gradients import add_gradients, declare_gradient
from problems.worksheet.graph import CircleError, GradientOf, Quantity, Step, Worksheet
from problems.worksheet.jacobians import Jacobian, add_entries, add_jacobian, chain_gradients
from problems.worksheet.meaning import Scope

MAX_WRITTEN = 800
"""Operations in all the equations, as written."""
MAX_OPERATIONS = 8000
"""In one run of every step, gradients included."""
MAX_ENTRIES = 400_000

_TWICE = Text("{name} is given or defined more than once.", "{name} 被重复给出或定义。")
_TIMED_OR_NOT = Text("{name} has a step in one place and none in another.", "{name} 有的地方带时间步，有的地方不带。")
_NO_STEPS = Text("This has a step, so set `steps` to their number.", "这里带有时间步，请用 `steps` 给出步数。")
_LEFT_STEP = Text(
    "On the left, a step is [t], [T] or a number. Write x[t+1] = f(x[t]) as x[t] = f(x[t-1]).",
    "等号左边的时间步只能是 [t]、[T] 或一个数。x[t+1] = f(x[t]) 请写成 x[t] = f(x[t-1])。",
)
_WHICH_STEP = Text("Say which step of {name} is meant, as in {name}[T].", "请写明是 {name} 的哪一步，例如 {name}[T]。")
_HAS_NO_STEPS = Text(
    "{name} is the same at every step; write it with none. For an entry, write pick({name}, k).",
    "{name} 不随时间步变化，请不要加时间步。取元素请写 pick({name}, k)。",
)
_FREE_T = Text(
    "This reads a value that has steps, and t has no value here. Name a step, as in [T], or use sum_t.",
    "这里用到了带时间步的量，但 t 没有取值。请指明时间步（如 [T]），或使用 sum_t。",
)
_MISSING = Text(
    "{name} is read here, but is not given and has no equation.", "这里用到了 {name}，但它既未给出也没有方程。"
)
_CIRCLE = Text("These steps read one another in a circle: {circle}.", "这些步骤构成了循环：{circle}。")
_OF_A_NUMBER = Text(
    "{name} is {shape}. A gradient is of one number, and a Jacobian is of a vector by a vector or a number.",
    "{name} 是{shape}。梯度只能对一个数求，雅可比矩阵只能是向量对向量或数求。",
)
_NOT_A_QUANTITY = Text("Give one name here, such as h, h[2] or dL/dW.", "这里请只写一个名称，例如 h、h[2] 或 dL/dW。")
_NO_SECOND_ORDER = Text(
    "{name} depends on a gradient, so it has none of its own.", "{name} 依赖于梯度，不能再对它求梯度。"
)
_TOO_MUCH = Text(
    f"The worksheet is too large. It may have {MAX_WRITTEN} operations as written, and over all steps and gradients "
    f"{MAX_OPERATIONS} operations on {MAX_ENTRIES:,} numbers.",
    f"计算表过大：写出的运算最多 {MAX_WRITTEN} 个；"
    f"连同所有时间步和梯度，最多 {MAX_OPERATIONS} 个运算、{MAX_ENTRIES:,} 个数。",
)

_SIDE = r"[^\W\d_](?:[\u0300-\u036f]|_\{[^{}]*\}|\w)*(?:\[[^\[\]]*\])?"
_GRADIENT = re.compile(
    rf"(?<!\w)[d∂]({_SIDE}) */ *[d∂]({_SIDE})"
    r"|\\frac *\{ *\\partial *((?:[^{}]|\{[^{}]*\})+)\} *\{ *\\partial *((?:[^{}]|\{[^{}]*\})+)\}"
)
_EQUALS = re.compile(r"(?<![<>!=]):?[=＝](?!=)")
_STAND_INS = [f"Ξ{number}" for number in range(20)]
"""Names that hold the place of gradients while the grammar reads a formula."""


@contextmanager
def faults_at(field: str) -> Iterator[None]:
    try:
        yield
    except (UnreadableError, ShapeError) as error:
        raise BadProblemError(field, error.cause, None if error.place is None else error.place + 1) from None


class Declared(NamedTuple):
    """A key of `values`."""

    key: str
    shape: Shape
    as_array: bool = False


class _NotYetError(Exception):
    """A formula reads a quantity whose shape is still unknown."""

    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol


class Builder:
    """Call `ids` for what is asked, then `finish`. After that, `formula` and `equation` read further text."""

    def __init__(
        self, steps: int, values: Sequence[Declared], equations: Sequence[str], *, limited: bool = True
    ) -> None:
        self.sheet, self._limited = Worksheet(steps), limited
        self.given_ids: dict[str, list[str]] = {}
        """For each key of `values`."""
        self.labels = {"T": Label("T", ""), "pi": Label(r"\pi", ""), "e": Label("e", "")}
        self._arrays: set[str] = set()
        self._wanted: defaultdict[str, set[str]] = defaultdict(set)
        self._jacobians: set[Jacobian] = set()
        self._source: dict[str, str] = {}
        """The field that defines each step."""
        lefts = {f"equations.{place}": text for place, text in enumerate(equations)}
        symbols = self._declare(lefts | {f"values.{each.key}": each.key for each in values})
        for each in values:
            self._give(each, symbols[f"values.{each.key}"])
        self._define({field: (symbols[field], text) for field, text in lefts.items()})

    def _declare(self, texts: Mapping[str, str]) -> dict[str, Symbol]:
        symbols = {}
        for field, text in texts.items():
            with faults_at(field):
                symbols[field] = left_side(text)
        self._timed = {each.name for each in symbols.values() if each.index}
        starts = {each.name for each in symbols.values() if each.index == Index("", 0)}
        for field, each in symbols.items():
            stem = re.sub(r"_?0$", "", each.name)
            if field.startswith("values") and not each.index and stem != each.name and stem in self._timed - starts:
                symbols[field] = each = Symbol(stem, Index("", 0))  # h_0 beside h_t
            if each.name in self._timed and not each.index:
                raise BadProblemError(field, _TIMED_OR_NOT.format(name=each.name))
            if each.index and not self.sheet.length:
                raise BadProblemError(field, _NO_STEPS)
            if each.index and each.index.base == "t" and each.index.offset:
                raise BadProblemError(field, _LEFT_STEP)
        self._declared = dict.fromkeys(each.name for each in symbols.values())
        self._names = Names([*self._declared, *_STAND_INS], self._timed)
        self.labels |= {name: self._names.label(name) for name in self._declared}
        return symbols

    def _times(self, index: Index | None) -> Sequence[int | None]:
        return range(1, self.sheet.length + 1) if index == NOW else [Reference("", index).time(0, self.sheet.length)]

    def _give(self, declared: Declared, symbol: Symbol) -> None:
        with faults_at(f"values.{declared.key}"):
            self._check_shape(symbol.name, declared.shape)
            times = self._times(symbol.index)
            if twice := [name for time in times if self.sheet.has(name := self.sheet.naming.id(symbol.name, time))]:
                raise ShapeError(_TWICE.format(name=twice[0]))
        self.given_ids[declared.key] = [self.sheet.give(symbol.name, declared.shape, time) for time in times]
        if declared.as_array:
            self._arrays.add(symbol.name)

    def _check_shape(self, name: str, shape: Shape) -> None:
        if (known := self.sheet.quantities.get(name)) and known.shape != shape:
            raise unlike(known.shape, shape)

    def _define(self, equations: Mapping[str, tuple[Symbol, str]]) -> None:
        """Each equation waits until the shapes of all that it reads are known."""
        parsed = {}
        for field, (_, text) in equations.items():
            with faults_at(field):
                parsed[field] = self._parsed(text, right_side=True)
        formulas: dict[str, Expression] = {}
        while waiting := [field for field in equations if field not in formulas]:
            blocked = {}
            for field in waiting:
                left = equations[field][0]
                try:
                    with faults_at(field):
                        formula = formulas[field] = self._meaning(*parsed[field], timed=bool(left.index))
                        self._check_shape(left.name, formula.shape)
                    self.sheet.quantities.setdefault(left.name, Quantity(left.name, formula.shape, bool(left.index)))
                except _NotYetError as error:
                    blocked[left.name] = field, error.symbol
            if all(field not in formulas for field in waiting):
                raise self._stuck(blocked)
        self._unroll({field: (left, formulas[field]) for field, (left, _) in equations.items()})

    def _stuck(self, blocked: Mapping[str, tuple[str, Symbol]]) -> BadProblemError:
        path = [next(iter(blocked))]
        while (following := blocked[path[-1]][1].name) not in path:
            path.append(following)
        circle = path[path.index(following) :]
        for field, symbol in map(blocked.__getitem__, circle):
            if symbol.index and symbol.index.base == "t" and symbol.index.offset:
                end = f"{symbol.name}[{'0' if symbol.index.offset < 0 else 'T+1'}]"
                return BadProblemError(field, _MISSING.format(name=end), symbol.place + 1)
        field, symbol = blocked[circle[0]]
        return BadProblemError(field, _CIRCLE.format(circle=" → ".join((*circle, circle[0]))), symbol.place + 1)

    def _unroll(self, equations: Mapping[str, tuple[Symbol, Expression]]) -> None:
        """A value or an equation for one step takes the place of the equation in t there."""
        sheet, fixed = self.sheet, set(self.sheet.given)
        self._check_size((formula, len(self._times(left.index))) for left, formula in equations.values())
        if sum(min(formula.cost, len([*formula.walk()])) for _, formula in equations.values()) > MAX_WRITTEN:
            raise BadProblemError("equations", _TOO_MUCH)
        ids = {f: {sheet.naming.id(s.name, t): t for t in self._times(s.index)} for f, (s, _) in equations.items()}
        fixed |= {name for field, (left, _) in equations.items() if left.index != NOW for name in ids[field]}
        for field, (left, formula) in equations.items():
            times = [time or 0 for name, time in ids[field].items() if left.index != NOW or name not in fixed]
            names = [sheet.naming.id(left.name, time if left.index else None) for time in times]
            if twice := [name for name in names if sheet.has(name)] or ([] if times else [left.name]):
                raise BadProblemError(field, _TWICE.format(name=twice[0]), left.place + 1)
            sheet.define(Reference(left.name, left.index, formula.shape), formula, times)
            self._source |= dict.fromkeys(names, field)

    def _check_size(self, formulas: Iterable[tuple[Expression, int]]) -> None:
        operations = entries = 0
        for formula, count in formulas:
            operations, entries = operations + (1 + formula.cost) * count, entries + formula.entries * count
        if self._limited and (operations > MAX_OPERATIONS or entries > MAX_ENTRIES):
            raise BadProblemError("equations", _TOO_MUCH)

    def _parsed(self, text: str, *, right_side: bool) -> tuple[syntax.Expression, dict[str, tuple[Symbol, Symbol]]]:
        """With the two sides of each gradient in it, under the name that stands in for it."""
        gradients: dict[str, tuple[Symbol, Symbol]] = {}

        def stand_in(match: re.Match[str]) -> str:
            if all(side.strip() in self._declared for side in match[0].split("/")) or len(gradients) == len(_STAND_INS):
                return match[0]
            of, by = (self._symbol(match[group], match.start(group)) for group in (1, 2, 3, 4) if match[group])
            gradients[name := _STAND_INS[len(gradients)]] = of, by
            return f" {name}".ljust(len(match[0]))

        read = read_right_side if right_side else read_expression
        return read(_GRADIENT.sub(stand_in, text), self._names), gradients

    def _symbol(self, text: str, place: int) -> Symbol:
        try:
            found = read_expression(text, self._names)
        except UnreadableError as error:
            raise UnreadableError(error.cause, place + (error.place or 0)) from None
        if not isinstance(found, Symbol) or found.name not in self._declared:
            raise UnreadableError(_NOT_A_QUANTITY, place)
        return Symbol(found.name, found.index, place)

    def _meaning(
        self, node: syntax.Expression, gradients: Mapping[str, tuple[Symbol, Symbol]], *, timed: bool
    ) -> Expression:
        def look_up(symbol: Symbol) -> Expression:
            return self._gradient(*gradients[symbol.name]) if symbol.name in gradients else self._reference(symbol)

        def power_of_t(base: Expression) -> Expression | None:
            plain = self._arrays.isdisjoint(each.name for each in base.references)
            return self._reference(Symbol("T")) if plain and (self.sheet.length or "T" in self._declared) else None

        formula = Scope(look_up, self.sheet.length, as_arrays=True, power_of_t=power_of_t).meaning(node)
        self._check_size([(formula, 1)])
        if not timed and any(each.index and each.index.base == "t" for each in formula.references):
            raise ShapeError(_FREE_T)
        return formula

    def _reference(self, symbol: Symbol) -> Reference:
        name, sheet = symbol.name, self.sheet
        if name not in self._declared:
            if name in ("t", "T") and not sheet.length:
                raise ShapeError(_NO_STEPS)
            if name == "t":
                sheet.constants |= {sheet.naming.step("t", time): time for time in range(sheet.length + 2)}
                return Reference("t", NOW)
            if name not in (constants := {"T": sheet.length, "pi": math.pi, "e": math.e}):
                raise ShapeError(_NOT_A_QUANTITY)
            sheet.constants[name] = constants[name]
            return Reference(name)
        if symbol.index and name not in self._timed:
            raise ShapeError(_HAS_NO_STEPS.format(name=name), symbol.place)
        if name not in sheet.quantities:
            raise _NotYetError(symbol)
        return Reference(name, symbol.index or (NOW if name in self._timed else None), sheet.quantities[name].shape)

    def _gradient(self, of: Symbol, by: Symbol) -> Reference:
        loss, wanted, sheet = self._reference(of), self._reference(by), self.sheet
        if loss.index and loss.index.base == "t":
            raise ShapeError(_WHICH_STEP.format(name=of.name), of.place)
        name = sheet.id_of(loss)
        if not loss.shape:
            self._wanted[name].add(by.name)
            return Reference(declare_gradient(sheet, GradientOf(name, by.name)).name, wanted.index, wanted.shape)
        for each in (loss, wanted):
            if len(each.shape) == 2:
                raise ShapeError(_OF_A_NUMBER.format(name=each.name, shape=shape_in_words(each.shape)), of.place)
        self._jacobians.add((name, by.name))
        quantity = Quantity(sheet.naming.gradient(name, by.name), loss.shape + wanted.shape, bool(wanted.index))
        sheet.quantities[quantity.name] = quantity._replace(gradient=GradientOf(name, by.name))
        return Reference(quantity.name, wanted.index, quantity.shape)

    def formula(self, text: str, *, timed: bool = True) -> Expression:
        """Raises what `faults_at` reports."""
        return self._meaning(*self._parsed(text, right_side=False), timed=timed)

    def equation(self, text: str) -> tuple[Reference, Expression]:
        """Another equation for a quantity that the sheet has, which may be a gradient."""
        equals = _EQUALS.search(text)
        if not equals:
            raise UnreadableError(NO_EQUALS, len(text))
        left = self.reference(text[: equals.start()])
        formula = self.formula(" " * equals.end() + text[equals.end() :], timed=bool(left.index))
        formula = formula if formula.shape else widened(formula, left.shape)
        self._check_shape(left.name, formula.shape)
        return left, formula

    def reference(self, text: str) -> Reference:
        found = self.formula(text)
        if not isinstance(found, Reference) or found.name not in self.sheet.quantities:
            raise ShapeError(_NOT_A_QUANTITY)
        return found

    def ids(self, reference: Reference) -> list[str]:
        """Once finished: all the steps of a name in t, or the one that it names."""
        if reference.index == NOW:
            return self.sheet.ids_of(reference.name)
        if not self.sheet.has(name := self.sheet.id_of(reference)):
            raise ShapeError(_MISSING.format(name=name))
        return [name]

    def finish(self) -> Worksheet:
        """Adds the gradients that were asked for or read, and puts the steps in order."""
        sheet = self.sheet
        jacobians = sorted(self._jacobians)
        gradients = sorted((loss, by) for loss, wanted in self._wanted.items() for by in wanted)
        for name, by in jacobians:
            if name not in sheet.steps:
                raise BadProblemError("ask", _MISSING.format(name=name))
            for entry in add_entries(sheet, name, self.labels):
                self._wanted[entry].add(by)
        self._arrange()
        for loss, wanted in self._wanted.items():
            self._differentiate(loss, wanted)
        chain_gradients(sheet, gradients)
        for jacobian in jacobians:
            add_jacobian(sheet, jacobian, jacobians)
        for step in sheet.steps.values():
            if missing := [name for name in step.inputs if not sheet.has(name)]:
                raise BadProblemError(self._source.get(step.id, "equations"), _MISSING.format(name=missing[0]))
        self._arrange()
        return sheet

    def _differentiate(self, loss: str, wanted: set[str]) -> None:
        sheet = self.sheet
        if loss not in sheet.steps:
            raise BadProblemError("ask", _MISSING.format(name=loss))
        before = sheet.needed_for([loss])
        read = (sheet.quantities.get(each.name) for step in before for each in step.terms[0].formula.references)
        if any(quantity and quantity.gradient for quantity in read):
            raise BadProblemError(self._source.get(loss, "ask"), _NO_SECOND_ORDER.format(name=loss))
        with faults_at(self._source.get(loss, "ask")):
            add_gradients(sheet, loss, wanted)
        self._check_size((term.formula, 1) for step in sheet.steps.values() for term in step.terms)

    def _arrange(self) -> None:
        try:
            self.sheet.arrange()
        except CircleError as error:
            raise BadProblemError(self._field_of(error.circle), _CIRCLE.format(circle=str(error))) from None

    def _field_of(self, steps: Iterable[Step]) -> str:
        return next((self._source[step.id] for step in steps if step.id in self._source), "equations")
