from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue

from service.integrations.lti import platforms
from service.integrations.lti.schemas import InvitationIn, PlatformIn, PlatformOut
from service.people.accounts.actions import require_administrator
from service.platform.i18n import N_, _
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import add_entry

blueprint = page_blueprint("lti_admin")
add_entry("site", 60, "lti_admin.overview", N_("LMS"), ("administrator",))


@blueprint.route("/platforms", methods=["GET", "POST"])
def overview() -> ResponseReturnValue:
    tool = platforms.describe_tool(db(), user())
    form, link = Form(), None
    if form.posted:
        with form.catching():
            link = platforms.invite(db(), user(), form.read(InvitationIn))
    return form.page("lti/platforms.html", platforms=platforms.all_platforms(db(), user()), tool=tool, link=link)


@blueprint.route("/platforms/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    require_administrator(user())
    form = Form({"enabled": True})
    if form.posted:
        with form.catching():
            platforms.add_platform(db(), user(), form.read(PlatformIn))
            return _done(_("Saved."))
    return form.page("lti/platform.html", platform=None)


@blueprint.route("/platforms/<id:platform_id>", methods=["GET", "POST"])
def edit(platform_id: int) -> ResponseReturnValue:
    platform = PlatformOut.model_validate(platforms.find_platform(db(), user(), platform_id))
    form = Form({name: " ".join(value) if isinstance(value, list) else value for name, value in platform})
    if form.posted:
        with form.catching():
            platforms.update_platform(db(), user(), platform_id, form.read(PlatformIn))
            return _done(_("Saved."))
    return form.page("lti/platform.html", platform=platform)


@blueprint.post("/platforms/<id:platform_id>/remove")
def remove(platform_id: int) -> ResponseReturnValue:
    platforms.remove_platform(db(), user(), platform_id)
    return _done(_("The registration was removed."))


@blueprint.post("/platforms/rotate-key")
def rotate_key() -> ResponseReturnValue:
    platforms.rotate_key(db(), user())
    return _done(_("A new key signs from now on."))


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".overview"))
