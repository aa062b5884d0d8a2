from datetime import UTC, datetime, timedelta

import pytest

from service.sets.models import Extension, ProblemSet

NEW_YORK = {"title": "Networks", "time_zone": "America/New_York"}


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("keep", "due", "extended"),
    [("moments", "2090-01-10 23:59", "2090-07-10 23:59"), ("clock", "2090-01-11 04:59", "2090-07-11 03:59")],
)
def test_the_page_asks_before_a_deadline_moves_or_reads_otherwise(school, clock, keep, due, extended):
    opened, path = clock() - timedelta(hours=1), f"/courses/{school.course_id}/settings"
    set_id = school.problem_set(opens_at=opened.isoformat(), due_at="2090-01-10T23:59Z")
    ann = school.student().member_id
    school.instructor.api("PUT", f"/sets/{set_id}/extensions/{ann}", {"due_at": "2090-07-10T23:59Z"})
    assert "2090-01-10 23:59 would read 2090-01-10 18:59" in school.instructor.pages.post(path, NEW_YORK, 409).text
    school.instructor.pages.post(path, NEW_YORK | {"keep_times": keep}, 302)
    with school.site.transaction() as db:
        problem_set = db.get_one(ProblemSet, set_id)
        times = problem_set.opens_at, problem_set.due_at, db.get_one(Extension, (set_id, ann)).due_at
    assert times == (opened, utc(due), utc(extended))


@pytest.mark.sqlite
def test_no_set_closes_because_the_zone_changed(school, clock):
    course, tokyo = f"/courses/{school.course_id}", {"title": "Networks", "time_zone": "Asia/Tokyo"}
    school.instructor.pages.post(f"{course}/settings", NEW_YORK, 302)
    school.problem_set(closes_at=clock.after(hours=2))
    assert "already passed" in school.instructor.api("PUT", course, tokyo | {"keep_times": "clock"}, 409)["error"]
    assert school.instructor.api("PUT", course, tokyo)["time_zone"] == "Asia/Tokyo"
