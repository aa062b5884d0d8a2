"""Nothing here says whose answer it is."""

from enum import Enum
from typing import Annotated

from pydantic import Field, StringConstraints

from service.attempts.ruling_models import BY_HAND, USUAL_LEVEL
from service.attempts.schemas import Html
from service.platform.schemas import STORABLE, Input, Line, Output, RowId

GROUP_SIZE = 8
LONGEST_COMMENT = 500

Comment = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_COMMENT, pattern=STORABLE)]


class AgreementLevel(float, Enum):
    USUAL = USUAL_LEVEL
    STRICT = 0.98
    HAND = BY_HAND


class ClaimIn(Input):
    spot_check: bool = Field(False, description="Take answers that were decided automatically, at random.")
    submission: RowId | None = Field(None, description="Take this submission's answer, to rule on it or rule again.")


class RulingsIn(Input):
    rulings: Annotated[dict[Line, dict[Line, bool]], Field(max_length=GROUP_SIZE)] = Field(
        description="For each answer's id, whether each rubric point is earned."
    )
    comments: Annotated[dict[Line, Comment], Field(max_length=GROUP_SIZE)] = Field(
        default_factory=dict, description="For any of these answers, words that its authors see with their feedback."
    )


class Suggestion(Output):
    id: str
    label: str
    earned: bool
    sure: bool
    spans: list[tuple[int, int]]


class ItemOut(Output):
    id: str
    text: str
    problem: int = Field(description="A problem that has this answer.")
    pages: list[str] = Field(description="For uploaded work, the names of its pages under that problem.")
    stem: Html | None = Field(description="For a part of a worksheet, the worksheet as its author was asked it.")
    copies: int = Field(description="How many submissions in the course have this answer.")
    points: list[Suggestion]
    comment: str


class QueueOut(Output):
    waiting: int = Field(description="Distinct answers that await review.")
    question: int | None = Field(None, description="The set's question that the answers you hold belong to.")
    statement: Html | None = None
    solution: Html | None = None
    items: list[ItemOut] = Field(default_factory=list, description="The answers that you hold.")
    comments: list[str] = Field(default_factory=list, description="Those left on this question, the most used first.")


class AgreementOut(Output):
    agreed: int
    checked: int = Field(description="Verdicts on rubric points that were compared with a person's.")
    interval: tuple[float, float] = Field(description="The 90% interval of the true share.")


class QuestionAgreement(Output):
    statement: Html
    answers: int = Field(description="Identical answers count once, here and below.")
    ruled: int
    inferred: int = Field(description="Decided from the rulings on other answers.")
    waiting: int
    audits: AgreementOut
    trusted: bool = Field(description="Whether automatic verdicts hold.")
    adviser: AgreementOut | None


class SettingsIn(Input):
    """What is left out stays as it is."""

    level: AgreementLevel = Field(
        AgreementLevel.USUAL, description="How often automatic verdicts must agree with staff; 1 is all by hand."
    )
    adviser: bool = False


class SettingsOut(Output):
    level: float
    adviser: bool
    adviser_host: str | None = Field(description="Where answers would be sent; null if the site has no adviser.")
    adviser_fault: str = Field(description="Why its last call failed, if it did.")
