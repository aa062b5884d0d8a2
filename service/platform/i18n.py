"""The service's words in the reader's language. Each feature's catalogue is read as it is, with no build step."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from io import BytesIO

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import g, has_request_context, request
from markupsafe import Markup
from werkzeug.datastructures import LanguageAccept
from werkzeug.http import parse_accept_header

from problems import Language
from service.platform.features import ROOT

LANGUAGE_COOKIE = "language"
LANGUAGE_NAMES: Mapping[Language, str] = {"en": "English", "zh": "中文"}


def language() -> Language:
    """The language asked for in the address, else the one chosen earlier, else the browser's."""
    if not has_request_context():
        return "en"
    chosen: Language = g.get("language") or g.setdefault("language", _asked_language())
    return chosen


def _asked_language() -> Language:
    chosen = request.args.get("language", ""), request.cookies.get(LANGUAGE_COOKIE, "")
    return _first_known(chosen, request.headers.get("Accept-Language"))


@lru_cache(maxsize=32)
def _first_known(chosen: tuple[str, str], header: str | None) -> Language:
    # Werkzeug's `best_match` would prefer a second choice of `en` to a first of `zh-CN`.
    accepted = (tag for tag, quality in parse_accept_header(header, LanguageAccept) if quality)
    asked = (re.split("[-_]", tag.lower())[0] for tag in (*chosen, *accepted))
    return next((known for each in asked for known in LANGUAGE_NAMES if known == each), "en")


@cache
def catalogue(language: Language) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    merged = Translations()
    for path in sorted(ROOT.rglob(f"{language}.po")):
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(path.read_bytes())))
        merged.merge(Translations(BytesIO(compiled.getvalue())))
    return merged


def _(message: str, **values: object) -> str:
    """Translate `message` and fill its `%(name)s` fields."""
    translated = catalogue(language()).gettext(message)
    return translated % values if values else translated


@lru_cache(maxsize=4096)
def _as_html(message: str, language: Language) -> Markup:
    return Markup(catalogue(language).gettext(message))  # noqa: S704


def in_html(message: str, **values: object) -> Markup:
    """The templates' `_`. The catalogue is ours; the values are escaped."""
    translated = _as_html(message, language())
    return translated % values if values else translated


def N_(message: str) -> str:  # noqa: N802 - gettext's name for it
    """Mark a message for the catalogue; `_` translates it where it is shown."""
    return message
