"""Two instances behind nginx with TLS. They share PostgreSQL and nothing else."""

import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial

import pytest
import urllib3
from sqlalchemy import select, text, update

from service.attempts.models import Sitting, Submission, Variant
from service.people.accounts.signing_in import TRIES_FROM_ONE_SOURCE
from service.people.roster.api import MAX_FILE_BYTES
from service.platform.jobs import worker
from service.platform.jobs.queue import enqueue
from service.platform.postgresql import MOST_CONNECTIONS
from service.platform.web.safety import MAX_BODY_BYTES
from service.serving.gateway import MOST_GATHERED_BYTES, THREADS
from tests.databases import empty, new_database
from tests.faults.crowd import crowd_at
from tests.faults.proxy import Nginx
from tests.faults.stage import LOOPBACK, let_leases_lapse, open_folder, school_in
from tests.school import PASSWORD, RIGHT, School, at_once
from tests.server import Server, free_port, wait_until

A_THIRD = (100 - 3) / 3
"""Of PostgreSQL's default `max_connections`, less those that it keeps for superusers."""


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    with new_database("postgresql", tmp_path_factory.mktemp("machines") / "data") as settings:
        yield settings


@pytest.fixture(scope="module")
def ports():
    return free_port(), free_port()


@pytest.fixture(scope="module")
def nginx(ports):
    with open_folder() as folder, Nginx(folder, ports) as nginx:
        yield nginx


@pytest.fixture(scope="module")
def machines(settings, ports, nginx, tmp_path_factory):
    """Started together on a database with no schema."""
    variables = {**nginx.environment, **LOOPBACK, "GATEWORK_LOG_LEVEL": "INFO"}
    with ExitStack() as stack:
        machines = []
        for port in ports:
            own = settings.model_copy(update={"data": tmp_path_factory.mktemp("machine") / "data"})
            machines.append(Server(own, port=port, PGAPPNAME=f"machine {port}", **variables))
            stack.push(machines[-1]).launch()
        for machine in machines:
            machine.wait_until_ready()
        yield machines


@pytest.fixture(scope="module")
def school(settings, machines):
    with school_in(settings) as school:
        yield school


@contextmanager
def shared_between(machines, endpoint):
    """Both must have answered there during the block, or it has shown nothing."""

    def served():
        return [sum(entry.get("endpoint") == endpoint for entry in machine.log) for machine in machines]

    before = served()
    yield
    assert all(now > then for now, then in zip(served(), before, strict=True))


def csrf_token(page):
    return re.search(r'name="csrf-token" content="([^"]+)"', page.text)[1]


def sign_in(nginx, browser, email, password=PASSWORD):
    form = {"email": email, "password": password, "csrf_token": csrf_token(browser.get(f"{nginx.url}/sign-in"))}
    return browser.post(f"{nginx.url}/sign-in", form, allow_redirects=False)


def api(nginx, person, method, path, **options):
    headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}
    return nginx.browser().request(method, f"{nginx.url}/api/v1{path}", headers=headers, **options)


def test_the_first_start_is_clean_and_prints_links_at_the_public_address(machines, nginx):
    for machine in machines:
        assert not [entry for entry in machine.log if entry["level"] == "ERROR"]
    links = [re.search(rf"{nginx.url}/welcome/\S+", machine.output)[0] for machine in machines]
    # The later link voids the earlier.
    assert 200 in [nginx.browser().get(link).status_code for link in links]
    moved = nginx.browser().get(f"http://127.0.0.1:{nginx.plain_port}/sign-in?next=/", allow_redirects=False)
    assert moved.headers["Location"] == f"{nginx.url}/sign-in?next=/"


def test_a_sign_in_and_its_csrf_token_hold_on_both_and_end_on_both(school, machines, nginx):
    student, browser = school.student(), nginx.browser()
    set_id = school.problem_set()
    [problem], paper = student.problems(set_id), f"{nginx.url}/sets/{set_id}/paper"
    signed_in = sign_in(nginx, browser, student.email)
    assert {"Secure", "HttpOnly"} <= set(signed_in.headers["Set-Cookie"].split("; "))
    assert "Strict-Transport-Security" in signed_in.headers
    token = {"X-CSRFToken": csrf_token(browser.get(paper))}
    save = partial(browser.put, f"{nginx.url}/problems/{problem}/draft", json={"answers": RIGHT, "version": 0})
    with shared_between(machines, "attempts.save_draft"):
        assert [save(headers=token).status_code for _ in range(4)] == [200] * 4
    assert save().status_code == 400
    # Checked only over https, so this shows that the proxy's word for the scheme is taken.
    assert save(headers=token | {"Referer": "https://elsewhere.example/"}).status_code == 400

    copy = nginx.browser()
    copy.cookies = browser.cookies.copy()
    browser.post(f"{nginx.url}/sign-out", headers=token)
    with shared_between(machines, "attempts.paper"):
        assert [copy.get(paper, allow_redirects=False).status_code for _ in range(4)] == [302] * 4


def test_the_log_has_the_address_that_nginx_saw_and_not_one_that_was_claimed(machines, nginx):
    with urllib3.PoolManager(ca_certs=nginx.certificate, source_address=("127.0.0.2", 0)) as http:
        assert http.request("GET", f"{nginx.url}/healthz", headers={"X-Forwarded-For": "127.0.0.3"}).status == 200
    assert {entry["address"] for machine in machines for entry in machine.log if "address" in entry} == {
        "127.0.0.1",
        "127.0.0.2",
    }


def test_the_limit_on_a_body_is_the_services_own(school, nginx):
    post = partial(api, nginx, school.instructor, "POST", "/courses")
    assert post(data='{"title": "Large"}'.ljust(MAX_BODY_BYTES)).status_code == 201
    refused = post(data=" " * 8 * MAX_BODY_BYTES)
    assert (refused.status_code, str(MAX_BODY_BYTES) in refused.json()["error"]) == (413, True)


def test_a_roster_may_be_larger(school, nginx):
    rows = "".join(f"Student {n},s{n}@example.edu,{'note ' * 400}\n" for n in range(1000))
    path = f"/courses/{school.course_id}/roster/preview"
    preview = api(nginx, school.instructor, "POST", path, data=f"Name,Email,Notes\n{rows}")
    assert "s999@example.edu" in preview.text
    assert MAX_BODY_BYTES < len(rows) < MAX_FILE_BYTES < MOST_GATHERED_BYTES


def test_attempts_are_counted_across_both(school, machines, nginx):
    student = school.student()
    path = f"/problems/{student.problems(school.problem_set(attempts=3))[0]}/submissions"
    tries = [partial(api, nginx, student, "POST", path, json={"answers": {"answer": str(n)}}) for n in range(16)]
    with shared_between(machines, "attempts_api.submit"):
        replies = at_once(tries)
    assert Counter(reply.status_code for reply in replies) == {201: 3, 409: 13}
    assert sorted(reply.json()["attempt"] for reply in replies if reply.ok) == [1, 2, 3]


def test_wrong_passwords_are_counted_across_both(school, machines, nginx):
    email, most = school.student().email, TRIES_FROM_ONE_SOURCE.most
    with shared_between(machines, "accounts.sign_in_page"):
        replies = at_once([partial(sign_in, nginx, nginx.browser(), email, "a wrong guess") for _ in range(most + 6)])
    assert Counter(reply.status_code for reply in replies) == {422: most, 429: 6}


def test_both_workers_see_a_deadline_and_each_exam_is_handed_in_once(school, machines, nginx):
    set_id, students = school.problem_set(time_limit_minutes=30), [school.student() for _ in range(20)]
    for student in students:
        student.save(student.api("POST", f"/sets/{set_id}/start")["problems"][0]["id"], RIGHT)
    with school.site.transaction() as db:
        db.execute(update(Sitting).filter_by(set_id=set_id).values(deadline=db.now - timedelta(minutes=1)))
    # Half of the browsers are still there, and race the two workers.
    with shared_between(machines, "attempts_api.hand_in"):
        replies = at_once([partial(api, nginx, each, "POST", f"/sets/{set_id}/hand-in") for each in students[:10] * 2])
    assert all(reply.ok for reply in replies)
    wait_until(lambda: all(school.score(set_id, student) == 1 for student in students))
    with school.site.transaction() as db:
        sources = select(Submission.source).join(Variant).join(Sitting).where(Sitting.set_id == set_id)
        assert db.scalars(sources).all() == ["deadline"] * len(students)


def test_three_machines_at_their_busiest_fit_in_postgresqls_default_connections(school, machines):
    """Every request and job waits on a lock, so each process opens all the connections that it ever will."""
    machine, student = machines[0], school.student()
    activity = text("SELECT count(*) FROM pg_stat_activity WHERE application_name = :name")

    def connections():
        with school.site.transaction() as db:
            return db.scalar(activity, {"name": f"machine {machine.port}"})

    with school.site.transaction() as lock, ThreadPoolExecutor(64) as pool:
        lock.execute(text("LOCK TABLE tokens, webhook_deliveries"))
        with school.site.transaction() as db:
            for lane in range(4 * worker.THREADS):
                enqueue(db, "webhooks.deliver", {"webhook_id": "none"}, lane=str(lane))
        calls = [pool.submit(machine.api, student.token, "GET", "/courses") for _ in range(64)]
        try:
            wait_until(lambda: connections() >= THREADS + MOST_CONNECTIONS)
            # Longer than the workers take to look for jobs.
            time.sleep(0.6)
            assert connections() <= (len(machine.workers) - 1) * THREADS + MOST_CONNECTIONS <= A_THIRD
        finally:
            lock.rollback()
    assert all(call.result() for call in calls)


@pytest.mark.full
def test_stopping_one_and_killing_the_other_loses_nothing(school, machines, nginx):
    empty(school.site.engine)
    first, second = machines
    with crowd_at(School(school.app), nginx.url, ca_certs=nginx.certificate) as crowd:
        assert first.stop() == 0
        crowd.carry_on()
        first.start()
        before_the_kill = len(crowd.receiver.requests)
        second.kill()
        crowd.carry_on()
        crowd.finish()
        let_leases_lapse(school.site)
        crowd.deliveries()
    ids = [request.headers["webhook-id"] for request in crowd.receiver.requests[:before_the_kill]]
    assert len(set(ids)) == len(ids) > 0
