from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.attempts.papers import Work
from service.learning import arranging, path, practice, revisits, views
from service.learning.curriculum import all_stops
from service.learning.schemas import MistakeIn, PracticeIn, SizeIn
from service.people.courses.access import find_member
from service.people.courses.models import Member
from service.platform.i18n import N_
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import EVERYONE, add_entry

blueprint = page_blueprint("learning")
add_entry("course", 20, "learning.practise", N_("Practice"), EVERYONE)
add_entry("course", 26, "learning.mistakes", N_("Your mistakes"), ("student",))


@blueprint.app_template_global()
def practice_origin(member: Member, variant_id: int) -> views.PracticeOrigin:
    return views.origin_of(db(), member, variant_id)


@blueprint.app_template_global()
def practice_outcome(member: Member, variant_id: int) -> views.Outcome:
    return views.outcome_of(db(), member, variant_id)


def _open(work: Work, anchor: str | None = None) -> ResponseReturnValue:
    return redirect(url_for("attempts.problem", variant_id=work.variant.id, _anchor=anchor))


@blueprint.route("/courses/<id:course_id>/practice", methods=["GET", "POST"])
def practise(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    form = Form()
    if form.posted:
        with form.catching():
            return _open(practice.start_practice(db(), actor, form.read(PracticeIn)))
    on_the_path = {level.kind for stop in all_stops().values() for level in stop.levels.values()}
    return form.page(
        "learning/practice.html",
        actor=actor,
        path=views.path_view(db(), actor),
        other_kinds=[kind for kind in practice.practice_kinds() if kind.kind not in on_the_path],
        recent=practice.recent_practice(db(), actor),
    )


@blueprint.post("/courses/<id:course_id>/path/next")
def go_on(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    step = path.next_step(db(), actor)
    if step is None:
        return redirect(url_for(".practise", course_id=course_id))
    if step.action == "lesson":
        return redirect(url_for(".stop", course_id=course_id, stop=step.stop))
    return _open(path.start_step(db(), actor, step))


@blueprint.get("/courses/<id:course_id>/path/stops/<stop>")
def stop(course_id: int, stop: str) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    view = views.stop_view(db(), actor, arranging.find_stop(db(), actor, stop))
    return render_template("learning/stop.html", actor=actor, stop=view, stops=arranging.shown_stops(db(), course_id))


@blueprint.post("/courses/<id:course_id>/path/stops/<stop>/levels/<level>")
def start_level(course_id: int, stop: str, level: str) -> ResponseReturnValue:
    return _open(path.start_level(db(), find_member(db(), user(), course_id), stop, level, Form().read(SizeIn)))


@blueprint.post("/courses/<id:course_id>/path/worksheets/<id:question_id>/practice")
def start_worksheet(course_id: int, question_id: int) -> ResponseReturnValue:
    return _open(path.start_worksheet(db(), find_member(db(), user(), course_id), question_id))


@blueprint.post("/problems/<id:variant_id>/another")
def another(variant_id: int) -> ResponseReturnValue:
    return _open(path.start_another(db(), path.find_practice(db(), user(), variant_id), Form().read(SizeIn)))


@blueprint.post("/problems/<id:variant_id>/unseal")
def unseal(variant_id: int) -> ResponseReturnValue:
    return _open(path.unseal(db(), user(), variant_id), "solution")


@blueprint.route("/courses/<id:course_id>/mistakes", methods=["GET", "POST"])
def mistakes(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    form = Form()
    if form.posted:
        with form.catching():
            return _open(revisits.practise_mistake(db(), actor, form.read(MistakeIn).mistake))
    return form.page("learning/mistakes.html", actor=actor, mistakes=revisits.own_mistakes(db(), actor))
