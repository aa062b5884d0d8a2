from flask import g, get_template_attribute, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.attempts import actions, api, exams, room_api, views
from service.attempts.issuing import issue_if_readable
from service.attempts.papers import Paper, Work, find_holders_paper, find_paper, find_work
from service.attempts.schemas import HandIn, SheetIn
from service.people.accounts.models import TokenUse
from service.people.courses.access import find_member
from service.platform.i18n import N_
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint, with_shortcut
from service.platform.web.context import db, user
from service.platform.web.navigation import EVERYONE, add_entry
from service.platform.web.resending import repeatable

blueprint = page_blueprint("attempts")
add_entry("course", 10, "attempts.course", N_("Problem sets"), EVERYONE)
add_entry("set", 30, "attempts.paper", N_("Student's view"), EVERYONE)

# The API's own calls, for scripts that have a cookie in place of a token.
blueprint.put("/problems/<id:variant_id>/draft")(api.save_draft)
blueprint.post("/problems/<id:variant_id>/reading")(api.read)
blueprint.get("/sets/<id:set_id>/clock")(room_api.clock)


def _render_paper(template: str, own: Paper, view: object) -> str:
    return render_template(template, actor=own.member, problem_set=own.problem_set, paper=view)


def _render_problem(template: str, work: Work, *, marks_only: bool = False) -> str:
    problem_set = work.paper.problem_set if work.paper else None
    view = views.problem_view(db(), work, marks_only=marks_only)
    return render_template(template, actor=work.member, problem_set=problem_set, problem=view, marks_only=marks_only)


@blueprint.get("/courses/<id:course_id>")
def course(course_id: int) -> ResponseReturnValue:
    return render_template("attempts/course.html", actor=find_member(db(), user(), course_id))


def _find_paper_with_its_student(token: str, use: TokenUse, set_id: int) -> None:
    if found := find_holders_paper(db(), token, use, set_id):
        g.visitor, g.paper = found


@blueprint.route("/sets/<id:set_id>/paper", methods=["GET", "POST"])
@with_shortcut(_find_paper_with_its_student)
@repeatable
def paper(set_id: int) -> ResponseReturnValue:
    """A POST starts the exam. It answers with the paper and not with a redirect, as a whole class starts at once."""
    own = g.pop("paper", None) or find_paper(db(), user(), set_id)
    if request.method == "POST":
        exams.start_clock(db(), own, request.form.get("access_code", ""))
    else:
        issue_if_readable(db(), own)
    db().commit()
    return _render_paper("attempts/paper.html", own, views.paper_view(db(), own))


@blueprint.post("/sets/<id:set_id>/hand-in")
def hand_in(set_id: int) -> ResponseReturnValue:
    own = exams.hand_in_own(db(), user(), set_id, validate(HandIn, request.json))
    view = views.receipt_view(db(), own)
    return {"phase": view.phase, "receipt": _render_paper("attempts/receipt_body.html", own, view)}


@blueprint.get("/sets/<id:set_id>/receipt")
def receipt(set_id: int) -> ResponseReturnValue:
    own = find_paper(db(), user(), set_id)
    return _render_paper("attempts/receipt.html", own, views.receipt_view(db(), own))


@blueprint.post("/problems/<id:variant_id>/submissions")
def submit(variant_id: int) -> ResponseReturnValue:
    work = actions.submit_own(db(), user(), variant_id, validate(SheetIn, request.json))
    return {
        "card": _render_problem("attempts/own_card.html", work, marks_only=views.takes_answers(db(), work)),
        "total": work.paper and _render_paper("attempts/total.html", work.paper, views.summary_view(db(), work.paper)),
    }


@blueprint.get("/problems/<id:variant_id>/submissions")
def submissions(variant_id: int) -> ResponseReturnValue:
    work = find_work(db(), user(), variant_id)
    listed = get_template_attribute("attempts/marks.html", "attempts")
    return {"list": listed(views.problem_view(db(), work), work.member.course)}


@blueprint.get("/problems/<id:variant_id>")
def problem(variant_id: int) -> ResponseReturnValue:
    work = find_work(db(), user(), variant_id)
    if work.paper:
        return redirect(url_for(".paper", set_id=work.paper.problem_set.id, _anchor=f"problem-{variant_id}"))
    return _render_problem("attempts/problem.html", work)
