import os
import random
import signal
import threading
from datetime import timedelta

import psutil
import pytest
from sqlalchemy import select
from werkzeug import Response

from service.attempts.models import Sitting, Submission
from service.attempts.papers import GRACE
from service.integrations.webhooks.models import Delivery
from service.platform.jobs import worker
from tests.faults.crowd import crowd_at
from tests.faults.stage import LOOPBACK, let_leases_lapse
from tests.school import NUMBER, RIGHT
from tests.server import ForkedServer, wait_until


def kill_a_worker(server, chance):
    chance.choice(server.workers).kill()


def kill_everything(server, chance):
    server.kill()
    server.start()


def kill_the_master(server, chance):
    orphans = server.workers
    server.process.kill()
    server.process.wait()
    try:
        server.start()
        wait_until(lambda: not any(map(is_alive, orphans)), 20)
    finally:
        for orphan in filter(is_alive, orphans):
            orphan.kill()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


KILLS = (kill_a_worker, kill_everything, kill_the_master)


@pytest.mark.parametrize(
    "kills",
    [
        pytest.param(KILLS, id="one of each"),
        *(pytest.param([kill] * 20, id=f"{kill.__name__} 20 times", marks=pytest.mark.full) for kill in KILLS),
    ],
)
def test_kill_9_under_load_loses_nothing_and_doubles_nothing(school, blank_database, kills):
    chance = random.Random(9)
    with ForkedServer(blank_database, **LOOPBACK) as server, crowd_at(school, server.url) as crowd:
        for kill in kills:
            kill(server, chance)
            crowd.carry_on(chance.randrange(20, 60))
        crowd.finish()
        assert crowd.unanswered.keys() == {"no reply"}
        let_leases_lapse(school.site)
        arrivals = crowd.deliveries()
        # Only an event that was on its way at a kill, or when the leases lapsed, arrives again.
        assert arrivals.total() - len(arrivals) <= len(kills) + 1


def miss_a_deadline(school, blank_database, hurried):
    student, set_id = school.student(), school.problem_set(NUMBER, NUMBER, time_limit_minutes=1)

    def sitting():
        with school.site.transaction() as db:
            return db.scalars(select(Sitting)).one()

    with ForkedServer(blank_database) as server:
        first, second = (each["id"] for each in server.api(student.token, "POST", f"/sets/{set_id}/start")["problems"])
        server.api(student.token, "PUT", f"/problems/{first}/draft", {"answers": RIGHT, "version": 0})
        server.kill()
        if hurried:
            with school.site.transaction() as db:
                stored = db.scalars(select(Sitting)).one()
                stored.started_at -= timedelta(hours=1)
                stored.deadline -= timedelta(hours=1)
        wait_until(lambda: school.site.clock() > sitting().deadline + GRACE, 90 + GRACE.seconds)
        assert sitting().finished_at is None
        server.start()
        late = server.call(student.token, "PUT", f"/problems/{second}/draft", {"answers": RIGHT, "version": 0})
        assert late[0] == 409
        wait_until(lambda: sitting().finished_at)
    ended = sitting()
    assert (ended.finished_at, ended.score) == (ended.deadline, 0.5)
    with school.site.transaction() as db:
        stored = db.execute(select(Submission.source, Submission.submitted_at)).all()
    assert stored == [("deadline", ended.deadline)] * 2


def cut_a_delivery_off(school, blank_database, receiver, hurried):
    killed = threading.Event()
    receiver.answer = lambda request: killed.wait(60) and Response(status=204)
    school.instructor.api("POST", f"/courses/{school.course_id}/webhooks/receivers", {"url": receiver.url})
    student = school.student()
    student.submit(student.problems(school.problem_set())[0], RIGHT)

    def states():
        with school.site.transaction() as db:
            return db.scalars(select(Delivery.state)).all()

    with ForkedServer(blank_database, **LOOPBACK) as server:
        wait_until(lambda: receiver.requests)
        port = receiver.requests[0].environ["REMOTE_PORT"]
        [sender] = [each for each in server.workers if port in [line.laddr.port for line in each.net_connections()]]
        sender.kill()
        killed.set()
        if hurried:
            let_leases_lapse(school.site)
        wait_until(lambda: states() == ["delivered"] * 2, 2 * worker.LEASE.total_seconds())
    cut_off, again, following = ((each.headers["webhook-id"], each.get_data()) for each in receiver.requests)
    assert cut_off == again != following


@pytest.mark.sqlite
def test_a_deadline_that_passes_while_the_server_is_down_hands_in_what_was_saved(school, blank_database):
    miss_a_deadline(school, blank_database, hurried=True)


@pytest.mark.sqlite
def test_an_event_whose_worker_is_killed_in_mid_delivery_is_sent_again_as_itself(school, blank_database, receiver):
    cut_a_delivery_off(school, blank_database, receiver, hurried=True)


@pytest.mark.full
def test_a_missed_deadline_in_real_time(school, blank_database):
    miss_a_deadline(school, blank_database, hurried=False)


@pytest.mark.full
def test_a_cut_delivery_in_real_time(school, blank_database, receiver):
    cut_a_delivery_off(school, blank_database, receiver, hurried=False)


@pytest.mark.full
@pytest.mark.sqlite
def test_jobs_go_on_after_a_hang_up_signal(school, blank_database, receiver):
    webhooks = f"/courses/{school.course_id}/webhooks/receivers"
    receiver_id = school.instructor.api("POST", webhooks, {"url": receiver.url})["id"]
    with ForkedServer(blank_database, **LOOPBACK) as server:
        old = server.workers
        os.kill(server.process.pid, signal.SIGHUP)
        wait_until(lambda: not any(map(is_alive, old)))
        server.api(school.instructor.token, "POST", f"{webhooks}/{receiver_id}/test")
        wait_until(lambda: receiver.requests, 20)
