"""Scores get through, whatever the platform, the network or the worker does."""

import os
import random
import subprocess
import sys
import threading
from datetime import datetime

import pytest
from werkzeug import Response

from service.attempts.issuing import open_paper
from service.integrations.lti import calls
from service.people.courses.models import Member
from service.sets.models import ProblemSet
from tests.school import RIGHT, WRONG, School
from tests.service.integrations.lti.campus import Campus
from tests.service.integrations.lti.platform import hang_up


def on_scores(lms, answer):
    lms.interfere = lambda request, carry_on: answer(request, carry_on) if "scores" in request.path else carry_on()


def behave(lms):
    on_scores(lms, lambda request, carry_on: carry_on())


@pytest.mark.sqlite
def test_a_timestamp_that_is_not_new_enough_is_tried_again(either, clock):
    link = either.link()
    link.column.stamps["ada"] = clock.now.timestamp() + 3
    either.student("ada", link).submit()
    either.settle()
    assert either.status()["failures"][0]["next_try_at"]
    either.settle(seconds=6)
    assert link.column.grades == {"ada": 10}


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (Response("403 Forbidden (Rate Limit Exceeded)", 403), 10),
        (Response(status=429, headers={"Retry-After": 90}), 90),
    ],
)
def test_throttling_pauses_that_platform_alone(canvas, new_lms, answer, seconds):
    link, other = canvas.link(), Campus(School(canvas.school.app), new_lms()).connect()
    other_link = other.link()
    on_scores(canvas.lms, lambda request, carry_on: answer)
    for sub in ("ada", "bo"):
        canvas.student(sub, link).submit()
    other.student("cy", other_link).submit()
    canvas.settle()
    behave(canvas.lms)
    canvas.settle(seconds=seconds - 1)
    assert (canvas.lms.count("/scores"), other_link.column.grades) == (1, {"cy": 10})
    canvas.settle(seconds=1)
    assert link.column.grades == {"ada": 10, "bo": 10}
    assert not canvas.lms.tokens.keys() & other.lms.tokens.keys()


@pytest.mark.sqlite
def test_tokens_are_kept_by_scope_and_replaced_when_they_lapse_or_are_refused(campus):
    campus.lms.audience = "https://api.brightspace.example/auth/token"
    campus.change_platform()
    link = campus.link(keep="last")
    window, lms = campus.student("ada", link), campus.lms
    for answers, before, tokens in [(RIGHT, None, 3), (WRONG, None, 3), (RIGHT, lms.tokens.clear, 4)]:
        before and before()
        window.submit(answers)
        campus.settle(minutes=3)
        campus.settle(seconds=6)
        assert (link.column.grades["ada"], lms.count("/token")) == (10 * (answers == RIGHT), tokens)
    window.submit(WRONG)
    campus.settle(hours=1)
    assert link.column.grades == {"ada": 0}


@pytest.mark.sqlite
def test_grades_wait_while_the_platform_is_off_or_gives_no_token(campus):
    link = campus.link()
    campus.student("ada", link).submit()
    campus.change_platform(enabled=False)
    campus.settle()
    assert campus.lms.count("/token") == 0
    campus.change_platform(token_url=f"{campus.lms.url}/wrong")
    campus.settle()
    campus.settle(minutes=1)
    assert "no access token: HTTP 404" in campus.status()["failures"][0]["error"]
    campus.change_platform()
    campus.settle(minutes=1)
    assert link.column.grades == {"ada": 10}


def test_a_change_made_while_a_score_is_on_its_way_is_not_lost(campus):
    link = campus.link(keep="last")
    window = campus.student("ada", link).submit()

    def change_meanwhile(request, carry_on):
        behave(campus.lms)
        window.submit(WRONG)
        return carry_on()

    on_scores(campus.lms, change_meanwhile)
    campus.settle()
    assert [message["scoreGiven"] for message in link.column.messages] == [10, 0]


class Stall:
    """Holds the next score until `finish`, and only then lets the platform see it."""

    def __init__(self, lms):
        self.lms, self.arrived, self.release, self.done = lms, threading.Event(), threading.Event(), threading.Event()
        on_scores(lms, self.hold)

    def hold(self, request, carry_on):
        behave(self.lms)
        self.arrived.set()
        self.release.wait(120)
        self.answer = carry_on()
        self.done.set()
        return self.answer

    def finish(self):
        self.release.set()
        assert self.done.wait(60)
        return self.answer.status_code


@pytest.mark.sqlite
def test_a_call_that_timed_out_and_arrives_late_does_not_win(either, monkeypatch):
    link = either.link(keep="last")
    window = either.student("ada", link).submit(WRONG)
    either.sync()
    window.submit(RIGHT)
    stall = Stall(either.lms)
    with monkeypatch.context() as patch:
        patch.setattr(calls, "_TIMEOUT_SECONDS", 0.2)
        either.settle()
    assert stall.arrived.wait(60)
    assert "no whole reply" in either.status()["failures"][0]["error"]
    window.submit(WRONG)
    either.settle()
    assert stall.finish() in (400, 409)
    assert link.column.grades == {"ada": 0}


@pytest.mark.sqlite
def test_a_worker_killed_in_mid_delivery_loses_nothing(campus):
    link, settings = campus.link(keep="last"), campus.site.settings
    campus.lms.clock = lambda: max(campus.site.clock(), datetime.now().astimezone())
    window = campus.student("ada", link).submit()
    stall = Stall(campus.lms)
    environment = {
        "GATEWORK_DATA": str(settings.data),
        "GATEWORK_DATABASE_URL": settings.database_url or "",
        "GATEWORK_ALLOWED_NETWORKS": '["127.0.0.0/8"]',
    }
    with subprocess.Popen([sys.executable, "-m", "service", "worker"], env=os.environ | environment) as worker:
        arrived = stall.arrived.wait(90)
        worker.kill()
    assert arrived
    assert campus.counts() == {"waiting": 1}
    window.submit(WRONG)
    campus.settle(minutes=4)
    assert link.column.grades == {"ada": 0}
    assert stall.finish() == 409


class Trouble:
    """Fails three calls in ten, of every kind, in every way. A `late` call is answered only after newer ones."""

    def __init__(self, lms, chance):
        self.lms, self.chance, self.late, self.failed = lms, chance, [], 0

    def __call__(self, request, carry_on):
        if self.chance.random() >= 0.3:
            return carry_on()
        self.failed += 1
        way = self.chance.choice(["down", "down", "unheard", "unanswered", "late", "late", "throttled", "revoked"])
        if way == "unanswered":
            carry_on()
        elif way == "late" and "scores" in request.path:
            self.late.append(carry_on)
        elif way == "revoked":
            self.lms.tokens.clear()
            return Response(status=401)
        elif way == "throttled":
            return Response("Rate Limit Exceeded", self.chance.choice([403, 429]), {"Retry-After": 1})
        elif way == "down":
            return Response(status=self.chance.choice([500, 502, 503]))
        return hang_up(request)

    def deliver_late(self):
        while self.late:
            self.late.pop()()


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.full)])
def test_many_changes_with_three_calls_in_ten_failing_end_with_every_grade_right(school, new_lms, dialect, count):
    campus = Campus(school, new_lms("moodle" if dialect == "sqlite" else "canvas")).connect()
    chance, link = random.Random(6), campus.link()
    students = [campus.course.enrol(f"s{number}") for number in range(count // 25)]
    campus.sync()
    members = campus.members()
    with campus.site.transaction() as db:
        for sub in students:
            open_paper(db, db.get_one(Member, members[sub].id), db.get_one(ProblemSet, link.set_id))
    trouble = campus.lms.interfere = Trouble(campus.lms, random.Random(7))
    newest = {}
    for change in range(1, count + 1):
        sub, share = chance.choice(students), change / count if change % 2 else 1 - change / count
        campus.override(link.set_id, members[sub].id, share)
        newest[sub] = round(share * 10, 4)
        if change % 10 == 0:
            campus.site.clock.advance(seconds=chance.choice([0, 0.3, 2, 30]))
            school.run_worker()
        if change % 100 == 0:
            trouble.deliver_late()
        if change == count // 2:
            campus.administrator.api("POST", "/lti/tool/rotate-key")
    for _round in range(100):
        if campus.counts() == {"sent": len(students)}:
            break
        campus.settle(minutes=1)
    trouble.deliver_late()
    assert link.column.grades == newest
    assert campus.counts() == {"sent": len(students)}
    assert trouble.failed > count / 10
