"""Whatever writes these rows first locks the student's `Member` row; see `locking.py`.

Their relationships are only for reading, so that a flush need not follow them. To link a row, set its id column.
"""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

import problems
from service.people.courses.models import Member
from service.platform.db import NEVER_REUSE_IDS, Base, Id, Json, Word
from service.sets.models import ProblemSet, Question

Source = Literal["student", "deadline", "webhook", "paper"]
Cause = Literal["review", "override", "regrade", "rules", "paper", "time"]


class Sitting(Base):
    """One student's copy of a problem set, and their score on it."""

    __tablename__ = "sittings"
    __table_args__ = (
        UniqueConstraint("assignment_id", "member_id", name="one_sitting_for_each_student"),
        Index(None, "finished_at", "deadline"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    set_id: Mapped[int] = mapped_column("assignment_id", ForeignKey("assignments.id", ondelete="CASCADE"))
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    started_at: Mapped[datetime | None]
    """For an exam. Variants can be issued, to be printed, before the clock starts."""
    deadline: Mapped[datetime | None]
    added_seconds: Mapped[float] = mapped_column(default=0, server_default="0")
    """How far past the student's terms the deadline is, by minutes that staff gave during the exam."""
    finished_at: Mapped[datetime | None]
    """When an exam was handed in; equal to `deadline` if the clock did it."""
    score: Mapped[float | None]
    """Of all the set's points, from 0 to 1; none until something is submitted. Only `scoring.rescore` sets it."""
    provisional: Mapped[bool] = mapped_column(default=False)
    score_version: Mapped[int] = mapped_column(default=0)
    problem_scores: Mapped[Json] = mapped_column(default=dict, server_default="{}")
    """By question id, each score and whether it is provisional, so that a class's table reads one row a student."""

    problem_set: Mapped[ProblemSet] = relationship(viewonly=True)
    member: Mapped[Member] = relationship(viewonly=True)

    @property
    def on_paper(self) -> bool:
        """Staff typed in its sheet or its scores, so it is finished though no clock ran."""
        return self.finished_at is not None and self.started_at is None

    @property
    def timed_out(self) -> bool:
        return self.finished_at is not None and self.finished_at == self.deadline

    @property
    def handed_in_by_student(self) -> bool:
        return self.finished_at is not None and not self.timed_out


class Variant(Base):
    """A problem as one student was asked it, stored whole. With no sitting it is practice."""

    __tablename__ = "variants"
    __table_args__ = (
        UniqueConstraint("sitting_id", "question_id", name="one_variant_for_each_question"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    sitting_id: Mapped[int | None] = mapped_column(ForeignKey("sittings.id", ondelete="CASCADE"))
    question_id: Mapped[int | None] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"), index=True)
    place: Mapped[int | None]
    """On a paper that was shuffled. Those with none come after, in the set's order."""
    kind: Mapped[str]
    draft_version: Mapped[int] = mapped_column(default=0)
    draft: Mapped[Json] = mapped_column(default=dict)
    given: Mapped[Json]
    choices_made: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Every part is a choice, and each was submitted while choices were final."""
    sealed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Practice that can still earn mastery, so its solution waits until it is solved or asked for."""
    hints: Mapped[Json | None]
    """By part, the furthest `step` of its hints that was taken, and the `price` that was shown for it."""

    member: Mapped[Member] = relationship(viewonly=True)
    sitting: Mapped[Sitting | None] = relationship(viewonly=True)
    question: Mapped[Question | None] = relationship(viewonly=True)
    submissions: Mapped[list["Submission"]] = relationship(order_by="Submission.attempt", viewonly=True)

    _loaded = None

    @property
    def attempts_used(self) -> int:
        """Not a count of `submissions`, of which only the latest may be loaded or, in practice, kept."""
        return self.submissions[-1].attempt if self.submissions else 0

    @property
    def problem(self) -> problems.AnyProblem:
        """Loaded once, and again if a refresh brings in a regrade's correction."""
        if self._loaded is None or self._loaded[0] != self.given:
            self._loaded = self.given, problems.load({"kind": self.kind, "given": self.given})
        return self._loaded[1]

    def assign(self, sitting: Sitting, question: Question) -> None:
        self.sitting_id, self.sitting, self.question_id, self.question = sitting.id, sitting, question.id, question

    def take_problem(self, problem: problems.AnyProblem) -> None:
        self.kind, self.given = problem.kind, problem.to_json()["given"]
        self._loaded = self.given, problem


class Submission(Base):
    """In a set it is never deleted, and `answers` never changes. Only a regrade or a ruling changes its marks.

    But one that staff typed from paper can be mended or taken back, which the audit log records.
    """

    __tablename__ = "submissions"
    __table_args__ = (UniqueConstraint("variant_id", "attempt", name="each_attempt_is_used_once"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    variant_id: Mapped[int] = mapped_column(ForeignKey("variants.id", ondelete="CASCADE"))
    attempt: Mapped[int]
    submitted_at: Mapped[datetime]
    source: Mapped[Source] = mapped_column(Word)
    score: Mapped[float]
    """From 0 to 1, before hints and any late penalty."""
    hints: Mapped[Json | None]
    """The variant's, as they stood. A hint that is taken later costs this attempt nothing."""
    hint_cost: Mapped[float] = mapped_column(default=0, server_default="0")
    floor: Mapped[float] = mapped_column(default=0)
    """A score that a regrade was told not to take away."""
    provisional: Mapped[bool]
    grader_version: Mapped[int]
    marks_version: Mapped[int] = mapped_column(default=1)
    answers: Mapped[Json]
    marks: Mapped[Json]

    variant: Mapped[Variant] = relationship(viewonly=True)

    @classmethod
    def next_on(
        cls, variant: Variant, answers: Json, result: problems.Result, source: Source, at: datetime
    ) -> "Submission":
        made = cls(variant_id=variant.id, variant=variant, attempt=variant.attempts_used + 1, hints=variant.hints)
        made.answers, made.source, made.submitted_at = answers, source, at
        made.take_marks(result)
        return made

    @property
    def result(self) -> problems.Result:
        return problems.Result(self.score, {part: problems.Mark.from_json(mark) for part, mark in self.marks.items()})

    @property
    def earned(self) -> float:
        return self.score - self.hint_cost

    @property
    def worth(self) -> float:
        return max(self.earned, self.floor)

    def after_hints(self, result: problems.Result) -> float:
        """What these marks would earn. A price that was lowered since counts, and one that was raised does not."""
        if not (self.hints and self.variant.sitting):
            return result.score
        prices, marks = self.variant.sitting.problem_set.hint_prices, dict(result.parts)
        for part in self.hints.keys() & marks.keys():
            kept = 1 - min(self.hints[part]["price"], prices[self.hints[part]["step"] - 1])
            marks[part] = replace(marks[part], credit=marks[part].credit * kept)
        return self.variant.problem.total(marks).score

    def charge_hints(self, result: problems.Result) -> None:
        self.hint_cost = result.score - self.after_hints(result)

    def take_marks(self, result: problems.Result) -> None:
        self.score, self.provisional = result.score, result.provisional
        self.marks = result.to_json(None)["parts"]
        self.grader_version = problems.GRADER_VERSION
        self.charge_hints(result)


class Disclosure(Base):
    """The student could see this variant's solution, or in an exam its marks, before a change that may hide them."""

    __tablename__ = "disclosures"

    variant_id: Mapped[int] = mapped_column(ForeignKey("variants.id", ondelete="CASCADE"), primary_key=True)


class Override(Base):
    """A person's score for a problem. It stands beside the marks, so regrades and late penalties leave it alone."""

    __tablename__ = "overrides"

    variant_id: Mapped[int] = mapped_column(ForeignKey("variants.id", ondelete="CASCADE"), primary_key=True)
    score: Mapped[float]
    at_least: Mapped[bool] = mapped_column(default=False)
    """From an upheld dispute: a better attempt still counts."""
    reason: Mapped[str]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("members.id", ondelete="SET NULL"), index=True)
    made_at: Mapped[datetime]


class AuditEntry(Base):
    """A change of a mark by anything but the student's own submission, which is its own record."""

    __tablename__ = "audit_entries"

    id: Mapped[Id]
    sitting_id: Mapped[int] = mapped_column(ForeignKey("sittings.id", ondelete="CASCADE"), index=True)
    variant_id: Mapped[int | None] = mapped_column(ForeignKey("variants.id", ondelete="CASCADE"), index=True)
    """The problem whose mark moved; none for the set's score."""
    at: Mapped[datetime]
    cause: Mapped[Cause] = mapped_column(Word)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("members.id", ondelete="SET NULL"), index=True)
    reason: Mapped[str]
    before: Mapped[float | None]
    after: Mapped[float | None]
    """What counts, from 0 to 1: after any late penalty, better attempt or override."""
    out_of_before: Mapped[float | None]
    out_of_after: Mapped[float | None]
    """For the set's score, the set's points."""
