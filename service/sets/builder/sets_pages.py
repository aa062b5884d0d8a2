"""A set as a whole: making it, its rules, its file, publishing and deleting it."""

from base64 import b64encode

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

import problems
from service.people.courses.access import find_member
from service.platform.i18n import N_, _
from service.platform.uploads import allow_uploads, uploaded
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import INSTRUCTORS, add_entry
from service.sets import actions, ready_made
from service.sets.actions import find_set
from service.sets.builder import importing, sets
from service.sets.builder.fields import edits, read_wording, wording_boxes
from service.sets.builder.pages import to_overview
from service.sets.builder.revising import end_own_trial
from service.sets.builder.schemas import FileUpdate, HeldFile, ReleaseIn, RulesChange
from service.sets.files import MAX_FILE_BYTES, SetFile, download_set, zone_notice
from service.sets.models import ProblemSet
from service.sets.schemas import SetIn

blueprint = page_blueprint("sets")
add_entry("set", 20, "sets.rules", N_("Rules"), INSTRUCTORS)
allow_uploads(blueprint, 3 * MAX_FILE_BYTES, "update_from_file")


def _time_limit(form: Form) -> str | None:
    return form.value("time_limit_minutes") if form.value("format") == "exam" else None


@blueprint.route("/courses/<id:course_id>/sets/new", methods=["GET", "POST"])
def new(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    form = Form({"time_limit_minutes": 60}, actor.course.zone)
    if form.posted:
        with form.catching():
            details = form.read(SetIn, title=read_wording("title", form.sent), time_limit_minutes=_time_limit(form))
            problem_set = actions.create_set(db(), actor, details)
            return redirect(url_for("builder.gallery", set_id=problem_set.id))
    return form.page("builder/new.html", actor=actor)


@blueprint.get("/courses/<id:course_id>/ready-made-sets")
def ready_made_sets(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    offers = ready_made.ready_made_sets(actor)
    return render_template("builder/ready_made.html", actor=actor, offers=offers, kind_named=problems.kind)


@blueprint.post("/courses/<id:course_id>/ready-made-sets/<name>")
def add_ready_made(course_id: int, name: str) -> ResponseReturnValue:
    problem_set = ready_made.add_ready_made(db(), find_member(db(), user(), course_id), name)
    flash(_("Added as a draft. Look it over, give it its times, then publish it."))
    return to_overview(problem_set)


def _after_a_file(file: SetFile, problem_set: ProblemSet) -> ResponseReturnValue:
    if notice := zone_notice(file, problem_set.course.zone):
        flash(notice, "warning")
    return to_overview(problem_set)


@blueprint.route("/courses/<id:course_id>/set-files", methods=["GET", "POST"])
def import_file(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    form = Form()
    if form.posted:
        with form.catching():
            file = importing.read_for_course(actor, uploaded(MAX_FILE_BYTES))
            return _after_a_file(file, actions.create_set(db(), actor, file.as_new_set()))
    return form.page("builder/import.html", actor=actor)


@blueprint.get("/sets/<id:set_id>/file")
def download(set_id: int) -> ResponseReturnValue:
    return download_set(find_set(db(), user(), set_id, "assistant")[1])


@blueprint.route("/sets/<id:set_id>/update", methods=["GET", "POST"])
def update_from_file(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    form, data = Form({"reword": True}), b""
    if form.posted:
        with form.catching():
            # A browser never fills a file's box again, so a page that asks for confirmation sends the file back.
            data = uploaded(MAX_FILE_BYTES) if request.files.get("file") else form.read(HeldFile).held_file
            file = importing.read_for_course(actor, data or uploaded(MAX_FILE_BYTES))
            importing.update_set(db(), actor, problem_set, file, form.read(FileUpdate))
            flash(_("Saved."))
            return _after_a_file(file, problem_set)
    held = b64encode(data).decode() if form.errors.keys() & FileUpdate.model_fields else ""
    return form.page("builder/update.html", actor=actor, problem_set=problem_set, held_file=held)


def _rules_form(problem_set: ProblemSet) -> Form:
    initial = dict(actions.rules_of(problem_set), format="exam" if problem_set.is_exam else "homework")
    for name, wording in problem_set.wording.items():
        initial |= wording_boxes(name, wording)
    return Form(initial, problem_set.course.zone)


def _typed_rules(form: Form) -> RulesChange:
    texts = {name: read_wording(name, form.sent) for name in ("title", "instructions")}
    typed = form.read(RulesChange, time_limit_minutes=_time_limit(form), **texts)
    return edits(form, typed, *(["time_limit_minutes"] if form.edited("format") else []))


@blueprint.route("/sets/<id:set_id>/rules", methods=["GET", "POST"])
def rules(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "instructor")
    form, was_exam = _rules_form(problem_set), problem_set.is_exam
    if form.posted:
        with form.catching():
            sets.change_rules(db(), actor, problem_set, _typed_rules(form))
            flash(_("Saved."))
            if problem_set.is_exam and not was_exam:
                flash(_("This is now an exam, so what you did not change under Release waits until it has closed."))
            return redirect(url_for(".rules", set_id=set_id))
    return form.page("builder/rules.html", actor=actor, problem_set=problem_set)


@blueprint.post("/sets/<id:set_id>/release")
def release(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    sets.release_now(db(), actor, problem_set, Form().read(ReleaseIn))
    flash(_("Released."))
    return to_overview(problem_set)


@blueprint.post("/sets/<id:set_id>/unpublish")
def unpublish(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    sets.unpublish(db(), actor, problem_set)
    return to_overview(problem_set)


@blueprint.post("/sets/<id:set_id>/copy")
def copy(set_id: int) -> ResponseReturnValue:
    return to_overview(actions.copy_set(db(), *find_set(db(), user(), set_id)))


@blueprint.post("/sets/<id:set_id>/delete")
def delete(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    sets.delete_set(db(), actor, problem_set)
    return redirect(url_for("attempts.course", course_id=actor.course_id))


@blueprint.post("/sets/<id:set_id>/trial")
def start_again(set_id: int) -> ResponseReturnValue:
    end_own_trial(db(), *find_set(db(), user(), set_id))
    return redirect(url_for("attempts.paper", set_id=set_id))
