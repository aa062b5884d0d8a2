"""What waits for a member of staff. Each sort costs one query, whatever the number of courses."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, func, or_, select

from service.attempts.models import Sitting, Submission, Variant
from service.grading.corrections.models import Dispute
from service.grading.review.answers import AWAITING
from service.grading.review.models import WrittenAnswer
from service.integrations.lti.models import Context, Grade, LineItem
from service.integrations.webhooks.models import Delivery, Receiver
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.i18n import N_
from service.platform.site import Db
from service.sets.models import ProblemSet, Question


class StaffScope(NamedTuple):
    courses: Collection[int]
    students: ColumnElement[bool]
    """Those in the reader's care."""


class Sort(NamedTuple):
    label: str
    endpoint: str
    """The page of the course where it is dealt with."""
    tone: Literal["danger", "warning", "secondary"]
    instructors_only: bool
    counts: Callable[[StaffScope], Select[*tuple[Any, ...]]]
    """Selects a course's id and a count."""


class Need(NamedTuple):
    sort: Sort
    waiting: int


def _reviews(reach: StaffScope) -> Select[int, int]:
    """Equal answers take one ruling, and so count once."""
    counted = select(WrittenAnswer.course_id, func.count(WrittenAnswer.fingerprint.distinct()))
    answers = counted.join(WrittenAnswer.submission).join(Submission.variant).join(Variant.member)
    return answers.where(WrittenAnswer.course_id.in_(reach.courses), reach.students, AWAITING)


def _disputes(reach: StaffScope) -> Select[int, int]:
    # By id, or SQLite walks every variant of the course to find the few.
    unanswered = Variant.id.in_(select(Dispute.variant_id).filter_by(reply=None).correlate(None))
    disputes = select(Member.course_id, func.count()).select_from(Dispute).join(Variant)
    asked = disputes.join(Variant.member).join(Variant.question)
    return asked.where(unanswered, Dispute.reply.is_(None), ~Question.removed, reach.students)


def _failed_grades(reach: StaffScope) -> Select[int, int]:
    grades = select(Context.course_id, func.count()).select_from(Grade).join(LineItem).join(LineItem.context)
    owned = grades.join(Sitting, Sitting.id == Grade.sitting_id).join(Sitting.member)
    return owned.where(Context.course_id.in_(reach.courses), Grade.error.is_not(None), ~Member.dropped)


def _failed_events(reach: StaffScope) -> Select[int, int]:
    deliveries = select(Receiver.course_id, func.count()).join(Delivery)
    return deliveries.where(Receiver.course_id.in_(reach.courses), Delivery.state == "failed")


def _drafts(reach: StaffScope) -> Select[int, int]:
    sets = select(ProblemSet.course_id, func.count())
    return sets.where(ProblemSet.course_id.in_(reach.courses), ~ProblemSet.published)


_SORTS = (
    Sort(N_("Grades that did not reach the LMS"), "lti.connection", "danger", True, _failed_grades),
    Sort(N_("Events that were not delivered"), "webhooks.overview", "danger", True, _failed_events),
    Sort(N_("Disputes to answer"), "corrections.open_disputes", "warning", False, _disputes),
    Sort(N_("Written answers to review"), "review.marking", "warning", False, _reviews),
    Sort(N_("Drafts that students cannot see yet"), "attempts.course", "secondary", True, _drafts),
)
"""The most pressing first."""


def needs(db: Db, members: Sequence[Member]) -> dict[int, list[Need]]:
    """By course, for one person. Nothing waits in a course that is locked."""
    found: dict[int, list[Need]] = defaultdict(list)
    staff = [each for each in members if each.is_staff and not each.course.locked]
    for sort in _SORTS:
        if readers := [each for each in staff if each.role == "instructor" or not sort.instructors_only]:
            query = sort.counts(StaffScope([each.course_id for each in readers], or_(*map(in_care_of, readers))))
            for course_id, waiting in db.execute(query.group_by(query.selected_columns[0])):
                found[course_id].append(Need(sort, waiting))
    return found
