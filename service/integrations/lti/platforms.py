"""An administrator's work: registering platforms, by hand or by a one-time link, and rotating the site's key."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from urllib.parse import urlsplit

import orjson
from sqlalchemy import delete, func, select

from service.integrations.lti import keys
from service.integrations.lti.calls import PlatformError, call, read
from service.integrations.lti.messages import (
    COLUMN_SCOPE,
    ROSTER_SCOPE,
    SCORE_SCOPE,
    TOOL_CONFIGURATION,
    Configuration,
    Message,
    Registered,
)
from service.integrations.lti.models import AccessToken, Context, Identity, Invitation, Platform
from service.integrations.lti.schemas import Addresses, InvitationIn, PlatformIn, SecureUrl, ToolOut, origin_of
from service.people.accounts.actions import require_administrator
from service.people.accounts.links import spent_link
from service.people.accounts.models import Token, User
from service.people.accounts.tokens import digest
from service.people.courses.access import or_not_found
from service.platform.db import Json
from service.platform.errors import ConflictError, ForbiddenError, InvalidError
from service.platform.i18n import _
from service.platform.schemas import assign, validate
from service.platform.site import Db
from service.platform.web.templating import absolute_url

_INVITATION_LIFETIME = timedelta(days=7)
# Blackboard's developer portal registers tools for an issuer on another host.
_SPEAKS_FOR = dict.fromkeys(
    ("https://developer.blackboard.com", "https://developer.anthology.com"), "https://blackboard.com"
)
_PLACEMENTS = {"LtiDeepLinkingRequest": ["ContentArea"]}
_CANVAS_PLACEMENTS = {
    "LtiResourceLinkRequest": ["course_navigation"],
    "LtiDeepLinkingRequest": ["assignment_selection", "link_selection"],
}


class RegistrationRequest(Message):
    openid_configuration: SecureUrl
    registration_token: str | None = None


def addresses() -> Addresses:
    """Those that a platform is given."""
    return Addresses(
        login_url=absolute_url("lti_launch.login"),
        launch_url=absolute_url("lti_launch.launch"),
        keys_url=absolute_url("lti_launch.key_set"),
    )


def require_enabled(platform: Platform) -> None:
    if not platform.enabled:
        raise ForbiddenError(_("Gatework's administrator has switched this LMS off."))


def describe_tool(db: Db, user: User) -> ToolOut:
    require_administrator(user)
    return ToolOut(**dict(addresses()), key_id=keys.signing_key_id(db))


def rotate_key(db: Db, user: User) -> None:
    require_administrator(user)
    keys.rotate(db)


def all_platforms(db: Db, user: User) -> Sequence[Platform]:
    require_administrator(user)
    return db.scalars(select(Platform).order_by(Platform.id)).all()


def find_platform(db: Db, user: User, platform_id: int) -> Platform:
    require_administrator(user)
    return or_not_found(db.get(Platform, platform_id))


def _store(db: Db, platform: Platform, details: PlatformIn) -> Platform:
    same = db.scalar(select(Platform).filter_by(issuer=details.issuer, client_id=details.client_id))
    if same not in (None, platform):
        raise ConflictError(_("This issuer and client ID are registered already."), "client_id")
    assign(platform, details)
    platform.keys = platform.keys_fetched_at = None
    db.add(platform)
    db.flush()
    db.execute(delete(AccessToken).filter_by(platform_id=platform.id))
    if not platform.enabled:
        db.execute(delete(Token).where(Token.user_id.in_(select(Identity.user_id).filter_by(platform_id=platform.id))))
    return platform


def add_platform(db: Db, user: User, details: PlatformIn) -> Platform:
    require_administrator(user)
    return _store(db, Platform(), details)


def update_platform(db: Db, user: User, platform_id: int, details: PlatformIn) -> Platform:
    return _store(db, find_platform(db, user, platform_id), details)


def remove_platform(db: Db, user: User, platform_id: int) -> None:
    platform = find_platform(db, user, platform_id)
    if db.scalar(select(func.count()).select_from(Context).filter_by(platform_id=platform.id)):
        raise ConflictError(_("Courses are connected to this LMS, and their people sign in through it. Switch it off."))
    db.delete(platform)


def invite(db: Db, user: User, details: InvitationIn) -> str:
    """A one-time link for dynamic registration."""
    require_administrator(user)
    secret, expires_at = secrets.token_urlsafe(24), db.now + _INVITATION_LIFETIME
    db.add(Invitation(digest=digest(secret), issuer_id=user.id, expires_at=expires_at, **details.model_dump()))
    return absolute_url("lti_launch.register", secret=secret)


def find_invitation(db: Db, secret: str) -> Invitation:
    invitation = db.get(Invitation, digest(secret))
    if invitation is None or invitation.expires_at <= db.now:
        raise spent_link()
    issuer = db.get(User, invitation.issuer_id) if invitation.issuer_id else None
    if issuer and (issuer.disabled or issuer.rank != "administrator"):
        raise spent_link()
    return invitation


def _client_description(offer: Configuration) -> Json:
    ours, offered = addresses(), offer.scopes_supported
    target = {"target_link_uri": ours.launch_url}
    scopes = [scope for scope in (SCORE_SCOPE, COLUMN_SCOPE, ROSTER_SCOPE) if offered is None or scope in offered]
    placed = _CANVAS_PLACEMENTS if offer.product == "canvas" else _PLACEMENTS
    return {
        "application_type": "web",
        "client_name": "Gatework",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "initiate_login_uri": ours.login_url,
        "redirect_uris": [ours.launch_url],
        "jwks_uri": ours.keys_url,
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scopes),
        TOOL_CONFIGURATION: {
            **target,
            "description": "LSTM and GRU problem sets, marked step by step",
            "domain": urlsplit(ours.launch_url).netloc,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [
                {"type": kind, "label": "Gatework", "placements": places, **target} for kind, places in placed.items()
            ],
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    }


def register(db: Db, invitation: Invitation, request: RegistrationRequest) -> Platform:
    """Dynamic registration. The link is used up only if it succeeds."""
    headers = {"Accept": "application/json"}
    if request.registration_token:
        # Canvas wants it on the configuration too.
        headers["Authorization"] = f"Bearer {request.registration_token}"
    try:
        offer = read(call(db, "GET", request.openid_configuration, headers), Configuration)
        source = origin_of(request.openid_configuration)
        if origin_of(offer.issuer) != _SPEAKS_FOR.get(source, source):
            raise InvalidError(
                _("The LMS's configuration does not come from the issuer that it names. Register the LMS by hand.")
            )
        body = orjson.dumps(_client_description(offer))
        headers["Content-Type"] = "application/json"
        client = read(call(db, "POST", offer.registration_endpoint, headers, body), Registered)
    except PlatformError as error:
        raise InvalidError(_("The LMS did not accept the registration: %(cause)s", cause=error)) from None
    if not db.scalar(delete(Invitation).filter_by(digest=invitation.digest).returning(Invitation.digest)):
        raise spent_link()
    details = {
        "name": invitation.name,
        "origins": invitation.origins,
        "issuer": offer.issuer,
        "client_id": client.client_id,
        "deployments": [client.deployment_id] if client.deployment_id else [],
        "authorization_url": offer.authorization_endpoint,
        "token_url": offer.token_endpoint,
        "token_audience": offer.authorization_server,
        "keys_url": offer.jwks_uri,
    }
    return _store(db, Platform(), validate(PlatformIn, details))
