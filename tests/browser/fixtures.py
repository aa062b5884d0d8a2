"""The system's Chromium, or its Firefox, against the test's own site. Mark such tests `browser`."""

import os
import shutil
import threading
from contextlib import contextmanager

import pytest

from tests.databases import needs


@contextmanager
def served(wsgi_app, host="127.0.0.1"):
    from werkzeug.serving import make_server
    from werkzeug.wrappers import Response

    def closing_files(environ, start_response):
        # This server leaves a file open if the browser hangs up on it.
        is_file = environ["PATH_INFO"].startswith("/static/")
        return (Response.from_app(wsgi_app, environ, buffered=True) if is_file else wsgi_app)(environ, start_response)

    server = make_server(host, 0, closing_files, threaded=True)
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
    thread.start()
    try:
        yield f"http://{host}:{server.port}"
    finally:
        server.shutdown()
        thread.join()


def program(title, *names):
    return next(filter(None, map(shutil.which, names)), None) or needs(f"{title}: put it on PATH")


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright


def whole_chromium():
    names = (os.environ.get("GATEWORK_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return program("Chromium", *names)


@pytest.fixture(scope="session")
def chromium(playwright):
    """Its headless shell draws the same pages, and opens a window for a seventh of the CPU. It has no profiles."""
    shell = "GATEWORK_TEST_CHROMIUM" not in os.environ and shutil.which("chromium-headless-shell")
    # Left to itself, a tab whose page failed to load tries again at a moment that no test chose.
    with playwright.chromium.launch(
        executable_path=shell or whole_chromium(), args=["--disable-auto-reload"]
    ) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(playwright):
    """This channel drives an unpatched Firefox, by WebDriver BiDi."""
    path = program("Firefox", "firefox-esr", "firefox")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser:
        yield browser


@pytest.fixture
def engine():
    """The fixture whose browser `open_page` uses."""
    return "chromium"


IN_FIREFOX_TOO = pytest.mark.parametrize("engine", ["chromium", pytest.param("firefox", marks=pytest.mark.full)])


@pytest.fixture
def base_url(app):
    with served(app) as url:
        yield url


@pytest.fixture
def open_page(request, engine, base_url):
    """`open_page(person, path, **context options)`. A script error or a blocked resource fails the test."""
    browser, contexts, faults = request.getfixturevalue(engine), [], []

    def open_page(person, path, **options):
        context = browser.new_context(base_url=base_url, **options)
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        if person:
            cookie = person.pages.client.get_cookie("gatework")
            context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": base_url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


PHONE = {"viewport": {"width": 360, "height": 740}}
_FAULTS = """async () => {
  const waiting = "html:not([data-laid-out]) #paper > .problem";
  while (document.querySelector(waiting)) await new Promise(requestAnimationFrame);
  const closed = [...document.querySelectorAll("details:not([open])")];
  for (const each of closed) each.open = true;
  // A formula has one colour, and measuring each symbol would take most of the time. axe judges no lone character.
  for (const formula of document.querySelectorAll("math")) {
    const inside = [...formula.querySelectorAll("*")];
    const sample = inside.find((each) => !each.children.length && each.textContent.length > 1);
    for (const each of inside) each.toggleAttribute("data-alike", each !== sample);
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: ":not([data-alike])" }] });
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const faults = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  // A sheet for printing keeps the width of its paper.
  if (document.documentElement.scrollWidth > innerWidth && !document.querySelector("main > .sheet")) {
    const outside = (each) => each.getBoundingClientRect().right > innerWidth && !each.closest(".table-responsive *");
    faults.push(`scrolls sideways: ${[...document.querySelectorAll("main *")].find(outside)?.outerHTML.slice(0, 200)}`);
  }
  for (const each of closed) each.open = false;
  return faults;
}"""


def axe_script():
    from axe_playwright_python.sync_playwright import Axe

    return Axe().axe_script


def faults_in(page):
    """Violations of axe's rules, and sideways scrolling, with everything unfolded. The page has run `axe_script`."""
    return page.evaluate(_FAULTS)


def assert_usable(page):
    page.evaluate(axe_script())
    assert not (faults := faults_in(page)), (page.url, faults)
