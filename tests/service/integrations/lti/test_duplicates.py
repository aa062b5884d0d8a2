import pytest

from service.attempts.models import Sitting
from service.people.accounts.models import User
from service.people.courses.models import Course, Member
from tests.receiver import receiving
from tests.school import NUMBER, RIGHT, WRONG


class Ada:
    """She joined by link, and then came from the LMS."""

    def __init__(self, campus, **member):
        self.campus, self.school = campus, campus.school
        self.joined = self.school.student("Ada Lovelace", **member)
        campus.course.enrol("ada", name="A. L.", email=self.joined.email, student_id="S1")
        campus.sync()
        self.path = f"{campus.path}/doubles"
        self.pair = {"other": self.joined.member_id, "from_lms": campus.members()["ada"].id}

    def answer_here(self, link, answers):
        self.joined.submit(self.joined.problems(link.set_id)[0], answers)

    def merge(self, status=204, **changes):
        self.school.instructor.api("POST", self.path, {"pairs": [self.pair | changes]}, status)
        self.campus.settle(seconds=2)

    def dropped_scores(self, link):
        with self.campus.site.transaction() as db:
            dropped = db.query(Sitting.score).filter_by(set_id=link.set_id).join(Member).filter_by(dropped=True)
            return [score for (score,) in dropped]


@pytest.fixture
def ada(campus):
    return Ada(campus, section="B")


@pytest.mark.sqlite
def test_connecting_turns_the_join_link_off(campus):
    with campus.site.transaction() as db:
        assert db.get_one(Course, campus.school.course_id).join_code is None


def test_the_instructor_is_shown_the_pair_and_work_from_both_members_reaches_the_lms(campus, school, ada):
    first, second = campus.link(), campus.link()
    ada.answer_here(first, RIGHT)
    campus.launch("ada", first)
    campus.launch("ada", second).submit()
    campus.settle()
    assert first.column.grades == {}
    pages, book = school.instructor.pages, f"/courses/{school.course_id}/gradebook"
    assert all(ada.path in pages.get(path).text for path in (book, campus.path))
    assert f'value="{ada.pair["other"]} {ada.pair["from_lms"]}"' in pages.get(ada.path).text
    pages.post(ada.path, {"pairs": "{other} {from_lms}".format(**ada.pair)}, 302)
    campus.sync()
    assert first.column.grades == second.column.grades == {"ada": 10}
    [row] = school.instructor.api("GET", book)["students"]
    assert (row["id"], row["section"], row["student_id"], row["scores"]) == (ada.pair["other"], "B", "S1", [10, 10])
    assert ada.dropped_scores(first) == []
    assert ada.path not in pages.get(book).text
    campus.launch("ada", second).submit(WRONG)


@pytest.mark.parametrize(("here", "there"), [(RIGHT, WRONG), (WRONG, RIGHT)])
def test_of_two_papers_the_higher_score_counts_and_the_other_is_kept(campus, school, ada, here, there):
    link = campus.link(attempts=1)
    ada.answer_here(link, here)
    campus.launch("ada", link).submit(there)
    campus.settle()
    assert school.instructor.api("GET", ada.path)["likely"][0]["both_scored"] == ["Week 1"]
    ada.merge()
    assert (link.column.grades, ada.dropped_scores(link)) == ({"ada": 10}, [0])
    assert "Attempts left: 0" in campus.launch("ada", link).page.text


def test_a_receiver_of_events_ends_on_the_merged_score(campus, school, ada):
    link = campus.link(keep="last")
    with receiving() as receiver:
        school.instructor.api("POST", f"/courses/{school.course_id}/webhooks/receivers", {"url": receiver.url})
        for answers in (WRONG, RIGHT, WRONG):
            ada.answer_here(link, answers)
        campus.launch("ada", link).submit()
        ada.merge()
    events = [each.json["data"] for each in receiver.requests if each.json["type"] == "score.changed"]
    hers = [(each["version"], each["score"]) for each in events if each["member"] == ada.pair["other"]]
    assert max(hers) == (4, 1)


def test_the_more_generous_extension_holds(campus, school, clock, ada):
    link = campus.link(due_at=clock.after(hours=1), late_penalty_percent=50, attempts=1)
    for member, terms in (("other", {"extra_attempts": 2}), ("from_lms", {"due_at": clock.after(days=1)})):
        school.instructor.api("PUT", f"/sets/{link.set_id}/extensions/{ada.pair[member]}", terms)
    clock.advance(hours=2)
    ada.answer_here(link, RIGHT)
    ada.merge()
    assert link.column.grades == {"ada": 10}
    assert "Attempts left: 2" in campus.launch("ada", link).page.text


def test_the_password_account_loses_the_member_and_nothing_else(campus, school, ada):
    busy = school.student(name="Bo")
    with campus.site.transaction() as db:
        elsewhere = Course(title="Other", time_zone="UTC", convention={}, created_at=db.now)
        db.add(Member(course=elsewhere, user_id=busy.user_id, name="Bo"))
    window = campus.student("bo", campus.link())
    school.instructor.pages.post(ada.path, {"other": busy.member_id, "from_lms": campus.members()["bo"].id}, 302)
    ada.merge()
    assert [member["course"]["title"] for member in busy.api("GET", "/courses")] == ["Other"]
    window.get(f"/courses/{school.course_id}")
    window.get(f"/courses/{elsewhere.id}", 404)
    with campus.site.transaction() as db:
        assert db.get(User, ada.joined.user_id) is None


@pytest.mark.sqlite
def test_a_classmate_who_claims_the_same_email_spoils_the_suggestion(campus, school, ada):
    campus.student("eve", campus.link(), email=ada.joined.email)
    assert school.instructor.api("GET", ada.path)["likely"] == []


@pytest.mark.sqlite
def test_what_cannot_be_merged(campus, school, clock, ada):
    ada.merge(409, from_lms=school.student().member_id)
    ada.merge(404, from_lms=campus.members()["teacher"].id)
    ada.merge(404, other=school.instructor.member_id)
    school.instructor.api("POST", ada.path, {"pairs": [ada.pair, ada.pair]}, 409)
    ada.joined.api("POST", f"/sets/{school.problem_set(time_limit_minutes=10)}/start")
    ada.merge(409)
    campus.settle(minutes=11)
    ada.merge()


def test_papers_are_compared_under_the_merged_terms(campus, school, clock, ada):
    link = campus.link(due_at=clock.after(hours=1), late_penalty_percent=100)
    ada.answer_here(link, WRONG)
    school.instructor.api("PUT", f"/sets/{link.set_id}/extensions/{ada.pair['other']}", {"due_at": clock.after(days=3)})
    clock.advance(hours=2)
    campus.launch("ada", link).submit(RIGHT)
    ada.merge()
    assert (link.column.grades, ada.dropped_scores(link)) == ({"ada": 10}, [0])


def test_both_printed_sheets_of_an_exam_can_still_be_marked(campus, school, ada):
    exam = school.problem_set(time_limit_minutes=30)
    school.instructor.api("POST", f"/sets/{exam}/print", {})
    ada.merge()
    with campus.site.transaction() as db:
        assert db.query(Sitting).filter_by(set_id=exam).count() == 2


@pytest.mark.parametrize("extended", ["other", "from_lms"])
def test_a_merge_gives_no_attempt_to_someone_who_has_seen_the_solution(campus, school, ada, extended):
    link = campus.link(attempts=1, show_solutions="finished")
    extension = f"/sets/{link.set_id}/extensions/{ada.pair[extended]}"
    school.instructor.api("PUT", extension, {"extra_attempts": 1})
    if extended == "other":
        campus.launch("ada", link).submit(WRONG)
    else:
        ada.answer_here(link, WRONG)
    ada.merge(409)
    school.instructor.api("DELETE", extension)
    ada.merge()


@pytest.mark.sqlite
def test_both_pages_that_pair_members_ask_for_a_tick(school, ada):
    for path in (ada.path, f"/courses/{school.course_id}/roster/matches"):
        assert "Tick at least one pair" in school.instructor.pages.post(path, {}, 422).text


def test_the_better_paper_does_not_bring_back_a_problem_that_the_other_showed(campus, ada):
    link = campus.link(NUMBER, NUMBER, attempts=1, show_solutions="finished")
    ada.answer_here(link, WRONG)
    campus.launch("ada", link).submit(RIGHT, problem=1)
    ada.merge(409)
    campus.school.instructor.api("POST", ada.path, {"pairs": [ada.pair], "despite_solutions": True}, 204)
