"""What a roster would change, and changing it. Work belongs to members, and an import deletes none."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from itsdangerous import BadData, URLSafeSerializer
from sqlalchemy import delete, insert, select, update

from service.people.accounts.models import Link
from service.people.courses.access import require, require_unlocked
from service.people.courses.actions import stop_joining
from service.people.courses.models import Member
from service.people.roster.matching import MemberRow, match, plain_id
from service.people.roster.members import begin_change, restoring
from service.people.roster.reading import Person, RosterFile
from service.people.roster.schemas import ImportIn, ImportOut, PreviewOut
from service.people.roster.sections import SectionMove, note_moves
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db


class RosterChange(NamedTuple):
    before: MemberRow
    after: Person


@dataclass
class Plan:
    add: list[Person] = field(default_factory=list)
    update: list[RosterChange] = field(default_factory=list)
    restore: list[RosterChange] = field(default_factory=list)
    unchanged: int = 0
    staff: list[Person] = field(default_factory=list)
    missing: list[MemberRow] = field(default_factory=list)
    closes_join_link: bool = False


def member_rows(db: Db, course_id: int) -> list[MemberRow]:
    columns = select(*(getattr(Member, name) for name in MemberRow._fields))
    rows = db.execute(columns.filter_by(course_id=course_id).order_by(Member.name, Member.id))
    return list(map(MemberRow._make, rows))


def _updated(member: MemberRow, row: Person) -> Person:
    """An empty cell erases nothing, and an ID that has lost its zeros does not replace the whole one."""
    student_id = row.student_id or member.student_id
    if member.student_id and student_id and plain_id(student_id) == plain_id(member.student_id):
        student_id = max(student_id, member.student_id, key=len)
    return Person(row.name or member.name, row.email or member.email, student_id, row.section or member.section)


def _vouched(change: RosterChange) -> bool:
    return change.before.on_roster or change.after.email != change.before.email


def _plan(db: Db, actor: Member, rows: Sequence[Person]) -> Plan:
    require_unlocked(actor.course)
    members = member_rows(db, actor.course_id)
    matched, plan = match(rows, members), Plan()
    for index, row in enumerate(rows):
        if (member := matched.get(index)) is None:
            plan.add.append(row._replace(name=row.name or row.email or row.student_id))
        elif member.role != "student":
            plan.staff.append(row)
        elif member.dropped:
            plan.restore.append(RosterChange(member, _updated(member, row)))
        elif (after := _updated(member, row)) != (member.name, member.email, member.student_id, member.section):
            plan.update.append(RosterChange(member, after))
        else:
            plan.unchanged += 1
    students = [member for member in members if member.role == "student"]
    present = {member.id for member in matched.values()}
    plan.missing = [member for member in students if not member.dropped and member.id not in present]
    # With a roster, an open link would put each student in the course twice. Turned on again later, it is left on.
    plan.closes_join_link = bool(actor.course.join_code) and not any(member.on_roster for member in students)
    return plan


def _carrier(db: Db, actor: Member) -> URLSafeSerializer:
    """Carries the rows from the preview to the import, so that the server keeps nothing in between."""
    return URLSafeSerializer(db.site.secret("sessions"), salt=f"roster:{actor.course_id}")


def preview(db: Db, actor: Member, file: RosterFile) -> PreviewOut:
    require(actor, "instructor")
    roster = file.read()
    carried = _carrier(db, actor).dumps(roster.people)
    return PreviewOut.model_validate(
        {**vars(_plan(db, actor, roster.people)), "notes": roster.notes, "layout": file.layout, "roster": carried}
    )


def import_roster(db: Db, actor: Member, request: ImportIn) -> ImportOut:
    require(actor, "instructor")
    try:
        rows = list(map(Person._make, _carrier(db, actor).loads(request.roster)))
    except BadData:
        raise InvalidError(_("This is not from a preview for this course. Upload the file again."), "roster") from None
    begin_change(db, actor)
    plan = _plan(db, actor, rows)
    drops = {member.id for member in plan.missing}.intersection(request.drop)
    changes = [*plan.update, *plan.restore]
    updates = [
        {"id": change.before.id, **change.after._asdict(), "dropped": False, "on_roster": _vouched(change)}
        for change in changes
    ]
    with restoring(db, actor.course_id) if plan.restore else nullcontext():
        db.execute(update(Member), [*updates, *({"id": member_id, "dropped": True} for member_id in sorted(drops))])
    moves = (SectionMove(before.id, before.section, after.section) for before, after in changes)
    note_moves(db, actor.course_id, moves)
    if plan.add:
        added = [{**row._asdict(), "course_id": actor.course_id, "on_roster": True} for row in plan.add]
        db.connection().execute(insert(Member), added)
    dropped = select(Member.id).filter_by(course_id=actor.course_id, dropped=True)
    db.execute(delete(Link).where(Link.member_id.in_(dropped)))
    if plan.closes_join_link and not request.keep_join_link:
        stop_joining(actor)
    return ImportOut(added=len(plan.add), updated=len(plan.update), restored=len(plan.restore), dropped=len(drops))
