"""One student's sign-in, homework and exam, played through before the server listens, and then rolled back.

What is built on first use is then ready for the first student. The processes that are forked afterwards share it, where
each would else copy all the memory that building it touches.
"""

import re
import secrets
from functools import partial
from typing import Any

from flask import Flask, appcontext_pushed, g
from flask.testing import FlaskClient
from sqlalchemy import Connection, select

import problems
from service.attempts.drafts import save_if_plainly_open
from service.attempts.models import Variant
from service.attempts.schemas import DraftIn
from service.people.accounts.actions import HASHER
from service.people.accounts.models import User
from service.people.courses.actions import create_course
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn
from service.platform.site import Db, Site
from service.sets.actions import add_checked_set
from service.sets.models import Question
from service.sets.schemas import SetIn

_USUAL_KIND = "lstm-forward"
"""It loads what most kinds share."""


class _Student:
    def __init__(self, browser: FlaskClient) -> None:
        self._browser, self._csrf_token = browser, ""

    def call(self, path: str, **request: Any) -> None:
        method = "POST" if request else "GET"
        headers = {"X-CSRFToken": self._csrf_token}
        reply = self._browser.open(path, method=method, headers=headers, follow_redirects=True, **request)
        if reply.status_code != 200:
            raise RuntimeError(f"{method} {path} got {reply.status}")
        if found := re.search('name="csrf-token" content="([^"]+)"', reply.text):
            self._csrf_token = found[1]


def _play(db: Db, student: _Student) -> None:
    secret = secrets.token_hex()
    teacher = User(name="Teacher", rank="instructor", created_at=db.now)
    user = User(name="Student", email=f"{secret}@example.edu", password_hash=HASHER.hash(secret), created_at=db.now)
    course = create_course(db, teacher, CourseIn(title="Course")).course
    db.add(member := Member(course=course, user=user, name=user.name))
    common = {"title": "Set", "questions": [{"kind": _USUAL_KIND}], "published": True, "show_marks": "at-once"}
    homework, exam = (
        add_checked_set(db, course, SetIn.model_validate(common | {"time_limit_minutes": limit})).id
        for limit in (None, 10)
    )
    db.commit()
    student.call("/sign-in")
    student.call("/sign-in", data={"email": user.email, "password": secret, "form_key": secret})
    student.call(f"/courses/{course.id}")
    student.call(f"/sets/{homework}/paper")
    student.call(f"/sets/{exam}/paper", data={})
    in_homework, in_exam = db.scalars(select(Variant).filter_by(member_id=member.id).order_by(Variant.id))
    db.commit()
    sheet = {"answers": dict(in_homework.problem.samples().wrong[0]), "version": 0}
    student.call(f"/problems/{in_homework.id}/submissions", json=sheet)
    student.call(f"/sets/{exam}/hand-in", json={"answers": {in_exam.id: in_exam.problem.key()}})


def _join(site: Site, connection: Connection, _app: Flask) -> None:
    g.db, g.is_rehearsal = Db(site, within=connection), True


def rehearse(app: Flask, site: Site) -> None:
    with site.transaction() as db:
        kinds = set(db.scalars(select(Question.kind).distinct()))
    for name in kinds.intersection(problems.kind_names()):
        [problem] = problems.generate(name, seed=0)
        problem.grade(problem.samples().wrong[0])
        problem.statement("en")
    # It has a connection of its own, so it is only tried on a row that cannot be there.
    save_if_plainly_open(site, "", "browser", 0, DraftIn(answers={}, version=0))
    with site.engine.connect() as connection, appcontext_pushed.connected_to(partial(_join, site, connection), app):
        connection.begin()
        for language in problems.LANGUAGES:
            app.test_client().get("/sign-in", headers={"Accept-Language": language})
        with Db(site, within=connection) as db:
            _play(db, _Student(app.test_client()))
        connection.rollback()
