import pytest

from tests.browser.fixtures import PHONE, assert_usable
from tests.school import NUMBER, RIGHT, WRONG
from tests.service.sets.builder.test_options_form import Fields


def save_rules(school, set_id, status=302, **typed):
    pages, path = school.instructor.pages, f"/sets/{set_id}/rules"
    return pages.post(path, Fields(pages.get(path).text).sent.to_dict() | typed, status).text


@pytest.mark.sqlite
def test_the_rules_form_reads_times_in_the_courses_zone(school):
    api = school.instructor.api
    api("PUT", f"/courses/{school.course_id}", {"title": "East coast", "time_zone": "America/New_York"})
    # The second 01:30 of the night when the clocks go back.
    set_id = school.problem_set(closes_at="2030-11-03T06:30:15Z", attempts=2)
    before = api("GET", f"/sets/{set_id}")
    save_rules(school, set_id)
    assert api("GET", f"/sets/{set_id}") == before
    assert "The clocks skip this time" in save_rules(school, set_id, 422, due_at="2030-03-10T02:30")
    assert "too early" in save_rules(school, set_id, 422, due_at="2031-01-01T00:00")
    save_rules(school, set_id, due_at="2030-07-01T23:59", closes_at="", attempts="", time_limit_minutes="5")
    changed = {"due_at": "2030-07-02T03:59:00Z", "closes_at": None, "attempts": None}
    assert api("GET", f"/sets/{set_id}") == before | changed
    assert "has no closing time" in school.instructor.pages.get(f"/sets/{set_id}/rules").text
    assert 'id="time_limit_minutes-error"' in save_rules(school, set_id, 422, format="exam")


@pytest.mark.sqlite
def test_the_rules_form_asks_before_reopening_what_has_been_solved(school):
    set_id, student = school.problem_set(attempts=1, show_solutions="finished"), school.student()
    student.submit(student.problems(set_id)[0], WRONG)
    assert "Go ahead all the same" in save_rules(school, set_id, 409, attempts="2")
    save_rules(school, set_id, attempts="2", despite_solutions="true")


def test_pages_make_a_fixed_number_of_queries(school):
    set_id = school.problem_set(time_limit_minutes=30)
    paths = [f"/sets/{set_id}{page}" for page in ("", "/rules", "/extensions", "/live")]

    def queries_with_another_student():
        student = school.student(extra_time_percent=10)
        school.instructor.api("PUT", f"/sets/{set_id}/extensions/{student.member_id}", {"extra_minutes": 5})
        student.api("POST", f"/sets/{set_id}/start")
        pages = school.instructor.pages
        with school.counting_queries() as statements:
            for path in (*paths, f"/courses/{school.course_id}/extra-time"):
                pages.get(path)
        return len(statements)

    assert queries_with_another_student() == queries_with_another_student()


@pytest.mark.sqlite
@pytest.mark.browser
def test_from_an_empty_course_to_a_published_set(school, open_page):
    from playwright.sync_api import expect

    page = open_page(school.instructor, f"/courses/{school.course_id}")
    page.get_by_role("link", name="New set").click()
    page.get_by_label("Title").fill("Week 1")
    expect(page.get_by_label("Time limit")).to_be_hidden()
    page.keyboard.press("Enter")
    page.locator("a[href$='/lstm-forward']").click()
    parts = page.locator("#preview .part")
    expect(parts).to_have_count(12)
    page.get_by_label("Time steps").fill("1")
    expect(parts).to_have_count(6)
    statement = page.locator(".statement").text_content()
    page.get_by_role("button", name="Another variant").click()
    expect(page.locator(".statement")).not_to_have_text(statement)
    page.get_by_role("button", name="Fill in the key").click()
    parts.last.locator("input").fill("9")
    page.get_by_role("button", name="Mark these answers").click()
    expect(page.locator(".outcome")).to_have_text("They would earn 83.3%.")
    page.get_by_role("button", name="Add to the set").click()

    page.get_by_role("link", name="Add a problem").click()
    page.locator("a[href$='/own-concept']").click()
    page.locator("#preview textarea").fill("It is between 0 and 1. It is smooth.")
    page.get_by_role("button", name="Add another").click()
    page.keyboard.type("smooth")
    expect(page.locator("#preview-fault")).to_contain_text("Rubric points 2 › The point")
    page.get_by_label("The point").last.fill("It can be differentiated")
    page.get_by_label("Accepted phrasings").last.fill("it is smooth")
    expect(page.locator("#preview li .verdict")).to_have_text(["Awaiting review"] * 2)
    assert_usable(page)
    page.get_by_role("button", name="Add to the set").click()
    page.get_by_role("button", name="Move up").last.click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("status")).to_contain_text("Published")

    student = school.student()
    [listed] = student.api("GET", f"/courses/{school.course_id}/sets")
    problems = student.api("GET", f"/sets/{listed['id']}/paper")["problems"]
    assert [(each["kind"], len(each["parts"])) for each in problems] == [("own-concept", 1), ("lstm-forward", 6)]


@pytest.mark.sqlite
@pytest.mark.browser
@pytest.mark.parametrize("which", ["the live page", pytest.param("all", marks=pytest.mark.full)])
def test_the_pages_work_on_a_phone_in_chinese(school, open_page, clock, which):
    """guards/test_pages.py checks them all in another course."""
    from playwright.sync_api import expect

    set_id = school.problem_set(NUMBER, {"kind": "lstm-forward"}, time_limit_minutes=30, closes_at=clock.after(days=1))
    student = school.student(extra_time_percent=10)
    school.instructor.api("PUT", f"/sets/{set_id}/extensions/{student.member_id}", {"extra_minutes": 5})
    student.api("POST", f"/sets/{set_id}/start")
    page = open_page(school.instructor, "/", locale="zh-CN", **PHONE)
    page.clock.install()
    paths = (
        *(f"/courses/{school.course_id}/{each}" for each in ("ready-made-sets", "set-files", "extra-time")),
        *(f"/sets/{set_id}{each}" for each in ("", "/questions", "/rules", "/extensions", "/live")),
    )
    for path in paths if which == "all" else paths[-1:]:
        page.goto(path)
        assert_usable(page)
    expect(page.locator("tbody")).to_contain_text("37:")
    student.save(student.problems(set_id)[0], RIGHT)
    student.api("POST", f"/sets/{set_id}/hand-in", {})
    page.clock.fast_forward(10_000)
    expect(page.locator("tbody")).to_contain_text("已交卷")


@pytest.mark.sqlite
def test_a_far_time_that_is_accepted_never_breaks_the_set(school):
    api = school.instructor.api
    api("PUT", f"/courses/{school.course_id}", {"title": "East coast", "time_zone": "America/New_York"})
    set_id = school.problem_set(time_limit_minutes=60, closes_at="2099-12-31T23:55Z")
    assert "2099" in save_rules(school, set_id, 422, closes_at="2099-12-31T23:59")
    api("POST", f"/sets/{set_id}/minutes", {"minutes": 10}, 422)
    save_rules(school, set_id)


@pytest.mark.sqlite
def test_saving_a_form_rounds_nothing(school):
    set_id = school.problem_set(NUMBER | {"points": 33.3333333}, late_penalty_percent=14.2857143)
    save_rules(school, set_id)
    assert school.instructor.api("GET", f"/sets/{set_id}")["late_penalty_percent"] == 14.2857143
    assert 'value="33.3333333"' in school.instructor.pages.get(f"/sets/{set_id}").text
