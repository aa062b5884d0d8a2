"""Proposing a correction to a question, and applying it once its preview has been seen."""

from sqlalchemy import func, select, update

import problems
from service.attempts import signals
from service.attempts.models import Variant
from service.grading.corrections.corrector import Corrector
from service.grading.corrections.models import PreviewedScore, Regrade
from service.grading.corrections.schemas import ApplyIn, CorrectionIn, RegradeOut, RegradePreviewOut
from service.people.accounts.models import User
from service.people.courses.access import or_not_found, require, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.jobs.queue import enqueue
from service.platform.site import Db
from service.sets.actions import find_question
from service.sets.models import Question


def find_regrade(db: Db, user: User, regrade_id: int) -> tuple[Member, Regrade]:
    regrade = or_not_found(db.get(Regrade, regrade_id))
    return find_question(db, user, regrade.question_id, "instructor")[0], regrade


def regrades_of(db: Db, question: Question) -> list[Regrade]:
    return list(db.scalars(select(Regrade).filter_by(question_id=question.id).order_by(Regrade.id.desc())))


def _start_job(db: Db, regrade: Regrade) -> None:
    regrade.last_variant_id = regrade.done = regrade.asked_otherwise = 0
    regrade.total = db.scalars(select(func.count()).where(Variant.question_id == regrade.question.id)).one()
    db.flush()
    # One lane for the whole site: regrades are arithmetic, and students' requests need the other cores.
    enqueue(db, "regrade", {"regrade": regrade.id}, lane="regrades")


def propose(db: Db, actor: Member, question: Question, details: CorrectionIn) -> Regrade:
    """Start a preview. Nothing changes yet."""
    require(actor, "instructor")
    require_unlocked(actor.course)
    kind = problems.kind(question.kind)
    if fixed := [name for name in details.options if name not in kind.correctable]:
        message = _("This would change what students were asked, so a regrade cannot set it.")
        raise InvalidError(message, f"options.{fixed[0]}")
    with problems.located("options"):
        options = kind.options_model.model_validate(question.options | details.options)
        correction = options.model_dump(mode="json", include=set(kind.correctable))
        [asked] = problems.generate(question.kind, 0, 1, question.options, actor.course.notation)
        kind.given_model.model_validate(asked.to_json()["given"] | correction)
    void = question.void if details.void is None else details.void
    regrade = Regrade(
        question=question,
        author=actor,
        created_at=db.now,
        reason=details.reason,
        correction=correction,
        based_on=question.options,
        void=void,
    )
    db.add(regrade)
    _start_job(db, regrade)
    return regrade


def apply(db: Db, actor: Member, regrade: Regrade, details: ApplyIn) -> None:
    require(actor, "instructor")
    require_unlocked(actor.course)
    question = regrade.question
    db.refresh(question, with_for_update={"key_share": True})
    db.refresh(regrade)
    if regrade.stage != "previewed" or regrade.based_on != question.options:
        raise ConflictError(_("Only a finished, current preview can be applied, and only once."))
    if any(other.stage == "applying" for other in regrades_of(db, question)):
        raise ConflictError(_("Another regrade of this problem is running. Wait for it to finish."))
    if question.void and not regrade.void and not details.may_lower:
        raise InvalidError(
            _("Counting a void problem again takes points away, so scores must be allowed to fall."), "may_lower"
        )
    previews = update(Regrade).where(Regrade.question_id == question.id, Regrade.stage.in_(("previewing", "previewed")))
    db.execute(previews.values(stage="outdated"))
    question.options, question.void = question.options | regrade.correction, regrade.void
    signals.corrected.send(db, question=question, correct=Corrector(question, regrade.correction))
    regrade.stage, regrade.may_lower, regrade.author = "applying", details.may_lower, actor
    _start_job(db, regrade)


def preview(db: Db, regrade: Regrade) -> RegradePreviewOut:
    moves = select(PreviewedScore.member_id, Member.name, PreviewedScore.before, PreviewedScore.after).join(Member)
    moves = moves.where(PreviewedScore.regrade_id == regrade.id, ~Member.dropped)
    moves = moves.order_by(PreviewedScore.after - PreviewedScore.before, Member.name)
    rows = [] if regrade.stage == "previewing" else db.execute(moves).all()
    return RegradePreviewOut(**dict(RegradeOut.model_validate(regrade)), moves=rows)
