import re
from datetime import UTC, datetime
from functools import partial

import pytest
from sqlalchemy import update

from service.people.accounts.models import Token, User
from tests.school import NUMBER, RIGHT, WRONG, at_once

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


@pytest.fixture
def student(school):
    return school.student()


def test_a_submission_is_marked_stored_and_scored(school, student):
    set_id = school.problem_set(NUMBER, NUMBER | {"points": 30})
    first, _second = student.problems(set_id)
    assert student.submit(first, WRONG, 201)["parts"]["answer"]["status"] == "wrong"
    assert student.submit(first, {"answer": " 1/4"}, 201)["score"] == 1
    history = student.api("GET", f"/problems/{first}")["submissions"]
    assert [(each["attempt"], each["answers"]) for each in history] == [(1, WRONG), (2, {"answer": " 1/4"})]
    assert school.score(set_id, student) == 0.25


def test_each_student_keeps_a_variant_of_their_own(school, student):
    set_id = school.problem_set({"kind": "lstm-forward"})
    opened = at_once([partial(student.problems, set_id)] * 4)
    assert opened == [opened[0]] * 4
    assert school.problem(opened[0][0]).key() != school.problem(school.student().problems(set_id)[0]).key()


@pytest.mark.parametrize("answers", [{"answer": "a quarter"}, {"answer": " "}, {}, {"answr": "0.25"}])
def test_what_cannot_be_marked_uses_no_attempt(school, student, answers):
    [problem] = student.problems(school.problem_set(attempts=1))
    student.submit(problem, answers, 422)
    assert student.submit(problem, RIGHT, 201)["attempt"] == 1


def test_an_unreadable_part_gives_its_cause_and_no_marks(school, student):
    [problem] = student.problems(school.problem_set({"kind": "lstm-forward"}))
    reply = student.submit(problem, school.problem(problem).key() | {"h1": "0.1 0.2"}, 422)
    assert [(each["part"], each["status"]) for each in reply["invalid"]] == [("h1", "invalid")]
    assert reply["invalid"][0]["feedback"]
    assert "correct" not in str(reply)


def test_the_attempt_limit_holds_under_simultaneous_requests(school, student):
    [problem] = student.problems(school.problem_set(attempts=2))
    send = partial(student.request, "POST", f"/problems/{problem}/submissions")
    replies = at_once([partial(send, {"answers": {"answer": str(guess)}}) for guess in range(8)])
    assert sorted(reply.status_code for reply in replies) == [201] * 2 + [409] * 6
    assert len(student.api("GET", f"/problems/{problem}")["submissions"]) == 2


def test_a_double_click_is_one_attempt(school, student):
    [problem] = student.problems(school.problem_set(attempts=1))
    replies = at_once([partial(student.submit, problem, WRONG)] * 4)
    assert len({reply["id"] for reply in replies}) == 1


def test_simultaneous_answers_to_different_problems_all_count(school, student):
    set_id = school.problem_set(*[NUMBER] * 6)
    at_once([partial(student.submit, problem, RIGHT) for problem in student.problems(set_id)])
    assert school.score(set_id, student) == 1


@pytest.mark.parametrize(("keep", "score"), [("best", 1), ("last", 0)])
def test_the_best_or_the_last_attempt_counts(school, student, keep, score):
    set_id = school.problem_set(keep=keep)
    [problem] = student.problems(set_id)
    student.submit(problem, RIGHT)
    student.submit(problem, WRONG)
    assert school.score(set_id, student) == score


@pytest.mark.parametrize(
    ("per", "hours", "score"), [("once", 1, 1), ("once", 50, 0.7), ("day", 2, 0.7), ("day", 26, 0.4), ("day", 200, 0)]
)
def test_late_work_is_penalised(school, student, clock, per, hours, score):
    set_id = school.problem_set(due_at=clock.after(hours=1), late_penalty_percent=30, late_penalty_per=per)
    [problem] = student.problems(set_id)
    clock.advance(hours=hours)
    student.submit(problem, RIGHT)
    assert school.score(set_id, student) == score


def test_a_set_takes_answers_only_between_opening_and_closing(school, student, clock):
    set_id = school.problem_set(opens_at=clock.after(hours=1), closes_at=clock.after(hours=2))
    assert student.problems(set_id) == []
    clock.advance(hours=2)
    [problem] = student.problems(set_id)
    student.submit(problem, WRONG, 201)
    clock.advance(minutes=2, seconds=1)
    student.submit(problem, RIGHT, 409)
    student.save(problem, RIGHT, 1, 409)


def test_a_stale_draft_is_refused_with_the_newer_one(school, student):
    [problem] = student.problems(school.problem_set())
    assert student.save(problem, RIGHT)["version"] == 1
    assert student.save(problem, RIGHT)["version"] == 1
    refusal = student.save(problem, WRONG, 0, 409)
    assert (refusal["version"], refusal["answers"]) == (1, RIGHT)


def test_another_student_cannot_reach_the_work(school, student):
    [problem] = student.problems(school.problem_set())
    other = school.student()
    other.api("GET", f"/problems/{problem}", status=404)
    other.submit(problem, RIGHT, 404)
    other.save(problem, RIGHT, 0, 404)
    other.pages.get(f"/problems/{problem}", 404)


def test_practice_is_unlimited_and_has_its_solution(school, student):
    problem = student.api("POST", f"/courses/{school.course_id}/practice", {"kind": "gru-forward"}, 201)
    assert student.submit(problem["id"], problem["key"])["score"] == 1
    assert "Worked solution" in student.pages.get(f"/problems/{problem['id']}").text
    student.api("POST", f"/courses/{school.course_id}/practice", {"kind": "number"}, 422)


def test_a_stale_tab_cannot_submit_over_newer_work(school, student):
    [problem] = student.problems(school.problem_set())
    student.save(problem, RIGHT)
    assert (
        student.api("POST", f"/problems/{problem}/submissions", {"answers": WRONG, "version": 0}, 409)["answers"]
        == RIGHT
    )


def test_a_programs_submission_stands_in_for_a_missing_draft_but_replaces_none(school, student):
    [problem] = student.problems(school.problem_set())

    def draft():
        return student.api("GET", f"/problems/{problem}")["draft"]

    student.submit(problem, WRONG)
    assert draft() == WRONG
    student.save(problem, {"answer": "0.2"})
    student.submit(problem, {"answer": "7"})
    assert draft() == {"answer": "0.2"}
    student.api("POST", f"/problems/{problem}/submissions", {"answers": RIGHT, "version": 1})
    assert draft() == RIGHT


def test_work_on_a_removed_question_keeps_its_set_from_being_deleted(school, student):
    homework = school.problem_set(NUMBER, NUMBER)
    student.submit(student.problems(homework)[0], RIGHT)
    school.instructor.api("DELETE", f"/questions/{school.questions(homework)[0]}")
    assert school.score(homework, student) is None
    school.instructor.api("DELETE", f"/sets/{homework}", status=409)


def test_boxes_that_were_cleared_stay_clear(school, student):
    [problem] = student.problems(school.problem_set())
    student.submit(problem, WRONG)
    student.save(problem, {})
    assert student.api("GET", f"/problems/{problem}")["draft"] == {}


def test_a_paper_loads_the_latest_attempts_and_the_one_that_counts(school, student):
    homework = school.problem_set(attempts=30)
    [problem] = student.problems(homework)
    for guess in ("0.25", *map(str, range(23))):
        student.submit(problem, {"answer": guess}, 201)
    [shown] = student.api("GET", f"/sets/{homework}/paper")["problems"]
    assert [each["attempt"] for each in shown["submissions"]] == [1, *range(5, 25)]
    assert (shown["attempts_used"], shown["attempts_left"], shown["score"]) == (24, 6, 1)
    assert len(student.api("GET", f"/problems/{problem}")["submissions"]) == 24


CHOICE = {"kind": "choice", "options": {"prompt": "Which?", "right": ["This"], "wrong": ["That", "Neither"]}}


def test_a_marked_choice_ends_the_problem_and_reopens_only_when_confirmed(school, student):
    homework = school.problem_set(CHOICE, show_solutions="finished")
    [problem] = student.problems(homework)
    variant = school.problem(problem)
    assert student.api("GET", f"/problems/{problem}")["attempts_left"] == 1
    student.submit(problem, variant.samples().wrong[0], 201)
    student.submit(problem, variant.key(), 409)
    shown = student.api("GET", f"/problems/{problem}")
    assert (shown["takes_answers"], shown["key"]) == (False, variant.key())
    school.instructor.api("PATCH", f"/sets/{homework}", {"retry_choices": True}, 409)
    school.instructor.api("PATCH", f"/sets/{homework}", {"retry_choices": True, "despite_solutions": True})
    student.submit(problem, variant.key(), 201)


def test_a_choice_stays_settled_however_many_attempts_follow_it(school, student):
    [problem] = student.problems(school.problem_set({"kind": "concept-check"}))
    parts = [part for part in school.problem(problem).parts.values() if part.choices]
    first, second = ({part.id: part.choices[0].id} for part in parts[:2])
    student.submit(problem, first, 201)
    for spaces in range(21):
        student.submit(problem, {name: text + " " * spaces for name, text in second.items()}, 201)
    student.submit(problem, {parts[0].id: parts[0].choices[1].id}, 409)
    assert student.api("GET", f"/problems/{problem}")["settled"].keys() == (first | second).keys()


def test_a_page_totals_the_set_as_it_now_is_without_reading_its_questions(school, student):
    set_id = school.problem_set(*(NUMBER | {"points": points} for points in (1, 2, 4)))
    first = student.problems(set_id)[0]

    def total(answers):
        with school.counting_queries() as statements:
            html = student.pages.script("POST", f"/problems/{first}/submissions", {"answers": answers})["total"]
        return re.search("<strong>(.*)</strong>", html)[1], any(
            "\nFROM questions" in each[-250:] for each in statements
        )

    assert total(RIGHT) == ("1 / 7", False)
    school.instructor.api("DELETE", f"/questions/{school.questions(set_id)[1]}")
    assert total(WRONG) == ("1 / 5", False)
    # The student has not been dealt this one yet.
    school.instructor.api(
        "POST", f"/sets/{set_id}/questions", NUMBER | {"points": 8}, query_string={"despite_finished": True}
    )
    assert total(RIGHT) == ("1 / 13", True)


@pytest.mark.parametrize(
    ("table", "column", "value"), [(User, "disabled", True), (Token, "use", "api"), (Token, "expires_at", LONG_AGO)]
)
def test_a_paper_is_not_opened_by_a_sign_in_that_has_ended(school, student, table, column, value):
    path = f"/sets/{school.problem_set()}/paper"
    student.pages.get(path)
    with school.site.transaction() as db:
        db.execute(update(table).values({column: value}))
    assert "/sign-in" in student.pages.get(path, 302).location
