"""The base of every kind of problem. An instance is one fixed variant."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from markupsafe import Markup
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, model_validator

from problems.convention import Convention
from problems.errors import REQUIRED, BadProblemError, UnreadableError
from problems.marks import BLANK, Mark, Result
from problems.parts import Hint, Mistake, NumericKey, Part
from problems.text import Language, Text, Wording

Topic = Literal["forward", "gradients", "design", "concepts", "own"]

_NO_SUCH_PART = Text("This problem has no such part. It has {parts}.", "本题没有这个小题。现有的小题是 {parts}。")
UNMARKED = Mark(
    "review",
    0,
    feedback=Text(
        "This answer could not be marked automatically. The course staff will mark it.",
        "这个答案无法自动评分，将由教师或助教评阅。",
    ),
)
"""The mark of a part whose reader or marker failed. Unlike an unsure written answer, it has no rubric points."""

_log = logging.getLogger(__name__)


class Model(BaseModel):
    """The base of options and givens: strict about unknown fields, and free of NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Authored(Model):
    """Options whose defaults are an example question. With a `prompt` of its own, no key comes from the example."""

    needed_with_prompt: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _no_borrowed_key(cls, data: object) -> object:
        if isinstance(data, Mapping) and "prompt" in data:
            for name in cls.needed_with_prompt:
                if name not in data:
                    raise BadProblemError(name, REQUIRED)
        return data


@dataclass(frozen=True, slots=True)
class Setting:
    """How forms show a field of a kind's options: `Annotated[int, Setting(label)]`."""

    label: Text
    help: Text | None = None
    choices: Mapping[Any, Text] | None = None
    """A label for each value of a `Literal` field."""
    multiline: bool = False


class BuiltInOptions(Model):
    """What an instructor may fix in any of our own kinds. `generate` applies both."""

    given: Annotated[
        dict[str, Any] | None,
        Setting(
            Text("Your own numbers", "自定数值"),
            Text(
                "Every student then gets these numbers. To begin, press “Edit these numbers” in the preview.",
                "填写后，所有学生都得到这组数值。可以先在预览中点击“修改这些数值”。",
            ),
        ),
    ] = None
    convention: Annotated[
        Convention | None,
        Setting(
            Text("Notation for this question", "本题的记号约定"),
            Text(
                "Copy any of the lines below, and keep one value in each. What you leave out is as in the course.",
                "可以照抄下面的任意几行，每行只保留一个取值。未填写的项沿用课程的约定。",
            ),
        ),
    ] = None


@dataclass(frozen=True, slots=True)
class Samples:
    """Sheets that must earn full marks, lose marks, and be refused as unreadable."""

    right: Sequence[Mapping[str, str]]
    wrong: Sequence[Mapping[str, str]]
    invalid: Sequence[Mapping[str, str]]


GivenT = TypeVar("GivenT", bound=BaseModel)
OptionsT = TypeVar("OptionsT", bound=BaseModel)


class Problem(ABC, Generic[GivenT, OptionsT]):
    kind: ClassVar[str]
    title: ClassVar[Text]
    summary: ClassVar[Text]
    topic: ClassVar[Topic]
    given_model: type[GivenT]
    options_model: type[OptionsT]
    """Every field has a default, so that `{}` draws a variant, and a `Setting`."""
    mistakes: ClassVar[tuple[Mistake, ...]] = ()
    correctable: ClassVar[tuple[str, ...]] = ()
    """Fields of both `given` and the options that change the marking but not what is asked."""

    def __init__(self, given: GivenT) -> None:
        self.given = given

    @classmethod
    @abstractmethod
    def draw(cls, rng: Generator, options: OptionsT, convention: Convention, count: int) -> Sequence[Self]:
        """Random variants, each holding all that it needs, the convention too, in its `given`."""

    @abstractmethod
    def ask(self) -> Sequence[Part]: ...

    @abstractmethod
    def statement(self, language: Language) -> Markup: ...

    @abstractmethod
    def solution(self, language: Language) -> Markup: ...

    @abstractmethod
    def key(self) -> dict[str, str]:
        """For each part, text that earns full credit."""

    @abstractmethod
    def read(self, part: Part, typed: str) -> Any:
        """The value of text that is not blank. Raises `UnreadableError`."""

    @abstractmethod
    def mark(self, values: Mapping[str, Any]) -> Mapping[str, Mark]:
        """A mark for each part in `values`, which holds the readable answers only."""

    @abstractmethod
    def samples(self) -> Samples: ...

    def echo(self, part: Part, value: Any) -> Markup | None:
        """A value from `read`, typeset, so that a student sees how it was understood."""
        return None

    def displayed(self, typed: str) -> str:
        """An answer as people read it. That of a program is its source, and not the outputs that were marked."""
        return typed

    def gist(self, part: Part, value: Any) -> str | None:
        """A value from `read` as text that is equal for equal answers, however spelt and however options are shuffled.

        None where students' answers cannot be compared, as each has a key of their own.
        """
        return None

    def figure(self, language: Language, answers: Mapping[str, str]) -> Markup | None:
        """An SVG diagram with no key in it. Elements with `data-part` take that part's status on the page."""
        return None

    def hint_steps(self) -> Mapping[str, Sequence[int]]:
        """For each part that has hints, which: 1 is its equation, 2 has numbers put in, and 3 is its value."""
        return {}

    def hint(self, part: str, step: int, answers: Mapping[str, str], language: Language, *, in_full: bool) -> Hint:
        """One of `hint_steps`, from the student's own answers. `in_full`, a value comes with those on the way to it."""
        raise KeyError(part)

    def explanation(self, language: Language) -> Markup:
        """What its author wrote for those who go wrong. It is part of the solution."""
        return Markup()

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        """For each part that a plain tolerance can mark, its numbers in order. Finding `mistakes` is slow."""
        return {}

    def public_data(self) -> dict[str, Any] | None:
        """What the statement prints, as JSON for programs. It must hold nothing of the key."""
        return None

    def common_questions(self) -> frozenset[str]:
        """Ids of what this variant asks whose key is the same for every student."""
        return frozenset()

    @classmethod
    def possible_questions(cls, options: OptionsT) -> frozenset[str]:
        """Every id that `common_questions` can give under `options`. Practice withholds those that an open set asks."""
        return frozenset()

    @classmethod
    def check_for_oversights(cls, options: OptionsT) -> None:
        """Refuse, as a question is written, options that are valid but can hardly be meant. Drawing never asks."""

    @classmethod
    def example(cls, language: Language) -> dict[str, Any]:
        """Options for a new question's form to start from, where the defaults are not in this language."""
        return {}

    @classmethod
    def starting_points(cls) -> Mapping[str, Mapping[str, Any]]:
        """Ready options that an instructor may open and change, each with a `title` and a `prompt`."""
        return {}

    def named_mistakes(self) -> dict[str, Mistake]:
        """By id: the kind's mistakes, and any that this problem's author wrote."""
        return {mistake.id: mistake for mistake in self.mistakes}

    def owner_of(self, part: Part) -> "tuple[AnyProblem, Part]":
        """The problem that asks this part, and the part as it does: another one, where this problem mixes kinds."""
        return self, part

    @property
    def heading(self) -> Text:
        """What a student sees above the problem."""
        return self.heading_under(getattr(self.given, "title", ""))

    @classmethod
    def heading_under(cls, title: Wording = "") -> Text:
        """`title` is the question's own, if it has one. The title of an "own" kind speaks to its author."""
        if title:
            return Text.of(title)
        return Text("Question", "题目") if cls.topic == "own" else cls.title

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {part.id: part for part in self.ask()}

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "given": self.given.model_dump(mode="json", exclude_unset=True)}

    def check_parts(self, answers: Mapping[str, str]) -> None:
        """Refuse an answer to a part that is not asked, which would otherwise be lost in silence."""
        for name in answers:
            if name not in self.parts:
                cause = _NO_SUCH_PART.format(parts=", ".join(list(self.parts)[:40]))
                raise BadProblemError(f"answers.{name[:40]}", cause)

    def grade(self, answers: Mapping[str, str]) -> Result:
        """Whatever was typed, every part gets a mark: one that defeats its reader or marker is left to staff."""
        self.check_parts(answers)
        marks = dict.fromkeys(self.parts, BLANK)
        values = {}
        for name, typed in answers.items():
            if typed.strip():
                try:
                    values[name] = self.read(self.parts[name], typed)
                except UnreadableError as error:
                    marks[name] = Mark("invalid", 0, feedback=error.cause, place=error.place)
                except Exception:  # noqa: BLE001 - logged, and left to staff
                    _log.exception("Reading part %s of a %s problem failed", name, self.kind)
                    marks[name] = UNMARKED
        if values:
            try:
                marks.update(self.mark(values))
            except Exception:  # noqa: BLE001 - logged, and left to staff
                _log.exception("Marking a %s problem failed", self.kind)
                marks.update(self._mark_what_can_be(values))
        return self.total(marks)

    def _mark_what_can_be(self, values: Mapping[str, Any]) -> dict[str, Mark]:
        """Parts join the sheet one by one, in order, so that the sound ones still carry credit from each other."""
        sound: dict[str, Any] = {}
        marks: Mapping[str, Mark] = {}
        for name in filter(values.__contains__, self.parts):
            with suppress(Exception):
                marks = self.mark(sound | {name: values[name]})
                sound[name] = values[name]
        return {**marks, **{name: UNMARKED for name in values if name not in sound}}

    def total(self, marks: Mapping[str, Mark]) -> Result:
        earned = sum(part.weight * marks[name].credit for name, part in self.parts.items())
        return Result(earned / sum(part.weight for part in self.parts.values()), marks)


AnyProblem = Problem[Any, Any]
