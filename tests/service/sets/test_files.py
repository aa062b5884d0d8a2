"""A set as a YAML file."""

import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from problems import Convention
from service.cli import main
from service.people.courses.models import Course
from service.sets.actions import apply_rules
from service.sets.files import SetFileError, read_set_file, write_set_file
from service.sets.models import ProblemSet, Question
from service.sets.schemas import Rules
from tests.school import NUMBER, RIGHT, expect

SAMPLE = r"""title: 第一周：循环神经网络
instructions: |
  请保留四位小数，并在截止时间之前提交。
  迟交的作业会被扣分。
due_at: 2030-03-08 23:59
questions:
  - kind: lstm-backward
    options: {steps: 1, update: yes, tolerance: 1e-3}
  - kind: number
    points: 2.5
    options:
      prompt: 计算 $\tanh(0) + 1/2$ 的值。
      key: 0.50
  - kind: choice
    options:
      prompt: 遗忘门可以取负值吗？
      right: [no]
      wrong: [yes, 010, 1:30]
"""
OTHER_BOOK = {"layout": "separate", "biases": 0, "update": "writes-new", "reset": "after", "peepholes": True}


def read(text, zone="Asia/Shanghai"):
    return read_set_file(text if isinstance(text, bytes) else text.encode(), ZoneInfo(zone), Convention())


def faults(text, zone="UTC"):
    with pytest.raises(SetFileError) as caught:
        read(text, zone)
    return [(fault.line, fault.field, fault.message) for fault in caught.value.faults]


def test_values_are_read_as_their_fields_need_them():
    file = read(SAMPLE)
    assert file.due_at == datetime(2030, 3, 8, 15, 59, tzinfo=UTC)
    backward, number, choice = (question.options for question in file.questions)
    assert backward == {"steps": 1, "update": True, "tolerance": 0.001}
    assert number["key"] == "0.50"
    assert (choice["right"], choice["wrong"]) == (["no"], ["yes", "010", "1:30"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    assert read(SAMPLE.replace("\n", "\r\n").encode(encoding)) == read(SAMPLE)


@pytest.mark.parametrize("time", ["2030/3/8 23:59", "2030年3月8日 23：59", "2030-03-08T15:59:00Z"])
def test_a_time_or_a_kind_spelled_another_way(time):
    assert read(SAMPLE.replace("2030-03-08 23:59", time).replace("lstm-", "LSTM-")) == read(SAMPLE)


def test_aliases_share_options():
    file = read(
        "title: T\nquestions:\n- {kind: lstm-forward, options: &o {steps: 3}}\n- {kind: gru-forward, options: *o}\n"
        "- {kind: rnn-forward, options: {<<: *o, hidden: 2}}"
    )
    assert [each.options for each in file.questions] == [{"steps": 3}, {"steps": 3}, {"steps": 3, "hidden": 2}]


def test_faults_are_listed_together_by_line():
    text = SAMPLE.replace("steps: 1", "steps: 9").replace("      key: 0.50\n", "\n").replace("choice", "choise")
    found = faults(text.replace("due_at", "due").replace("2.5", "many"))
    assert [fault[:2] for fault in found] == [
        (5, "due"),
        (8, "questions.0.options.steps"),
        (10, "questions.1.points"),
        (11, "questions.1.options.key"),
        (14, "questions.2.kind"),
    ]


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("title：第一周", 1, "begins with a line"),
        ("# nothing\n", 1, "begins with a line"),
        ("title: T\nattempts：3\nkeep: last\n", 2, "not valid YAML"),
        ("title: T\nquestions:\n\t- kind: number\n", 3, "ordinary spaces"),
        ("title:\xa0T\nattempts: 3\n", 1, "ordinary spaces"),
        ("```yaml\ntitle: T\n```\n", 1, "Leave out"),
        ("title: T\ninstructions: 'open\n\nkeep: last\n", 2, "not valid YAML"),
        ("title: Week 1: gates", 1, "not valid YAML"),
        ('title: T\ninstructions: "$\\tanh x$"', 2, "single quotes"),
        ("title: T\ninstructions: **Read** this", 2, "single quotes"),
        ("title: !!python/name:os.getcwd ''", 1, "single quotes"),
        ("title: T\ntitle: U", 2, "given twice"),
        ("title: T\n---\ntitle: U", 3, "a second"),
        ("title: T\n\ninstructions: a\x7fb", 3, "character"),
        ('title: T\n"\\ud800": x', 2, "character"),
        ('title: "\\UFFFFFFFF"', 1, "not valid YAML"),
        ("%YAML 1.9\n---\ntitle: T", 1, "not valid YAML"),
        ("title: T\ndue_at: 2030-03-08", 2, "year first"),
        ("title: T\ndue_at: 03/08/2030 12:00", 2, "year first"),
        ("title: T\ndue_at: 2030-03-10 02:30", 2, "clocks skip"),
        ("title: T\ndue_at: 2030-03-09 12:00\ncloses_at: 2030-03-08 12:00", 3, "too early"),
        ("title: T\nquestions:\n- kind: number\n  options: {prompt: , key: 7}", 4, "required"),
        ("title: T\ntime_zone: Mars/Olympus", 2, "time zone"),
        ("title: T\nquestions: [number]", 2, "named fields"),
        ("title: T\nquestions: " + "[" * 5000, 2, "too deeply"),
        ("title: &t [*t]", 1, "too deeply"),
        (LAUGHS, 1, "more than a problem set"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_at_its_line(text, line, cause):
    [(found_line, _field, message)] = faults(text, "America/New_York")
    assert (found_line, cause in message) == (line, True), message


PIECES = [*"ab 门#:-'\"\\|>&*!%@`[]{},~\n\t\r\x85\u2028\xa0", "null", "0.50", "yes", "\\tanh", "---", "  "]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.datetimes(datetime(2030, 11, 3, 4), datetime(2030, 11, 3, 8), timezones=st.just(UTC)),  # noqa: DTZ001
)
def test_any_text_and_time_survive_the_round_trip(text, moment):
    problem_set = ProblemSet(course=Course(time_zone="America/New_York"), retry_choices=False)
    rules = Rules(title="T", instructions=text, due_at=moment.replace(second=0, microsecond=0))
    apply_rules(problem_set, rules)
    options = {"prompt": text, "key": "0.50"}
    problem_set.questions = [Question(id=1, kind="number", points=1.5, options=options)]
    written = write_set_file(problem_set)
    file = read(written, "America/New_York")
    assert (file.instructions, file.due_at, file.questions[0].options) == (text, rules.due_at, options)
    assert YAML(typ="safe").load(written)["questions"][0]["options"] == options


def send(school, method, path, text, status=None):
    return expect(school.instructor.request(method, path, data=text.encode()), status).json


def download(school, set_id):
    return expect(school.instructor.request("GET", f"/sets/{set_id}/file"), 200).text


def without_ids(described):
    return described | {"id": None, "questions": [each | {"id": None} for each in described["questions"]]}


@pytest.mark.sqlite
@pytest.mark.parametrize(("language", "convention"), [("en", {}), ("zh", OTHER_BOOK)])
def test_every_ready_made_set_round_trips(school, language, convention):
    course = f"/courses/{school.course_id}"
    school.instructor.api("PUT", course, {"title": "Course", "convention": convention})
    offers = school.instructor.api("GET", f"{course}/ready-made-sets?language={language}")
    assert len(offers) == 9
    for offer in offers:
        made = school.instructor.api("POST", f"{course}/ready-made-sets/{offer['name']}?language={language}")
        assert (made["title"], made["published"]) == (offer["title"], False)
        assert made["title"].isascii() == (language == "en")
        text = download(school, made["id"])
        assert without_ids(send(school, "POST", f"{course}/set-files?language={language}", text, 201)) == without_ids(
            made
        )
        assert send(school, "PUT", f"/sets/{made['id']}/file?language={language}", text) == made


@pytest.mark.sqlite
def test_the_tutorial_accepts_the_figures_that_the_course_prints(school):
    set_id = school.instructor.api("POST", f"/courses/{school.course_id}/ready-made-sets/worked-example")["id"]
    printed = {"a[1]": "0.32", "C_tilde[1]": "0.3090", "C[1]": "0.2949", "h[1]": "0.1660"}
    printed |= {"a[2]": "0.4532", "C_tilde[2]": "0.4247", "C[2]": "0.4400", "h[2]": "0.2531"}
    printed |= {f"{gate}[{time}]": value for gate in "fio" for time, value in ((1, "0.5794"), (2, "0.6114"))}
    [problem] = school.instructor.problems(set_id)
    marks = school.instructor.submit(problem, printed)["parts"]
    assert {name: mark["status"] for name, mark in marks.items()} == dict.fromkeys(printed, "correct")


@pytest.mark.sqlite
def test_an_exam_made_from_homeworks_file_withholds_its_marks(school):
    text = download(school, school.problem_set()) + "time_limit_minutes: 30\n"
    exam = send(school, "POST", f"/courses/{school.course_id}/set-files", text)
    assert (exam["show_marks"], exam["show_feedback"]) == ("closed", "closed")


def test_an_update_keeps_the_work(school):
    set_id, student = school.problem_set(NUMBER, {"kind": "choice"}), school.student()
    path, problems = f"/sets/{set_id}/file", student.problems(set_id)
    student.submit(problems[0], RIGHT)
    first = school.instructor.api("GET", f"/sets/{set_id}")["questions"][0]["id"]
    reworded = "{kind: number, points: 30, options: {prompt: Other, key: 7}}"
    text = f"title: New\nquestions:\n- kind: choice\n- {reworded}\n"
    assert f"id: {first}" in send(school, "PUT", path, text, 409)["error"]
    assert school.instructor.api("GET", f"/sets/{set_id}")["title"] == "Week 1"
    send(school, "PUT", path, text.replace("{kind", f"{{id: {first}, kind") + "- kind: formula\n")
    assert school.score(set_id, student) == 0.6
    assert student.problems(set_id)[:2] == problems[::-1]
    assert "Other" in school.student().api("GET", f"/sets/{set_id}/paper")["problems"][1]["statement"]


@pytest.mark.sqlite
def test_faults_are_in_the_readers_language(school):
    reply = send(school, "POST", f"/courses/{school.course_id}/set-files?language=zh", "title: T\nattempts: x", 422)
    assert reply["error"].startswith("第 2 行：attempts: ")
    assert [(fault["line"], fault["error"].isascii()) for fault in reply["faults"]] == [(2, False)]


def test_the_check_command():
    def check(text, *options):
        return CliRunner().invoke(main, ["set", "check", "-", *options], input=text.encode())

    assert check(SAMPLE).output.startswith("第一周：循环神经网络: 22.5 points\n  1. lstm-backward (10)")
    assert json.loads(check(SAMPLE, "--json", "--time-zone", "Asia/Tokyo").output)["due_at"] == "2030-03-08T14:59:00Z"
    failed = check("title: T\nattempts: 0")
    assert (failed.exit_code, failed.output) == (1, "Error: Line 2: attempts: Enter 1 or more.\n")


def test_the_manuals_example():
    manual = (Path(__file__).parents[3] / "docs" / "problem-sets.md").read_text("utf-8")
    example = manual.partition("```yaml\n")[2].partition("```")[0]
    assert len(read(example).questions) == 3
    with pytest.raises(SetFileError) as caught:
        read(example.replace("steps: 2", "steps: 9"))
    assert f"Error: {caught.value}" in manual
