"""An instructor's work on a course's people."""

from urllib.parse import urlsplit

from service.attempts.models import Sitting
from tests.school import PASSWORD, Browser


class Office:
    def __init__(self, school):
        self.school, self.base = school, f"/courses/{school.course_id}"

    def api(self, method, path, json=None, status=None, **options):
        return self.school.instructor.api(method, self.base + path, json, status, **options)

    def preview(self, text):
        return self.api("POST", "/roster/preview", data=text.encode())

    def load(self, text, **choices):
        return self.api("POST", "/roster", {"roster": self.preview(text)["roster"], **choices})

    def students(self, **search):
        return self.api("GET", "/students", query_string=search)["people"]

    def add(self, name="Ann Lee", **details):
        return self.api("POST", "/people", {"name": name, **details}, 201)["id"]

    def link(self, member_id):
        return path_of(self.api("POST", f"/people/{member_id}/invitation"))

    def mark(self, member_id):
        """Give them a score on a new set, as from paper. Returns the set."""
        set_id = self.school.problem_set()
        with self.school.site.transaction() as db:
            db.add(Sitting(set_id=set_id, member_id=member_id, score=1))
        return set_id

    def joiner(self, name=None):
        """Someone who comes by the join link."""
        person = self.school.person(name)
        person.member_id = person.api("POST", "/join", {"code": self.api("POST", "/join-link")["code"]})["id"]
        return person


def path_of(link):
    return urlsplit(link["url"]).path


def accept(person, path, status=None, confirm=True):
    return person.api("POST", "/invitations/accept", {"secret": path.rpartition("/")[2], "confirm": confirm}, status)


def register(app, path, email, status=302, password=PASSWORD, confirm=True):
    browser = Browser(app)
    browser.post(path, {"name": "Ann Lee", "email": email, "password": password, "confirm": confirm}, status)
    return browser
