"""Changing a course's title, time zone and notation, which its sets depend on."""

import problems
from service.assignments.actions import check_question, sets_of
from service.courses.access import require
from service.courses.models import Member
from service.courses.schemas import CourseIn
from service.errors import ConflictError
from service.i18n import _, language
from service.schemas import assign
from service.site import Db


def _require_drawable(db: Db, actor: Member, notation: problems.Convention) -> None:
    """Or students would get an error in place of the set."""
    for assignment in sets_of(db, actor):
        for number, question in enumerate(assignment.questions, 1):
            try:
                check_question(question, notation)
            except problems.BadProblemError as error:
                message = _(
                    "Problem %(number)s of “%(title)s” cannot be asked in this notation, so change it first. %(cause)s",
                    number=number,
                    title=assignment.title,
                    cause=error.text.render(language()),
                )
                raise ConflictError(message) from None


def update_course(db: Db, actor: Member, details: CourseIn) -> None:
    require(actor, "instructor")
    if details.convention != actor.course.notation:
        _require_drawable(db, actor, details.convention)
    assign(actor.course, details)
