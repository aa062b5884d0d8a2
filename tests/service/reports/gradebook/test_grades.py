import csv
import io
import zipfile
from fractions import Fraction
from random import Random

import pytest
from sqlalchemy import select

from service.attempts.models import Sitting
from service.reports.gradebook.models import Excuse
from tests.school import NUMBER, RIGHT, WRONG
from tests.service.people.roster.office import Office
from tests.service.reports.gradebook.test_arithmetic import best_share
from tests.service.reports.test_one_figure import words

HOMEWORK, EXAMS = {"name": "Homework", "weight": 30}, {"name": "Exams", "weight": 70}


class Course:
    def __init__(self, school):
        self.school, self.teach, self.path = school, school.instructor.api, f"/courses/{school.course_id}"
        self.ada = school.student("Ada", student_id="001")

    def set(self, points, earned=None, **rules):
        set_id = self.school.problem_set(NUMBER | {"points": points}, **{"title": f"Out of {points}", **rules})
        if earned is not None:
            self.score(self.ada, set_id, earned / points)
        return set_id

    def score(self, student, set_id, share):
        with self.school.site.transaction() as db:
            db.add(Sitting(set_id=set_id, member_id=student.member_id, score=share))

    def weigh(self, *categories, status=200, **scheme):
        return self.teach("PUT", f"{self.path}/gradebook/weights", {"categories": categories, **scheme}, status)

    def excuse(self, set_id, member_id=None, method="PUT", status=204):
        self.teach(method, f"/sets/{set_id}/excuses/{member_id or self.ada.member_id}", {"reason": "Ill"}, status)

    def row(self):
        return self.teach("GET", f"{self.path}/gradebook?search=Ada")["students"][0]

    def own(self):
        return self.ada.api("GET", f"{self.path}/grade")

    def file(self, name):
        return list(csv.DictReader(io.StringIO(self.school.instructor.request("GET", self.path + name).text[1:])))


@pytest.fixture
def course(school):
    return Course(school)


def test_a_term_reads_the_same_on_pages_in_the_api_and_in_files(course, school):
    homework = [course.set(100, 80), course.set(50, 10), course.set(20, 1), ill := course.set(10, 2)]
    tutorial, exam = course.set(5, 0), course.set(60, 45)
    course.weigh(HOMEWORK | {"drop_lowest": 1, "sets": homework}, EXAMS | {"sets": [exam]}, left_out=[tutorial])
    course.excuse(ill)
    # 81 / 120 × 30 + 45 / 60 × 70
    row = course.row()
    assert (row["grade"], row["categories"], row["dropped"]) == (72.75, [67.5, 75], [homework[1]])
    assert (row["total"], row["points"], row["excused"], row["scores"][3]) == (136, 230, [ill], None)
    record = f"{course.path}/gradebook/students/{course.ada.member_id}"
    assert course.teach("GET", record)["grade"] == course.own()
    for page in (course.ada.pages.get(f"{course.path}/grade"), school.instructor.pages.get(record)):
        assert "20.25 (Homework) + 52.5 (Exams) = 72.75%" in words(page)
        assert "81 / 120 = 67.5% 67.5% × 30% = 20.25" in words(page)
    assert "Ill" not in course.ada.pages.get(f"{course.path}/grade").text
    assert "72.75 67.5 75 80 ( 10 ) 1 Excused 0 45" in words(school.instructor.pages.get(f"{course.path}/gradebook"))
    [line] = course.file("/gradebook.csv")
    assert ",".join([*line.values()][4:]) == "80,10,1,EX,0,45,136,59.13,,67.5,75,Out of 50,72.75"
    assert [*course.file("/gradebook/canvas.csv")[1].values()][5:] == ["80", "10", "1", "EX", "45"]
    assert [*course.file("/gradebook/moodle-id.csv")[0].values()][2:] == ["80", "20", "5", "", "75"]
    assert course.file(f"/gradebook/canvas.csv?set_id={tutorial}")[1]["Out of 5"] == "0"
    assert course.file("/gradebook/canvas.csv?course_grade=true")[1]["Course grade"] == "72.75"


@pytest.mark.sqlite
def test_a_random_class_gets_the_grades_that_exact_fractions_give(course, school):
    random = Random(17)
    points = {course.set(each): each for each in (1, 3, 7.5, 10, 10, 20, 33, 100, 45)}
    ids = list(points)
    groups = [(15.5, 2, ids[:5]), (24.5, 1, ids[5:7]), (60, 0, ids[7:8])]
    categories = [{"name": str(weight), "weight": weight, "drop_lowest": n, "sets": sets} for weight, n, sets in groups]
    course.weigh(*categories, left_out=ids[8:])
    expected = {}
    for _ in range(15):
        student, scores = school.student(), {}
        for set_id, most in points.items():
            fate, earned = random.random(), Fraction(random.randint(0, int(most * 100)), 100)
            if fate > 0.15:
                course.score(student, set_id, round(float(earned) / most, 9))
            if fate > 0.8:
                course.excuse(set_id, student.member_id)
            else:
                scores[set_id] = (earned if fate > 0.15 else 0, Fraction(most))
        shares = {
            Fraction(weight): best_share(own, drop)
            for weight, drop, sets in groups
            if (own := [scores[each] for each in sets if each in scores])
        }
        exact = 100 * sum(weight * share for weight, share in shares.items()) / sum(shares)
        expected[student.member_id] = int(exact * 100 + Fraction(1, 2)) / 100
        grade = student.api("GET", f"{course.path}/grade")
        assert grade["percent"] == expected[student.member_id]
        assert sum(each["contribution"] for each in grade["categories"]) == pytest.approx(grade["percent"])
        assert sum(each["weight_now"] for each in grade["categories"]) == pytest.approx(100)
    rows = course.teach("GET", f"{course.path}/gradebook?sort=-grade&search=Person")["students"]
    assert {row["id"]: row["grade"] for row in rows} == expected
    assert [row["grade"] for row in rows] == sorted(expected.values(), reverse=True)


@pytest.mark.sqlite
@pytest.mark.parametrize("rules", [{"show_marks": "never"}, {"show_marks": "closed"}, {"published": False}])
@pytest.mark.parametrize("fate", ["counts", "excused", "left out"])
def test_a_withheld_score_changes_nothing_that_the_student_sees(course, school, clock, rules, fate):
    course.set(10, 9), course.set(10, 6)
    secret = course.set(10, 0, closes_at=clock.after(days=1), **rules)
    course.weigh({"name": "All", "weight": 100, "drop_lowest": 1}, left_out=[secret] * (fate == "left out"))
    if fate == "excused":
        course.excuse(secret)
    before = course.own(), words(course.ada.pages.get(f"{course.path}/grade"))
    with school.site.transaction() as db:
        db.query(Sitting).filter_by(set_id=secret).update({"score": 1, "provisional": True})
    assert (course.own(), words(course.ada.pages.get(f"{course.path}/grade"))) == before
    assert (before[0]["percent"], course.row()["grade"]) == (90, 95 if fate == "counts" else 90)


def test_a_missed_set_counts_from_the_students_own_due_time(course, school, clock):
    course.set(10, 10)
    later = course.set(10, due_at=clock.after(days=1))
    course.teach("PUT", f"/sets/{later}/extensions/{course.ada.member_id}", {"due_at": clock.after(days=3)})
    bo = school.student()
    for grade in (100, 100, 50):
        assert (course.own()["percent"], course.row()["grade"]) == (grade, grade)
        clock.advance(days=2)
    assert [each["status"] for each in bo.api("GET", f"{course.path}/grade")["categories"][0]["sets"]] == [
        "missing"
    ] * 2


@pytest.mark.sqlite
def test_an_exam_counts_once_somebody_has_a_score_and_never_while_it_is_sat(course, school):
    course.set(10, 8)
    course.weigh(HOMEWORK, EXAMS)
    exam = course.set(10, time_limit_minutes=60, show_marks="finished")
    assert [(each["weight_now"], len(each["sets"])) for each in course.own()["categories"]] == [(100, 1), (0, 1)]
    course.score(school.student(), exam, 1)
    assert course.row()["grade"] == 24
    course.ada.api("POST", f"/sets/{exam}/start")
    assert course.row()["grade"] == course.own()["percent"] == 80


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("categories", "cause"),
    [
        ([HOMEWORK], "add up to 30"),
        ([HOMEWORK, EXAMS | {"name": "homework"}], "Two categories"),
        ([HOMEWORK, EXAMS | {"sets": [999]}], "no set with the id 999"),
        ([HOMEWORK | {"sets": [1]}, EXAMS | {"sets": [1]}], "listed twice"),
    ],
)
def test_a_faulty_scheme_is_refused_with_its_cause(course, categories, cause):
    set_id = course.set(10)
    named = [each | {"sets": [set_id if id_ == 1 else id_ for id_ in each.get("sets", [])]} for each in categories]
    assert cause in course.weigh(*named, status=404 if "999" in cause else 422)["error"]


@pytest.mark.sqlite
def test_the_form_removes_a_category_and_keeps_the_other_sets_where_they_were(course, school):
    first, second, third = course.set(1), course.set(2), course.set(3)
    fields = {"name_0": "", "drop_lowest_0": "0", "name_1": "Labs", "weight_1": "40", "name_3": "Rest"}
    fields |= {f"set_{first}": "0", f"set_{second}": "3", f"set_{third}": "left-out", "show_students": "false"}
    page = f"{course.path}/gradebook/weights"
    assert 'id="weight_3-error"' in school.instructor.pages.post(page, fields, 422).text
    school.instructor.pages.post(page, fields | {"weight_3": "60"}, 302)
    scheme = course.teach("GET", page)
    assert ([each["sets"] for each in scheme["categories"]], scheme["left_out"]) == ([[first], [second]], [third])
    course.ada.api("GET", f"{course.path}/grade", status=404)


def test_an_excuse_keeps_the_work_and_is_logged_once(course, school):
    course.set(10, 10)
    set_id = course.set(10)
    course.ada.submit(course.ada.problems(set_id)[0], WRONG)
    for method, grade in (("PUT", 100), ("PUT", 100), ("DELETE", 50), ("DELETE", 50)):
        course.excuse(set_id, method=method)
        assert course.row()["grade"] == grade
    log = course.teach("GET", f"{course.path}/gradebook/changes")["excuses"]
    assert [(each["excused"], each["reason"], each["author"]) for each in log] == [
        (False, "", school.instructor.name),
        (True, "Ill", school.instructor.name),
    ]
    assert school.assistant("B").api("GET", f"{course.path}/gradebook/changes")["excuses"] == []
    course.teach("POST", f"{course.path}/lock", {"confirm": True})
    course.excuse(set_id, status=409)
    course.weigh(HOMEWORK, EXAMS, status=409)


def test_an_excuse_follows_a_merge_into_the_export_and_ends_with_its_student(course, school):
    office, missed, done = Office(school), course.set(10), course.set(20)
    lei, listed = office.joiner("Lei Li"), office.add("李雷", student_id="7")
    lei.submit(lei.problems(done)[0], RIGHT)
    course.excuse(missed, listed)
    course.weigh(HOMEWORK, EXAMS)
    office.api("POST", "/roster/matches", {"pairs": [{"joined": lei.member_id, "listed": listed}]})
    assert lei.api("GET", f"{course.path}/grade")["percent"] == 100
    export = zipfile.ZipFile(io.BytesIO(school.instructor.request("GET", f"{course.path}/export").data))
    assert b"Ill" in export.read("excuses.jsonl")
    assert b"Homework" in export.read("grade_schemes.jsonl")
    office.api("POST", f"/people/{lei.member_id}/erase", {"name": "李雷"})
    with school.site.transaction() as db:
        assert db.scalar(select(Excuse)) is None
