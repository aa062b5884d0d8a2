"""The base of kinds that are a few lines of arithmetic: a worksheet whose equations the student must know."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import combinations
from types import MappingProxyType
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from problems.convention import Convention
from problems.hints import NUMBERS, VALUE, steps_for
from problems.marking.marker import Marker
from problems.marking.task import AskedStep, Task
from problems.marking.tolerance import Tolerance, narrowed, within
from problems.marking.variations import Variation, with_equations
from problems.marks import WRONG, Mark
from problems.parts import Mistake, NumericKey, Part
from problems.problem import GivenT, OptionsT, Samples
from problems.stepwise import StepwiseProblem
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet.arithmetic import Value, rounded
from problems.worksheet.building import Builder, Declared
from problems.worksheet.entrywise import IF, applies
from problems.worksheet.expression import ATOM, Expression, Reference
from problems.worksheet.graph import Step, run
from problems.worksheet.notation import Notation
from problems.worksheet.rounding import DECIMALS
from problems.worksheet.working import for_numbers
from problems.worksheet.writing import GAP, LATEX, MATHML, Writer, breakable

Precision = Literal["count", "decimals", "figures"]
"""What the statement asks for: a whole number, four decimals, or three significant figures."""

_DECIMAL_WIDTH = 0.001
_SHARES = {"count": 0, "decimals": 0, "figures": 0.01}
_PATIENCE = 200
"""Draws in search of numbers that hide no mistake."""
_WITH_NUMBERS = for_numbers(breakable(LATEX), r" \times ")
_IN_MATHML = Writer(MATHML, lambda _: ("", ATOM))


class Line(NamedTuple):
    """One asked number. Its formulas read the problem's `numbers` and the ids of other lines."""

    id: str
    formula: str
    precision: Precision
    label: Text
    group: Text
    wrong: Mapping[str, str | None] = {}
    """For the id of each mistake that can be made here, its formula."""
    spoken: Text | None = None
    repeats: str = ""
    """An earlier line on which the same mistake has been charged."""

    def width(self, value: float) -> float:
        return _DECIMAL_WIDTH if self.precision == "decimals" else _SHARES[self.precision] * abs(value)

    def tolerance(self, key: float) -> Tolerance:
        width, in_decimals = self.width(key), self.precision == "decimals"
        return Tolerance(width, narrowed(width, abs(key)) / 2, _SHARES[self.precision], in_decimals)

    def written(self, value: float) -> str:
        if self.precision == "decimals":
            return rounded(value, DECIMALS)
        return format(value, ".0f" if self.precision == "count" else "#.4g").removesuffix(".")


@lru_cache(maxsize=256)
def _task(
    numbers: tuple[str, ...],
    equations: tuple[str, ...],
    wrong: tuple[tuple[Mistake, tuple[str, ...]], ...],
    repeats: tuple[tuple[str, str], ...],
) -> Task:
    builder = Builder(0, [Declared(name, ()) for name in numbers], equations)
    variations = [with_equations(mistake, map(builder.equation, texts), 0) for mistake, texts in wrong if texts]
    notation = Notation(builder.finish(), builder.labels, {})
    return Task(notation, notation.sheet.steps, curated=lambda: variations, search="nowhere", repeats=dict(repeats))


@lru_cache(maxsize=1024)
def _without(task: Task, blanks: frozenset[str]) -> Task:
    """A blank line that others read is as if not asked, so that a total alone can show a mistake made above it."""
    read = {name for asked in task.asked.values() for name in asked.sources}
    asked = task.asked.keys() - (blanks & read)
    return Task(task.notation, asked, curated=lambda: task.curated, search="nowhere", repeats=task.repeats)


@lru_cache(maxsize=4096)
def _as_made(task: Task, variation: Variation) -> list[Step]:
    """The steps that a mistake changes, and those that follow from them."""
    steps: dict[str, Step] = {}
    for step in task.work:
        wrong = task.changed(variation, step) if step.quantity in variation.quantities else None
        if wrong or not steps.keys().isdisjoint(step.inputs):
            steps[step.id] = wrong or step
    return list(steps.values())


def _latex(formula: Expression, digits: Mapping[str, str]) -> str:
    """With a @slot for each name. A negative number among `digits` may need brackets."""

    def slot(each: Reference) -> tuple[str, int]:
        return f"@{each.name}", _IN_MATHML.number(digits[each.name])[1] if each.name in digits else ATOM

    return Writer(_WITH_NUMBERS, slot)(formula)


def _typeset(latex: str, digits: Mapping[str, str], words: Mapping[str, str] = MappingProxyType({})) -> Markup:
    slots = {name: Markup('<mtext class="words">{}</mtext>').format(each) for name, each in words.items()}
    slots |= {name: Markup(_IN_MATHML.number(each)[0]) for name, each in digits.items()}  # noqa: S704 - numbers
    return markdown(f"${latex}$".replace(GAP, f"${GAP}${{}}"), inline=True, **slots)


class Calculation(StepwiseProblem[GivenT, OptionsT]):
    words: ClassVar[Mapping[str, Text]] = {}
    """What a hint calls each of `numbers`."""

    @classmethod
    @abstractmethod
    def propose(cls, rng: Generator, options: OptionsT, convention: Convention) -> GivenT:
        """Random numbers, which are drawn again if they hide a mistake."""

    @abstractmethod
    def numbers(self) -> Mapping[str, float]:
        """What the formulas read. Each is also a @slot of `prose`."""

    @abstractmethod
    def work(self) -> Iterable[Line]: ...

    @classmethod
    def draw(cls, rng: Generator, options: OptionsT, convention: Convention, count: int) -> Sequence[Self]:
        return [cls._variant(rng, options, convention) for _ in range(count)]

    @classmethod
    def _variant(cls, rng: Generator, options: OptionsT, convention: Convention) -> Self:
        for _ in range(_PATIENCE):
            if (proposed := cls(cls.propose(rng, options, convention))).tells_mistakes_apart():
                break
        return proposed

    @cached_property
    def lines(self) -> dict[str, Line]:
        return {line.id: line for line in self.work()}

    @cached_property
    def task(self) -> Task:
        lines = self.lines.values()
        wrong = (
            (mistake, tuple(f"{line.id} = {formula}" for line in lines if (formula := line.wrong.get(mistake.id))))
            for mistake in self.mistakes
        )
        equations = tuple(f"{line.id} = {line.formula}" for line in lines)
        return _task(tuple(self.numbers()), equations, tuple(wrong), tuple((line.id, line.repeats) for line in lines))

    def given_values(self) -> dict[str, Value]:
        return {name: np.float64(value) for name, value in self.numbers().items()}

    def tolerances(self) -> dict[str, Tolerance]:
        return {name: line.tolerance(self.values[name]) for name, line in self.lines.items()}

    def is_count(self, name: str) -> bool:
        return self.lines[name].precision == "count"

    @cached_property
    def mistaken(self) -> dict[Mistake, dict[str, Value]]:
        """The sheet of someone who makes each mistake wherever it can be made."""
        task = self.task
        with np.errstate(all="ignore"):
            return {each.mistake: run(_as_made(task, each), self.values) for each in task.curated}

    def tells_mistakes_apart(self) -> bool:
        """Whether, on every line, the key and each mistake made there lie three tolerances apart."""
        for name, line in self.lines.items():
            key = float(self.values[name])
            wrong = (float(sheet[name]) for mistake, sheet in self.mistaken.items() if line.wrong.get(mistake.id))
            if any(
                abs(one - other) <= 3 * line.width(one) for one, other in ((key, 0), *combinations((key, *wrong), 2))
            ):
                return False
        return True

    def ask(self) -> Sequence[Part]:
        return [
            Part(name, "number", each.label, each.spoken or each.label, each.group) for name, each in self.lines.items()
        ]

    def key(self) -> dict[str, str]:
        return {name: line.written(self.values[name]) for name, line in self.lines.items()}

    def mark(self, values: Mapping[str, Value]) -> Mapping[str, Mark]:
        task = _without(self.task, frozenset(self.lines.keys() - values))
        marks = Marker(task, self.values, self.tolerances).mark(values)
        across_blanks = (
            task.asked[name] for name, mark in marks.items() if mark.mistake and task.asked[name].route[1:]
        )
        unclear = {each.step.id: WRONG for each in across_blanks if self._has_two_causes(each, values)}
        return self.advised(marks | unclear, values)

    def _has_two_causes(self, asked: AskedStep, answers: Mapping[str, Value]) -> bool:
        """Mistakes on different lines can end in one value."""
        name = asked.step.id
        gaps = [abs(self.mistaken[wrong_route.mistake][name] - answers[name]) for wrong_route in asked.curated]
        return sum(within(gap, self.lines[name].tolerance(answers[name]).window) for gap in gaps) > 1

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        def numeric(name: str, line: Line) -> NumericKey:
            key = self.values[name]
            width = narrowed(line.width(key), abs(key))
            wrong = tuple(
                (mistake, Decimal(f"{sheet[name]:.15g}"))
                for mistake, sheet in (self.mistaken.items() if mistakes else ())
                if math.isfinite(sheet[name]) and not within(abs(sheet[name] - key), 2 * width)
            )
            return NumericKey(Decimal(f"{key:.15g}"), Decimal(f"{width:.3g}"), wrong)

        return {name: [numeric(name, line)] for name, line in self.lines.items()}

    def samples(self) -> Samples:
        key = self.key()
        mistaken = [
            {name: line.written(sheet[name]) for name, line in self.lines.items() if math.isfinite(sheet[name])}
            for sheet in self.mistaken.values()
        ]
        return Samples(
            right=[{name: f"≈ {typed}" for name, typed in key.items()}],
            wrong=[dict.fromkeys(key, "0"), *mistaken],
            invalid=[key | {name: "?"} for name in key],
        )

    @property
    def shows_equations(self) -> bool:
        return False

    def _formula(self, name: str) -> Expression:
        """Of an `if`, only the branch that the key takes."""
        formula = self.task.sheet.steps[name].formula
        if applies(formula, IF):
            return formula.operands[1 if formula.operands[0].evaluate(self.values) else 2]
        return formula

    def hint_steps(self) -> dict[str, tuple[int, ...]]:
        return {name: steps_for([self._formula(name)], takes_numbers=True) for name in self.lines}

    def sources_of(self, asked: AskedStep) -> list[str]:
        return [each.name for each in self._formula(asked.step.id).references if each.name in self.lines]

    def worked_from(self, asked: AskedStep, own: Mapping[str, Value]) -> dict[str, Value]:
        with np.errstate(all="ignore"):
            return {asked.step.id: self._formula(asked.step.id).evaluate({**self.values, **own})}

    def hinted(
        self, asked: AskedStep, depth: int, known: Mapping[str, Value], language: Language, *, in_full: bool
    ) -> Markup:
        """Its quantities have no symbols, so the equation is in words."""
        name, formula = asked.step.id, self._formula(asked.step.id)
        words = {each.name: self._in_words(each.name).render(language) for each in formula.references}
        digits = {each: f"{value:.15g}" for each, value in {**self.numbers(), **known}.items()}
        sides = [_typeset(f"= {_latex(formula, {})}", {}, words)] if words or formula.operands else []
        if depth >= NUMBERS and words and formula.operands:
            sides.append(_typeset(f"= {_latex(formula, digits)}", digits, words))
        if depth == VALUE:
            relation = "=" if self.is_count(name) else r"\approx"
            sides.append(_typeset(f"{relation} @{name}", {name: self.lines[name].written(known[name])}))
        return Markup('<div class="calculation math block">{}</div>').format(Markup("<br>").join(sides))

    def _in_words(self, name: str) -> Text:
        return self.called(name) if name in self.lines else self.words.get(name) or Text.same(name.replace("_", " "))

    def prose(self, text: Text, language: Language, **slots: object) -> Markup:
        return markdown(text.render(language), inline=False, **{**self.numbers(), **slots})

    def worked(self, names: Iterable[str], language: Language) -> Markup:
        """These lines, each with its numbers put in and its value. Of an `if`, only the branch taken is shown."""
        digits = {name: f"{value:.15g}" for name, value in self.numbers().items()} | self.key()

        def entry(name: str) -> Markup:
            formula, relation = self._formula(name), "=" if self.is_count(name) else r"\approx"
            working = f"{_latex(formula, digits)}{GAP}{relation} " if formula.operands else ""
            label = markdown(self.parts[name].label.render(language), inline=True)
            entry = Markup('<dt class="fw-normal">{}</dt><dd class="calculation ms-3">{}</dd>')
            return entry.format(label, _typeset(f"{working}@{name}", digits))

        return Markup("<dl>{}</dl>").format(Markup().join(map(entry, names)))
