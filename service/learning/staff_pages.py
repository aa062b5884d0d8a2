from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.learning import arranging, worksheets
from service.learning.class_mastery import class_mastery
from service.learning.schemas import MasteryFilter, MoveIn, WorksheetOfferIn
from service.people.courses.access import find_member
from service.platform.i18n import N_
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import INSTRUCTORS, STAFF, add_entry

blueprint = page_blueprint("teaching")
add_entry("course", 28, "teaching.mastery", N_("Mastery"), STAFF)
add_entry("course", 29, "teaching.arrangement", N_("Arrange the path"), INSTRUCTORS)


@blueprint.get("/courses/<id:course_id>/mastery")
def mastery(course_id: int) -> ResponseReturnValue:
    actor, wanted = find_member(db(), user(), course_id), validate(MasteryFilter, request.args.to_dict())
    return render_template(
        "learning/mastery.html", actor=actor, wanted=wanted, mastery=class_mastery(db(), actor, wanted)
    )


@blueprint.route("/courses/<id:course_id>/path/arrangement", methods=["GET", "POST"])
def arrangement(course_id: int) -> ResponseReturnValue:
    actor, form = find_member(db(), user(), course_id, "instructor"), Form()
    if form.posted:
        wish = form.read(MoveIn)
        arranging.move_stop(db(), actor, wish)
        return redirect(url_for(".arrangement", course_id=course_id, _anchor=f"stop-{wish.stop}"))
    return form.page("learning/arrangement.html", actor=actor, arrangement=arranging.describe_arrangement(db(), actor))


@blueprint.post("/courses/<id:course_id>/path/worksheets/<id:question_id>")
def offer_worksheet(course_id: int, question_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    form = Form(worksheets.stored_offer(db(), actor, question_id).model_dump())
    worksheets.offer_worksheet(db(), actor, question_id, form.read(WorksheetOfferIn))
    return redirect(url_for(".arrangement", course_id=course_id, _anchor=f"worksheet-{question_id}"))
