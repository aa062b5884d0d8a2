"""A course's own endpoints: an LMS fetches a student's variants and hands in answers on their behalf."""

from collections.abc import Callable
from typing import TypeVar

from flask import render_template
from pydantic import BaseModel
from sqlalchemy import select

import problems
from service.attempts import exams, views
from service.attempts.actions import attempts_left, submit
from service.attempts.drafts import save_draft
from service.attempts.grading import grade_ahead
from service.attempts.issuing import open_paper
from service.attempts.models import Variant
from service.attempts.papers import Paper, Work, paper_of, variants_of
from service.attempts.release import Visibility
from service.attempts.room import notices_on
from service.integrations.webhooks.calls import Signed, earlier_reply, record
from service.integrations.webhooks.schemas import GradeCall, GradeReply, PaperCall, PaperQuestion, PaperReply
from service.people.courses.access import require_unlocked
from service.people.courses.models import Course, Member
from service.platform.db import Json
from service.platform.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet

CallT = TypeVar("CallT", bound=PaperCall)


def _student(db: Db, course_id: int, request: PaperCall) -> Member:
    whose = {"course_id": course_id, "student_id": request.student}
    found = select(Member).filter_by(**whose)
    if not (member := db.scalar(found)):
        require_unlocked(db.get_one(Course, course_id))
        db.execute(db.upsert(Member).values(**whose, name=request.name or request.student).on_conflict_do_nothing())
        member = db.scalars(found).one()
    if member.dropped or not member.is_student:
        raise ForbiddenError(_("This person is not a student of this course."), "student")
    return member


def _open(db: Db, course_id: int, request: PaperCall) -> Paper:
    """The student's paper, issued. Asking for an exam starts its clock."""
    problem_set = db.scalar(select(ProblemSet).filter_by(id=request.set, course_id=course_id, published=True))
    if problem_set is None:
        raise NotFoundError(_("This course has no such published set."), "set")
    paper = open_paper(db, _student(db, course_id, request), problem_set)
    if paper.phase(db.now) == "ready":
        exams.start_clock(db, paper, request.access_code)
    if not paper.readable(db.now):
        paper.require_open(db.now)
    return paper


def answer_once(
    db: Db, course_id: int, call: Signed, model: type[CallT], answer: Callable[[Db, Paper, CallT], BaseModel]
) -> Json:
    while not (stored := earlier_reply(db.connection(), call)):
        with problems.located():
            request = model.model_validate_json(call.body)
        try:
            paper = _open(db, course_id, request)
            reply = answer(db, paper, request).model_dump(mode="json")
            if record(db.site, db.connection(), call, reply, member_id=paper.member.id):
                return reply
        except ConflictError:
            # A repeat waits for the student's lock, and may then find the last attempt used by the first call.
            if not earlier_reply(db.connection(), call):
                raise
        db.rollback()
    return stored[1]


def show_paper(db: Db, paper: Paper, request: PaperCall) -> PaperReply:
    asked = []
    for variant in variants_of(db, paper.sitting):
        question = views.question_view(variant.problem, request.language)
        html = render_template("webhooks/question.html", question=question)
        points = variant.question.points if variant.question else 0
        asked.append(PaperQuestion(**dict(question), id=variant.question_id, points=points, html=html))
    left = views.seconds_left(db, paper)
    return PaperReply(title=paper.problem_set.title, seconds_left=left, notices=notices_on(paper), problems=asked)


def _variant_meant(db: Db, paper: Paper, request: GradeCall) -> Variant:
    variants = variants_of(db, paper.sitting)
    meant = [variant for variant in variants if request.problem in (None, variant.question_id)]
    if len(meant) != 1:
        asked = ", ".join(str(variant.question_id) for variant in variants)
        raise InvalidError(_("Give the id of one of the set's problems: %(ids)s.", ids=asked), "problem")
    return meant[0]


def grade(db: Db, paper: Paper, request: GradeCall) -> GradeReply:
    graded = (
        None if paper.problem_set.is_exam else grade_ahead(_variant_meant(db, paper, request).problem, request.answers)
    )
    paper = paper_of(db, paper.member, paper.problem_set, lock=True)
    work = Work(paper.member, _variant_meant(db, paper, request), paper)
    if paper.problem_set.is_exam:
        save_draft(db, work, request.answers, None)
        if not request.hand_in:
            return GradeReply(status="saved")
        exams.hand_in(db, paper.member, paper.problem_set, "webhook")
        submission = work.variant.submissions[-1]
    else:
        submission = submit(db, work, request.answers, "webhook", graded=graded)
    visibility = Visibility(db, paper)
    view = views.submission_view(submission, visibility.shown(work), request.language)
    return GradeReply(
        status="withheld" if view.score is None else "review" if view.provisional else "graded",
        submission=submission.id,
        score=view.score,
        parts=view.parts,
        attempts_left=attempts_left(work),
        set_score=paper.sitting.score if paper.sitting and visibility.total else None,
    )
