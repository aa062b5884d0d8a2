"""What every change to a set goes through, so that none loses work or hands out marks unnoticed."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, delete, select, true

from service.attempts.changes import changing_terms
from service.attempts.locking import lock_work_of
from service.attempts.models import Sitting
from service.attempts.scoring import Change
from service.people.courses.access import require, require_unlocked
from service.people.courses.models import Member, Role
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet

BY_STUDENTS = Sitting.member.has(role="student")


def hold(db: Db, actor: Member, problem_set: ProblemSet, least: Role = "instructor") -> None:
    """Check that the actor may change the set, and make other editors wait."""
    require(actor, least)
    require_unlocked(actor.course)
    db.flush()
    db.refresh(problem_set, with_for_update={"key_share": True})
    problem_set.revision += 1


def running(db: Db, problem_set: ProblemSet, *which: ColumnElement[bool]) -> set[int]:
    """The sittings of students whose exam clocks run."""
    unfinished = select(Sitting.id).filter_by(set_id=problem_set.id, finished_at=None)
    return set(db.scalars(unfinished.where(BY_STUDENTS, Sitting.deadline > db.now, *which)))


@contextmanager
def revising(
    db: Db, actor: Member, *sets: ProblemSet, despite_solutions: bool = False, student: Member | None = None
) -> Iterator[None]:
    """Around a change of the sets, or of one student's terms. Afterwards deadlines and scores follow it."""
    at_work: set[int] = set()
    for problem_set in sets:
        hold(db, actor, problem_set)
        at_work |= running(db, problem_set, Sitting.member_id == student.id if student else true())
    students = [student] if student else None
    with changing_terms(db, sets, Change("rules", actor), students, despite_solutions=despite_solutions):
        yield
    cut_off = select(Sitting.id).where(Sitting.id.in_(at_work), Sitting.deadline <= db.now).filter_by(finished_at=None)
    if at_work and (ended := db.scalars(cut_off).all()):
        message = _(
            "This would at once end the exam for students who are still working (%(count)s). "
            "Leave them some time, or wait until they have finished.",
            count=len(ended),
        )
        raise ConflictError(message)


def end_trials(db: Db, problem_set: ProblemSet) -> None:
    """Staff's own copies go when the set changes, so that the student's view shows it as it now is."""
    db.execute(delete(Sitting).where(Sitting.set_id == problem_set.id, ~BY_STUDENTS))


def end_own_trial(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    require(actor, "assistant")
    lock_work_of(db, actor)
    db.execute(delete(Sitting).filter_by(set_id=problem_set.id, member_id=actor.id))
