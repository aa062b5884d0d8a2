import re
from collections import Counter

import pytest
from sqlalchemy import select

import problems
from service.app import create_app
from service.attempts.models import Sitting, Submission
from service.cli.sample_course import open_demo
from service.home import demo_pages
from tests.school import Browser, expect


def test_the_demo_course(site, app):
    with site.transaction() as db:
        access = open_demo(db, {"student_token": "of another database"})

    def call(role, method, path, json=None):
        headers = {"Authorization": f"Bearer {access[f'{role}_token']}"}
        return expect(app.test_client().open(f"/api/v1{path}", method=method, json=json, headers=headers), None).json

    course = f"/courses/{call('student', 'GET', '/courses')[0]['course']['id']}"
    papers = call("student", "GET", f"{course}/papers")
    assert {paper["phase"] for paper in papers} == {"open", "ready"}
    assert [paper["set"]["title"] for paper in papers if paper["begun"]] == ["Why an RNN forgets"]

    sets = [
        call("instructor", "GET", f"/sets/{paper['set']['id']}")
        for paper in call("instructor", "GET", f"{course}/papers")
    ]
    assert {question["kind"] for each in sets for question in each["questions"]} == set(problems.kind_names())
    assert sum(each["time_limit_minutes"] is not None for each in sets) == 1
    assert {problems.kind(question["kind"]).topic for question in sets[0]["questions"]} == {"forward"}
    assert sets[0]["show_solutions"] == "finished"
    assert call("instructor", "GET", f"/sets/{sets[0]['id']}/hints")

    with site.transaction() as db:
        submissions = db.scalars(select(Submission)).all()
        assert all(each.submitted_at < db.now for each in submissions)
        marks = [mark for each in submissions for mark in each.marks.values()]
        statuses = Counter(mark["status"] for mark in marks)
        assert statuses["review"] >= 3
        assert not statuses["invalid"]
        assert len({mark["mistake"] for mark in marks if "mistake" in mark}) >= 8
        scores = db.scalars(select(Sitting.score).filter_by(set_id=sets[0]["id"])).all()
        assert len(scores) == 24
        assert len(set(scores)) >= 5

    asked = {}
    for question in (question for each in sets for question in each["questions"]):
        kind = problems.kind(question["kind"])
        asked.setdefault(kind, set()).update(kind.possible_questions(kind.options_model(**question["options"])))
    for kind, in_play in asked.items():
        practised = kind.possible_questions(kind.options_model())
        # Practice withholds what an open set asks, and the review questions are all asked.
        assert in_play >= practised if kind.kind == "concept" else len(in_play & practised) <= len(practised) / 2

    with site.transaction() as db:
        assert open_demo(db, access) == access
        access = open_demo(db, {})
    assert call("student", "GET", f"{course}/papers") == papers
    assert len(call("instructor", "GET", "/courses")) == 1
    teacher = Browser(app)
    teacher.post("/sign-in", {"email": access["instructor_email"], "password": access["instructor_password"]}, 302)
    assert "Disputes to answer" in teacher.get("/").text
    for path in ("/", course, f"{course}/gradebook", f"{course}/disputes"):
        assert not re.search("[一-鿿]", teacher.get(path).text.replace("中文", "")), path
    assert not [each.answers for each in submissions if re.search("[一-鿿]", str(each.answers))]


@pytest.fixture
def offer(school, monkeypatch):
    monkeypatch.setattr(demo_pages, "_offered", {})
    return lambda: demo_pages.offer_one_click(school.site, {"instructor": school.instructor.user_id})


def one_click(app, role="instructor", origin="http://localhost", **request):
    """The status of the click, and whether the browser is signed in after it."""
    client = app.test_client()
    page = client.get("/sign-in", base_url=origin, **request).text
    token = re.search(r'name="csrf-token" content="([^"]+)"', page)[1]
    status = client.post(f"/demo/{role}", data={"csrf_token": token}, base_url=origin, **request).status_code
    assert (f"/demo/{role}" in page) == (status == 302)
    return status, client.get("/", base_url=origin).status_code == 200


@pytest.mark.sqlite
def test_one_click_signs_in_only_where_the_demo_offers_it(app, school, offer):
    assert one_click(app) == (404, False)
    offer()
    app = create_app(school.site)
    assert one_click(app) == one_click(app, origin="http://127.0.0.1:8000") == (302, True)
    assert one_click(app, "student") == (404, False)
    assert app.test_client().post("/demo/instructor").status_code == 400
    for elsewhere in (
        {"origin": "http://localhost.example.com"},
        {"headers": {"X-Forwarded-For": "203.0.113.5"}},
        {"environ_overrides": {"REMOTE_ADDR": "203.0.113.5"}},
    ):
        assert one_click(app, **elsewhere) == (404, False)


@pytest.mark.sqlite
@pytest.mark.parametrize("sign", ["an owner", "proxies", "public_url"])
def test_the_demo_on_a_real_site_offers_no_click(school, offer, sign):
    if sign == "an owner":
        school.person(rank="administrator")
    else:
        settings = {"proxies": 1, "public_url": "http://gatework.example.edu"}
        school.site.settings = school.site.settings.model_copy(update={sign: settings[sign]})
    offer()
    assert not demo_pages._offered
