"""Calling a row of the table as one person or another, and putting the course back afterwards."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from urllib.parse import urlsplit

from sqlalchemy import event

from tests.guards.records import TABLES, Records, written_by
from tests.school import Browser

_CHOICE = re.compile(r"<any\((?P<words>.*?)\):(?P<name>\w+)>")


@dataclass(frozen=True)
class Row:
    """`{name}` in the path or the body stands for one of the furnished course's things."""

    request: str
    allowed: frozenset[str]
    body: dict | bytes | str | None = None
    """A form or JSON, as the route takes it. Bytes are a file."""
    first: Callable | None = None
    """Brings the course into the state that the call needs."""
    key: Callable | None = None
    """Makes the call with the signature or secret that stands in for an account here."""
    refusals: tuple[int, ...] = field(default=(403, 404), kw_only=True)
    script: bool = field(default=False, kw_only=True)
    """A page's script makes the call, with JSON."""

    @property
    def method(self):
        return self.request.split()[0]

    @property
    def path(self):
        return self.request.split()[1]

    @property
    def is_api(self):
        return self.path.startswith("/api/")

    def __str__(self):
        return self.request


def fill(template, things):
    if isinstance(template, dict):
        return {str(fill(name, things)): fill(value, things) for name, value in template.items()}
    if isinstance(template, list):
        return [fill(each, things) for each in template]
    if isinstance(template, str) and not template.startswith("="):
        return things[template[1:-1]] if re.fullmatch(r"{\w+}", template) else template.format(**things)
    return template


def sent_to_sign_in(response):
    return response.status_code == 302 and urlsplit(response.location).path == "/sign-in"


def let_in(response):
    return response.status_code < 400 and not sent_to_sign_in(response)


def _spelled_out(rule):
    if not (choice := _CHOICE.search(rule)):
        return [rule]
    return [
        path for word in re.findall(r"[\w-]+", choice["words"]) for path in _spelled_out(rule.replace(choice[0], word))
    ]


class Callers:
    def __init__(self, course):
        self.course, self.app, self.things = course, course.app, course.things
        self.client = self.app.test_client(use_cookies=False)
        self.tokens = {name: {"Authorization": f"Bearer {person.token}"} for name, person in course.people.items()}
        self.sessions = {}
        browsers = {"anonymous": Browser(self.app), **{name: each.pages for name, each in course.people.items()}}
        for name, browser in browsers.items():
            token = browser.csrf_token()
            cookie = browser.client.get_cookie("gatework").value
            self.sessions[name] = {"Cookie": f"gatework={cookie}", "X-CSRFToken": token}
        self.furnished = self._records = Records(course.site.engine)
        self._written = set()

    def _note_write(self, _connection, _cursor, statement, *_rest):
        self._written.update(written_by(statement))

    def __enter__(self):
        event.listen(self.course.site.engine, "before_cursor_execute", self._note_write)
        return self

    def __exit__(self, *_error):
        event.remove(self.course.site.engine, "before_cursor_execute", self._note_write)

    def undo(self):
        """Returns the names of the tables that had changed."""
        changed = self._records.restore(self._written) if self._written else []
        self._written.clear()
        return changed

    def prepare(self, first):
        """Back to the course as it was furnished, and on to the state that `first` brings about."""
        if self._records is not self.furnished:
            self._records, self._written = self.furnished, set(TABLES)
        self.undo()
        if first:
            first(self.course)
            self._records, self._written = Records(self.course.site.engine), set()

    def credentials(self, row, who):
        return self.tokens.get(who, {}) if row.is_api else self.sessions[who]

    def route_of(self, row):
        path = urlsplit(row.path.format(**self.things)).path
        rule, values = self.app.url_map.bind("localhost").match(path, row.method, return_rule=True)
        return f"{row.method} {_CHOICE.sub(lambda choice: values[choice['name']], rule.rule)}"

    def every_route(self):
        """Each method of each rule, and each word that the rule offers a choice of."""
        return {
            f"{method} {path}"
            for rule in self.app.url_map.iter_rules()
            for path in _spelled_out(rule.rule)
            for method in rule.methods - {"HEAD", "OPTIONS"}
        }

    def secret_for(self, webhook_path):
        return self.course.webhook_secret if "/courses/" in webhook_path else self.course.site.secret("webhook")

    def send(self, row, headers, path, body):
        if isinstance(body, bytes):
            options = {"data": body if row.is_api else {"file": (BytesIO(body), "=ZQ<zq>'\".txt")}}
        else:
            options = {"json" if row.is_api or row.script else "data": body} if body is not None else {}
        accept = {"Accept": "application/json"} if row.script else {}
        return self.client.open(path, method=row.method, headers=headers | accept, buffered=True, **options)

    def call(self, row, who, headers=None, **instead):
        """`instead` replaces things. With nobody to make it, the call is made with its key."""
        if who is None and headers is None:
            return row.key(self, row)
        things = self.things | instead
        headers = self.credentials(row, who) if headers is None else headers
        return self.send(row, headers, row.path.format(**things), fill(row.body, things))
