from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from service.platform.db import MAX_ID
from service.platform.rounding import round_half_up
from service.platform.schemas import STORABLE, Input, Line, Output, Query, RowId

LmsFormat = Literal["canvas", "moodle", "moodle-id"]
"""Moodle finds people by one column: their email or, with `moodle-id`, their ID number."""

Words = Annotated[str, Field(max_length=200)]
MAX_CATEGORIES = 12
SetIds = Annotated[list[RowId], Field(default_factory=list)]

Status = Literal["counts", "missing", "dropped", "excused", "left-out", "to-come", "withheld"]
"""Of a set in one student's grade. Only the first two count, and a missing set counts as zero."""


class CategoryIn(Input):
    name: Line
    weight: Annotated[float, Field(ge=0, le=100, description="In per cent."), AfterValidator(round_half_up)]
    drop_lowest: Annotated[int, Field(ge=0, le=50, description="So many of a student's sets do not count.")] = 0
    sets: SetIds


class SchemeIn(Input):
    categories: list[CategoryIn] = Field(
        default_factory=list, max_length=MAX_CATEGORIES, description="With none, every point counts the same."
    )
    left_out: SetIds
    show_students: bool = Field(default=True, description="Whether students see their course grade.")

    @property
    def groups(self) -> list[list[int]]:
        """Every list of sets."""
        return [*(category.sets for category in self.categories), self.left_out]


class CategoryOut(Output):
    name: str
    weight: float
    drop_lowest: int
    sets: list[int]


class SchemeOut(Output):
    categories: list[CategoryOut]
    left_out: list[int]
    show_students: bool


class ExcuseIn(Input):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000, pattern=STORABLE)] = Field(
        "", description="Only staff read it."
    )


class ExcuseForm(ExcuseIn):
    set_id: RowId
    withdraw: bool = False


class ExcuseChange(Output):
    made_at: datetime
    author: str | None
    member_id: int
    name: str
    set_id: int
    set_title: str
    excused: bool = Field(description="False where an excuse was withdrawn.")
    reason: str


class SchemeChange(Output):
    made_at: datetime
    author: str | None
    scheme: SchemeOut


class ChangesOut(Output):
    excuses: list[ExcuseChange]
    schemes: list[SchemeChange]


class _Scorable(Output):
    """A set or a problem."""

    id: int
    title: str
    points: float


class SetPart(_Scorable):
    score: float | None = Field(description="In points; null if there is none, or it is not released.")
    provisional: bool
    status: Status = Field(description="Only `counts` and `missing`, which is a zero, are in the grade.")


class CategoryPart(Output):
    name: str = Field(description="Empty in a course that has no categories.")
    weight: float
    drop_lowest: int
    sets: list[SetPart]
    earned: float
    possible: float
    percent: float | None = Field(description="Null while none of its sets counts.")
    weight_now: float = Field(description="With the weights of empty categories spread over the others.")
    contribution: float = Field(description="These add up to the course grade.")


class GradeOut(Output):
    percent: float | None = Field(description="The course grade; null while nothing counts.")
    provisional: bool
    categories: list[CategoryPart]
    left_out: list[SetPart]
    excused: list[int] = Field(description="The ids of those sets.")


class StudentFilter(Query):
    """Which students, in what order."""

    section: Words = ""
    search: Words = Field("", description="Words of a name, student ID or email.")
    sort: Annotated[str, Field(pattern=r"^-?(name|student_id|section|total|grade|[0-9]{1,10})$")] = Field(
        "name", description="`name`, `student_id`, `section`, `total`, `grade` or a column's id; `-` reverses it."
    )


class Paging(StudentFilter):
    page: Annotated[int, Field(ge=1, le=MAX_ID)] | None = Field(None, description="Of 100 students; all if left out.")


class LmsChoices(StudentFilter):
    set_id: RowId | None = Field(None, description="One set only.")
    course_grade: bool = Field(default=False, description="The course grade, out of 100, in place of any set.")
    provisional: Literal["omit", "include"] | None = Field(
        None, description="What to do with scores that await review. Needed if there are any."
    )
    unidentified: Literal["omit"] | None = Field(
        None, description="Leave out students whom the format cannot identify. Needed if there are any."
    )


class ColumnOut(_Scorable):
    mean: float | None = Field(description="In points, over the selected students who have a score.")
    scored: int
    provisional: int
    category: str | None
    left_out: bool = Field(description="It is in no total or grade.")


class StudentOut(Output):
    id: int
    name: str
    student_id: str | None
    email: str | None
    section: str | None


class RowOut(StudentOut):
    scores: list[float | None] = Field(description="Points in each column; null with nothing submitted, or if excused.")
    provisional: list[int] = Field(description="The ids of the columns whose score awaits review.")
    total: float
    points: float = Field(description="What their total is out of.")
    excused: list[int] = Field(description="The ids of the columns that they are excused from.")
    dropped: list[int] = Field(description="The ids of the columns that their grade drops.")
    categories: list[float | None] = Field(description="Their per cent in each category.")
    grade: float | None = Field(description="The course grade, in per cent. Null in a set's scores.")


class BookOut(Output):
    categories: list[CategoryOut]
    columns: list[ColumnOut]
    points: float
    sections: list[str]
    count: int = Field(description="Selected students, on all pages.")
    students: list[RowOut]


class LmsCheck(Output):
    """What stands between the gradebook and a clean import."""

    sets: int
    identified: int
    unidentified: list[StudentOut]
    provisional: int


class AttemptOut(Output):
    submitted_at: datetime
    score: float = Field(description="From 0 to 1, before any late penalty.")
    late: bool
    counts: bool


class ProblemRecord(_Scorable):
    score: float | None = Field(description="What counts, from 0 to 1.")
    provisional: bool
    overridden: bool
    void: bool
    attempts: list[AttemptOut]


class SetRecord(_Scorable):
    score: float | None = Field(description="From 0 to 1.")
    provisional: bool
    extended: bool
    excused: bool
    problems: list[ProblemRecord]


class HistoryOut(Output):
    student: StudentOut
    dropped: bool
    total: float
    points: float
    sets: list[SetRecord]
    grade: GradeOut
    grade_shown: bool = Field(description="Whether students see their course grade.")
    released_percent: float | None = Field(description="The course grade from the released scores alone.")
    titles: dict[int, str] = Field(description="Of all the course's sets, by id, with those that have yet to open.")
    excuses: dict[int, str] = Field(description="The reasons, by the ids of the sets.")
