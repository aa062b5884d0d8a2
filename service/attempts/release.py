"""The one rule of what a student may see of their marks, feedback and solutions, by page, API, webhook or LMS."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select
from sqlalchemy.orm import joinedload

import problems
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.papers import GRACE, Paper, Work, class_papers, with_papers
from service.people.courses.models import Course, Member
from service.platform.site import Db, once_per_session
from service.sets.models import Extension, ProblemSet, Question, Release
from service.sets.terms import terms_from

_IN_TIME = Sitting.deadline >= bindparam("earliest_deadline", type_=Sitting.deadline.type)
_MAY_STILL_SEND = Sitting.finished_at.is_(None) | ((Sitting.finished_at == Sitting.deadline) & _IN_TIME)
"""Selects all but the exams that are handed in for good; `Paper.grace_left` in SQL."""
_RUNNING = _IN_TIME & _MAY_STILL_SEND & (Member.role == "student")
"""Selects the exams that a student has started and can still answer, on `Sitting` and `Member`."""

_THEIR_ACCOUNT = select(Member.user_id).where(Member.id == bindparam("member")).correlate(None).scalar_subquery()
_STUDYING = (Member.role == "student") & ~Member.dropped & Member.course.has(~Course.locked)
_SAME_PERSON = (Member.id == bindparam("member")) | ((Member.user_id == _THEIR_ACCOUNT) & _STUDYING)
"""Selects a member, and the same account as a student of any other course that is going on."""

_SITS_EXAM = select(select(Sitting.id).join(Sitting.member).where(_SAME_PERSON, _RUNNING).exists())
_IN_RUNNING_EXAMS = (
    select(Variant)
    .join(Variant.sitting)
    .join(Sitting.member)
    .where(_SAME_PERSON, _RUNNING)
    .options(joinedload(Variant.question))
)


def _as_of_now(db: Db, member_id: int | None = None) -> dict[str, object]:
    """The parameters of the statements above."""
    return {"earliest_deadline": db.now - GRACE, "member": member_id}


@dataclass(frozen=True, slots=True)
class Shown:
    marks: bool
    feedback: bool
    telling: bool
    """Feedback that leads straight to the key."""
    solution: bool


EVERYTHING = Shown(marks=True, feedback=True, telling=True, solution=True)
NOTHING = Shown(marks=False, feedback=False, telling=False, solution=False)


class Progress(NamedTuple):
    """How far a student has come with one problem of a set."""

    variant_id: int
    member_id: int
    question_id: int
    attempts_used: int
    perfect: bool
    choices_made: bool


def progress(db: Db, problem_set: ProblemSet, *which: ColumnElement[bool]) -> list[Progress]:
    """It loads no answers. `which` selects on `Variant`, `Question`, `Sitting` and `Member`."""
    rows = db.execute(
        select(Variant.id, Variant.member_id, Variant.question_id, func.count(Submission.id))
        .add_columns(func.coalesce(func.max(Submission.score), 0) == 1, Variant.choices_made)
        .join(Variant.question)
        .join(Variant.sitting)
        .join(Variant.member)
        .outerjoin(Variant.submissions)
        .where(Sitting.set_id == problem_set.id, *which)
        .group_by(Variant.id)
    )
    return list(map(Progress._make, rows))


@once_per_session
def _extended_sets(db: Db, course_id: int) -> set[int]:
    """Those that have not closed for some student on terms of their own."""
    given_minutes = (Sitting.added_seconds > 0) & _RUNNING
    pairs = select(ProblemSet, Member, Extension, given_minutes).join_from(
        Member, ProblemSet, Member.course_id == ProblemSet.course_id
    )
    extended = select(Extension.member_id).join(ProblemSet).where(ProblemSet.course_id == course_id)
    rows = db.execute(
        with_papers(pairs, ProblemSet.id)
        .where(Member.course_id == course_id, Member.role == "student", ~Member.dropped)
        .where(Member.id.in_(extended) | (Member.extra_time_percent > 0) | given_minutes, _MAY_STILL_SEND),
        _as_of_now(db),
    )
    return {row[0].id for row in rows if row[3] or not terms_from(*row[:3]).closed(db.now - GRACE)}


def closed_for_everyone(db: Db, problem_set: ProblemSet) -> bool:
    """Whether the last extension and the last extra time have run out too. Until then a key could be passed on."""
    if problem_set.closes_at is None or db.now < problem_set.closes_at:
        return False
    usual_terms = terms_from(problem_set, Member(role="student", extra_time_percent=0), None)
    return usual_terms.closed(db.now - GRACE) and problem_set.id not in _extended_sets(db, problem_set.course_id)


def shows_anyone(db: Db, problem_set: ProblemSet, rule: Release) -> bool:
    """Whether one of the set's release rules can show anything yet."""
    return closed_for_everyone(db, problem_set) if rule == "closed" else rule != "never"


class Visibility:
    """What the release rules show of one paper at this moment."""

    def __init__(self, db: Db, paper: Paper) -> None:
        self._db, self._paper, self._rules = db, paper, paper.problem_set
        self._final = paper.is_final(db.now)

    @cached_property
    def _closed(self) -> bool:
        return self._final and closed_for_everyone(self._db, self._rules)

    def _allows(self, rule: Release, finished: bool) -> bool:
        if rule == "closed":
            return self._closed
        return (rule == "at-once" and not self._rules.is_exam) or (finished and rule != "never")

    def after(self, attempts_used: int, perfect: bool, choices_made: bool = False) -> Shown:
        """Of a problem with so many attempts used, and perhaps full marks among them."""
        rules = self._rules
        # Full marks end the work too, unless saying so would give the mark away.
        solved = perfect and rules.show_marks == "at-once" and not rules.is_exam
        finished = self._final or solved or self._paper.out_of_attempts(attempts_used, choices_made)
        marks = self._allows(rules.show_marks, finished)
        feedback = marks and self._allows(rules.show_feedback, finished)
        solution = marks and self._allows(rules.show_solutions, finished)
        if rules.is_tutorial and rules.show_solutions != "never":
            # It is there to teach, and those who went wrong need the explanation most.
            return Shown(marks, feedback, telling=True, solution=solution or attempts_used > 0)
        return Shown(marks, feedback, feedback and finished, solution)

    def shown(self, work: Work) -> Shown:
        variant = work.variant
        perfect = any(each.score == 1 for each in variant.submissions)
        shown = self.after(variant.attempts_used, perfect, variant.choices_made)
        if (shown.feedback or shown.solution) and answers_running_exam(self._db, work):
            return replace(NOTHING, marks=True)
        return shown

    def total_after(self, problems: Iterable[Progress]) -> bool:
        """The set's score is shown once the marks of all its problems are. `problems` is read only if it matters."""
        rules = self._rules
        if not (rules.published or self._paper.member.is_staff):
            return False
        if self._allows(rules.show_marks, self._final):
            return True
        if rules.show_marks != "finished" or rules.is_exam or self._paper.terms.attempts is None:
            return False
        finished = sum(self._paper.out_of_attempts(each.attempts_used, each.choices_made) for each in problems)
        return finished == rules.problem_count

    def _progress(self) -> Iterable[Progress]:
        yield from progress(self._db, self._rules, Member.id == self._paper.member.id, ~Question.removed)

    @property
    def total(self) -> bool:
        return self.total_after(self._progress())


def sittings_with_total_shown(db: Db, problem_set: ProblemSet, which: ColumnElement[bool]) -> list[int]:
    """Of those that `which` selects on `Sitting` and `Member`, in a fixed number of queries."""
    if not (problem_set.published and shows_anyone(db, problem_set, problem_set.show_marks)):
        return []
    by_student: dict[int, list[Progress]] = {}
    for each in progress(db, problem_set, which, ~Question.removed) if problem_set.show_marks == "finished" else ():
        by_student.setdefault(each.member_id, []).append(each)
    return [
        paper.sitting.id
        for paper in class_papers(db, problem_set, which)
        if paper.sitting and Visibility(db, paper).total_after(by_student.get(paper.member.id, ()))
    ]


def sits_exam(db: Db, member: Member) -> bool:
    """Whether this person has started an exam, in any course, and can still answer it."""
    return bool(db.scalar(_SITS_EXAM, _as_of_now(db, member.id)))


def _common_to(variant: Variant) -> frozenset[str]:
    """With the question itself, if that is an instructor's own or has its numbers given."""
    problem, question = variant.problem, variant.question
    if question and (problem.topic == "own" or question.options.get("given")):
        return problem.common_questions() | {json.dumps([question.kind, question.options], sort_keys=True)}
    return problem.common_questions()


@once_per_session
def _in_running_exams(db: Db, member_id: int) -> frozenset[str]:
    return frozenset().union(*map(_common_to, db.scalars(_IN_RUNNING_EXAMS, _as_of_now(db, member_id))))


def asked_in_running_exam(db: Db, member: Member, problem: problems.AnyProblem) -> bool:
    """Whether its key would answer an exam that this person is sitting, in any course."""
    common = problem.common_questions()
    return bool(common and common & _in_running_exams(db, member.id))


def answers_running_exam(db: Db, work: Work) -> bool:
    """The same of a problem in a set, which an exam may also repeat word for word."""
    common = _common_to(work.variant)
    return bool(common and common & _in_running_exams(db, work.member.id))


@once_per_session
def _in_open_sets(db: Db, member_id: int) -> frozenset[str]:
    """The common questions that this person's open sets can ask, or asked before an edit.

    For an exam that they have yet to hand in it holds the whole kind, since the questions themselves are a secret.
    """
    sets = select(Question, ProblemSet, Sitting.finished_at, Variant).join(Question.problem_set)
    asked = db.execute(
        with_papers(sets.join(Member, Member.course_id == ProblemSet.course_id), ProblemSet.id)
        .outerjoin(Variant, (Variant.sitting_id == Sitting.id) & (Variant.question_id == Question.id))
        .where(_SAME_PERSON, ~Question.removed)
        .where(ProblemSet.published, ProblemSet.opens_at.is_(None) | (ProblemSet.opens_at <= db.now)),
        _as_of_now(db, member_id),
    )
    found: set[str] = set()
    for question, problem_set, finished_at, variant in asked.all():
        kind = problems.kind(question.kind)
        possible = kind.possible_questions(kind.options_model.model_validate(question.options))
        if possible and not closed_for_everyone(db, problem_set):
            found |= possible | (variant.problem.common_questions() if variant else set())
            if problem_set.is_exam and not finished_at:
                found.add(question.kind)
    return frozenset(found)


def withheld_in_practice(db: Db, member: Member, problem: problems.AnyProblem) -> bool:
    """Even bare marks would let a student try answers out with no attempt used."""
    common = problem.common_questions()
    return bool(common and {problem.kind, *common} & _in_open_sets(db, member.id))


def shown(db: Db, work: Work) -> Shown:
    if work.paper:
        return Visibility(db, work.paper).shown(work)
    if withheld_in_practice(db, work.member, work.variant.problem):
        return NOTHING
    return replace(EVERYTHING, solution=False) if work.variant.sealed else EVERYTHING
