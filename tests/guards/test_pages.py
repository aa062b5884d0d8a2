"""Every page in Chromium: in English on a desk, in Chinese on a phone, and in dark colours."""

from itertools import product

import pytest
from flask import Response, render_template_string

from tests.browser.fixtures import PHONE, axe_script, faults_in, served
from tests.guards.contents import Html
from tests.guards.visits import every_template, templates_used, visits

pytestmark = pytest.mark.browser
READERS = {
    "english": {"locale": "en-GB"},
    "chinese": {"locale": "zh-CN", **PHONE},
    "dark": {"locale": "en-GB", "color_scheme": "dark", **PHONE},
}
STAY = "HTMLFormElement.prototype.submit = () => {};"
"""Two steps from an LMS would send themselves on at once."""
OUT_OF_PLACE = """() => {
  const middle = (each) => (each.getBoundingClientRect().top + each.getBoundingClientRect().bottom) / 2;
  const refusal = document.querySelector("form .is-invalid, form .alert-danger:not([hidden])");
  const bar = [...document.querySelectorAll(".site-bar nav > *")].filter((each) => each.checkVisibility());
  // An administrator's longer menu takes two lines.
  const wraps = bar.length <= 5 && bar.some((each) => Math.abs(middle(each) - middle(bar[0])) > 5);
  const unseen = refusal && !(0 < middle(refusal) && middle(refusal) < innerHeight);
  return [wraps && "the site's menu wraps", unseen && "the refusal is off the screen"].filter(Boolean);
}"""
[FLASH] = Html('<div class="alert alert-success" role="status">').shapes
"""Alone, it is no reason to check a page again."""
LMS_PAGE = """<!doctype html><html lang="en"><title>LMS</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="{{ static_url('gatework.css') }}">
<main><h1>LMS</h1>{{ html | safe }}</main>"""


class Stage:
    """The application, except that the browser's next request gets the reply that is waiting."""

    def __init__(self, app):
        self.app, self.waiting = app, []

    def __call__(self, environ, start_response):
        if self.waiting and environ.get("HTTP_SEC_FETCH_MODE") == "navigate":
            reply = self.waiting.pop()
            start_response("200 OK", [*reply.headers])
            return [reply.data]
        return self.app(environ, start_response)


def page_of(visit, app):
    """A webhook's problems are shown in another system's page."""
    if "webhooks/question.html" in visit.templates:
        with app.test_request_context():
            html = "".join(problem["html"] for problem in visit.response.json["problems"])
            return Response(render_template_string(LMS_PAGE, html=html))
    if visit.response.mimetype == "text/html" and not visit.response.location:
        return visit.response
    return None


def distinct_pages(callers, language, states):
    """Each template once. With every state, a page is checked again whenever it holds a sort of element new to it."""
    seen = set()
    for visit in visits(callers, language):
        if reply := page_of(visit, callers.app):
            templates = frozenset(visit.templates)
            found = templates
            if states == "every state":
                found = {templates, *product([templates], Html(reply.get_data(as_text=True)).shapes - {FLASH})}
            if not found <= seen:
                seen |= found
                yield visit, reply


def is_fault(line):
    """The preview of a refused question is refused too."""
    return line.type == "error" and "status of 422" not in line.text


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<p style="color: #ccc">Faint</p>', "color-contrast"),
        ('<math style="color: #ccc"><mrow><mi>x</mi><mo>=</mo><mn>0.25</mn></mrow></math>', "color-contrast"),
        ("<details><summary>More</summary><input></details>", "label"),
        ('<p style="width: 2000px">Wide</p>', "scrolls sideways"),
    ],
)
def test_the_check_notices_a_fault(chromium, html, fault):
    with chromium.new_page() as page:
        page.set_content(f'<html lang="en"><title>Page</title><main><h1>Page</h1>{html}</main>')
        page.evaluate(axe_script())
        assert [each.partition(":")[0] for each in faults_in(page)] == [fault]


@pytest.mark.parametrize(
    ("reader", "states"),
    [
        ("chinese", "one state"),
        pytest.param("chinese", "every state", marks=pytest.mark.full),
        pytest.param("english", "every state", marks=pytest.mark.full),
        pytest.param("dark", "one state", marks=pytest.mark.full),
    ],
)
def test_every_page_is_usable(callers, chromium, reader, states):
    faults, checked, stage = [], set(), Stage(callers.app)
    with served(stage) as origin, chromium.new_context(base_url=origin, **READERS[reader]) as context:
        context.add_init_script(f"if (location.href !== 'about:blank') {{ {STAY} {axe_script()}\n}}")
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("console", lambda line: is_fault(line) and faults.append(f"{page.url}: {line.text}"))
        page.on("request", lambda call: call.url.startswith((origin, "data:")) or faults.append(call.url))
        for visit, reply in distinct_pages(callers, READERS[reader]["locale"], states):
            cookie = callers.sessions[visit.who or "anonymous"]["Cookie"].removeprefix("gatework=")
            context.add_cookies([{"name": "gatework", "value": cookie, "url": origin}])
            stage.waiting.append(reply)
            with templates_used(callers.app) as fetched:
                page.goto(visit.response.request.full_path)
                if page.locator("#preview-body").count():
                    page.wait_for_selector("#preview-body > *, #preview-fault:not([hidden])", state="attached")
            faults += [f"{visit.name}: {fault}" for fault in page.evaluate(OUT_OF_PLACE) + faults_in(page)]
            checked |= visit.templates | fetched
            # A page that refreshes itself would ask for what the next visit has undone.
            page.goto("about:blank")
    assert not faults, "\n".join(faults)
    # A hint is no page, and is checked where it appears, in browser/test_guidance.py.
    assert checked == every_template(callers.app) - {"hints/box.html"}
