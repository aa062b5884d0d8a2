"""An instructor's own single or multiple choice question."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from problems.answers.choices import MAX_CHOICES, lettered
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.instructor_question import ANSWER, OwnQuestion, Prompt
from problems.marks import Mark
from problems.parts import Part
from problems.picking import TICK_ALL, Picking
from problems.problem import Authored, Model, Setting
from problems.randomness import shuffled
from problems.text import LANGUAGES, Language, Text, Worded, Wording
from problems.typeset import markdown


class Option(Model):
    """Written, and dumped, as its text alone unless it has more."""

    text: Annotated[Wording, Worded(max_length=1000, required=True, is_answer=True), Setting(Text("Option", "选项"))]
    position: Annotated[
        int | None,
        Field(ge=1, le=MAX_CHOICES),
        Setting(
            Text("Fixed position", "固定位置"),
            Text("1 is the first. Leave it empty for any.", "1 表示第一个；留空则不固定。"),
        ),
    ] = None
    explanation: Annotated[Wording, Worded(max_length=1000), Setting(Text("Why", "说明"))] = ""

    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> Any:
        return dump(self) if self.position or self.explanation else self.text


def _spelt_out(entry: object) -> object:
    has_fields = isinstance(entry, Option) or (isinstance(entry, dict) and entry.keys() - set(LANGUAGES))
    return entry if has_fields else {"text": entry}


Entry = Annotated[Option, BeforeValidator(_spelt_out, json_schema_input_type=Option | Wording)]
Right = Annotated[
    list[Entry],
    Field(min_length=1, max_length=MAX_CHOICES),
    Setting(
        Text("Right options", "正确选项"),
        Text(
            "To correct the key later, move an option between the two lists without rewording it.",
            "日后如需更正答案，请在两个列表之间移动选项，不要改动其文字。",
        ),
    ),
]
Wrong = Annotated[list[Entry], Field(max_length=MAX_CHOICES), Setting(Text("Wrong options", "错误选项"))]

_HOW_MANY = Text(f"A question needs from 2 to {MAX_CHOICES} options.", f"每道题须有 2 至 {MAX_CHOICES} 个选项。")
_TWICE = Text("The option “{option}” is listed twice.", "选项“{option}”重复出现。")
_SAME_POSITION = Text("Two options have the position {position}.", "有两个选项的位置都是 {position}。")
_NO_SUCH_POSITION = Text("There are only {count} options.", "一共只有 {count} 个选项。")
_RIGHT_COMES_FIRST = Text(
    "The options keep their order, so give each right one its position.", "选项不打乱顺序时，请为每个正确选项指定位置。"
)
_NOT_AS_SHOWN = Text(
    "The right and wrong options together must be exactly those that were shown.",
    "正确选项与错误选项合起来，必须恰好是学生看到的那些选项。",
)


class ChoiceQuestion(OwnQuestion):
    right: Right
    wrong: Wrong

    def located_options(self) -> list[tuple[str, Option]]:
        return [
            (f"{name}.{index}", each) for name in ("right", "wrong") for index, each in enumerate(getattr(self, name))
        ]

    @model_validator(mode="after")
    def _distinct_options(self) -> Self:
        if not 2 <= len(self.right + self.wrong) <= MAX_CHOICES:
            raise BadProblemError("wrong", _HOW_MANY)
        for language in LANGUAGES:
            seen = set()
            for field, option in self.located_options():
                if (words := Text.of(option.text).render(language)) in seen:
                    raise BadProblemError(field.partition(".")[0], _TWICE.format(option=words[:40]))
                seen.add(words)
        return self


class Options(ChoiceQuestion, Authored):
    needed_with_prompt = ("right", "wrong")

    prompt: Prompt = r"$\sigma(0) = {?}$"
    right: Right = Field(default=[Option(text="0.5")])
    wrong: Wrong = Field(default=[Option(text="0"), Option(text="0.25"), Option(text="1")])
    shuffle: Annotated[
        bool,
        Setting(
            Text("Shuffle the options for each student", "为每位学生打乱选项顺序"),
            Text(
                "Otherwise the right options take their positions, and the wrong ones fill the rest as listed.",
                "否则正确选项按指定的位置排列，错误选项按所列顺序填入其余位置。",
            ),
        ),
    ] = True
    pick: Annotated[
        Literal["auto", "one", "all"],
        Setting(
            Text("Students pick", "作答方式"),
            choices={
                "auto": Text("One option, or several if several are right", "单选；有多个正确选项时为不定项选择"),
                "one": Text("One option; any right one earns the mark", "单选；选中任一正确选项即得分"),
                "all": Text("All that apply", "不定项选择"),
            },
        ),
    ] = "auto"

    @model_validator(mode="after")
    def _positions_fit(self) -> Self:
        options, taken = self.located_options(), set()
        for field, option in options:
            if option.position is None:
                if not self.shuffle and option in self.right:
                    raise BadProblemError(f"{field}.position", _RIGHT_COMES_FIRST)
            elif option.position > len(options):
                raise BadProblemError(f"{field}.position", _NO_SUCH_POSITION.format(count=len(options)))
            elif option.position in taken:
                raise BadProblemError(f"{field}.position", _SAME_POSITION.format(position=option.position))
            taken.add(option.position)
        return self

    def in_order(self, rng: Generator) -> list[Wording]:
        options = self.right + self.wrong
        free = [option.text for option in options if option.position is None]
        order = [free[index] for index in shuffled(rng, len(free))] if self.shuffle else free
        for position, text in sorted((option.position, option.text) for option in options if option.position):
            order.insert(position - 1, text)
        return order


class Given(ChoiceQuestion):
    shown: Annotated[list[Annotated[Wording, Worded(max_length=1000, required=True)]], Field(max_length=MAX_CHOICES)]
    """The options in this student's order, which a correction of `right` and `wrong` leaves alone."""
    multiple: bool = False

    @model_validator(mode="after")
    def _same_options(self) -> Self:
        if sorted(map(Text.of, self.shown)) != sorted(Text.of(option.text) for option in self.right + self.wrong):
            raise BadProblemError("right", _NOT_AS_SHOWN)
        return self


class OwnChoice(Picking[Given, Options]):
    kind = "choice"
    title = Text("Your own question: a choice", "自编题：选择")
    summary = Text(
        "A single or multiple choice question that you write, shuffled for each student.",
        "自己编写的单选题或不定项选择题，每位学生的选项顺序不同。",
    )
    topic = "own"
    given_model = Given
    options_model = Options
    correctable = ("right", "wrong", "explanation")

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        multiple = options.pick == "all" or (options.pick == "auto" and len(options.right) > 1)
        question = options.model_dump(exclude={"pick", "shuffle"})
        return [cls(Given(**question, shown=options.in_order(rng), multiple=multiple)) for _ in range(count)]

    def ask(self) -> Sequence[Part]:
        choices = lettered(map(Text.of, self.given.shown))
        if self.given.multiple:
            return [Part("answer", "choices", ANSWER, ANSWER, help=TICK_ALL, choices=choices)]
        return [Part("answer", "choice", ANSWER, ANSWER, choices=choices)]

    def _as_shown(self) -> list[Option]:
        by_text = {Text.of(option.text): option for option in self.given.right + self.given.wrong}
        return [by_text[Text.of(text)] for text in self.given.shown]

    def right(self, part: Part) -> Sequence[int]:
        return [place for place, option in enumerate(self._as_shown()) if option in self.given.right]

    def mark_part(self, part: Part, picked: frozenset[int]) -> Mark:
        mark, options = super().mark_part(part, picked), self._as_shown()
        mistaken = (options[place] for place in sorted(picked.difference(self.right(part))))
        if reasons := [Text.of(option.explanation) for option in mistaken if option.explanation]:
            # Among a few options, any hint about the wrong one chosen points at the key.
            return replace(mark, feedback=Text(*map(" ".join, zip(*reasons, strict=True))), telling=True)
        return mark

    def statement(self, language: Language) -> Markup:
        return markdown(Text.of(self.given.prompt).render(language))

    def solution(self, language: Language) -> Markup:
        part = self.parts["answer"]
        reasons = (
            markdown(f"**{choice.id.upper()}.** {Text.of(option.explanation).render(language)}")
            for choice, option in zip(part.choices, self._as_shown(), strict=True)
            if option.explanation
        )
        explanation = markdown(Text.of(self.given.explanation).render(language))
        return self.right_options(part, language) + explanation + Markup().join(reasons)
