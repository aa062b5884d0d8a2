from collections.abc import Collection
from datetime import datetime
from secrets import SystemRandom
from typing import Any, Literal, get_args

from sqlalchemy import JSON, ColumnElement, ForeignKey, false, func, select, true
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, query_expression, relationship, with_expression
from sqlalchemy.sql.base import ExecutableOption

import problems
from problems import Language, Text, Wording
from service.people.courses.models import Course
from service.platform.db import NEVER_REUSE_IDS, Base, Id, Json, Word
from service.platform.i18n import language
from service.sets.pools import one_paper, pool_sizes, total_points

Release = Literal["at-once", "finished", "closed", "never"]
"""On submitting; once the student can submit no more; once nobody can; or not until the rule is changed."""

Hints = Literal["none", "equation", "numbers", "value"]
"""The furthest step of a box's hints."""

_CHANCE = SystemRandom()


def _split(wording: Wording) -> tuple[str, str | None]:
    return (wording, None) if isinstance(wording, str) else (wording.get("en", ""), wording.get("zh", ""))


def _joined(en: str, zh: str | None) -> Wording:
    written: dict[Language, str] = {"en": en, "zh": zh or ""}
    return en if zh is None else {name: words for name, words in written.items() if words}


class ProblemSet(Base):
    """With a time limit it is an exam. The database calls it an assignment."""

    __tablename__ = "assignments"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    title_en: Mapped[str] = mapped_column("title")
    """Or the one title for both languages, when `title_zh` is null. The instructions are kept in the same way."""
    title_zh: Mapped[str | None]
    instructions_en: Mapped[str] = mapped_column("instructions")
    instructions_zh: Mapped[str | None]
    published: Mapped[bool] = mapped_column(default=False)
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]
    time_limit_minutes: Mapped[int | None]
    attempts: Mapped[int | None]
    """For each problem; none means no limit."""
    retry_choices: Mapped[bool] = mapped_column(server_default=true())
    """Whether a choice that has been marked may be changed in a later attempt."""
    keep: Mapped[Literal["best", "last"]] = mapped_column(Word)
    late_penalty_percent: Mapped[float]
    late_penalty_per: Mapped[Literal["once", "day"]] = mapped_column(Word)
    show_marks: Mapped[Release] = mapped_column(Word)
    show_feedback: Mapped[Release] = mapped_column(Word)
    show_solutions: Mapped[Release] = mapped_column(Word)
    revision: Mapped[int] = mapped_column(default=0, server_default="0")
    """Goes up with each edit of the set or of a student's terms, so that a start can tell that it read the latest."""
    shuffle: Mapped[bool] = mapped_column(default=False, server_default=false())
    pool_draws: Mapped[Json] = mapped_column(default=dict, server_default="{}")
    """As they were given. Removing a question leaves them alone, so that restoring it undoes that."""
    access_code: Mapped[str | None] = mapped_column(info={"secret": True})
    """Needed to start an exam. It is not one of the `Rules`, so no file or copy holds it."""
    notices: Mapped[list[Json]] = mapped_column(JSON, default=list, server_default="[]")
    """Sent during an exam. They are in this row so that a paper and its clock read them with no query of their own."""
    hints: Mapped[Hints] = mapped_column(Word, default="none", server_default="none")
    hint_cost_percent: Mapped[float] = mapped_column(default=10, server_default="10")
    value_cost_percent: Mapped[float] = mapped_column(default=100, server_default="100")
    tutorial: Mapped[bool] = mapped_column(default=False, server_default=false())
    question_count: Mapped[int | None] = query_expression()
    question_points: Mapped[float | None] = query_expression()
    """Both are None unless the query had `with_totals`."""

    course: Mapped[Course] = relationship()
    questions: Mapped[list["Question"]] = relationship(
        primaryjoin="and_(Question.set_id == ProblemSet.id, ~Question.removed)",
        order_by="Question.position",
        viewonly=True,
    )

    @property
    def wording(self) -> dict[str, Wording]:
        """The title and the instructions as they were written."""
        return {
            "title": _joined(self.title_en, self.title_zh),
            "instructions": _joined(self.instructions_en, self.instructions_zh),
        }

    def reword(self, title: Wording, instructions: Wording) -> None:
        self.title_en, self.title_zh = _split(title)
        self.instructions_en, self.instructions_zh = _split(instructions)

    @hybrid_property
    def title(self) -> str:
        """In the reader's language, in a query too."""
        return Text.of(self.wording["title"]).render(language())

    @title.inplace.expression
    @classmethod
    def _title_in_a_query(cls) -> ColumnElement[str]:
        own, other = (cls.title_zh, cls.title_en) if language() == "zh" else (cls.title_en, cls.title_zh)
        return func.coalesce(func.nullif(own, ""), other)

    @property
    def instructions(self) -> str:
        return Text.of(self.wording["instructions"]).render(language())

    @property
    def is_exam(self) -> bool:
        return self.time_limit_minutes is not None

    @property
    def is_tutorial(self) -> bool:
        """A checked box shows its mark and uses no attempt, so the other rules must allow both."""
        at_once = self.show_marks == self.show_feedback == "at-once"
        return self.tutorial and at_once and not self.is_exam and self.attempts is None

    @property
    def furthest_hint(self) -> int:
        """A value is a piece of the key, and tells whether an answer is right, so the release rules can withhold it."""
        chosen = get_args(Hints).index("value" if self.is_tutorial else self.hints)
        at_once = self.show_marks == self.show_feedback == "at-once" and not self.is_exam
        return chosen if at_once and self.show_solutions != "never" else min(chosen, 2)

    @property
    def hint_prices(self) -> tuple[float, float, float]:
        """For each step of its hints, the share of a box's marks that it has lost in all."""
        each, value = (0, 0) if self.is_tutorial else (self.hint_cost_percent, self.value_cost_percent)
        return each / 100, min(1, 2 * each / 100), min(1, max(2 * each, value) / 100)

    @property
    def needs_access_code(self) -> bool:
        return self.is_exam and self.access_code is not None

    @property
    def marks_wait_for_ever(self) -> bool:
        return self.show_marks == "closed" and self.closes_at is None

    @property
    def pools(self) -> dict[str, int]:
        """By pool, how many of its questions each student is asked."""
        return {name: min(self.pool_draws[name], size) for name, size in pool_sizes(self.questions).items()}

    @property
    def points(self) -> float:
        if self.question_points is not None and not self.pool_draws:
            return self.question_points
        return total_points(self.questions, self.pool_draws)

    @property
    def problem_count(self) -> int:
        """On each student's paper."""
        if self.question_count is not None and not self.pool_draws:
            return self.question_count
        return len(one_paper(self.questions, self.pool_draws))

    def deal(self, held: Collection[int | None] = (), wanted: Collection[int] = ()) -> list["Question"]:
        """The questions that complete a paper which holds those with the ids `held`, in the order to ask them.

        A pool gives those that are `wanted` first, and a void one only when it has no other.
        """

        def rank(question: Question) -> tuple[bool, bool, bool, float]:
            return question.id not in held, question.id not in wanted, question.void, _CHANCE.random()

        lacking = [each for each in one_paper(self.questions, self.pool_draws, rank) if each.id not in held]
        if self.shuffle:
            _CHANCE.shuffle(lacking)
        return lacking


class Question(Base):
    """A recipe for variants. Changing it reaches only students who have no variant of it yet."""

    __tablename__ = "questions"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    set_id: Mapped[int] = mapped_column("assignment_id", ForeignKey("assignments.id", ondelete="CASCADE"), index=True)
    position: Mapped[int]
    kind: Mapped[str]
    options: Mapped[Json]
    points: Mapped[float]
    pool: Mapped[str | None]
    """A name in its set's `pool_draws`; none if every student is asked it."""
    void: Mapped[bool] = mapped_column(default=False)
    """Everyone who is asked it gets its points."""
    removed: Mapped[bool] = mapped_column(default=False)
    """Out of the set and its total; the row stays for the work that was done on it."""

    problem_set: Mapped[ProblemSet] = relationship()

    @property
    def heading(self) -> str:
        """As on the student's paper, in the reader's language."""
        return problems.kind(self.kind).heading_under(self.options.get("title") or "").render(language())

    @property
    def numbered_heading(self) -> str:
        return f"{self.position}. {self.heading}"


def _over_questions(total: ColumnElement[Any]) -> ColumnElement[Any]:
    asked = select(total).where(Question.set_id == ProblemSet.id, ~Question.removed)
    return asked.correlate_except(Question).scalar_subquery()


def with_totals() -> tuple[ExecutableOption, ...]:
    """Options for a request that edits no set. Its points and its count of problems then cost no further query."""
    return (
        with_expression(ProblemSet.question_count, _over_questions(func.count())),
        with_expression(ProblemSet.question_points, _over_questions(func.sum(Question.points))),
    )


class Picture(Base):
    """It never changes, and its name is made from its content."""

    __abstract__ = True

    name: Mapped[str] = mapped_column(primary_key=True)
    base64: Mapped[str] = mapped_column(deferred=True)
    """As text, which is how a course's export, a printed sheet and a Moodle file carry it."""


class Image(Picture):
    """A picture that a course's texts can show."""

    __tablename__ = "images"

    course_id: Mapped[int] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )


class Extension(Base):
    """One student's own terms for one set."""

    __tablename__ = "extensions"

    set_id: Mapped[int] = mapped_column(
        "assignment_id", ForeignKey("assignments.id", ondelete="CASCADE"), primary_key=True
    )
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), primary_key=True)
    due_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]
    extra_attempts: Mapped[int] = mapped_column(default=0)
    extra_minutes: Mapped[int] = mapped_column(default=0)
