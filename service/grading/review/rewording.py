"""Keeping rulings when a question's words are mended, which changes the digests that they are kept under."""

from collections.abc import Sequence

from sqlalchemy import select

from problems import AnyProblem
from service.attempts.grading import fingerprint, question_identity
from service.attempts.models import Submission, Variant
from service.attempts.ruling_models import Distrust, Inference, Ruling
from service.grading.review.models import Advice, WrittenAnswer
from service.platform.db import Base
from service.platform.site import Db


def _copy(db: Db, table: type[Base], course_id: int, column: str, old: str, new: str) -> None:
    """The old row stays, since another set may still have the old words."""
    if row := db.get(table, (course_id, old)):
        values = {each.name: getattr(row, each.name) for each in table.__table__.columns} | {column: new}
        db.execute(db.upsert(table).values(values).on_conflict_do_nothing())


def follow_rewording(db: Db, variants: Sequence[tuple[Variant, AnyProblem]], **_: object) -> None:
    problems = {variant.id: variant.problem for variant, _before in variants}
    answers = select(WrittenAnswer, Submission).join(Submission).where(Submission.variant_id.in_(problems))
    questions = set()
    for answer, submission in db.execute(answers).all():
        problem, course_id = problems[submission.variant_id], answer.course_id
        question, new = question_identity(problem, answer.part), fingerprint(problem, answer.part, answer.typed)
        for table in (Ruling, Inference, Advice):
            _copy(db, table, course_id, "fingerprint", answer.fingerprint, new)
        questions.add((course_id, answer.question, question))
        answer.question, answer.fingerprint = question, new
    for course_id, old, new in questions:
        _copy(db, Distrust, course_id, "question", old, new)
