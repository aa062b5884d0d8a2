"""What staff read: the audit log, and one student's paper with all that was done to it."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import aliased

from service.attempts.issuing import issue
from service.attempts.models import AuditEntry, Sitting, Variant
from service.attempts.papers import paper_of
from service.attempts.views import paper_view
from service.grading.corrections.disputes import cases_in
from service.grading.corrections.overrides import overrides_in
from service.grading.corrections.schemas import AuditOut, AuditQuery, StudentPaperOut
from service.people.courses.access import find_student, in_care_of, require_unlocked
from service.people.courses.models import Member
from service.platform.site import Db
from service.sets.models import ProblemSet, Question

AUDIT_PAGE = 200


def _entries(db: Db, *which: ColumnElement[bool]) -> list[AuditOut]:
    author = aliased(Member)
    rows = db.execute(
        select(AuditEntry.id, AuditEntry.at, AuditEntry.cause, AuditEntry.reason, AuditEntry.before, AuditEntry.after)
        .add_columns(AuditEntry.out_of_before, AuditEntry.out_of_after, author.name.label("author"))
        .add_columns(Sitting.member_id, Member.name, ProblemSet.id.label("set_id"), ProblemSet.title.label("set_title"))
        .add_columns(AuditEntry.variant_id.label("problem"), Question.position.label("number"))
        .join_from(AuditEntry, Sitting)
        .join(Sitting.member)
        .join(Sitting.problem_set)
        .outerjoin(author, author.id == AuditEntry.author_id)
        .outerjoin(Variant, Variant.id == AuditEntry.variant_id)
        .outerjoin(Question, (Question.id == Variant.question_id) & ~Question.removed)
        .where(*which)
        .order_by(AuditEntry.id.desc())
        .limit(AUDIT_PAGE)
    )
    return [AuditOut.model_validate(row) for row in rows]


def audit_log(db: Db, actor: Member, page: AuditQuery) -> list[AuditOut]:
    return _entries(db, in_care_of(actor), *([AuditEntry.id < page.before] if page.before else []))


def student_paper(db: Db, actor: Member, problem_set: ProblemSet, member_id: int) -> StudentPaperOut:
    paper = paper_of(db, find_student(db, actor, member_id), problem_set)
    sitting_id = paper.sitting.id if paper.sitting else 0
    numbered = select(Variant.id, Question.position).join(Variant.question).where(~Question.removed)
    view = paper_view(db, paper, for_staff=True)
    return StudentPaperOut(
        paper=view,
        numbers=dict(db.connection().execute(numbered.where(Variant.sitting_id == sitting_id)).all()),
        overrides=list(overrides_in(db, [sitting_id]).values()),
        disputes=cases_in(db, paper, view.problems),
        audit=_entries(db, Sitting.id == sitting_id),
    )


def issue_for(db: Db, actor: Member, problem_set: ProblemSet, member_id: int) -> None:
    """So that a score can be entered for a student who never opened the set."""
    student = find_student(db, actor, member_id)
    require_unlocked(actor.course)
    issue(db, paper_of(db, student, problem_set))
