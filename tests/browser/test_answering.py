import pytest
from playwright.sync_api import expect

from tests.browser.fixtures import IN_FIREFOX_TOO, PHONE, assert_usable
from tests.school import NUMBER
from tests.service.reports.test_worksheets import MIXED

pytestmark = [pytest.mark.browser, IN_FIREFOX_TOO]

FORMULA = {"kind": "formula", "options": {"prompt": "∂h/∂c?", "key": "o*(1-tanh(c)^2)", "symbols": ["o", "c"]}}


def box(page, part="answer"):
    return page.locator(f"[name={part}]")


def saved(page):
    expect(page.locator(".save-state").first).to_have_text("Saved")


def test_each_step_is_marked_beside_its_box_and_in_the_diagram(school, open_page):
    student, set_id = school.student(), school.problem_set({"kind": "lstm-forward", "options": {"steps": 1}})
    page = open_page(student, f"/sets/{set_id}/paper", locale="zh-CN", **PHONE)
    key = school.problem(student.problems(set_id)[0]).key()
    box(page, "f1").focus()
    for typed in (key | {"h1": f"{float(key['o1']) * float(key['c1']):.4f}"}).values():
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".part[data-status=correct]")).to_have_count(5)
    expect(page.locator(".part[data-id=h1] .note")).to_contain_text("tanh")
    expect(page.locator(".diagram [data-part=h1]")).to_have_attribute("data-status", "wrong")
    expect(page.locator("#total")).to_contain_text("8.33 / 10")
    assert_usable(page)
    box(page, "h1").fill(key["h1"])
    expect(page.locator(".part[data-id=h1] .note")).to_be_empty()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#total")).to_contain_text("10 / 10")


def test_earlier_attempts_are_listed_when_asked_for_even_after_a_cut_line(school, open_page):
    page = open_page(school.student(), f"/sets/{school.problem_set(show_solutions='never')}/paper")
    for count, typed in enumerate(("0.25", "0.5", "0.75"), 1):
        box(page).fill(typed)
        page.keyboard.press("Control+Enter")
        expect(summary := page.get_by_text(f"Submissions ({count})")).to_be_visible()
    expect(page.locator(".outcome")).to_contain_text("Attempt 1 counts.")
    page.route("**/submissions", lambda route: route.abort())
    summary.click()
    expect(page.locator("details")).to_contain_text("The server did not answer.")
    page.unroute("**/submissions")
    summary.click()
    summary.click()
    expect(page.locator(".history .as-typed")).to_have_text(["0.75", "0.5", "0.25"])
    expect(page.locator(".history .verdict")).to_have_text(["Not right", "Not right", "Correct"])


def test_a_formula_is_shown_as_read_and_an_unreadable_one_costs_nothing(school, open_page):
    page = open_page(school.student(), f"/sets/{school.problem_set(FORMULA, attempts=1)}/paper")
    box(page).fill("o(1-tanh²(c)")
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("no attempt was used")
    expect(box(page)).to_have_attribute("aria-invalid", "true")
    box(page).fill("o(1-tanh²(c))")
    expect(page.locator(".note math")).to_contain_text("tanh")
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.locator(".outcome")).to_contain_text("10 / 10")


def test_work_typed_offline_is_kept_through_a_reload_and_saved_later(school, open_page):
    student, set_id = school.student(), school.problem_set()
    page = open_page(student, f"/sets/{set_id}/paper")
    page.route("**/draft", lambda route: route.abort())
    box(page).fill("0.25")
    expect(page.locator(".save-state")).to_contain_text("kept in this browser")
    page.reload()
    expect(box(page)).to_have_value("0.25")
    page.unroute("**/draft")
    saved(page)
    expect(box(open_page(student, f"/sets/{set_id}/paper"))).to_have_value("0.25")


def test_a_lost_reply_is_not_taken_for_another_devices_work(school, open_page):
    student, set_id = school.student(), school.problem_set()
    page = open_page(student, f"/sets/{set_id}/paper")
    page.evaluate("""() => {
      const send = fetch;
      fetch = (...call) => (fetch = send)(...call).then(() => Promise.reject(new TypeError("The reply was lost")));
    }""")
    box(page).fill("0.2")
    expect(page.locator(".save-state")).to_contain_text("kept in this browser")
    box(page).fill("0.25")
    saved(page)
    assert student.api("GET", f"/sets/{set_id}/paper")["problems"][0]["draft"] == {"answer": "0.25"}
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_stale_tab_keeps_the_later_text_of_each_part_and_shows_the_other(school, open_page):
    student, set_id = school.student(), school.problem_set({"kind": "gru-forward"})
    stale, fresh = (open_page(student, f"/sets/{set_id}/paper") for _ in range(2))
    box(fresh, "z1").fill("0.111")
    box(fresh, "n1").fill("0.333")
    saved(fresh)
    box(stale, "z1").fill("0.999")
    box(stale, "r1").fill("0.222")
    expect(stale.get_by_role("alert")).to_contain_text("0.111 → 0.999")
    saved(stale)
    assert student.api("GET", f"/sets/{set_id}/paper")["problems"][0]["draft"] == {
        "z1": "0.999",
        "r1": "0.222",
        "n1": "0.333",
    }


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def test_a_whole_exam_by_keyboard_alone(school, open_page):
    choice = {"kind": "choice", "options": {"prompt": "Pick both", "right": ["σ", "tanh"], "wrong": ["cos"]}}
    essay = {"kind": "concept", "options": {"question": "rnn-weakness"}}
    student = school.student()
    set_id = school.problem_set({"kind": "rnn-forward"}, FORMULA, choice, essay, time_limit_minutes=30)
    page = open_page(student, f"/sets/{set_id}/paper")
    page.on("dialog", lambda dialog: dialog.accept())
    tab_to(page, "main button")
    page.keyboard.press("Enter")
    expect(page.get_by_role("timer")).to_contain_text("0:29:5")
    assert_usable(page)
    for problem_id in student.problems(set_id):
        problem = school.problem(problem_id)
        for part, typed in problem.key().items():
            for option in typed.split(",") if problem.parts[part].choices else [None]:
                tab_to(page, f"#problem-{problem_id} [name={part}]" + (f"[value={option}]" if option else ""))
                page.keyboard.insert_text(typed) if option is None else page.keyboard.press("Space")
    tab_to(page, "#hand-in")
    page.keyboard.press("Enter")
    expect(page.locator(".alert-success")).to_contain_text("Handed in")
    page.get_by_role("link", name="See your paper").press("Enter")
    expect(page.locator(".problem")).to_have_count(4)
    expect(page.locator("[data-status]")).to_have_count(0)
    assert school.score(set_id, student) == 1


def test_the_countdown_obeys_the_servers_clock_and_hands_in_at_the_end(school, open_page, clock):
    student, set_id = school.student(), school.problem_set(NUMBER, NUMBER, time_limit_minutes=1)
    student.api("POST", f"/sets/{set_id}/start")
    clock.advance(seconds=59)
    page = open_page(student, f"/sets/{set_id}/paper")
    with page.expect_response("**/clock"):
        box(page).first.fill("0.25")
    # The server's clock stands still, so the page was told that a second remains.
    expect(page.locator("#hand-in")).to_be_visible()
    box(page).last.fill("unreadable")
    clock.advance(seconds=2)
    expect(page.locator(".alert-success")).to_contain_text("Handed in")
    assert school.score(set_id, student) == 0.5


@pytest.mark.sqlite
def test_a_latecomers_page_offers_the_exam_once_staff_let_them_in(school, open_page, clock):
    student, set_id = school.student(), school.problem_set(time_limit_minutes=30, closes_at=clock.after(minutes=1))
    clock.advance(minutes=5)
    page = open_page(student, f"/sets/{set_id}/paper")
    expect(page.get_by_text("takes no more answers")).to_be_visible()
    later = {"closes_at": clock.after(hours=1)}
    school.instructor.api("PUT", f"/sets/{set_id}/extensions/{student.member_id}", later)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("If you start now, you have 30 min")).to_be_visible()


def test_an_unreadable_exam_answer_is_pointed_out_after_a_reload_and_before_handing_in(school, open_page):
    student, set_id = school.student(), school.problem_set(*[NUMBER] * 6, time_limit_minutes=30)
    student.save(student.api("POST", f"/sets/{set_id}/start")["problems"][0]["id"], {"answer": "abc"})
    page = open_page(student, f"/sets/{set_id}/paper", **PHONE)
    expect(box(page).first).to_have_attribute("aria-invalid", "true")
    page.locator("#hand-in").click()
    expect(box(page).first).to_be_focused()
    expect(page.get_by_text("Not handed in yet.")).to_be_in_viewport()


def test_work_that_never_arrived_is_shown_after_the_set_closes(school, open_page, clock):
    set_id = school.problem_set(closes_at=clock.after(hours=1))
    page = open_page(school.student(), f"/sets/{set_id}/paper")
    clock.advance(hours=2)
    box(page).fill("0.25")
    expect(page.locator(".save-state")).to_contain_text("no more answers")
    for _ in range(2):
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Answer: 0.25")


def test_a_mixed_worksheet_is_answered_on_a_phone_and_its_marked_choice_is_final(school, open_page):
    student, set_id = school.student(), school.problem_set(MIXED)
    page = open_page(student, f"/sets/{set_id}/paper", **PHONE)
    *typed, (choice, right) = school.problem(student.problems(set_id)[0]).key().items()
    expect(page.get_by_text("A choice cannot be changed")).to_be_visible()
    page.locator(f"[name={choice}]:not([value={right}])").check()
    for part, text in typed:
        page.locator(f'[name="{part}"]').fill(text)
    page.get_by_role("button", name="Submit").click()
    for _ in range(2):
        expect(page.locator(".part[data-status=correct]")).to_have_count(len(typed))
        expect(page.locator(f"[name={choice}][value={right}]")).to_be_disabled()
        page.reload()
    assert_usable(page)
