"""An instructor's own question whose answer is the shape of a vector, a matrix or a tensor."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated

from markupsafe import Markup
from pydantic import BeforeValidator, ConfigDict, Field

from problems.answers.typed import tidy
from problems.errors import UnreadableError
from problems.instructor_question import ANSWER, OwnProblem, OwnQuestion, Prompt, reading
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Mistake, Part
from problems.problem import Authored, Samples, Setting
from problems.text import Language, Text, Wording

MAX_SHAPE_LENGTH = 100

_EXAMPLE: Wording = {
    "en": r"$x$ has 3 entries and $h$ has 4. What is the shape of $W$ in $W \cdot [h, x]$?",
    "zh": r"$x$ 是 3 维向量，$h$ 是 4 维向量。$W \cdot [h, x]$ 中 $W$ 的形状是什么？",
}
_HELP = Text("Sizes, rows first, such as 3 × 4 or (3, 4).", "填写各维的大小，行数在前，例如 3 × 4 或 (3, 4)。")
_TRANSPOSED = Mistake(
    "shape-reversed",
    Text("Sizes in the wrong order", "各维的顺序不对"),
    Text("The sizes are right, but not their order.", "各维的大小都对，但顺序不对。"),
    telling=True,
)
_DRESS = re.compile(
    r"^.*(?:[=∈]|\\in\b)|torch\.size|\bshape\b|\\mathbb|r[\s})]*\^|[()\[\]{}]|\.\s*$|维|列", re.IGNORECASE
)
_BETWEEN = re.compile(r"\s*(?:\\times|[x*,;乘行]|by)\s*|\s+", re.IGNORECASE)

Sizes = tuple[int, ...]
Key = Annotated[
    str,
    Field(max_length=MAX_SHAPE_LENGTH),
    BeforeValidator(lambda given: " × ".join(map(str, given)) if isinstance(given, list | tuple) else given),
    Setting(Text("Answer", "答案"), _HELP),
]


def read_shape(typed: str) -> Sizes:
    sizes = _BETWEEN.split(_DRESS.sub(" ", tidy(typed, MAX_SHAPE_LENGTH).text).strip(" ,"))
    if not all(size.isascii() and size.isdecimal() for size in sizes):
        raise UnreadableError(_HELP, 0)
    return tuple(map(int, sizes))


def _as_column(sizes: Sizes) -> Sizes:
    """A vector of n is an n × 1 matrix."""
    return (*sizes, 1) if len(sizes) == 1 else sizes


class ShapeGiven(OwnQuestion):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: Key


class ShapeOptions(ShapeGiven, Authored):
    needed_with_prompt = ("key",)

    prompt: Prompt = Field(default=_EXAMPLE)
    key: Key = "4 × 7"


class Shape(OwnProblem[ShapeGiven, ShapeOptions]):
    kind = "shape"
    title = Text("Your own question: a shape", "自编题：形状")
    summary = Text("The answer is the sizes of a vector, matrix or tensor.", "答案是向量、矩阵或张量各维的大小。")
    given_model = ShapeGiven
    options_model = ShapeOptions
    mistakes = (_TRANSPOSED,)
    correctable = ("key",)

    def __init__(self, given: ShapeGiven) -> None:
        super().__init__(given)
        with reading("key"):
            self._sizes = read_shape(given.key)

    def ask(self) -> Sequence[Part]:
        return [Part("answer", "word", ANSWER, ANSWER, help=_HELP)]

    def solution(self, language: Language) -> Markup:
        return self.explained(language, self.key()["answer"])

    def key(self) -> dict[str, str]:
        return {"answer": " × ".join(map(str, self._sizes))}

    def read(self, part: Part, typed: str) -> Sizes:
        return read_shape(typed)

    def echo(self, part: Part, value: Sizes) -> Markup:
        return Markup(" × ").join(map(str, value))

    def gist(self, part: Part, value: Sizes) -> str:
        return str(_as_column(value))

    def mark(self, values: Mapping[str, Sizes]) -> Mapping[str, Mark]:
        answer, key = _as_column(values["answer"]), _as_column(self._sizes)
        if answer == key:
            return {"answer": CORRECT}
        return {"answer": Mark.mistaken(_TRANSPOSED) if sorted(answer) == sorted(key) else WRONG}

    def samples(self) -> Samples:
        wrong = " x ".join(str(size + 1) for size in self._sizes)
        return Samples([{"answer": str(self._sizes)}], [{"answer": wrong}], [{"answer": "n by m"}])
