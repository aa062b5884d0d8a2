"""Recording a marker's decisions."""

from collections.abc import Mapping

from sqlalchemy import delete

from problems import Mark, Verdict
from service.attempts.ruling_models import Ruling
from service.attempts.scoring import Change
from service.grading.review.jobs import SETTLE, schedule
from service.grading.review.models import Claim
from service.grading.review.queue import held_by
from service.grading.review.remarking import remark_answers
from service.grading.review.schemas import RulingsIn
from service.people.courses.access import require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db


def signed_ruling(db: Db, actor: Member, fingerprint: str) -> Ruling:
    """The course's ruling on an answer, or a new one, as made by `actor` now. The caller sets its points."""
    key = {"course_id": actor.course_id, "fingerprint": fingerprint}
    ruling = db.get(Ruling, key, populate_existing=True) or Ruling(**key, points={}, judged={}, comment="")
    ruling.author_id, ruling.made_at = actor.id, db.now
    db.add(ruling)
    return ruling


def _record(ruling: Ruling, claim: Claim, points: Mapping[str, bool], comment: str | None) -> None:
    # Another set may ask the same question with other rubric points.
    ruling.points = {**ruling.points, **points}
    if comment is not None:
        ruling.comment = comment
    if claim.is_audit and claim.suggested:
        automatic = {point: Verdict(earned, sure=True) for point, earned in claim.suggested.items()}
        ruling.judged = Mark.from_points(automatic).to_json(None)


def rule(db: Db, actor: Member, decisions: RulingsIn) -> None:
    """On answers that the marker holds."""
    require_unlocked(actor.course)
    held = {
        answer.fingerprint: answer for answer, _claim in held_by(db, actor) if answer.fingerprint in decisions.rulings
    }
    for fingerprint, answer in held.items():
        if decisions.rulings[fingerprint].keys() != answer.verdicts.keys():
            message = _("Rule on exactly these points: %(points)s.", points=", ".join(answer.verdicts))
            raise InvalidError(message, "rulings")
    claims = db.scalars(
        delete(Claim).where(Claim.marker_id == actor.id, Claim.fingerprint.in_(held)).returning(Claim)
    ).all()
    if len(claims) != len(decisions.rulings):
        raise ConflictError(_("You no longer hold these answers: they were ruled on, or another marker took them."))
    for claim in claims:
        ruling = signed_ruling(db, actor, claim.fingerprint)
        _record(ruling, claim, decisions.rulings[claim.fingerprint], decisions.comments.get(claim.fingerprint))
    remark_answers(db, actor.course_id, held.keys(), Change("review", actor))
    for question in {answer.question for answer in held.values()}:
        schedule(db, SETTLE, actor.course_id, question)
