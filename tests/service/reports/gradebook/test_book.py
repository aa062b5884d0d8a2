import pytest
from sqlalchemy import insert, update

from service.attempts.models import Sitting
from service.people.courses.models import Course, Member
from service.platform.jobs.queue import enqueue
from service.sets.models import ProblemSet, Question
from tests.school import NUMBER, RIGHT, WRONG


def scores(book):
    return [(row["name"], row["scores"], row["total"]) for row in book["students"]]


def names(book):
    return [row["name"] for row in book["students"]]


def test_the_instructor_sees_stored_scores(school, term):
    book = school.instructor.api("GET", term.path)
    assert scores(book) == [("Ada Lovelace", [4, 2], 6), ("bo Émile", [None, None], 0), ("张伟", [1, None], 1)]
    assert [(each["points"], each["mean"], each["scored"]) for each in book["columns"]] == [(4, 2.5, 2), (2, 2, 1)]
    assert (book["points"], book["sections"]) == (6, ["A", "B"])
    page = school.instructor.pages.get(term.path).text
    assert all(text in page for text in ("张伟", "00123", "Week 2", ">2.5<"))


def test_a_set_is_listed_by_problem(school, term):
    book = school.instructor.api("GET", f"/sets/{term.first}/scores")
    assert scores(book) == [("Ada Lovelace", [1, 3], 4), ("bo Émile", [None, None], 0), ("张伟", [1, 0], 1)]
    assert "张伟" in school.instructor.pages.get(f"/sets/{term.first}/scores").text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("section=B", ["bo Émile", "张伟"]),
        ("search=éMILE+BO", ["bo Émile"]),
        ("search=００１２３", ["Ada Lovelace"]),
        ("search=张&section=A", []),
        ("search=%25", []),
        ("sort=-total", ["Ada Lovelace", "张伟", "bo Émile"]),
        ("sort=student_id", ["bo Émile", "Ada Lovelace", "张伟"]),
        ("sort={first}&language=zh", ["bo Émile", "张伟", "Ada Lovelace"]),
    ],
)
@pytest.mark.sqlite
def test_filters_and_order(school, term, query, expected):
    path = f"{term.path}?{query.format(first=term.first)}"
    assert names(school.instructor.api("GET", path)) == expected
    assert school.instructor.pages.get(path).text.count("/gradebook/students/") == len(expected)


@pytest.mark.sqlite
def test_a_bad_query_names_its_field(school, term):
    for query in ("sort=password", "sort=999999", "page=0", "page=x"):
        assert school.instructor.api("GET", f"{term.path}?{query}", status=422)["field"] == query.split("=")[0]
        school.instructor.pages.get(f"{term.path}?{query}", 422)


def test_only_present_students_and_opened_sets_are_listed(school, term, clock):
    school.instructor.submit(school.instructor.problems(term.second)[0], WRONG)
    draft = school.problem_set(published=False)
    school.instructor.submit(school.instructor.problems(draft)[0], RIGHT)
    school.problem_set(opens_at=clock.after(days=1))
    with school.site.transaction() as db:
        db.execute(update(Member).filter_by(id=term.wei.member_id).values(dropped=True))
        db.execute(update(ProblemSet).filter_by(id=term.second).values(published=False))
    book = school.instructor.api("GET", term.path)
    assert scores(book) == [("Ada Lovelace", [4, 2], 6), ("bo Émile", [None, None], 0)]
    assert [column["mean"] for column in book["columns"]] == [4, 2]


def test_provisional_scores_are_marked(school, term, awaiting_review):
    book = school.instructor.api("GET", term.path)
    assert [row["provisional"] for row in book["students"]] == [[], [], [term.first]]
    assert [column["provisional"] for column in book["columns"]] == [1, 0]
    for path, figures in ((term.path, 3), (f"/sets/{term.first}/scores", 2)):
        assert school.instructor.pages.get(path).text.count('<abbr title="Provisional">') == figures


def test_each_cell_follows_a_change_that_leaves_the_total_alone(school):
    student, set_id = school.student(), school.problem_set(NUMBER, NUMBER)
    first, second = student.problems(set_id)
    student.submit(first, {"answer": "0.25"})
    typed = {f"score-{first}.points": 4, f"score-{second}.points": 6}
    typed |= {f"score-{each}.reason": "Swapped" for each in (first, second)}
    school.instructor.pages.post(f"/sets/{set_id}/students/{student.member_id}", typed)
    assert scores(school.instructor.api("GET", f"/sets/{set_id}/scores")) == [(student.name, [4, 6], 10)]


@pytest.mark.parametrize("locked", [False, True])
def test_an_upgrade_fills_in_the_scores_of_each_problem(school, term, locked):
    before = school.instructor.api("GET", f"/sets/{term.first}/scores")
    with school.site.transaction() as db:
        db.execute(update(Sitting).values(problem_scores={}))
        db.execute(update(Course).values(locked=locked))
        enqueue(db, "rescore-sets", {}, lane="rescoring")
    school.run_worker()
    assert school.instructor.api("GET", f"/sets/{term.first}/scores") == before


def staff_paths(term):
    lms = [f"{term.path}/{name}{ending}" for name in ("canvas", "moodle") for ending in ("", ".csv")]
    scores = f"/sets/{term.first}/scores"
    return [term.path, f"{term.path}.csv", *lms, scores, f"{scores}.csv"]


def test_assistants_see_their_sections_and_students_nothing(school, term):
    assistant, stranger = school.assistant("A"), school.person()
    for path in staff_paths(term):
        for reply in (assistant.request("GET", path), assistant.pages.get(path)):
            assert reply.status_code == 200
            assert "张伟" not in reply.text
            assert term.wei.email not in reply.text
    assert names(assistant.api("GET", f"{term.path}?section=B")) == []
    assert assistant.api("GET", term.path)["sections"] == ["A"]
    assistant.api("GET", f"{term.path}/students/{term.wei.member_id}", status=404)
    for path in (*staff_paths(term), f"{term.path}/students/{term.ada.member_id}"):
        term.ada.api("GET", path, status=403)
        term.ada.pages.get(path, 403)
        stranger.api("GET", path, status=404)


def test_history_shows_each_attempt_and_what_counts(school, clock):
    student = school.student("<b>Eve</b>")
    set_id = school.problem_set(
        NUMBER | {"points": 4}, NUMBER | {"points": 1}, due_at=clock.after(hours=1), late_penalty_percent=25
    )
    school.problem_set(NUMBER | {"points": 5})
    problem = student.problems(set_id)[0]
    student.submit(problem, WRONG)
    clock.advance(hours=2)
    student.submit(problem, RIGHT)
    path = f"/courses/{school.course_id}/gradebook/students/{student.member_id}"
    history = school.instructor.api("GET", path)
    assert (history["total"], history["points"]) == (3, 10)
    assert [each["score"] for each in history["sets"]] == [0.6, None]
    answered, unanswered = history["sets"][0]["problems"]
    assert [(each["score"], each["late"], each["counts"]) for each in answered["attempts"]] == [
        (0, False, False),
        (1, True, True),
    ]
    assert (answered["score"], unanswered["score"], unanswered["attempts"]) == (0.75, None, [])
    page = school.instructor.pages.get(path).text
    assert "&lt;b&gt;Eve" in page
    assert "3 / 4" in page


def test_a_removed_question_leaves_the_list(school, term):
    with school.site.transaction() as db:
        db.execute(update(Question).filter_by(set_id=term.first, position=1).values(removed=True))
    assert [row["scores"] for row in school.instructor.api("GET", f"/sets/{term.first}/scores")["students"]] == [
        [3],
        [None],
        [0],
    ]


def test_pages_hold_a_hundred_students_and_keep_the_filter(school, term):
    with school.site.transaction() as db:
        places = [{"course_id": school.course_id, "name": f"S{number:03}", "section": "C"} for number in range(130)]
        db.execute(insert(Member), places)
    book = school.instructor.api("GET", f"{term.path}?section=C&page=2")
    assert (book["count"], names(book)) == (130, [f"S{number}" for number in range(100, 130)])
    assert len(names(school.instructor.api("GET", term.path))) == 133
    assert "section=C&amp;" in school.instructor.pages.get(f"{term.path}?section=C").text.partition('rel="next"')[2]
    assert "S129" in school.instructor.pages.get(f"{term.path}?section=C&page=9").text
