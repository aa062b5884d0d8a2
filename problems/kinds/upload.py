"""Work on paper, such as a proof or a drawing, that a person marks from photographs of it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from markupsafe import Markup
from pydantic import AfterValidator, Field

from problems.answers.typed import TOO_LONG
from problems.errors import UnreadableError
from problems.instructor_question import OwnProblem, OwnQuestion, Prompt
from problems.marks import Mark, Verdict
from problems.parts import Part
from problems.problem import Authored, Samples, Setting
from problems.text import Language, Text, Wording
from problems.typeset import markdown
from problems.written.points import MOST_POINTS, BarePoint, distinct
from problems.written.prose import LONGEST_ANSWER

_YOUR_WORK = Text("Your work", "你的作答")
_POINTS = Text("Full marks need these points:", "满分的作答包含以下要点：")
_PROMPT: Wording = {
    "en": "Draw one step of an LSTM cell, and mark the path along which the gradient reaches $c_{t-1}$.",
    "zh": "画出 LSTM 单元的一个时间步，并标出梯度传到 $c_{t-1}$ 的路径。",
}
_EXAMPLE_POINTS = [
    BarePoint(id="gates", label={"en": "Each gate acts on the right signal", "zh": "每个门都作用在正确的信号上"}),
    BarePoint(id="path", label={"en": "The path passes only the forget gate", "zh": "路径只经过遗忘门"}),
]

Points = Annotated[
    list[BarePoint],
    Field(min_length=1, max_length=MOST_POINTS),
    AfterValidator(distinct),
    Setting(Text("Rubric points", "评分要点"), Text("Each is worth the same.", "各要点分值相同。")),
]


class Given(OwnQuestion):
    points: Points


class Options(Given, Authored):
    needed_with_prompt = ("points",)

    prompt: Prompt = Field(default=_PROMPT)
    points: Points = Field(default=_EXAMPLE_POINTS)


class Upload(OwnProblem[Given, Options]):
    """The answer only says where the work is kept, so every point is left to a person."""

    kind = "upload"
    title = Text("Your own question: a photo or PDF", "自编题：上传照片或 PDF")
    summary = Text(
        "A proof or a drawing, photographed by the student. Staff mark each one by your rubric.",
        "学生拍照上传证明或图示，由教学人员按评分要点逐份评阅。",
    )
    given_model = Given
    options_model = Options
    correctable = ("points",)

    def ask(self) -> Sequence[Part]:
        rubric = tuple(point.shown() for point in self.given.points)
        return [Part("answer", "file", _YOUR_WORK, _YOUR_WORK, rubric=rubric)]

    def solution(self, language: Language) -> Markup:
        labels = (point.label.render(language) for point in self.parts["answer"].rubric)
        points = Markup().join(map(Markup("<li>{}</li>").format, labels))
        explanation = markdown(Text.of(self.given.explanation).render(language))
        return Markup("{}<p>{}</p><ul>{}</ul>").format(explanation, _POINTS.render(language), points)

    def key(self) -> dict[str, str]:
        """A course takes only pages for this part, so this earns a student nothing."""
        return {"answer": "; ".join(point.label.en for point in self.parts["answer"].rubric)}

    def read(self, part: Part, typed: str) -> str:
        if len(typed) > LONGEST_ANSWER and typed != self.key()[part.id]:
            raise UnreadableError(TOO_LONG.format(limit=LONGEST_ANSWER))
        return typed

    def mark(self, values: Mapping[str, Any]) -> Mapping[str, Mark]:
        is_key = values["answer"] == self.key()["answer"]
        return {"answer": Mark.from_points({point.id: Verdict(is_key, sure=is_key) for point in self.given.points})}

    def samples(self) -> Samples:
        return Samples(
            right=[self.key()], wrong=[{"answer": "page.jpeg"}], invalid=[{"answer": "x" * (LONGEST_ANSWER + 1)}]
        )
