from bisect import bisect
from typing import Annotated, Literal

from pydantic import Field

from service.attempts.schemas import Html
from service.platform.schemas import Output, Query


class SectionIn(Query):
    section: Annotated[str, Field(max_length=200)] = ""


class StepOut(Output):
    """How many students' first answers to one part, or one point of its rubric, ended in each way."""

    part: str
    name: str
    symbol: Html | None
    group: Html | None
    correct: int
    carried: int
    wrong: int = Field(description="With answers that could not be read at a deadline.")
    review: int
    blank: int
    wrong_share: float | None = Field(description="Of the answers that have a final mark.")

    @property
    def heat(self) -> int:
        """Which of the map's six shades."""
        return bisect((0.05, 0.1, 0.2, 0.35, 0.5), self.wrong_share or 0)


class MistakeOut(Output):
    id: str
    name: str
    students: int = Field(description="Who made it in any attempt.")
    questions: list[int]


class FlagOut(Output):
    """Many students agree against the key."""

    cause: Literal["answer", "mistake"]
    step: Html | None
    shared: Html = Field(description="The answer that they gave, or the name of their mistake.")
    key: Html | None
    students: int
    with_key: int | None
    answered: int


class ProblemInsight(Output):
    question: int
    title: str
    prompt: Html | None = Field(description="Of an instructor's own question.")
    void: bool
    answered: int
    difficulty: float | None = Field(description="The mean score of first answers, from 0 to 1: lower is harder.")
    discrimination: float | None = Field(description="The corrected item-total correlation.")
    steps: list[StepOut]
    flags: list[FlagOut]


class InsightOut(Output):
    sections: list[str]
    students: int
    scored: int
    provisional: int
    mean: float | None
    median: float | None
    distribution: list[int] = Field(description="Students in each tenth of the score, from the lowest.")
    mistakes: list[MistakeOut]
    problems: list[ProblemInsight]


class MemberName(Output):
    id: int
    name: str


class NumberOut(Output):
    step: str
    typed: float
    own_key: float
    other_key: float


class LookalikeOut(Output):
    """Evidence only: it does not say how the numbers got there."""

    student: MemberName
    other: MemberName | None = Field(description="Whose variant they fit; null if outside your sections.")
    question: int
    title: str
    attempt: int
    unexplained: int = Field(description="Numbers that fit neither the student's own key nor a known mistake.")
    fitting: list[NumberOut]


class LookalikesOut(Output):
    count: int
    sheets: list[LookalikeOut] = Field(description="The first 200, by student.")


class MadeIn(Output):
    id: int = Field(description="The student's problem.")
    question: int
    title: str


class Maker(MemberName):
    section: str | None
    problems: list[MadeIn]


class MakersOut(Output):
    id: str
    name: str
    advice: str
    students: list[Maker] = Field(description="Who made it in any attempt, by name.")
