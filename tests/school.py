"""A course with people in it, driven through the API and the pages as they would drive it."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import count
from threading import Barrier

from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST
from sqlalchemy import event

from service.attempts.models import Sitting, Variant
from service.people.accounts.models import User
from service.people.accounts.tokens import issue_token
from service.people.courses.actions import create_course
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn
from service.platform.jobs import worker
from service.platform.jobs.queue import PERIODIC_TASKS

PASSWORD = "correct horse battery"
NUMBER = {"kind": "number", "options": {"prompt": "What is a quarter?", "key": "0.25", "tolerance": "0.001"}}
RIGHT, WRONG = {"answer": "0.25"}, {"answer": "0.5"}
QUICK_HASHER = PasswordHasher.from_parameters(CHEAPEST)
"""A hash states its own cost, so the site checks these quickly."""


@cache
def password_hash(hasher=QUICK_HASHER):
    return hasher.hash(PASSWORD)


def expect(response, status):
    """`status` None means any success."""
    assert response.status_code == status if status else response.status_code < 400, (response.status, response.text)
    return response


class Browser:
    """The pages, with cookies and the CSRF token, but no scripts."""

    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path, status=200, **options):
        return expect(self.client.get(path, **options), status)

    def csrf_token(self):
        return re.search(r'name="csrf-token" content="([^"]+)"', self.get("/sign-in").text)[1]

    def post(self, path, data=None, status=None, **options):
        return expect(self.client.post(path, data={"csrf_token": self.csrf_token(), **(data or {})}, **options), status)

    def script(self, method, path, json=None, status=None):
        """A call as the page's own script makes it."""
        headers = {"X-CSRFToken": self.csrf_token(), "Accept": "application/json"}
        return expect(self.client.open(path, method=method, json=json, headers=headers), status).json


class Person:
    def __init__(self, app, user, token):
        self.app, self.token = app, token
        self.user_id, self.name, self.email = user.id, user.name, user.email
        self.member_id = None
        self._pages = None

    def request(self, method, path, json=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **options.pop("headers", {})}
        body = {} if json is None else {"json": json}
        return self.app.test_client().open(f"/api/v1{path}", method=method, headers=headers, **body, **options)

    def api(self, method, path, json=None, status=None, **options):
        return expect(self.request(method, path, json, **options), status).get_json(silent=True)

    @property
    def pages(self):
        if self._pages is None:
            self._pages = Browser(self.app)
            self._pages.post("/sign-in", {"email": self.email, "password": PASSWORD}, 302)
        return self._pages

    def problems(self, set_id):
        """The ids of their own variants."""
        return [problem["id"] for problem in self.api("GET", f"/sets/{set_id}/paper")["problems"]]

    def submit(self, problem_id, answers, status=None):
        return self.api("POST", f"/problems/{problem_id}/submissions", {"answers": answers}, status)

    def save(self, problem_id, answers, version=0, status=None):
        return self.api("PUT", f"/problems/{problem_id}/draft", {"answers": answers, "version": version}, status)


class School:
    _numbers = count(1)

    def __init__(self, app, hasher=QUICK_HASHER):
        self.app, self.site, self._hasher = app, app.extensions["gatework"], hasher
        self.instructor = self.person(rank="instructor")
        with self.site.transaction() as db:
            member = create_course(db, db.get_one(User, self.instructor.user_id), CourseIn(title="Recurrent networks"))
        self.course_id, self.instructor.member_id = member.course_id, member.id

    def person(self, name=None, rank="user"):
        """An account in no course."""
        number = next(self._numbers)
        with self.site.transaction() as db:
            user = User(name=name or f"Person {number}", email=f"p{number}@example.edu", rank=rank, created_at=db.now)
            user.password_hash = password_hash(self._hasher)
            token = issue_token(db, user, "api")
        return Person(self.app, user, token)

    def student(self, name=None, **place):
        """`place` sets columns of Member, such as `section` or `role`."""
        person = self.person(name)
        with self.site.transaction() as db:
            member = Member(
                course_id=self.course_id, user_id=person.user_id, name=person.name, email=person.email, **place
            )
            db.add(member)
        person.member_id = member.id
        return person

    def assistant(self, *sections):
        return self.student(role="assistant", assists=list(sections))

    def problem_set(self, *questions, **rules):
        """Published unless told otherwise; by default one NUMBER question."""
        body = {
            "title": "Week 1",
            "published": True,
            "despite_past_close": True,
            "questions": list(questions or [NUMBER]),
            **rules,
        }
        return self.instructor.api("POST", f"/courses/{self.course_id}/sets", body, 201)["id"]

    def questions(self, set_id):
        return [question["id"] for question in self.instructor.api("GET", f"/sets/{set_id}")["questions"]]

    def problem(self, problem_id):
        """The stored variant, for its `key()` and `samples()`."""
        with self.site.transaction() as db:
            return db.get_one(Variant, problem_id).problem

    def score(self, set_id, student):
        with self.site.transaction() as db:
            return db.query(Sitting.score).filter_by(set_id=set_id, member_id=student.member_id).scalar()

    def propose(self, set_id, status=202, **correction):
        """Preview a correction of the set's first question."""
        question = self.questions(set_id)[0]
        return self.instructor.api("POST", f"/questions/{question}/regrades", {"reason": "Typo", **correction}, status)

    def regrade(self, set_id, may_lower=False, **correction):
        path = f"/regrades/{self.propose(set_id, **correction)['id']}"
        self.run_worker()
        self.instructor.api("POST", f"{path}/apply", {"may_lower": may_lower})
        self.run_worker()
        return self.instructor.api("GET", path)

    def run_worker(self):
        """Every periodic task once, then every job that is due."""
        for task in PERIODIC_TASKS:
            with self.site.transaction() as db:
                task(db)
        while job := worker.claim(self.site):
            worker.run(self.site, job)

    @contextmanager
    def counting_queries(self):
        statements = []

        def note(connection, cursor, statement, *rest):
            statements.append(statement)

        event.listen(self.site.engine, "before_cursor_execute", note)
        try:
            yield statements
        finally:
            event.remove(self.site.engine, "before_cursor_execute", note)


def at_once(calls):
    """Run each call in its own thread, all released together."""
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
