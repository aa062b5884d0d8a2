"""A site and an LMS that knows it, driven as people would drive them."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import select

from service.attempts.locking import lock_sittings
from service.attempts.models import Override, Sitting, Variant
from service.attempts.scoring import Change, rescore
from service.integrations.lti.models import Context, Identity
from service.people.courses.models import Member
from service.sets.models import ProblemSet
from tests.school import NUMBER, RIGHT, expect
from tests.service.integrations.lti.platform import INSTRUCTOR

FRAME = "/lti/frame"


def hidden(page, name):
    return unescape(re.search(rf'name="{name}" (?:value|content)="([^"]*)"', page.text)[1])


class Window:
    """One person's browser, without scripts."""

    def __init__(self, app, lms):
        self.client, self.lms, self.page = app.test_client(), lms, None

    def _land(self, response, status):
        self.page = expect(response, status)
        return self.page

    def log_in(self, sub, place):
        """Up to the platform's turn. Returns what the tool asks of it."""
        response = self.client.post("/lti/login", data=self.lms.login_fields(sub, place))
        if response.status_code == 303:
            response = self.client.get(response.location)
        assert expect(response, 302).location.startswith(f"{self.lms.url}/auth?")
        return dict(parse_qsl(urlsplit(response.location).query))

    def answer(self, state, token, status=200):
        fields = {"state": state, "id_token": token}
        return self._land(self.client.post("/lti/launch", data=fields, follow_redirects=True), status)

    def launch(self, sub, place, status=200, changes=None):
        """`changes` replaces claims; None leaves one out."""
        asked = self.log_in(sub, place)
        claims = self.lms.authorize(asked) | (changes or {})
        token = self.lms.sign({name: value for name, value in claims.items() if value is not None})
        self.answer(asked["state"], token, status)
        return self

    def press(self, step, status=200, **fields):
        data = {"ticket": hidden(self.page, "ticket"), "step": step, **fields}
        self._land(self.client.post("/lti/continue", data=data, follow_redirects=True), status)
        return self

    def get(self, path, status=200):
        return expect(self.client.get(FRAME + path), status)

    def post(self, path, status=None, **fields):
        data = {"csrf_token": hidden(self.get("/"), "csrf-token"), **fields}
        return expect(self.client.post(FRAME + path, data=data, follow_redirects=True), status)

    def submit(self, answers=RIGHT, problem=0):
        """On the paper that the launch opened."""
        url = re.findall(r'data-url="([^"]*/problems/\d+)"', self.page.text)[problem]
        headers = {"X-CSRFToken": hidden(self.page, "csrf-token"), "Accept": "application/json"}
        expect(self.client.post(f"{url}/submissions", json={"answers": answers}, headers=headers), 200)
        return self


class Campus:
    """The school's course, connected to a course of the LMS that `teacher` teaches."""

    def __init__(self, school, lms):
        self.school, self.lms, self.site = school, lms, school.site
        self.administrator = school.person(rank="administrator")
        lms.tool = self.administrator.api("GET", "/lti/tool")
        self.platform_id = self.administrator.api("POST", "/lti/platforms", lms.registration(), 201)["id"]
        self.course = self.new_course()
        self.path = f"/courses/{school.course_id}/lms"

    def new_course(self, teacher="teacher"):
        course = self.lms.new_course()
        course.enrol(teacher, INSTRUCTOR)
        return course

    def code(self):
        return self.school.instructor.api("POST", f"{self.path}/code", status=201)["code"]

    def connect(self):
        self.launch("teacher", self.course).press("connect", code=self.code())
        return self

    def window(self):
        return Window(self.school.app, self.lms)

    def launch(self, *arguments, **options):
        return self.window().launch(*arguments, **options)

    def pick(self, set_id, course=None):
        course = course or self.course
        page = self.launch("teacher", course).press("pick", set=set_id).page
        [link] = self.lms.take_picked(course, hidden(page, "JWT"))
        link.set_id = set_id
        return link

    def link(self, *questions, **rules):
        """A new set of the school's, placed in the LMS."""
        return self.pick(self.school.problem_set(*questions or [NUMBER], **rules))

    def student(self, sub, link, **details):
        return self.launch(link.course.enrol(sub, **details), link)

    def settle(self, **wait):
        """Twice, since a job can leave work for a chore."""
        self.site.clock.advance(**wait)
        self.school.run_worker()
        self.school.run_worker()

    def sync(self):
        self.site.clock.advance(seconds=1)
        self.school.instructor.api("POST", f"{self.path}/sync", status=202)
        self.settle()

    def status(self):
        return self.school.instructor.api("GET", self.path)

    def counts(self):
        """Of the first set's grades, by state."""
        return {state: count for state, count in self.status()["sets"][0]["grades"].items() if count}

    def change_platform(self, **changes):
        self.administrator.api("PUT", f"/lti/platforms/{self.platform_id}", self.lms.registration() | changes)

    def members(self, course=None):
        """By subject."""
        with self.site.transaction() as db:
            rows = db.execute(
                select(Identity.subject, Member)
                .join(Member, Member.user_id == Identity.user_id)
                .join(Context, Context.course_id == Member.course_id)
                .where(Context.lms_id == (course or self.course).id, Context.platform_id == self.platform_id)
            )
            return dict(rows.all())

    def sets(self, course):
        course_id = next(iter(self.members(course).values())).course_id
        with self.site.transaction() as db:
            return db.scalars(select(ProblemSet).filter_by(course_id=course_id).order_by(ProblemSet.id)).all()

    def override(self, set_id, member_id, score):
        """Of a set with one problem; None takes the override away."""
        with self.site.transaction() as db:
            [sitting] = lock_sittings(db, Sitting.set_id == set_id, Sitting.member_id == member_id)
            variant_id = db.scalar(select(Variant.id).filter_by(sitting_id=sitting.id))
            if score is None:
                db.delete(db.get_one(Override, variant_id))
            else:
                db.merge(Override(variant_id=variant_id, score=score, reason="", made_at=db.now))
            rescore(db, sitting.problem_set, [sitting], Change("override", None))
