"""What a marker sees of the queue."""

from collections import Counter

from sqlalchemy import func, select

from service.attempts.grading import WHOLE_ANSWER
from service.attempts.ruling_models import Ruling
from service.grading.review.answers import AWAITING, answers_of
from service.grading.review.learning import rulings_with_texts
from service.grading.review.models import Claim, WrittenAnswer
from service.grading.review.queue import held_by
from service.grading.review.schemas import ItemOut, QueueOut, Suggestion
from service.grading.uploads.answers import page_names
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.i18n import _, language
from service.platform.site import Db

_MOST_COMMENTS = 30


def _item(answer: WrittenAnswer, claim: Claim, copies: int, ruling: Ruling | None) -> ItemOut:
    whole = answer.submission.variant.problem
    part = whole.parts[answer.part]
    labels = {point.id: point.label.render(language()) for point in part.rubric} or {
        WHOLE_ANSWER: _("%(part)s is right. The grader failed on it.", part=part.spoken.render(language()))
    }
    points = [
        Suggestion(
            id=point,
            label=labels.get(point, point),
            earned=(claim.suggested or {}).get(point, verdict.earned),
            sure=verdict.sure,
            spans=list(verdict.spans),
        )
        for point, verdict in answer.verdicts.items()
    ]
    return ItemOut(
        id=answer.fingerprint,
        text=answer.typed,
        problem=answer.submission.variant_id,
        pages=page_names(answer.typed),
        stem=None if whole is answer.asked else whole.statement(language()),
        copies=copies,
        points=points,
        comment=ruling.comment if ruling else "",
    )


def queue_view(db: Db, actor: Member) -> QueueOut:
    distinct = func.count(WrittenAnswer.fingerprint.distinct())
    awaiting = answers_of(actor.course_id).where(in_care_of(actor), AWAITING).with_only_columns(distinct)
    waiting, held = db.scalars(awaiting).one(), held_by(db, actor)
    if not held:
        return QueueOut(waiting=waiting)
    first = held[0][0]
    copies = Counter(
        db.scalars(
            select(WrittenAnswer.fingerprint)
            .filter_by(course_id=actor.course_id)
            .where(WrittenAnswer.fingerprint.in_([claim.fingerprint for _answer, claim in held]))
        )
    )
    rulings = {ruling.fingerprint: ruling for ruling, _text in rulings_with_texts(db, actor.course_id, first.question)}
    comments = Counter(ruling.comment for ruling in rulings.values() if ruling.comment)
    return QueueOut(
        waiting=waiting,
        question=first.submission.variant.question_id,
        statement=first.asked.statement(language()),
        solution=first.asked.solution(language()),
        items=[
            _item(answer, claim, copies[claim.fingerprint], rulings.get(claim.fingerprint)) for answer, claim in held
        ],
        comments=[comment for comment, _uses in comments.most_common(_MOST_COMMENTS)],
    )
