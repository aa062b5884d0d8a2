"""A student's sets in the order in which they matter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from service.attempts.models import Sitting
from service.attempts.papers import Paper, with_papers
from service.people.courses.models import Member
from service.platform.site import Db
from service.reports.gradebook.excuses import excuses_of
from service.sets.models import Extension, ProblemSet
from service.sets.terms import terms_from

_NEVER = datetime.max.replace(tzinfo=UTC)


class AgendaRow(NamedTuple):
    paper: Paper
    submitted: int
    """How many of its problems have been. That gives away no mark."""
    ends_at: datetime | None
    """The time that the student works towards."""
    excused: bool


@dataclass(slots=True)
class Agenda:
    due: list[AgendaRow] = field(default_factory=list)
    """A running exam, then whatever ends soonest."""
    later: list[AgendaRow] = field(default_factory=list)
    """Not open yet."""
    done: list[AgendaRow] = field(default_factory=list)
    """Wholly submitted, closed or excused. The latest comes first."""


def _task(paper: Paper, *, excused: bool) -> AgendaRow:
    sitting, terms = paper.sitting, paper.terms
    submitted = len(sitting.problem_scores) if sitting and sitting.score is not None else 0
    return AgendaRow(paper, submitted, (sitting and sitting.deadline) or terms.due_at or terms.closes_at, excused)


def _agenda(tasks: list[AgendaRow], now: datetime) -> Agenda:
    agenda = Agenda()
    for task in sorted(tasks, key=lambda task: task.ends_at or _NEVER):
        problem_set, phase = task.paper.problem_set, task.paper.phase(now)
        if phase == "open" and problem_set.is_exam:
            agenda.due.insert(0, task)
        elif phase == "over" or task.excused or 0 < problem_set.problem_count <= task.submitted:
            agenda.done.insert(0, task)
        else:
            (agenda.later if phase == "waiting" else agenda.due).append(task)
    return agenda


def agendas(db: Db, members: Sequence[Member]) -> dict[int, Agenda]:
    """By course, for one person, in any number of courses, in three queries."""
    students = [each for each in members if not each.is_staff]
    if not students:
        return {}
    theirs = Member.id.in_([each.id for each in students])
    excuses = excuses_of(db, theirs)
    sets = select(Member, ProblemSet, Extension, Sitting).join(ProblemSet, ProblemSet.course_id == Member.course_id)
    query = with_papers(sets, ProblemSet.id).where(theirs, ProblemSet.published)
    query = query.order_by(ProblemSet.id).options(selectinload(ProblemSet.questions))
    tasks: dict[int, list[AgendaRow]] = defaultdict(list)
    for member, problem_set, extension, sitting in db.execute(query):
        paper = Paper(member, problem_set, terms_from(problem_set, member, extension), sitting)
        tasks[member.course_id].append(_task(paper, excused=problem_set.id in excuses.get(member.id, ())))
    return {each.course_id: _agenda(tasks[each.course_id], db.now) for each in students}
