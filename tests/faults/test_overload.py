from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from service.attempts.papers import GRACE
from service.people.courses.models import Member
from service.serving.gateway import THREADS
from service.sets.models import ProblemSet
from tests.faults.stage import filled, school_in, small_disk
from tests.school import RIGHT
from tests.server import GATEWORK, ForkedServer, wait_until

ONE_WORKER = (*GATEWORK, "serve", "--port", "{port}", "--workers", "1")


def test_work_that_arrived_before_the_close_counts_although_the_server_stalls(blank_database):
    with ForkedServer(blank_database, ONE_WORKER) as server, school_in(blank_database) as school:
        homework, clock = school.problem_set(), school.site.clock
        students = [school.student() for _ in range(2 * THREADS)]
        paths = {each: f"/problems/{each.problems(homework)[0]}/submissions" for each in students}

        def submit(student):
            return server.call(student.token, "POST", paths[student], {"answers": RIGHT})[0]

        with school.site.transaction() as db:
            close = db.get_one(ProblemSet, homework).closes_at = clock() + timedelta(seconds=3)
        with ThreadPoolExecutor(len(students)) as browsers:
            with school.site.transaction() as db:
                # Every thread waits for these locks, and the other requests wait for a thread.
                db.execute(select(Member.id).with_for_update())
                replies = browsers.map(submit, students[1:])
                wait_until(lambda: clock() > close)
            assert set(replies) == {201}
        with school.site.transaction() as db:
            db.get_one(ProblemSet, homework).closes_at = close - GRACE - timedelta(minutes=1)
        assert submit(students[0]) == 409


@pytest.mark.sqlite
def test_a_large_request_with_no_room_in_the_temporary_folder_is_told_so(blank_database, tmp_path):
    with small_disk(tmp_path / "tmp", 1) as disk, ForkedServer(blank_database, ONE_WORKER, TMPDIR=str(disk)) as server:
        assert server.request("POST", "/webhooks/grade", b" " * 300_000)[0] == 401
        with filled(disk):
            status, text = server.request("POST", "/webhooks/grade", b" " * 300_000)
            assert (status, text) == (503, "The server cannot store anything just now. Try again in a moment.")
            assert server.request("POST", "/webhooks/grade", b"{}")[0] == 401
