"""The addresses that a platform sends browsers to. Signatures and tickets guard them, not a session or a CSRF token."""

from typing import cast

from apiflask import APIBlueprint
from flask import Flask, after_this_request, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from service.integrations.lti import frames, keys, logins, platforms
from service.integrations.lti.arrival import Visit, advance
from service.integrations.lti.calls import with_query
from service.integrations.lti.models import Platform
from service.integrations.lti.schemas import origin_of
from service.people.accounts.tokens import digest
from service.platform.errors import InvalidError, RefusalError
from service.platform.i18n import _
from service.platform.schemas import validate
from service.platform.web.context import db

blueprint = APIBlueprint("lti_launch", __name__, url_prefix=frames.ROOT, enable_openapi=False)
blueprint.record_once(lambda state: frames.install(cast(Flask, state.app)))
blueprint.register_error_handler(RefusalError, frames.notice)

_PROBE = "probe"


def _serve(platform: Platform) -> None:
    frames.allow_framing(platform.origins)
    platforms.require_enabled(platform)


def _proof_name(state: str) -> str:
    """One for each login, so that two tabs can launch at once."""
    return f"proof-{digest(state)[:16]}"


def _storage(platform: Platform, frame: str, state: str) -> dict[str, str]:
    """What storage.js needs. A platform's storage is on its authorization origin, or on its own page."""
    trusted = [origin_of(platform.authorization_url), *platform.origins]
    return {"data-frame": frame, "data-origins": " ".join(trusted), "data-key": _proof_name(state)}


@blueprint.get("/keys")
def key_set() -> ResponseReturnValue:
    return keys.public_keys(db())


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    asked = validate(logins.LoginRequest, {name: text for name, text in request.values.items() if text})
    platform = logins.platform_for(db(), asked)
    _serve(platform)
    again = with_query(url_for(".login"), **asked.model_dump(exclude_none=True))
    if _PROBE in request.cookies:
        begun = logins.begin(db(), platform, asked)
        response = redirect(begun.url)
        response.set_cookie(_proof_name(begun.state), begun.proof, max_age=logins.LOGIN_LIFETIME, httponly=True)
        return response
    if _PROBE not in request.args:
        # Moodle signs a launch only once, so learn first whether this window keeps cookies.
        response = redirect(f"{again}&{_PROBE}=1", 303)
        response.set_cookie(_PROBE, "1", httponly=True)
        return response
    storage = None
    if frame := asked.lti_storage_target:
        begun = logins.begin(db(), platform, asked, frame)
        storage = {**_storage(platform, frame, begun.state), "data-value": begun.proof, "data-next": begun.url}
    return render_template("lti/no_cookies.html", again=again, storage=storage)


@blueprint.post("/launch")
def launch() -> ResponseReturnValue:
    state = request.form.get("state", "")
    begun = logins.take_login(db(), state)
    platform = db().get_one(Platform, begun.platform_id)
    _serve(platform)
    if begun.storage_frame is None and digest(request.cookies.get(_proof_name(state), "")) != begun.proof_digest:
        raise logins.other_browser()
    verified = logins.verify(db(), platform, begun, request.form)
    if begun.storage_frame:
        ticket = logins.issue_ticket(db(), platform, verified, unproven=begun)
        return render_template("lti/prove.html", ticket=ticket, storage=_storage(platform, begun.storage_frame, state))

    @after_this_request
    def forget_proof(response: Response) -> Response:
        response.delete_cookie(_proof_name(state))
        return response

    return advance(Visit(platform, verified, ticket=None, has_cookies=True, step=None))


@blueprint.post("/continue")
def resume() -> ResponseReturnValue:
    # Anyone can get a ticket of their own. This keeps them from making another person's browser post it.
    ours = origin_of(platforms.addresses().launch_url)
    if request.headers.get("Origin", ours) != ours:
        raise logins.other_browser()
    secret = request.form.get("ticket", "")
    ticket = logins.find_ticket(db(), secret, request.form.get("proof", ""))
    _serve(ticket.platform)
    return advance(
        Visit(ticket.platform, logins.launch_of(ticket), secret, ticket.has_cookies, request.form.get("step"))
    )


@blueprint.get("/register/<secret>")
def register(secret: str) -> ResponseReturnValue:
    invitation = platforms.find_invitation(db(), secret)
    frames.allow_framing(invitation.origins)
    if "openid_configuration" not in request.args:
        raise InvalidError(_("Paste this link into your LMS, where it asks for a tool's registration URL."))
    asked = validate(platforms.RegistrationRequest, request.args.to_dict())
    return render_template("lti/registered.html", platform=platforms.register(db(), invitation, asked))
