"""The three forms of what-if question. Each draws itself, words itself, and answers under any reading of the cell."""

from collections.abc import Collection, Iterable
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field, StrictInt

from problems.answers.choices import MAX_CHOICES
from problems.cells.cell import Cell
from problems.convention import from_digit
from problems.errors import BadProblemError
from problems.kinds.gate_what_if.reasoning import Forced, evaluated, reasoning
from problems.problem import Model
from problems.randomness import pick, shuffled
from problems.text import Text, with_minus
from problems.worksheet.expression import Expression

Name = Annotated[str, Field(max_length=40)]

_PATIENCE = 100
_NOT_A_SWITCH = Text("Only {gates} can be held in this cell.", "这个单元中只能固定 {gates}。")
_NO_VALUE = Text("The cell has no real value with these numbers.", "用这些数算不出单元的实数值。")
_NOT_IN_CELL = Text("The {cell} cell has no {name!r}.", "{cell} 单元中没有 {name!r}。")
_FORCE_ALL = Text("To simplify, force all of {gates}.", "化简题须固定 {gates} 的取值。")
_NOT_AN_ORDER = Text("The order must hold each of 0 to {last} once.", "order 须恰好包含 0 至 {last} 各一次。")
_GIVE_VALUES = Text("Give values for {names}, and raise one of them.", "请给出 {names} 的值，并从中选一个增大。")


class Posed(NamedTuple):
    """A question in words. All but `name` are Markdown."""

    name: Text
    question: Text
    options: list[Text]
    explanation: Text


def _check_names(cell: Cell, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BadProblemError("cases", _NOT_IN_CELL.format(cell=cell.name, name=name))


def _listed(maths: Iterable[str], between: Text = Text(", ", "，")) -> Text:  # noqa: B008 - it is immutable
    shown = [f"${each}$" for each in maths]
    return Text(*(sign.join(shown) for sign in between))


def _rules(cell: Cell, asked: str, among: Collection[str]) -> Text:
    step = reasoning(cell)
    return _listed(map(step.equation_latex, step.behind(asked, {asked, *among})), Text(" and ", " 和 "))


_Extreme = Annotated[Literal[0, 1], BeforeValidator(from_digit)]


class _Extremes(Model):
    forced: Annotated[dict[Name, _Extreme], Field(min_length=1, max_length=16)]
    asked: Name

    @property
    def setting(self) -> Forced:
        return tuple(sorted(self.forced.items()))

    def check(self, cell: Cell) -> None:
        step = reasoning(cell)
        _check_names(cell, self.forced, step.references)
        _check_names(cell, [self.asked], step.equations.keys() - step.gates)
        if not self.forced.keys() <= set(step.switches):
            raise BadProblemError("cases", _NOT_A_SWITCH.format(gates=", ".join(step.switches)))

    def _words(self, cell: Cell) -> dict[str, object]:
        step = reasoning(cell)
        levels = (f"{step.latex(name)} = {self.forced[name]}" for name in step.switches if name in self.forced)
        return {"levels": _listed(levels), "asked": step.latex(self.asked)}


class Simplify(_Extremes):
    """What is left of a state when the gates are exactly 0 or 1?"""

    form: Literal["simplify"]
    order: Annotated[list[StrictInt], Field(max_length=MAX_CHOICES)]

    @classmethod
    def draw(cls, rng: Generator, cell: Cell) -> Self:
        outcomes = reasoning(cell).outcomes(asked := pick(rng, cell.states))
        forced = dict(pick(rng, pick(rng, [settings for _, settings in outcomes if settings])))
        order = shuffled(rng, len(outcomes))
        return cls.model_validate({"form": "simplify", "forced": forced, "asked": asked, "order": order})

    def check(self, cell: Cell) -> None:
        super().check(cell)
        outcomes = reasoning(cell).outcomes(self.asked)
        if not any(self.setting in settings for _, settings in outcomes):
            raise BadProblemError("cases", _FORCE_ALL.format(gates=", ".join(reasoning(cell).switches)))
        if sorted(self.order) != list(range(len(outcomes))):
            raise BadProblemError("cases", _NOT_AN_ORDER.format(last=len(outcomes) - 1))

    def _options(self, cell: Cell) -> list[Expression]:
        return [reasoning(cell).outcomes(self.asked)[place][0] for place in self.order]

    def answer(self, cell: Cell, reading: str | None = None) -> list[int]:
        step = reasoning(cell)
        left = step.likeness(step.left(self.asked, self.setting, reading))
        return [place for place, option in enumerate(self._options(cell)) if step.likeness(option) == left]

    def pose(self, cell: Cell) -> Posed:
        step, words = reasoning(cell), self._words(cell)
        return Posed(
            Text("What is left", "化简"),
            Text("If {levels}, what does ${asked}$ equal?", "若 {levels}，则 ${asked}$ 等于什么？").format(**words),
            [Text.same(f"${step.formula_latex(option)}$") for option in self._options(cell)],
            Text("Put {levels} into {rules}.", "把 {levels} 代入 {rules} 即得。").format(
                rules=_rules(cell, self.asked, step.moved), **words
            ),
        )


class Reach(_Extremes):
    """What can still affect a value when some gates are held at 0 or 1?"""

    form: Literal["reach"]

    @classmethod
    def draw(cls, rng: Generator, cell: Cell) -> Self:
        asked, setting = pick(rng, pick(rng, reasoning(cell).by_reach))
        return cls.model_validate({"form": "reach", "forced": dict(setting), "asked": asked})

    def answer(self, cell: Cell, reading: str | None = None) -> list[int]:
        return list(reasoning(cell).reached(self.asked, self.setting, reading)) or [1 + len(cell.states)]

    def pose(self, cell: Cell) -> Posed:
        step, words = reasoning(cell), self._words(cell)
        sources = [Text.same(f"${step.latex(source)}$") for source in step.sources]
        left = step.left(self.asked, self.setting)
        explanation = Text("This leaves ${asked} = {left}$.", "此时 ${asked} = {left}$。").format(
            left=step.formula_latex(left), **words
        )
        if any(step.references[name] in left.references for name in step.equations):
            explanation = Text(
                "{left} Each gate or candidate in it brings in whatever its own equation reads.",
                "{left}式中的门或候选值，又各自取决于其公式中出现的量。",
            ).format(left=explanation)
        return Posed(
            Text("What still matters", "依赖关系"),
            Text(
                "Hold {levels}, and compute the rest as usual. Which of these can affect ${asked}$?",
                "固定 {levels}，其余的量照常计算。下列哪些量会影响 ${asked}$？",
            ).format(**words),
            [*sources, Text("None of them", "都不会")],
            explanation,
        )


class Nudge(Model):
    """Which way does a state move when one gate opens a little further?"""

    form: Literal["nudge"]
    values: Annotated[dict[Name, Annotated[float, Field(ge=-10, le=10)]], Field(max_length=60)]
    """What the states' equations read: the gates, the candidate and the old state."""
    raised: Name
    asked: Name

    @classmethod
    def draw(cls, rng: Generator, cell: Cell) -> Self:
        step = reasoning(cell)
        raisable = [name for name in step.state_inputs if name in step.switches] or step.state_inputs
        for _ in range(_PATIENCE):
            signs = {name: 1 if name in step.gates or rng.integers(2) else -1 for name in step.state_inputs}
            values = {name: sign * int(rng.integers(2, 9)) / 10 for name, sign in signs.items()}
            case = cls(form="nudge", values=values, raised=pick(rng, raisable), asked=pick(rng, cell.states))
            before, after = case._effect(cell)
            if before == after or abs(after - before) > 0.003:
                break
        return case

    def check(self, cell: Cell) -> None:
        step = reasoning(cell)
        _check_names(cell, [self.raised], step.references)
        _check_names(cell, [self.asked], cell.states)
        if self.values.keys() != set(step.state_inputs) or self.raised not in self.values:
            raise BadProblemError("cases", _GIVE_VALUES.format(names=", ".join(step.state_inputs)))
        if not np.isfinite(self._effect(cell)).all():
            raise BadProblemError("cases", _NO_VALUE)

    def _effect(self, cell: Cell, reading: str | None = None) -> tuple[float, float]:
        step = reasoning(cell, one_unit=True)

        def asked(rise: float) -> float:
            # A misreading may use a gate that is not among the values shown.
            values = {name: np.float64(self.values.get(name, 0.5)) for name in step.references}
            values[self.raised] += rise
            for name in step.state_steps:
                values[name] = evaluated(step.readings[reading][name], values)
            return round(float(values[self.asked]), 12)

        return asked(0), asked(0.1)

    def answer(self, cell: Cell, reading: str | None = None) -> list[int]:
        before, after = self._effect(cell, reading)
        return [0 if after > before else 1 if after < before else 2]

    def pose(self, cell: Cell) -> Posed:
        step = reasoning(cell)
        before, after = (with_minus(f"{value:z.4f}") for value in self._effect(cell))
        listed = _listed(f"{step.latex(name)} = {{{self.values[name]:g}}}" for name in step.state_inputs)
        words = {"gate": step.latex(self.raised), "asked": step.latex(self.asked)}
        return Posed(
            Text("Opening a gate further", "把门开大") if step.gates else Text("Raising a value", "把一个量调大"),
            Text(
                "At one step, {listed}. If ${gate}$ rises by 0.1 and the other values listed stay, "
                "what does ${asked}$ do?",
                "某一步中 {listed}。若 ${gate}$ 增加 0.1，而所列的其他量不变，则 ${asked}$ 将如何变化？",
            ).format(listed=listed, **words),
            [Text("It rises", "增大"), Text("It falls", "减小"), Text("It stays the same", "不变")],
            Text(
                "By {rules}, ${asked}$ is {before} before the change and {after} after it.",
                "由 {rules} 可得，${asked}$ 在变化前为 {before}，变化后为 {after}。",
            ).format(rules=_rules(cell, self.asked, step.state_steps), before=before, after=after, **words),
        )


Case = Simplify | Reach | Nudge


def overlaps(earlier: Case, later: Case) -> bool:
    """What is left of a state shows what can still reach it. Two nudges of one gate ask the same."""
    if isinstance(earlier, Nudge) and isinstance(later, Nudge):
        return (earlier.raised, earlier.asked) == (later.raised, later.asked)
    return isinstance(earlier, Simplify) and isinstance(later, Reach) and later.forced.items() <= earlier.forced.items()
