"""Who is let in to the path, and to the students behind a mistake."""

from sqlalchemy import update

from service.learning.curriculum import all_stops
from service.sets.models import Question
from tests.guards.callers import Row
from tests.guards.planted import planted
from tests.guards.routes.terms import INSTRUCTOR, MEMBERS, NOBODY, STAFF, STUDENT, api, both, form

_PATH = "/courses/{course}/path"
_WORKSHEET = {"title": planted("worksheet"), "values": {"a": 2}, "equations": ["b = a + 1"], "ask": ["b"]}
_OFFER = {"stop": "rnn", "despite_draft": True}


def offer_a_worksheet(course):
    """Under an id that the rows can name before it exists."""
    draft = course.school.problem_set({"kind": "worksheet", "options": _WORKSHEET}, published=False)
    with course.site.transaction() as db:
        db.execute(update(Question).filter_by(set_id=draft).values(id=9001))
    course.teach("PUT", f"{course.course}/path/worksheets/9001", _OFFER)


ROWS = [
    api(f"GET {_PATH}", MEMBERS),
    *both(f"POST {_PATH}/next", MEMBERS),
    *both(f"GET {_PATH}/stops/rnn", MEMBERS, first=offer_a_worksheet),
    *both(f"POST {_PATH}/stops/rnn/levels/one-step", MEMBERS, {"steps": 2}),
    *both(f"POST {_PATH}/worksheets/9001/practice", MEMBERS, first=offer_a_worksheet),
    Row(f"POST {_PATH}/worksheets/9001", INSTRUCTOR, _OFFER, offer_a_worksheet),
    api(f"PUT {_PATH}/worksheets/9001", INSTRUCTOR, _OFFER, offer_a_worksheet),
    *form(f"{_PATH}/arrangement", INSTRUCTOR, {"stop": "gru", "move": "up"}, first=offer_a_worksheet),
    api(f"GET {_PATH}/arrangement", INSTRUCTOR),
    api(f"PUT {_PATH}/arrangement", INSTRUCTOR, {"stops": [{"id": stop} for stop in reversed(all_stops())]}),
    *both("POST /problems/{practice}/another", STUDENT, {"steps": 1}),
    *both("POST /problems/{practice}/unseal", STUDENT),
    api("POST /problems/{sheet}/unseal", NOBODY),
    api("POST /problems/{sheet}/another", NOBODY, {"steps": 1}),
    *both("GET /courses/{course}/mastery?section=&behind=rnn&page=1", STAFF),
    *both("GET /sets/{set}/insight/mistakes/{mistake}?section=", STAFF),
]
