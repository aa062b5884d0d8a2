"""What the list of courses and a course's first page show. Their routes are in layers that cannot know of it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from babel.dates import format_date, format_timedelta

from service.attempts.views import summary_view
from service.home.agenda import agendas
from service.home.class_progress import turnouts
from service.home.staff_tasks import needs
from service.learning.mastery import stops_mastered
from service.people.courses.models import Course
from service.platform.i18n import language
from service.platform.site import Db
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db
from service.reports.gradebook.grades import own_grade

blueprint = page_blueprint("home")


def _offer_to_templates(name: str, look_up: Callable[[Db, Any], object]) -> None:
    blueprint.add_app_template_global(lambda subject: look_up(db(), subject), name)


_offer_to_templates("agendas_of", agendas)
_offer_to_templates("needs_of", needs)
_offer_to_templates("turnouts_of", turnouts)
_offer_to_templates("summary_of", summary_view)  # With only what the release rules show.
_offer_to_templates("grade_of", own_grade)
_offer_to_templates("mastery_of", stops_mastered)


@blueprint.app_template_filter()
def time_until(moment: datetime) -> str | None:
    """Such as "in 3 days", and None once it has passed."""
    left = moment - db().now
    if left.total_seconds() < 0:
        return None
    return format_timedelta(left, granularity="minute", threshold=2, add_direction=True, locale=language())


@blueprint.app_template_filter()
def month_and_day(moment: datetime, course: Course) -> tuple[str, int]:
    date = moment.astimezone(course.zone).date()
    return format_date(date, "LLL" if language() == "en" else "M月", locale=language()), date.day
