"""What people type stays text, wherever it is shown, and every form is guarded. One tour of the pages serves both."""

from functools import cache

import pytest
from flask import Response

from tests.guards.contents import Html, acted_on, labels_in
from tests.guards.forms import forms_in, unguarded
from tests.guards.planted import COMPUTED, PLANTED, planted, planted_markdown
from tests.guards.routes import ROWS, callers_of
from tests.guards.visits import every_template, visits

pytestmark = pytest.mark.sqlite


@cache
def in_english(callers):
    return list(visits(callers, "en"))


def replies(callers):
    checked = set()
    for visit in in_english(callers):
        checked |= visit.templates
        yield visit.name, visit.response
    assert checked == every_template(callers.app)
    for row in ROWS:
        if row.is_api:
            callers.prepare(row.first)
            for who in callers_of(row):
                yield row, callers.call(row, who)
                callers.undo()


def test_planted_text_stays_text_in_every_reply(callers):
    faults, seen = [], set()
    for row, response in replies(callers):
        faults += [(str(row), fault) for fault in acted_on(response)]
        if response.mimetype == "text/html":
            seen |= labels_in(response)
            page = Html(response.text)
            faults += [(str(row), text) for text in page.texts + page.values if "=ZQ" in text and "&lt;zq" in text]
    assert not faults, "\n".join(sorted({f"{row}: {fault}" for row, fault in faults}))
    stored = set(PLANTED.findall(str(callers.furnished)))
    assert stored - seen <= {"outsider"}, "text that no page showed was not checked"


@pytest.mark.parametrize(
    ("text", "media_type"),
    [
        (f"<p>{planted('raw')}", "text/html"),
        ('<p title="{}">'.format(planted("raw").partition("'")[0]) + '">', "text/html"),
        ('<a href="javascript:zq">', "text/html"),
        (f"<p>{COMPUTED}", "text/html"),
        ('{"statement": "<zq>"}', "application/json"),
        (f'<text format="html"><![CDATA[{planted_markdown("raw").replace("]]>", "")}]]></text>', "application/xml"),
        ("name\n=ZQ(raw)", "text/csv"),
    ],
)
def test_the_check_notices_text_that_was_not_escaped(text, media_type):
    assert acted_on(Response(text, mimetype=media_type))


def test_every_form_on_every_page_has_a_key_of_its_own_and_says_what_it_showed(callers):
    keys, prefilled = [], set()
    for visit in in_english(callers):
        if visit.response.mimetype == "text/html":
            # Without our CSRF token, a form goes to an LMS or comes back from one with a ticket of its own.
            ours = [form for form in forms_in(visit.response) if "csrf_token" in form.fields]
            assert all("form_key" in form.fields and "form_page" in form.fields for form in ours), visit.name
            keys += [form.fields["form_key"] for form in ours]
            if visit.name.startswith("GET"):
                assert not any(map(unguarded, ours)), visit.name
                prefilled.update(*(form.prefilled for form in ours))
    assert len(set(keys)) == len(keys) > 100
    assert {"title", "points", "email", "time_zone"} <= prefilled
