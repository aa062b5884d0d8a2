"""Listing, adding, changing and dropping the people of a course, one at a time."""

from contextlib import AbstractContextManager, nullcontext

from sqlalchemy import ColumnElement, Select, and_, delete, func, select

from service.attempts.changes import changing_terms
from service.attempts.papers import HOLDS_WORK
from service.attempts.scoring import Change
from service.people.accounts.models import Link, User
from service.people.accounts.search import search_page
from service.people.courses.access import find_member, in_care_of, not_found, or_not_found, require, require_unlocked
from service.people.courses.actions import lock_people
from service.people.courses.models import Member
from service.people.roster.schemas import PeopleSearch, PersonChange, PersonIn
from service.people.roster.sections import SectionMove, note_moves
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.schemas import assign
from service.platform.site import Db
from service.sets.models import ProblemSet

SHOWN: dict[str, ColumnElement[bool]] = {
    "current": ~Member.dropped,
    "waiting": and_(~Member.dropped, Member.user_id.is_(None)),
    "unlisted": and_(~Member.dropped, ~Member.on_roster, Member.student_id.is_(None)),
    "dropped": Member.dropped.is_(True),
}


def search_students(db: Db, actor: Member, search: PeopleSearch) -> tuple[int, list[Member]]:
    query = select(Member).where(in_care_of(actor), SHOWN[search.show]).order_by(Member.name, Member.id)
    if search.section:
        query = query.filter_by(section=search.section)
    return search_page(db, query, search, Member.name, Member.email, Member.student_id)


def student_counts(db: Db, actor: Member) -> dict[str, int]:
    counts = select(*(func.count().filter(which) for which in SHOWN.values())).where(in_care_of(actor))
    return dict(zip(SHOWN, db.execute(counts).one(), strict=True))


def sections_of(db: Db, actor: Member) -> list[str]:
    return sorted(filter(None, db.scalars(select(Member.section).where(in_care_of(actor)).distinct())))


def staff_of(db: Db, actor: Member) -> list[Member]:
    """With any guests."""
    require(actor, "assistant")
    staff = select(Member).where(Member.course_id == actor.course_id, Member.role != "student")
    return list(db.scalars(staff.order_by(Member.dropped, Member.role.desc(), Member.name)))


def instructors_of(course_id: int) -> Select[int | None]:
    """Their accounts."""
    return select(Member.user_id).filter_by(course_id=course_id, role="instructor", dropped=False).correlate(None)


def find_person(db: Db, actor: Member, member_id: int) -> Member:
    require(actor, "instructor")
    return or_not_found(db.scalar(select(Member).filter_by(id=member_id, course_id=actor.course_id)))


def instructor_and_person(db: Db, user: User, course_id: int, member_id: int) -> tuple[Member, Member]:
    actor = find_member(db, user, course_id)
    return actor, find_person(db, actor, member_id)


def begin_change(db: Db, actor: Member, *people: Member) -> None:
    """Wait for other changes to the course's people, which may have touched these, or removed the actor."""
    require(actor, "instructor")
    lock_people(db, actor.course)
    ids = {actor.id, *(person.id for person in people)}
    fresh = db.scalars(select(Member).where(Member.id.in_(ids)).execution_options(populate_existing=True)).all()
    if len(fresh) < len(ids) or actor.dropped:
        raise not_found()
    require(actor, "instructor")


def remove_idle_account(db: Db, user_id: int | None) -> None:
    """An ordinary account that is in no course holds nothing but a name and an address. A disabled one must stay so."""
    db.flush()
    # Locked first, so that a course being joined at this moment is seen.
    if db.scalar(select(User.id).filter_by(id=user_id, rank="user", disabled=False).with_for_update()):
        db.execute(delete(User).where(User.id == user_id, ~select(Member.id).filter_by(user_id=user_id).exists()))


def _require_unique(db: Db, actor: Member, details: PersonIn, person: Member | None) -> None:
    others = select(Member.name).where(Member.course_id == actor.course_id, Member.id != (person.id if person else 0))
    changed_email = details.email if not person or details.email != person.email else None
    for field, value, among in (
        ("student_id", details.student_id, others),
        ("email", changed_email, others.where(Member.on_roster)),
    ):
        if value and (name := db.scalar(among.filter_by(**{field: value}).limit(1))):
            raise ConflictError(_("%(name)s already has this in the course.", name=name), field)


def _fill(person: Member, details: PersonIn) -> None:
    if "student" in (person.role, details.role):
        require_unlocked(person.course)
    assign(person, details)
    if details.role != "assistant":
        person.assists = []


def add_person(db: Db, actor: Member, details: PersonIn) -> Member:
    """They have no account until their invitation is used, whoever has an account with that email."""
    begin_change(db, actor)
    _require_unique(db, actor, details, None)
    person = Member(course=actor.course, on_roster=True)
    _fill(person, details)
    db.add(person)
    db.flush()
    return person


def _withdraw_standing(db: Db, person: Member) -> None:
    """Before a change of role or a drop. No link outlives the standing that it was made for."""
    others = instructors_of(person.course_id).where(Member.user_id != person.user_id, ~Member.user.has(disabled=True))
    if person.role == "instructor" and person.joined and not db.scalar(others.limit(1)):
        raise ConflictError(_("A course needs an instructor. Another one must join first."))
    db.execute(delete(Link).filter_by(member_id=person.id))


def holds_work(db: Db, person: Member) -> bool:
    return db.scalar(select(Member.id).where(Member.id == person.id, HOLDS_WORK)) is not None


def _require_no_work(db: Db, person: Member) -> None:
    """Staff's work is a trial: it counts for nothing, is done with the keys at hand, and goes when a set is edited."""
    if not holds_work(db, person):
        return
    if person.is_student:
        message = _("This student's marks would leave the gradebook, and their work is deleted when its set is edited.")
    else:
        message = _("What this person submitted while trying sets would count as their marks.")
    raise ConflictError(message, "despite_work")


def update_person(db: Db, actor: Member, person: Member, details: PersonChange) -> None:
    begin_change(db, actor, person)
    _require_unique(db, actor, details, person)
    if details.role != person.role:
        _withdraw_standing(db, person)
        if "student" in (person.role, details.role) and not details.despite_work:
            _require_no_work(db, person)
    # Saving the form with a self-typed email still in it vouches for nothing.
    person.on_roster |= details.email not in (None, person.email)
    section = person.section
    _fill(person, details)
    if person.is_student:
        note_moves(db, actor.course_id, [SectionMove(person.id, section, person.section)])


def restoring(db: Db, course_id: int) -> AbstractContextManager[None]:
    """Around the return of dropped students, whose extensions hide solutions that the class has already been shown."""
    sets = db.scalars(select(ProblemSet).filter_by(course_id=course_id).order_by(ProblemSet.id)).all()
    return changing_terms(db, sets, Change("rules", None), students=[])


def set_dropped(db: Db, actor: Member, person: Member, dropped: bool) -> None:
    begin_change(db, actor, person)
    if person.is_student:
        require_unlocked(actor.course)
    if dropped:
        _withdraw_standing(db, person)
    with nullcontext() if dropped else restoring(db, actor.course_id):
        person.dropped = dropped
