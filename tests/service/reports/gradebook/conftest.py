from types import SimpleNamespace

import pytest
from sqlalchemy import update

from service.attempts.models import Sitting, Submission, Variant
from service.attempts.scoring import rescore
from tests.school import NUMBER, RIGHT, WRONG


@pytest.fixture
def term(school):
    """Two sets, worth 1 + 3 and 2 points. Ada has 4 and 2; 张伟 has 1 and nothing; Bo has begun neither."""
    ada = school.student("Ada Lovelace", student_id="00123", section="A")
    wei = school.student("张伟", student_id="2027001", section="B")
    bo = school.student("bo Émile", section="B")
    first = school.problem_set(NUMBER | {"points": 1}, NUMBER | {"points": 3})
    second = school.problem_set(NUMBER | {"points": 2}, title="Week 2")
    for student, set_id, answers in (
        (ada, first, [RIGHT, RIGHT]),
        (ada, second, [RIGHT]),
        (wei, first, [RIGHT, WRONG]),
    ):
        for problem, sheet in zip(student.problems(set_id), answers, strict=True):
            student.submit(problem, sheet)
    return SimpleNamespace(
        ada=ada, wei=wei, bo=bo, first=first, second=second, path=f"/courses/{school.course_id}/gradebook"
    )


@pytest.fixture
def awaiting_review(school, term):
    """张伟's wrong answer is one that the grader was not sure of."""
    with school.site.transaction() as db:
        theirs = db.query(Variant.id).filter_by(member_id=term.wei.member_id).scalar_subquery()
        db.execute(update(Submission).where(Submission.variant_id.in_(theirs)).values(provisional=True))
        sitting = db.query(Sitting).filter_by(member_id=term.wei.member_id).one()
        rescore(db, sitting.problem_set, [sitting], None)
