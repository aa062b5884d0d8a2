"""Chromium with third-party cookies blocked. The LMS is on localhost and Gatework on 127.0.0.1, which are two sites."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.fixtures import PHONE, assert_usable, served, whole_chromium
from tests.service.integrations.lti.campus import Campus

pytestmark = pytest.mark.browser


class Tool:
    """Gatework, as a browser with or without partitioned cookies sees it."""

    def __init__(self, app):
        self.app, self.partitions, self.url = app, True, None

    def __call__(self, environ, start_response):
        def start(status, headers):
            return start_response(status, [(name, text.replace("; Partitioned", "")) for name, text in headers])

        return self.app(environ, start_response if self.partitions else start)


@pytest.fixture(scope="module")
def blocking(playwright, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    with playwright.chromium.launch_persistent_context(profile, executable_path=whole_chromium()) as context:
        yield context


@pytest.fixture
def page(blocking):
    blocking.clear_cookies()
    page = blocking.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    for each in blocking.pages[1:]:
        each.close()


@pytest.fixture
def tool(app):
    tool = Tool(app)
    with served(tool) as tool.url:
        yield tool


@pytest.fixture
def campus_of(school, new_lms, tool):
    def campus_of(kind):
        campus = Campus(school, new_lms(kind, "localhost")).connect()
        campus.homework, campus.exam = campus.link(), campus.link(time_limit_minutes=30, show_marks="finished")
        campus.course.enrol("ada")
        campus.lms.tool = {name: url.replace("http://localhost", tool.url) for name, url in campus.lms.tool.items()}
        return campus

    return campus_of


def frame_of(page, lms, source):
    page.goto(f"{lms.url}/page?{urlencode({'src': source})}")
    return page.frame_locator("[name=tool]")


def launch(page, campus, sub, member):
    return frame_of(page, campus.lms, f"/start?{urlencode(campus.lms.login_fields(sub, member))}")


def loaded(control):
    """Once the page's scripts have run. Controls are worked by key: a frame drops clicks until it is painted."""
    control.evaluate("() => document.readyState === 'complete' || new Promise((go) => addEventListener('load', go))")
    return control


def answer_box(frame):
    return loaded(frame.locator("input[enterkeyhint]"))


def press(frame, name, role="button"):
    loaded(frame.get_by_role(role, name=name)).press("Enter")


def answer(frame):
    answer_box(frame).fill("0.25")
    expect(frame.get_by_text("Saved", exact=False).first).to_be_visible()


def pick(page, campus):
    frame = launch(page, campus, "teacher", campus.course)
    loaded(frame.get_by_label("Week 1").first).press("Space")
    press(frame, "Use the selection")
    expect(frame.get_by_text("Links saved: 1")).to_be_visible()


def test_a_student_works_and_an_instructor_picks_inside_the_frame(page, campus_of):
    campus = campus_of("moodle")
    answer(launch(page, campus, "ada", campus.homework))
    frame = launch(page, campus, "ada", campus.homework)
    expect(answer_box(frame)).to_have_value("0.25")
    press(frame, "Submit")
    expect(frame.get_by_text("10 / 10").first).to_be_visible()

    frame = launch(page, campus, "ada", campus.exam)
    press(frame, "Start")
    answer(frame)
    press(frame, "Hand in")
    expect(frame.get_by_text("10 / 10").first).to_be_visible()
    press(frame, "中文", "link")
    press(frame, "English", "link")
    expect(frame.get_by_role("link", name="中文")).to_be_visible()
    campus.settle()
    assert campus.homework.column.grades == campus.exam.column.grades == {"ada": 10}
    pick(page, campus)


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
def test_a_frame_that_keeps_no_cookie_at_all_offers_a_window(page, campus_of, tool, kind):
    """This also shows that the profile does block cookies that are not partitioned."""
    campus, tool.partitions = campus_of(kind), False
    frame = launch(page, campus, "ada", campus.homework)
    with page.context.expect_page() as opened:
        press(frame, "Open in a new window", "link" if kind == "moodle" else "button")
    answer(opened.value)
    if kind == "canvas":
        pick(page, campus)


def test_another_site_cannot_frame_a_session(page, campus_of, new_lms, tool):
    campus = campus_of("moodle")
    expect(launch(page, campus, "ada", campus.homework).get_by_text("What is a quarter?")).to_be_visible()
    # On another port of the LMS's host, so the browser does send the session's cookie.
    for lms, path in [(new_lms("moodle", "localhost"), "/lti/frame/"), (campus.lms, "/sign-in")]:
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            frame_of(page, lms, tool.url + path)


def test_the_pages_are_usable(open_page, base_url, canvas):
    link = canvas.link()
    link.column.published = False
    canvas.student("ada", link).submit()
    canvas.school.problem_set()
    canvas.settle()
    assert_usable(open_page(canvas.school.instructor, canvas.path, locale="zh-CN", **PHONE))
    page = open_page(canvas.administrator, f"/platforms/{canvas.platform_id}", **PHONE)
    assert_usable(page)
    page.goto("/platforms")
    assert_usable(page)
    canvas.lms.tool = {name: url.replace("http://localhost", base_url) for name, url in canvas.lms.tool.items()}
    page.goto(f"{canvas.lms.url}/start?{urlencode(canvas.lms.login_fields('teacher', canvas.new_course()))}")
    expect(page.get_by_label("Copy problem sets from")).to_be_visible()
    assert_usable(page)
    page.get_by_label("Copy problem sets from").select_option(label="Recurrent networks")
    page.get_by_role("button", name="Create the course").click()
    expect(page.get_by_label("Week 1")).to_have_count(2)
    assert_usable(page)
