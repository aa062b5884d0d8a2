"""How far a class has come with each set."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import func, or_, select

from service.attempts.models import Sitting
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.site import Db
from service.sets.models import ProblemSet


@dataclass(slots=True)
class Turnout:
    students: int = 0
    begun: dict[ProblemSet, int] = field(default_factory=dict)
    """Every set, in the order of making, with how many of the students have a score on it."""
    upcoming: list[ProblemSet] = field(default_factory=list)
    """The published sets whose end is still to come, the soonest first."""


def turnouts(db: Db, members: Sequence[Member]) -> dict[int, Turnout]:
    """By course, of the students in one person's care, in three queries."""
    staff = [each for each in members if each.is_staff]
    found = {each.course_id: Turnout() for each in staff}
    if not staff:
        return found
    present = (or_(*map(in_care_of, staff)), ~Member.dropped)
    classes = select(Member.course_id, func.count()).where(*present).group_by(Member.course_id)
    for course_id, count in db.execute(classes):
        found[course_id].students = count
    scores = select(Sitting.set_id, func.count(Sitting.score)).join(Sitting.member).where(*present)
    begun = dict(db.execute(scores.group_by(Sitting.set_id)).all())
    sets = db.scalars(select(ProblemSet).where(ProblemSet.course_id.in_(found)).order_by(ProblemSet.id)).all()
    for each in sets:
        found[each.course_id].begun[each] = begun.get(each.id, 0)
    ends = {each: end for each in sets if each.published and (end := each.due_at or each.closes_at) and end >= db.now}
    for each in sorted(ends, key=ends.__getitem__):
        found[each.course_id].upcoming.append(each)
    return found
