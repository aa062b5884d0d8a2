"""Where templates are found, and the filters that they share."""

from collections.abc import Iterable, MutableMapping
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any, Protocol
from urllib.parse import urljoin
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_datetime
from flask import Flask, request, url_for
from flask.templating import Environment
from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from problems import Language, Text, markdown
from service.platform.features import ROOT
from service.platform.i18n import LANGUAGE_NAMES, in_html, language
from service.platform.rounding import round_half_up
from service.platform.web import static_files
from service.platform.web.compression import compress
from service.platform.web.context import site
from service.platform.web.forms import fingerprints
from service.platform.web.navigation import current_entry, menu_entries, menu_groups

INNER_MOUNT = "gatework.inner_mount"
"""A WSGI key: the end of SCRIPT_NAME that only this session sees, as inside an LMS's frame."""
THEME_COOKIE = "theme"


class _InAZone(Protocol):
    @property
    def zone(self) -> ZoneInfo: ...


def local(text: Text) -> str:
    return text.render(language())


def when(moment: datetime, course: _InAZone) -> str:
    return _minute(moment.astimezone(course.zone).replace(second=0, microsecond=0, tzinfo=None), language())


@lru_cache(maxsize=1024)
def _minute(on_the_clock: datetime, reader: Language) -> str:
    """A class's pages show the same few deadlines."""
    pattern = {"en": "EEE d MMM y, HH:mm", "zh": "y年M月d日 EEE HH:mm"}[reader]
    return format_datetime(on_the_clock, pattern, locale=reader)


def day(which: date) -> str:
    return format_date(which, "full", locale=language())


@lru_cache(maxsize=4096)
def points(amount: float) -> str:
    """A table of scores has thousands, and few that differ."""
    return f"{round_half_up(amount):.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{points(round_half_up(share * 100, 1))}%"


def highlight(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    """A user's text with the given slices, which may overlap, marked."""
    inside = {index for start, end in spans for index in range(start, end)}
    runs = groupby(enumerate(text), lambda each: each[0] in inside)
    return Markup().join(
        (Markup("<mark>{}</mark>") if marked else Markup("{}")).format("".join(character for _index, character in run))
        for marked, run in runs
    )


def absolute_url(endpoint: str, **values: Any) -> str:
    """For links that leave the service. The configured address wins over the Host header, which a client chooses."""
    path = url_for(endpoint, **values).replace(request.environ.get(INNER_MOUNT, ""), "", 1)
    return urljoin(str(site().settings.public_url or request.host_url), path)


def theme() -> str | None:
    """The reader's choice of "light" or "dark", or None to follow their device. An LMS's page around ours is light."""
    return request.cookies.get(THEME_COOKIE, "light" if INNER_MOUNT in request.environ else None)


class Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's own is a ChainMap, which it copies slowly for each template of a page. Ours are fixed at start."""
        return {**self.globals, **(d or {})}


def install(app: Flask) -> None:
    static_files.install(app)
    app.after_request(compress)
    features = {folder.parent.name: FileSystemLoader(folder) for folder in ROOT.rglob("templates")}
    app.jinja_env.loader = ChoiceLoader([features.pop("platform"), PrefixLoader(features)])
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        local=local, when=when, day=day, points=points, percent=percent, markdown=markdown, highlight=highlight
    )
    app.jinja_env.globals.update(
        _=in_html,
        language=language,
        theme=theme,
        language_names=LANGUAGE_NAMES,
        menu_entries=menu_entries,
        menu_groups=menu_groups,
        current_entry=current_entry,
        absolute_url=absolute_url,
        fingerprints=fingerprints,
    )
