"""A student questions the mark on one part, and staff answer."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, case, func, select, update
from sqlalchemy.orm import selectinload

from problems import AnyProblem, Mark
from service.attempts import release, views
from service.attempts.models import Override, Variant
from service.attempts.papers import Paper, Work
from service.attempts.schemas import ProblemOut
from service.attempts.scoring import Standing
from service.grading.corrections.models import Dispute
from service.grading.corrections.overrides import find_students_problem, lock_problem, raise_score, standing_on
from service.grading.corrections.schemas import CaseOut, DisputeIn, DisputeOut, NotesOut, OpenDispute, ReplyIn
from service.people.accounts.limits import Limit
from service.people.accounts.models import User
from service.people.courses.access import in_care_of, or_not_found, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import N_, _, language
from service.platform.site import Db, once_per_session
from service.sets.models import ProblemSet, Question

DISPUTES = Limit("disputes", 60, timedelta(days=1))
MOST_SHOWN = 20
"""Of one student's disputes on a page, so that none can swamp it. The others follow as these are answered."""

_RULES = {
    "correct": N_("It matches the key."),
    "carried": N_("It misses the key, but follows from the student's own earlier answers."),
    "wrong": N_("It matches neither the key nor, where credit carries, the student's own earlier answers."),
    "invalid": N_("It could not be read, and nobody could be asked again."),
    "blank": N_("It was left blank."),
    "untested": N_("It could not be tested, because of a fault in a function that it rests on."),
}


def disputable(db: Db, work: Work) -> Standing | None:
    """What counts, once it is released: until then a reply could give the marks away."""
    paper = work.paper
    if not (paper and paper.sitting and release.shown(db, work).marks):
        return None
    standing = standing_on(db, paper.sitting, work.variant)
    # In an exam that was sat on paper, a problem with no score may be one that its marker overlooked.
    return standing if standing.submission_id or standing.set_by == "override" or paper.problem_set.is_exam else None


def raise_dispute(db: Db, work: Work, details: DisputeIn) -> None:
    require_unlocked(work.member.course)
    if work.paper:
        lock_problem(db, work.variant)
    standing = disputable(db, work)
    if standing is None:
        raise ConflictError(_("There is no released mark on this problem to dispute."))
    if details.part:
        work.variant.problem.check_parts({details.part: ""})
    elif standing.submission_id:
        raise InvalidError(_("This is required."), "part")
    DISPUTES.spend(db, work.member.id)
    what = {"variant_id": work.variant.id, "submission_id": standing.submission_id, "part": details.part or ""}
    new = db.upsert(Dispute).values(**what, message=details.message, created_at=db.now)
    if not db.scalar(new.on_conflict_do_nothing().returning(Dispute.id)):
        raise ConflictError(_("You have already disputed this part. Wait for the reply."), "part")


def _disputes(db: Db, which: ColumnElement[bool]) -> list[Dispute]:
    """The oldest that are open and, as room allows, the latest that are answered."""
    is_open = Dispute.reply.is_(None)
    query = select(Dispute).join(Dispute.variant).where(which).limit(MOST_SHOWN)
    query = query.order_by(case((is_open, Dispute.id)).nulls_last(), Dispute.id.desc())
    return sorted(db.scalars(query.options(selectinload(Dispute.submission))), key=lambda dispute: dispute.id)


def _view(dispute: Dispute) -> DisputeOut:
    problem, submission = dispute.variant.problem, dispute.submission
    return DisputeOut(
        id=dispute.id,
        problem=dispute.variant_id,
        part=dispute.part,
        part_name=problem.parts[dispute.part].spoken.render(language()) if dispute.part else _("the problem's score"),
        attempt=submission.attempt if submission else None,
        typed=problem.displayed(submission.answers.get(dispute.part, "")) if submission else "",
        message=dispute.message,
        created_at=dispute.created_at,
        reply=dispute.reply,
    )


_UNREAD = (
    select(Variant.id, Question.set_id)
    .join(Variant.question)
    .join(Dispute, Dispute.variant_id == Variant.id)
    .where(Variant.member_id == bindparam("member"), Dispute.reply.is_not(None), ~Dispute.reply_read)
    .where(~Question.removed)
)


@once_per_session
def unread_replies(db: Db, member_id: int) -> dict[int, int]:
    """The student's problems with a reply that they have not read, each with its set."""
    return dict(db.connection().execute(_UNREAD, {"member": member_id}).all())


def notes_for_student(db: Db, work: Work) -> NotesOut:
    if not release.shown(db, work).marks:
        return NotesOut(override=None, disputes=[])
    disputes = [_view(each) for each in _disputes(db, Variant.id == work.variant.id)]
    if work.variant.id in unread_replies(db, work.member.id):
        # Not one that is being answered at this moment.
        waiting = [each.id for each in disputes if each.reply is None]
        answered = update(Dispute).where(Dispute.variant_id == work.variant.id, Dispute.reply.is_not(None))
        db.execute(answered.where(Dispute.id.not_in(waiting)).values(reply_read=True))
    return NotesOut(override=db.get(Override, work.variant.id), disputes=disputes)


def _rule(problem: AnyProblem, part: str, mark: Mark) -> str:
    rule = _("It was judged point by point against the rubric.") if mark.points else _(_RULES[mark.status])
    tolerances = sorted({f"±{key.tolerance:g}" for key in problem.numeric_keys(mistakes=False).get(part, ())})
    return " ".join([rule, _("Tolerance: %(tolerance)s.", tolerance=", ".join(tolerances))]) if tolerances else rule


def _case(paper: Paper, dispute: Dispute, now: ProblemOut) -> CaseOut:
    """What is at stake is measured from the score that counts, which an override may have set."""
    problem, submission = dispute.variant.problem, dispute.submission
    shown_mark, rule, upheld = None, _("No answer was typed in. See the student's paper."), 1.0
    if submission:
        mark, part = submission.result.parts[dispute.part], problem.parts[dispute.part]
        shown_mark, rule = views.mark_view(part, mark, release.EVERYTHING, language()), _rule(problem, part.id, mark)
        marks = problem.total({**submission.result.parts, part.id: Mark("correct", 1)})
        kept = paper.late_factor(submission)
        upheld = max(submission.after_hints(marks), submission.floor) * kept
    return CaseOut(
        **dict(_view(dispute)),
        mark=shown_mark,
        key=problem.displayed(problem.key()[dispute.part]) if dispute.part else "",
        rule=rule,
        points_at_stake=max(upheld - (now.score or 0), 0) * (now.points or 0),
    )


def cases_in(db: Db, paper: Paper, asked: Iterable[ProblemOut]) -> list[CaseOut]:
    counting = {problem.id: problem for problem in asked}
    return [_case(paper, each, counting[each.variant_id]) for each in _disputes(db, Variant.id.in_(counting))]


def open_disputes(db: Db, actor: Member) -> list[OpenDispute]:
    turn = func.row_number().over(partition_by=Variant.member_id, order_by=Dispute.id)
    waiting = (
        select(Dispute.id, Dispute.message, Dispute.created_at, Variant.id.label("problem"), Variant.member_id)
        .add_columns(Member.name, ProblemSet.id.label("set_id"), ProblemSet.title.label("set_title"))
        .add_columns(Question.position.label("number"), turn.label("turn"))
        .join(Dispute.variant)
        .join(Variant.member)
        .join(Variant.question)
        .join(Question.problem_set)
        # By id, or SQLite walks every variant of the course to find the few.
        .where(Dispute.id.in_(db.scalars(select(Dispute.id).filter_by(reply=None)).all()))
        .where(~Question.removed, in_care_of(actor))
        .subquery()
    )
    rows = db.execute(select(waiting).where(waiting.c.turn <= MOST_SHOWN).order_by(waiting.c.id))
    return [OpenDispute.model_validate(row) for row in rows]


def answer_dispute(db: Db, user: User, dispute_id: int, details: ReplyIn) -> None:
    dispute = or_not_found(db.get(Dispute, dispute_id))
    actor, variant = find_students_problem(db, user, dispute.variant_id)
    sitting = lock_problem(db, variant)
    db.refresh(dispute)
    if dispute.reply is not None:
        raise ConflictError(_("This dispute has been answered already."))
    if details.points is not None:
        raise_score(db, actor, sitting, variant, details.points, details.reply)
    dispute.reply, dispute.replier_id = details.reply, actor.id
