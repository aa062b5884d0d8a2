"""What the kinds that hold an instructor's own key have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Self, TypeVar

from markupsafe import Markup
from numpy.random import Generator

from problems.convention import Convention
from problems.errors import BadProblemError, UnreadableError
from problems.problem import Model, Problem, Setting
from problems.text import Language, Text, Worded, Wording
from problems.typeset import markdown

_MARKDOWN = Text("Markdown, with formulas between $ signs.", "支持 Markdown，公式写在两个 $ 之间。")
Prompt = Annotated[Wording, Setting(Text("Question", "题干"), _MARKDOWN, multiline=True)]
Explanation = Annotated[
    Wording,
    Setting(Text("Explanation, shown with the solution", "解析（随答案一起显示）"), _MARKDOWN, multiline=True),
]
Title = Annotated[Wording, Worded(max_length=200), Setting(Text("Title", "标题"))]
ANSWER = Text("Answer", "答案")
_THE_KEY = Text("The answer is @key.", "答案是 @key。")


class OwnQuestion(Model):
    title: Title = ""
    prompt: Prompt = ""
    explanation: Explanation = ""


GivenT = TypeVar("GivenT", bound=OwnQuestion)
OptionsT = TypeVar("OptionsT", bound=OwnQuestion)


class OwnProblem(Problem[GivenT, OptionsT]):
    """The options are the question, so every variant is the same."""

    topic = "own"

    @classmethod
    def draw(cls, rng: Generator, options: OptionsT, convention: Convention, count: int) -> Sequence[Self]:
        given = options.model_dump(exclude=None if options.title else {"title"})
        return [cls(cls.given_model.model_validate(given))] * count

    def statement(self, language: Language) -> Markup:
        return markdown(Text.of(self.given.prompt).render(language))

    def explained(self, language: Language, key: str) -> Markup:
        explanation = Text.of(self.given.explanation).render(language)
        return markdown(_THE_KEY.render(language), key=key) + markdown(explanation)


@contextmanager
def reading(field: str) -> Iterator[None]:
    """Text of the instructor's that cannot be read is a fault of the problem, not of an answer."""
    try:
        yield
    except UnreadableError as error:
        raise BadProblemError(field, error.cause) from None
