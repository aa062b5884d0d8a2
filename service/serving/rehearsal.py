"""One student's homework and exam, played through on a scratch database before the server listens.

What is built on first use is then ready for the first student. The processes that are forked afterwards share it, where
each would else copy all the memory that building it touches.
"""

from contextlib import suppress
from copy import copy

from flask import Flask, g
from sqlalchemy import StaticPool, create_engine, select

import problems
from service.attempts.models import Variant
from service.attempts.papers import find_holders_paper, find_paper, find_work
from service.people.accounts.models import User
from service.people.accounts.tokens import token_holder
from service.people.courses.actions import create_course
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn
from service.platform.db import Base
from service.platform.errors import NotFoundError
from service.platform.site import Db, Site
from service.sets.actions import add_checked_set
from service.sets.models import Question
from service.sets.schemas import SetIn

_USUAL_KIND = "lstm-forward"
"""It loads what most kinds share."""


def _sit(app: Flask, scratch: Site, time_limit_minutes: int | None) -> None:
    def call(path: str, body: object = None) -> None:
        with app.test_request_context(path, method="GET" if body is None else "POST", json=body):
            g.db, g.user, g.visitor = Db(scratch), student, student
            app.dispatch_request()

    with scratch.transaction() as db:
        teacher, student = (User(name=rank, rank=rank, created_at=db.now) for rank in ("instructor", "user"))
        course = create_course(db, teacher, CourseIn(title="Course")).course
        db.add(Member(course=course, user=student, name=student.name))
        rules = {"published": True, "time_limit_minutes": time_limit_minutes, "show_marks": "at-once"}
        details = SetIn.model_validate({"title": "Set", "questions": [{"kind": _USUAL_KIND}], **rules})
        set_id = add_checked_set(db, course, details).id
    call(f"/sets/{set_id}/paper", {} if time_limit_minutes else None)
    with scratch.transaction() as db:
        variant = db.scalars(select(Variant).join(Variant.member).filter_by(user_id=student.id)).one()
    answers = dict(variant.problem.samples().wrong[0])
    if time_limit_minutes:
        call(f"/sets/{set_id}/hand-in", {"answers": {variant.id: answers}})
    else:
        call(f"/problems/{variant.id}/submissions", {"answers": answers, "version": 0})


def _compile_queries(db: Db) -> None:
    """For the site's own database, by looking for rows that cannot be there."""
    token_holder(db, "", "browser")
    find_holders_paper(db, "", "browser", 0)
    for find in (find_paper, find_work):
        with suppress(NotFoundError):
            find(db, User(id=0), 0)


def rehearse(app: Flask, site: Site) -> None:
    with site.transaction() as db:
        _compile_queries(db)
        kinds = set(db.scalars(select(Question.kind).distinct()))
    for name in kinds.intersection(problems.kind_names()):
        [problem] = problems.generate(name, seed=0)
        problem.grade(problem.samples().wrong[0])
        problem.statement("en")
    for language in problems.LANGUAGES:
        app.test_client().get("/sign-in", headers={"Accept-Language": language})
    scratch = copy(site)
    scratch.engine = create_engine("sqlite://", poolclass=StaticPool)
    Base.metadata.create_all(scratch.engine)
    for time_limit_minutes in (None, 10):
        _sit(app, scratch, time_limit_minutes)
    scratch.engine.dispose()
