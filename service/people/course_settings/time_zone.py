"""Times are stored as moments, so in a new time zone either the clock shows other times or the moments must move."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import select

from service.attempts.changes import changing_terms
from service.attempts.scoring import Change
from service.people.courses.access import require_unlocked
from service.people.courses.models import Member
from service.people.courses.schemas import CourseChange
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.schemas import TOO_LATE
from service.platform.site import Db
from service.sets.actions import sets_of
from service.sets.models import Extension, ProblemSet
from service.sets.schemas import TIMES


class _Time(NamedTuple):
    row: ProblemSet | Extension
    column: str
    moment: datetime


def _times_to_come(db: Db, sets: Sequence[ProblemSet]) -> list[_Time]:
    """Soonest first. A time that has passed has already decided what was late and what is shown."""
    extensions = db.scalars(select(Extension).where(Extension.set_id.in_([each.id for each in sets])))
    rows: list[ProblemSet | Extension] = [*sets, *extensions]
    times = (
        _Time(row, column, moment)
        for row in rows
        for column in TIMES
        if (moment := getattr(row, column, None)) and moment > db.now
    )
    return sorted(times, key=lambda time: time.moment)


def _on_the_clock(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def change_time_zone(db: Db, actor: Member, details: CourseChange) -> None:
    course, sets = actor.course, sets_of(db, actor)
    require_unlocked(course)
    old, new = course.zone, ZoneInfo(details.time_zone)
    # Late days are counted in the course's zone, so scores follow even if no moment moves.
    with changing_terms(db, sets, Change("rules", actor, _("The course's time zone was changed."))):
        course.time_zone = details.time_zone
        for row, column, moment in _times_to_come(db, sets) if details.keep_times != "moments" else ():
            moved = moment.astimezone(old).replace(tzinfo=new).astimezone(UTC)
            if details.keep_times is None and moved != moment:
                message = _(
                    "In the new zone, %(before)s would read %(after)s. Choose what happens to the times to come.",
                    before=_on_the_clock(moment, old),
                    after=_on_the_clock(moment, new),
                )
                raise ConflictError(message, "keep_times")
            if moved <= db.now:
                message = _(
                    "%(time)s has already passed in the new zone. Change that time first, or keep the same moments.",
                    time=_on_the_clock(moment, old),
                )
                raise ConflictError(message, "keep_times")
            if moved >= TOO_LATE:
                message = _(
                    "%(time)s in the new zone is after 2099 in UTC. Change that time first, or keep the same moments.",
                    time=_on_the_clock(moment, old),
                )
                raise ConflictError(message, "keep_times")
            setattr(row, column, moved)
