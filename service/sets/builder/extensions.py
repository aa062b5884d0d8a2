"""More time or more attempts: for one student on one set, or for one student in every exam."""

from sqlalchemy import ColumnElement, delete, select

from service.people.courses.access import in_care_of, require, require_unlocked
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.schemas import validate
from service.platform.site import Db
from service.sets.builder.revising import revising
from service.sets.builder.schemas import ExtensionIn, ExtensionOut, ExtraTimeIn, StudentRef
from service.sets.models import Extension, ProblemSet
from service.sets.terms import EXTENDED_TERMS


def students_of(db: Db, actor: Member, *which: ColumnElement[bool]) -> list[StudentRef]:
    columns = select(*(getattr(Member, name) for name in StudentRef.model_fields))
    rows = db.execute(columns.where(in_care_of(actor), ~Member.dropped, *which).order_by(Member.name, Member.id))
    return [StudentRef(**row) for row in rows.mappings()]


def extendable(problem_set: ProblemSet) -> list[str]:
    """The fields of an extension that can make a difference to this set."""
    limits = {
        "due_at": problem_set.due_at,
        "closes_at": problem_set.closes_at,
        "extra_attempts": problem_set.attempts and not problem_set.is_exam,
        "extra_minutes": problem_set.is_exam,
    }
    return [name for name, limit in limits.items() if limit]


def _view(extension: Extension, student: Member) -> ExtensionOut:
    terms = {name: getattr(extension, name) for name in EXTENDED_TERMS}
    return ExtensionOut(student=StudentRef.model_validate(student), **terms)


def extensions_of(db: Db, actor: Member, problem_set: ProblemSet) -> list[ExtensionOut]:
    query = select(Extension, Member).join(Member).where(Extension.set_id == problem_set.id)
    return [_view(*row) for row in db.execute(query.where(in_care_of(actor), ~Member.dropped).order_by(Member.name))]


def _check_extension(problem_set: ProblemSet, details: ExtensionIn) -> None:
    for name in (name for name in EXTENDED_TERMS if getattr(details, name)):
        if name not in extendable(problem_set):
            raise InvalidError(_("This set has no such limit to extend."), name)
        if name.endswith("_at") and getattr(details, name) < getattr(problem_set, name):
            raise InvalidError(_("An extension cannot be earlier than the set's own time."), name)
    if details.due_at and details.closes_at and details.closes_at < details.due_at:
        raise InvalidError(_("A set opens, then is due, then closes. This time is too early."), "closes_at")


def _on_top_of(extension: Extension, details: ExtensionIn) -> Json:
    """More attempts and minutes add to those that the student has, and a time never goes back."""
    terms = {}
    for name in EXTENDED_TERMS:
        had, given = getattr(extension, name), getattr(details, name)
        if had and given and name.endswith("_at") and given < had:
            raise InvalidError(_("This student already has longer. To shorten it, use Change in their row."), name)
        terms[name] = (given or had) if name.endswith("_at") else had + given
    return dict(validate(ExtensionIn, terms))


def extend(
    db: Db, actor: Member, problem_set: ProblemSet, student: Member, details: ExtensionIn, *, on_top: bool = False
) -> ExtensionOut:
    """Sets the terms that are given, or adds them `on_top`. The student's other terms stay."""
    with revising(db, actor, problem_set, despite_solutions=details.despite_solutions, student=student):
        _check_extension(problem_set, details)
        key = {"set_id": problem_set.id, "member_id": student.id}
        stored = db.get(Extension, key, populate_existing=True)
        extension = stored or Extension(**key, extra_attempts=0, extra_minutes=0)
        terms = _on_top_of(extension, details) if on_top else details.model_dump(exclude_unset=True)
        for name in terms.keys() & EXTENDED_TERMS:
            setattr(extension, name, terms[name])
        if not any(getattr(extension, name) for name in EXTENDED_TERMS):
            raise InvalidError(_("Give a later time, more attempts or more minutes."))
        db.add(extension)
    return _view(extension, student)


def withdraw_extension(db: Db, actor: Member, problem_set: ProblemSet, student: Member) -> None:
    with revising(db, actor, problem_set, student=student):
        db.execute(delete(Extension).filter_by(set_id=problem_set.id, member_id=student.id))


def set_extra_time(db: Db, actor: Member, student: Member, details: ExtraTimeIn) -> None:
    """For every exam of the course, running ones too."""
    require(actor, "instructor")
    require_unlocked(actor.course)
    exams = select(ProblemSet).filter_by(course_id=actor.course_id).where(ProblemSet.time_limit_minutes.is_not(None))
    held = db.scalars(exams.order_by(ProblemSet.id)).all()
    with revising(db, actor, *held, despite_solutions=details.despite_solutions, student=student):
        student.extra_time_percent = details.percent
