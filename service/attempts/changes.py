"""The one guard around every change of rules, points, problems, extensions, extra time or a student's identity.

Deadlines and scores follow the change, and nobody is let back, unasked, to a problem whose solution they were shown.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import contains_eager

from service.attempts.locking import lock_sittings
from service.attempts.models import Disclosure, Sitting, Submission, Variant
from service.attempts.papers import class_papers
from service.attempts.release import Visibility, progress, shows_anyone
from service.attempts.scoring import Change, rescore
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet, Question
from service.sets.pools import total_points

Answering = tuple[int, int]
"""A member's id and a question's."""

_STUDENTS = Member.role == "student"
_DISCLOSED = exists().where(Disclosure.variant_id == Variant.id)
TYPED_IN = exists().where(
    Variant.sitting_id == Sitting.id, Submission.variant_id == Variant.id, Submission.source == "paper"
)
"""Selects the sittings with work from a printed sheet. Reopened, an exam's drafts would replace that work."""


class SolutionsShownError(ConflictError):
    """The change would let these students answer with the solution in hand."""

    def __init__(self, students: set[int]) -> None:
        message = _(
            "Students who could answer again have already been shown their marks or the solutions (%(count)s). "
            "Confirm to go ahead all the same.",
            count=len(students),
        )
        super().__init__(message, "despite_solutions")
        self.students = students


def _record_disclosures(db: Db, problem_set: ProblemSet) -> None:
    """For the whole class, since one student's extension hides the solutions from all the others again."""
    # An exam has one attempt, so there even a bare mark tells too much.
    rules = [problem_set.show_marks] if problem_set.is_exam else [problem_set.show_marks, problem_set.show_solutions]
    if not all(shows_anyone(db, problem_set, rule) for rule in rules):
        return
    unrecorded = progress(db, problem_set, _STUDENTS, ~_DISCLOSED)
    papers = class_papers(db, problem_set, Sitting.id.is_not(None), dropped_too=True) if unrecorded else []
    visible = {paper.member.id: Visibility(db, paper) for paper in papers if paper.readable(db.now)}
    shown = {
        each.variant_id: visible[each.member_id].after(each.attempts_used, each.perfect, each.choices_made)
        for each in unrecorded
        if each.member_id in visible
    }
    rows = [
        {"variant_id": id_} for id_, each in shown.items() if (each.marks if problem_set.is_exam else each.solution)
    ]
    if rows:
        db.connection().execute(db.upsert(Disclosure).on_conflict_do_nothing(), rows)


def _answerable(db: Db, problem_set: ProblemSet, among: set[Answering]) -> set[Answering]:
    """Those with marks still to gain. Being dropped, unpublished or locked is undone too easily to count."""
    if not among:
        return set()
    theirs = Member.id.in_({member_id for member_id, _question_id in among})
    papers = class_papers(db, problem_set, theirs, dropped_too=True)
    unfinished = {paper.member.id: paper for paper in papers if not paper.is_final(db.now)}
    spent = {
        (each.member_id, each.question_id)
        for each in progress(db, problem_set, Member.id.in_(unfinished))
        if each.perfect or unfinished[each.member_id].out_of_attempts(each.attempts_used, each.choices_made)
    }
    asked = set(db.scalars(select(Question.id).filter_by(set_id=problem_set.id, removed=False)))
    return {each for each in among - spent if each[0] in unfinished and each[1] in asked}


def _shown_and_done(db: Db, problem_set: ProblemSet, whose: ColumnElement[bool]) -> set[Answering]:
    _record_disclosures(db, problem_set)
    disclosed = select(Member.id, Question.id).select_from(Disclosure).join(Variant).join(Member).join(Question)
    shown = {
        (row[0], row[1]) for row in db.connection().execute(disclosed.where(Question.set_id == problem_set.id, whose))
    }
    return shown - _answerable(db, problem_set, shown)


def _move_deadlines(db: Db, problem_set: ProblemSet, sittings: Sequence[Sitting]) -> None:
    """An exam that the clock ended reopens if its new deadline is still to come."""
    movable = [each.id for each in sittings if each.started_at and not each.handed_in_by_student]
    for paper in (
        class_papers(db, problem_set, Sitting.id.in_(movable) & ~TYPED_IN, dropped_too=True) if movable else ()
    ):
        sitting, deadline = paper.sitting, paper.own_deadline
        if sitting and (sitting.finished_at is None or (deadline and deadline > db.now)):
            sitting.deadline, sitting.finished_at = deadline, None


def _charge_hints_again(db: Db, sittings: Sequence[Sitting]) -> None:
    hinted = select(Submission).join(Variant).where(Submission.hints.is_not(None))
    theirs = hinted.where(Variant.sitting_id.in_([each.id for each in sittings]))
    for submission in db.scalars(theirs.options(contains_eager(Submission.variant))).all():
        submission.charge_hints(submission.result)


class _Rules:
    """What a set's deadlines and scores depend on, so that a change of anything else locks no student."""

    def __init__(self, db: Db, problem_set: ProblemSet) -> None:
        columns = select(Question.id, Question.points, Question.void, Question.pool)
        asked = db.execute(columns.filter_by(set_id=problem_set.id, removed=False).order_by(Question.id)).all()
        lateness = (
            problem_set.due_at,
            problem_set.late_penalty_percent,
            problem_set.late_penalty_per,
            problem_set.course.zone,
        )
        self.points = total_points(asked, problem_set.pool_draws)
        self.of_clocks = problem_set.time_limit_minutes, problem_set.is_exam and problem_set.closes_at
        self.of_hints = prices = problem_set.hint_prices
        self.of_scores = problem_set.is_exam, problem_set.keep, lateness, asked, self.points, prices


@contextmanager
def changing_terms(
    db: Db,
    problem_sets: Sequence[ProblemSet],
    change: Change,
    students: Collection[Member] | None = None,
    *,
    despite_solutions: bool = False,
    heirs: Mapping[int, int] = MappingProxyType({}),
) -> Iterator[None]:
    """Around a change to the sets or, given `students`, to their terms. After an error the caller rolls back.

    In a merge, `heirs` gives for each member that leaves the one who takes its place.
    """
    whose = _STUDENTS if students is None else Member.id.in_([student.id for student in students])
    before = [(each, _Rules(db, each), _shown_and_done(db, each, whose)) for each in problem_sets]
    yield
    reopened: set[Answering] = set()
    for problem_set, old, shown in before:
        new = _Rules(db, problem_set)
        if students is not None or (old.of_clocks, old.of_scores) != (new.of_clocks, new.of_scores):
            only_theirs = [] if students is None else [Sitting.member.has(whose)]
            sittings = lock_sittings(db, Sitting.set_id == problem_set.id, *only_theirs)
            _move_deadlines(db, problem_set, sittings)
            if old.of_hints != new.of_hints:
                _charge_hints_again(db, sittings)
            if sittings:
                rescore(db, problem_set, sittings, change, old.points)
        if not despite_solutions:
            reopened |= _answerable(db, problem_set, {(heirs.get(who, who), question) for who, question in shown})
    if reopened:
        raise SolutionsShownError({member_id for member_id, _question_id in reopened})
