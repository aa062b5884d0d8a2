"""How each written question was marked, and how often audits agreed with the automatic verdicts."""

from collections.abc import Iterable, Mapping

from sqlalchemy import func

from problems import Agreement
from service.attempts.ruling_models import Inference, Ruling
from service.grading.review.answers import AWAITING, COUNTS, answers_of
from service.grading.review.learning import rows_for
from service.grading.review.models import Advice, WrittenAnswer
from service.grading.review.schemas import QuestionAgreement
from service.grading.review.settings import settings_of
from service.people.courses.access import require
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db


def _tally(pairs: Iterable[tuple[Mapping[str, bool], Ruling]]) -> Agreement:
    agrees = [
        earned == ruling.points[point]
        for opinions, ruling in pairs
        for point, earned in opinions.items()
        if point in ruling.points
    ]
    return Agreement(sum(agrees), len(agrees))


def agreement(db: Db, actor: Member) -> list[QuestionAgreement]:
    """Identical answers count once."""
    require(actor, "assistant")
    course_id, level = actor.course_id, settings_of(db, actor.course_id).level
    answers, distinct = answers_of(course_id).where(COUNTS), func.count(WrittenAnswer.fingerprint.distinct())
    counts = answers.with_only_columns(
        WrittenAnswer.question, func.max(WrittenAnswer.submission_id), distinct, distinct.filter(AWAITING)
    )
    found = []
    for question, latest, total, waiting in db.execute(
        counts.group_by(WrittenAnswer.question).order_by(func.min(WrittenAnswer.submission_id))
    ).all():
        example = answers.where(WrittenAnswer.submission_id == latest, WrittenAnswer.question == question)
        problem = db.scalars(example.limit(1)).one().asked
        if not all(part.entry == "prose" for part in problem.parts.values()):
            continue
        rulings, advice = rows_for(db, Ruling, course_id, question), rows_for(db, Advice, course_id, question)
        audits = _tally((ruling.audited_verdict, ruling) for ruling in rulings.values())
        advised = _tally((advice[each].opinions, rulings[each]) for each in advice.keys() & rulings.keys())
        found.append(
            QuestionAgreement(
                statement=problem.statement(language()),
                answers=total,
                ruled=len(rulings),
                inferred=len(rows_for(db, Inference, course_id, question).keys() - rulings.keys()),
                waiting=waiting,
                audits=audits,
                trusted=level < 1 and audits.may_reach(level),
                adviser=advised if advice else None,
            )
        )
    return found
