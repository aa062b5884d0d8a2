"""Next term's course: the same sets and notation at later dates, with nobody in it."""

from collections.abc import Iterable
from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

import problems
from service.grading.review.settings import carry_over
from service.learning.arranging import copy_path
from service.people.accounts.models import User
from service.people.courses.access import require
from service.people.courses.actions import create_course
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn
from service.platform.errors import InvalidError
from service.platform.i18n import _, language
from service.platform.schemas import validate
from service.platform.site import Db
from service.reports.gradebook.schemes import copy_scheme
from service.reports.term.schemas import CopyIn
from service.sets.actions import add_checked_set, check_set, describe_set, sets_of
from service.sets.images import require_images
from service.sets.models import ProblemSet
from service.sets.schemas import TIMES, SetIn


def first_day(sets: Iterable[ProblemSet], zone: ZoneInfo) -> date | None:
    times = [at for problem_set in sets for name in TIMES if (at := getattr(problem_set, name))]
    return min(times).astimezone(zone).date() if times else None


def _shifted(details: SetIn, shift: timedelta, zone: ZoneInfo) -> SetIn:
    """Adding to a local time keeps the time on the wall, across changes of the clocks."""
    moved = {name: (at.astimezone(zone) + shift).astimezone(UTC) for name in TIMES if (at := getattr(details, name))}
    # A time in the hour that the clocks skip can overtake the next one.
    return validate(SetIn, details.model_dump() | dict(zip(moved, sorted(moved.values()), strict=True)))


def copy_course(db: Db, user: User, actor: Member, request: CopyIn) -> Member:
    """Returns the user as a member of the copy."""
    require(actor, "instructor")
    course, sets = actor.course, sets_of(db, actor)
    start = first_day(sets, course.zone)
    if start and not request.first_day:
        # With last term's dates, every set would be closed and show its solutions.
        raise InvalidError(_("This is required."), "first_day")
    shift = request.first_day - start if start and request.first_day else timedelta()
    copies = [_shifted(describe_set(problem_set), shift, course.zone) for problem_set in sets]
    for details in copies:
        details.published &= request.publish
        details.despite_past_close = request.despite_past_close
        with problems.located(problems.Text.of(details.title).render(language())):
            check_set(details, course.notation)
    teacher = create_course(
        db, user, CourseIn(title=request.title, time_zone=course.time_zone, convention=course.notation)
    )
    require_images(db, teacher, copies)
    for details in copies:
        add_checked_set(db, teacher.course, details)
    carry_over(db, course, teacher.course)
    copy_scheme(db, actor, teacher)
    copy_path(db, course, teacher)
    return teacher
