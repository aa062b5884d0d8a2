"""Changing which problems a set asks, once some students have been dealt theirs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import delete, exists, select

from service.attempts.models import Override, Sitting, Variant
from service.attempts.papers import WORKED_ON, class_papers
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.rounding import round_half_up
from service.platform.site import Db
from service.sets.builder.revising import BY_STUDENTS, end_trials, revising
from service.sets.builder.schemas import Addition
from service.sets.models import ProblemSet, Question

_WORKED_ON = WORKED_ON | exists().where(Override.variant_id == Variant.id)


def _gaps(db: Db, problem_set: ProblemSet) -> tuple[dict[int, int], set[int]]:
    """By sitting, how many problems each student lacks; and the sittings that hold more of a pool than it draws."""
    asked = select(Variant.sitting_id, Variant.question_id).join(Variant.sitting).join(Variant.question)
    theirs = (Sitting.set_id == problem_set.id, BY_STUDENTS)
    held = defaultdict(set)
    for sitting_id, question_id in db.execute(asked.where(*theirs, ~Question.removed)):
        held[sitting_id].add(question_id)
    sittings = db.scalars(select(Sitting.id).where(*theirs))
    lacking, wanted = {each: len(problem_set.deal(held[each])) for each in sittings}, problem_set.problem_count
    return lacking, {each for each, count in lacking.items() if len(held[each]) + count > wanted}


def _require_answerable(db: Db, problem_set: ProblemSet, lacking: Collection[int], wish: Addition) -> None:
    """A problem counts for everyone, so those who never had it must be able to answer it, or be thought of."""
    papers = class_papers(db, problem_set, Sitting.id.in_(lacking), dropped_too=True)
    sittings = [(paper, paper.sitting) for paper in papers if paper.sitting]
    if any(sitting.started_at for _paper, sitting in sittings):
        raise ConflictError(
            _("Students have started this exam, so a new problem would not reach them all. Set it in another exam.")
        )
    finished = sum(
        sitting.score is not None and not paper.member.dropped and paper.is_final(db.now) for paper, sitting in sittings
    )
    if finished and not wish.despite_finished:
        message = _(
            "The set has closed for students who have a score (%(count)s), so they would get 0 for the new problem. "
            "They would keep their points, out of %(total)s. Give the set a later close, or confirm to go ahead.",
            count=finished,
            total=format(round_half_up(problem_set.points), "g"),
        )
        raise ConflictError(message, "despite_finished")


def _pooling(problem_set: ProblemSet) -> object:
    return problem_set.pools, {each.id: each.pool for each in problem_set.questions if each.pool}


@contextmanager
def redealing(db: Db, actor: Member, problem_set: ProblemSet, wish: Addition) -> Iterator[None]:
    """`revising`, around a change of questions or pools. Nothing that a student was dealt is taken back."""
    with revising(db, actor, problem_set, despite_solutions=wish.despite_solutions):
        lacked, pooling = _gaps(db, problem_set)[0], _pooling(problem_set)
        yield
        lacking, overfull = _gaps(db, problem_set)
        if overfull:
            message = _(
                "Students (%(count)s) already have more of a pool's problems than it would draw, and none can be "
                "taken back. Draw more, or duplicate the set and change the copy.",
                count=len(overfull),
            )
            raise ConflictError(message)
        if short := [each for each, count in lacking.items() if count > lacked.get(each, 0)]:
            _require_answerable(db, problem_set, short, wish)
        if pooling != _pooling(problem_set):
            end_trials(db, problem_set)


def require_replaceable(db: Db, question: Question) -> None:
    """Before it is removed. Its pool would deal another in its place, so the points earned on it would be lost."""
    pooled = [each for each in question.problem_set.questions if each.pool and each.pool == question.pool]
    if question not in pooled or len(pooled) <= question.problem_set.pool_draws[question.pool or ""]:
        return
    counts = Sitting.started_at.is_not(None) | (Sitting.score.is_not(None) if question.void else _WORKED_ON)
    theirs = select(Sitting.id).join(Variant).where(Variant.question_id == question.id, BY_STUDENTS, counts)
    if students := db.scalars(theirs).all():
        message = _(
            "Students (%(count)s) have drawn this problem and begun, so it must stay in its pool. If it is void, they "
            "get its points and nobody else draws it. Use Correct and regrade for that.",
            count=len(students),
        )
        raise ConflictError(message)


def keep_replacements(db: Db, question: Question) -> None:
    """After it is restored. Those who were dealt another in its place keep that one."""
    overfull = _gaps(db, question.problem_set)[1]
    db.execute(delete(Variant).where(Variant.question_id == question.id, Variant.sitting_id.in_(overfull), ~_WORKED_ON))
