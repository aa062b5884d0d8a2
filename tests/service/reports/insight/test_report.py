from collections import Counter

import pytest
from scipy import stats
from sqlalchemy import delete, select, update

import problems
from service.attempts.models import Submission
from service.attempts.scoring import Change, remark
from service.people.courses.models import Member
from service.reports.insight.models import Digest
from service.reports.insight.refreshing import catch_up_on_latest
from service.sets.models import ProblemSet, Question
from tests.guards.furnished_paper import uploaded_answers
from tests.problems.marking.students import Forward
from tests.school import NUMBER, RIGHT, WRONG

FORWARD = {"kind": "lstm-forward"}
CHOICE = {"kind": "choice", "options": {"prompt": "Which?", "right": ["tanh"], "wrong": ["sigmoid", "ReLU", "none"]}}
FORMULA = {"kind": "formula", "options": {"prompt": "Slope?", "key": "o*(1-h)", "symbols": ["o", "h"]}}


def insight(school, set_id, query=""):
    return school.instructor.api("GET", f"/sets/{set_id}/insight{query}")


def by_hand(problem, mistake=None):
    return Forward(problem.public_data(), mistake).work().answers(problem.parts)


def sit(school, set_id, *sheets, **place):
    """A new student submits each sheet to the first problem. A function makes its sheet from the problem."""
    student = school.student(**place)
    problem_id = student.problems(set_id)[0]
    for sheet in sheets:
        student.submit(problem_id, sheet(school.problem(problem_id)) if callable(sheet) else sheet)
    return student


def making(mistake):
    return lambda problem: by_hand(problem, mistake)


def picking(words):
    return lambda problem: {"answer": next(c.id for c in problem.parts["answer"].choices if c.label.en == words)}


def flags(school, question, sheets):
    set_id = school.problem_set(question)
    for sheet in sheets:
        sit(school, set_id, {"answer": sheet} if isinstance(sheet, str) else sheet)
    found = insight(school, set_id)["problems"][0]["flags"]
    assert ("Many students agree" in school.instructor.pages.get(f"/sets/{set_id}/insight").text) == bool(found)
    return found


def test_a_set_that_nobody_has_answered(school):
    set_id = school.problem_set(FORWARD)
    sit(school, set_id)
    found = insight(school, set_id)
    assert (found["students"], found["scored"], found["mean"], found["problems"][0]["answered"]) == (1, 0, None, 0)
    assert "Nobody has submitted" in school.instructor.pages.get(f"/sets/{set_id}/insight").text


def test_distribution_difficulty_and_discrimination(school):
    set_id = school.problem_set(*(NUMBER | {"points": points} for points in (1, 2, 7)))
    table = [(1, 1, 1), (1, 1, 0), (1, 0, 0), (0, 1, 0), (0, 0, 0), (1, 1, 1)]
    for row in table:
        student = school.student()
        for problem, right in zip(student.problems(set_id), row, strict=True):
            student.submit(problem, RIGHT if right else WRONG)
    found = insight(school, set_id)
    assert found["distribution"] == [1, 1, 1, 1, 0, 0, 0, 0, 0, 2]
    assert (found["mean"], found["median"]) == pytest.approx((2.6 / 6, 0.25))
    assert [each["difficulty"] for each in found["problems"]] == pytest.approx([4 / 6, 4 / 6, 2 / 6])
    expected = stats.pointbiserialr([a for a, b, c in table], [2 * b + 7 * c for a, b, c in table]).statistic
    assert found["problems"][0]["discrimination"] == pytest.approx(expected)
    page = school.instructor.pages.get(f"/sets/{set_id}/insight").text
    assert "<svg" in page
    assert f">{expected:.2f}<" in page


def test_steps_go_by_first_answers_and_mistakes_by_student(school):
    set_id = school.problem_set(FORWARD)
    sit(school, set_id, making("no-tanh-on-cell"), making(None))
    sit(school, set_id, lambda problem: {"f1": problem.key()["f1"]}, making("no-tanh-on-cell"), making("no-bias"))
    sit(school, set_id, lambda problem: {"f1": "7"})
    found = insight(school, set_id)
    steps = {step["part"]: step for step in found["problems"][0]["steps"]}
    assert [steps["f1"][status] for status in ("correct", "wrong", "blank")] == [2, 1, 0]
    assert [steps["h1"][status] for status in ("correct", "wrong", "blank", "wrong_share")] == [0, 2, 1, 1]
    assert steps["c2"]["wrong"] == 0
    assert [(each["id"], each["students"]) for each in found["mistakes"]] == [("no-tanh-on-cell", 2), ("no-bias", 1)]
    assert "遗忘门" in school.instructor.pages.get(f"/sets/{set_id}/insight?language=zh").text


@pytest.mark.sqlite
def test_a_written_answer_is_mapped_by_rubric_point(school):
    set_id = school.problem_set({"kind": "concept", "options": {"question": "rnn-weakness"}})
    sit(school, set_id, lambda problem: problem.key())
    sit(school, set_id, {"answer": "Its gradients vanish."})
    long_range, vanishing = insight(school, set_id)["problems"][0]["steps"]
    assert (vanishing["correct"], long_range["correct"], long_range["wrong"] + long_range["review"]) == (2, 1, 1)


@pytest.mark.sqlite
def test_different_questions_under_one_part_id_are_not_pooled(school):
    set_id = school.problem_set({"kind": "derive-gradient"})
    students = [sit(school, set_id, lambda problem: problem.key()) for _ in range(6)]
    asked = Counter(school.problem(each.problems(set_id)[0]).parts["answer"].spoken.en for each in students)
    steps = insight(school, set_id)["problems"][0]["steps"]
    assert {step["name"]: step["correct"] for step in steps if step["part"] == "answer"} == asked


def test_staff_dropped_students_and_other_sections_are_left_out(school):
    set_id = school.problem_set()
    student = sit(school, set_id, RIGHT, section="A")
    sit(school, set_id, WRONG, section="B")
    assistant = sit(school, set_id, WRONG, role="assistant", assists=["A"])
    dropped = sit(school, set_id, WRONG, section="A")
    with school.site.transaction() as db:
        db.execute(update(Member).filter_by(id=dropped.member_id).values(dropped=True))

    def seen(found):
        return found["students"], found["mean"], found["problems"][0]["difficulty"]

    assert seen(insight(school, set_id)) == (2, 0.5, 0.5)
    assert seen(insight(school, set_id, "?section=B")) == (1, 0, 0)
    assert seen(assistant.api("GET", f"/sets/{set_id}/insight")) == (1, 1, 1)
    assert seen(assistant.api("GET", f"/sets/{set_id}/insight?section=B")) == (0, None, None)
    for path in (f"/sets/{set_id}/insight", f"/sets/{set_id}/lookalikes"):
        student.api("GET", path, status=403)
        student.pages.get(path, 403)


@pytest.mark.sqlite
class TestAgreement:
    def test_one_number_however_it_is_written(self, school):
        [flag] = flags(school, NUMBER, ["0.3333", "1/3", "0,333", "3.333e-1", "０.３３３３", "0.333", "0.25", "9"])
        assert (flag["cause"], flag["students"], flag["with_key"], flag["answered"]) == ("answer", 6, 1, 8)
        assert "0.333" in flag["shared"]
        assert "0.25" in flag["key"]

    def test_one_formula_however_it_is_written(self, school):
        [flag] = flags(school, FORMULA, ["o*(1-h^2)", "o - o*h^2", "(1-h)(1+h)o", "o(1-h*h)", "o-h**2*o", "o"])
        assert flag["students"] == 5

    def test_one_option_wherever_it_was_shuffled_to(self, school):
        [flag] = flags(school, CHOICE, [picking("sigmoid")] * 7 + [picking("tanh")])
        assert (flag["shared"], flag["key"], flag["students"]) == ("sigmoid", "tanh", 7)

    def test_another_convention_on_random_numbers(self, school):
        [flag] = flags(school, {"kind": "gru-forward"}, [making("swapped-update")] * 6 + [making(None)] * 2)
        assert (flag["cause"], flag["students"], flag["answered"]) == ("mistake", 6, 8)

    @pytest.mark.parametrize(
        ("question", "sheets"),
        [
            (NUMBER, ["0.31", "0.32", "0.33", "0.34", "0.35", "0.36"]),
            (NUMBER, ["0.0001", "0.0002", "0.0003", "0.0004", "0.0005"]),
            (NUMBER, ["0.5", "0.5"]),
            (CHOICE, [picking("sigmoid")] * 12 + [picking("tanh")] * 12),
            (FORWARD, [making(each) for each in ("no-bias", "no-bias", "stale-state", "sigmoid-sign", None, None)]),
        ],
        ids=["hard", "tiny but different", "two students", "a good wrong option", "assorted mistakes"],
    )
    def test_no_alarm(self, school, question, sheets):
        assert flags(school, question, sheets) == []

    def test_a_void_problem_is_not_flagged(self, school):
        assert flags(school, NUMBER, ["0.5"] * 4)
        with school.site.transaction() as db:
            db.execute(update(Question).values(void=True))
            set_id = db.scalar(select(ProblemSet.id))
        assert insight(school, set_id)["problems"][0]["flags"] == []


def test_digests_wait_until_a_rush_is_over(school, monkeypatch):
    monkeypatch.setattr("service.reports.insight.refreshing._RUSH", 3)

    def digests_after_a_round():
        with school.site.transaction() as db:
            catch_up_on_latest(db)
            return db.query(Digest).count()

    set_id = school.problem_set()
    sit(school, set_id, WRONG)
    digests_after_a_round()
    assert digests_after_a_round() == 1
    for answers in (RIGHT, WRONG):
        sit(school, set_id, answers)
    assert [digests_after_a_round(), digests_after_a_round()] == [1, 3]


def test_digests_follow_submissions_and_new_marks(school):
    set_id = school.problem_set()
    student = sit(school, set_id, WRONG)
    sit(school, set_id)
    school.instructor.api("POST", f"/courses/{school.course_id}/practice", FORWARD)

    def stored():
        with school.site.transaction() as db:
            catch_up_on_latest(db)
            return db.execute(select(Digest.version, Digest.score).order_by(Digest.variant_id)).all()

    assert stored() == [(1, 0), (0, 0)]
    with school.counting_queries() as statements:
        student.submit(student.problems(set_id)[0], RIGHT)
    assert not [each for each in statements if "digests" in each]
    assert stored() == [(2, 0), (0, 0)]
    with school.site.transaction() as db:
        first = db.scalars(select(Submission).filter_by(attempt=1)).one()
        remark(db, first, first.variant.problem.grade(RIGHT), Change("regrade", None), may_lower=False)
    assert insight(school, set_id)["problems"][0]["difficulty"] == 1
    with school.site.transaction() as db:
        db.execute(delete(Digest))
    assert insight(school, set_id)["problems"][0]["difficulty"] == 1
    assert stored() == [(3, 1), (0, 0)]


@pytest.mark.sqlite
def test_every_kind_can_be_summed_up(school):
    set_id = school.problem_set(*({"kind": kind} for kind in problems.kind_names()))
    for pick in (0, -1):
        student = school.student()
        for problem_id in student.problems(set_id):
            problem = school.problem(problem_id)
            sheet = uploaded_answers(student, problem_id) if problem.kind == "upload" else problem.samples().wrong[pick]
            student.submit(problem_id, dict(sheet))
    for each in insight(school, set_id)["problems"]:
        assert (each["answered"], each["difficulty"] < 1, bool(each["steps"])) == (2, True, True), each["title"]
    school.instructor.pages.get(f"/sets/{set_id}/insight")
    assert school.instructor.api("GET", f"/sets/{set_id}/lookalikes")["count"] == 0
