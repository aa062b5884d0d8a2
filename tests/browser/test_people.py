import pytest

from tests.browser.fixtures import PHONE, assert_usable
from tests.school import PASSWORD
from tests.service.people.roster.office import Office

pytestmark = pytest.mark.browser


def test_from_a_roster_file_to_a_student_in_the_course(school, open_page):
    from playwright.sync_api import expect

    office = Office(school)
    office.joiner("李四")
    office.add("Left early", student_id="9")
    page = open_page(school.instructor, f"{office.base}/roster", **PHONE)
    roster = "名单\n学号;姓名;班级\n001;张三;计科1班\n002;李四;计科2班\n".encode("gb18030")
    page.get_by_label("Roster file").set_input_files({"name": "名单.csv", "mimeType": "text/csv", "buffer": roster})
    page.get_by_role("button", name="Preview the changes").click()
    page.get_by_label("Drop from the course: Left early").check()
    assert_usable(page)
    page.get_by_role("button", name="Import the roster").click()
    expect(page.get_by_role("status")).to_contain_text("Added 2, updated 0, restored 0, dropped 1")
    page.get_by_label("Tick all").check()
    assert_usable(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Merge the chosen students").click()
    expect(page.get_by_role("status")).to_contain_text("Matched: 1")
    assert_usable(page)
    page.get_by_role("link", name="张三").click()
    expect(page.get_by_text("Sections that this assistant sees")).to_be_hidden()
    page.get_by_role("button", name="Make a one-time link").click()

    student = open_page(None, page.get_by_label("One-time link").input_value(), locale="zh-CN", **PHONE)
    student.locator("#email").fill("zs@example.edu")
    student.locator("#password").fill(PASSWORD)
    assert_usable(student)
    student.keyboard.press("Enter")
    student.wait_for_url(f"**{office.base}")
    assert [each["joined"] for each in office.students()] == [True, True]


@pytest.mark.full
def test_the_other_pages_are_usable_on_a_phone(school, open_page, clock):
    """guards/test_pages.py checks them in Chinese."""
    office, ann, root = Office(school), school.student(section="A"), school.student(role="instructor")
    school.person(rank="administrator").api("PUT", f"/accounts/{root.user_id}/rank", {"rank": "administrator"})
    school.problem_set(due_at=clock.after(days=1))
    page = open_page(root, "/account", **PHONE)
    course = ["people/new?role=assistant", f"people/{ann.member_id}/erase", "invitations", "end-of-term", "copy"]
    site = ["/account/password", "/account/tokens", "/accounts", f"/accounts/{ann.user_id}"]
    for path in (*(f"{office.base}/{path}" for path in course), *site):
        assert page.goto(path).ok
        assert_usable(page)
