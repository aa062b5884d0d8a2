from flask import get_template_attribute, render_template, request
from flask.typing import ResponseReturnValue

from service.learning.hints import checking, taking, usage
from service.learning.hints.schemas import CheckIn, HintIn
from service.platform.i18n import N_
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.navigation import STAFF, add_entry
from service.sets.actions import find_set

blueprint = page_blueprint("hints")
add_entry("set", 70, "hints.taken", N_("Hints"), STAFF)


@blueprint.post("/problems/<id:variant_id>/hints")
def open_hint(variant_id: int) -> ResponseReturnValue:
    hint = taking.open_hint(db(), user(), variant_id, validate(HintIn, request.json))
    return {
        "step": hint.step,
        "panel": get_template_attribute("hints/box.html", "panel")(hint),
        "taken": get_template_attribute("attempts/marks.html", "hint_taken")(hint).unescape(),
    }


@blueprint.post("/problems/<id:variant_id>/checks")
def check(variant_id: int) -> ResponseReturnValue:
    checked = checking.check(db(), user(), variant_id, validate(CheckIn, request.json))
    note = get_template_attribute("hints/box.html", "checked_note")
    return {
        "parts": {
            part: {"status": mark.status, "note": note(mark, checked.explanations.get(part))}
            for part, mark in checked.parts.items()
        }
    }


@blueprint.get("/sets/<id:set_id>/hints")
def taken(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    problems = usage.hints_taken(db(), actor, problem_set)
    return render_template("hints/taken.html", actor=actor, problem_set=problem_set, problems=problems)
