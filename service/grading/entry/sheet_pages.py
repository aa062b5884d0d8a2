"""Typing in sheets: one page, which asks for a code and then for that sheet's answers."""

from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from service.attempts.models import Sitting
from service.grading.entry import sheets
from service.grading.entry.handing_back import hand_back
from service.grading.entry.schemas import TakeBackIn, TypedSheet, TypedSheetIn
from service.grading.entry.scores import read_points
from service.grading.entry.spare_sheets import students_of
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError, NotFoundError
from service.platform.i18n import N_, _
from service.platform.schemas import Input, validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.templating import points
from service.sets.actions import find_set
from service.sets.models import ProblemSet

blueprint = page_blueprint("sheet_entry")
add_entry("set", 82, "sheet_entry.sheet", N_("Type in sheets"), STAFF)


def _boxes(view: TypedSheet) -> dict[str, Any]:
    """As `TypedSheetIn` has them."""
    problems = {
        each.question_id: {
            "answers": {part.id: each.answers.get(part.id, "") for part in each.parts},
            "points": each.points,
            "note": each.note,
        }
        for each in view.problems
    }
    return {"problems": problems}


def _read(form: Form, view: TypedSheet) -> TypedSheetIn:
    # This raises what was changed meanwhile.
    form.read(Input)
    problems = {}
    for each in view.problems:
        name = f"problems.{each.question_id}"
        try:
            score = read_points(form.value(f"{name}.points"))
        except InvalidError as error:
            raise InvalidError(error.message, f"{name}.points") from None
        answers = {part.id: form.value(f"{name}.answers.{part.id}") for part in each.parts}
        note = form.value(f"{name}.note").strip() or None
        problems[each.question_id] = {"answers": answers, "points": score, "note": note}
    return validate(TypedSheetIn, {"student": form.value("student").strip() or None, "problems": problems})


def _code_page(actor: Member, problem_set: ProblemSet, form: Form, status: int = 200) -> ResponseReturnValue:
    issued = select(func.count(Sitting.score), func.count()).join_from(Sitting, Member)
    done, total = db().execute(issued.where(Sitting.set_id == problem_set.id, in_care_of(actor))).one()
    context = {"actor": actor, "problem_set": problem_set, "done": done, "total": total}
    return render_template("entry/code.html", form=form, **context), status


def _entered(view: TypedSheet, set_id: int) -> ResponseReturnValue:
    blank = sum(len(each.parts) - len(each.answers) for each in view.problems if each.points is None)
    message = _(
        "%(code)s, %(name)s: %(score)s of %(points)s. Empty boxes: %(blank)s.",
        code=view.code,
        name=view.name,
        score=points(view.score),
        points=points(sum(each.out_of for each in view.problems)),
        blank=blank,
    )
    flash(message)
    return redirect(url_for(".sheet", set_id=set_id, last=view.code))


@blueprint.route("/sets/<id:set_id>/sheets", methods=["GET", "POST"])
def sheet(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    code = request.args.get("code", "")
    if not code and request.method == "GET":
        return _code_page(actor, problem_set, Form())
    try:
        found = sheets.find_sheet(db(), actor, problem_set, code)
    except (NotFoundError, ConflictError) as error:
        if request.method == "POST":
            raise
        form = Form({"code": code})
        form.errors["code"] = error.message
        return _code_page(actor, problem_set, form, error.status)
    view = sheets.sheet_view(db(), found)
    form = Form(_boxes(view))
    if form.posted:
        with form.catching():
            if "student" in form.sent and found.student:
                raise ConflictError(_("Someone has just entered this sheet. Open its code again."))
            try:
                sheets.enter_sheet(db(), actor, found, _read(form, view))
            except sheets.UnreadableEntryError as error:
                form.errors.update(error.faults.items())
                raise
            return _entered(sheets.sheet_view(db(), found), set_id)
    students = () if view.member_id else students_of(db(), actor)
    return form.page("entry/sheet.html", actor=actor, problem_set=problem_set, sheet=view, students=students)


@blueprint.post("/sets/<id:set_id>/sheets/<code>/take-back")
def take_back(set_id: int, code: str) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    found = sheets.find_sheet(db(), actor, problem_set, code)
    form = Form()
    with form.catching():
        sheets.take_back(db(), actor, found, form.read(TakeBackIn))
        flash(_("%(code)s was taken back.", code=found.code))
        return redirect(url_for(".sheet", set_id=set_id))
    return form.page("entry/take_back.html", actor=actor, problem_set=problem_set, code=found.code)


@blueprint.post("/sets/<id:set_id>/hand-back")
def hand_back_set(set_id: int) -> ResponseReturnValue:
    hand_back(db(), *find_set(db(), user(), set_id))
    flash(_("The set is closed and published. Students see what its release rules allow."))
    return redirect(url_for(".sheet", set_id=set_id))
