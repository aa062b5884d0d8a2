"""The list of a course's people, and one person's page."""

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.people.accounts.browsers import link_out
from service.people.courses.access import find_member
from service.people.courses.models import Member
from service.people.roster import invitations, members
from service.people.roster.schemas import PeopleSearch, PersonChange, PersonOut
from service.platform.i18n import N_, _
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form, Page
from service.platform.web.navigation import STAFF, add_entry

blueprint = page_blueprint("people")
add_entry("course", 70, "people.everyone", N_("People"), STAFF)


@blueprint.get("/courses/<id:course_id>/people")
def everyone(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "assistant")
    search = validate(PeopleSearch, request.args.to_dict())
    total, students = members.search_students(db(), actor, search)
    return render_template(
        "roster/people.html",
        actor=actor,
        search=search,
        total=total,
        students=students,
        counts=members.student_counts(db(), actor),
        sections=members.sections_of(db(), actor),
        deliveries=invitations.deliveries(db(), course_id),
        staff=members.staff_of(db(), actor),
    )


def _read(form: Form) -> PersonChange:
    return form.read(PersonChange, assists=form.sent.getlist("assists"))


def _person_page(form: Form, actor: Member, person: Member | None) -> Page:
    ticked = form.sent.getlist("assists") if form.posted else person.assists if person else []
    sections = sorted({*members.sections_of(db(), actor), *ticked})
    return form.page("roster/person.html", actor=actor, person=person, sections=sections, ticked=ticked)


def _after_change(actor: Member) -> ResponseReturnValue:
    flash(_("Saved."))
    still_staff = actor.is_staff and not actor.dropped
    return redirect(url_for(".everyone", course_id=actor.course_id) if still_staff else url_for("courses.home"))


@blueprint.route("/courses/<id:course_id>/people/new", methods=["GET", "POST"])
def new(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "instructor")
    form = Form({"role": request.args.get("role")})
    if form.posted:
        with form.catching():
            return _invitation_page(actor, members.add_person(db(), actor, _read(form)))
    return _person_page(form, actor, None)


@blueprint.route("/courses/<id:course_id>/people/<id:member_id>", methods=["GET", "POST"])
def person(course_id: int, member_id: int) -> ResponseReturnValue:
    actor, member = members.instructor_and_person(db(), user(), course_id, member_id)
    form = Form(PersonOut.model_validate(member).model_dump())
    if form.posted:
        with form.catching():
            members.update_person(db(), actor, member, _read(form))
            return _after_change(actor)
    return _person_page(form, actor, member)


@blueprint.post("/courses/<id:course_id>/people/<id:member_id>/<any(drop, restore):change>")
def drop_or_restore(course_id: int, member_id: int, change: str) -> ResponseReturnValue:
    actor, member = members.instructor_and_person(db(), user(), course_id, member_id)
    members.set_dropped(db(), actor, member, change == "drop")
    return _after_change(actor)


def _invitation_page(actor: Member, member: Member) -> str:
    link = link_out("invitations.accept", invitations.invite(db(), actor, member))
    return render_template("roster/link.html", actor=actor, person=member, link=link)


@blueprint.post("/courses/<id:course_id>/people/<id:member_id>/invitation")
def invite(course_id: int, member_id: int) -> ResponseReturnValue:
    return _invitation_page(*members.instructor_and_person(db(), user(), course_id, member_id))
