"""Locking a course's grades."""

from sqlalchemy import Select, func, or_, select

from service.attempts.models import Sitting, Variant
from service.grading.corrections.models import Dispute, Regrade
from service.people.courses.access import in_care_of, require
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.reports.term.schemas import LooseEnds
from service.sets.models import Extension, ProblemSet, Question


def loose_ends(db: Db, actor: Member) -> LooseEnds:
    require(actor, "instructor")
    students, in_course = in_care_of(actor), ProblemSet.course_id == actor.course_id
    sittings = select(Sitting.id).join(Sitting.member).where(students)
    disputes = select(Dispute.id).join(Dispute.variant).join(Variant.member).where(students, ~Member.dropped)
    extended = select(Extension.set_id).where(or_(Extension.due_at > db.now, Extension.closes_at > db.now))
    to_come = or_(ProblemSet.due_at > db.now, ProblemSet.closes_at > db.now, ProblemSet.id.in_(extended))
    regrades = select(Regrade.id).join(Question).join(ProblemSet).where(in_course)
    rows: dict[str, Select[int]] = {
        "running_exams": sittings.where(Sitting.deadline.is_not(None), Sitting.finished_at.is_(None)),
        "running_regrades": regrades.where(Regrade.stage == "applying"),
        "provisional_scores": sittings.where(Sitting.provisional, ~Member.dropped),
        "open_disputes": disputes.where(Dispute.reply.is_(None)),
        "open_sets": select(ProblemSet.id).where(in_course, ProblemSet.published, to_come),
    }
    counts = (select(func.count()).select_from(each.subquery()).label(name) for name, each in rows.items())
    return LooseEnds.model_validate(db.execute(select(*counts)).one())


def lock(db: Db, actor: Member, *, confirm: bool) -> None:
    require(actor, "instructor")
    # Work that is being written at this moment is waited for, and counted.
    db.execute(select(Member.id).where(in_care_of(actor)).order_by(Member.id).with_for_update(key_share=True))
    ends = loose_ends(db, actor)
    if ends.busy:
        raise ConflictError(_("An exam or a regrade is still running. Lock the grades once it has finished."))
    if ends.unsettled and not confirm:
        raise ConflictError(
            _("Reviews or disputes are pending, or sets are still open. Confirm to lock anyway."), "confirm"
        )
    actor.course.locked = True


def unlock(actor: Member) -> None:
    require(actor, "instructor")
    actor.course.locked = False
