from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.integrations.lti import contexts, duplicates, links, status
from service.integrations.lti.schemas import MOST_MERGED, DuplicatesIn
from service.people.courses.access import find_member
from service.people.courses.models import Member
from service.people.roster.pair_form import chosen_pairs
from service.platform.i18n import N_, _
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import INSTRUCTORS, add_entry
from service.sets.actions import find_set

blueprint = page_blueprint("lti")
add_entry("course", 75, "lti.connection", N_("LMS"), INSTRUCTORS)


@blueprint.app_template_global()
def likely_duplicates(actor: Member) -> int:
    """For the alert that the gradebook shows too."""
    return duplicates.count_likely(db(), actor)


@blueprint.route("/courses/<id:course_id>/lms", methods=["GET", "POST"])
def connection(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id)
    context = contexts.connection_of(db(), actor)
    return render_template(
        "lti/connection.html",
        actor=actor,
        connection=context and status.describe(db(), context),
        came_from_lms=contexts.came_from_lms(db(), actor),
        code=contexts.issue_code(db(), actor) if request.method == "POST" else None,
    )


def _done(course_id: int, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".connection", course_id=course_id))


@blueprint.route("/courses/<id:course_id>/lms/doubles", methods=["GET", "POST"])
def merge(course_id: int) -> ResponseReturnValue:
    actor, form = find_member(db(), user(), course_id, "instructor"), Form()
    if form.posted:
        with form.catching():
            pairs = chosen_pairs("other", "from_lms")
            duplicates.merge_duplicates(db(), actor, form.read(DuplicatesIn, pairs=pairs))
            flash(_("Students merged: %(count)s.", count=len(pairs)))
            return redirect(url_for(".merge", course_id=course_id))
    return form.page(
        "lti/duplicates.html", actor=actor, found=duplicates.find_duplicates(db(), actor), most=MOST_MERGED
    )


@blueprint.post("/courses/<id:course_id>/lms/sync")
def sync(course_id: int) -> ResponseReturnValue:
    status.sync_now(db(), find_member(db(), user(), course_id))
    return _done(course_id, _("The roster and the columns are being read. Reload in a moment."))


@blueprint.post("/courses/<id:course_id>/lms/retry")
def retry(course_id: int) -> ResponseReturnValue:
    status.retry_failures(db(), find_member(db(), user(), course_id))
    return _done(course_id, _("The grades are being sent again."))


@blueprint.post("/courses/<id:course_id>/lms/disconnect")
def disconnect(course_id: int) -> ResponseReturnValue:
    contexts.disconnect(db(), find_member(db(), user(), course_id))
    return _done(course_id, _("The LMS was disconnected."))


@blueprint.post("/sets/<id:set_id>/lms/column")
def add_column(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    links.add_column(db(), actor, problem_set)
    return _done(actor.course_id, _("The column was added."))


@blueprint.post("/sets/<id:set_id>/lms/send")
def send_again(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    status.send_again(db(), actor, problem_set)
    return _done(actor.course_id, _("The grades are being sent again."))
