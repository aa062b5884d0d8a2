"""A `problems.Review` of one question, made from what is stored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from sqlalchemy import ColumnElement, func, select, true

import problems
from service.attempts.models import Submission, Variant
from service.attempts.ruling_models import Inference, Ruling
from service.grading.review.answers import AWAITING, COUNTS, answers_of
from service.grading.review.models import Advice, WrittenAnswer, question_in
from service.grading.review.settings import settings_of
from service.grading.uploads.answers import holds_no_words
from service.platform.site import Db

RowT = TypeVar("RowT", Ruling, Inference, Advice)


class Sent(NamedTuple):
    """One submission's answer, without the cost of an ORM object."""

    fingerprint: str
    text: str
    points: tuple[str, ...]
    """Those of its rubric; none if only a person can mark it, as with a photo or where the grader failed."""
    variant_id: int
    part: str
    awaits: bool
    wanted: bool


class Learning(NamedTuple):
    """The class's review under one rubric. Sets that ask the same question can differ in their points."""

    review: problems.Review
    fingerprints: Sequence[str]
    """Of the review's texts."""
    answers: Mapping[int, Sequence[Sent]]
    """The submissions that have this rubric, by the index of their text."""


def sent_answers(db: Db, course_id: int, question: str, wanted: ColumnElement[bool] | None = None) -> list[Sent]:
    columns = (WrittenAnswer.fingerprint, WrittenAnswer.part, Submission.answers, Submission.marks, Variant.id)
    rows = db.execute(
        answers_of(course_id)
        .with_only_columns(*columns, AWAITING, true() if wanted is None else wanted)
        .where(WrittenAnswer.question == question, COUNTS)
        .order_by(Submission.id)
    )
    sent = []
    for fingerprint, part, typed, marks, variant_id, awaits, is_wanted in rows:
        points = () if holds_no_words(typed[part]) else tuple(marks[part].get("points", ()))
        sent.append(Sent(fingerprint, typed[part], points, variant_id, part, bool(awaits), bool(is_wanted)))
    return sent


def rows_for(db: Db, table: type[RowT], course_id: int, question: str) -> dict[str, RowT]:
    """By fingerprint, for the answers that this course's students gave."""
    given = select(WrittenAnswer.fingerprint).filter_by(course_id=course_id, question=question)
    rows = select(table).where(table.course_id == course_id, table.fingerprint.in_(given))
    return {row.fingerprint: row for row in db.scalars(rows.execution_options(populate_existing=True))}


def rulings_with_texts(db: Db, course_id: int, question: str) -> list[tuple[Ruling, str]]:
    """Oldest first, with those that came from an earlier course."""
    ruled_in = func.coalesce(Ruling.origin_id, Ruling.course_id)
    rows = db.execute(
        select(Ruling, WrittenAnswer.part, Submission.answers)
        .join(WrittenAnswer, WrittenAnswer.fingerprint == Ruling.fingerprint)
        .join(WrittenAnswer.submission)
        .where(Ruling.course_id == course_id, WrittenAnswer.question == question)
        .where(WrittenAnswer.course_id.in_([Ruling.course_id, ruled_in]))
        .order_by(Ruling.made_at, Ruling.fingerprint)
        .execution_options(populate_existing=True)
    )
    return list({ruling: typed[part] for ruling, part, typed in rows}.items())


def rubrics(db: Db, sent: Sequence[Sent]) -> dict[tuple[str, ...], problems.AnyProblem]:
    """For each set of points, the latest problem that has it."""
    latest = {answer.points: answer for answer in sent if answer.points}
    return {points: question_in(db.get_one(Variant, each.variant_id), each.part) for points, each in latest.items()}


def _only(points: Sequence[str], verdicts: Mapping[str, bool]) -> dict[str, bool]:
    return {point: verdicts[point] for point in points if point in verdicts}


def learnings(db: Db, course_id: int, question: str, sent: Sequence[Sent]) -> Iterator[Learning]:
    settings, rulings = settings_of(db, course_id), rulings_with_texts(db, course_id, question)
    texts = {answer.fingerprint: answer.text for answer in sent if answer.points}
    rulings = [(ruling, text) for ruling, text in rulings if not holds_no_words(text)]
    texts |= {ruling.fingerprint: text for ruling, text in rulings if ruling.fingerprint not in texts}
    index = {fingerprint: at for at, fingerprint in enumerate(texts)}
    advice = rows_for(db, Advice, course_id, question) if settings.adviser else {}
    decided = [index[each] for each in rows_for(db, Inference, course_id, question) if each in index]
    for points, problem in rubrics(db, sent).items():
        points_now = [point.id for part in problem.parts.values() for point in part.rubric]
        opinions = {index[each]: _only(points_now, row.opinions) for each, row in advice.items() if each in index}
        review = problems.Review(problem, list(texts.values()), level=settings.level, advice=opinions, decided=decided)
        for ruling, _text in rulings:
            if ruled := _only(points_now, ruling.points):
                review.rule(index[ruling.fingerprint], ruled, _only(points_now, ruling.audited_verdict))
        answers: dict[int, list[Sent]] = {}
        for answer in sent:
            if answer.points == points:
                answers.setdefault(index[answer.fingerprint], []).append(answer)
        yield Learning(review, list(texts), answers)
