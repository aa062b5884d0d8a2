"""Autosave's one statement must take nothing that the rules refuse, and lose nothing to a hand-in."""

from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import update

from service.attempts.models import Sitting
from service.people.courses.models import Course, Member
from service.sets.models import ProblemSet, Question
from tests.school import NUMBER, RIGHT, WRONG, at_once


@pytest.mark.parametrize("exam", [False, True])
@pytest.mark.parametrize(
    ("table", "column", "value", "statuses"),
    [
        (Course, "locked", True, (409, 409)),
        (Member, "dropped", True, (404, 404)),
        (ProblemSet, "published", False, (404, 404)),
        (Question, "removed", True, (404, 404)),
        (ProblemSet, "opens_at", timedelta(hours=1), (404, 200)),
        (ProblemSet, "closes_at", -timedelta(hours=1), (409, 200)),
        (Sitting, "finished_at", timedelta(), (409, 409)),
    ],
)
def test_a_save_is_taken_only_where_the_rules_allow(school, exam, table, column, value, statuses):
    student, set_id = school.student(), school.problem_set(**{"time_limit_minutes": 10} if exam else {})
    if exam:
        student.api("POST", f"/sets/{set_id}/start")
    [problem] = student.problems(set_id)
    with school.counting_queries() as statements:
        student.save(problem, WRONG)
    assert len([each for each in statements if "variants" in each]) == 1
    student.save(problem, {"no such part": "1"}, 1, 422)
    with school.site.transaction() as db:
        db.execute(update(table).values({column: db.now + value if isinstance(value, timedelta) else value}))
    student.save(problem, RIGHT, 1, statuses[exam])


def test_a_printed_exam_takes_no_save_before_its_clock_starts(school):
    student, exam = school.student(), school.problem_set(time_limit_minutes=10)
    student.api("POST", f"/sets/{exam}/start")
    [problem] = student.problems(exam)
    with school.site.transaction() as db:
        db.execute(update(Sitting).values(started_at=None, deadline=None))
    student.save(problem, RIGHT, 0, 404)


def test_a_save_that_races_a_hand_in_is_refused_or_counts(school):
    exam = school.problem_set(*[NUMBER] * 5, time_limit_minutes=10)
    for student in (school.student() for _ in range(6)):
        problems = [each["id"] for each in student.api("POST", f"/sets/{exam}/start")["problems"]]
        body = {"answers": RIGHT, "version": 0}
        saves = [partial(student.request, "PUT", f"/problems/{each}/draft", body) for each in problems]
        _receipt, *replies = at_once([partial(student.api, "POST", f"/sets/{exam}/hand-in"), *saves])
        assert {reply.status_code for reply in replies} <= {200, 409}
        assert school.score(exam, student) == sum(reply.status_code == 200 for reply in replies) / 5
