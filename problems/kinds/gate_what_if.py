"""What happens to a cell's states when its gates are shut, opened or nudged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self, get_args

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.answers.choices import lettered
from problems.convention import Convention
from problems.engine.cells import Cell, cell
from problems.kinds._cell_choice import GatedName, GatedOption, either_cell
from problems.kinds._misconceptions import KNOWN, known
from problems.kinds._picking import Picking
from problems.kinds._sheet_html import equations
from problems.kinds._what_ifs import MISREADINGS, Case, Nudge, Posed, Reach, Simplify, gives_away, readings
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Part
from problems.problem import Model, Setting
from problems.text import Language, Text
from problems.typeset import markdown

_PATIENCE = 100
_FORMS: dict[str, type[Case]] = {"simplify": Simplify, "reach": Reach, "nudge": Nudge}
_STATEMENT = Text(
    "The questions are about one step of this @cell. "
    "A gate given as 0 or 1 is exactly that. Assume that every weight is non-zero.",
    "下列问题都针对这个 @cell 的一个时间步。题中门取 0 或 1 时按精确值处理，并假定所有权重都不为零。",
)
_HALVES = Text(
    "$W_{hh}$ and $W_{hx}$ are the columns of $W_h$ that multiply the state and the input.",
    "$W_{hh}$ 和 $W_{hx}$ 分别是 $W_h$ 中与状态、与输入相乘的那些列。",
)
_ALL_OR_NOTHING = Text("Tick all that apply. Only the exact set earns the mark.", "不定项选择题：全部选对才得分。")


class Options(Model):
    cell: GatedOption = None
    ask: Annotated[
        list[Literal["simplify", "reach", "nudge"]],
        Setting(
            Text("Ask about", "考查内容"),
            choices={
                "simplify": Text("What is left when gates are 0 or 1", "门取 0 或 1 时的化简结果"),
                "reach": Text("What can still affect a value", "哪些量仍有影响"),
                "nudge": Text("Which way a state moves", "状态变化的方向"),
            },
        ),
    ] = Field(default=["simplify", "reach", "nudge"], min_length=1, max_length=3)
    each: Annotated[int, Field(ge=1, le=3), Setting(Text("Questions of each sort", "每类题数"))] = 1


class Given(Model):
    cell: GatedName
    convention: Convention = Convention()
    cases: Annotated[list[Annotated[Case, Field(discriminator="form")]], Field(min_length=1, max_length=20)]

    @model_validator(mode="after")
    def _about_this_cell(self) -> Self:
        for case in self.cases:
            case.check(cell(self.cell, self.convention))
        return self


def _different_cases(rng: Generator, forms: Sequence[type[Case]], chosen: Cell) -> list[Case]:
    cases: dict[str, Case] = {}
    refused = 0
    while len(cases) < len(forms):
        case = forms[len(cases)].draw(rng, chosen)
        # A GRU has four settings, so three questions of each sort cannot all avoid one another.
        if refused < _PATIENCE and any(gives_away(earlier, case) for earlier in cases.values()):
            refused += 1
        else:
            cases.setdefault(case.model_dump_json(exclude={"order"}), case)
    return list(cases.values())


def _question_ids(cells: Sequence[str], forms: Sequence[str]) -> frozenset[str]:
    """A cell has few questions on gates at 0 or 1, and each tells of the others. A nudge has numbers of its own."""
    return frozenset(f"gate-what-if:{name}" for name in cells if set(forms) != {"nudge"})


class GateWhatIf(Picking[Given, Options]):
    kind = "gate-what-if"
    title = Text("Gate what-ifs", "门控推理")
    summary = Text(
        "Predict what a cell does when a gate is shut, wide open or opened a little further.",
        "预测某个门关闭、全开或开大一点时，单元会有什么变化。",
    )
    topic = "design"
    given_model = Given
    options_model = Options
    mistakes = known(*MISREADINGS)

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        forms = [form for key, form in _FORMS.items() if key in options.ask for _ in range(options.each)]

        def given(name: GatedName) -> Given:
            return Given(cell=name, convention=convention, cases=_different_cases(rng, forms, cell(name, convention)))

        return [cls(given(options.cell or either_cell(rng))) for _ in range(count)]

    @classmethod
    def possible_questions(cls, options: Options) -> frozenset[str]:
        return _question_ids([options.cell] if options.cell else get_args(GatedName), options.ask)

    def common_questions(self) -> frozenset[str]:
        return _question_ids([self.given.cell], [case.form for case in self.given.cases])

    @cached_property
    def _cell(self) -> Cell:
        return cell(self.given.cell, self.given.convention)

    @cached_property
    def _cases(self) -> dict[str, Case]:
        return {f"q{number}": case for number, case in enumerate(self.given.cases, 1)}

    @cached_property
    def _posed(self) -> dict[str, Posed]:
        return {name: case.pose(self._cell) for name, case in self._cases.items()}

    def ask(self) -> Sequence[Part]:
        def part(name: str, posed: Posed) -> Part:
            spoken = Text("{name} ({number})", "{name}（{number}）").format(name=posed.name, number=name[1:])
            single = Part(name, "choice", posed.question, spoken, choices=lettered(posed.options))
            several = isinstance(self._cases[name], Reach)
            return replace(single, entry="choices", help=_ALL_OR_NOTHING) if several else single

        return [part(name, posed) for name, posed in self._posed.items()]

    def right(self, part: Part) -> Sequence[int]:
        return self._cases[part.id].answer(self._cell, readings(self._cell)[None])

    def mark_part(self, part: Part, picked: frozenset[int]) -> Mark:
        case = self._cases[part.id]
        matches = [
            name for name, reading in readings(self._cell).items() if picked == set(case.answer(self._cell, reading))
        ]
        if None in matches:
            return CORRECT
        if len(matches) == 1 and matches[0]:
            return replace(Mark.mistaken(KNOWN[matches[0]]), telling=True)
        return WRONG

    def statement(self, language: Language) -> Markup:
        html = markdown(_STATEMENT.render(language), cell=self.given.cell.upper()) + equations(self._cell, language)
        split = self.given.cell == "gru" and self.given.convention.layout == "concatenated"
        return html + markdown(_HALVES.render(language)) if split else html

    def solution(self, language: Language) -> Markup:
        return self.explained(
            language,
            (
                (posed.question, self.right_options(self.parts[name], language), posed.explanation)
                for name, posed in self._posed.items()
            ),
        )
