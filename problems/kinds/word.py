"""An instructor's own question whose answer is a word or a short phrase."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated

from markupsafe import Markup
from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints
from rapidfuzz.distance import OSA

from problems.errors import UnreadableError
from problems.instructor_question import ANSWER, OwnProblem, OwnQuestion, Prompt
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Part
from problems.problem import Authored, Samples, Setting
from problems.text import Language, Text, Wording

MAX_WORD_LENGTH = 100
_LONG_ENOUGH_FOR_A_TYPO = 8

_EXAMPLE: Wording = {"en": "Which gate scales the old cell state?", "zh": "哪个门与旧的细胞状态相乘？"}
_HELP = Text("A word or a short phrase.", "填写一个词或短语。")
_TOO_LONG = Text(
    f"Give a word or a phrase of at most {MAX_WORD_LENGTH} characters.",
    f"请填写不超过 {MAX_WORD_LENGTH} 个字符的词或短语。",
)
_AROUND = "\"'“”‘’「」《》.,;:!?。、"


def _listed(given: object) -> object:
    """Words in either language are accepted from everybody."""
    entries = given if isinstance(given, list | tuple) else [given]
    return [word for each in entries for word in (each.values() if isinstance(each, dict) else [each])]


Accepted = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_WORD_LENGTH)]],
    Field(min_length=1, max_length=30),
    BeforeValidator(_listed),
    Setting(
        Text("Accepted answers", "可接受的答案"),
        Text(
            "The first is shown as the key. Case, spaces and one typo in a long word do not count.",
            "第一个作为标准答案显示。不区分大小写和空格，较长的英文单词允许错一个字母。",
        ),
        multiline=True,
    ),
]


def _plain(text: str) -> str:
    """A hyphen between letters goes, but not a minus sign."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").strip()
    words = re.sub(r"^(?:the|an?) (?=\w)", "", folded.rstrip(_AROUND).lstrip(_AROUND[:10]) or folded)
    return re.sub(r"\s+|(?<=[a-z])[-_](?=[a-z])", "", words)


class WordGiven(OwnQuestion):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: Accepted


class WordOptions(WordGiven, Authored):
    needed_with_prompt = ("key",)

    prompt: Prompt = Field(default=_EXAMPLE)
    key: Accepted = Field(default=["forget gate", "遗忘门", "forget", "忘记门"])


class Word(OwnProblem[WordGiven, WordOptions]):
    kind = "word"
    title = Text("Your own question: a word", "自编题：填空")
    summary = Text("You write the question and the words that you accept.", "由你给出题干和可接受的答案。")
    given_model = WordGiven
    options_model = WordOptions
    correctable = ("key",)

    def ask(self) -> Sequence[Part]:
        return [Part("answer", "word", ANSWER, ANSWER, help=_HELP)]

    def solution(self, language: Language) -> Markup:
        in_language = (word for word in self.given.key if word.isascii() == (language == "en"))
        return self.explained(language, next(in_language, self.given.key[0]))

    def key(self) -> dict[str, str]:
        return {"answer": self.given.key[0]}

    def read(self, part: Part, typed: str) -> str:
        if len(typed.strip()) > MAX_WORD_LENGTH:
            raise UnreadableError(_TOO_LONG, MAX_WORD_LENGTH)
        return _plain(typed)

    def mark(self, values: Mapping[str, str]) -> Mapping[str, Mark]:
        def accepts(key: str) -> bool:
            long = len(key) >= _LONG_ENOUGH_FOR_A_TYPO and key.isascii() and key.isalpha()
            return OSA.distance(values["answer"], key) <= long

        return {"answer": CORRECT if any(accepts(_plain(key)) for key in self.given.key) else WRONG}

    def gist(self, part: Part, value: str) -> str:
        return value

    def samples(self) -> Samples:
        key = self.key()["answer"]
        return Samples([{"answer": f" {key.upper()} "}], [{"answer": f"not {key}"[:99]}], [{"answer": "word " * 30}])
