"""What a student sends and is shown. Pages and the API present the same models."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

from markupsafe import Markup
from pydantic import AfterValidator, Field

from problems import Answers, Status
from service.attempts.hint_schemas import HintsOut
from service.attempts.papers import Phase
from service.platform.db import MAX_ID
from service.platform.i18n import _
from service.platform.schemas import Input, Line, Output, RowId
from service.sets.schemas import SetSummary

MAX_SHEET_CHARACTERS = 50_000


def why_too_long(answers: Mapping[str, str], most: int) -> str | None:
    if sum(map(len, answers.values())) > most:
        return _("The answers to one problem may hold %(most)s characters.", most=most)
    return None


def at_most_characters(most: int) -> AfterValidator:
    """Over all the answers to one problem."""

    def check(answers: dict[str, str]) -> dict[str, str]:
        if cause := why_too_long(answers, most):
            raise ValueError(cause)
        return answers

    return AfterValidator(check)


Sheet = Annotated[Answers, at_most_characters(MAX_SHEET_CHARACTERS)]
Version = Annotated[int, Field(ge=0, le=MAX_ID)]
TypedCode = Annotated[str, Field(max_length=100, description="To start an exam that `needs_access_code`.")]
Html = Annotated[str, AfterValidator(Markup)]
"""Only for what `problems` has rendered, never for a user's text."""


class SheetIn(Input):
    answers: Sheet
    version: Version | None = Field(
        None, description="Save the answers as the draft too, or refuse if it has moved on from this version."
    )


class DraftIn(Input):
    answers: Sheet
    version: Version = Field(description="The version that these answers were edited from.")


class DraftOut(Output):
    version: int
    seconds_left: float | None


class StartIn(Input):
    access_code: TypedCode = ""


class NoticeOut(Output):
    id: int
    text: str
    sent_at: datetime


class ClockOut(Output):
    seconds_left: float | None
    notices: list[NoticeOut]


class HandIn(Input):
    versions: dict[RowId, Version] = Field(
        default_factory=dict, description="By problem: refuse if its draft has moved on from this version."
    )
    timed_out: bool = Field(False, description="Hand in only if time is up, and not if it was just extended.")
    answers: dict[RowId, Sheet] = Field(
        default_factory=dict, description="By problem: answers to save first, as edited from its entry in `versions`."
    )


class TypedIn(Input):
    part: Line
    text: Annotated[str, Field(max_length=MAX_SHEET_CHARACTERS)]


class ReadingOut(Output):
    html: Html | None = None
    cause: str | None = None
    place: int | None = None


class ChoiceOut(Output):
    id: str
    label: Html


class PartOut(Output):
    id: str
    entry: str
    label: Html
    spoken: str
    group: Html | None
    help: Html | None
    choices: list[ChoiceOut]
    shape: tuple[int, ...] = Field((), description="Of a vector or a matrix.")
    colour: str | None = Field(None, description="The name of its quantity's colour, such as `gate-f`.")


class QuestionView(Output):
    """A variant with nothing of its key."""

    kind: str
    title: str
    statement: Html
    data: dict[str, Any] | None
    parts: list[PartOut]


class PointOut(Output):
    earned: bool | None = Field(description="Null while it awaits review.")
    label: str | None
    hint: str | None
    spans: list[tuple[int, int]]


class MarkOut(Output):
    status: Status
    credit: float
    mistake: str | None = None
    feedback: str | None = None
    reveal: str | None = None
    points: list[PointOut] | None = None
    ruled_by: Literal["person", "rulings"] | None = Field(
        None, description="A person read this answer, or it was decided from people's rulings on others."
    )


class SubmissionOut(Output):
    id: int
    attempt: int
    submitted_at: datetime
    source: str
    answers: dict[str, str]
    score: float | None = Field(
        description="From 0 to 1, after hints and before any late penalty. Null until marks are released."
    )
    hint_cost: float | None = Field(None, description="What hints took from its marks. Null until they are released.")
    late_factor: float = Field(description="The share of its score that it keeps after any late penalty.")
    counts: bool = Field(description="It is the attempt that counts. False until marks are released.")
    score_kept: bool = Field(description="A regrade lowered the marks, and left the score as it was.")
    provisional: bool | None
    parts: dict[str, MarkOut] | None


class ProblemOut(QuestionView):
    id: int
    points: float | None
    score: float | None = Field(description="What counts for this problem, from 0 to 1.")
    provisional: bool
    set_by: Literal["void", "override"] | None = Field(description="Why the score is not that of a submission.")
    figure: Html | None
    draft: dict[str, str] = Field(description="What was last saved. If nothing ever was, what was last submitted.")
    draft_version: int
    takes_answers: bool
    attempts_used: int
    attempts_left: int | None
    choices_are_final: bool = Field(description="It has choices, which cannot be changed once they are marked.")
    settled: dict[str, str] = Field(description="By part, the choices that can no longer be changed.")
    marks_withheld: bool
    hints: HintsOut | None = Field(None, description="Null where none is offered and none was taken.")
    checks_steps: bool = Field(
        default=False, description="Its answers can be checked one by one, with no attempt used."
    )
    submissions: list[SubmissionOut] = Field(description="In a paper, the latest 20 and the one that counts.")
    solution: Html | None
    key: dict[str, str] | None


class PaperSummary(Output):
    """A set as it stands for one student, with their own times."""

    set: SetSummary
    phase: Phase
    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    minutes: float | None
    minutes_if_started: float | None = Field(description="What starting the exam now would give: the close may cut it.")
    attempts: int | None
    seconds_left: float | None
    finished_at: datetime | None
    timed_out: bool = Field(description="The clock handed it in, so more time would reopen it.")
    on_paper: bool = Field(default=False, description="Staff entered it from a printed sheet.")
    marks_in_seconds: float | None = Field(description="When marks that wait only for the grace period will appear.")
    begun: bool
    score: float | None
    provisional: bool


class PartMark(Output):
    label: Html
    spoken: str
    status: Status
    credit: float


class ProblemMarks(Output):
    title: str
    points: float
    score: float | None
    hint_cost: float = Field(description="What hints have taken from `score`.")
    provisional: bool
    parts: list[PartMark]


class ReceiptOut(PaperSummary):
    marks: list[ProblemMarks] = Field(description="Empty until they are released. It holds no answers or feedback.")


class PaperOut(PaperSummary):
    instructions: Html | None
    notices: list[NoticeOut] = Field(default_factory=list, description="From the staff, in an exam that was started.")
    problems: list[ProblemOut]
