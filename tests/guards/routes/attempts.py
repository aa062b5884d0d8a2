"""Who is let in to the routes of `service/attempts`."""

from tests.guards.callers import Row
from tests.guards.routes.terms import (
    ANSWERS,
    MEMBERS,
    NOBODY,
    STAFF,
    STUDENT,
    TEXT,
    api,
    both,
    start_exams,
)


def hand_in_exams(course):
    start_exams(course)
    for name in MEMBERS:
        course.people[name].api("POST", f"/sets/{course.things['exam']}/hand-in", {"versions": {}})


ANSWERING = [
    api("GET /courses/{course}/papers", MEMBERS),
    *both("GET /sets/{set}/paper", MEMBERS),
    *both("GET /sets/{draft}/paper", STAFF),
    *both("GET /sets/{every_kind}/paper", MEMBERS),
    Row("GET /sets/{exam}/paper", MEMBERS),
    Row("GET /sets/{exam}/paper?", MEMBERS, first=start_exams),
    api("POST /sets/{exam}/start", MEMBERS),
    Row("POST /sets/{exam}/paper", MEMBERS),
    Row("GET /sets/{exam}/clock", MEMBERS, first=start_exams, script=True),
    Row("GET /sets/{exam}/receipt", MEMBERS, first=hand_in_exams),
    *both("POST /sets/{exam}/hand-in", MEMBERS, {"versions": {}}, first=start_exams, script=True),
    *both("GET /problems/{problem}", STUDENT),
    *both("GET /problems/{practice}", STUDENT),
    *both("PUT /problems/{problem}/draft", STUDENT, ANSWERS | {"version": 1}, script=True),
    *both("POST /problems/{problem}/submissions", STUDENT, ANSWERS, script=True),
    *both("POST /problems/{essay}/submissions", STUDENT, {"answers": {"answer": TEXT}}, script=True),
    Row("GET /problems/{problem}/submissions", STUDENT, script=True),
    *both("POST /problems/{problem}/reading", STUDENT, {"part": "answer", "text": TEXT}, script=True),
    api("GET /problems/{dropped_problem}", NOBODY),
    Row("GET /courses/{course}/practice", MEMBERS),
    *both("POST /courses/{course}/practice", MEMBERS, {"kind": "rnn-forward"}),
    *both("GET /courses/{course}/mistakes", MEMBERS),
    Row("POST /courses/{course}/mistakes", STUDENT, {"mistake": "{mistake}"}, refusals=(404, 422)),
    api("POST /courses/{course}/mistakes/practice", STUDENT, {"mistake": "{mistake}"}, refusals=(404, 422)),
]

ROWS = [*ANSWERING]
