"""Giving out a class's links, and using one."""

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue

from service.people.accounts.accepting import acceptor
from service.people.accounts.browsers import enter, identify
from service.people.accounts.schemas import Credentials
from service.people.courses.access import find_member
from service.people.roster import invitations
from service.people.roster.files import invitation_list
from service.people.roster.schemas import ConfirmIn, InvitationsIn, MailIn
from service.platform.i18n import _
from service.platform.web.blueprints import page_blueprint, public
from service.platform.web.context import db, user, visitor
from service.platform.web.forms import Form

blueprint = page_blueprint("invitations")


@blueprint.route("/courses/<id:course_id>/invitations", methods=["GET", "POST"])
def whole_class(course_id: int) -> ResponseReturnValue:
    actor, form = find_member(db(), user(), course_id, "instructor"), Form()
    if form.posted:
        with form.catching():
            if "mail" not in form.sent:
                return invitation_list(actor, form.read(InvitationsIn))
            done = invitations.mail_invitations(db(), actor, form.read(MailIn))
            flash(_("Invitations being mailed: %(count)s", count=done.queued))
            if done.without_address:
                left_out = _("Students with no address, who still need a link: %(count)s", count=done.without_address)
                flash(left_out, "warning")
            return redirect(url_for("people.everyone", course_id=course_id))
    return form.page("roster/invitations.html", actor=actor)


@blueprint.route("/invitation/<secret>", methods=["GET", "POST"])
@public
def accept(secret: str) -> ResponseReturnValue:
    _link, member = invitations.find_invitation(db(), secret)
    form = Form({"name": member.name, "email": member.email})
    if form.posted:
        with form.catching():
            who = acceptor(form, with_password=True)
            taken = invitations.accept(db(), secret, who, confirmed=form.read(ConfirmIn).confirm)
            if taken.user and not visitor():
                enter(taken.user)
            return redirect(url_for("attempts.course", course_id=taken.course_id))
    return form.page("roster/accept.html", member=member, secret=secret, has_account=False)


@blueprint.route("/invitation/<secret>/sign-in", methods=["GET", "POST"])
@public
def sign_in_and_accept(secret: str) -> ResponseReturnValue:
    _link, member = invitations.find_invitation(db(), secret)
    form = Form()
    if form.posted:
        with form.catching():
            person = identify(form.read(Credentials), vouched_for=member.user_id)
            db().commit()
            taken = invitations.accept(db(), secret, person, confirmed=form.read(ConfirmIn).confirm)
            enter(person)
            return redirect(url_for("attempts.course", course_id=taken.course_id))
    return form.page("roster/accept.html", member=member, secret=secret, has_account=True)
