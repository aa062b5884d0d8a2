"""The preview's numbers are where an instructor's own begin."""

import re
from html import unescape

import pytest

import problems
from service.sets.yaml_text import read_yaml, write_yaml
from tests.service.sets.builder.test_options_form import Fields

pytestmark = pytest.mark.sqlite

OFFERED = re.compile('data-given="([^"]+)"')
TAKE_NUMBERS = [kind.kind for kind in problems.all_kinds() if "given" in kind.options_model.model_fields]


@pytest.mark.parametrize("kind", TAKE_NUMBERS)
def test_the_offered_numbers_give_the_same_problem_whatever_the_seed(school, kind):
    pages = school.instructor.pages
    form = Fields(pages.get(f"/sets/{school.problem_set()}/questions/new/{kind}").text).sent

    def preview(seed, given):
        form["seed"], form["options.given"] = seed, given
        return pages.post(f"/courses/{school.course_id}/preview/{kind}", form, 200).json["html"]

    drawn = preview(1, "")
    again = preview(2, unescape(OFFERED.search(drawn)[1]))
    assert OFFERED.sub("", again) == OFFERED.sub("", drawn)


@pytest.mark.parametrize("kind", TAKE_NUMBERS)
def test_any_variants_numbers_survive_being_text(kind):
    for drawn in problems.generate(kind, 5, 12):
        typed = read_yaml(write_yaml(drawn.to_json()["given"])).data
        [same] = problems.generate(kind, 0, 1, {"given": typed})
        assert (same.statement("en"), same.key()) == (drawn.statement("en"), drawn.key())


@pytest.mark.browser
def test_a_number_is_changed_and_pressing_again_keeps_the_change(school, open_page):
    from playwright.sync_api import expect

    page = open_page(school.instructor, f"/sets/{school.problem_set()}/questions/new/rnn-forward")
    edit, box = page.get_by_role("button", name="Edit these numbers"), page.get_by_label("Your own numbers")
    edit.click()
    expect(box).to_be_focused()
    changed = re.sub(r"h0: .*", "h0: [0.123]", box.input_value())
    box.fill(changed)
    edit.click()
    expect(page.locator(".statement")).to_contain_text("0.123")
    expect(box).to_have_value(changed)
