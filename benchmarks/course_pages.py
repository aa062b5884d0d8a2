"""Gradebook and insight pages against an empty page, with 400 and 4,000 students and ten sets."""

import gc
import tempfile
from collections.abc import Callable
from pathlib import Path

from flask import Flask

import problems
from benchmarks.population import Population, populate
from benchmarks.sites import signed_in
from benchmarks.timing import ms, report, side_by_side
from service.app import create_app
from service.people.accounts.models import User
from service.people.courses.access import find_member
from service.platform.settings import Settings
from service.platform.site import Site
from service.reports.gradebook.excuses import set_excused
from service.reports.gradebook.schemas import CategoryIn, SchemeIn
from service.reports.gradebook.schemes import set_scheme
from service.sets.models import ProblemSet

TARGETS = {400: 50, 4000: 500}
"""The most that a page may cost, in empty pages."""
EMPTY = "empty page"


def _reader(app: Flask, user_id: int) -> Callable[[str], Callable[[], object]]:
    client = signed_in(app, user_id)

    def job(path: str) -> Callable[[], object]:
        def get() -> None:
            reply = client.get(path)
            assert reply.status_code == 200, (path, reply.status)

        return get

    return job


def _jobs(site: Site, course: Population, long: Population, every_kind: Population) -> dict[str, Callable[[], object]]:
    app = create_app(site)
    staff, student = _reader(app, course.instructor_user_id), _reader(app, course.student_user_id)
    book, one_set = f"/courses/{course.course_id}/gradebook", f"/sets/{course.set_ids[-1]}"
    other_staff, long_set = _reader(app, every_kind.instructor_user_id), f"/sets/{every_kind.set_ids[0]}"
    return {
        EMPTY: staff("/account/password"),
        "gradebook": staff(book),
        "gradebook, searched": staff(f"{book}?search=student+a&sort=-total"),
        "a student's own grade": student(f"/courses/{course.course_id}/grade"),
        "a student's history": staff(f"{book}/students/{course.student_ids[0]}"),
        "a set's scores": staff(f"{one_set}/scores"),
        "Canvas check": staff(f"{book}/canvas"),
        "insight": staff(f"{one_set}/insight"),
        "scores of 19 problems (target: 20× at 400)": _reader(app, long.instructor_user_id)(
            f"/sets/{long.set_ids[0]}/scores"
        ),
        "scores of a set with every kind": other_staff(f"{long_set}/scores"),
        "insight of a set with every kind": other_staff(f"{long_set}/insight"),
        "answers that fit another variant": staff(f"{one_set}/lookalikes"),
        "a student's own mistakes": student(f"/courses/{course.course_id}/mistakes"),
        "CSV file": staff(f"{book}.csv"),
        "xlsx file": staff(f"{book}.xlsx"),
    }


def _weigh(site: Site, course: Population) -> Population:
    """Two sets of eight are dropped, one is left out, and every tenth student has an excuse."""
    homework = CategoryIn(name="Homework", weight=30, drop_lowest=2)
    exams = CategoryIn(name="Exams", weight=70, sets=[course.set_ids[-1]])
    with site.transaction() as db:
        actor = find_member(db, db.get_one(User, course.instructor_user_id), course.course_id)
        set_scheme(db, actor, SchemeIn(categories=[homework, exams], left_out=[course.set_ids[0]]))
        for member_id in course.student_ids[::10]:
            set_excused(db, actor, db.get_one(ProblemSet, course.set_ids[1]), member_id, "Ill")
    return course


def main() -> None:
    for students, target in TARGETS.items():
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Settings(data=Path(folder), database_url=None))
            course, kinds = _weigh(site, populate(site, students)), problems.kind_names()
            jobs = _jobs(site, course, *(populate(site, students, 1, each, 100) for each in (kinds[:19], kinds)))
            for job in jobs.values():
                job()
            # As the server does once it has started.
            gc.collect()
            gc.freeze()
            # Ten calls in a row, so that the empty page is as warm as it can be.
            empty = side_by_side({EMPTY: jobs[EMPTY]}, calls=10)[EMPTY]
            times = side_by_side(jobs, rounds=7) | {EMPTY: empty}
            site.engine.dispose()
        rows = [(name, ms(seconds), f"{seconds / empty:.1f}×") for name, seconds in times.items()]
        report(f"{students:,} students × 10 sets (target for pages: {target}×)", ("Page", "CPU", "Empty pages"), rows)


if __name__ == "__main__":
    main()
