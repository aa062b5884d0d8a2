"""Changing and watching a set that 400 and 4,000 students have worked on, against an empty API call."""

import tempfile
from collections.abc import Callable
from datetime import timedelta
from itertools import cycle
from pathlib import Path

from sqlalchemy import update

from benchmarks.population import Population, populate
from benchmarks.timing import ms, report, side_by_side
from service.app import create_app
from service.attempts.models import Sitting
from service.platform.settings import Settings
from service.platform.site import Site
from service.sets.models import ProblemSet

EMPTY = "empty call"


def _start_exam(site: Site, set_id: int) -> None:
    with site.transaction() as db:
        db.get_one(ProblemSet, set_id).time_limit_minutes = 60
        clock = {"started_at": db.now, "deadline": db.now + timedelta(hours=1)}
        db.execute(update(Sitting).filter_by(set_id=set_id).values(**clock))


def _jobs(site: Site, course: Population) -> dict[str, Callable[[], object]]:
    client = create_app(site).test_client()

    def call(method: str, path: str, **body: object) -> bytes:
        headers = {"Authorization": f"Bearer {course.instructor_token}"}
        reply = client.open(f"/api/v1{path}", method=method, headers=headers, **body)
        assert reply.status_code == 200, (path, reply.text)
        return reply.data

    homework, exam = (f"/sets/{each}" for each in course.set_ids)
    _start_exam(site, course.set_ids[1])
    with site.transaction() as db:
        question = f"/questions/{db.get_one(ProblemSet, course.set_ids[0]).questions[0].id}"
    points, preview = cycle((3, 7)), {"kind": "lstm-forward"}
    return {
        EMPTY: lambda: call("GET", "/courses"),
        "preview of an LSTM forward pass": lambda: call("POST", f"/courses/{course.course_id}/preview", json=preview),
        "reorder": lambda: call("PATCH", question, json={"position": 2}),
        "new points, which move most scores": lambda: call("PATCH", question, json={"points": next(points)}),
        "new title": lambda: call("PATCH", homework, json={"title": "Renamed"}),
        "YAML out and in again": lambda: call("PUT", f"{homework}/file", data=call("GET", f"{homework}/file")),
        "watch an exam": lambda: call("GET", f"{exam}/seats"),
        "a minute more for everyone": lambda: call("POST", f"{exam}/minutes", json={"minutes": 1}),
    }


def main() -> None:
    for students in (400, 4000):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Settings(data=Path(folder), database_url=None))
            times = side_by_side(_jobs(site, populate(site, students, sets=2, distinct=20)), rounds=3)
            site.engine.dispose()
        rows = [(name, ms(seconds), f"{seconds / times[EMPTY]:.1f}×") for name, seconds in times.items()]
        report(f"{students:,} students, five problems a set", ("Call", "CPU", "Empty calls"), rows)


if __name__ == "__main__":
    main()
