"""Derive a gradient of a cell of size 1 as a formula: a local derivative, or a chain over one or two steps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Annotated, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.answers.formulas import formula_help
from problems.cells.cell import cell
from problems.cells.files import CellName, cell_file, cell_names
from problems.cells.mistakes import in_symbols_of
from problems.convention import Convention
from problems.errors import BadProblemError, one_of
from problems.kinds.derive_gradient.calculus import MISTAKE_IDS, Slip
from problems.kinds.derive_gradient.keys import Keys, keys_of
from problems.kinds.derive_gradient.pages import link_label, solution, statement, whole_label
from problems.kinds.derive_gradient.questions import Derivative, Level, StepDerivative, id_of, questions_of
from problems.marking.equivalence import Key
from problems.marking.formula_box import TypedFormula
from problems.marking.marker import carried, may_carry
from problems.marking.mistakes import MISTAKES
from problems.marks import CORRECT, Mark
from problems.parts import Part
from problems.problem import BuiltInOptions, Model, Problem, Samples, Setting
from problems.text import Language, Text
from problems.worksheet.entrywise import ONE, ZERO
from problems.worksheet.expression import Expression

if TYPE_CHECKING:
    CellOrAny = str
else:
    CellOrAny = Literal[("any", *cell_names())]

ANSWER = "answer"
_ANY = Text("Any", "不限")
_STEPS = Text("Steps on the way", "中间步骤")
_RESULT = Text("The whole gradient", "完整的梯度")
_SPOKEN = Text("derivative of {of} by {by}", "{of} 对 {by} 的导数")
_NOTHING_TO_ASK = Text("This cell has no gradient of that length.", "这个单元没有这种长度的求导链。")


class DeriveGiven(Model):
    cell: CellName
    target: str
    convention: Convention = Convention()

    @model_validator(mode="after")
    def _is_asked(self) -> Self:
        if self.target not in (targets := questions_of(cell(self.cell, self.convention))):
            raise BadProblemError("target", one_of(targets))
        return self


class DeriveOptions(BuiltInOptions):
    cell: Annotated[
        CellOrAny,
        Setting(
            Text("Cell", "单元类型"),
            choices={"any": _ANY, **{name: Text.of(cell_file(name).title) for name in cell_names()}},
        ),
    ] = "any"
    level: Annotated[
        Literal["any", Level],
        Setting(
            Text("Length of the chain", "求导链的长度"),
            choices={
                "any": _ANY,
                "local": Text("One local derivative", "一个局部导数"),
                "one-step": Text("A chain within one step", "一个时间步内的链式求导"),
                "two-steps": Text("A chain over two steps", "跨两个时间步的链式求导"),
            },
        ),
    ] = "any"
    target: Annotated[
        str,
        Field(max_length=60),
        Setting(
            Text("Gradient", "指定梯度"),
            Text(
                "Leave it empty for a different one for each student, or name one: dh/dc, dL/dW_f, dc/dc_prev, or over "
                "two steps dh2/dU_h. The length of the chain then follows from it.",
                "留空则每位学生各抽一题；也可以指定一个，例如 dh/dc、dL/dW_f、dc/dc_prev，或跨两步的 dh2/dU_h，"
                "此时求导链的长度由它决定。",
            ),
        ),
    ] = ""

    @model_validator(mode="after")
    def _is_asked(self) -> Self:
        if self.target:
            _pools(self, _conventions(self))
        return self


def _cells(options: DeriveOptions) -> list[str]:
    return [name for name in cell_names() if cell_file(name).listed] if options.cell == "any" else [options.cell]


def _conventions(options: DeriveOptions) -> list[Convention]:
    """Between them, they have every question."""
    choices = {choice.partition("=") for name in _cells(options) for choice in cell_file(name).conventions}
    changes: list[Mapping[str, object]] = [
        {},
        {"peepholes": True},
        *({field: value} for field, _, value in sorted(choices)),
    ]
    return [Convention.model_validate({"biases": 2, **change}) for change in changes]


def _pools(options: DeriveOptions, conventions: Iterable[Convention]) -> list[list[Derivative]]:
    """The questions that fit the options, for each cell that has any."""
    every = [questions_of(cell(*each)) for each in product(_cells(options), conventions)]
    if target := "".join(options.target.split()).replace("∂", "d"):
        if pools := [[questions[target]] for questions in every if target in questions]:
            return pools
        raise BadProblemError("target", one_of(dict.fromkeys(each for questions in every for each in questions)))
    pools = [[q for q in questions.values() if q.is_drawn and options.level in ("any", q.level)] for questions in every]
    if not any(pools):
        raise BadProblemError("level", _NOTHING_TO_ASK)
    return list(filter(None, pools))


def _common(questions: Iterable[Derivative]) -> frozenset[str]:
    """Every link counts, since the solution of any chain that holds it shows its key."""
    return frozenset(
        f"derive-gradient:{each.cell.name}:d{link.of.name}/d{id_of(link.by)}"
        for each in questions
        for link in each.links
    )


@lru_cache(maxsize=256)
def _possible(name: str, level: str, target: str) -> frozenset[str]:
    options = DeriveOptions.model_validate({"cell": name, "level": level, "target": target})
    return _common(question for pool in _pools(options, _conventions(options)) for question in pool)


class DeriveGradient(Problem[DeriveGiven, DeriveOptions]):
    kind = "derive-gradient"
    title = Text("Derive a gradient", "推导梯度")
    summary = Text(
        "Write a gradient as a formula, from one local derivative to a chain over two steps.",
        "用公式写出梯度：从一个局部导数，到跨两个时间步的链式求导。",
    )
    topic = "gradients"
    given_model = DeriveGiven
    options_model = DeriveOptions
    mistakes = tuple(MISTAKES[name] for name in MISTAKE_IDS)

    @classmethod
    def draw(cls, rng: Generator, options: DeriveOptions, convention: Convention, count: int) -> Sequence[Self]:
        pools = _pools(options, [convention])
        chosen = (pools[place][rng.integers(len(pools[place]))] for place in rng.integers(len(pools), size=count))
        # Stored whole, so that a later change of the defaults cannot alter an issued problem.
        whole = Convention(**convention.model_dump())
        return [cls(DeriveGiven(cell=each.cell.name, target=each.target, convention=whole)) for each in chosen]

    @classmethod
    def possible_questions(cls, options: DeriveOptions) -> frozenset[str]:
        if options.given is not None:
            return cls(DeriveGiven.model_validate(options.given)).common_questions()
        return _possible(options.cell, options.level, options.target)

    def common_questions(self) -> frozenset[str]:
        return _common([self._keys.question])

    @cached_property
    def _keys(self) -> Keys:
        return keys_of(questions_of(cell(self.given.cell, self.given.convention))[self.given.target])

    def ask(self) -> Sequence[Part]:
        return _parts(self._keys)

    def statement(self, language: Language) -> Markup:
        return statement(self._keys, language)

    def solution(self, language: Language) -> Markup:
        return solution(self._keys, language)

    def key(self) -> dict[str, str]:
        return dict(_key(self._keys))

    def read(self, part: Part, typed: str) -> TypedFormula:
        return self._keys.box.read(typed, self._keys.whole)

    def echo(self, part: Part, value: TypedFormula) -> Markup:
        return self._keys.box.echo(value.formula)

    def gist(self, part: Part, value: TypedFormula) -> str:
        return self._keys.box.gist(value)

    def mark(self, values: Mapping[str, TypedFormula]) -> Mapping[str, Mark]:
        keys = self._keys
        marks: dict[str, Mark] = {}
        wrong: dict[StepDerivative, Expression] = {}
        for name, link in _steps(keys).items():
            if name in values:
                marks[name] = self._against(keys.links[link], values[name], keys.slips[link])
                if marks[name] is not CORRECT:
                    wrong[link] = values[name].formula
        if ANSWER in values:
            unnamed = sum(mark.status == "wrong" and not mark.mistake for mark in marks.values())
            marks[ANSWER] = self._whole(values[ANSWER], wrong if may_carry(unnamed) else {})
        return marks

    def _whole(self, answer: TypedFormula, own: Mapping[StepDerivative, Expression]) -> Mark:
        """`own` holds the student's wrong links, where credit may be carried from them."""
        keys, alike = self._keys, self._keys.box.space.alike
        mark = self._against(keys.whole, answer, keys.slips_of_whole(own) if own else keys.usual_slips)
        if mark is CORRECT or not own or not alike(keys.chained(own), answer.formula):
            return mark
        # A factor of 0 makes the product without any chain rule, and so does a sheet of ones.
        trivial = any(alike(number, answer.formula) for number in (ZERO, ONE))
        return Mark("wrong", 0, reveal=mark.reveal) if trivial else carried()

    def _against(self, key: Key, answer: TypedFormula, slips: Iterable[Slip]) -> Mark:
        if (mark := self._keys.box.mark(key, answer)) is CORRECT:
            return mark
        matches = {mistake for mistake, formula in slips if key.space.alike(formula, answer.formula)}
        if len(matches) != 1:
            return mark
        return Mark.mistaken(in_symbols_of(self._keys.names.notation, MISTAKES[matches.pop()]), mark.reveal)

    def samples(self) -> Samples:
        keys, key = self._keys, self.key()
        slips = [each for _, each in keys.usual_slips if not keys.box.space.alike(keys.whole.formula, each)]
        return Samples(
            right=[key | {ANSWER: keys.box.latex(keys.whole.formula)}],
            wrong=[key | {ANSWER: typed} for typed in ("0", *(keys.box.text(each) for each in slips[:2]))],
            invalid=[{ANSWER: whole_label(keys)}],
        )


@cache
def _steps(keys: Keys) -> dict[str, StepDerivative]:
    """The links that are asked on the way. A local derivative is its own answer."""
    return {keys.question.part_id(link): link for link in keys.question.links if keys.question.level != "local"}


def _in_words(latex: str) -> str:
    latex = re.sub(r"^d |\\partial\S* |\\[lr]angle", "", re.sub(r"\\(tilde|hat)\{(.)\}", r"\2 \1", latex))
    return " ".join(re.findall(r"[^\W_]+(?:-\d)?", latex))


@cache
def _parts(keys: Keys) -> list[Part]:
    def part(name: str, label: str, link: StepDerivative, group: Text | None) -> Part:
        of, by = (_in_words(side) for side in label.split("/"))
        first = name == next(iter(_steps(keys)), ANSWER)
        guide = formula_help(tuple(keys.box.vocabulary.labels)) if first else None
        spoken, colour = _SPOKEN.format(of=of, by=by), keys.names.colour(link.by)
        return Part(name, "formula", Text.same(f"${label}$"), spoken, group, guide, colour=colour)

    steps = [part(name, link_label(keys, link), link, _STEPS) for name, link in _steps(keys).items()]
    return [*steps, part(ANSWER, whole_label(keys), keys.question.paths[-1][-1], _RESULT if steps else None)]


@cache
def _key(keys: Keys) -> dict[str, str]:
    steps = {name: keys.box.text(keys.links[link].formula) for name, link in _steps(keys).items()}
    return {**steps, ANSWER: keys.box.text(keys.whole.formula)}
