from flask import g, request
from pydantic import ValidationError

from service.attempts import actions, drafts, exams, views
from service.attempts.issuing import issue_if_readable
from service.attempts.papers import find_paper, find_work, papers_of
from service.attempts.schemas import (
    DraftIn,
    DraftOut,
    HandIn,
    PaperOut,
    PaperSummary,
    ProblemOut,
    ReadingOut,
    ReceiptOut,
    SheetIn,
    StartIn,
    SubmissionOut,
    TypedIn,
)
from service.people.accounts.models import TokenUse
from service.people.courses.access import find_member
from service.platform.db import Json
from service.platform.web.blueprints import api_blueprint, many, with_shortcut
from service.platform.web.context import db, site, user
from service.sets.actions import sets_of

blueprint = api_blueprint("attempts")


@blueprint.get("/courses/<id:course_id>/papers")
@blueprint.output(many(PaperSummary))
def list_papers(course_id: int) -> list[PaperSummary]:
    """List the course's sets with your own times and scores"""
    member = find_member(db(), user(), course_id)
    return [views.summary_view(db(), paper) for paper in papers_of(db(), member, sets_of(db(), member))]


@blueprint.get("/sets/<id:set_id>/paper")
@blueprint.output(PaperOut)
def get_paper(set_id: int) -> PaperOut:
    """Open your own variants of a set"""
    paper = find_paper(db(), user(), set_id)
    issue_if_readable(db(), paper)
    db().commit()
    return views.paper_view(db(), paper)


@blueprint.post("/sets/<id:set_id>/start")
@blueprint.input(StartIn, arg_name="body")
@blueprint.output(PaperOut)
def start_exam(set_id: int, body: StartIn) -> PaperOut:
    """Start your exam's clock"""
    paper = find_paper(db(), user(), set_id)
    exams.start_clock(db(), paper, body.access_code)
    db().commit()
    return views.paper_view(db(), paper)


@blueprint.post("/sets/<id:set_id>/hand-in")
@blueprint.input(HandIn, arg_name="body")
@blueprint.output(ReceiptOut)
def hand_in(set_id: int, body: HandIn) -> ReceiptOut:
    """Submit your exam's saved drafts"""
    return views.receipt_view(db(), exams.hand_in_own(db(), user(), set_id, body))


@blueprint.get("/problems/<id:variant_id>")
@blueprint.output(ProblemOut)
def get_problem(variant_id: int) -> ProblemOut:
    """Get one of your problems with its whole history"""
    return views.problem_view(db(), find_work(db(), user(), variant_id, history=actions.MOST_ATTEMPTS))


def _autosave(token: str, use: TokenUse, variant_id: int) -> Json | None:
    try:
        draft = DraftIn.model_validate(request.get_json(silent=True))
    except ValidationError:
        return None
    if not (saved := drafts.save_if_plainly_open(site(), token, use, variant_id, draft)):
        return None
    g.user_id = saved.user_id
    return {"version": draft.version + 1, "seconds_left": views.seconds_until(site(), saved.deadline)}


@blueprint.put("/problems/<id:variant_id>/draft")
@with_shortcut(_autosave)
@blueprint.input(DraftIn, arg_name="body")
@blueprint.output(DraftOut)
def save_draft(variant_id: int, body: DraftIn) -> DraftOut:
    """Save answers without submitting them

    409 carries the newer draft if another tab or device saved first, or the last as `held` if the set has closed.
    """
    work = find_work(db(), user(), variant_id, lock=True, history=0)
    drafts.save_draft(db(), work, body.answers, body.version)
    deadline = work.paper.sitting.deadline if work.paper and work.paper.sitting else None
    return DraftOut(version=work.variant.draft_version, seconds_left=views.seconds_until(site(), deadline))


@blueprint.post("/problems/<id:variant_id>/submissions")
@blueprint.input(SheetIn, arg_name="body")
@blueprint.output(SubmissionOut, status_code=201)
def submit(variant_id: int, body: SheetIn) -> SubmissionOut:
    """Submit answers to one problem

    422 lists the answers that cannot be read, and uses no attempt. The same answers twice running are one attempt.
    """
    work = actions.submit_own(db(), user(), variant_id, body)
    return views.latest_submission_view(db(), work)


@blueprint.post("/problems/<id:variant_id>/reading")
@blueprint.input(TypedIn, arg_name="body")
@blueprint.output(ReadingOut)
def read(variant_id: int, body: TypedIn) -> ReadingOut:
    """See how typed text would be read"""
    work = find_work(db(), user(), variant_id, history=0)
    return views.reading(work.variant.problem, body.part, body.text)
