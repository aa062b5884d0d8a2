"""The weights, excuses, and a student's own grade."""

from collections.abc import Sequence
from typing import Any

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.people.courses.access import find_member, or_not_found
from service.platform.errors import InvalidError
from service.platform.i18n import N_, _
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import INSTRUCTORS, add_entry
from service.reports.gradebook.excuses import set_excused
from service.reports.gradebook.grades import own_grade
from service.reports.gradebook.schemas import MAX_CATEGORIES, CategoryIn, ExcuseForm, SchemeIn
from service.reports.gradebook.schemes import describe_scheme, set_scheme
from service.sets.actions import sets_of
from service.sets.models import ProblemSet

blueprint = page_blueprint("grades")
add_entry("course", 30, "grades.own", N_("Your grade"), ("student",))
add_entry("course", 32, "grades.weights", N_("Weights"), INSTRUCTORS)

_LEFT_OUT = "left-out"
_CATEGORY_FIELDS = ("name", "weight", "drop_lowest")


@blueprint.get("/courses/<id:course_id>/grade")
def own(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    return render_template("gradebook/own.html", actor=actor, grade=own_grade(db(), actor))


def _as_fields(scheme: SchemeIn, sets: Sequence[ProblemSet]) -> dict[str, Any]:
    """A category's fields end with its row's number, and a set's field holds such a number."""
    fields: dict[str, Any] = {f"{name}_{row}": None for row in range(MAX_CATEGORIES) for name in _CATEGORY_FIELDS}
    fields |= {f"set_{each.id}": _LEFT_OUT if each.id in scheme.left_out else None for each in sets}
    for row, category in enumerate(scheme.categories):
        fields |= {f"{name}_{row}": getattr(category, name) for name in _CATEGORY_FIELDS}
        fields |= {f"set_{each}": row for each in category.sets}
    return fields | {"show_students": scheme.show_students}


def _read_scheme(form: Form, sets: Sequence[ProblemSet]) -> SchemeIn:
    def sets_in(place: object) -> list[int]:
        return [each.id for each in sets if form.value(f"set_{each.id}") == str(place)]

    categories = []
    for row in range(MAX_CATEGORIES):
        typed = {name: text for name in _CATEGORY_FIELDS if (text := form.value(f"{name}_{row}").strip())}
        if typed.keys() - {"drop_lowest"}:
            try:
                categories.append(validate(CategoryIn, {**typed, "sets": sets_in(row)}))
            except InvalidError as error:
                raise InvalidError(error.message, f"{error.field}_{row}") from None
    return form.read(SchemeIn, categories=categories, left_out=sets_in(_LEFT_OUT))


@blueprint.route("/courses/<id:course_id>/gradebook/weights", methods=["GET", "POST"])
def weights(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    sets = sets_of(db(), actor)
    form = Form(_as_fields(describe_scheme(db(), actor), sets))
    if form.posted:
        with form.catching():
            set_scheme(db(), actor, _read_scheme(form, sets))
            flash(_("Saved."))
            return redirect(url_for("gradebook.course", course_id=course_id))
    return form.page("gradebook/weights.html", actor=actor, sets=sets, rows=range(MAX_CATEGORIES))


@blueprint.post("/courses/<id:course_id>/gradebook/students/<id:member_id>/excuses")
def excuse(course_id: int, member_id: int) -> ResponseReturnValue:
    actor, asked = find_member(db(), user(), course_id, "instructor"), Form().read(ExcuseForm)
    problem_set = or_not_found(db().get(ProblemSet, asked.set_id))
    set_excused(db(), actor, problem_set, member_id, None if asked.withdraw else asked.reason)
    flash(_("Saved."))
    return redirect(url_for("gradebook.student", course_id=course_id, member_id=member_id))
