"""What holds for every form: sent twice it acts once, and refused it leads back to its page."""

import re
from dataclasses import replace
from io import BytesIO

import pytest

from tests.guards.callers import fill, let_in
from tests.guards.records import Records
from tests.guards.routes import ROWS, first_allowed
from tests.guards.visits import JUNK, templates_used
from tests.school import at_once

FORMS = [row for row in ROWS if row.method == "POST" and not (row.is_api or row.script or row.key)]
PAGE = "/account?from=here"


def sender_of(row):
    return "anonymous" if "anonymous" in row.allowed else first_allowed(row)


def send(callers, row, who, **hidden):
    body = fill(row.body, callers.things) or {}
    data = {"file": (BytesIO(body), "upload.txt")} if isinstance(body, bytes) else body
    path = row.path.format(**callers.things)
    return callers.client.post(path, data=data | hidden, headers=callers.sessions[who], buffered=True)


def outcome(response):
    """A form that is marked `repeatable` is drawn again, with new keys and a new token."""
    return response.status_code, response.location, re.sub(rb'"(form_key|csrf.token)" \w+="[^"]+"', b"", response.data)


@pytest.mark.sqlite
@pytest.mark.parametrize("row", FORMS, ids=str)
def test_a_form_sent_again_changes_nothing_and_gets_the_same_reply(callers, row):
    callers.prepare(row.first)
    first = send(callers, row, sender_of(row), form_key="once")
    assert let_in(first)
    after_the_first = str(Records(callers.course.site.engine))
    assert outcome(send(callers, row, sender_of(row), form_key="once")) == outcome(first)
    assert str(Records(callers.course.site.engine)) == after_the_first


@pytest.mark.parametrize("row", FORMS, ids=str)
def test_a_form_sent_twice_at_once_gets_the_same_reply(callers, row):
    callers.prepare(row.first)
    first, second = at_once([lambda: send(callers, row, sender_of(row), form_key="once")] * 2)
    assert let_in(first)
    assert outcome(first) == outcome(second)


@pytest.mark.sqlite
def test_no_refused_form_ends_on_a_bare_page(callers):
    sent_back = 0
    for row in FORMS:
        callers.prepare(row.first)
        junk = replace(row, body=dict.fromkeys(row.body, JUNK) if isinstance(row.body, dict) else JUNK.encode())
        # The second of these meets what the first has done, as from a tab that was left open.
        for attempt, who in ((junk, sender_of(row)), (row, sender_of(row)), (row, sender_of(row)), (row, "dropped")):
            with templates_used(callers.app) as used:
                reply = send(callers, attempt, who, form_page=PAGE)
            assert "failure.html" not in used, (str(row), who, reply.status)
            sent_back += reply.location == PAGE
    assert sent_back > len(FORMS) / 2
