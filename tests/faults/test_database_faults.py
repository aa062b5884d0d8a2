import json
import os
import resource
from contextlib import ExitStack, contextmanager

import pytest
import sqlalchemy
from sqlalchemy.orm import object_session

from service.platform.db import sqlite_file
from service.platform.settings import Settings
from service.sets.models import ProblemSet
from tests.faults.crowd import STUDENTS, crowd_at
from tests.faults.stage import LOOPBACK, Postgres, filled, let_leases_lapse, open_folder, school_in, small_disk
from tests.school import RIGHT
from tests.server import ForkedServer

CANNOT_STORE = "The server cannot store anything just now. Try again in a moment."
FULL_FORM_FOR_ROOT = [pytest.mark.full] if os.geteuid() == 0 else []
"""For the stand-in of a test that only root can run."""


@pytest.mark.parametrize("rounds", [1, pytest.param(10, marks=pytest.mark.full)])
def test_postgresql_restarted_in_mid_exam(tmp_path, rounds):
    with open_folder() as folder, Postgres(folder) as postgres, school_in(postgres.settings(tmp_path)) as school:
        with ForkedServer(school.site.settings, **LOOPBACK) as server, crowd_at(school, server.url) as crowd:
            workers = server.workers
            for mode in ("fast", "immediate") * rounds:
                postgres.stop(mode)
                status, text = server.call(school.instructor.token, "GET", "/courses")
                assert (status, json.loads(text)["error"]) == (503, CANNOT_STORE)
                assert server.request("GET", "/healthz")[0] == 503
                postgres.start()
                crowd.carry_on()
            crowd.finish()
            assert crowd.unanswered.keys() <= {503}
            let_leases_lapse(school.site)
            crowd.deliveries()

            # A restart between requests costs none of them.
            postgres.stop("fast")
            postgres.start()
            assert {server.request("GET", "/healthz")[0] for _ in range(20)} == {200}
            assert server.workers == workers
        assert any("the database failed" in entry["message"] for entry in server.log)


@pytest.mark.sqlite
@pytest.mark.parametrize(("query", "status"), [("SELECT * FROM gone", 503), ("SELECT :missing", 500)])
def test_a_database_that_fails_while_a_reply_is_written_is_no_fault_of_ours(school, monkeypatch, query, status):
    set_id = school.problem_set()
    monkeypatch.setitem(school.app.config, "PROPAGATE_EXCEPTIONS", False)
    failing = property(lambda row: object_session(row).scalar(sqlalchemy.text(query)))
    monkeypatch.setattr(ProblemSet, "points", failing)
    school.instructor.api("GET", f"/sets/{set_id}", status=status)


@contextmanager
def no_file_may_grow(server, settings):
    """What a disk quota does, and it needs no root."""
    size = sqlite_file(settings).with_suffix(".sqlite3-wal").stat().st_size
    workers, before = server.workers, resource.getrlimit(resource.RLIMIT_FSIZE)
    for worker in workers:
        worker.rlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    yield
    for worker in workers:
        worker.rlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("fault", ["full disk", pytest.param("file size limit", marks=FULL_FORM_FOR_ROOT)])
def test_with_no_room_to_write_it_says_so_goes_on_reading_and_recovers(tmp_path, fault):
    with ExitStack() as stack:
        disk = tmp_path / "disk"
        if fault == "full disk":
            stack.enter_context(small_disk(disk, 32))
        settings = Settings(data=disk, database_url=None)
        school = stack.enter_context(school_in(settings))
        student, set_id = school.student(), school.problem_set()
        [problem] = student.problems(set_id)
        # As on most machines, temporary files share the disk.
        server = stack.enter_context(ForkedServer(settings, TMPDIR=str(disk), RUNTIME_DIRECTORY="", **LOOPBACK))
        crowd = stack.enter_context(crowd_at(school, server.url))
        workers = server.workers

        with filled(disk) if fault == "full disk" else no_file_may_grow(server, settings):
            crowd.wait_until(lambda: crowd.unanswered[503] > 2 * STUDENTS)
            # A last small write may still fit, where a long one does not.
            body = {"title": "Long", "instructions": "x" * 10_000}
            status, text = server.call(school.instructor.token, "POST", f"/courses/{school.course_id}/sets", body)
            assert (status, json.loads(text)["error"]) == (503, CANNOT_STORE)
            assert server.api(student.token, "GET", f"/sets/{set_id}/paper")["problems"][0]["id"] == problem
            assert server.api(school.instructor.token, "GET", f"/courses/{school.course_id}/sets")
            assert server.request("GET", "/sign-in")[0] == 200

        server.api(student.token, "PUT", f"/problems/{problem}/draft", {"answers": RIGHT, "version": 0})
        crowd.carry_on()
        crowd.finish()
        assert crowd.unanswered.keys() == {503}
        assert server.workers == workers
        let_leases_lapse(school.site)
        crowd.deliveries()
        with school.site.engine.connect() as connection:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@pytest.mark.full
def test_postgresql_on_a_full_disk(tmp_path):
    with (
        open_folder() as folder,
        small_disk(folder / "disk", 128) as disk,
        Postgres(disk) as postgres,
        school_in(postgres.settings(tmp_path)) as school,
        ForkedServer(school.site.settings, **LOOPBACK) as server,
        crowd_at(school, server.url) as crowd,
    ):
        with filled(disk):
            crowd.wait_until(lambda: crowd.unanswered[503] > 2 * STUDENTS)
            assert server.api(school.instructor.token, "GET", f"/courses/{school.course_id}/sets")
        crowd.carry_on()
        crowd.finish()
        assert crowd.unanswered.keys() == {503}
