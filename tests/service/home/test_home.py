"""The list of courses and a course's first page: what is due, what was scored, and what waits for staff."""

import re

import pytest

from service.integrations.webhooks.models import Delivery, Receiver
from tests.school import NUMBER, RIGHT, WRONG
from tests.written import Essays


def text_of(person, path="/"):
    main = person.pages.get(path).text.partition("<main")[2]
    return " ".join(re.sub(r"<[^>]*>", " ", main).split())


def needs_of(person, path="/"):
    return dict(re.findall(r'>([A-Z][\w ]+) <span class="figure-large">(\d+)<', person.pages.get(path).text))


def test_a_student_sees_what_is_due_in_order_and_their_scores(school, clock):
    student = school.student()
    school.problem_set(title="Whenever")
    half = school.problem_set(NUMBER, NUMBER, title="Half", due_at=clock.after(days=3))
    school.problem_set(title="Missed", due_at=clock.after(days=-1))
    done = school.problem_set(NUMBER | {"points": 4}, title="Done", due_at=clock.after(days=2))
    school.problem_set(title="Shut", closes_at=clock.after(days=-1))
    school.problem_set(title="Soon", opens_at=clock.after(days=1))
    school.problem_set(title="Secret", published=False)
    exam = school.problem_set(title="Midterm", time_limit_minutes=30, closes_at=clock.after(days=9))
    student.submit(student.problems(half)[0], WRONG)
    student.submit(student.problems(done)[0], RIGHT)
    student.pages.post(f"/sets/{exam}/paper")

    to_do = "To do .*Midterm .*Running: 30 min.*Missed .*Overdue .*Half .*Due in 3 days .*1 of 2 submitted"
    assert re.search(f"{to_do} 1 more to do Latest scores .*Done .*4 / 4", text_of(student))
    course = text_of(student, f"/courses/{school.course_id}")
    assert re.search(f"{to_do} .*Whenever .*Coming up .*Soon .*or closed .*Done .*4 / 4 .*Shut .*Closed", course)
    assert "Secret" not in course


@pytest.mark.sqlite
def test_an_excused_set_is_not_due(school, clock):
    student, set_id = school.student(), school.problem_set(due_at=clock.after(days=-1))
    assert "Overdue" in text_of(student)
    school.instructor.api("PUT", f"/sets/{set_id}/excuses/{student.member_id}", {"reason": "Ill"})
    assert "Nothing is due" in text_of(student)
    assert "Excused" in text_of(student, f"/courses/{school.course_id}")


@pytest.mark.sqlite
@pytest.mark.parametrize("rule", ["never", "closed", "finished"])
def test_no_score_is_shown_before_its_release(school, clock, rule):
    student = school.student()
    set_id = school.problem_set(NUMBER | {"points": 77}, show_marks=rule, attempts=2, closes_at=clock.after(days=1))
    student.submit(student.problems(set_id)[0], RIGHT)
    for path in ("/", f"/courses/{school.course_id}"):
        assert "Submitted." in text_of(student, path)
        assert "77" not in text_of(student, path)


def test_staff_see_what_waits_for_them_and_no_more(school):
    assert (needs_of(school.instructor), "Nothing is waiting" in text_of(school.instructor)) == ({}, True)
    essays, set_id = Essays(school), school.problem_set()
    essays.write(section="A")
    essays.write(section="A")
    disputer = essays.write("It is like the volume knob of a radio, squashed into the unit interval.", section="B")
    [problem] = disputer.problems(set_id)
    disputer.submit(problem, WRONG)
    disputer.api("POST", f"/problems/{problem}/disputes", {"part": "answer", "message": "Why?"})
    school.problem_set(published=False)

    waiting = {"Disputes to answer": "1", "Written answers to review": "2"}
    assert needs_of(school.instructor) == waiting | {"Drafts that students cannot see yet": "1"}
    assert needs_of(school.instructor, f"/courses/{school.course_id}") == needs_of(school.assistant()) == waiting
    assert needs_of(school.assistant("A")) == {"Written answers to review": "1"}
    assert needs_of(disputer) == {}
    assert "1 of 3 students" in text_of(school.instructor, f"/courses/{school.course_id}")

    [dispute] = school.instructor.api("GET", f"/courses/{school.course_id}/disputes")
    school.instructor.api("POST", f"/disputes/{dispute['id']}/reply", {"reply": "A quarter is less."})
    assert "Disputes to answer" not in needs_of(school.instructor)


@pytest.mark.sqlite
def test_only_instructors_hear_of_events_that_failed(school):
    with school.site.transaction() as db:
        receiver = Receiver(course_id=school.course_id, url="https://example.edu/events")
        for state in ("pending", "delivered", "failed"):
            db.add(Delivery(receiver=receiver, webhook_id=state, state=state, created_at=db.now, event={}))
    assert (needs_of(school.instructor), needs_of(school.assistant())) == ({"Events that were not delivered": "1"}, {})


@pytest.mark.sqlite
def test_more_courses_and_sets_cost_no_more_queries(school, clock):
    student = school.student()

    def queries():
        for person in (school.instructor, student):
            browser = person.pages
            with school.counting_queries() as statements:
                browser.get("/")
            yield len(statements)

    def add_work():
        set_id = school.problem_set(due_at=clock.after(days=1))
        student.submit(student.problems(set_id)[0], RIGHT)
        school.problem_set(published=False)

    add_work()
    few = list(queries())
    for title in "ABC":
        add_work()
        school.instructor.api("POST", "/courses", {"title": title})
    assert list(queries()) == few
