"""A course's level of trust and its adviser, and what the next term's course inherits."""

from typing import Any

from sqlalchemy import func, insert, literal, select

from service.attempts.ruling_models import USUAL_LEVEL, ReviewSettings, Ruling
from service.grading.review.jobs import ADVISE, SETTLE, schedule
from service.grading.review.models import WrittenAnswer
from service.grading.review.schemas import SettingsIn, SettingsOut
from service.people.courses.access import require, require_unlocked
from service.people.courses.models import Course, Member
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db


def settings_of(db: Db, course_id: int) -> SettingsOut:
    row, url = db.get(ReviewSettings, course_id, populate_existing=True), db.site.settings.adviser_url
    return SettingsOut(
        level=row.level if row else USUAL_LEVEL,
        adviser=bool(row and row.adviser and url),
        adviser_host=url.host if url else None,
        adviser_fault=row.adviser_fault if row else "",
    )


def change_settings(db: Db, actor: Member, wish: SettingsIn) -> None:
    require(actor, "instructor")
    require_unlocked(actor.course)
    before = settings_of(db, actor.course_id)
    if wish.adviser and not before.adviser_host:
        raise InvalidError(_("This site has no adviser. Its operator can name one."), "adviser")
    kept = {"level": before.level, "adviser": before.adviser, "adviser_fault": ""}
    values = kept | wish.model_dump(mode="json", exclude_unset=True)
    row = db.upsert(ReviewSettings).values(course_id=actor.course_id, **values)
    db.execute(row.on_conflict_do_update(index_elements=[ReviewSettings.course_id], set_=values))
    for question in db.scalars(select(WrittenAnswer.question).filter_by(course_id=actor.course_id).distinct()).all():
        schedule(db, SETTLE, actor.course_id, question)
        if values["adviser"]:
            schedule(db, ADVISE, actor.course_id, question)


def carry_over(db: Db, course: Course, copy: Course) -> None:
    """Rulings and the level. Audits stay behind: trust is earned again on the new class."""
    copied: dict[Any, Any] = {
        Ruling.course_id: literal(copy.id),
        Ruling.origin_id: func.coalesce(Ruling.origin_id, course.id),
        Ruling.judged: literal({}, Ruling.judged.type),
        **{column: column for column in (Ruling.fingerprint, Ruling.points, Ruling.comment, Ruling.made_at)},
    }
    db.execute(insert(Ruling).from_select(list(copied), select(*copied.values()).where(Ruling.course_id == course.id)))
    db.add(ReviewSettings(course_id=copy.id, level=settings_of(db, course.id).level, adviser=False))
