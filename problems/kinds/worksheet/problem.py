"""The kind `worksheet`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Self

from markupsafe import Markup
from numpy.random import Generator

from problems import kinds
from problems.convention import Convention
from problems.errors import REQUIRED, BadProblemError, located
from problems.kinds.worksheet.compiling import Compiled, drawing, fixed
from problems.kinds.worksheet.gallery import gallery
from problems.kinds.worksheet.options import WorksheetGiven, WorksheetOptions
from problems.kinds.worksheet.other_parts import Derived, Embedded
from problems.kinds.worksheet.placeholders import filled, names_shown
from problems.marking.gradient_formula import gradient_formula
from problems.marking.mechanical_words import MECHANICAL
from problems.marking.mistakes import MISTAKES
from problems.marking.sampling import LARGEST_VALUE, NO_VALUE
from problems.marking.task import Task
from problems.marking.tolerance import LEAST_DERIVED, Tolerance
from problems.marks import Mark
from problems.parts import Mistake, NumericKey, Part
from problems.problem import AnyProblem, Samples
from problems.stepwise import ROUNDING, StepwiseProblem
from problems.text import Language, Text, Wording
from problems.typeset import markdown
from problems.worksheet import typesetting
from problems.worksheet.arithmetic import FLOATS, Value
from problems.worksheet.building import faults_at
from problems.worksheet.typesetting import as_given, as_worked, heading, listed, named

_DERIVED = "derive:{}"
_MOST_REFUSED_IN_A_ROW = 10
_NOT_ASKED = Text("Nothing of this name is asked.", "没有要求这个量。")
_TAKEN = Text("Another part has this id.", "这个编号已被其他小题使用。")
_GIVES_AWAY = Text("This would show {name}, which is asked.", "这里会显示 {name}，而它正是要求的量。")
_IN_WORDS = Text("{words}, {symbol}", "{words} {symbol}")
_GIVEN = Text("Given", "已知")
_WORKED_OUT = Text("Worked out for you", "已算出的结果")
_FOR_EACH_STEP = Text(
    r"An equation in $t$ holds for $t = 1, \ldots, T$, and $T = @last$.",
    r"含 $t$ 的方程对 $t = 1, \ldots, T$ 成立，$T = @last$。",
)
_GRADIENTS = Text(
    "A gradient is the total derivative, along every path, and has the shape of what it is taken by.",
    "梯度指经所有路径传回的全导数，其形状与被求导的量相同。",
)


@lru_cache(maxsize=128)
def _equations(made: Compiled, language: Language) -> Markup:
    sheet = made.task.sheet
    shown = [(left, right) for left, right in sheet.equations if left.name not in made.hidden]
    html = typesetting.equations(made.task.notation, shown) if shown else Markup()
    if sheet.length and shown:
        html += markdown(_FOR_EACH_STEP.render(language), last=sheet.length)
    return html + typesetting.legend((right for _, right in shown), language)


@lru_cache(maxsize=128)
def _apart_from_formulas(made: Compiled) -> list[str]:
    """The parts whose equations show nothing of a gradient that is asked as a formula, at any step."""
    sheet = made.task.sheet
    secret = {step.quantity for step in sheet.needed_for(made.derived) if sheet.is_gradient(step)}
    return [name for name, asked in made.task.asked.items() if secret.isdisjoint(s.quantity for s in asked.route)]


class WorksheetProblem(StepwiseProblem[WorksheetGiven, WorksheetOptions]):
    kind = "worksheet"
    title = Text("Your own equations: a worksheet", "自编题：计算表")
    summary = Text(
        "You type the equations. Variants, gradients, tolerances, named mistakes and the solution follow from them.",
        "只需写出方程，随机数值、梯度、容差、错因诊断和解答都会自动生成。",
    )
    topic = "own"
    given_model = WorksheetGiven
    options_model = WorksheetOptions
    mistakes = (*MISTAKES.values(), *MECHANICAL)
    correctable = ("tolerance", "carried_credit", "weights")

    def __init__(self, given: WorksheetGiven, drawn: tuple[Compiled, Mapping[str, Value]] | None = None) -> None:
        """A variant that was just `drawn` brings its compiled worksheet and its values."""
        super().__init__(given)
        self.compiled, self._given_values = drawn or fixed(given)
        for name in self.task.sheet.steps:
            if not FLOATS.largest(self.values[name]) <= LARGEST_VALUE:
                raise BadProblemError("values", NO_VALUE.format(name=name))
        self._check_fields()
        self._others = {each.part.id: each for each in (*self._derived(), *self._embedded())}

    def _check_fields(self) -> None:
        sheet, asked = self.task.sheet, self.task.asked
        if not (self.given.ask or self.given.derive or self.given.parts):
            raise BadProblemError("ask", REQUIRED)
        weighable = {
            *asked,
            *(sheet.steps[name].quantity for name in asked),
            *map(_DERIVED.format, self.compiled.derived),
        }
        if unknown := [name for name in self.given.weights if name not in weighable]:
            raise BadProblemError(f"weights.{unknown[0]}", _NOT_ASKED)
        for field, wording in (("title", self.given.title), ("prompt", self.given.prompt)):
            if shown := sorted(weighable & names_shown(" ".join(Text.of(wording)))):
                raise BadProblemError(field, _GIVES_AWAY.format(name=shown[0]))

    def _derived(self) -> Iterator[Derived]:
        sheet, notation = self.task.sheet, self.task.notation
        for name, field in self.compiled.derived.items():
            with faults_at(field):
                formula = gradient_formula(sheet, notation, name, self._given_values)
            part = _DERIVED.format(name)
            yield Derived(part, sheet.steps[name], notation, formula, self.given.weights.get(part, 1))

    def _embedded(self) -> Iterator[Embedded]:
        taken = {*self.task.asked}
        for place, part in enumerate(self.given.parts):
            if (name := part.id or f"part{place + 1}") in taken:
                raise BadProblemError(f"parts.{place}.id", _TAKEN)
            taken.add(name)
            with located(f"parts.{place}.options"):
                chosen, written = kinds.kind(part.kind), part.options.model_dump(exclude_unset=True)
                problem = chosen(chosen.given_model.model_validate(self._filled(written)))
            yield Embedded(name, problem, part.weight)

    def _filled(self, written: Any) -> Any:
        """With the drawn values in every text."""
        if isinstance(written, dict):
            return {name: self._filled(each) for name, each in written.items()}
        if isinstance(written, list | tuple):
            return [self._filled(each) for each in written]
        is_template = isinstance(written, str) and "{{" in written
        return filled(written, self.task.sheet, self.values) if is_template else written

    @classmethod
    def draw(cls, rng: Generator, options: WorksheetOptions, convention: Convention, count: int) -> Sequence[Self]:
        """A draw that would be refused on loading is passed over: a batch may round a borderline value otherwise."""
        made, problems, refused = drawing(options), list[Self](), 0
        fields = {name: getattr(options, name) for name in options.model_fields_set}
        variants = made.sampler.variants(rng)
        while len(problems) < count:
            fields["values"] = made.literals(variant := next(variants))
            if options.parts:
                fields["parts"] = tuple(part.fixed(rng, convention) for part in options.parts)
            values = {name: value.copy()[()] for name, value in variant.items()}
            try:
                problems.append(cls(WorksheetGiven.model_construct(**fields), (made.compiled, values)))
                refused = 0
            except BadProblemError:
                if (refused := refused + 1) == _MOST_REFUSED_IN_A_ROW:
                    raise
        return problems

    @classmethod
    def possible_questions(cls, options: WorksheetOptions | WorksheetGiven) -> frozenset[str]:
        """Whatever the numbers, its solution shows the hidden equations, the formulas and the other parts' keys."""
        written = "\n".join(sorted("".join(each.split()) for each in options.equations)) or str(options.prompt)
        return frozenset({f"{cls.kind}:{sha256(written.encode()).hexdigest()[:16]}"})

    def common_questions(self) -> frozenset[str]:
        return self.possible_questions(self.given)

    @classmethod
    def starting_points(cls) -> Mapping[str, Mapping[str, Any]]:
        return gallery()

    @classmethod
    def example(cls, language: Language) -> dict[str, Any]:
        return WorksheetOptions.model_validate({}).model_dump(mode="json", exclude_unset=True)

    @cached_property
    def task(self) -> Task:
        return self.compiled.task

    def given_values(self) -> Mapping[str, Value]:
        return self._given_values

    def tolerances(self) -> Mapping[str, Tolerance]:
        found, least = self.compiled.tolerances(self.values, FLOATS), self.given.tolerance or 0
        return {name: tolerance.at_least(least) for name, tolerance in found.items()}

    def least_width(self, name: str, size: float) -> float:
        return float(max(LEAST_DERIVED, self.compiled.forgiven(name, size)))

    def is_count(self, name: str) -> bool:
        return bool(abs(self.values[name]) >= 1000 and self.values[name].is_integer())

    def ask(self) -> Sequence[Part]:
        steps, weights, words = self.task.sheet.steps, self.given.weights, self.task.notation.words

        def own(part: Part) -> Part:
            quantity = steps[part.id].quantity
            if quantity in self.compiled.hidden and quantity in words:
                part = replace(part, label=_IN_WORDS.format(words=words[quantity], symbol=part.label))
            return replace(part, weight=weight) if (weight := weights.get(part.id, weights.get(quantity))) else part

        return [*map(own, super().ask()), *(each.part for each in self._others.values())]

    def key(self) -> dict[str, str]:
        return super().key() | {name: each.key for name, each in self._others.items()}

    def read(self, part: Part, typed: str) -> Any:
        return self._others[part.id].read(typed) if part.id in self._others else super().read(part, typed)

    def echo(self, part: Part, value: Any) -> Markup | None:
        return self._others[part.id].echo(value) if part.id in self._others else super().echo(part, value)

    def mark(self, values: Mapping[str, Any]) -> Mapping[str, Mark]:
        steps = {name: value for name, value in values.items() if name not in self._others}
        others = {name: self._others[name].mark(value) for name, value in values.items() if name not in steps}
        return {**(super().mark(steps) if steps else {}), **others}

    def named_mistakes(self) -> dict[str, Mistake]:
        return super().named_mistakes() | {each.mistake.id: each.mistake for each in self.task.curated}

    def owner_of(self, part: Part) -> tuple[AnyProblem, Part]:
        other = self._others.get(part.id)
        return (other.problem, other.inner) if isinstance(other, Embedded) else (self, part)

    def gist(self, part: Part, value: Any) -> str | None:
        owner, inner = self.owner_of(part)
        return None if owner is self else owner.gist(inner, value)

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        embedded = ((name, each) for name, each in self._others.items() if isinstance(each, Embedded))
        others = {name: keys for name, each in embedded for keys in each.problem.numeric_keys().values()}
        return {**super().numeric_keys(mistakes=mistakes), **others}

    def samples(self) -> Samples:
        if self.task.asked:
            return super().samples()
        first = next(iter(self.parts))
        return Samples(right=[self.key()], wrong=[self.key() | {first: ""}], invalid=[{first: "(" * 30_000}])

    def printed(self) -> Mapping[str, Value]:
        sheet, hidden = self.task.sheet, self.compiled.hidden
        return {name: value for name, value in super().printed().items() if sheet.place(name).quantity not in hidden}

    def stated(self) -> Mapping[str, Value]:
        sheet, in_prompt = self.task.sheet, names_shown(" ".join(Text.of(self.given.prompt)))
        told = {name: self.values[name] for name, (quantity, _) in sheet.given.items() if {name, quantity} & in_prompt}
        return {**self.printed(), **told}

    @property
    def shows_equations(self) -> bool:
        return all(left.name not in self.compiled.hidden for left, _ in self.task.sheet.equations)

    def hint_steps(self) -> Mapping[str, Sequence[int]]:
        steps = super().hint_steps()
        return {name: steps[name] for name in _apart_from_formulas(self.compiled)} if self.compiled.derived else steps

    def explanation(self, language: Language) -> Markup:
        return self._text(self.given.explanation, language)

    def _text(self, wording: Wording, language: Language) -> Markup:
        return markdown(self._filled(Text.of(wording).render(language)))

    def statement(self, language: Language) -> Markup:
        notation, sheet, printed = self.task.notation, self.task.sheet, self.printed()
        html = self._text(self.given.prompt, language) + _equations(self.compiled, language)
        for title, names, write in ((_GIVEN, sheet.given, as_given), (_WORKED_OUT, sheet.steps, as_worked)):
            if pairs := [(named(notation, name), printed[name]) for name in names if name in printed]:
                html += heading(title, language) + listed(pairs, write)
        notes = [_GRADIENTS] * bool(self.compiled.derived or any(map(sheet.is_gradient, self.task.work)))
        notes += [ROUNDING] * any((self.values[step.id] % 1).any() for step in self.task.work)
        words = ("" if language == "zh" else " ").join(note.render(language) for note in notes)
        return html + Markup('<div class="mt-3">{}</div>').format(markdown(words))

    def solution(self, language: Language) -> Markup:
        others = Markup().join(each.solution(language) for each in self._others.values())
        return super().solution(language) + others + self.explanation(language)

    def public_data(self) -> dict[str, Any]:
        ids, printed, hidden = self.compiled.builder.given_ids, self.printed(), self.compiled.hidden
        equations = zip(self.given.equations, self.task.sheet.equations, strict=True)
        return {
            "steps": self.given.steps,
            "values": {key: value for key, value in self.given.values.items() if ids[key][0] in printed},
            "equations": [text for text, (left, _) in equations if left.name not in hidden],
            "ask": list(self.given.ask),
        }
