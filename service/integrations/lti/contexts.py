"""Connecting a course in an LMS to a course here: a new one, a copy, or one whose instructor agrees."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update

from service.integrations.lti.messages import Launch
from service.integrations.lti.models import Context, CourseCode, Enrolment, Identity, Platform, SetKey
from service.integrations.lti.people import admit_as_instructor
from service.integrations.lti.schemas import CodeOut
from service.people.accounts.models import User
from service.people.accounts.tokens import digest
from service.people.courses.access import or_not_found, require
from service.people.courses.models import Course, Member
from service.people.courses.schemas import CourseIn
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.actions import create_set, describe_set
from service.sets.models import ProblemSet

_CODE_LIFETIME = timedelta(days=7)
_UNDATED = dict.fromkeys(("opens_at", "due_at", "closes_at"))
_MAKER_STILL_TEACHES = CourseCode.issuer_id.is_(None) | CourseCode.issuer_id.in_(
    select(Member.id).join(Member.user).where(Member.role == "instructor", ~Member.dropped, ~User.disabled)
)


def lock_context(db: Db, *criteria: ColumnElement[bool]) -> Context | None:
    """Whatever writes a context's people, keys or columns holds this lock."""
    query = select(Context).where(*criteria).with_for_update(of=Context, key_share=True)
    return db.scalar(query.execution_options(populate_existing=True))


def _note_launch(db: Db, context: Context, launch: Launch) -> None:
    context.launched_at = db.now
    if context.sync_due_at is None or (launch.roster_url and not context.roster_url):
        context.sync_due_at = db.now
    context.title = launch.context_title or context.title
    context.product = launch.product or context.product
    # Not every launch names the services.
    context.roster_url = launch.roster_url or context.roster_url
    context.columns_url = launch.columns_url or context.columns_url
    context.scopes = launch.scopes or context.scopes or []


def context_of(db: Db, platform: Platform, launch: Launch) -> Context | None:
    context = lock_context(
        db,
        Context.platform_id == platform.id,
        Context.deployment_id == launch.deployment_id,
        Context.lms_id == launch.context_id,
    )
    if context:
        _note_launch(db, context, launch)
    return context


def _attach(db: Db, platform: Platform, launch: Launch, course: Course) -> Context:
    context = Context(platform=platform, deployment_id=launch.deployment_id, lms_id=launch.context_id, course=course)
    _note_launch(db, context, launch)
    # Whoever used the join link as well would be in the course twice.
    course.has_integrations, course.join_code = True, None
    db.add(context)
    db.flush()
    return context


def taught_courses(db: Db, platform: Platform, launch: Launch) -> Sequence[Course]:
    """What this person may copy, newest first. A link's parameters prove nothing, as any instructor can type them."""
    query = (
        select(Course)
        .join(Member)
        .join(Identity, Identity.user_id == Member.user_id)
        .where(Identity.platform_id == platform.id, Identity.subject == launch.subject)
        .where(Member.role == "instructor", ~Member.dropped)
    )
    return db.scalars(query.order_by(Course.id.desc())).all()


def original_of(db: Db, platform: Platform, launch: Launch) -> ProblemSet | None:
    """The set that a copied link opened in the newest course that this person teaches."""
    taught = [course.id for course in taught_courses(db, platform, launch)]
    keyed = select(ProblemSet).join(SetKey).where(SetKey.key == launch.set_key, ProblemSet.course_id.in_(taught))
    return db.scalar(keyed.order_by(ProblemSet.course_id.desc()).limit(1))


def inherit_set(db: Db, context: Context, actor: Member, original: ProblemSet) -> ProblemSet:
    """Last term's dates would close the copy and show its solutions, so a dated set or an exam becomes a draft."""
    details = describe_set(original)
    if original.is_exam or any(getattr(details, name) for name in _UNDATED):
        details = details.model_copy(update={**_UNDATED, "published": False})
    copy = create_set(db, actor, details)
    for old in db.scalars(select(SetKey).filter_by(set_id=original.id)).all():
        inherited = {"context_id": context.id, "key": old.key, "set_id": copy.id, "points": copy.points}
        db.execute(db.upsert(SetKey).values(inherited).on_conflict_do_nothing())
    return copy


def use_code(db: Db, code: str) -> Course:
    valid = (CourseCode.digest == digest(code.strip()), CourseCode.expires_at > db.now, _MAKER_STILL_TEACHES)
    course_id = db.scalar(delete(CourseCode).where(*valid).returning(CourseCode.course_id))
    if course_id is None:
        raise InvalidError(_("This code is wrong, used or out of date."), "code")
    return db.get_one(Course, course_id)


def find_taught(db: Db, platform: Platform, launch: Launch, chosen: str) -> Course | None:
    taught = {str(course.id): course for course in taught_courses(db, platform, launch)}
    return or_not_found(taught.get(chosen)) if chosen else None


def start_course(db: Db, platform: Platform, launch: Launch, details: CourseIn, source: Course | None) -> None:
    """A new course, with the sets of `source`: one that the person teaches, or has the code of."""
    course = Course(created_at=db.now, **details.model_dump())
    context = _attach(db, platform, launch, course)
    actor = admit_as_instructor(db, context, launch)
    if source:
        course.convention = source.convention
        for original in db.scalars(select(ProblemSet).filter_by(course_id=source.id).order_by(ProblemSet.id)).all():
            inherit_set(db, context, actor, original)


def connect_course(db: Db, platform: Platform, launch: Launch, code: str) -> None:
    course = use_code(db, code)
    context = lock_context(db, Context.course_id == course.id)
    if context is None:
        context = _attach(db, platform, launch, course)
    elif (context.platform_id, context.lms_id) == (platform.id, launch.context_id):
        # The tool was installed again, which gives the same course a new deployment.
        context.deployment_id = launch.deployment_id
    else:
        raise ConflictError(_("That course is connected to another course in an LMS. Copy it instead."), "code")
    admit_as_instructor(db, context, launch)


def issue_code(db: Db, actor: Member) -> CodeOut:
    require(actor, "instructor")
    code, expires_at = secrets.token_urlsafe(12), db.now + _CODE_LIFETIME
    db.merge(CourseCode(course_id=actor.course_id, digest=digest(code), issuer_id=actor.id, expires_at=expires_at))
    return CodeOut(code=code, expires_at=expires_at)


def connection_of(db: Db, actor: Member) -> Context | None:
    require(actor, "instructor")
    return db.scalar(select(Context).filter_by(course_id=actor.course_id))


def find_connection(db: Db, actor: Member) -> Context:
    return or_not_found(connection_of(db, actor))


def came_from_lms(db: Db, member: Member) -> bool:
    return db.get(Enrolment, member.id) is not None


def disconnect(db: Db, actor: Member) -> None:
    """Everyone who came from the LMS is dropped, with their work kept."""
    context = find_connection(db, actor)
    if came_from_lms(db, actor):
        raise ConflictError(_("You sign in through this LMS, so disconnecting it would shut you out."))
    enrolled = select(Enrolment.member_id).filter_by(context_id=context.id)
    db.execute(update(Member).where(Member.id.in_(enrolled)).values(dropped=True))
    db.delete(context)
