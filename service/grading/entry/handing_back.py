"""Showing students a set that they sat on paper."""

from datetime import timedelta

from service.attempts.papers import GRACE, class_papers
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.actions import require_problems
from service.sets.builder.revising import revising
from service.sets.models import ProblemSet


def hand_back(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    """Publish it closed, so that nobody can sit it online. Its release rules say what students then see."""
    with revising(db, actor, problem_set):
        require_problems(problem_set.questions)
        if problem_set.published:
            raise ConflictError(_("This set is published already."))
        usual = timedelta(minutes=problem_set.time_limit_minutes or 0)
        papers = class_papers(db, problem_set, in_care_of(actor))
        # Extra time moves a student's close, and the minute of a close is still open.
        extra = max(((paper.terms.time_limit or usual) - usual for paper in papers), default=timedelta())
        closed = (db.now - extra - 2 * GRACE).replace(second=0, microsecond=0) - timedelta(minutes=1)
        problem_set.closes_at = min(problem_set.closes_at or closed, closed)
        for name in ("opens_at", "due_at"):
            if (getattr(problem_set, name) or closed) > problem_set.closes_at:
                setattr(problem_set, name, None)
        problem_set.published = True
