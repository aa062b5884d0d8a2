"""Giving a spare sheet to the student who wrote on it, in place of their own, and taking an entry back."""

from sqlalchemy import delete, select, update

import problems
from service.attempts.issuing import issue
from service.attempts.models import AuditEntry, Disclosure, Sitting, Variant
from service.attempts.papers import HAS_WORK, Paper, paper_of, variants_of
from service.grading.entry.student_lookup import Register
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.reports.printing.models import SpareSheet
from service.reports.printing.spare_sheets import problems_on, spare_given_to
from service.sets.models import ProblemSet


def students_of(db: Db, actor: Member) -> list[Member]:
    return list(db.scalars(select(Member).where(in_care_of(actor), ~Member.dropped).order_by(Member.name)))


def writer_named(db: Db, actor: Member, named: str | None) -> Member:
    if not named:
        raise InvalidError(_("Say whose sheet this is."), "student")
    found = Register(students_of(db, actor)).by_any(named)
    if not found:
        raise InvalidError(_("None of your students has this ID, email or name."), "student")
    if len(found) > 1:
        raise InvalidError(_("Several students are “%(who)s”. Tell them apart by student ID.", who=named), "student")
    return found[0]


def stored_variants(db: Db, sitting: Sitting) -> Json:
    """In the form that a spare sheet has them."""
    return {str(each.question_id): {"kind": each.kind, "given": each.given} for each in variants_of(db, sitting)}


def replace_variants(db: Db, sitting: Sitting, stored: Json) -> None:
    """With new rows, so that nothing made from the old ones stays but the audit log, and what the student was shown."""
    own = Variant.sitting_id == sitting.id
    logged = db.execute(select(AuditEntry.id, Variant.question_id).join(Variant).where(own)).all()
    disclosed = set(db.scalars(select(Variant.question_id).join(Disclosure).where(own)))
    db.execute(update(AuditEntry).filter_by(sitting_id=sitting.id).values(variant_id=None))
    db.execute(delete(Variant).where(own))
    fresh: dict[int | None, Variant] = {}
    asked = {str(question.id) for question in sitting.problem_set.questions}
    for place, key in enumerate(filter(asked.__contains__, stored), 1):
        variant = Variant(member_id=sitting.member_id, sitting_id=sitting.id, question_id=int(key), submissions=[])
        variant.take_problem(problems.load(stored[key]))
        variant.place = place if sitting.problem_set.shuffle else None
        db.add(fresh.setdefault(variant.question_id, variant))
    db.flush()
    db.add_all(Disclosure(variant_id=fresh[each].id) for each in fresh.keys() & disclosed)
    for entry_id, question_id in logged:
        entry = db.get_one(AuditEntry, entry_id)
        if question_id in fresh:
            entry.variant_id = fresh[question_id].id
        else:
            db.delete(entry)


def give_spare(db: Db, actor: Member, problem_set: ProblemSet, spare: SpareSheet, named: str | None) -> Paper:
    """Returns the student's paper, locked."""
    student = writer_named(db, actor, named)
    paper = paper_of(db, student, problem_set, lock=True)
    db.refresh(spare, with_for_update=True)
    if spare.sitting_id:
        raise ConflictError(_("Someone has just entered this sheet. Open its code again."))
    held = [question.id for question, _problem in problems_on(problem_set, spare)]
    if len(held) + len(problem_set.deal(held)) > problem_set.problem_count:
        raise ConflictError(
            _("This sheet has more problems than the set's pools now draw. Give its scores in the grid.")
        )
    sitting = issue(db, paper)
    if spare_given_to(db, sitting) or db.scalar(select(Sitting.id).where(Sitting.id == sitting.id, HAS_WORK)):
        message = _(
            "%(name)s already has work or scores on another sheet. If that is a mistake, take its entry back first.",
            name=student.name,
        )
        raise ConflictError(message, "student")
    spare.sitting_id, spare.set_aside = sitting.id, stored_variants(db, sitting)
    replace_variants(db, sitting, spare.variants)
    paper.variants = None
    return paper
