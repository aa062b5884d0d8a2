"""Every route and method, with 400 and 4,000 students: its time, its growth, and how long it holds up other writers.

The calls are those of tests/guards/routes/. The course has twelve sets, and the whole class is sitting its exam.
Arguments narrow the run to the calls that contain one of them: `python -m benchmarks.every_route gradebook`.
"""

import fcntl
import gc
import logging
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

from flask import Flask
from sqlalchemy import select, update
from werkzeug.test import TestResponse

from benchmarks.population import add_class, add_sets
from benchmarks.sites import campus
from benchmarks.timing import ms, report
from service.attempts.models import Sitting
from service.people.courses.models import Member
from service.platform.db import sqlite_file
from service.platform.site import Site
from service.sets.models import ProblemSet
from tests.guards.callers import Callers, Row, let_in
from tests.guards.furnished import furnish
from tests.guards.routes import ROWS, callers_of
from tests.guards.routes.terms import SIGNED_IN
from tests.service.people.campus.test_campus import ANN, Computer, running_provider, with_provider

SIZES = (400, 4000)
_EMPTY_PAGE = Row("GET /account/password", SIGNED_IN)
_QUICK_SECONDS, _TRIES = 0.1, 3
_SHOWN = 20


class Call(NamedTuple):
    request: str
    route: str
    who: str | None
    """Nobody, for a call that is signed or that signs someone in."""


class Cost(NamedTuple):
    seconds: float
    """Of CPU time."""
    locked: float
    """The longest that it held SQLite's write lock at a stretch, by the wall clock."""


@contextmanager
def undone(site: Site) -> Iterator[None]:
    """A reader keeps whatever is committed meanwhile in the write-ahead log, which is then thrown away."""
    path = sqlite_file(site.settings)
    # Closing the last connection moves the log into the database, unless that connection is read-only.
    site.engine.dispose()
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM users").fetchall()
        yield
        site.engine.dispose()
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink()


@contextmanager
def lock_spans() -> Iterator[list[float]]:
    spans: list[float] = []
    taken: dict[object, float] = {}
    flock = fcntl.flock

    def watched(file: int, operation: int) -> None:
        flock(file, operation)
        if operation == fcntl.LOCK_EX:
            taken[file] = time.perf_counter()
        elif file in taken:
            spans.append(time.perf_counter() - taken.pop(file))

    with patch("fcntl.flock", watched):
        yield spans


def prepare(callers: Callers, row: Row) -> None:
    if row.path.rstrip("?").endswith(("lock", "/end-of-term")):
        # A course cannot be locked during an exam.
        with callers.course.site.transaction() as db:
            db.execute(update(Sitting).where(Sitting.deadline.is_not(None)).values(finished_at=db.now))
    if row.first:
        row.first(callers.course)
    # The connection is opened outside the timing.
    callers.call(_EMPTY_PAGE, "student")


def timed(call: Callable[..., TestResponse], *arguments: object) -> tuple[TestResponse, Cost]:
    with lock_spans() as spans:
        began = time.process_time()
        response = call(*arguments)
        return response, Cost(time.process_time() - began, max(spans, default=0))


def cost_once(callers: Callers, row: Row, who: str | None) -> Cost:
    with undone(callers.course.site):
        prepare(callers, row)
        response, spent = timed(callers.call, row, who)
    assert let_in(response), f"{row} was refused, and so not timed: {response.text[-500:]}"
    return spent


def cost(callers: Callers, row: Row, who: str | None) -> Cost:
    """A quick call is repeated, since noise is a larger part of it."""
    tries = [cost_once(callers, row, who)]
    while len(tries) < _TRIES and tries[0].seconds < _QUICK_SECONDS:
        tries.append(cost_once(callers, row, who))
    return Cost(*map(min, zip(*tries, strict=True)))


def signing_in_on_campus(app: Flask, issuer: str) -> dict[Call, Cost]:
    """The guards' site has no provider, so it is given one for these two calls."""
    site, browser = app.extensions["gatework"], Computer(app)
    with patch.object(site, "settings", with_provider(site.settings, issuer)), undone(site):
        spent = {
            "GET /sign-in/campus": timed(browser.get, "/sign-in/campus", 302)[1],
            "GET /sign-in/campus/callback": timed(browser.get, browser.callback(ANN), 302)[1],
        }
    return {Call(route, route, None): each for route, each in spent.items()}


def costs(callers: Callers, rows: Sequence[Row], issuer: str) -> dict[Call, Cost]:
    return signing_in_on_campus(callers.app, issuer) | {
        Call(row.request, callers.route_of(row), who): cost(callers, row, who)
        for row in rows
        for who in callers_of(row)
    }


def with_whole_roster(callers: Callers, rows: Sequence[Row]) -> list[Row]:
    """The roster lists the whole class, and moves every tenth student to another section."""
    course = callers.course
    with course.site.transaction() as db:
        listed = db.scalars(select(Member).where(Member.section.startswith("Section"))).all()
    lines = (f"{each.name},{each.email},{each.student_id},{each.section if each.id % 10 else 'New'}" for each in listed)
    file = "\n".join(("Name,Email,Student ID,Section", "Ada,ada@example.edu,1,New", *lines)).encode()
    callers.things["roster"] = course.teach("POST", f"{course.course}/roster/preview", data=file)["roster"]
    return [replace(row, body=file) if "/roster" in row.path and isinstance(row.body, bytes) else row for row in rows]


def growing(callers: Callers) -> Iterator[int]:
    """Brings the class to each size in turn."""
    site, school = callers.course.site, callers.course.school
    with site.transaction() as db:
        weeks = add_sets(db, db.get_one(Member, school.instructor.member_id), 8)
    set_ids = [callers.things["set"], callers.things["exam"], *(each.id for each in weeks)]
    for before, students in zip((0, *SIZES), SIZES, strict=False):
        with site.transaction() as db:
            add_class(db, [db.get_one(ProblemSet, each) for each in set_ids], students - before, distinct=400)
        gc.freeze()
        yield students


def show(title: str, times: dict[Call, tuple[float, float]], empty: float) -> None:
    """The slowest in the larger class. Of a page and its call in the API, only the slower is listed."""
    rows: dict[str, tuple[str, ...]] = {}
    for call, (usual, tenfold) in sorted(times.items(), key=lambda each: -each[1][1]):
        figures = ms(usual), f"{usual / empty:.0f}×", ms(tenfold), f"{tenfold / usual:.1f}×"
        request = call.request.partition("?")[0]
        rows.setdefault(request.replace("/api/v1", ""), (request, *figures))
    if rows:
        middle = median(tenfold for _usual, tenfold in times.values()) / empty
        title = f"{title}: {len(times)} calls, whose median at 4,000 is {middle:.1f} empty pages"
        report(title, ("Call", "At 400", "Empty pages", "At 4,000", "Growth"), [*rows.values()][:_SHOWN])


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    wanted = sys.argv[1:]
    rows = [row for row in ROWS if not wanted or any(part in row.request for part in wanted)]
    with (
        campus("sqlite") as place,
        running_provider(place.settings.data) as issuer,
        furnish(place.school.app, issuer) as callers,
    ):
        # Templates and libraries are loaded here, while the course is small.
        costs(callers, rows, issuer)
        usual, tenfold = [costs(callers, with_whole_roster(callers, rows), issuer) for _students in growing(callers)]
        empty = cost(callers, _EMPTY_PAGE, "student").seconds
        untimed = callers.every_route() - {call.route for call in tenfold}
    times = {call: (usual[call].seconds, each.seconds) for call, each in tenfold.items()}
    locks = {call: (usual[call].locked, each.locked) for call, each in tenfold.items() if usual[call].locked}
    print(f"{len({call.route for call in tenfold})} routes were timed. An empty page takes {ms(empty)}.")
    show("CPU time", times, empty)
    show("CPU time for a student", {call: pair for call, pair in times.items() if call.who == "student"}, empty)
    show("Holding the write lock", locks, empty)
    if untimed and not wanted:
        sys.exit(f"Not timed: {', '.join(sorted(untimed))}")


if __name__ == "__main__":
    main()
