"""RSA keys and signed tokens. It is imported where it is used, so a site with no LMS never loads the library."""

from contextlib import suppress
from functools import lru_cache

from joserfc import jws, jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from service.platform.db import Json

_SIGNATURES = jws.JWSRegistry(algorithms=["RS256", "RS384", "RS512"], strict_check_header=False)


def new_private_key() -> str:
    """As PEM."""
    return RSAKey.generate_key(2048).as_pem(private=True).decode()


@lru_cache(maxsize=8)
def load(pem: str) -> RSAKey:
    key = RSAKey.import_key(pem, {"use": "sig", "alg": "RS256"})
    key.ensure_kid()
    return key


def signed(claims: Json, pem: str) -> str:
    key = load(pem)
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)


def verified_payload(token: str, key_set: Json | None) -> bytes | None:
    """A key need not name its algorithm, and one that cannot be read spoils no other."""
    for entry in (key_set or {}).get("keys", ()):
        with suppress(JoseError, ValueError, TypeError, KeyError):
            parts = jws.extract_compact(token.encode(), registry=_SIGNATURES)
            if entry["kty"] == "RSA" and parts.headers().get("kid") in (None, entry.get("kid")):
                key = RSAKey.import_key({name: entry[name] for name in ("kty", "n", "e")})
                if jws.validate_compact(parts, key, registry=_SIGNATURES):
                    return parts.payload
    return None
