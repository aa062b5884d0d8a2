"""The OpenID Connect handshake: asking a platform for a launch, and checking the one that comes back."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

import orjson
from pydantic import Field
from sqlalchemy import delete, select, update

from service.integrations.lti.calls import PlatformError, call, read, with_query
from service.integrations.lti.messages import CLAIM, LINKING, Launch, Message
from service.integrations.lti.models import Login, Platform, Ticket
from service.integrations.lti.platforms import addresses
from service.integrations.lti.schemas import Opaque
from service.people.accounts.limits import Limit
from service.people.accounts.tokens import digest
from service.platform.db import Json
from service.platform.errors import ForbiddenError, InvalidError, NotFoundError, TooManyError, UnauthenticatedError
from service.platform.i18n import _
from service.platform.schemas import validate
from service.platform.site import Db

LOGIN_LIFETIME = timedelta(minutes=10)
TICKET_LIFETIME = timedelta(hours=1)
_SECOND_CLICK = timedelta(seconds=10)
_SKEW_SECONDS = 120
_KEYS_LIFETIME = timedelta(hours=1)
# Anyone can post a token that names an unknown key.
_KEY_FETCHES = Limit("lti-keys", 30, timedelta(minutes=1))


class LoginRequest(Message):
    iss: Opaque
    login_hint: str = Field(max_length=2000)
    client_id: Opaque | None = None
    lti_deployment_id: Opaque | None = None
    lti_message_hint: str | None = Field(None, max_length=4000)
    lti_storage_target: Opaque | None = None


class _KeySet(Message):
    keys: list[Json]


class _Envelope(Message):
    iss: str
    aud: str | list[str]
    azp: str | None = None
    exp: float
    iat: float
    nbf: float = 0
    nonce: str


class Begun(NamedTuple):
    state: str
    proof: str
    url: str


def stale() -> UnauthenticatedError:
    return UnauthenticatedError(_("This launch has been used or has expired. Open the link in your LMS again."))


def other_browser() -> UnauthenticatedError:
    return UnauthenticatedError(_("This launch did not begin in this browser. Open the link in your LMS again."))


def platform_for(db: Db, request: LoginRequest) -> Platform:
    named = {"client_id": request.client_id} if request.client_id else {}
    found = db.scalars(select(Platform).filter_by(issuer=request.iss, **named)).all()
    if len(found) > 1:
        found = [each for each in found if request.lti_deployment_id in each.deployments]
    if len(found) != 1:
        raise NotFoundError(
            _(
                "No registration matches the issuer %(issuer)s and the client ID %(client)s.",
                issuer=request.iss,
                client=request.client_id or "–",
            )
        )
    return found[0]


def begin(db: Db, platform: Platform, request: LoginRequest, storage_frame: str | None = None) -> Begun:
    state, nonce, proof = (secrets.token_urlsafe(24) for _each in range(3))
    digests = {"state_digest": digest(state), "proof_digest": digest(proof)}
    expires_at = db.now + LOGIN_LIFETIME
    db.add(Login(platform=platform, nonce=nonce, storage_frame=storage_frame, expires_at=expires_at, **digests))
    url = with_query(
        platform.authorization_url,
        scope="openid",
        response_type="id_token",
        response_mode="form_post",
        prompt="none",
        client_id=platform.client_id,
        redirect_uri=addresses().launch_url,
        state=state,
        nonce=nonce,
        **request.model_dump(include={"login_hint", "lti_message_hint"}, exclude_none=True),
    )
    return Begun(state, proof, url)


def take_login(db: Db, state: str) -> Login:
    """Of two launches with one state only one gets the row, and it is gone even if that launch then fails."""
    unused = delete(Login).where(Login.state_digest == digest(state), Login.expires_at > db.now)
    row = db.execute(unused.returning(*Login.__table__.columns)).mappings().first()
    db.commit()
    if row is None:
        raise stale()
    return Login(**row)


def _verified_claims(db: Db, platform: Platform, token: str) -> Json:
    from service.integrations.lti.signatures import verified_payload

    payload = verified_payload(token, platform.keys)
    if not (payload and platform.keys_fetched_at and db.now < platform.keys_fetched_at + _KEYS_LIFETIME):
        try:
            _KEY_FETCHES.spend(db, platform.id)
            fetched = read(call(db, "GET", platform.keys_url, {"Accept": "application/json"}), _KeySet)
        except (PlatformError, TooManyError) as error:
            # While the platform's keys cannot be fetched, the ones that we hold still count.
            if payload is None:
                raise UnauthenticatedError(_("The LMS's keys could not be fetched: %(cause)s", cause=error)) from None
        else:
            platform.keys, platform.keys_fetched_at = fetched.model_dump(), db.now
            db.commit()
            payload = verified_payload(token, platform.keys)
    with suppress(orjson.JSONDecodeError):
        if isinstance(claims := orjson.loads(payload or b""), dict):
            return claims
    raise UnauthenticatedError(_("The launch is not signed with a key of this LMS."))


def _check_envelope(db: Db, platform: Platform, login: Login, envelope: _Envelope) -> None:
    audiences = [envelope.aud] if isinstance(envelope.aud, str) else envelope.aud
    holds = {
        "iss": envelope.iss == platform.issuer,
        "aud": platform.client_id in audiences,
        "azp": envelope.azp == platform.client_id or (envelope.azp is None and len(audiences) == 1),
        "nonce": envelope.nonce == login.nonce,
    }
    for claim, right in holds.items():
        if not right:
            raise UnauthenticatedError(_("The launch was not made for this login."), claim)
    now = db.now.timestamp()
    if not max(envelope.iat, envelope.nbf) - _SKEW_SECONDS <= now <= envelope.exp + _SKEW_SECONDS:
        raise UnauthenticatedError(_("The launch has expired, or the LMS's clock and Gatework's disagree."))


def verify(db: Db, platform: Platform, login: Login, answer: Mapping[str, str]) -> Launch:
    if "error" in answer:
        cause = f"{answer['error']} {answer.get('error_description', '')}"[:200]
        raise UnauthenticatedError(_("The LMS refused the launch: %(cause)s", cause=cause))
    claims = _verified_claims(db, platform, answer.get("id_token", ""))
    _check_envelope(db, platform, login, validate(_Envelope, claims))
    launch = validate(Launch, claims)
    if platform.deployments and launch.deployment_id not in platform.deployments:
        raise ForbiddenError(
            _("The deployment %(id)s is not registered. Ask Gatework's administrator.", id=launch.deployment_id)
        )
    if launch.kind == "LtiResourceLinkRequest":
        launch.link_request = None
        if launch.link_id is None:
            raise InvalidError(_("This is required."), CLAIM + "resource_link")
    elif launch.link_request is None:
        raise InvalidError(_("This is required."), LINKING + "deep_linking_settings")
    if launch.context_id is None:
        raise InvalidError(_("Open Gatework from inside a course."))
    return launch


def issue_ticket(db: Db, platform: Platform, launch: Launch, *, unproven: Login | None = None) -> str:
    secret = secrets.token_urlsafe(24)
    db.add(
        Ticket(
            digest=digest(secret),
            platform=platform,
            launch=launch.model_dump(),
            proof_digest=unproven.proof_digest if unproven else None,
            has_cookies=unproven is None,
            expires_at=db.now + TICKET_LIFETIME,
        )
    )
    return secret


def find_ticket(db: Db, secret: str, proof: str) -> Ticket:
    ticket = db.get(Ticket, digest(secret))
    if ticket is None or ticket.expires_at <= db.now:
        raise stale()
    if ticket.proof_digest not in (None, digest(proof)):
        raise other_browser()
    ticket.proof_digest = None
    return ticket


def launch_of(ticket: Ticket) -> Launch:
    return Launch.model_validate(ticket.launch, by_alias=False, by_name=True)


def spend_ticket(db: Db, secret: str) -> None:
    """It lasts a moment longer, since after a double click the browser shows only the second reply."""
    end = db.now + _SECOND_CLICK
    db.execute(update(Ticket).where(Ticket.digest == digest(secret), Ticket.expires_at > end).values(expires_at=end))
