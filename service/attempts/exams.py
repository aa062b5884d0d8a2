"""Timed sets: the clock, and handing in by the student or by the deadline."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import ColumnElement, bindparam, select

from service.attempts.actions import Marked, UnreadableAnswersError, store
from service.attempts.drafts import StaleDraftError, filled, save_draft
from service.attempts.grading import Graded, grade_ahead, mark_sheet
from service.attempts.issuing import issue
from service.attempts.models import Sitting, Source, Variant
from service.attempts.papers import GRACE, Paper, Work, find_paper, paper_of, variants_of
from service.attempts.room import require_access_code
from service.attempts.schemas import HandIn
from service.people.accounts.models import User
from service.people.courses.access import or_not_found
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet

log = logging.getLogger(__name__)

_OWN = (Member.user_id == bindparam("user"), Sitting.set_id == bindparam("set"))
_OWN_UNFINISHED = select(Variant).join(Variant.sitting).join(Sitting.member).where(*_OWN, Sitting.finished_at.is_(None))
_LOCK_OWN = select(Member.id).join(Sitting).where(*_OWN).with_for_update(of=Member, key_share=True)


def _require_exam(problem_set: ProblemSet) -> None:
    if not problem_set.is_exam:
        raise ConflictError(_("This set has no time limit: submit each problem by itself."))


def start_clock(db: Db, paper: Paper, access_code: str = "") -> None:
    """Once it runs, starting again changes nothing and needs no code."""
    _require_exam(paper.problem_set)
    if paper.phase(db.now) == "ready":
        require_access_code(db, paper, access_code)
        issue(db, paper, start=True)
    paper.require_open(db.now)


def _grade_ahead(variants: Iterable[Variant], unsaved: Mapping[int, Mapping[str, str]]) -> dict[Variant, Graded | None]:
    return {each: grade_ahead(each.problem, filled(unsaved.get(each.id, each.draft))) for each in variants}


def _save_last(db: Db, paper: Paper, variants: Sequence[Variant], wish: HandIn) -> None:
    by_id = {variant.id: variant for variant in variants}
    for variant_id, answers in wish.answers.items():
        work = Work(paper.member, or_not_found(by_id.get(variant_id)), paper)
        if work.variant.draft != filled(answers):
            save_draft(db, work, answers, wish.versions.get(variant_id))


def _hand_in(db: Db, paper: Paper, wish: HandIn, source: Source, graded: Mapping[Variant, Graded | None]) -> None:
    """Submit the drafts of a locked paper, if they are still what the student saw. Once time is up, regardless."""
    _require_exam(paper.problem_set)
    variants = paper.variants = variants_of(db, paper.sitting)
    _save_last(db, paper, variants, wish)
    sitting = paper.sitting
    if sitting and sitting.finished_at:
        return
    if sitting and sitting.deadline and db.now > sitting.deadline:
        source = "deadline"
    elif source == "deadline":
        # Extended since it was found overdue.
        return
    else:
        paper.require_open(db.now)
        for each in variants:
            if each.id not in wish.answers and wish.versions.get(each.id, each.draft_version) != each.draft_version:
                raise StaleDraftError(each)
    sheets = [
        Marked(each, each.draft, mark_sheet(db, paper.member.course_id, each.problem, each.draft, graded.get(each)))
        for each in variants
    ]
    invalid = {sheet.variant.id: sheet.result.invalid for sheet in sheets if sheet.result.invalid}
    if invalid and source == "student":
        raise UnreadableAnswersError(invalid)
    store(db, paper, sheets, source)
    if sitting:
        sitting.finished_at = sitting.deadline if source == "deadline" else db.now


def hand_in_own(db: Db, user: User, set_id: int, wish: HandIn) -> Paper:
    """A student's own hand-in, committed."""
    whose = {"user": user.id, "set": set_id}
    graded = _grade_ahead(db.scalars(_OWN_UNFINISHED, whose).all() if db.site.has_one_lock else (), wish.answers)
    db.connection().execute(_LOCK_OWN, whose)
    paper = find_paper(db, user, set_id)
    _hand_in(db, paper, wish, "deadline" if wish.timed_out else "student", graded)
    db.commit()
    return paper


def hand_in(db: Db, member: Member, problem_set: ProblemSet, source: Source) -> None:
    """For the student, by the clock or by an LMS."""
    graded = _grade_ahead(variants_of(db, paper_of(db, member, problem_set).sitting), {})
    _hand_in(db, paper_of(db, member, problem_set, lock=True), HandIn(), source, graded)


def overdue(db: Db) -> ColumnElement[bool]:
    """Selects the exams that the clock is to hand in."""
    return Sitting.finished_at.is_(None) & (Sitting.deadline < db.now - GRACE)


def hand_in_overdue(db: Db) -> None:
    """Submit the saved work of every exam whose time has run out, however long ago."""
    for sitting_id in db.scalars(select(Sitting.id).where(overdue(db))).all():
        try:
            sitting = db.get_one(Sitting, sitting_id)
            hand_in(db, sitting.member, sitting.problem_set, "deadline")
            db.commit()
        except Exception:
            # One paper that cannot be marked must not hold up the rest; it is tried again next time.
            log.exception("sitting %s could not be handed in", sitting_id)
            db.rollback()
