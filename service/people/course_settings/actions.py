import problems
from service.people.course_settings.time_zone import change_time_zone
from service.people.courses.access import require
from service.people.courses.models import Member
from service.people.courses.schemas import CourseChange
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.platform.site import Db
from service.sets.actions import check_question, sets_of


def _require_drawable(db: Db, actor: Member, notation: problems.Convention) -> None:
    """Or students would get an error in place of the set."""
    for problem_set in sets_of(db, actor):
        for number, question in enumerate(problem_set.questions, 1):
            try:
                check_question(question, notation)
            except problems.BadProblemError as error:
                message = _(
                    "Problem %(number)s of “%(title)s” cannot be asked in this notation, so change it first. %(cause)s",
                    number=number,
                    title=problem_set.title,
                    cause=error.text.render(language()),
                )
                raise ConflictError(message) from None


def update_course(db: Db, actor: Member, details: CourseChange) -> None:
    require(actor, "instructor")
    if details.convention != actor.course.notation:
        _require_drawable(db, actor, details.convention)
    if details.time_zone != actor.course.time_zone:
        change_time_zone(db, actor, details)
    actor.course.title, actor.course.convention = details.title, details.convention.model_dump()
