import pytest

from tests.service.home.test_home import needs_of


@pytest.mark.sqlite
def test_a_refused_grade_waits_on_the_instructors_home_until_it_is_sent(canvas):
    link, instructor = canvas.link(), canvas.school.instructor
    link.column.published = False
    canvas.student("ada", link).submit()
    canvas.settle()
    assert needs_of(instructor) == {"Grades that did not reach the LMS": "1"}
    link.column.published = True
    instructor.pages.post(f"{canvas.path}/retry")
    canvas.settle()
    assert needs_of(instructor) == {}
