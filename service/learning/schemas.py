from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from service.attempts.schemas import Html
from service.platform.schemas import Input, Line, Output, Query


class PracticeIn(Input):
    kind: Line
    options: dict[str, Any] = Field(default_factory=dict)


class SizeIn(Input):
    """What is left out is as usual. A problem that is smaller than its level in any way does not pass it."""

    steps: int | None = None
    hidden: int | None = None
    inputs: int | None = None
    layers: int | None = None


class SizeOut(Output):
    name: str
    label: str
    least: int
    most: int
    usual: int


class OpenLevelOut(Output):
    id: str
    title: str
    optional: bool = Field(description="Mastery does not wait for it.")
    passed: bool
    held: bool = Field(description="An open set or exam may ask the same, so it cannot be marked for now.")
    sizes: list[SizeOut]


class StopSummary(Output):
    id: str
    title: str
    summary: str
    passed: int = Field(description="Of the levels that are required.")
    required: int
    mastered: bool


class WorksheetOut(Output):
    question: int
    title: str


class StopOut(StopSummary):
    lesson: Html | None = Field(description="Null while you are sitting an exam.")
    lab: str = Field(description="The name of a preset of the lab.")
    levels: list[OpenLevelOut]
    worksheets: list[WorksheetOut]


class NextOut(Output):
    action: Literal["lesson", "level", "resume", "revisit"] = Field(
        description="Read a new stop's lesson, try a level, go on with a problem, or meet an old mistake again."
    )
    title: str
    stop: str | None = None
    level: str | None = None
    mistake: str | None = None
    problem: int | None = None


class PathOut(Output):
    stops: list[StopSummary]
    next: NextOut | None = Field(description="Null if nothing is left, or all that is left is held back.")


class OwnMistake(Output):
    id: str
    name: str
    advice: str
    problems: list[int] = Field(description="Your problems in which you made it, the latest first.")
    can_practise: bool = Field(description="False if it was made only in questions that practice does not offer.")
    since: int = Field(description="Problems of the same kind that you have since got fully right.")
    comes_back_at: datetime | None = Field(description="When Next offers it, at the latest. Null if it never will.")
    mended: bool = Field(description="It came back twice, and you got the problem right both times.")


class MistakeIn(Input):
    mistake: Line


class ArrangedStopIn(Input):
    id: Line
    hidden: bool = False


class OrderIn(Input):
    stops: Annotated[list[ArrangedStopIn], Field(description="Every stop, once.")]


class MoveIn(Input):
    stop: Line
    move: Literal["up", "down", "hide", "show"]


class WorksheetOfferIn(Input):
    stop: Line | None = Field(None, description="Null takes it out of practice.")
    despite_draft: bool = Field(False, description="Offer it while its set is a draft. An exam's always waits.")


class ArrangedStopOut(Output):
    id: str
    title: str
    hidden: bool


class WorksheetOfferOut(WorksheetOut):
    set_title: str
    in_draft: bool = Field(description="Its set is a draft, and no exam.")
    stop: str | None
    despite_draft: bool
    held_by: list[str] = Field(description="The sets that ask it, and whose solutions are not yet out for everyone.")


class ArrangementOut(Output):
    stops: list[ArrangedStopOut]
    worksheets: list[WorksheetOfferOut]


class MasteryFilter(Query):
    section: Annotated[str, Field(max_length=200)] = ""
    behind: Annotated[str, Field(max_length=200, description="List only those who have not mastered this stop.")] = ""
    page: Annotated[int, Field(ge=1, le=100_000)] = 1


class LevelCount(Output):
    id: str
    title: str
    optional: bool
    passed: int


class StopCount(Output):
    id: str
    title: str
    required: int
    mastered: int
    begun: int = Field(description="Students who have passed some of the required levels, and not all.")
    levels: list[LevelCount]


class StudentMastery(Output):
    id: int
    name: str
    section: str | None
    passed: dict[str, int] = Field(description="By stop, how many of the required levels.")


class MasteryOut(Output):
    sections: list[str]
    students: int
    stops: list[StopCount]
    page: int
    pages: int
    rows: list[StudentMastery] = Field(description="By name, 100 to a page.")
