import pytest

from tests.school import NUMBER, RIGHT, WRONG


@pytest.fixture
def late_work(school, clock):
    """Right and then wrong, both two days late at 10% a day, on the first of two problems."""
    penalty = {"late_penalty_percent": 10, "late_penalty_per": "day"}
    homework = school.problem_set(NUMBER, NUMBER, due_at=clock.after(hours=1), show_solutions="never", **penalty)
    student = school.student()
    clock.advance(days=2)
    for answers in (RIGHT, WRONG):
        student.submit(student.problems(homework)[0], answers)
    assert school.score(homework, student) == 0.4
    return homework, student


@pytest.mark.parametrize(
    ("change", "score"),
    [
        ({"due_at": None, "late_penalty_percent": 0}, 0.5),
        ({"late_penalty_percent": 25}, 0.25),
        ({"late_penalty_per": "once"}, 0.45),
        ({"keep": "last"}, 0),
    ],
)
def test_scores_follow_each_rule(school, late_work, change, score):
    school.instructor.api("PATCH", f"/sets/{late_work[0]}", change)
    assert school.score(*late_work) == score


def test_scores_follow_the_due_time(school, late_work, clock):
    school.instructor.api("PATCH", f"/sets/{late_work[0]}", {"due_at": clock.after(hours=-1)})
    assert school.score(*late_work) == 0.45


def test_deadlines_follow_an_exams_close(school, clock):
    exam, student = school.problem_set(time_limit_minutes=60), school.student()
    student.api("POST", f"/sets/{exam}/start")
    school.instructor.api("PATCH", f"/sets/{exam}", {"closes_at": clock.after(minutes=20)})
    assert student.api("GET", f"/sets/{exam}/paper")["seconds_left"] == 20 * 60


def test_a_change_that_moves_no_score_or_deadline_locks_no_student(school, late_work, clock):
    def locks_students(change):
        with school.counting_queries() as statements:
            school.instructor.api("PATCH", f"/sets/{late_work[0]}", change)
        return any(each.startswith("SELECT members.id \n") and "UPDATE" in each for each in statements)

    assert not locks_students({"title": "Week 2", "attempts": 5, "closes_at": clock.after(days=9)})
    assert locks_students({"keep": "last"})
