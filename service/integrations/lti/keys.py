"""The site's RSA keys. Three are published: the last one that signed, the one that signs, and the next.

A platform that caches the key set therefore already holds the new key when a rotation comes.
"""

from datetime import timedelta

from sqlalchemy import delete, select

from service.integrations.lti.models import ToolKey
from service.platform.db import Json
from service.platform.site import Db

_NEWEST_FIRST = select(ToolKey.number, ToolKey.private_pem).order_by(ToolKey.number.desc())
# Moodle allows no skew at all.
_BACKDATING = timedelta(seconds=30)
_LIFETIME = timedelta(minutes=5)


def _add(db: Db, number: int) -> None:
    from service.integrations.lti import signatures

    pem = signatures.new_private_key()
    db.execute(db.upsert(ToolKey).values(number=number, private_pem=pem, created_at=db.now).on_conflict_do_nothing())


def _stored(db: Db) -> dict[int, str]:
    """Made on first use, so that a site without an LMS never waits for them."""
    if stored := dict(db.execute(_NEWEST_FIRST).all()):
        return stored
    _add(db, 1)
    _add(db, 2)
    db.commit()
    return _stored(db)


def _signing_pem(db: Db) -> str:
    stored = _stored(db)
    return stored[max(stored) - 1]


def signing_key_id(db: Db) -> str:
    from service.integrations.lti import signatures

    return signatures.load(_signing_pem(db)).thumbprint()


def public_keys(db: Db) -> Json:
    from service.integrations.lti import signatures

    return {"keys": [signatures.load(pem).as_dict(private=False) for pem in _stored(db).values()]}


def rotate(db: Db) -> None:
    newest = max(_stored(db)) + 1
    _add(db, newest)
    db.execute(delete(ToolKey).where(ToolKey.number <= newest - 3))


def sign(db: Db, claims: Json) -> str:
    from service.integrations.lti import signatures

    pem, now = _signing_pem(db), db.site.clock()
    times = {"iat": int((now - _BACKDATING).timestamp()), "exp": int((now + _LIFETIME).timestamp())}
    return signatures.signed(claims | times, pem)
