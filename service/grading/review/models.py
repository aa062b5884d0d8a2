from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ForeignKey, Index, false, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from problems import AnyProblem, Verdict
from service.attempts.grading import verdicts_of
from service.attempts.models import Submission, Variant
from service.platform.db import Base, Json


def question_in(variant: Variant, part: str) -> AnyProblem:
    """The problem that asks this part, which may stand inside a worksheet."""
    return variant.problem.owner_of(variant.problem.parts[part])[0]


class WrittenAnswer(Base):
    """Indexes a part of a submission that staff can rule on: a written one, or one on which the grader failed."""

    __tablename__ = "written_answers"
    __table_args__ = (Index(None, "course_id", "fingerprint"),)

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    question: Mapped[str]
    """`grading.question_identity`."""
    fingerprint: Mapped[str]
    awaits: Mapped[bool] = mapped_column(server_default=true())
    """False once this part is settled, though another may keep the submission provisional."""

    submission: Mapped[Submission] = relationship()

    @property
    def asked(self) -> AnyProblem:
        return question_in(self.submission.variant, self.part)

    @property
    def typed(self) -> str:
        text: str = self.submission.answers[self.part]
        return text

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        """On the points that a ruling decides, as they stand."""
        return verdicts_of(self.submission.variant.problem.parts[self.part], self.submission.result.parts[self.part])


class Claim(Base):
    """An answer in one marker's hands. After `until` another may take it."""

    __tablename__ = "review_claims"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    marker_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    position: Mapped[int]
    until: Mapped[datetime]
    suggested: Mapped[Json | None]
    """What the rulings so far make of it."""
    is_audit: Mapped[bool] = mapped_column(server_default=false())


class Advice(Base):
    """The adviser's opinion on each point of an answer; null where its reply was of no use."""

    __tablename__ = "advice"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    points: Mapped[Json]

    @property
    def opinions(self) -> dict[str, bool]:
        return {point: earned for point, earned in self.points.items() if earned is not None}
