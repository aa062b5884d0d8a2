"""Calls to a platform, the access tokens that its services need, and what a failure means."""

import re
import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import TypeVar
from urllib.parse import urlencode, urljoin

import orjson
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, select

from service.integrations.lti import keys
from service.integrations.lti.messages import TokenGrant
from service.integrations.lti.models import AccessToken, Platform
from service.platform import outbound
from service.platform.db import Json
from service.platform.jobs.queue import back_off
from service.platform.outbound import CallFailedError, Reply
from service.platform.site import Db

T = TypeVar("T")

SCORE = "application/vnd.ims.lis.v1.score+json"
COLUMN = "application/vnd.ims.lis.v2.lineitem+json"
COLUMNS = "application/vnd.ims.lis.v2.lineitemcontainer+json"
ROSTER = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"

_TIMEOUT_SECONDS = 10
_USUAL_PAUSE = timedelta(seconds=10)
_LONGEST_WAIT = timedelta(hours=1)
_PAUSE_WITHOUT_TOKEN = timedelta(seconds=30)
_LONGEST_TOKEN_SECONDS = 3600
_NEXT = re.compile(r"""<([^<>]*)>[^<>]*?;\s*rel\s*=\s*"?(?:[^"<>]*\s)?next\b""", re.IGNORECASE)
# A timestamp that is not new enough gets 409 from Moodle, and 400 with these words from Canvas and Open edX.
_STALE_TIMESTAMP = re.compile("before last updated timestamp|to a later point in time|for the provided timestamp")


class PlatformError(Exception):
    """The message is the platform's own word or the network's, for the person who can mend it."""

    def __init__(self, message: str, *, status: int | None = None, pause: timedelta | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.pause = pause
        """How long every call to this platform should wait."""

    @property
    def is_final(self) -> bool:
        """Whether the same call would only be refused again."""
        if self.status is None or self.pause or self.status >= 500:
            return False
        return self.status not in (401, 408, 409) and not _STALE_TIMESTAMP.search(str(self))

    def wait_after(self, tries: int) -> timedelta:
        """How long to wait before making the same call again."""
        return self.pause or min(back_off(tries), _LONGEST_WAIT)


def _refusal(reply: Reply) -> PlatformError:
    words = re.sub(r"<[^<>]*>|\0", " ", reply.body[:4000].decode(errors="replace"))
    throttled = reply.status == 429 or (reply.status == 403 and "rate limit exceeded" in words.lower())
    pause = reply.retry_after or (_USUAL_PAUSE if throttled else None)
    message = " ".join([f"HTTP {reply.status}", *words.split()])[:300]
    return PlatformError(message, status=reply.status, pause=pause and min(pause, _LONGEST_WAIT))


def call(db: Db, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None) -> Reply:
    """Commits first, so that no lock is held while the platform takes its time."""
    db.commit()
    try:
        reply = outbound.call(db.site.settings, method, url, headers=headers, body=body, timeout=_TIMEOUT_SECONDS)
    except CallFailedError as error:
        raise PlatformError(str(error)) from error
    if not reply.ok:
        raise _refusal(reply)
    return reply


def read(reply: Reply, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(reply.body)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        raise PlatformError(f"unreadable reply: {'.'.join(map(str, first['loc']))} {first['msg']}") from None


def _request_token(db: Db, platform: Platform, scope: str) -> TokenGrant:
    client, audience = platform.client_id, platform.token_audience or platform.token_url
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": keys.sign(db, {"iss": client, "sub": client, "aud": audience, "jti": secrets.token_hex()}),
        "scope": scope,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    try:
        return read(call(db, "POST", platform.token_url, headers, urlencode(form).encode()), TokenGrant)
    except PlatformError as error:
        # Never final: once the registration is mended, everything that waited goes out by itself.
        raise PlatformError(f"no access token: {error}", pause=error.pause or _PAUSE_WITHOUT_TOKEN) from error


def _token(db: Db, platform: Platform, scope: str) -> str:
    which, now = {"platform_id": platform.id, "scope": scope}, db.site.clock()
    if token := db.scalar(select(AccessToken.token).filter_by(**which).where(AccessToken.expires_at > now)):
        return token
    grant = _request_token(db, platform, scope)
    lifetime = timedelta(seconds=0.9 * min(max(grant.expires_in, 0), _LONGEST_TOKEN_SECONDS))
    fresh = {"token": grant.access_token, "expires_at": now + lifetime}
    insert = db.upsert(AccessToken).values(**which, **fresh)
    db.execute(insert.on_conflict_do_update(index_elements=list(which), set_=fresh))
    return grant.access_token


def ask(db: Db, platform: Platform, scope: str, method: str, url: str, media: str, body: Json | None = None) -> Reply:
    headers = {"Authorization": f"Bearer {_token(db, platform, scope)}"}
    if body is not None:
        headers["Content-Type"] = media
    if media != SCORE:
        headers["Accept"] = media
    try:
        return call(db, method, url, headers, None if body is None else orjson.dumps(body))
    except PlatformError as error:
        if error.status == 401:
            db.execute(delete(AccessToken).filter_by(platform_id=platform.id, scope=scope))
            db.commit()
        raise


def next_page(url: str, reply: Reply) -> str | None:
    """Exactly as the platform wrote it: Canvas's bookmarks depend on their letter case."""
    found = _NEXT.search(", ".join(reply.headers.get_all("Link", ())))
    if found is None:
        return None
    return found[1] if "://" in found[1] else urljoin(url, found[1])


def with_query(url: str, **values: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(values)}"
