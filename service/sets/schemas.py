from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from problems import Worded, Wording
from service.platform.schemas import ONE_LINE, STORABLE, Input, Line, Moment, Output
from service.sets.models import Hints, Release

MAX_QUESTIONS = 50
MAX_SET_CHARACTERS = 300_000
"""In all of a set's options. One request may have to typeset them, or to compile them as rubrics."""
MAX_MINUTES = 7 * 24 * 60
TIMES = ("opens_at", "due_at", "closes_at")
"""A set's, in the order in which they come."""

Points = Annotated[float, Field(gt=0, le=1000)]
PoolName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40, pattern=ONE_LINE)]
Pools = Annotated[
    dict[PoolName, Annotated[int, Field(ge=1, le=MAX_QUESTIONS)]],
    Field(max_length=MAX_QUESTIONS, description="By pool, how many of its questions each student is asked."),
]
Title = Annotated[Wording, Worded(max_length=200, required=True, pattern=ONE_LINE)]
Instructions = Annotated[Wording, Worded(max_length=10_000, pattern=STORABLE)]


class QuestionIn(Input):
    kind: Line
    options: dict[str, Any] = Field(default_factory=dict)
    points: Points = 10
    pool: PoolName | None = Field(default=None, description="One of the set's `pools`. Null: everyone is asked it.")


class Rules(Input):
    title: Title
    instructions: Instructions = ""
    opens_at: Moment | None = None
    due_at: Moment | None = None
    closes_at: Moment | None = None
    time_limit_minutes: Annotated[int, Field(ge=1, le=MAX_MINUTES)] | None = None
    attempts: Annotated[int, Field(ge=1, le=100)] | None = None
    retry_choices: bool | None = Field(
        None,
        description="Whether a choice that has been marked may be changed in a later attempt. "
        "By default only in a set that is created with a number of `attempts`.",
    )
    keep: Literal["best", "last"] = "best"
    late_penalty_percent: Annotated[float, Field(ge=0, le=100)] = 0
    late_penalty_per: Literal["once", "day"] = "once"
    show_marks: Release | None = Field(None, description="By default at once, or for an exam once it has closed.")
    show_feedback: Release | None = Field(None, description="By default with the marks.")
    show_solutions: Literal["finished", "closed", "never"] = "closed"
    shuffle: bool = Field(default=False, description="Each student gets the problems in an order of their own.")
    hints: Hints = Field(
        "none",
        description="How far a box's hints go: its equation, that with the student's numbers put in, or its value. "
        "A value is given only in homework that shows marks and feedback at once, and solutions at some time.",
    )
    hint_cost_percent: Annotated[float, Field(ge=0, le=100)] = Field(
        10, description="Of a box's marks, for each of its first two hints."
    )
    value_cost_percent: Annotated[float, Field(ge=0, le=100)] = Field(
        100, description="Of a box's marks, in all, once its value was shown."
    )
    tutorial: bool = Field(
        default=False,
        description="Each box is checked as it is entered, hints are free, and the solution follows a first attempt. "
        "It holds only in homework with no limit on attempts that shows marks and feedback at once.",
    )


class Publication(Input):
    despite_past_close: bool = Field(
        default=False, description="Go ahead although students would find the set closed, with its solutions shown."
    )
    despite_check: bool = Field(default=False, description="Go ahead although simulated students were marked unfairly.")


class SetIn(Rules, Publication):
    questions: Annotated[list[QuestionIn], Field(max_length=MAX_QUESTIONS, default_factory=list)]
    pools: Pools = Field(default_factory=dict)
    published: bool = False


class QuestionOut(Output):
    id: int
    kind: str
    options: dict[str, Any]
    points: float
    pool: str | None
    void: bool


class SetSummary(Output):
    """What a student may know of a set."""

    id: int
    course_id: int
    title: str
    published: bool
    points: float
    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    time_limit_minutes: int | None
    needs_access_code: bool
    attempts: int | None
    retry_choices: bool
    keep: str
    late_penalty_percent: float
    late_penalty_per: str
    show_marks: Release
    show_feedback: Release
    show_solutions: Release
    hints: Hints
    hint_cost_percent: float
    value_cost_percent: float
    tutorial: bool


class SetOut(SetSummary):
    instructions: str
    wording: dict[str, Wording] = Field(description="The `title` and `instructions` as written, in every language.")
    shuffle: bool
    pools: Pools
    questions: list[QuestionOut]


class FindingOut(Output):
    ok: bool
    text: str


class ImageOut(Output):
    name: str
    markdown: str = Field(description="Shows it in any text. Say what it shows between the square brackets.")


class ReadyMadeOut(Output):
    name: str
    title: str
    instructions: str
    time_limit_minutes: int | None
    kinds: list[str]
