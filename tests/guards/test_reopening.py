"""Every route that writes, tried on a set whose solutions are out."""

from datetime import timedelta

import pytest

from service.sets.models import Extension, ProblemSet
from tests.guards.routes import ROWS, first_allowed

pytestmark = pytest.mark.sqlite


def close_the_set(course):
    """The roster row that awaits a match has an extension."""
    with course.site.transaction() as db:
        homework = db.get_one(ProblemSet, course.things["set"])
        homework.due_at = homework.closes_at = db.now - timedelta(days=1)
        homework.show_solutions = "finished"
        db.add(Extension(set_id=homework.id, member_id=course.things["listed"], closes_at=db.now + timedelta(9)))


def test_no_route_reopens_shown_work_unasked(callers):
    callers.prepare(close_the_set)
    course, asked, reopening = callers.course, [], []
    shown = {course.student: course.things["problem"], course.people["classmate"]: course.things["classmate_problem"]}
    assert all(student.api("GET", f"/problems/{problem}")["solution"] for student, problem in shown.items())
    for row in (row for row in ROWS if row.method != "GET" and row.allowed and not row.first):
        if b"despite_solutions" in callers.call(row, first_allowed(row)).data and row.is_api:
            asked.append(row.request)
        if any(
            student.request("GET", f"/problems/{each}").json.get("takes_answers") for student, each in shown.items()
        ):
            reopening.append(row.request)
        callers.undo()
    assert not reopening
    assert "POST /api/v1/courses/{course}/roster/matches" in asked
