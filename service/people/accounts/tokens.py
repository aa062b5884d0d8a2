"""Random secrets that stand for a person. Only their digests are stored."""

import hashlib
import secrets
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, or_, select

from service.people.accounts.models import Token, TokenUse, User
from service.people.accounts.schemas import TokenIn
from service.platform.errors import ConflictError, NotFoundError
from service.platform.i18n import _
from service.platform.site import Db

BROWSER_LIFETIME = timedelta(days=30)
MAX_API_TOKENS = 20

_UNEXPIRED = or_(Token.expires_at.is_(None), Token.expires_at > bindparam("now"))
_HOLDS = (Token.digest == bindparam("digest"), Token.use == bindparam("use"), _UNEXPIRED, ~User.disabled)
_HOLDER = select(User).join(Token).where(*_HOLDS)
HOLDER_ID = select(User.id).join(Token).where(*_HOLDS).scalar_subquery()
"""`token_holder` for use in another statement."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def as_offered(secret: str, use: TokenUse, now: datetime) -> dict[str, object]:
    """The parameters of `HOLDER_ID`."""
    return {"digest": digest(secret), "use": use, "now": now}


def issue_token(db: Db, user: User, use: TokenUse, label: str = "", lifetime: timedelta | None = None) -> str:
    secret = "gw_" + secrets.token_urlsafe(32)
    lifetime = lifetime or (BROWSER_LIFETIME if use == "browser" else None)
    expires_at = db.now + lifetime if lifetime else None
    db.add(Token(user=user, digest=digest(secret), use=use, label=label, created_at=db.now, expires_at=expires_at))
    return secret


def token_holder(db: Db, secret: str, use: TokenUse) -> User | None:
    return db.scalar(_HOLDER, as_offered(secret, use, db.now))


def revoke_token(db: Db, secret: str) -> None:
    db.execute(delete(Token).where(Token.digest == digest(secret)))


def revoke_all_tokens(db: Db, user: User) -> None:
    """Every browser and every API token."""
    db.execute(delete(Token).filter_by(user_id=user.id))


def api_tokens(db: Db, user: User) -> list[Token]:
    query = select(Token).filter_by(user_id=user.id, use="api").where(_UNEXPIRED).order_by(Token.id)
    return list(db.scalars(query, {"now": db.now}))


def create_api_token(db: Db, user: User, details: TokenIn) -> str:
    if len(api_tokens(db, user)) >= MAX_API_TOKENS:
        raise ConflictError(_("An account holds at most %(most)s API tokens. Revoke one first.", most=MAX_API_TOKENS))
    return issue_token(db, user, "api", details.label, timedelta(days=details.days) if details.days else None)


def revoke_api_token(db: Db, user: User, token_id: int) -> None:
    if not db.scalar(delete(Token).filter_by(id=token_id, user_id=user.id, use="api").returning(Token.id)):
        raise NotFoundError(_("You have no such token."))
