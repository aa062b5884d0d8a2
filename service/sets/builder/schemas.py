from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, Field, StringConstraints

from problems import Topic
from service.attempts.schemas import Html, MarkOut, NoticeOut, QuestionView, Sheet
from service.platform.schemas import ONE_LINE, STORABLE, Input, Line, Moment, Output, Query, RowId
from service.sets.schemas import (
    MAX_MINUTES,
    MAX_QUESTIONS,
    FindingOut,
    Points,
    PoolName,
    Pools,
    Publication,
    Rules,
    Title,
)


class Revision(Input):
    despite_solutions: bool = Field(
        default=False, description="Go ahead although students could then answer problems whose solutions they saw."
    )


class Addition(Revision):
    despite_finished: bool = Field(
        default=False, description="Go ahead although students who can answer no more would get 0 for a new problem."
    )


class AdditionQuery(Addition, Query):
    pass


class PublicationQuery(Publication, Query):
    pass


class Rewrite(Input):
    reword: bool = Field(
        default=True,
        description="If only a problem's words change, show the new ones to students who already have it too.",
    )


class FileUpdate(Addition, Publication, Rewrite, Query):
    pass


class HeldFile(Input):
    held_file: Base64Bytes = b""


class RulesChange(Rules, Revision, Publication):
    """What is left out stays as it is."""

    title: Title = Field(default_factory=str)


class ReleaseIn(Input):
    solutions: bool = Field(default=False, description="Release solutions as well as marks and feedback.")


class QuestionChange(Rewrite):
    """What is left out stays as it is."""

    options: dict[str, Any] | None = Field(default=None, description="All of them, in place of the present ones.")
    points: Points | None = None
    position: Annotated[int, Field(ge=1, le=MAX_QUESTIONS)] | None = None


class PoolsChange(Addition):
    """What is left out stays as it is."""

    pools: Pools = Field(default_factory=dict)
    pool_of: dict[RowId, PoolName | None] = Field(
        default_factory=dict, description="By question, its pool, or null for none. A new pool draws one unless told."
    )
    points: dict[RowId, Points] = Field(default_factory=dict, description="By question. The rest of its pool follows.")


class ExtensionIn(Revision):
    """What is left out stays as it is. Null or 0 takes that part of the extension away."""

    due_at: Moment | None = None
    closes_at: Moment | None = None
    extra_attempts: Annotated[int, Field(ge=0, le=100)] = 0
    extra_minutes: Annotated[int, Field(ge=0, le=MAX_MINUTES)] = 0


class ChosenStudent(Input):
    member_id: RowId


class ExtraTimeIn(Revision):
    percent: Annotated[int, Field(ge=0, le=400)]


class MinutesIn(Revision):
    minutes: Annotated[int, Field(ge=1, le=24 * 60)]


class TimeIn(Revision):
    minutes: Annotated[int, Field(ge=1, le=24 * 60)] | None = Field(
        default=None, description="The exam ends so long from now. A reopened paper by default keeps its deadline."
    )
    reopen: bool = Field(default=False, description="Needed if the student has handed in.")


class NoticeIn(Input):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000, pattern=STORABLE)]


AccessCode = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40, pattern=ONE_LINE)]


class AccessCodeIn(Input):
    access_code: AccessCode | None = Field(description="Null or empty removes it.")


class SentNotice(NoticeOut):
    sections: list[str] = Field(description="Empty if it is for every paper.")
    can_withdraw: bool = False


class RoomOut(Output):
    access_code: str | None
    can_set_code: bool
    notices: list[SentNotice]


class StudentRef(Output):
    id: int
    name: str
    student_id: str | None
    section: str | None
    extra_time_percent: int


class ExtensionOut(Output):
    student: StudentRef
    due_at: datetime | None
    closes_at: datetime | None
    extra_attempts: int
    extra_minutes: int


class Seat(Output):
    """One student in an exam."""

    student: StudentRef
    state: Literal["working", "not-started", "handed-in", "timed-out", "on-paper"]
    started_at: datetime | None
    finished_at: datetime | None
    minutes: float = Field(description="The student's own time limit.")
    seconds_left: float | None
    ends_at: datetime | None = Field(description="When their time runs out; before they start, their closing time.")


class KindOut(Output):
    kind: str
    title: str
    summary: str
    topic: Topic
    options: dict[str, Any] = Field(description="A JSON Schema.")
    correctable: list[str]
    starting_points: dict[str, dict[str, Any]] = Field(description="Ready options, by name.")


class PreviewIn(Input):
    kind: Line
    options: dict[str, Any] = Field(default_factory=dict)
    check: bool = Field(default=False, description="Have simulated students sit it, if you wrote its steps.")
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 0
    answers: Sheet = Field(default_factory=dict, description="Sample answers to mark. Nothing is stored.")


class VariantPreviewOut(QuestionView):
    given: dict[str, Any] | None = Field(description="Its numbers, if the kind has the option `given` to take them.")
    figure: Html | None
    solution: Html
    key: dict[str, str]
    score: float | None
    marks: dict[str, MarkOut] | None
    findings: list[FindingOut]
    suggested: dict[str, list[str]] = Field(description="By part, the unsure rubric points that seem to be made.")
