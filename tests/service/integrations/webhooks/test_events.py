import random
import threading

import pytest
from werkzeug import Response

from service.platform.jobs.worker import work
from tests.receiver import receiving, with_loopback
from tests.school import RIGHT, WRONG
from tests.signing import signature


class Subscription:
    def __init__(self, school, receiver):
        self.instructor, self.base = school.instructor, f"/courses/{school.course_id}/webhooks"
        added = self.instructor.api("POST", f"{self.base}/receivers", {"url": receiver.url}, 201)
        self.secret, self.path = added["secret"], f"{self.base}/receivers/{added['id']}"

    def do(self, verb):
        return self.instructor.api("POST", f"{self.path}/{verb}")

    def deliveries(self):
        return [(each["state"], each["tries"]) for each in self.instructor.api("GET", self.base)["deliveries"]]


@pytest.fixture
def receiver(site):
    site.settings = with_loopback(site.settings)
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def subscription(school, receiver):
    return Subscription(school, receiver)


def signed_with(secret, request):
    headers = request.headers
    expected = signature(secret, headers["webhook-id"], headers["webhook-timestamp"], request.data)
    return expected in headers["webhook-signature"].split(" ")


def test_submissions_and_score_changes_are_signed_and_versioned(school, receiver, subscription):
    student, set_id = school.student(student_id="007"), school.problem_set()
    [problem] = student.problems(set_id)
    student.submit(problem, WRONG)
    student.submit(problem, {"answer": "half"}, 422)
    school.instructor.submit(school.instructor.problems(set_id)[0], RIGHT)
    school.instructor.api("PUT", f"/problems/{problem}/override", {"points": 5, "reason": "Method"})
    school.run_worker()
    assert all(signed_with(subscription.secret, request) for request in receiver.requests)
    events = [
        (r.json["type"], *map(r.json["data"].get, ("student", "cause", "version", "score"))) for r in receiver.requests
    ]
    assert events == [
        ("submission.graded", "007", "submission", 1, 0),
        ("score.changed", "007", "submission", 1, 0),
        ("score.changed", "007", "override", 2, 0.5),
    ]


def test_a_retry_keeps_the_id_renews_the_time_and_honours_retry_after(school, receiver, subscription, clock):
    receiver.answer = lambda _: Response(status=429, headers={"Retry-After": "600"})
    subscription.do("test")
    subscription.do("test")
    school.run_worker()
    clock.advance(seconds=599)
    school.run_worker()
    assert len(receiver.requests) == 1
    receiver.answer = lambda _: Response(status=200)
    clock.advance(seconds=2)
    school.run_worker()
    first, *later = (request.headers for request in receiver.requests)
    [again] = [headers for headers in later if headers["webhook-id"] == first["webhook-id"]]
    assert int(again["webhook-timestamp"]) - int(first["webhook-timestamp"]) == 601
    assert sorted(subscription.deliveries()) == [("delivered", 1), ("delivered", 2)]


@pytest.mark.parametrize(
    ("status", "headers", "sent"),
    [(429, {}, 1), (502, {}, 1), (504, {}, 1), (503, {"Retry-After": 4}, 1), (400, {}, 3)],
)
def test_an_overloaded_receiver_is_left_alone_by_its_queued_and_its_new_events(
    school, receiver, subscription, clock, status, headers, sent
):
    receiver.answer = lambda _: Response(status=status, headers=headers)
    subscription.do("test")
    subscription.do("test")
    school.run_worker()
    clock.advance(seconds=3)
    subscription.do("test")
    with receiving() as healthy:
        Subscription(school, healthy).do("test")
        school.run_worker()
    assert (len(receiver.requests), len(healthy.requests)) == (sent, 1)
    receiver.answer = lambda _: Response(status=204)
    clock.advance(seconds=6)
    school.run_worker()
    assert {state for state, _tries in subscription.deliveries()} == {"delivered"}


@pytest.mark.parametrize(("status", "tries"), [(410, 1), (500, 12), (302, 12)])
def test_delivery_stops_and_the_instructor_can_retry(school, receiver, subscription, clock, status, tries):
    receiver.answer = lambda _: Response(status=status, headers={"Location": "/elsewhere"})
    subscription.do("test")
    for _ in range(14):
        school.run_worker()
        clock.advance(days=1)
    assert subscription.deliveries() == [("failed", tries)]
    assert f"HTTP {status}" in school.instructor.pages.get(subscription.base).text
    receiver.answer = lambda _: Response(status=204)
    subscription.do("retry")
    school.run_worker()
    assert subscription.deliveries() == [("delivered", 1)]


def test_both_secrets_sign_while_a_rotation_overlaps(school, receiver, subscription):
    new = subscription.do("secret")["secret"]
    subscription.do("test")
    school.run_worker()
    assert signed_with(new, receiver.requests[0])
    assert signed_with(subscription.secret, receiver.requests[0])


def test_a_private_address_gets_nothing_by_default(school, site, receiver, subscription):
    site.settings = site.settings.model_copy(update={"allowed_networks": []})
    subscription.do("test")
    school.run_worker()
    assert not receiver.requests
    assert "GATEWORK_ALLOWED_NETWORKS" in school.instructor.pages.get(subscription.base).text


def test_a_receiver_that_hangs_delays_no_other(school, site, receiver, subscription):
    stop, arrived = threading.Event(), threading.Event()
    receiver.answer = lambda _: stop.wait(30) and Response(status=204)
    for _ in range(25):
        subscription.do("test")
    with receiving() as healthy:
        healthy.answer = lambda _: arrived.set() or Response(status=204)
        Subscription(school, healthy).do("test")
        worker = threading.Thread(target=work, args=[site, stop])
        worker.start()
        delivered, held = arrived.wait(10), len(receiver.requests)
        stop.set()
        worker.join()
    assert delivered
    assert held <= 1


@pytest.mark.parametrize("changes", [12, pytest.param(30, marks=pytest.mark.full)])
def test_a_flaky_receiver_that_drops_stale_versions_ends_on_every_true_score(
    school, receiver, subscription, clock, changes
):
    chance, latest = random.Random(1), {}

    def answer(request):
        data = request.json["data"]
        if chance.random() < 0.3:
            return Response(status=503)
        if request.json["type"] == "score.changed":
            latest[data["member"]] = max(latest.get(data["member"], (0,)), (data["version"], data["score"]))
        return Response(status=204)

    receiver.answer = answer
    set_id, students = school.problem_set(), [school.student() for _ in range(3)]
    for _ in range(changes):
        [problem] = chance.choice(students).problems(set_id)
        school.instructor.api("PUT", f"/problems/{problem}/override", {"points": chance.randint(0, 10), "reason": "x"})
        school.run_worker()
    for _ in range(11):
        clock.advance(days=1)
        school.run_worker()
    assert {member: score for member, (_, score) in latest.items()} == {
        student.member_id: school.score(set_id, student) for student in students
    }
