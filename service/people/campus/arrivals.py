"""Which account a campus sign-in lands in: only ever the one with its identity, and never one with its address.

Addresses here are unchecked, and a campus gives old ones to new people.
"""

from typing import NamedTuple

from sqlalchemy import delete, select

from service.attempts.papers import HOLDS_WORK
from service.people.accounts.actions import require_not_disabled
from service.people.accounts.models import Link, User
from service.people.courses.actions import lock_people
from service.people.courses.models import Course, Member
from service.people.roster.members import remove_idle_account
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db


class Arrival(NamedTuple):
    """Whom the provider vouches for."""

    identity: str
    name: str
    email: str | None
    verified: bool


def _holder(db: Db, arrival: Arrival) -> User | None:
    user = db.scalar(select(User).filter_by(campus_identity=arrival.identity))
    if user:
        require_not_disabled(user)
    return user


def settled_account(db: Db, arrival: Arrival) -> User | None:
    """None also for one that holds nothing yet, so that its holder may still connect an older account instead."""
    user = _holder(db, arrival)
    if user and (
        user.password_hash or user.rank != "user" or db.scalar(select(Member.id).filter_by(user=user).limit(1))
    ):
        return user
    return None


def new_account(db: Db, arrival: Arrival) -> User:
    row = db.upsert(User).values(name=arrival.name, campus_identity=arrival.identity, created_at=db.now)
    db.execute(row.on_conflict_do_nothing())
    return _holder(db, arrival) or new_account(db, arrival)


def connect(db: Db, arrival: Arrival, user: User) -> User:
    """To an account whose password has just been given."""
    if settled_account(db, arrival) not in (None, user):
        raise ConflictError(_("This campus account already has an account here."))
    if empty := _holder(db, arrival):
        remove_idle_account(db, None if empty is user else empty.id)
    user.campus_identity = arrival.identity
    return user


def keep_up(user: User, arrival: Arrival) -> None:
    user.campus_email = arrival.email
    if user.password_hash is None:
        user.name = arrival.name


def claim_members(db: Db, user: User, arrival: Arrival) -> None:
    """Students that staff listed under this verified address. One that holds work needs its link."""
    if not (arrival.verified and arrival.email):
        return
    waiting = (
        select(Member)
        .filter_by(email=arrival.email, on_roster=True, role="student", dropped=False, user_id=None)
        .where(Member.course.has(~Course.locked), ~HOLDS_WORK)
    )
    courses = select(Course).where(Course.id.in_(waiting.with_only_columns(Member.course_id).correlate(None)))
    for course in db.scalars(courses.order_by(Course.id)).all():
        lock_people(db, course)
        rows = db.scalars(waiting.filter_by(course_id=course.id)).all()
        if len(rows) == 1 and not db.scalar(select(Member.id).filter_by(course_id=course.id, user_id=user.id)):
            rows[0].user_id = user.id
            db.execute(delete(Link).filter_by(member_id=rows[0].id))
