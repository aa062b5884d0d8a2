"""Students who are in a course twice: from the LMS, and from a join link, a roster file or a webhook.

Anyone can type any name or email on either side, so only an instructor may say that two are one. The merged member has
the LMS's account, which grades are sent for. Neither account gains a way into the other.
"""

from collections.abc import Sequence

from sqlalchemy import delete, select

from service.attempts.models import Sitting
from service.integrations.lti.contexts import lock_context
from service.integrations.lti.grades import owe
from service.integrations.lti.models import Context, Enrolment, Identity, LineItem
from service.integrations.lti.schemas import Duplicate, DuplicatesIn, DuplicatesOut
from service.people.courses.access import not_found, or_not_found, require
from service.people.courses.models import Member
from service.people.roster.duplicates import alike_pairs
from service.people.roster.importing import member_rows
from service.people.roster.matching import MemberRow
from service.people.roster.members import begin_change
from service.people.roster.merging import Pair, merge_members
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.actions import sets_of


def _students(db: Db, course_id: int) -> tuple[list[MemberRow], list[MemberRow]]:
    """Those who did not come from the LMS, and those who did."""
    vouched = select(Member.id).join(Identity, Identity.user_id == Member.user_id).where(Member.course_id == course_id)
    from_lms = set(db.scalars(vouched))
    students = [each for each in member_rows(db, course_id) if each.role == "student" and not each.dropped]
    return [each for each in students if each.id not in from_lms], [each for each in students if each.id in from_lms]


def count_likely(db: Db, actor: Member) -> int:
    if actor.role != "instructor" or not actor.course.has_integrations or actor.course.locked:
        return 0
    return len(alike_pairs(*_students(db, actor.course_id)))


def find_duplicates(db: Db, actor: Member) -> DuplicatesOut:
    require(actor, "instructor")
    others, from_lms = _students(db, actor.course_id)
    pairs = alike_pairs(others, from_lms)
    scored = select(Sitting.member_id, Sitting.set_id).where(Sitting.score.is_not(None))
    paired = Sitting.member_id.in_([member.id for pair in pairs for member in pair])
    scores, sets = {tuple(row) for row in db.execute(scored.where(paired))}, sets_of(db, actor)
    likely = [
        {
            "other": other,
            "from_lms": lms,
            "both_scored": [each.title for each in sets if {(other.id, each.id), (lms.id, each.id)} <= scores],
        }
        for other, lms in pairs
    ]
    return DuplicatesOut.model_validate({"likely": likely, "others": others, "from_lms": from_lms})


def _pairs(db: Db, actor: Member, duplicates: Sequence[Duplicate]) -> list[Pair]:
    others, from_lms = ({member.id for member in side} for side in _students(db, actor.course_id))
    named = [each for pair in duplicates for each in (pair.other, pair.from_lms)]
    if not set(named) <= others | from_lms:
        raise not_found()
    one_of_each = all(pair.other in others and pair.from_lms in from_lms for pair in duplicates)
    if len(set(named)) < len(named) or not one_of_each:
        raise ConflictError(_("Pair each student from the LMS with one who did not come from it."))
    members = {each.id: each for each in db.scalars(select(Member).where(Member.id.in_(named)))}
    return [Pair(members[pair.other], members[pair.from_lms]) for pair in duplicates]


def merge_duplicates(db: Db, actor: Member, request: DuplicatesIn) -> None:
    begin_change(db, actor)
    context = or_not_found(lock_context(db, Context.course_id == actor.course_id))
    pairs = _pairs(db, actor, request.pairs)
    kept = [pair.kept.id for pair in pairs]
    # What the LMS says of its own account is what holds from now on.
    db.execute(delete(Enrolment).where(Enrolment.member_id.in_(kept)))
    merge_members(db, actor.course, pairs, actor, despite_solutions=request.despite_solutions)
    owe(db, (LineItem.context_id == context.id) & Member.id.in_(kept))
