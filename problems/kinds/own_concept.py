"""An instructor's own question, marked in sentences against the instructor's rubric."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, StringConstraints, field_validator

from problems.convention import Convention
from problems.errors import BadProblemError
from problems.kinds._prose import LONGEST_ANSWER, ProseProblem
from problems.marks import Verdict
from problems.parts import RubricPoint
from problems.problem import Authored, Model, Setting
from problems.text import Language, Text
from problems.typeset import markdown

_NO_HINT = Text("Something that the question asks for is missing.", "题目所问的内容还有遗漏。")
_SAME_ID = Text("Two points have the short name “{id}”.", "有两个要点的简称都是“{id}”。")
_BOTH = Text(
    "The point “{id}” both accepts and rejects “{phrasing}”.", "要点“{id}”把“{phrasing}”同时列为可得分和不得分的说法。"
)

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Lines = Annotated[list[Line], Field(max_length=50)]


class Point(Model):
    id: Annotated[
        str,
        Field(min_length=1, max_length=40, pattern=r"^[\w-]*$"),
        Setting(
            Text("Short name", "简称"),
            Text(
                "Letters, digits and hyphens. Rulings are kept under it.",
                "由文字、数字和连字符组成，人工评定按它保存。",
            ),
        ),
    ]
    label: Annotated[
        Line,
        Setting(Text("The point", "要点"), Text("Students see it with the solution.", "随参考答案一起向学生展示。")),
    ]
    hint: Annotated[
        str,
        Field(max_length=300),
        Setting(
            Text("Hint", "提示"),
            Text(
                "Shown when the point is missing, so it should not state it.", "缺少该要点时显示，请不要直接写出要点。"
            ),
        ),
    ] = ""
    accepted: Annotated[
        Lines,
        Setting(
            Text("Accepted phrasings", "可得分的说法"),
            Text("Short claims that earn the point, one a line.", "能得到该要点的简短表述，每行一条。"),
            multiline=True,
        ),
    ] = Field(default_factory=list)
    rejected: Annotated[
        Lines,
        Setting(
            Text("Rejected phrasings", "不得分的说法"),
            Text("Near misses that do not earn it, one a line.", "看似相近但不得分的表述，每行一条。"),
            multiline=True,
        ),
    ] = Field(default_factory=list)


_EXAMPLE = Point(
    id="range",
    label="A sigmoid's value lies between 0 and 1",
    hint="What values can a gate take?",
    accepted=["between 0 and 1", "from 0 to 1", "在0和1之间", "0到1之间"],
    rejected=["between -1 and 1", "-1到1之间"],
)
_ON_THE_EXAMPLE = re.compile(r"sigmoid|σ|(?<![\d.])0\D{1,6}1(?![\d])")
_LEFT_OVER = Text(
    "These phrasings are the example's, and would earn this point. Replace or delete them.",
    "这些说法来自示例，留着会被判为答到本要点。请替换或删除。",
)
_CHINESE_EXAMPLE = {
    "prompt": "门为什么要用 sigmoid 函数？",
    "model_answer": "它的值在0和1之间，所以可以表示信号通过的比例。",
    "points": [_EXAMPLE.model_dump() | {"label": "sigmoid 的值在0和1之间", "hint": "门可以取哪些值？"}],
}

Prompt = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000),
    Setting(
        Text("Question", "题干"),
        Text(
            "Markdown, with formulas between $ signs. Ask for every point.",
            "支持 Markdown，公式写在两个 $ 之间。请问到每个要点。",
        ),
        multiline=True,
    ),
]
ModelAnswer = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_ANSWER),
    Setting(
        Text("Model answer", "参考答案"), Text("It always earns full marks.", "照此作答总能得满分。"), multiline=True
    ),
]
Points = Annotated[
    list[Point],
    Field(min_length=1, max_length=12),
    Setting(Text("Rubric points", "评分要点"), Text("Each is worth the same.", "各要点分值相同。")),
]


class Given(Model):
    prompt: Prompt
    model_answer: ModelAnswer
    points: Points

    @field_validator("points")
    @classmethod
    def _distinct(cls, points: list[Point]) -> list[Point]:
        names = [point.id for point in points]
        for point in points:
            if names.count(point.id) > 1:
                raise BadProblemError("", _SAME_ID.format(id=point.id))
            if both := set(point.accepted) & set(point.rejected):
                raise BadProblemError("", _BOTH.format(id=point.id, phrasing=min(both)))
        return points


class Options(Given, Authored):
    needed_with_prompt = ("model_answer", "points")

    prompt: Prompt = "Why does a gate use the sigmoid function?"
    model_answer: ModelAnswer = "Its value lies between 0 and 1, so it can act as the share of a signal that passes."
    points: Points = Field(default=[_EXAMPLE])


class OwnConcept(ProseProblem[Given, Options]):
    kind = "own-concept"
    title = Text("Your own question: a written answer", "自编题：简答")
    summary = Text(
        "Your prompt and rubric. Known phrasings are marked at once; the rest goes to review.",
        "自定题目和评分要点。已知的说法立即评分，其余交人工复核。",
    )
    topic = "own"
    given_model = Given
    options_model = Options
    correctable = ("points",)

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        return [cls(Given.model_validate(options.model_dump()))] * count

    @classmethod
    def check_for_oversights(cls, options: Options) -> None:
        """The example's phrasings, forgotten in the form, would earn the points of another question."""
        for index, point in enumerate(options.points):
            wording = f"{options.prompt} {options.model_answer} {point.label}".casefold()
            if set(_EXAMPLE.accepted) <= set(point.accepted) and not _ON_THE_EXAMPLE.search(wording):
                raise BadProblemError(f"points.{index}.accepted", _LEFT_OVER)

    @classmethod
    def example(cls, language: Language) -> dict[str, Any]:
        return _CHINESE_EXAMPLE if language == "zh" else {}

    def statement(self, language: Language) -> Markup:
        return markdown(self.given.prompt)

    def rubric(self) -> tuple[RubricPoint, ...]:
        return tuple(
            RubricPoint(point.id, Text.same(point.label), Text.same(point.hint) if point.hint else _NO_HINT)
            for point in self.given.points
        )

    def model_answer(self) -> Text:
        return Text.same(self.given.model_answer)

    def judge(self, typed: str) -> Mapping[str, Verdict]:
        from problems.concepts.phrasings import Phrasings, phrasing_judge

        points = tuple(Phrasings(p.id, p.label, tuple(p.accepted), tuple(p.rejected)) for p in self.given.points)
        return phrasing_judge(self.given.prompt, self.given.model_answer, points).judge(typed)
