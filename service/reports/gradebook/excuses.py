"""Letting one student off one set. Their work on it is kept, and counts again if the excuse is withdrawn."""

from collections import defaultdict

from sqlalchemy import ColumnElement, select

from service.attempts.papers import paper_of
from service.people.courses.access import find_student, not_found, require, require_unlocked
from service.people.courses.models import Member
from service.platform.site import Db
from service.reports.gradebook.models import Excuse
from service.reports.gradebook.signals import excuse_changed
from service.sets.models import ProblemSet


def excuses_of(db: Db, whose: ColumnElement[bool]) -> dict[int, dict[int, str]]:
    """The reasons of those in force, by member and then by set. `whose` selects on `Member`."""
    rows = select(Excuse.member_id, Excuse.set_id, Excuse.excused, Excuse.reason)
    rows = rows.join(Member, Member.id == Excuse.member_id).where(whose).order_by(Excuse.id)
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for member_id, set_id, excused, reason in db.connection().execute(rows):
        if excused:
            found[member_id][set_id] = reason
        else:
            found[member_id].pop(set_id, None)
    return found


def is_excused(db: Db, member_id: int, set_id: int) -> bool:
    return set_id in excuses_of(db, Member.id == member_id)[member_id]


def set_excused(db: Db, actor: Member, problem_set: ProblemSet, member_id: int, reason: str | None) -> None:
    """With no `reason`, not even an empty one, the set counts again."""
    require(actor, "instructor")
    if problem_set.course_id != actor.course_id:
        raise not_found()
    student = find_student(db, actor, member_id)
    sitting = paper_of(db, student, problem_set, lock=True).sitting
    require_unlocked(actor.course)
    if excuses_of(db, Member.id == student.id)[student.id].get(problem_set.id) == reason:
        return
    made = {"reason": reason or "", "author_id": actor.id, "made_at": db.now}
    db.add(Excuse(set_id=problem_set.id, member_id=student.id, excused=reason is not None, **made))
    if sitting:
        excuse_changed.send(db, problem_set=problem_set, sittings=[sitting])
