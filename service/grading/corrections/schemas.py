from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from service.attempts.models import Cause
from service.attempts.schemas import MarkOut, PaperOut
from service.grading.corrections.models import Stage
from service.platform.schemas import STORABLE, Input, Line, Output, Query, RowId

Note = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=STORABLE)]
Points = Annotated[float, Field(ge=0, description="Out of the problem's points.")]


class CorrectionIn(Input):
    reason: Note
    options: dict[str, Any] = Field(default_factory=dict, description="New values of the kind's correctable options.")
    void: bool | None = Field(None, description="Give everyone the problem's points. By default as it is now.")


class ApplyIn(Input):
    may_lower: bool = False


class MoveOut(Output):
    member_id: int
    name: str
    before: float
    after: float

    @property
    def falls(self) -> bool:
        return self.after < self.before


class RegradeOut(Output):
    id: int
    question_id: int
    reason: str
    correction: dict[str, Any]
    void: bool
    may_lower: bool
    stage: Stage
    done: int
    total: int
    asked_otherwise: int


class RegradePreviewOut(RegradeOut):
    moves: list[MoveOut] = Field(description="Set scores from 0 to 1. They fall only if applied with may_lower.")


class OverrideIn(Input):
    points: Points
    reason: Note | None = Field(
        None, description="The student can read it once marks are released. Required where they have submitted."
    )


class OverrideOut(Output):
    variant_id: int
    score: float
    reason: str
    made_at: datetime


class DisputeIn(Input):
    part: Line | None = Field(None, description="It may be left out where nothing was submitted or typed in.")
    message: Note


class ReplyIn(Input):
    reply: Note
    points: Points | None = Field(None, description="A higher score for the problem, if the dispute is upheld.")


class PressedIn(Input):
    """The button that was pressed on a student's paper."""

    issue: bool = False
    reply: bool = False
    problem: RowId | None = None
    remove: RowId | None = None
    submission: RowId | None = None


class DisputeOut(Output):
    id: int
    problem: int
    part: str
    part_name: str
    attempt: int | None = Field(description="Null where a score was given with nothing submitted, as on paper.")
    typed: str
    message: str
    created_at: datetime
    reply: str | None


class NotesOut(Output):
    override: OverrideOut | None
    disputes: list[DisputeOut]


class CaseOut(DisputeOut):
    """A dispute with what staff need to decide it."""

    mark: MarkOut | None
    key: str
    rule: str
    points_at_stake: float


class OpenDispute(Output):
    id: int
    set_id: int
    set_title: str
    member_id: int
    name: str
    problem: int
    number: int
    message: str
    created_at: datetime


class AuditQuery(Query):
    before: RowId | None = Field(None, description="Only entries with a lower id: the next page.")


class AuditOut(Output):
    id: int
    at: datetime
    member_id: int
    name: str
    set_id: int
    set_title: str
    problem: int | None = Field(description="The problem whose mark moved; null for the set's score.")
    number: int | None = Field(description="That problem's number in the set; null once it is removed.")
    cause: Cause
    author: str | None
    reason: str
    before: float | None
    after: float | None
    out_of_before: float | None = Field(description="For the set's score, the set's points.")
    out_of_after: float | None


class StudentPaperOut(Output):
    paper: PaperOut
    numbers: dict[int, int] = Field(description="By problem, its number in the set, as the audit log has it.")
    overrides: list[OverrideOut]
    disputes: list[CaseOut]
    audit: list[AuditOut]
