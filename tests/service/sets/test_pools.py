"""Each student is asked some of a pool, and everything that walks a set's questions agrees on which."""

from collections import Counter
from functools import partial
from random import Random

import pytest

from service.sets.models import ProblemSet, Question
from tests.school import NUMBER, RIGHT, WRONG, at_once


def asking(name, pool="A", points=5):
    return {"kind": "number", "points": points, "pool": pool, "options": NUMBER["options"] | {"title": name}}


def pooled_set(school, size=4, draw=2, **rules):
    """A problem of 10 points for everyone, then a pool at 5 points each."""
    questions = [asking("Common", None, 10), *(asking(f"Pooled-{number}") for number in range(size))]
    return school.problem_set(*questions, pools={"A": draw}, **rules)


def paper(student, set_id):
    """By title, the ids of their problems."""
    return {each["title"]: each["id"] for each in student.api("GET", f"/sets/{set_id}/paper")["problems"]}


def question_ids(school, set_id):
    return {
        each["options"]["title"]: each["id"] for each in school.instructor.api("GET", f"/sets/{set_id}")["questions"]
    }


def drawn_and_not(school, student, set_id):
    """The id of a pooled question that they have, and of one that they have not."""
    own, ids = paper(student, set_id), question_ids(school, set_id)
    return tuple(next(ids[name] for name in ids if name != "Common" and (name in own) == has) for has in (True, False))


def test_every_draw_and_every_order_comes_up_about_equally():
    questions = [Question(id=number, pool="A" if number else None, points=1, void=False) for number in range(4)]
    problem_set = ProblemSet(pool_draws={"A": 2}, shuffle=True, questions=questions)
    papers = Counter(tuple(each.id for each in problem_set.deal()) for _ in range(3600))
    # Three pairs in six orders, 200 times each. The bounds are seven standard deviations away.
    assert len(papers) == 18
    assert all(100 < count < 300 for count in papers.values())


def test_a_student_meets_only_their_draw_and_all_totals_agree(school):
    set_id, students = pooled_set(school, shuffle=True), [school.student() for _ in range(3)]
    for student in students:
        own = paper(student, set_id)
        assert len(own) == 3
        assert "Common" in own
        assert list(paper(student, set_id)) == list(own)
        seen = student.pages.get(f"/sets/{set_id}/paper").text + str(
            student.api("GET", f"/courses/{school.course_id}/sets")
        )
        assert {name for name in question_ids(school, set_id) if name in seen} == own.keys()
        for title, problem in own.items():
            student.submit(problem, WRONG if title == "Common" else RIGHT)
        shown = student.api("GET", f"/sets/{set_id}/paper")
        assert (shown["score"], shown["set"]["points"]) == (0.5, 20)
    for path in (f"/sets/{set_id}/scores", f"/courses/{school.course_id}/gradebook"):
        book = school.instructor.api("GET", path)
        assert book["points"] == 20
        assert [(row["total"], sum(filter(None, row["scores"]))) for row in book["students"]] == [(10, 10)] * 3
    insight = school.instructor.api("GET", f"/sets/{set_id}/insight")
    assert (insight["mean"], sum(each["answered"] for each in insight["problems"])) == (0.5, 9)


def test_tabs_opened_together_get_one_draw(school):
    set_id, student = pooled_set(school, size=8, shuffle=True), school.student()
    papers = at_once([partial(student.problems, set_id)] * 4)
    assert len(papers[0]) == 3
    assert papers == [papers[0]] * 4


def test_the_total_is_shown_once_the_students_own_problems_are_finished(school):
    set_id, student = pooled_set(school, attempts=1, show_marks="finished"), school.student()
    for problem in student.problems(set_id):
        assert student.api("GET", f"/sets/{set_id}/paper")["score"] is None
        student.submit(problem, RIGHT)
    assert student.api("GET", f"/sets/{set_id}/paper")["score"] == 1


@pytest.mark.sqlite
def test_a_void_problem_pays_those_who_drew_it_and_is_drawn_no_more(school):
    set_id, holder = pooled_set(school, size=2, draw=1), school.student()
    holder.submit(paper(holder, set_id)["Common"], RIGHT)
    void, _other = drawn_and_not(school, holder, set_id)
    regrade = school.instructor.api("POST", f"/questions/{void}/regrades", {"reason": "Broken", "void": True})
    school.run_worker()
    school.instructor.api("POST", f"/regrades/{regrade['id']}/apply", {})
    school.run_worker()
    for student in (school.student() for _ in range(4)):
        assert drawn_and_not(school, student, set_id)[1] == void
        student.submit(paper(student, set_id)["Common"], RIGHT)
    rows = school.instructor.api("GET", f"/sets/{set_id}/scores?sort=total")["students"]
    assert [(row["total"], sum(filter(None, row["scores"]))) for row in rows] == [(10, 10)] * 4 + [(15, 15)]


@pytest.mark.sqlite
def test_a_started_exams_pool_can_grow_but_takes_nothing_back(school):
    set_id, student = pooled_set(school, time_limit_minutes=30), school.student()
    student.api("POST", f"/sets/{set_id}/start")
    own, teach = paper(student, set_id), school.instructor.api
    drawn, _undrawn = drawn_and_not(school, student, set_id)
    added = teach("POST", f"/sets/{set_id}/questions", {"kind": "number", "pool": "A"})
    assert added["points"] == 5
    for draw in (1, 3):
        teach("PATCH", f"/sets/{set_id}/pools", {"pools": {"A": draw}}, 409)
    student.api("POST", f"/sets/{set_id}/hand-in", {})
    assert "Correct and regrade" in teach("DELETE", f"/questions/{drawn}", status=409)["error"]
    teach("PATCH", f"/questions/{drawn}", {"points": 7})
    assert teach("GET", f"/sets/{set_id}")["points"] == 24
    assert paper(student, set_id) == own


@pytest.mark.sqlite
def test_an_untouched_problem_is_replaced_and_restoring_it_keeps_the_replacement(school):
    set_id, student = pooled_set(school, size=2, draw=1), school.student()
    drawn, undrawn = drawn_and_not(school, student, set_id)
    school.instructor.api("DELETE", f"/questions/{drawn}")
    own = paper(student, set_id)
    for problem in own.values():
        student.submit(problem, RIGHT)
    school.instructor.api("POST", f"/questions/{drawn}/restore")
    assert (paper(student, set_id), school.score(set_id, student)) == (own, 1)
    school.instructor.api("DELETE", f"/questions/{undrawn}", status=409)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 12))])
def test_no_run_of_edits_makes_totals_differ_or_loses_work(school, seed):
    chance, set_id, teach = Random(seed), pooled_set(school, shuffle=True), school.instructor.request
    students, every_id = [school.student() for _ in range(3)], school.questions(set_id)
    for step in range(14):
        question, pool = chance.choice(every_id), chance.choice("AB")
        reply = chance.choice(
            [
                partial(teach, "DELETE", f"/questions/{question}"),
                partial(teach, "POST", f"/questions/{question}/restore"),
                partial(teach, "PATCH", f"/questions/{question}", {"points": chance.choice([5, 10])}),
                partial(teach, "POST", f"/sets/{set_id}/questions", asking(f"New-{step}", pool)),
                partial(teach, "PATCH", f"/sets/{set_id}/pools", {"pools": {pool: chance.randint(1, 3)}}),
                partial(teach, "PATCH", f"/sets/{set_id}/pools", {"pool_of": {question: chance.choice([pool, None])}}),
            ]
        )()
        assert reply.status_code < 500
        stored = school.instructor.api("GET", f"/sets/{set_id}")
        pool_of = {each["options"]["title"]: each["pool"] for each in stored["questions"]}
        student = students[chance.randrange(1 + step // 5)]
        shown = student.api("GET", f"/sets/{set_id}/paper")
        assert Counter(filter(None, (pool_of[each["title"]] for each in shown["problems"]))) == stored["pools"]
        assert sum(each["points"] for each in shown["problems"]) == stored["points"]
        earned = sum(each["points"] * (each["score"] or 0) for each in shown["problems"])
        assert (shown["score"] or 0) * stored["points"] == pytest.approx(earned)
        student.submit(chance.choice(shown["problems"])["id"], RIGHT)


@pytest.mark.sqlite
def test_pools_and_shuffling_travel_in_files_and_copies(school):
    set_id, teach = pooled_set(school, shuffle=True), school.instructor.api
    text = school.instructor.request("GET", f"/sets/{set_id}/file").text
    course = teach("POST", f"/courses/{school.course_id}/copy", {"title": "Next term"})
    [in_course] = teach("GET", f"/courses/{course['id']}/sets")
    copies = [
        teach("POST", f"/courses/{school.course_id}/set-files", data=text),
        teach("POST", f"/sets/{set_id}/copy"),
        teach("GET", f"/sets/{in_course['id']}"),
    ]
    assert [(each["pools"], each["shuffle"], each["points"]) for each in copies] == [({"A": 2}, True, 20)] * 3
    assert teach("PUT", f"/sets/{set_id}/file", data=text.replace("A: 2", "A: 3"))["points"] == 25


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("pools", "second", "line", "cause"),
    [
        ("{A: 3}", "{kind: number, pool: A}", 2, "as it holds 2"),
        ("{A: 0}", "{kind: number, pool: A}", 2, "1 or more"),
        ("{A: 1, B: 1}", "{kind: number, pool: A}", 2, "as it holds 0"),
        ("{A: 1}", "{kind: number, pool: a}", 5, "how many problems “a”"),
        ("{A: 1}", "{kind: number, pool: A, points: 4}", 5, "the same points"),
    ],
)
def test_a_file_with_a_pool_at_fault_is_refused_at_its_line(school, pools, second, line, cause):
    text = f"title: T\npools: {pools}\nquestions:\n  - {{kind: number, pool: A}}\n  - {second}\n"
    [fault] = school.instructor.api("POST", f"/courses/{school.course_id}/set-files", data=text, status=422)["faults"]
    assert (fault["line"], cause in fault["error"]) == (line, True)


@pytest.mark.sqlite
def test_the_builder_makes_a_pool_and_takes_a_problem_out_with_points_of_its_own(school):
    set_id = school.problem_set(NUMBER, NUMBER, NUMBER, published=False)
    ids, save = school.questions(set_id), partial(school.instructor.pages.post, f"/sets/{set_id}/points")
    save({f"pool_of.{each}": "A" for each in ids})
    save({"pools.A": "2", f"points.{ids[1]}": "6"})
    assert (
        "Each student gets 2 of problems 1, 2, 3, at 6 pt each." in school.instructor.pages.get(f"/sets/{set_id}").text
    )
    save({f"pool_of.{ids[0]}": "", f"points.{ids[0]}": "1"})
    stored = school.instructor.api("GET", f"/sets/{set_id}")
    assert [(each["pool"], each["points"]) for each in stored["questions"]] == [(None, 1), ("A", 6), ("A", 6)]
    assert "must have the same points" in save({f"pool_of.{ids[0]}": "A"}, 422).text


def test_a_void_question_shows_its_points_once_its_pool_draws_everything(school):
    set_id, student, teacher = pooled_set(school, size=2, draw=1), school.student(), school.instructor
    student.submit(paper(student, set_id)["Common"], RIGHT)
    _own, other = drawn_and_not(school, student, set_id)
    regrade = teacher.api("POST", f"/questions/{other}/regrades", {"reason": "Broken", "void": True})["id"]
    school.run_worker()
    teacher.api("POST", f"/regrades/{regrade}/apply", {})
    school.run_worker()
    teacher.api("PATCH", f"/sets/{set_id}/pools", {"pools": {"A": 2}})
    row = teacher.api("GET", f"/sets/{set_id}/scores")["students"][0]
    assert row["total"] == sum(filter(None, row["scores"])) == 15
