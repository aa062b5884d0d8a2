"""How `card.html` arranges a problem's parts and figures."""

import re
from collections.abc import Sequence
from html import unescape
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from problems import Status
from service.attempts.schemas import PartOut
from service.attempts.verdicts import verdict
from service.platform.i18n import in_html
from service.platform.web.blueprints import page_blueprint

blueprint = page_blueprint("cards")

_OPENING = re.compile(r'<figure data-beside="([^"]*)"')
_MOST_COLUMNS = 5
_MOST_ROWS = 8


class AnswerGroup(NamedTuple):
    heading: str | None
    parts: list[PartOut]
    figures: str


@blueprint.app_template_filter()
@pass_context
def status_name(_context: Context, status: Status, credit: float = 0) -> Markup:
    """Taking the context stops Jinja from working out `"review" | status_name` once, in its first reader's language."""
    return in_html(verdict(status, credit))


@blueprint.app_template_global()
def answer_groups(parts: Sequence[PartOut], figure: str | None) -> list[AnswerGroup]:
    """Neighbouring parts under one heading, each group with the figures that say they stand beside it."""
    html = str(figure or "")
    beside = {
        unescape(found[1]): html[found.start() : html.index("</figure>", found.end())] + "</figure>"
        for found in _OPENING.finditer(html)
    }
    groups = ((heading, list(group)) for heading, group in groupby(parts, attrgetter("group")))
    return [
        AnswerGroup(heading, group, Markup("".join(beside.get(part.id, "") for part in group)))  # noqa: S704
        for heading, group in groups
    ]


@blueprint.app_template_global()
def fits_cells(part: PartOut) -> bool:
    """Whether each entry gets a box of its own. A larger matrix is typed, or pasted, as one line of text."""
    match part.shape:
        case (size,):
            return size <= _MOST_COLUMNS * _MOST_ROWS
        case (rows, columns):
            return rows <= _MOST_ROWS and columns <= _MOST_COLUMNS
    return False


@blueprint.app_template_global()
def common_help_of(parts: Sequence[PartOut]) -> str | None:
    """The help that every part has. Cells need none on how to set entries apart."""
    helps = {part.help for part in parts if not fits_cells(part)}
    return helps.pop() if len(helps) == 1 else None
