"""Carrying what is settled about an answer to every submission of it in the course."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from problems import Result
from service.attempts.grading import with_rulings
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.scoring import Change, remark, rescore
from service.grading.review.models import WrittenAnswer
from service.platform.site import Db


def marks_due(db: Db, course_id: int, submission: Submission) -> Result:
    """A written answer that the review has touched is judged afresh, since its verdicts may have been withdrawn."""
    problem, marks = submission.variant.problem, dict(submission.result.parts)
    for part, mark in marks.items():
        if mark.points and (mark.ruled_by or mark.status == "review"):
            marks[part] = problem.grade({part: submission.answers[part]}).parts[part]
    return with_rulings(db, course_id, problem, submission.answers, problem.total(marks))


def remark_answers(db: Db, course_id: int, fingerprints: Collection[str], change: Change) -> None:
    alike = Submission.id.in_(
        select(WrittenAnswer.submission_id).where(
            WrittenAnswer.course_id == course_id, WrittenAnswer.fingerprint.in_(fingerprints)
        )
    )
    sittings = lock_sittings(db, Sitting.id.in_(select(Variant.sitting_id).join(Submission).where(alike)))
    locked = Variant.sitting_id.in_([sitting.id for sitting in sittings])
    fresh = select(Submission).join(Variant).where(alike, locked).options(joinedload(Submission.variant))
    for submission in db.scalars(fresh.execution_options(populate_existing=True)).all():
        due = marks_due(db, course_id, submission)
        # A score that a regrade protected stays so, unless a point that was earned is taken back.
        remark(db, submission, due, change, may_lower=due.score < submission.score)
    by_set = defaultdict(list)
    for sitting in sittings:
        by_set[sitting.problem_set].append(sitting)
    for problem_set, each in by_set.items():
        rescore(db, problem_set, each, change)
