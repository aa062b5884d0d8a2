import pytest
from playwright.sync_api import expect

from tests.school import NUMBER
from tests.server import ForkedServer

pytestmark = pytest.mark.browser


@pytest.fixture
def app(school):
    return school.app


@pytest.fixture
def server(blank_database):
    with ForkedServer(blank_database) as server:
        yield server


@pytest.fixture
def base_url(server):
    return server.url


def test_what_a_dead_server_did_not_acknowledge_stays_and_is_saved_when_it_returns(school, server, open_page):
    student, set_id = school.student(), school.problem_set(NUMBER, NUMBER, time_limit_minutes=30)
    student.api("POST", f"/sets/{set_id}/start")
    page = open_page(student, f"/sets/{set_id}/paper")
    page.on("dialog", lambda dialog: dialog.accept())
    boxes, state = page.locator("[name=answer]"), page.locator("#exam .save-state")

    def drafts():
        return [problem["draft"] for problem in student.api("GET", f"/sets/{set_id}/paper")["problems"]]

    boxes.first.fill("0.25")
    expect(state).to_have_text("Saved")
    server.kill()
    boxes.last.fill("1/4")
    page.locator("#hand-in").click()
    expect(state).to_contain_text("Not saved on the server yet. Your work is kept in this browser")
    expect(page.locator("#hand-in-failure")).to_contain_text("kept in this browser")
    expect(boxes.last).to_have_value("1/4")
    assert drafts() == [{"answer": "0.25"}, {}]

    server.start()
    expect(state).to_have_text("Saved")
    assert drafts() == [{"answer": "0.25"}, {"answer": "1/4"}]
    page.locator("#hand-in").click()
    expect(page.locator(".alert-success")).to_contain_text("Handed in")
    assert school.score(set_id, student) == 1
