"""An instructor's own single or multiple choice question."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import ConfigDict, Field, StringConstraints, model_validator

from problems.answers.choices import MAX_CHOICES, lettered
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.kinds._chance import shuffled
from problems.kinds._own import ANSWER, OwnQuestion, Prompt
from problems.kinds._picking import TICK_ALL, Picking
from problems.parts import Part
from problems.problem import Authored, Setting
from problems.text import Language, Text
from problems.typeset import markdown

Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Right = Annotated[
    list[Option],
    Field(min_length=1, max_length=MAX_CHOICES),
    Setting(
        Text("Right options", "正确选项"),
        Text(
            "To correct the key later, move an option between the two lists without rewording it.",
            "日后如需更正答案，请在两个列表之间移动选项，不要改动其文字。",
        ),
    ),
]
Wrong = Annotated[list[Option], Field(max_length=MAX_CHOICES), Setting(Text("Wrong options", "错误选项"))]

_HOW_MANY = Text(f"A question needs from 2 to {MAX_CHOICES} options.", f"每道题须有 2 至 {MAX_CHOICES} 个选项。")
_TWICE = Text("The option “{option}” is listed twice.", "选项“{option}”重复出现。")
_NOT_AS_SHOWN = Text(
    "The right and wrong options together must be exactly those that were shown.",
    "正确选项与错误选项合起来，必须恰好是学生看到的那些选项。",
)


class Question(OwnQuestion):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    right: Right
    wrong: Wrong

    @model_validator(mode="after")
    def _distinct_options(self) -> Self:
        options = self.right + self.wrong
        if not 2 <= len(options) <= MAX_CHOICES:
            raise BadProblemError("wrong", _HOW_MANY)
        for place, option in enumerate(options):
            if option in options[:place]:
                field = "right" if place < len(self.right) else "wrong"
                raise BadProblemError(field, _TWICE.format(option=option[:40]))
        return self


class Options(Question, Authored):
    needed_with_prompt = ("right", "wrong")

    prompt: Prompt = r"$\sigma(0) = {?}$"
    right: Right = Field(default=["0.5"])
    wrong: Wrong = Field(default=["0", "0.25", "1"])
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


class Given(Question):
    shown: Annotated[list[Option], Field(max_length=MAX_CHOICES)]
    """The options in this student's order, which a correction of `right` and `wrong` leaves alone."""
    multiple: bool = False

    @model_validator(mode="after")
    def _same_options(self) -> Self:
        if sorted(self.shown) != sorted(self.right + self.wrong):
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
        texts = options.right + options.wrong
        multiple = options.pick == "all" or (options.pick == "auto" and len(options.right) > 1)
        question = options.model_dump(exclude={"pick"})
        return [
            cls(Given(**question, shown=[texts[place] for place in shuffled(rng, len(texts))], multiple=multiple))
            for _ in range(count)
        ]

    def ask(self) -> Sequence[Part]:
        choices = lettered(map(Text.same, self.given.shown))
        if self.given.multiple:
            return [Part("answer", "choices", ANSWER, ANSWER, help=TICK_ALL, choices=choices)]
        return [Part("answer", "choice", ANSWER, ANSWER, choices=choices)]

    def right(self, part: Part) -> Sequence[int]:
        return [place for place, option in enumerate(self.given.shown) if option in self.given.right]

    def statement(self, language: Language) -> Markup:
        return markdown(self.given.prompt)

    def solution(self, language: Language) -> Markup:
        return self.right_options(self.parts["answer"], language) + markdown(self.given.explanation)
