"""From a verified launch to a page, by way of whatever its person must first be asked."""

from dataclasses import dataclass

from flask import make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.integrations.lti import contexts, frames, links, logins, people
from service.integrations.lti.messages import Launch, LinkRequest
from service.integrations.lti.models import Context, Platform
from service.integrations.lti.schemas import origin_of
from service.people.accounts.models import User
from service.people.courses.access import require
from service.people.courses.models import Member
from service.people.courses.schemas import CourseIn, time_zones
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import LANGUAGE_COOKIE, _
from service.platform.web.context import db, sign_in
from service.platform.web.forms import Form
from service.platform.web.navigation import menu_entries
from service.platform.web.safety import content_security_policy
from service.sets.actions import sets_of
from service.sets.models import ProblemSet

_SET_UP_STEPS = ("create", "copy", "connect")


@dataclass
class Visit:
    """A verified launch on its way to a page."""

    platform: Platform
    launch: Launch
    ticket: str | None
    has_cookies: bool
    step: str | None
    """The button that was pressed on the page before."""

    def ask(self, form: Form, template: str, **context: object) -> ResponseReturnValue:
        ticket = self.ticket or logins.issue_ticket(db(), self.platform, self.launch)
        return form.page(f"lti/{template}.html", ticket=ticket, launch=self.launch, **context)

    def finish(self) -> None:
        if self.ticket:
            logins.spend_ticket(db(), self.ticket)


def advance(visit: Visit) -> ResponseReturnValue:
    people.require_account_enabled(db(), visit.platform, visit.launch)
    if visit.step in _SET_UP_STEPS:
        # There is no context to lock yet, and a second click must find the course that the first has made.
        db().refresh(visit.platform, with_for_update={"key_share": True})
    context = contexts.context_of(db(), visit.platform, visit.launch)
    if context is None:
        return _set_up(visit)
    actor = people.admit(db(), context, visit.launch)
    if visit.step == "build":
        # In a second window; the list of sets stays open in the first.
        return _enter(visit, actor, None)
    if visit.launch.link_request:
        return _pick_for_platform(visit, context, actor, visit.launch.link_request)
    problem_set = None
    if links.key_of(visit.launch):
        problem_set = links.linked_set(db(), context, actor, visit.launch)
        if problem_set is None:
            return _pick_for_link(visit, context, actor)
        if not (problem_set.published or actor.is_staff):
            db().commit()
            raise ConflictError(_("Your instructor has not published this problem set yet."))
    if not (visit.has_cookies or visit.step == "window"):
        return visit.ask(Form(), "new_window")
    visit.finish()
    return _enter(visit, actor, problem_set)


def _not_ready() -> ConflictError:
    return ConflictError(_("This link is not ready. Your instructor must open it once to set it up."))


def _set_up(visit: Visit) -> ResponseReturnValue:
    platform, launch = visit.platform, visit.launch
    if not launch.builds_courses:
        raise _not_ready() if launch.role else people.not_let_in()
    original = contexts.original_of(db(), platform, launch)
    form = Form({"title": launch.context_title, "copy_of": original and original.course_id})
    form.posted = visit.step in _SET_UP_STEPS
    if form.posted:
        with form.catching():
            code = request.form.get("code", "")
            if visit.step == "create" and code:
                raise InvalidError(_("Choose below what to do with this code, or clear it."), "code")
            if visit.step == "connect":
                contexts.connect_course(db(), platform, launch, code)
            elif visit.step == "copy":
                contexts.start_course(db(), platform, launch, form.read(CourseIn), contexts.use_code(db(), code))
            else:
                source = contexts.find_taught(db(), platform, launch, request.form.get("copy_of", ""))
                contexts.start_course(db(), platform, launch, form.read(CourseIn), source)
            db().commit()
        if not form.errors:
            return advance(visit)
    return visit.ask(form, "set_up", taught=contexts.taught_courses(db(), platform, launch), time_zones=time_zones())


def _chosen(actor: Member) -> list[ProblemSet]:
    chosen = [each for each in sets_of(db(), actor) if str(each.id) in request.form.getlist("set")]
    if not chosen:
        raise InvalidError(_("Choose a problem set."))
    return chosen


def _pick_for_platform(visit: Visit, context: Context, actor: Member, asked: LinkRequest) -> ResponseReturnValue:
    if not visit.launch.builds_courses:
        require(actor, "assistant")
    form = Form()
    if visit.step in ("pick", "cancel"):
        with form.catching():
            chosen = _chosen(actor) if visit.step == "pick" else []
            token = links.answer_link_request(db(), context, asked, chosen)
            visit.finish()
            response = make_response(render_template("lti/return.html", url=asked.deep_link_return_url, token=token))
            targets = " ".join([origin_of(asked.deep_link_return_url), *visit.platform.origins])
            response.headers["Content-Security-Policy"] = content_security_policy(form_action=targets)
            return response
    return visit.ask(form, "pick", actor=actor, sets=sets_of(db(), actor))


def _pick_for_link(visit: Visit, context: Context, actor: Member) -> ResponseReturnValue:
    if actor.role != "instructor":
        raise _not_ready()
    form = Form()
    if visit.step == "pick":
        with form.catching():
            links.point_link_at(db(), context, visit.launch, _chosen(actor)[0])
        if not form.errors:
            return advance(visit)
    return visit.ask(form, "pick", actor=actor, sets=sets_of(db(), actor))


def _enter(visit: Visit, actor: Member, problem_set: ProblemSet | None) -> ResponseReturnValue:
    sign_in(db().get_one(User, actor.user_id))
    if problem_set:
        path = url_for(menu_entries("set", actor.role)[0].endpoint, set_id=problem_set.id)
    else:
        path = url_for("attempts.course", course_id=actor.course_id)
    response = redirect(frames.in_frame_mount(path), 303)
    if (visit.launch.locale or "").startswith("zh") and LANGUAGE_COOKIE not in request.cookies:
        response.set_cookie(LANGUAGE_COOKIE, "zh")
    return response
