"""The accounts and memberships of the people that a platform vouches for. An email address never joins two of them."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import contains_eager

from service.attempts.models import Sitting
from service.attempts.papers import HOLDS_WORK
from service.integrations.lti.grades import owe
from service.integrations.lti.messages import Launch, LmsPerson, RosterEntry
from service.integrations.lti.models import Context, Enrolment, Identity, Platform
from service.people.accounts.actions import require_not_disabled
from service.people.accounts.models import User
from service.people.courses.models import Member, Role
from service.people.roster.members import restoring
from service.platform.errors import ForbiddenError
from service.platform.i18n import _
from service.platform.site import Db

_VISIT = timedelta(days=1)


def accounts_of(db: Db, platform: Platform, people: Sequence[LmsPerson]) -> dict[str, User]:
    """By subject, made where missing."""
    subjects = Identity.subject.in_([person.subject for person in people])
    known = db.scalars(select(Identity).where(Identity.platform_id == platform.id, subjects))
    users = {identity.subject: identity.user for identity in known}
    for person in people:
        if person.subject not in users:
            user = users[person.subject] = User(name=f"{platform.name} {person.subject[:8]}", created_at=db.now)
            db.add(Identity(user=user, platform_id=platform.id, subject=person.subject))
        users[person.subject].name = person.full_name or users[person.subject].name
    db.flush()
    return users


def _new_members(db: Db, context: Context, newcomers: Sequence[tuple[User, LmsPerson]]) -> list[Member]:
    """A member from a roster file goes to the person with its student ID, unless there is work in it.

    Some platforms let people edit their own ID, so it must never open someone else's work.
    """
    if not newcomers:
        return []
    has_work = select(Sitting.id).where(Sitting.member_id == Member.id).exists()
    numbered = select(Member, has_work).where(
        Member.course_id == context.course_id, Member.student_id.in_([person.student_id for _user, person in newcomers])
    )
    rows = db.execute(numbered).all()
    taken = {member.student_id for member, _worked in rows}
    free = {
        member.student_id: member for member, worked in rows if not (worked or member.user_id or not member.is_student)
    }
    members = []
    for user, person in newcomers:
        member = free.pop(person.student_id, None) or Member(
            course=context.course, name=user.name, student_id=None if person.student_id in taken else person.student_id
        )
        member.user_id = user.id
        taken.add(person.student_id)
        members.append(member)
    db.add_all(members)
    db.flush()
    # Left by an earlier holder whom staff took out of the member.
    db.execute(delete(Enrolment).where(Enrolment.member_id.in_([member.id for member in members])))
    return members


def _enrolments(db: Db, context: Context, people: Sequence[LmsPerson]) -> list[Enrolment]:
    """One for each person, who must be distinct, in their order. The context must be locked."""
    users = accounts_of(db, context.platform, people)
    members = select(Member, Enrolment).outerjoin(Enrolment, Enrolment.member_id == Member.id)
    theirs = (Member.course_id == context.course_id, Member.user_id.in_([user.id for user in users.values()]))
    found: dict[int | None, tuple[Member, Enrolment | None]] = {
        member.user_id: (member, enrolment) for member, enrolment in db.execute(members.where(*theirs))
    }
    newcomers = [(users[person.subject], person) for person in people if users[person.subject].id not in found]
    found |= {member.user_id: (member, None) for member in _new_members(db, context, newcomers)}
    enrolments = []
    for person in people:
        member, enrolment = found[users[person.subject].id]
        member.name = person.full_name or member.name
        if person.email and person.email.lower() != member.email:
            # People can edit their address in an LMS, so a roster file must no longer match on it.
            member.email, member.on_roster = person.email.lower(), False
        enrolments.append(enrolment or Enrolment(context_id=context.id))
        enrolments[-1].member = member
    db.add_all(enrolments)
    return enrolments


def _apply_roles(db: Db, roles: Sequence[tuple[Enrolment, Role | None]]) -> None:
    changed = [(enrolment, role) for enrolment, role in roles if role != enrolment.role]
    returning = [enrolment.member for enrolment, role in changed if role and enrolment.member.dropped]
    with restoring(db, returning[0].course_id) if returning else nullcontext():
        for enrolment, role in changed:
            if role is None or enrolment.role is None:
                enrolment.member.dropped = role is None
            enrolment.role, enrolment.member.role = role, role or enrolment.member.role
    if changed:
        owe(db, Member.id.in_([enrolment.member.id for enrolment, _role in changed]))


def not_let_in() -> ForbiddenError:
    return ForbiddenError(_("Only this course's students, assistants and instructors can open Gatework."))


def require_account_enabled(db: Db, platform: Platform, launch: Launch) -> None:
    if identity := db.scalar(select(Identity).filter_by(platform_id=platform.id, subject=launch.subject)):
        require_not_disabled(identity.user)


def _role_when_unenrolled(context: Context, enrolment: Enrolment, launch: Launch) -> Role:
    """For a launch that names no role in the course."""
    member, is_known = enrolment.member, enrolment.role is not None or enrolment.member.dropped
    # Once an enrolment is concluded, as at the end of term, Canvas names no role.
    if is_known and member.role == "instructor" and context.product == "canvas" and not launch.is_enrolled:
        return enrolment.role or "instructor"
    # A former student who also administers something must not have their work turned into a trial.
    if launch.administers_lms and not (is_known and member.is_student):
        return "guest"
    raise not_let_in()


def admit(db: Db, context: Context, launch: Launch) -> Member:
    [enrolment] = _enrolments(db, context, [launch])
    role = launch.role or _role_when_unenrolled(context, enrolment, launch)
    enrolment.launched_at = db.now
    _apply_roles(db, [(enrolment, role)])
    if enrolment.member.dropped:
        raise ForbiddenError(_("You were removed from this course. Ask your instructor to add you again."))
    return enrolment.member


def admit_as_instructor(db: Db, context: Context, launch: Launch) -> Member:
    """Whoever sets a course up. A designer or an administrator would otherwise be a guest in it."""
    member = admit(db, context, launch)
    member.role = "instructor"
    return member


def _listed_role(context: Context, enrolment: Enrolment, entry: RosterEntry) -> Role | None:
    # Moodle lists a non-editing teacher as a learner, and only their launch says otherwise.
    if context.product == "moodle" and entry.role == "student" and enrolment.launched_at:
        return enrolment.role or entry.role
    return entry.role


def take_roster_page(db: Db, context: Context, entries: Sequence[RosterEntry]) -> int:
    """Returns how many of the entries are people of the course."""
    active = list({each.subject: each for each in entries if each.role and each.status in (None, "Active")}.values())
    roles = []
    for enrolment, entry in zip(_enrolments(db, context, active), active, strict=True):
        enrolment.listed_at = db.now
        roles.append((enrolment, _listed_role(context, enrolment, entry)))
    _apply_roles(db, roles)
    return len(active)


def drop_unlisted(db: Db, context: Context, since: datetime) -> None:
    """After a whole roster has been read. Their work is kept, and they come back if the LMS lists them again."""

    def has_left(enrolment: Enrolment) -> bool:
        # An LMS's administrators and its test student launch without being on the roster.
        visiting = enrolment.role != "student" and enrolment.listed_at is None
        if visiting and enrolment.role == "guest":
            return False
        return enrolment.launched_at is None or enrolment.launched_at < (since - _VISIT if visiting else since)

    unlisted = (
        select(Enrolment)
        .join(Enrolment.member)
        .join(Identity, Identity.user_id == Member.user_id)
        .where(Enrolment.context_id == context.id, Enrolment.role.is_not(None))
        .where(Enrolment.listed_at.is_(None) | (Enrolment.listed_at < since))
        .options(contains_eager(Enrolment.member))
    )
    if context.product == "canvas":
        # A concluded enrolment leaves Canvas's roster too, and the term's marks must stay in the gradebook.
        unlisted = unlisted.where(~((Member.role == "student") & HOLDS_WORK))
    gone = list(filter(has_left, db.scalars(unlisted)))
    for enrolment in gone:
        enrolment.listed_at = None
    _apply_roles(db, [(enrolment, None) for enrolment in gone])
