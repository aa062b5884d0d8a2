"""Extensions, extra time, and an exam while it runs."""

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.attempts.papers import Paper, paper_of
from service.people.courses.access import find_member, find_student
from service.people.courses.models import Member
from service.platform.i18n import N_, _
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.templating import when
from service.sets.actions import find_set
from service.sets.builder import extensions, room
from service.sets.builder.fields import edits
from service.sets.builder.schemas import (
    AccessCodeIn,
    ChosenStudent,
    ExtensionIn,
    ExtraTimeIn,
    MinutesIn,
    NoticeIn,
    TimeIn,
)

blueprint = page_blueprint("extensions")
add_entry("set", 25, "extensions.listing", N_("Extensions"), STAFF)


def _chosen(form: Form, actor: Member) -> Member:
    return find_student(db(), actor, form.read(ChosenStudent).member_id)


def _what_follows(paper: Paper) -> str:
    sitting = paper.sitting
    if not (sitting and sitting.deadline):
        return _("Saved.")
    if sitting.handed_in_by_student:
        return _("Saved, but the exam stays closed: the student handed it in. You can reopen it under Watch the exam.")
    if sitting.deadline <= db().now:
        return _("Saved, but the exam stays closed: even with this extension, its time has run out.")
    return _("Saved. This student's exam now ends %(time)s.", time=when(sitting.deadline, paper.member.course))


@blueprint.route("/sets/<id:set_id>/extensions", methods=["GET", "POST"])
def listing(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    granted = extensions.extensions_of(db(), actor, problem_set)
    member_id = request.args.get("student", type=int)
    changing = next((each for each in granted if each.student.id == member_id), None)
    form = Form((changing.model_dump() if changing else {}) | {"member_id": member_id}, actor.course.zone)
    if form.posted:
        with form.catching():
            student, details = _chosen(form, actor), edits(form, form.read(ExtensionIn))
            extensions.extend(db(), actor, problem_set, student, details, on_top=not changing)
            flash(_what_follows(paper_of(db(), student, problem_set)))
            return redirect(url_for(".listing", set_id=set_id))
    return form.page(
        "builder/extensions.html",
        actor=actor,
        problem_set=problem_set,
        granted=granted,
        changing=changing,
        extendable=extensions.extendable(problem_set),
        students=extensions.students_of(db(), actor),
    )


@blueprint.post("/sets/<id:set_id>/extensions/<id:member_id>/withdraw")
def withdraw(set_id: int, member_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id)
    extensions.withdraw_extension(db(), actor, problem_set, find_student(db(), actor, member_id))
    return redirect(url_for(".listing", set_id=set_id))


@blueprint.route("/courses/<id:course_id>/extra-time", methods=["GET", "POST"])
def extra_time(course_id: int) -> ResponseReturnValue:
    actor = find_member(db(), user(), course_id, "assistant")
    form = Form({"percent": 25})
    if form.posted:
        with form.catching():
            extensions.set_extra_time(db(), actor, _chosen(form, actor), form.read(ExtraTimeIn))
            flash(_("Saved."))
            return redirect(url_for(".extra_time", course_id=course_id))
    return form.page("builder/extra_time.html", actor=actor, students=extensions.students_of(db(), actor))


def _to_live(set_id: int) -> ResponseReturnValue:
    return redirect(url_for(".live", set_id=set_id))


@blueprint.route("/sets/<id:set_id>/live", methods=["GET", "POST"])
def live(set_id: int) -> ResponseReturnValue:
    """Its form gives time to everyone or, with `?student=`, to one."""
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    member_id = request.args.get("student", type=int)
    form = Form({} if member_id else {"minutes": 10})
    if form.posted:
        with form.catching():
            if member_id:
                student = find_student(db(), actor, validate(ChosenStudent, {"member_id": member_id}).member_id)
                paper = room.give_time(db(), actor, problem_set, student, form.read(TimeIn))
                until = when(paper.own_deadline or paper.terms.closes_at or db().now, actor.course)
                flash(_("%(name)s has until %(time)s.", name=student.name, time=until))
            else:
                details = form.read(MinutesIn)
                room.add_minutes(db(), actor, problem_set, details)
                flash(_("Everyone has %(minutes)s min more.", minutes=details.minutes))
            return _to_live(set_id)
    seats = room.seats(db(), actor, problem_set)
    return form.page(
        "builder/live.html",
        actor=actor,
        problem_set=problem_set,
        seats=seats,
        chosen=next((seat for seat in seats if seat.student.id == member_id), None),
        room=room.room_of(actor, problem_set),
        now=db().now,
    )


@blueprint.post("/sets/<id:set_id>/notices")
def send_notice(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    room.send_notice(db(), actor, problem_set, Form().read(NoticeIn))
    flash(_("Sent. Open papers show it within ten seconds, and the others when they start."))
    return _to_live(set_id)


@blueprint.post("/sets/<id:set_id>/notices/<id:notice_id>/withdraw")
def withdraw_notice(set_id: int, notice_id: int) -> ResponseReturnValue:
    room.withdraw_notice(db(), *find_set(db(), user(), set_id), notice_id)
    return _to_live(set_id)


@blueprint.post("/sets/<id:set_id>/access-code")
def set_access_code(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    form = Form({"access_code": problem_set.access_code})
    room.set_access_code(db(), actor, problem_set, form.read(AccessCodeIn, access_code=form.value("access_code")))
    flash(
        _("Saved. Students need the code to start.") if problem_set.access_code else _("Saved. Students need no code.")
    )
    return _to_live(set_id)
