"""Whatever writes a student's rows first locks their `Member` row."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.attempts.models import Variant
from service.platform.db import Base, Json
from service.sets.models import Question


class Exercise(Base):
    """Why a practice problem was drawn, and how it went. It is deleted with its variant."""

    __tablename__ = "exercises"

    variant_id: Mapped[int] = mapped_column(ForeignKey("variants.id", ondelete="CASCADE"), primary_key=True)
    options: Mapped[Json]
    question_id: Mapped[int | None] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"), index=True)
    """An instructor's worksheet, whose options are not copied."""
    stop: Mapped[str | None]
    level: Mapped[str | None]
    revisits: Mapped[str | None]
    """The mistake that it brings back."""
    slips: Mapped[list[str]] = mapped_column(default=list)
    """The wrong answers that were forgiven, as `part=text`."""
    solved_unaided: Mapped[bool] = mapped_column(default=False)
    mistakes: Mapped[list[str]] = mapped_column(default=list)
    """Named by a check of one box too, which stores no submission."""
    mistaken_at: Mapped[datetime | None]

    variant: Mapped[Variant] = relationship()


class PassedLevel(Base):
    """It outlasts the problem that earned it. Merging two members keeps the levels of both."""

    __tablename__ = "passed_levels"

    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), primary_key=True)
    stop: Mapped[str] = mapped_column(primary_key=True)
    level: Mapped[str] = mapped_column(primary_key=True)
    passed_at: Mapped[datetime]


class Revisit(Base):
    """A mistake that has been brought back. Making it again starts afresh."""

    __tablename__ = "revisits"

    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), primary_key=True)
    mistake: Mapped[str] = mapped_column(primary_key=True)
    made_at: Mapped[datetime]
    """When it had last been made, as it was brought back."""
    offered_at: Mapped[datetime]
    times_right: Mapped[int]


class StopPosition(Base):
    """Where a course has put a stop. Stops with no row come last, in their usual order."""

    __tablename__ = "stop_places"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    stop: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    hidden: Mapped[bool]


class OfferedWorksheet(Base):
    """An instructor's worksheet, as further practice at a stop."""

    __tablename__ = "offered_worksheets"

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True)
    stop: Mapped[str]
    despite_draft: Mapped[bool]
    """It was written for practice, in a set that is not meant to be published."""

    question: Mapped[Question] = relationship()
