from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select

from service.assignments.models import Assignment
from service.courses.models import Member
from service.server import WEB_THREADS
from tests.faults.stage import school_in
from tests.school import RIGHT
from tests.server import GATEWORK, Server, wait_until


def test_work_that_arrived_before_the_close_counts_however_long_it_queued(blank_database):
    one_worker = (*GATEWORK, "serve", "--port", "{port}", "--workers", "1")
    with Server(blank_database, one_worker) as server, school_in(blank_database) as school:
        homework, clock = school.problem_set(), school.site.clock
        students = [school.student() for _ in range(2 * WEB_THREADS)]
        paths = {each: f"/problems/{each.problems(homework)[0]}/submissions" for each in students}

        def submit(student):
            return server.call(student.token, "POST", paths[student], {"answers": RIGHT})[0]

        with school.site.transaction() as db:
            close = db.get_one(Assignment, homework).closes_at = clock() + timedelta(seconds=3)
        with ThreadPoolExecutor(len(students)) as browsers:
            with school.site.transaction() as db:
                # Every thread waits for these locks, and the other requests wait for a thread.
                db.execute(select(Member.id).with_for_update())
                replies = browsers.map(submit, students[1:])
                wait_until(lambda: clock() > close)
            assert set(replies) == {201}
        assert submit(students[0]) == 409
